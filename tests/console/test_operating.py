"""The four actions, by keys, against a real scheduler and real processes."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from easytask_tui.engine.events import Verb
from easytask_tui.service.client import Sender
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


@pytest.mark.parametrize("key", ["enter", "escape", "n"])
async def test_only_y_confirms(make_workspace, console, key):
    place = make_workspace({"name": "a", "cmd": counted("a")})
    async with console(place.workspace) as seat:
        await seat.press("r", "r", "f", "space", key, "d")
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
    async with console(place.workspace, size=(120, 40)) as seat:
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
        await seat.sees(f"started a new run for {today}")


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
