"""The `h` screen."""

from datetime import UTC, date, datetime, timedelta

from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task
from tests.support.serving import send
from tests.support.waiting import eventually, until

ETL = group("etl", {"trigger_times": "09:00"}, fetch=task(), load=after("(S:fetch)"))


def day(run, number, minutes, code=0):
    run.until(f"2027-01-{number:02} 09:{minutes:02}")
    run.exits("fetch", code)
    run.finish_all()


async def test_results_rates_and_trends_follow_the_runs(staged):
    run = staged(ETL)
    for number, minutes, code in ((4, 10, 0), (5, 10, 0), (6, 1, 2), (7, 15, 0), (8, 15, 0)):
        day(run, number, minutes, code)
    async with run.watched() as seat:
        await seat.press("down", "h")
        await seat.sees("fetch", "S  S  F  S [S]", "80%", "12m 30s", "+50%")
        await seat.sees("load", "S  S  B  S  S", "100%")
        await seat.press("left", "left")
        await seat.sees("▸ Wed 2027-01-06", "FAILED", "exit 2")

        run.load(group("etl", {"trigger_times": "09:00"}, fetch=task(), check=task()))
        day(run, 9, 15)
        await seat.sees("fetch", "S  S [F] S  S  S")
        await seat.sees("check", "·  ·  ·  ·  ·  S")
        await seat.sees("load", "S  S  B  S  S  ·")
        await seat.press("enter")
        await seat.sees("Timeline of etl", "run of 2027-01-06")
        await seat.sees("▌", "fetch")


async def test_every_run_of_a_long_history_is_reached_once(staged):
    run = staged(single("tick", every="1h"))
    for _ in range(60):
        run.until(run.now + 3600)
        run.finish_all()
    ids = [each.id for each in run.runs("tick")]
    async with run.watched() as seat:
        await seat.press("h")
        met = []
        for _ in ids:
            await eventually(lambda: not seat.app.screen.is_reading)
            met.append(seat.app.screen.spot.run.id)
            await seat.app.screen.action_perform("earlier_run")
        assert met == ids[::-1]
        assert "◂" not in await seat.sees("History of tick", "▸")
        await seat.press(*"]]]]]]")
        assert seat.app.screen.spot.run.id == ids[-1]
        await seat.clicks("[S]", beside=-5)
        await eventually(lambda: seat.app.screen.spot.run.id == ids[-3])


async def test_the_far_end_of_a_large_group_is_read_when_it_is_reached(staged):
    run = staged(group("wide", **{f"t{number}": task() for number in range(200)}), max_parallel=200).force(
        "wide"
    )
    run.exits("t199", code=1)
    async with run.watched() as seat:
        await seat.press("h", "end")
        await seat.sees("t199", "[F]")
        await seat.sees("t190", " R ")


async def test_keys_act_on_the_run_at_the_cursor_and_never_on_another_of_its_date(served, console):
    place = served(group("etl", fetch=task(cmd="echo for $EASYTASK_RUN_DATE; test -e fixed")))
    earlier = datetime.now(UTC).date() - timedelta(days=5)
    for run_date in (earlier, earlier, earlier + timedelta(days=2)):
        send(place, "FORCE_RUN_TASK", "etl", run_date=run_date.isoformat())
        until(
            lambda: all(each.state.name == "FAILED" for each in place.read(lambda reader: reader.runs("etl")))
        )
    (place.root / "fixed").touch()
    async with console(place.workspace) as seat:
        await seat.press("down", "h", "left", "left", "l")
        await seat.sees("for ", f"{earlier:%d}")
        await seat.press("R")
        await seat.sees(f"run of {earlier}")
        await seat.press("y", "escape")
        await seat.sees("fetch", "[↻] F  F ")
        await seat.press("right", "R", "y")
        await seat.sees("fetch", " ↻ [↻] F ")
        await seat.press("p")
        await seat.sees("Disable")
        await seat.press("y")
        await eventually(lambda: seat.app.live.outline.row("etl/fetch").disabled)


async def test_a_redone_date_counts_once_and_each_trigger_of_a_day_counts(staged):
    run = staged(single("twice", trigger_times="09:00,15:00"))
    for at, code in (("04 09:10", 1), ("04 15:10", 0), ("05 09:10", 0), ("05 15:10", 1)):
        run.until(f"2027-01-{at}")
        run.exits("twice", code)
    async with run.watched() as seat:
        await seat.press("h")
        await seat.sees("2 of 4 runs succeeded")
        for _ in range(2):
            run.force("twice").finish_all()
        await seat.sees("3 of 4 runs succeeded")
        await seat.sees("2027-01-05 15:00", "FAILED", "redone")
        run.send(Verb.BACKFILL, "twice", first=date(2027, 1, 4), last=date(2027, 1, 4))
        run.finish_all()
        await seat.sees("4 of 4 runs succeeded")
        await seat.sees("twice", "100%", " F ")


async def test_cpu_and_memory_show_for_each_attempt_and_run_with_their_trends(staged):
    steps = {f"t{number}": task() for number in range(30)}
    run = staged(group("etl", {"trigger_times": "09:00"}, fetch=task(), **steps), max_parallel=40)
    for number, cpu, mebibytes in ((4, 10, 100), (5, 10, 100), (6, 15, 200), (7, 15, 200)):
        run.until(f"2027-01-{number:02} 09:01")
        run.ends("fetch", Ending.EXITED, 0, cpu_seconds=cpu, peak_memory_bytes=mebibytes << 20)
        run.finish_all()
    async with run.watched() as seat:
        await seat.press("down", "tab")
        await seat.sees("used 15s of CPU, 200 MiB at most")
        await seat.press("h")
        await seat.sees("CPU usually 12s", "+50%", "Memory usually 150 MiB", "+100%")
        await seat.sees("▸ Thu 2027-01-07", "15s", "200 MiB")
        await seat.press("left", "left")
        await seat.sees("▸ Tue 2027-01-05", "10s", "100 MiB")
