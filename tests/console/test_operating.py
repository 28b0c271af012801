"""Every event, by keys, against a real scheduler and real processes."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from easytask_tui.engine.model.events import Verb
from easytask_tui.service.client import Sender
from tests.support.serving import send
from tests.support.waiting import eventually
from tests.support.workspaces import counted, gated, is_running

ETL = {
    "name": "etl",
    "tasks": [
        {"name": "fetch", "cmd": gated("fetch")},
        {"name": "load", "cmd": counted("load"), "dependency": "(S:fetch)"},
    ],
}


def sent(place):
    return [(event.event, event.target) for event in place.events() if event.origin == "console"]


async def test_force_run_starts_a_process_and_terminate_ends_it(make_workspace, console):
    place = make_workspace({"name": "long", "cmd": "echo working; " + gated("long")})
    async with console(place.workspace) as seat:
        await seat.press("r")
        await seat.sees("Force run long?")
        await seat.press("y")
        (pid,) = await eventually(lambda: place.starts("long"))
        await seat.sees("long", "R  RUNNING")
        await seat.sees("out", "working")
        await seat.sees("✓ long: started a new run")

        await seat.press("x")
        await seat.sees("long", f"run of {place.row('long').run_date}")
        assert is_running(pid)
        await seat.press("y")
        await seat.sees("long", "T  TERMINATED")
        assert not is_running(pid)


@pytest.mark.parametrize("key", ["q", "escape", "n"])
async def test_only_y_confirms(make_workspace, console, key):
    place = make_workspace({"name": "a", "cmd": counted("a")})
    async with console(place.workspace) as seat:
        await seat.press("r", "r", "f", "space", "enter", key, "d")
        await seat.sees("debug is on")
    assert sent(place) == [("ENABLE_DEBUG", None)]


async def test_freeze_holds_a_member_and_unfreeze_offers_to_run_it(make_workspace, console):
    place = make_workspace(ETL)
    async with console(place.workspace) as seat:
        await seat.press("r", "y", "end", "f")
        await seat.sees("load", "O  FREEZE")
        await seat.sees("f unfreeze")
        place.open_gate("fetch")
        await seat.sees("etl", "O  FREEZE")
        assert place.starts("load") == []

        await seat.press("f")
        await seat.sees("Force run etl/load?")
        await seat.press("y")
        await seat.sees("etl", "S  SUCCESS")
    assert len(place.starts("load")) == 1


async def test_debug_shows_the_schedulers_log_until_it_is_turned_off(make_workspace, console):
    place = make_workspace(ETL)
    async with console(place.workspace, size=(120, 64)) as seat:
        await seat.press("d", "r", "y")
        await seat.sees("debug", "etl/load: (S:fetch) evaluated")
        await seat.press("d")
        await seat.sees("debug off")
        await eventually(lambda: "scheduler log" not in seat.text())


async def test_several_rows_are_asked_about_by_name_and_each_answer_is_shown(make_workspace, console):
    place = make_workspace(*({"name": name, "cmd": gated(name)} for name in ("one", "two", "three")))
    async with console(place.workspace) as seat:
        await seat.press("r", "y")
        await seat.sees("one", "RUNNING")
        await seat.press("space", "end", "space", "r")
        await seat.sees("Force run these 2?")
        await seat.sees("│", "one", "RUNNING", "run of")
        await seat.sees("│", "three", "IDLE", "new run for")
        await seat.press("y")
        await seat.sees("✗ one: refused: one is already running")
        await seat.sees("✓ three: started")
        assert "selected" not in seat.text()
    assert place.starts("two") == []


async def test_answers_that_would_not_fit_open_a_dialog(make_workspace, console):
    place = make_workspace(*({"name": f"t{number}", "cmd": "true"} for number in range(6)))
    async with console(place.workspace) as seat:
        await seat.press(*["space", "down"] * 6, "x", "y")
        for number in range(6):
            await seat.sees(f"nothing of t{number} is running")


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Etc/GMT+12"])
async def test_the_question_has_the_run_date_of_the_jobs_own_zone(make_workspace, console, zone):
    place = make_workspace({"name": "far", "cmd": "true", "timezone": zone, "cron": "0 0 29 2 *"})
    async with console(place.workspace) as seat:
        await seat.press("r")
        today = datetime.now(ZoneInfo(zone)).date()
        await seat.sees("far", f"new run for {today}")
        await seat.press("y")
        await seat.sees(f"started a new run of {today}")


@pytest.mark.parametrize(("own", "settings"), [({"day_starts": "23:59"}, ""), ({}, 'day_starts = "23:59"')])
async def test_the_question_has_the_run_date_of_a_day_that_starts_late(
    make_workspace, console, own, settings
):
    place = make_workspace({"name": "late", "cmd": "true", **own}, settings=settings)
    async with console(place.workspace) as seat:
        await seat.press("r")
        asked = re.search(r"new run for (\S+)", await seat.sees("late", "new run for"))[1]
        await seat.press("y")
        await seat.sees(f"started a new run of {asked}")


async def test_a_question_is_asked_again_if_its_run_changes(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": gated("a")})
    async with console(place.workspace) as seat:
        await seat.press("x")
        await seat.sees("no run on")
        Sender(place.workspace, "cli").send(Verb.FORCE_RUN_TASK, ["a"], run_date="20240101")
        await eventually(lambda: seat.app.live.outline.row("a").run_date)
        await seat.press("y")
        await seat.sees("run of 2024-01-01")
        assert "This changed while the question was open" in seat.text()
    assert sent(place) == []


async def test_an_open_question_keeps_its_target_while_rows_come_and_go(make_workspace, console):
    a, b = ({"name": name, "cmd": counted(name)} for name in "ab")
    place = make_workspace(b)
    first = place.serve()
    async with console(place.workspace) as seat:
        await seat.press("r")
        first.terminate()
        first.wait()
        place.define(a, b)
        place.serve()
        await eventually(lambda: seat.app.live.outline.total == 2 and seat.app.live.presence.is_alive)
        await seat.press("y")
        await seat.sees("b", "SUCCESS")
    assert sent(place) == [("FORCE_RUN_TASK", "b")]


BROKEN = {
    "name": "etl",
    "tasks": [
        {"name": "fetch", "cmd": counted("fetch") + "; test -e fixed"},
        {"name": "load", "cmd": counted("load"), "dependency": "(S:fetch)"},
    ],
}


async def break_it(seat):
    await seat.press("r", "y", "down")
    await seat.sees("etl", "F  FAILED")


@pytest.mark.parametrize("keys", ["Ry", "rRy"])
async def test_a_rerun_fixes_a_failed_run(make_workspace, console, keys):
    place = make_workspace(BROKEN)
    async with console(place.workspace) as seat:
        await break_it(seat)
        (place.root / "fixed").touch()
        await seat.press(*keys[:-1])
        await seat.sees("Rerun etl/fetch?")
        await seat.sees("etl/fetch", "FAILED", f"run of {place.row('etl').run_date}")
        await seat.press("y")
        await seat.sees("etl", "S  SUCCESS")
    assert sent(place)[1:] == [("RERUN_TASK", "etl/fetch")]
    assert (len(place.starts("fetch")), len(place.starts("load"))) == (2, 1)


@pytest.mark.parametrize(
    ("letter", "status"),
    [("", "SUCCESS"), ("fs", "SUCCESS"), ("f", "FAILED"), ("k", "SKIPPED"), ("a", "ACTIVE")],
)
async def test_a_status_is_marked_by_its_letter(make_workspace, console, letter, status):
    place = make_workspace(BROKEN)
    async with console(place.workspace) as seat:
        await break_it(seat)
        await seat.press("m", *letter)
        await seat.sees(f"Mark etl/fetch {status}?")
        await seat.press("y")
        await seat.sees("✓ etl/fetch")
    assert place.events()[-2].options == {"status": status, "run_id": place.row("etl").run_id}


async def test_nothing_that_asks_is_sent_by_enter_or_escape(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": counted("a")})
    async with console(place.workspace) as seat:
        for key in "rRxmpHuU":
            await seat.press(key)
            await seat.sees("esc cancel")
            await seat.press("enter", "escape", "y")
    assert sent(place) == []


async def test_a_question_takes_a_note_and_an_earlier_run(served, console):
    place = served(BROKEN)
    for day in ("2024-01-01", "2024-01-02"):
        send(place, "FORCE_RUN_TASK", "etl", run_date=day)
        place.wait_for("etl", "FAILED")
    async with console(place.workspace) as seat:
        await seat.press("down", "m", "d", *"yesterday", "enter")
        await seat.sees("is not a date")
        await seat.press("ctrl+u", "up", "enter")
        await seat.sees("etl/fetch", "FAILED", "run of 2024-01-01")
        await seat.press("c", *"[b]yes", "enter", "y")
        await seat.sees("marked SUCCESS in the run of 2024-01-01")
    assert place.events()[-1].note == "[b]yes"
    assert [run.state.name for run in place.runs("etl/fetch")] == ["SUCCESS", "FAILED"]


async def test_a_selection_is_disabled_and_enabled(make_workspace, console):
    place = make_workspace(*({"name": name, "cmd": "true"} for name in ("one", "two")))
    async with console(place.workspace) as seat:
        await seat.press("space", "down", "space", "p", "y")
        await seat.sees("✓ one, two: disabled")
        await seat.press("p")
        await seat.sees("Enable two?")
        await seat.press("y")
        await seat.sees("✓ two: enabled")
    assert (place.state("one"), place.state("two")) == ("PASSIVE", "IDLE")


async def test_a_row_a_host_and_everything_are_held_and_released(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": counted("a")})
    async with console(place.workspace, size=(120, 30)) as seat:
        await seat.press("H", "u")
        await seat.types("2999-01-04T06:00")
        await seat.press("y")
        await seat.sees("a is held until 2999-01-04 06:00")
        await seat.chooses("hold host")
        await seat.types("localhost")
        await seat.press("y")
        await seat.sees("Held (host localhost)")
        await seat.chooses("hold all")
        await seat.press("y", "r", "y")
        await seat.sees("Held (everything)")
        await seat.sees("waits for a release")
        await seat.chooses("release all")
        await seat.press("y", "H", "y")
        await seat.sees("released target a")
        assert place.starts("a") == []
        await seat.chooses("release host")
        await seat.sees("Release host localhost?")
        await seat.press("y")
        await seat.sees("a", "S  SUCCESS")
        assert "Held" not in seat.text()


async def test_a_member_is_forced_alone_and_gets_a_note(make_workspace, console):
    place = make_workspace(BROKEN)
    async with console(place.workspace, size=(160, 30)) as seat:
        await break_it(seat)
        await seat.press("down")
        await seat.chooses("force alone")
        await seat.sees("etl/load", "alone, for")
        await seat.press("y")
        await seat.sees("started it alone")
        await eventually(lambda: place.runs("etl/load")[-1].state.name == "SUCCESS")
        await seat.sees("load", "BLOCKED")  # its row is of the group's run again
        await seat.press("c", "enter")
        await seat.sees("it needs a note")
        await seat.types("checked by hand")
        await seat.press("y")
        await seat.sees("load", "note by", "checked by hand")
    assert place.state("etl") == "FAILED"


async def test_an_ad_hoc_command_is_sent_whole_with_its_lines(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": "true"})
    long = "x" * 300
    async with console(place.workspace) as seat:
        await seat.chooses("adhoc")
        await seat.types("x" * 5000)
        await seat.sees("longer than the limit")
        await seat.press("ctrl+u")
        await seat.types(f"echo 'a  b' > out\recho {long} >> out")
        await seat.press("y")
        await seat.sees("adhoc-", "S  SUCCESS")
    assert (place.root / "out").read_text() == f"a  b\n{long}\n"


async def test_differences_are_marked_shown_and_loaded_only_as_shown(make_workspace, console):
    place = make_workspace({"name": "one", "cmd": "true"}, {"name": "two", "cmd": "true"})
    async with console(place.workspace, size=(120, 30)) as seat:
        place.define({"name": "one", "cmd": "false"}, {"name": "three", "cmd": "true"})
        await seat.sees("Files differ on disk: 1 changed, 1 added, 1 removed")
        await seat.sees("*one", "changed on disk")
        await seat.sees("*two", "removed on disk")
        await seat.press("u")
        await seat.sees('+ cmd: "false"')
        place.define({"name": "one", "cmd": "unseen"}, {"name": "three", "cmd": "true"})
        await seat.app.live.read_files()
        await seat.press("y")
        await seat.sees("the files have changed again")
        await seat.press("U")
        await seat.sees('+ cmd: "unseen"')
        assert "three" not in seat.text()
        await seat.press("y")
        await seat.sees("Files differ on disk: 1 added, 1 removed")
        await seat.press("u")
        await seat.sees("three: added")
        await seat.press("y")
        await seat.sees("✓ added three; removed two")
        assert "on disk" not in seat.text()
        await seat.chooses("refresh calendars")
        await seat.press("y")
        await eventually(lambda: sent(place)[-1] == ("REFRESH_CALENDAR", None))


async def test_the_definition_pane_follows_a_refresh(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": "before"})
    async with console(place.workspace, size=(160, 30)) as seat:
        await seat.sees("cmd", "before")
        place.define({"name": "a", "cmd": "after"})
        await seat.press("u")
        await seat.sees("Load the files?")
        await seat.press("y")
        await seat.sees("✓ changed a")
        await seat.sees("cmd", "after")


async def test_a_question_warns_that_an_edit_would_not_be_used(make_workspace, console):
    other = {"name": "other", "cmd": "true"}
    place = make_workspace({"name": "a", "cmd": "typo"}, other)
    async with console(place.workspace) as seat:
        place.define({"name": "a", "cmd": "true"}, other)
        await seat.sees("Files differ on disk")
        await seat.press("r")
        await seat.sees("Edits to a are not loaded")
        await seat.press("escape", "down", "r")
        await seat.sees("Force run other?")
        assert "not loaded" not in seat.text()
        await seat.press("escape")
        place.define({"name": "a", "cmd": "true", "cron": "never"}, other)
        await seat.sees("Files not loaded")
        await seat.press("r")
        await seat.sees("this runs what was loaded before")


async def test_files_with_errors_are_shown_and_not_loaded(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": "true"})
    async with console(place.workspace) as seat:
        place.define({"name": "a", "cmd": "true", "cron": "never"})
        await seat.press("u")
        await seat.sees('"cron"')
        await seat.sees("e, enter edit")
        await seat.press("y", "escape")
        await seat.sees("Files not loaded: 1 error")
    assert sent(place) == []
