"""What a question says will follow."""

import threading
from datetime import UTC, date, datetime, timedelta

from rich.console import Console

from easytask_tui.console.look import NO_COLOUR
from easytask_tui.console.operating.preview import text_of
from easytask_tui.engine.model.events import Answer
from easytask_tui.engine.simulate.preview import Effect, Preview
from easytask_tui.service.api import dry_run
from tests.support.waiting import eventually
from tests.support.workspaces import counted, gated

ETL = {
    "name": "etl",
    "tasks": [
        {"name": "fetch", "cmd": "echo ${E:YYYYMMDD} >> days"},
        {"name": "load", "cmd": counted("load"), "dependency": "(S:fetch)"},
        {"name": "alert", "cmd": counted("alert"), "dependency": "(F:fetch)"},
    ],
}


async def test_it_says_what_starts_and_is_skipped_for_the_date_that_is_chosen(make_workspace, console):
    place = make_workspace(ETL)
    async with console(place.workspace, size=(80, 24)) as seat:
        await seat.press("r")
        await seat.sees("At once")
        await seat.press("d")
        await seat.types("20240229")
        await seat.sees("At once, for 2024-02-29")
        await seat.sees("etl/fetch: ", "echo 20240229 >> days")
        await seat.sees("Later, for 2024-02-29, if every task succeeds")
        await seat.sees("starts", "etl/load")
        await seat.sees("SKIPPED", "etl/alert")
        assert not (place.root / "days").exists()
        await seat.press("y")
        await eventually(lambda: place.starts("load"))
    assert (place.root / "days").read_text() == "20240229\n"
    assert place.starts("alert") == []


async def test_it_says_what_ran_on_the_old_result(make_workspace, console):
    place = make_workspace(ETL)
    async with console(place.workspace) as seat:
        await seat.press("r", "y")
        await seat.sees("etl", "S  SUCCESS")
        await seat.press("down", "m", "f")
        await seat.sees("Becomes stale", "etl/load")


async def test_it_changes_when_the_state_does(make_workspace, console):
    place = make_workspace({"name": "a", "cmd": gated("a")})
    async with console(place.workspace) as seat:
        await seat.press("r", "y")
        await seat.sees("a", "R  RUNNING")
        await seat.press("x")
        await seat.sees("stops", "a.ran")
        place.open_gate("a")
        await seat.sees("would be refused: the run of", "has ended")


async def test_y_does_not_wait_for_it(make_workspace, console, monkeypatch):
    place, may_go_on, real = make_workspace(ETL), threading.Event(), dry_run.ask
    monkeypatch.setattr(dry_run, "ask", lambda *given: may_go_on.wait() and real(*given))
    try:
        async with console(place.workspace) as seat:
            await seat.press("r")
            await seat.sees("Loading the preview")
            await seat.press("y")
            await eventually(lambda: place.starts("load"))
    finally:
        may_go_on.set()


async def test_a_backfill_shows_each_date_and_can_take_what_is_downstream(make_workspace, console):
    after = {"name": "after", "dependency": "(S:etl)", "tasks": [{"name": "t", "cmd": counted("after")}]}
    place = make_workspace(ETL | {"trigger_times": "00:00", "timezone": "UTC"}, after)
    first, last = (datetime.now(UTC).date() - timedelta(days) for days in (4, 3))
    async with console(place.workspace, size=(100, 40)) as seat:
        await seat.press("down")
        await seat.chooses("backfill")
        await seat.sees("Backfill etl?")
        await seat.types(f"{last:%Y%m%d}")
        await seat.types(f"{first:%Y%m%d}")
        await seat.sees("would be refused")
        for key, day in (("f", first), ("t", last)):
            await seat.press(key, "ctrl+u")
            await seat.types(str(day))
        await seat.sees("etl/fetch: ", f"echo {last:%Y%m%d}")
        assert "after.ran" not in seat.text()
        await seat.press("d")
        await seat.sees("starts", "after")
        await seat.press("y")
        await eventually(lambda: len(place.starts("after")) == 2)
    assert (place.root / "days").read_text().split() == [f"{first:%Y%m%d}", f"{last:%Y%m%d}"]


def test_ten_thousand_effects_are_counted_and_only_some_are_listed():
    effects = [Effect(f"g/t{n}", "starts", n < 4000, date(2025, 3, 11), "true") for n in range(10_000)]
    text = text_of(Preview([Answer(accepted=True, reason="")], effects, []), NO_COLOUR)
    assert [line.plain for line in text.summary] == ["At once: 4,000 start", "Later: 6,000 start"]
    assert sum(len(Console(width=70).render_lines(each)) for each in text.effects) == 3 * 52
