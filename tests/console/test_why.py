"""The why screen, by keys, against a real scheduler and real processes."""

from easytask_tui.service.client import Sender
from tests.support.play import group, task
from tests.support.waiting import eventually
from tests.support.workspaces import counted, gated

FLAKY = "echo connecting; [ -e fixed ] || { echo 'db-us: timeout [bold]' >&2; exit 7; }; echo fetched"
ETL = {
    "name": "etl",
    "tasks": [
        {"name": "setup", "cmd": counted("setup")},
        {"name": "fetch", "cmd": FLAKY, "dependency": "(S:setup)"},
        {"name": "load", "cmd": counted("load"), "dependency": "(S:fetch) and (S:setup)"},
    ],
}


async def broken(seat):
    await seat.press("r", "y")
    await seat.sees("load", "BLOCKED")
    await seat.sees("etl", "FAILED")


async def test_an_incident_is_fixed_by_keys_alone(make_workspace, console):
    place = make_workspace(ETL)
    async with console(place.workspace, size=(80, 24)) as seat:
        await broken(seat)
        await seat.press(".", "w")
        await seat.sees("Why etl/fetch is FAILED")
        await seat.sees("▌", "etl/fetch", "exit 7")
        await seat.press("l")
        await seat.sees("attempt 1 of 1", "exit 7")
        await seat.sees("db-us: timeout [bold]")

        (place.root / "fixed").touch()
        await seat.press("R")
        await seat.sees("starts", "etl/load")
        await seat.press("y")
        await seat.sees("attempt 2 of 2", "exit 0")
        await seat.sees("fetched")
        await seat.press("escape")
        await seat.sees("Why etl/fetch is SUCCESS")
        await seat.press("escape")
        await seat.sees("▾", "etl", "S  SUCCESS")
    assert (len(place.starts("setup")), len(place.starts("load"))) == (1, 1)


async def test_the_chain_leads_to_the_root_cause_and_enter_asks_about_its_remedy(make_workspace, console):
    place = make_workspace(ETL)
    async with console(place.workspace) as seat:
        await broken(seat)
        await seat.press("end", "w")
        await seat.sees("✗ false", "(S:fetch)", "fetch is FAILED")
        await seat.sees("✓ true", "(S:setup)")
        await seat.sees("▌ because", "etl/fetch", "FAILED")
        await seat.sees("err", "db-us: timeout")
        await seat.sees("enter or R", "etl/fetch: run it again")

        await seat.press("up")
        await seat.sees("▌", "etl/load")
        await seat.sees("enter → etl/fetch")
        assert "timeout" not in seat.text()
        (place.root / "fixed").touch()
        await seat.press("enter")
        await seat.sees("Rerun etl/fetch?")
        await seat.press("y")
        await seat.sees("Why etl/load is SUCCESS")


async def test_what_is_still_running_is_unknown(make_workspace, console):
    tasks = [{"name": "a", "cmd": gated("a")}, {"name": "b", "cmd": "true", "dependency": "(S:a)"}]
    place = make_workspace({"name": "g", "tasks": tasks})
    async with console(place.workspace) as seat:
        await seat.press("r", "y", "end", "w")
        await seat.sees("? waiting", "(S:a)", "a is RUNNING")
        place.open_gate("a")
        await seat.sees("✓ true", "(S:a)")


async def test_a_hold_on_everything_is_lifted_from_the_task_that_it_holds(make_workspace, console):
    place = make_workspace(ETL)
    async with console(place.workspace) as seat:
        await seat.chooses("hold all")
        await seat.press("y")
        await seat.sees("✓")
        await seat.press("r", "y", "w")
        await seat.sees("enter →", "lift the hold")
        await seat.press("enter")
        await seat.sees("Release everything?")
        await seat.sees("starts", "etl/setup")
        await seat.press("y")
        await eventually(lambda: place.starts("setup"))


async def test_a_watcher_is_told_the_remedy_and_cannot_take_it(make_workspace, console):
    place = make_workspace(ETL)
    place.serve()
    place.cli("run", "etl", exits=1)
    async with console(place.workspace, watch=True) as seat:
        await seat.press("w")
        await seat.sees("fix → etl/fetch")
        await seat.press("enter")
        await seat.sees("read-only")


async def test_a_task_that_is_removed_meanwhile_is_said_to_be_gone(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": "true"}, {"name": "b", "cmd": "true"})
    async with console(place.workspace) as seat:
        await seat.press("w")
        await seat.sees("only when forced")
        place.define({"name": "b", "cmd": "true"})
        await seat.press("u", "y")
        await seat.sees("a is no longer there")
        await seat.press("up", "pagedown", "enter", "l")
        await seat.sees("no output")


async def test_a_long_chain_and_many_causes_fit_a_small_screen(make_workspace, console):
    tasks = [{"name": f"bad{n}", "cmd": "false"} for n in range(12)]
    tasks += [{"name": "t0", "cmd": "true", "dependency": " and ".join(f"(S:bad{n})" for n in range(12))}]
    tasks += [{"name": f"t{n}", "cmd": "true", "dependency": f"(S:t{n - 1})"} for n in range(1, 20)]
    place = make_workspace({"name": "g", "tasks": tasks})
    async with console(place.workspace, size=(80, 24)) as seat:
        await seat.press("r", "y")
        await seat.sees("▾", "g", "FAILED")
        await seat.press("end", "w")
        await seat.sees("▌ because", "g/bad0")
        await seat.press("end")
        await seat.sees("▌ also", "g/bad11")
        await seat.press("home")
        await seat.sees("through 13 more")


async def test_a_task_that_waits_to_try_again_shows_what_its_last_attempt_wrote(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": FLAKY, "retry_attempts": 1, "retry_delay": "1h"})
    async with console(place.workspace) as seat:
        await seat.press("r", "y", "w")
        await seat.sees("Why a is RESTARTING")
        await seat.sees("err", "db-us: timeout")
        await seat.sees("a: start it now")


async def test_a_key_on_a_cause_never_acts_on_a_later_run_of_its_date(staged):
    run = staged(
        group("etl", {"trigger_times": ["09:00", "10:00"]}, fetch=task()),
        group("billing", {"trigger_times": "09:10", "dependency": "S:etl"}, invoice=task()),
    )
    run.until("09:30")
    run.exits("fetch", code=2)
    run.until("10:05")
    run.exits("fetch")
    async with run.watched(sender=Sender(run.workspace, "console")) as seat:
        await seat.press("end", "w")
        await seat.sees("▌ because", "etl/fetch", "FAILED")
        await seat.press("R")
        await seat.sees("etl/fetch", "FAILED", "run of 2027-01-04 09:00")
