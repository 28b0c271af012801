from datetime import date

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.runs import Origin
from tests.support.play import after, group, instant, single, task


def test_a_trigger_opens_a_run_at_its_time_in_its_zone(play):
    run = play(single("x", trigger_times="09:00", timezone="America/New_York"))
    assert run.row("x").next_at == instant("14:00")
    run.until("13:59:59")
    assert run.launched() == []
    run.until("14:00")
    assert run.launched() == ["x"]


def test_nothing_fires_for_a_time_before_it_was_loaded(play):
    run = play(single("x", trigger_times="07:59"))
    run.until("23:00")
    assert run.runs("x") == []


def test_a_changed_schedule_does_not_fire_for_the_past(play):
    run = play(single("x", trigger_times="23:00"))
    run.until("10:01")
    run.load(single("x", trigger_times="10:00"))
    run.until("23:30")
    assert run.runs("x") == []


def test_a_trigger_during_a_run_is_recorded_and_marks_the_row(play):
    run = play(single("x", every="1h"))
    run.until("10:30")
    assert (run.launched(), run.state("x")) == (["x"], State.RUNNING)
    assert [(each.origin, each.state) for each in run.runs("x")][1:] == [(Origin.OVERLAPPED, State.SKIPPED)]
    run.exits("x")
    assert run.state("x") is State.SUCCESS
    assert "overlap" in run.row("x").marks[0]
    run.until("11:00")
    assert run.row("x").marks == ()


def test_a_trigger_waits_behind_a_forced_run(play):
    run = play(single("x", trigger_times="09:00")).force("x")
    run.until("09:30")
    assert run.launched() == ["x"]
    run.exits("x")
    assert run.launched() == ["x"]


def test_a_run_that_has_not_started_is_replaced(play):
    run = play(single("hog"), single("x", every="1h"), max_parallel=1).force("hog")
    run.until("10:30")
    run.exits("hog")
    assert [each.state for each in run.runs("x")] == [State.SKIPPED, State.RUNNING]
    assert run.live["x"].scheduled.hour == 10


def test_woken_within_grace_it_runs_once(play):
    run = play(single("x", trigger_times="07:00"), at="06:00")
    run.jump("07:03")
    assert run.launched() == ["x"]


def test_woken_after_grace_it_is_recorded_as_missed(play):
    run = play(single("x", trigger_times="07:00"), at="06:00")
    run.jump("08:00")
    assert (run.launched(), run.state("x")) == ([], State.SKIPPED)
    assert "missed" in run.row("x").reason


def test_of_several_triggers_within_grace_only_the_latest_runs(play):
    run = play(single("x", every="1m"))
    run.jump("08:03:30")
    assert [(each.origin, each.count) for each in run.runs("x")] == [(Origin.MISSED, 2), (Origin.TRIGGER, 1)]
    assert run.live["x"].scheduled.minute == 3


def test_a_missed_trigger_does_not_cover_up_a_failure(play):
    run = play(single("x", trigger_times="09:00"))
    run.until("09:00")
    run.exits("x", code=1)
    run.jump("2027-01-05 12:00")
    assert run.state("x") is State.FAILED
    assert "missed" in run.row("x").marks[0]


def test_a_clock_that_steps_back_fires_nothing_twice(play):
    run = play(single("x", trigger_times="09:00"), stored=True)
    run.until("09:00:01")
    run.exits("x")
    run.restart(at="08:50")
    run.until("12:00")
    assert run.launched() == ["x"]


def test_restarts_around_a_trigger_after_the_clocks_went_back(play):
    weekly = single("x", trigger_times="15:00", day_of_week="1000000", timezone="Europe/Berlin")
    run = play(weekly, at="2027-10-26 12:00", stored=True)
    run.restart(at="2027-11-01 13:30")
    run.until("2027-11-01 14:00:30")
    run.exits("x")
    run.restart(at="2027-11-01 14:01")
    run.until("2027-11-02 00:00")
    assert [each.scheduled_at for each in run.runs("x")] == [instant("2027-11-01 14:00")]


def test_a_run_keeps_its_date_across_midnight(play):
    run = play(group("job", {"trigger_times": "23:50"}, a=task(), b=after("S:a")))
    run.until("2027-01-05 00:10")
    run.exits("a")
    assert run.live["job/b"].run_date == date(2027, 1, 4)


def test_green_always_means_today_and_red_stays(play):
    run = play(group("good", a=task()), single("bad")).force("good").force("bad")
    run.exits("a")
    run.exits("bad", code=1)
    run.until("2027-01-05 00:00")
    assert [run.state(name) for name in ("good", "a", "bad")] == [State.IDLE, State.IDLE, State.FAILED]
    assert run.row("a").record.results == "S"


def test_an_inactive_job_never_fires(play):
    run = play(single("x", every="1m", active=False))
    run.until("09:00")
    assert (run.runs("x"), run.state("x"), run.row("x").next_at) == ([], State.PASSIVE, None)
