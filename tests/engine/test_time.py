from datetime import date

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.runs import Origin
from tests.support.play import after, group, instant, single, task

NEW_YEAR = {"first": date(2026, 12, 30), "last": date(2027, 1, 2)}


def dates_of(run, name):
    return [launch.run_date.day for launch in run.launches if launch.task.name == name]


def test_ten_years_of_minutes_are_one_run_and_one_record(play):
    run = play(single("x", cron="* * * * *", catchup="latest"))
    run.jump("2037-01-04 08:00:30")
    missed, ran = run.runs("x")
    assert (missed.count, ran.scheduled_at, run.launched()) == (
        3653 * 1440 - 1,
        instant("2037-01-04 08:00"),
        ["x"],
    )


def test_catchup_all_gives_each_trigger_one_attempt_in_turn(play):
    run = play(single("x", every="1h", catchup="all", max_run_time=2), stored=True)
    run.restart(at="13:30")
    while run.live:
        run.ends("x", Ending.TIMED_OUT)
        run.restart()
    assert [(launch.scheduled.hour, launch.number) for launch in run.launches] == [
        (hour, 1) for hour in range(9, 14)
    ]


def test_a_slow_dependent_catches_up_with_every_day_of_its_upstream(play):
    daily = {"trigger_times": "09:00", "catchup": "all"}
    run = play(group("up", daily, a=task()), group("down", daily | {"dependency": "S:up"}, b=task()))
    run.jump("2027-01-14 10:00")
    while "up/a" in run.live:
        run.exits("a")
    run.finish_all()
    assert dates_of(run, "b") == list(range(4, 15))


def test_on_overlap_queue_keeps_one_waiting(play):
    run = play(single("x", every="1h", on_overlap="queue"))
    run.until("12:30")
    run.finish_all()
    assert [launch.scheduled.hour for launch in run.launches] == [9, 12]


def test_a_holiday_is_skipped_with_its_name_and_next_looks_past_it(play):
    run = play(single("x", trigger_times="09:00", calendar="US_HOLIDAYS"), at="2027-01-17 10:00")
    assert run.row("x").next_at == instant("2027-01-19 09:00")
    run.until("2027-01-18 10:00")
    assert (run.state("x"), run.launched()) == (State.SKIPPED, [])
    assert "Martin Luther King" in run.row("x").reason
    assert run.force("x").launched() == ["x"]


def test_catchup_latest_runs_the_latest_that_the_calendar_allows(play):
    run = play(
        single("x", trigger_times="09:00", calendar="US_HOLIDAYS", catchup="latest"), at="2027-01-16 10:00"
    )
    run.jump("2027-01-18 12:00")
    assert dates_of(run, "x") == [17]


def test_a_members_calendar_skips_it_alone(play):
    run = play(
        group("job", {"trigger_times": "09:00"}, a=task(calendar="US_HOLIDAYS"), b=task()),
        at="2027-01-18 08:00",
    )
    run.until("2027-01-18 09:00")
    assert (run.launched(), run.state("a")) == (["b"], State.SKIPPED)


def overnight(**fields):
    report = group("report", {"trigger_times": "06:00", "dependency": "S:eod", **fields}, send=task())
    return group("eod", {"trigger_times": "22:00"}, close=task()), report


def test_day_starts_pairs_the_morning_with_the_evening_before(play):
    run = play(*overnight(day_starts="12:00"))
    run.until("22:00")
    run.exits("close")
    run.until("2027-01-05 06:00")
    assert dates_of(run, "send") == [4]


def test_lookback_does_too_and_keeps_the_mornings_date(play):
    run = play(*overnight(lookback="12h"), stored=True)
    run.until("22:00")
    run.exits("close")
    run.restart(at="2027-01-05 05:00")
    run.until("2027-01-05 06:00")
    assert dates_of(run, "send") == [5]


ETL = group("etl", {"trigger_times": "09:00", "calendar": "US_HOLIDAYS"}, a=task(), b=after("S:a"))
BILLING = group("billing", {"trigger_times": "10:00", "dependency": "S:etl"}, invoice=task())
AUDIT = group("audit", {"dependency": "S:billing"}, look=task())


def test_a_backfill_runs_each_date_in_turn_and_respects_calendars(play):
    run = play(ETL, BILLING, group("audit", {"dependency": "S:etl"}, look=task()), stored=True)
    assert "3 runs" in run.send(Verb.BACKFILL, "etl", **NEW_YEAR).reason
    while run.live:
        run.restart()
        run.exits(*run.live)
    assert [(launch.task.name, launch.run_date.day) for launch in run.launches] == [
        (name, day) for day in (30, 31, 2) for name in "ab"
    ]


def test_a_backfill_downstream_follows_each_date_that_succeeded(play):
    run = play(ETL, BILLING, AUDIT)
    run.send(Verb.BACKFILL, "etl", **NEW_YEAR, downstream=True)
    run.exits("a", code=1)
    run.finish_all()
    assert dates_of(run, "invoice") == dates_of(run, "look") == [31, 2]


def test_a_trigger_waits_for_the_backfill_run_at_work(play):
    run = play(ETL)
    run.send(Verb.BACKFILL, "etl", **NEW_YEAR)
    run.until("09:30")
    run.finish_all()
    assert dates_of(run, "b") == [30, 4, 31, 2]


def test_terminating_a_backfill_cancels_the_rest(play):
    run = play(ETL)
    run.send(Verb.BACKFILL, "etl", **NEW_YEAR)
    assert "still open" in run.refusal(Verb.BACKFILL, "etl", **NEW_YEAR)
    run.send(Verb.TERMINATE_TASK, "etl")
    run.dies("a")
    assert {(each.origin, each.state) for each in run.runs("etl")} == {(Origin.BACKFILL, State.TERMINATED)}


def test_a_backfill_is_for_past_dates_and_within_a_limit(play):
    run = play(ETL, single("often", every="1s"))
    assert "not come yet" in run.refusal(Verb.BACKFILL, "etl", first=date(2027, 1, 1), last=date(2027, 1, 5))
    assert "10,000" in run.refusal(Verb.BACKFILL, "often", **NEW_YEAR)
