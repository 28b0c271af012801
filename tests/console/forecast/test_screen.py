"""The `n` screen."""

from datetime import UTC, datetime, timedelta

from easytask_tui.engine.model.events import Verb
from tests.support.play import instant, single
from tests.support.waiting import eventually


async def test_holds_freezes_and_holidays_show_as_they_are_set(staged):
    run = staged(
        single("report", trigger_times="09:00", must_finish_by="10:00"),
        single("sweep", trigger_times="11:00"),
        single("settle", trigger_times="12:00", calendar="US_HOLIDAYS"),
        at="2027-01-17 08:00",
    )
    run.until("2027-01-17 09:20")
    run.finish_all()
    run.jump("2027-01-18 08:00")
    async with run.watched((180, 30)) as seat:
        await seat.press("n")
        await seat.sees("Mon 09:00", "report", "09:20", "40m 00s to spare")
        await seat.sees("settle", "SKIPPED", "Martin Luther King")

        run.send(Verb.HOLD, "report", until=instant("2027-01-18 09:50"))
        run.send(Verb.FREEZE_TASK, "sweep")
        await seat.sees("1 deadline at risk", "1 frozen")
        await seat.sees("!", "report", "10:10", "AT RISK, 10m 00s over")
        await seat.sees("held", "09:50")
        await seat.press(".")
        await seat.sees("▌", "sweep", "FREEZE", "frozen by dana")

        await seat.press("right")
        await seat.sees("Tue 11:00", "sweep", "SUCCESS")
        await seat.sees("▌", "Mon 11:00", "sweep", "FREEZE")
        await seat.press("tab")
        await eventually(lambda: "report" not in seat.text())
        await seat.press("tab", "/", *"sett", "enter", "enter")
        assert seat.app.live.outline.focus == "settle"


async def test_a_freeze_is_for_the_date_of_the_run_at_the_cursor(served, console):
    noon = datetime.now(UTC) + timedelta(days=2)
    place = served(single("weekly", cron=f"0 12 * * {noon:%a}"), settings='timezone = "UTC"')
    async with console(place.workspace, size=(150, 30)) as seat:
        await seat.press("n")
        await seat.sees("weekly", "later")
        await seat.press("right")
        await seat.sees("weekly", "SUCCESS")
        await seat.press("x")
        await seat.sees("has not opened yet")
        await seat.press("f")
        await seat.sees(f"on {noon.date()}")
        await seat.press("y")
        await seat.sees("▌", "weekly", "FREEZE")
        await seat.sees("f unfreeze")
        assert place.state("weekly") == "IDLE"
