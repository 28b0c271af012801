from datetime import date

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ended, Ending
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task

FORCE, TERMINATE = Verb.FORCE_RUN_TASK, Verb.TERMINATE_TASK
FREEZE, UNFREEZE = Verb.FREEZE_TASK, Verb.UNFREEZE_TASK
CHAIN = group("job", {"trigger_times": "09:00"}, a=task(), b=after("S:a"), c=after("S:b"))


def test_a_target_is_a_full_name_a_unique_bare_name_or_an_id(play):
    run = play(group("one", x=task(tid=7), y=task()), group("two", x=task()))
    assert [run.send(FREEZE, name).target for name in ("two/x", "y", "7")] == ["two/x", "one/y", "one/x"]
    assert "one/x" in run.refusal(FREEZE, "x")
    assert "needs a target" in run.refusal(FREEZE)


def test_force_is_refused_while_it_is_running(play):
    run = play(CHAIN, single("x")).force().force("x")
    for name in ("job", "a", "x"):
        assert "already running" in run.refusal(FORCE, name)


def test_force_overrides_freeze_disabling_and_slots(play):
    run = play(single("hog"), single("x", active=False), max_parallel=1).force("hog")
    run.send(FREEZE, "x")
    assert run.force("x").launched() == ["hog", "x"]


def test_force_starts_a_waiting_run_instead_of_a_new_one(play):
    run = play(group("etl", step=task()), {**CHAIN, "dependency": "S:etl"})
    run.until("09:30")
    run.force()
    assert (run.launched(), len(run.runs("job"))) == (["a"], 1)


def test_forcing_a_failed_member_mends_its_run(play):
    run = play(CHAIN).force()
    run.exits("a", code=1)
    run.force("a")
    assert [run.state(name) for name in ("job", "b", "c")] == [State.RUNNING, State.ACTIVE, State.ACTIVE]
    run.finish_all()
    assert (run.state("job"), run.row("a").attempt, run.row("job").record.results) == (State.SUCCESS, 2, "↻")


def test_a_member_forced_ahead_of_its_dependency_does_not_run_again(play):
    run = play(CHAIN).force().force("b")
    run.finish_all()
    assert sorted(run.launched()) == ["a", "b", "c"]


def test_a_member_alone_affects_nothing_else(play):
    run = play(CHAIN).force()
    run.exits("a", code=1)
    run.force("a", alone=True)
    assert run.state("a") is State.RUNNING
    run.exits("a")
    assert [run.state(name) for name in ("job", "a", "b")] == [State.FAILED, State.FAILED, State.BLOCKED]


def test_a_member_with_no_run_is_alone_and_a_trigger_waits_for_its_attempt(play):
    run = play(CHAIN).force("a")
    run.until("09:00")
    assert run.launched() == ["a"]
    run.exits("a")
    assert run.launched() == ["a"]


def test_a_frozen_task_does_not_start_and_unfreezing_does_not_start_it(play):
    run = play(single("x", trigger_times="09:00"))
    run.send(FREEZE, "x", note="disk swap")
    assert (run.state("x"), run.row("x").reason) == (State.FREEZE, "frozen by dana: disk swap")
    run.until("10:00")
    assert run.send(UNFREEZE, "x").offer.verb is FORCE
    assert (run.state("x"), run.launched()) == (State.UNFREEZE, [])
    run.until("2027-01-05 09:00")
    assert ([each.state for each in run.runs("x")], run.launched()) == ([State.SKIPPED, State.RUNNING], ["x"])


def test_unfrozen_before_its_moment_it_runs_as_usual(play):
    run = play(CHAIN).force()
    run.send(FREEZE, "b")
    assert run.send(UNFREEZE, "b").offer is None
    run.finish_all()
    assert run.state("job") is State.SUCCESS


def test_a_freeze_for_a_date_also_holds_what_still_waits_from_the_day_before(play):
    run = play({**CHAIN, "trigger_times": None}).force()
    run.send(FREEZE, "b", run_date=date(2027, 1, 5))
    assert run.state("b") is State.ACTIVE
    run.until("2027-01-05 00:01")
    assert (run.state("a"), run.state("b")) == (State.RUNNING, State.FREEZE)


def test_a_frozen_member_holds_its_dependents_past_midnight(play):
    run = play({**CHAIN, "trigger_times": None}, stored=True).force()
    run.send(FREEZE, "b")
    run.exits("a")
    run.restart()
    run.until("2027-01-05 08:00")
    assert [run.state(name) for name in ("job", "b", "c")] == [State.FREEZE, State.FREEZE, State.ACTIVE]
    run.send(UNFREEZE, "b")
    assert (run.state("job"), run.launched()) == (State.UNFREEZE, ["a"])
    run.force("b").finish_all()
    assert run.runs("job")[0].state is State.SUCCESS


def test_forcing_a_group_that_was_held_carries_on_from_where_it_stopped(play):
    run = play(CHAIN).force()
    run.send(FREEZE, "job")
    run.exits("a")
    run.force().finish_all()
    assert (run.launched(), run.state("job")) == (["a", "b", "c"], State.SUCCESS)


def test_the_days_end_lifts_a_freeze(play):
    run = play(single("x", trigger_times="07:00"))
    run.send(FREEZE, "x")
    run.until("2027-01-05 00:00")
    assert run.state("x") is State.IDLE
    run.until("2027-01-05 07:00")
    assert run.launched() == ["x"]


def test_a_freeze_on_a_date_holds_that_day_only(play):
    run = play(single("x", trigger_times="09:00"))
    run.send(FREEZE, "x", run_date=date(2027, 1, 5))
    for day in (4, 5, 6):
        run.until(f"2027-01-0{day} 09:00")
        run.finish_all()
    assert [launch.run_date.day for launch in run.launches] == [4, 6]


def test_a_freeze_stops_retries_and_never_overwrites_a_result(play):
    run = play(single("x", retry_attempts=3), single("y")).force("x").force("y")
    run.send(FREEZE, "x")
    run.send(FREEZE, "y")
    run.exits("x", code=1)
    run.exits("y")
    assert (run.state("x"), run.launched()) == (State.FREEZE, ["x", "y"])
    assert (run.state("y"), run.row("y").marks) == (State.SUCCESS, ("frozen by dana",))


def test_a_member_cannot_be_unfrozen_out_of_a_frozen_group(play):
    run = play(CHAIN)
    assert "not frozen" in run.refusal(UNFREEZE, "a")
    run.send(FREEZE, "job")
    assert "whole group" in run.refusal(UNFREEZE, "a")


def test_terminated_while_running_it_is_not_retried(play):
    run = play(single("x", retry_attempts=3)).force("x")
    run.send(TERMINATE, "x")
    assert run.state("x") is State.RUNNING
    run.dies("x")
    assert (run.state("x"), run.launched()) == (State.TERMINATED, ["x"])


def test_terminated_between_attempts_a_late_report_changes_nothing(play):
    run = play(single("x", retry_attempts=3, retry_delay=60)).force("x")
    key = run.live["x"].key
    run.exits("x", code=1)
    run.send(TERMINATE, "x")
    run.hear(Ended(key, run.now, Ending.EXITED, 0))
    run.until("09:00")
    assert (run.state("x"), run.launched()) == (State.TERMINATED, ["x"])


def test_terminating_a_group_starts_nothing_more(play):
    run = play(group(a=task(), handler=after("not S:a"))).force()
    run.send(TERMINATE, "job")
    run.dies("a")
    assert (run.launched(), run.state("job"), run.state("handler")) == (
        ["a"],
        State.TERMINATED,
        State.TERMINATED,
    )
    assert "nothing" in run.refusal(TERMINATE, "job")


def test_a_command_that_ended_before_the_stop_reached_it_has_its_own_result_and_no_retry(play):
    run = play(single("good"), single("bad", retry_attempts=2)).force("good").force("bad")
    for name, code in (("good", 0), ("bad", 1)):
        run.send(TERMINATE, name)
        run.exits(name, code)
    assert (run.state("good"), run.state("bad")) == (State.SUCCESS, State.FAILED)
