"""`"lookback_runs": "all"`: a run needs every due run of its upstream in a window."""

from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.definitions.documents import errors_in
from tests.support.play import group, task

NEEDS_ALL = {"trigger_times": "12:00", "dependency": "S:hourly", "lookback": "3h", "lookback_runs": "all"}
TOTAL = group("total", NEEDS_ALL, sum=task())


def hourly(**fields):
    return group("hourly", {"cron": "0 * * * *", **fields}, load=task(cmd="load ${E:HH}"))


def morning(run, failing=()):
    """The triggers of 09:00 to 12:00."""
    for hour in ("09", "10", "11", "12"):
        run.until(f"{hour}:00")
        run.finish(f"load {hour}", int(hour in failing))


def test_it_waits_for_every_run_of_the_window_and_not_for_the_one_at_its_start(play):
    run = play(hourly(max_runs=4), TOTAL, at="08:30")
    run.until("12:00")
    for hour in ("12", "11", "10"):
        assert run.state("sum") is State.ACTIVE
        run.finish(f"load {hour}")
    assert run.running() == ["load 09", "true"]


def test_each_failure_in_the_window_blocks_it_until_that_is_repaired(play):
    run = play(hourly(), TOTAL, at="08:30", stored=True)
    morning(run, failing=("09", "10", "11"))
    assert run.problems() == [("failed", "hourly/load", 3)]
    assert "1 SUCCESS, 2 FAILED" in run.why("total").steps[0].facts[0]
    for at in ("11:00", "10:00"):
        assert run.state("total") is State.BLOCKED
        run.restart()
        run.send(Verb.RERUN_TASK, "hourly", at=at)
        run.exits("load")
    assert run.state("sum") is State.RUNNING


def test_a_missed_trigger_blocks_it_and_one_that_was_not_due_does_not(play):
    run = play(hourly(), TOTAL, at="08:30")
    run.jump("11:00")
    run.exits("load")
    run.until("12:00")
    run.exits("load")
    assert run.state("total") is State.BLOCKED
    run.send(Verb.MODIFY_TASK_STATUS, "hourly", at="10:00", status=State.SKIPPED)
    assert run.state("sum") is State.RUNNING


def test_triggers_from_before_loading_are_one_problem_that_one_rerun_repairs(play):
    run = play(hourly(), TOTAL, at="11:30")
    run.until("12:00")
    run.exits("load")
    assert run.problems() == [("missed", "hourly", 2)]
    run.send(Verb.RERUN_TASK, "hourly", problems=True)
    run.finish_all()
    assert (run.state("total"), run.problems()) == (State.SUCCESS, [])


@pytest.mark.parametrize(("at", "is_stale"), [("09:00", False), ("10:00", True), ("12:00", True)])
def test_a_rerun_of_any_run_of_the_window_makes_it_stale(play, at, is_stale):
    run = play(hourly(), TOTAL, at="08:30", stored=True)
    morning(run)
    run.finish_all()
    run.restart()
    run.send(Verb.RERUN_TASK, "load", at=at)
    assert run.row("total").stale is is_stale


def test_a_rerun_of_the_whole_day_repeats_it_once_at_the_end(play):
    run = play(hourly(), TOTAL, at="08:30")
    morning(run)
    run.finish_all()
    run.launched()
    monday = date(2027, 1, 4)
    run.send(Verb.RERUN_TASK, "hourly", first=monday, last=monday, downstream=True)
    run.finish_all()
    assert (run.launched(), run.problems()) == (["load"] * 4 + ["sum"], [])


def test_forced_past_a_trigger_with_no_run_it_is_stale_once_that_has_run(play):
    run = play(hourly(), TOTAL, at="08:30")
    run.jump("12:00")
    run.exits("load")
    run.force("total").finish_all()
    run.send(Verb.RERUN_TASK, "hourly", at="10:00")
    assert not run.row("total").stale
    run.finish_all()
    assert run.row("total").stale


def test_a_follower_is_owed_a_run_for_each_trigger_further_up(play):
    total = group("total", NEEDS_ALL | {"dependency": "S:clean"}, sum=task())
    run = play(hourly(), group("clean", {"after": "S:hourly"}, tidy=task()), total, at="08:30")
    morning(run, failing=("10",))
    run.finish_all()
    assert run.state("total") is State.BLOCKED
    run.launched()
    run.send(Verb.RERUN_TASK, "hourly", at="10:00")
    run.finish_all()
    assert run.launched() == ["load", "tidy", "sum"]


def test_a_sensor_on_a_member_has_the_same_window(play):
    fields = {key: value for key, value in NEEDS_ALL.items() if key != "dependency"}
    run = play(hourly(), group("total", fields, sum=task(wait_for="S:hourly/load")), at="08:30")
    morning(run, failing=("10",))
    assert run.running() == []
    run.send(Verb.RERUN_TASK, "hourly", at="10:00")
    run.exits("load")
    assert run.running() == ["true"]


def test_the_runs_of_a_window_are_kept_for_as_long_as_the_run_that_needs_them(play):
    run = play(hourly(day_of_week="1000000"), TOTAL, at="08:30", stored=True)
    morning(run)
    run.finish_all()
    run.send(Verb.DISABLE_TASK, "hourly")
    run.until("2027-01-14 11:30")
    list(run.pruning(10 * 86400).steps())
    run.restart()
    run.send(Verb.RERUN_TASK, "sum", run_date=date(2027, 1, 4))
    assert not run.why("total", date(2027, 1, 4)).steps[0].stale
    assert "has no run" in run.why("hourly", date(2027, 1, 4), at="09:00").root.reason
    assert run.why("hourly", date(2027, 1, 4), at="10:00").root.state is State.SUCCESS


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"lookback": None}, "but no lookback"),
        ({"trigger_times": None}, "but no trigger"),
        ({"dependency": None}, "but no dependency"),
        ({"lookback": "100d"}, "needs 2,400 runs"),
        ({"lookback_runs": "any"}, '"last"'),
    ],
)
def test_a_window_that_cannot_work_is_an_error(fields, fault):
    assert fault in errors_in(hourly(), group("total", NEEDS_ALL | fields, sum=task()))
