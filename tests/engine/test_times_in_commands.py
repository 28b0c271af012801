"""Placeholders for a run's scheduled time, and for the interval that it ends."""

from datetime import date

from easytask_tui.definitions.states import State
from tests.support.play import group, single, task

INTERVAL = "${T:previous_trigger} ${T:scheduled_at}"


def commands(run):
    return [launch.task.cmd for launch in run.launches]


def test_an_interval_starts_at_the_last_trigger_that_was_due(play):
    weekdays = {"trigger_times": "09:00", "day_of_week": "1111100", "calendar": "US_HOLIDAYS"}
    run = play(single("job", cmd=INTERVAL, timezone="Europe/Paris", **weekdays), at="07:00")
    run.until("08:00")
    assert commands(run) == ["2026-12-31T09:00:00+01:00 2027-01-04T09:00:00+01:00"]


def test_a_member_and_a_follower_with_their_own_days_leave_no_gap(play):
    mondays = task(cmd="${T:previous_trigger}", day_of_week="1000000")
    run = play(
        group("job", {"trigger_times": "09:00"}, weekly=mondays),
        single("next", after="S:job", **mondays),
    )
    run.until("09:00")
    run.finish_all()
    assert commands(run) == ["2026-12-28T09:00:00+00:00"] * 2


def test_hours_are_real_time_when_the_clocks_change(play):
    job = single("job", cmd="${E:YYYYMMDDHH -1h} ${E:HH -1d}", trigger_times="03:00", timezone="Europe/Paris")
    run = play(job, at="2027-03-28 00:00")
    run.until("2027-03-28 01:00")
    assert commands(run) == ["2027032801 03"]


def test_a_force_for_another_date_has_the_interval_of_that_date(play):
    for alone in (False, True):
        run = play(single("job", cmd=INTERVAL, trigger_times="09:00"))
        run.force(run_date=date(2027, 1, 2), alone=alone)
        assert commands(run) == ["2027-01-01T09:00:00+00:00 2027-01-02T09:00:00+00:00"]


def test_with_no_earlier_trigger_nothing_runs(play):
    run = play(single("job", cmd=INTERVAL)).force()
    assert (run.state("job"), run.launches) == (State.REJECTED, [])
    assert "previous_trigger" in run.row("job").reason


def test_a_later_run_does_not_do_the_work_of_another_interval(play):
    run = play(single("job", cmd="${T:previous_trigger}", every="1h"), at="08:30")
    run.until("10:30")
    run.finish_all()
    run.until("11:30")
    run.finish_all()
    assert run.problems() == [("overlapped", "job", 1)]
