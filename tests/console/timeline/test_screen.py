"""The `t` screen."""

from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task

ETL = group(
    "etl",
    {"trigger_times": "09:00", "must_finish_by": "10:00"},
    fetch=task(retry_attempts=1, retry_delay="10m"),
    short=after("(S:fetch)"),
    long=after("(S:fetch)"),
    load=after("(S:short) and (S:long)"),
)
TUESDAY = "2027-01-05"


def a_usual_monday(run):
    for time, name in (("09:10", "fetch"), ("09:15", "short"), ("09:40", "long"), ("09:50", "load")):
        run.until(time)
        run.exits(name)
    return run


def on_the_path(seat):
    return [line[2:].split()[0] for line in seat.lines() if line[1] == "◆"]


async def test_a_retry_puts_the_deadline_at_risk_as_it_happens(staged):
    run = a_usual_monday(staged(ETL))
    run.until(f"{TUESDAY} 09:05")
    async with run.watched() as seat:
        await seat.press("t")
        await seat.sees("expected to end at 09:50:00")
        await seat.sees("by 10:00", "10m 00s to spare")
        assert on_the_path(seat) == ["fetch", "long", "load"]

        run.exits("fetch", code=3)
        run.until(f"{TUESDAY} 09:12")
        await seat.sees("expected to end at 10:05:00")
        await seat.sees("AT RISK, 5m 00s over")
        await seat.sees("fetch", "▆✗───", "░░░")
        await seat.sees("load", "·····", "░░░")
        await seat.press("down")
        await seat.sees("attempt 1", "09:00:00 to 09:05:00", "exit 3")


async def test_it_opens_earlier_runs_and_then_stays_on_them(staged):
    run = a_usual_monday(staged(ETL))
    run.until(f"{TUESDAY} 09:05")
    async with run.watched() as seat:
        await seat.press("t", "end", "left")
        await seat.sees("run of 2027-01-04")
        await seat.sees("met, 10m 00s to spare")
        assert seat.app.screen.subject().run_id == seat.app.screen.spot.id
        assert seat.app.screen.spot.run.run_date.isoformat() == "2027-01-04"
        assert [row.name for row in seat.app.screen.subject().rows] == ["etl/load"]
        await seat.press("left")
        await seat.sees("This is its first run")

        await seat.press("z")
        assert "short" not in seat.text()
        before = (await seat.sees("load", "▆")).count("▆")
        await seat.press("plus")
        assert (await seat.sees("load", "▆")).count("▆") >= 2 * before - 1
        await seat.press("right")
        await seat.sees(f"run of {TUESDAY}")
        assert seat.app.screen.subject().run_date is None


async def test_it_says_what_it_cannot_know(staged):
    run = staged(ETL)
    async with run.watched() as seat:
        await seat.press("t")
        await seat.sees("etl has no run to show")
        run.until("09:01")
        await seat.sees("or later: 4 tasks never timed")
        a_usual_monday(run).until(f"{TUESDAY} 09:30")
        await seat.sees("or later: fetch is overdue")
        run.send(Verb.HOLD, "etl/load")
        await seat.sees("will not end by itself")
        await seat.sees("AT RISK, 30m 00s left")


async def test_a_job_that_fires_every_second_does_not_spoil_the_estimate(staged):
    run = a_usual_monday(staged(ETL))
    run.until(f"{TUESDAY} 09:00")
    run.load(ETL, single("tick", every="1s"))
    run.until(run.now + 1)
    run.send(Verb.HOLD, "etl/load", until=run.now + 3 * 3600 - 1)
    async with run.watched() as seat:
        await seat.press("t")
        await seat.sees("expected to end at 12:10:00")


async def test_a_large_run_gets_its_estimate_too(staged):
    run = staged(group("wide", **{f"t{number}": task() for number in range(500)}), max_parallel=1).force(
        "wide"
    )
    async with run.watched() as seat:
        await seat.press("t", "end")
        await seat.sees("▌", "t499")
        await seat.sees("expected to end at 08:08:20")
