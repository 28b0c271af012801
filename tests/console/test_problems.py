"""The count, `.`, `is:problem`, the wall and the `!` screen all read the scheduler's one list."""

import pytest

from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.runners.files import AttemptFiles
from tests.support.play import group, single, task
from tests.support.waiting import eventually


def hourly(staged, *exit_codes):
    run = staged(single("other"), single("sync", cron="0 * * * *"), at="02:30")
    for hour, code in enumerate(exit_codes, 3):
        run.until(f"{hour:02}:01")
        run.exits("sync", code)
    run.launched()
    return run


async def test_a_failure_that_later_runs_hide_shows_on_its_row_and_is_repaired_from_there(staged):
    run = hourly(staged, 1, 0, 0)
    async with run.operated() as seat:
        await seat.sees("1 problem (!)")
        await seat.sees("sync", "SUCCESS", "failed earlier: exit 1")
        await seat.press("v")
        await seat.sees("failed: exit 1")
        await seat.press("escape", "/", *"is:problem", "enter")
        assert "other" not in seat.text()
        await seat.press("escape", "home", ".", "R")
        await seat.sees("sync", "FAILED", "03:00")
        await seat.press("y")
        await eventually(run.launched)
        run.exits("sync")
        await eventually(lambda: "1 problem" not in seat.text() and "exit 1" not in seat.text())
        assert run.problems() == []


async def test_once_the_cursor_has_moved_keys_act_on_the_run_that_the_row_shows(staged):
    run = hourly(staged, 1, 0)
    async with run.operated() as seat:
        await seat.press(".")
        await seat.sees("earlier run")
        await seat.press("up", "down", "R")
        await seat.sees("sync", "SUCCESS", "run of", "04:00")


@pytest.mark.parametrize("is_a_member", [False, True])
async def test_the_panes_show_the_earlier_run_for_as_long_as_keys_act_on_it(staged, is_a_member):
    hours = {"cron": "0 * * * *"}
    run = staged(
        single("other"),
        group("etl", hours, sync=task()) if is_a_member else single("sync", **hours),
        at="02:30",
    )
    for hour, code in ((3, 7), (4, 0)):
        run.until(f"{hour:02}:01")
        output = AttemptFiles(run.workspace.logs, run.live[run.full_name("sync")].key).stdout
        output.parent.mkdir(parents=True, exist_ok=True)
        output.write_text(f"written at {hour}\n")
        run.exits("sync", code)
    async with run.operated() as seat:
        await seat.press("end")
        await seat.sees("written at 4")
        await seat.press(".")
        assert "written at 4" not in seat.text()
        await seat.sees("written at 3")
        await seat.sees("─", "sync", "run of 2027-01-04 03:00")
        await seat.press("tab")
        await seat.sees("attempt 1", "exit 7")
        await seat.press("tab", "tab", "escape")
        await seat.sees("written at 4")
        assert "03:00" not in await seat.sees("─", "sync", "output")


async def test_the_screen_explains_each_run_of_a_problem_and_an_acknowledged_one_no_longer_counts(staged):
    run = hourly(staged, 3, 4)
    async with run.operated() as seat:
        await seat.press("!")
        await seat.sees("failed", "sync", "2", "exit 4")
        await seat.sees("▸", "04:00")
        await seat.press("left", "enter")
        await seat.sees("Why sync is FAILED", "03:00")
        await seat.press("escape", "i", "y")
        await seat.sees("There are no open problems.")
        await seat.press("escape")
        assert "FAILED" in seat.text()
        assert "problem (!)" not in seat.text()
        await seat.press("/", *"is:problem")
        await seat.sees("Nothing matches")


@pytest.mark.parametrize(
    ("kind", "hint", "key", "question"),
    [
        (ProblemKind.ALERT, "i dismiss", "i", "undelivered alerts are dismissed"),
        (ProblemKind.CLOCK, "enter accept the clock", "enter", "Accept the clock?"),
    ],
)
async def test_a_problem_with_no_row_is_found_too(staged, kind, hint, key, question):
    run = hourly(staged, 0)
    if kind is ProblemKind.CLOCK:
        run.jump("01:00")
    else:
        run.engine.set_condition(kind, "mail", "it refuses the connection", run.now)
        run.jump(run.now)
    async with run.operated() as seat:
        await seat.press(".")
        await seat.sees(hint)
        await seat.press(key)
        await seat.sees(question)
        await seat.press("y")
        await seat.sees("There are no open problems.")
