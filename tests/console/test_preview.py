"""What a question says will follow."""

import threading
from datetime import UTC, date, datetime, timedelta

import pytest
from rich.console import Console

from easytask_tui.console.look import NO_COLOUR
from easytask_tui.console.operating.preview import text_of
from easytask_tui.console.operating.summary import summary_of
from easytask_tui.engine.model.events import Answer, Verb
from easytask_tui.engine.simulate.preview import Effect, Preview
from easytask_tui.service.api import dry_run
from tests.support.play import group, task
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
    assert [line.plain for line in text.summary] == [
        "Starts 4,000 tasks now, and 6,000 more if they succeed."
    ]
    assert sum(len(Console(width=70).render_lines(each)) for each in text.effects) == 3 * 52


def chain(name, count, fields, **changed):
    steps = {f"s{number}": task(depends_on=f"s{number - 1}") if number else task() for number in range(count)}
    return group(name, fields, **{step: each | changed.get(step, {}) for step, each in steps.items()})


async def test_a_long_rerun_fits_what_matters_on_a_small_screen(staged):
    follows = {"dependency": "(S:feeds)", "team": "data"}
    run = staged(
        chain("feeds", 40, {"team": "data"}),
        chain("ledger-entries", 40, follows | {"team": "finance"}),
        chain("risk-limits", 30, follows, s20={"approval": "Go on?"}),
        chain("payments", 30, follows, s29={"repeatable": False}),
        chain("reports", 30, follows),
        chain("warehouse", 30, follows),
    ).force("feeds")
    run.finish_all()
    run.send(Verb.APPROVE_TASK, "risk-limits/s20")
    run.finish_all()
    async with run.operated() as seat:
        await seat.press("down", "R", "D")
        await seat.sees("Starts 1 task now, and 188 more if it succeeds; 10 more will wait.")
        await seat.sees("feeds/s0", "run of")
        await seat.sees("All 199 have run before, and run again.")
        await seat.sees("In 6 jobs: feeds 40")
        for count in ("ledger-entries 40", "payments 29", "risk-limits 30", "reports 30", "warehouse 30"):
            assert count in " ".join(seat.text().replace("│", " ").split())
        await seat.sees("Needs approval: risk-limits/s20")
        await seat.sees("Not repeatable, so it does not run again: payments/s29")
        await seat.sees("Of other teams: 40 in ledger-entries (finance)")


@pytest.mark.parametrize(("verb", "target"), [(Verb.RERUN_TASK, "job/s1"), (Verb.FORCE_RUN_TASK, "job")])
def test_what_has_run_is_told_from_what_only_follows(staged, verb, target):
    run = staged(chain("job", 5, {"trigger_times": "09:00"}))
    run.until("09:01")
    run.exits("s0")
    run.exits("s1", 1)
    assert [line.words for line in summary_of(run.preview(verb, target))] == {
        "job/s1": [
            "Starts 1 task now, and 3 more if it succeeds.",
            "1 has run before and runs again; 3 had not run, and only follow.",
        ],
        "job": [
            "Starts 1 task now, and 4 more if it succeeds.",
            "2 have run before and run again; 3 had not run, and only follow.",
        ],
    }[target]


def test_a_dry_run_opens_with_the_summary_and_its_json_keeps_its_keys(make_workspace):
    place = make_workspace(ETL)
    place.serve()
    told = place.cli("events", "force-run", "etl", "--dry-run").stdout
    assert told.startswith("Starts 1 task now, and 1 more if it succeeds.\n")
    record = place.json("events", "force-run", "etl", "--dry-run")
    assert record.keys() >= {
        "answers",
        "effects",
        "ran_on_the_old_result",
        "stale",
        "accepted",
        "differences",
    }
    assert record["effects"][0].keys() >= {"name", "does", "at_once", "run_date", "detail", "has_run"}
