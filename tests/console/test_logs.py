"""The logs screen, by keys, on what real processes wrote."""

import re

from easytask_tui.console.detail import source
from easytask_tui.console.operating.subject import Subject
from tests.support.serving import send
from tests.support.waiting import until
from tests.support.workspaces import gated


async def opened(seat, state="SUCCESS"):
    await seat.press("r", "y")
    await seat.sees("▌", state)
    await seat.press("l")


async def test_it_follows_until_it_is_scrolled_back(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": f"seq 100; {gated('a')}; echo more; {gated('b')}; echo last"})
    async with console(place.workspace) as seat:
        await opened(seat, "RUNNING")
        await seat.sees("following")
        place.open_gate("a")
        await seat.sees("more")
        await seat.press("up")
        place.open_gate("b")
        await seat.sees("SUCCESS", "%")
        assert "last" not in seat.text()
        await seat.press("end")
        await seat.sees("last")


async def test_it_opens_on_both_streams_and_each_stream_and_attempt_is_there(make_workspace, console):
    cmd = "echo >> n; echo said $(wc -l < n); echo broke $(wc -l < n) >&2; false"
    place = make_workspace({"name": "a", "cmd": cmd, "retry_attempts": 1, "retry_delay": "1s"})
    async with console(place.workspace) as seat:
        await opened(seat, "FAILED")
        await seat.sees(" err broke 2 ")
        assert seat.text().index("     said 2 ") < seat.text().index(" err broke 2 ")
        await seat.press("left", "T")
        await seat.sees("attempt 1 of 2")
        assert re.search(r"\d\d:\d\d:\d\d err broke 1 ", seat.text())
        await seat.press("tab", "right")
        await seat.sees(" said 2 ")
        assert "broke" not in seat.text()


async def test_search_starts_at_the_latest_match_and_goes_round(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": "for n in 1 2 3; do echo Needle $n; seq 200; done"})
    async with console(place.workspace) as seat:
        await opened(seat)
        await seat.sees(" 200 ")
        await seat.press("/", *"needle", "enter")
        await seat.sees("▌Needle 3")
        await seat.press("[")
        await seat.sees("▌Needle 2")
        await seat.press("]", "]")
        await seat.sees("▌Needle 1")
        await seat.sees("from the top again")
        await seat.press("/", *"thread", "enter")
        await seat.sees("not found")
        await seat.press("escape", "escape")
        await seat.sees("NAME", "STATE")


async def test_what_is_copied_is_whole_lines_of_plain_text(make_workspace, console):
    cmd = r"seq 100; printf '\033[31mred\033[0m \033]0;title\007%0150d\n' 7"
    place = make_workspace({"name": "a", "cmd": cmd})
    async with console(place.workspace) as seat:
        await opened(seat)
        await seat.sees("red 000")
        await seat.press("y")
        assert seat.app.clipboard.endswith(f"\n100\nred {7:0150}")
        assert not seat.app.clipboard.startswith("1\n")
        await seat.press("Y")
        assert seat.app.clipboard == "".join(f"{n}\n" for n in range(1, 101)) + f"red {7:0150}"


async def test_a_group_opens_on_its_failing_member(make_workspace, console):
    tasks = [{"name": "fine", "cmd": "echo fine"}, {"name": "bad", "cmd": "echo broke; false"}]
    place = make_workspace({"name": "g", "tasks": tasks})
    async with console(place.workspace) as seat:
        await opened(seat, "FAILED")
        await seat.sees("g/bad", "FAILED")
        await seat.sees("broke")


def test_a_subject_names_its_run_by_date_or_by_id(served):
    place = served({"name": "a", "cmd": "true"})
    for day in ("2024-01-01", "2024-01-02"):
        send(place, "FORCE_RUN_TASK", "a", run_date=day)
        until(lambda: all(run.finished_at for run in place.runs("a")))
    first, second = place.runs("a")

    def shown(**which):
        return place.read(lambda reader: source.find(reader, Subject([reader.row("a")], **which))).run.run_id

    assert shown() == second.run_id
    assert shown(run_id=first.run_id) == first.run_id
