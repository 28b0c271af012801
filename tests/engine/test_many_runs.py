"""`max_runs`: several runs of one job at once."""

from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import group, single, task

HOURLY = {"every": "1h", "max_runs": 2}


def hourly(play, *, until="10:30", **fields):
    run = play(single("job", cmd="${E:HH}", **HOURLY | fields), at="08:30", stored=True)
    run.until(until)
    return run


def test_a_trigger_overlaps_only_when_every_turn_is_taken(play):
    run = hourly(play, until="11:30")
    assert (run.running(), run.problems()) == (["09", "10"], [("overlapped", "job", 1)])
    run.restart()
    run.finish("10")
    run.until("12:30")
    assert run.running() == ["09", "12"]


def test_a_refresh_that_allows_more_starts_those_that_wait(play):
    run = hourly(play, max_runs=1, on_overlap="queue")
    run.load(single("job", cmd="${E:HH}", **HOURLY))
    assert run.running() == ["09", "10"]


def test_two_runs_for_the_same_work_never_overlap(play):
    run = play(single("job", cmd="${E:DD}", trigger_times="07:00", max_runs=3))
    run.force(run_date=date(2027, 1, 2)).force(run_date=date(2027, 1, 3))
    assert "already running" in run.refusal(Verb.FORCE_RUN_TASK, "job", run_date=date(2027, 1, 2))
    first = run.runs("job")[0]
    run.finish("02", 1)
    run.force(run_date=date(2027, 1, 2))
    run.send(Verb.RERUN_TASK, "job", run_id=first.id)
    assert run.running() == ["03", "02"]
    run.finish("02")
    assert run.running() == ["03", "02"]


def test_a_step_that_needs_its_past_waits_for_it_while_the_others_go_on(play):
    steps = {"a": task(cmd="a${E:HH}"), "b": task(cmd="b${E:HH}", depends_on="a", depends_on_past=True)}
    run = play(group("job", HOURLY | {"max_runs": 3}, **steps), at="08:30")
    run.until("11:30")
    for command in ("a11", "a10", "a09"):
        run.finish(command)
    assert (run.running(), run.problems()) == (["b09"], [])
    run.finish("b09")
    assert run.running() == ["b10"]
    run.finish("b10", 1)
    assert [each.tasks["b"].state for each in run.runs("job")] == [State.SUCCESS, State.FAILED, State.BLOCKED]
    assert run.problems() == [("failed", "job/b", 1)]


def test_the_row_shows_the_worst_run_and_a_count(play):
    run = play(group("job", HOURLY, a=task(cmd="a${E:HH}"), b=task(cmd="b${E:HH}")), at="08:30")
    run.until("10:30")
    first, second = run.runs("job")
    assert (run.row("job").run_id, run.row("job").marks) == (first.id, ("2 runs running",))
    run.finish("a10", 1)
    assert (run.row("job").run_id, run.state("a")) == (second.id, State.FAILED)
    run.finish("b10")
    assert run.row("job").marks == ("its later run of 2027-01-04 10:00 is FAILED",)


def test_an_event_that_could_mean_several_runs_lists_them(play):
    run = hourly(play)
    refusal = run.refusal(Verb.TERMINATE_TASK, "job")
    assert all(f"(run {each.id})" in refusal for each in run.runs("job"))
    run.send(Verb.TERMINATE_TASK, "job", at="10:00")
    assert len(run.stopping) == 1
    run.send(Verb.TERMINATE_TASK, "job", all_runs=True)
    assert len(run.stopping) == 2


def test_an_approval_means_the_one_run_that_asks(play):
    run = play(
        group("job", HOURLY, a=task(cmd="a${E:HH}"), b=task(depends_on="a", approval="Go?")), at="08:30"
    )
    run.until("10:30")
    run.finish("a10")
    assert run.send(Verb.APPROVE_TASK, "job").run_id == run.runs("job")[1].id


ONE_SLOT = {"pools": {"db": 1}}


def holding(name, pool="db", **members):
    return group(name, {"pool": pool}, **{key: {"cmd": key, **each} for key, each in members.items()})


def test_a_group_holds_its_pool_between_its_members_and_across_a_restart(play):
    retried = {"depends_on": "a", "pool": "db", "retry_attempts": 1, "retry_delay": "1m"}
    run = play(
        holding("job", a={}, b=retried), single("other", cmd="other", pool="db"), stored=True, **ONE_SLOT
    )
    run.force()
    run.send(Verb.RERUN_TASK, "other", run_id=fail_once(run, "other"))
    run.finish("a")
    run.finish("b", 1)
    run.restart()
    assert run.running() == []
    assert "taken by job" in run.why("other").root.facts
    run.until("08:02")
    run.finish("b")
    assert run.running() == ["other"]


def fail_once(run, name):
    run.force(name).finish(name, 1)
    return run.runs(name)[-1].id


def test_members_use_their_runs_slots_first_and_then_the_pools(play):
    member = {"pool": "db"}
    run = play(holding("job", a=member, b=member, c=member), holding("next", d={}), pools={"db": 2})
    run.force().force("next")
    assert run.running() == ["a", "b"]
    run.finish("a")
    run.finish("b")
    assert run.running() == ["c", "d"]


def test_a_member_does_not_wait_behind_a_run_that_waits_for_its_own(play):
    member = {"pool": "db"}
    run = play(holding("first", x={}), holding("job", a=member, b=member), holding("last", z={}), **ONE_SLOT)
    run.force("first").force().force("last")
    run.finish_all()
    assert run.launched() == ["x", "a", "b", "z"]


def test_a_run_lets_go_while_it_waits_for_another_job(play):
    waits = {"depends_on": "a", "wait_for": "S:other"}
    run = play(holding("job", a={}, b=waits), holding("other", x={}), holding("last", z={}), **ONE_SLOT)
    run.force().force("other")
    run.finish("a")
    assert run.running() == ["x"]
    run.finish("x")
    run.force("last")
    assert run.running() == ["b"]


def test_a_run_holds_as_much_as_its_largest_member_needs(play):
    members = {"a": {}, "b": {"depends_on": "a", "pool": {"db": 2}}}
    run = play(holding("job", **members), holding("other", **members), pools={"db": 2})
    run.force().force("other").finish_all()
    assert [each.full_name for each in run.launches] == ["job/a", "job/b", "other/a", "other/b"]


def test_groups_that_could_wait_for_each_others_pools_are_refused(play):
    with pytest.raises(AssertionError, match="could wait for ever"):
        play(
            holding("job", "p", a={"pool": "q"}),
            holding("other", "q", b={"pool": "p"}),
            pools={"p": 1, "q": 1},
        )
