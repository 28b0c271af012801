"""The `P` screen."""

from easytask_tui.engine.model.changes import Changes
from easytask_tui.store.writer import Extras
from tests.support.play import after, group, instant, single, task

ETL = group("etl", {"trigger_times": "09:00"}, fetch=task(), load=after("(S:fetch)"))


def two_days(staged):
    run = staged(ETL, single("old"))
    run.until("09:10")
    run.exits("fetch", code=2)
    run.until("12:00")
    run.load(ETL, single("new"))
    run.until("2027-01-05 09:10")
    run.finish_all()
    return run


async def test_it_steps_and_leaps_through_the_past(staged):
    async with two_days(staged).watched() as seat:
        await seat.press("down", "h", "left", "P")
        await seat.sees("REPLAY", "2027-01-04 09:10:00", "1d 00h ago", "read-only")
        await seat.sees("▌", "fetch", "FAILED", "exit 2")
        await seat.sees("old", "IDLE")
        assert " new " not in seat.text()

        await seat.press("left")
        await seat.sees("•", "fetch", "RUNNING", "09:00:00")
        await seat.press("left", "left")
        await seat.sees("REPLAY", "08:00:00")
        await seat.sees("no more changes in that direction")

        await seat.press("@")
        await seat.types("lunch")
        await seat.sees("is not a time")
        await seat.press("ctrl+u")
        await seat.types("13:00")
        await seat.sees("REPLAY", "2027-01-04 13:00:00")
        await seat.sees("new", "IDLE")
        await seat.press("]")
        await seat.sees("REPLAY", "2027-01-05 09:00:00")
        await seat.press("<", "/", *"state:b", "enter")
        await seat.sees("▌", "load", "BLOCKED")
        await seat.press("t")
        await seat.sees("Timeline of etl", "run of 2027-01-04")


async def test_it_says_where_a_pruned_journal_ends(staged):
    run = two_days(staged)
    run._writer.commit(Changes(), Extras(scheduler={"pruned_before": instant("11:00")}), run.now)
    async with run.watched() as seat:
        await seat.press("P", "@")
        await seat.types("3d")
        await seat.sees("goes back only to 2027-01-04 11:00:00")
        await seat.sees("fetch", "FAILED")


async def test_even_the_owner_can_send_nothing_from_the_past(served, console):
    place = served(single("lone"))
    before = place.events()
    async with console(place.workspace) as seat:
        await seat.press("P", "f", "d", "r", "y")
        await seat.sees("This is the past, and read-only")
        assert not any(action.sends for action in seat.app.screen.offered())
    assert place.events() == before
