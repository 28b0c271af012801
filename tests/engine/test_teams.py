"""An event's sender needs a role for all the work that it acts on."""

from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.rights import Rights
from tests.support.play import after, group, single, task

PAY = {"rights": Rights((("pay",),))}
SUNDAY = {"first": date(2027, 1, 3), "last": date(2027, 1, 3)}
MIXED = group("mixed", {"team": "PAY"}, a=task(), b=after("S:a", team="OPS"))


def is_forbidden(run, verb, target, rights=PAY, **options):
    return run.ask(verb, target, **options, **rights).forbidden


def test_one_role_must_have_every_member(play):
    run = play(MIXED)
    assert is_forbidden(run, Verb.FORCE_RUN_TASK, "mixed", {"rights": Rights((("PAY",), ("OPS",)))})
    assert not is_forbidden(run, Verb.FORCE_RUN_TASK, "mixed", {"rights": Rights((("PAY", "OPS"),))})
    assert [is_forbidden(run, Verb.HOLD, name) for name in ("a", "b")] == [False, True]


@pytest.mark.parametrize(("code", "would_repeat_b"), [(0, True), (1, False)])
def test_a_rerun_may_let_another_teams_member_follow_but_not_repeat_it(play, code, would_repeat_b):
    run = play(MIXED).force("mixed")
    run.exits("a", code)
    run.finish_all()
    assert is_forbidden(run, Verb.RERUN_TASK, "a") is would_repeat_b


@pytest.mark.parametrize(("caller", "called", "is_refused"), [("PAY", "OPS", False), ("OPS", "PAY", True)])
def test_a_called_run_is_its_callers_work(play, caller, called, is_refused):
    run = play({"name": "up", "call": "export", "team": caller}, single("export", team=called)).force("up")
    assert is_forbidden(run, Verb.HOLD, "export") is not is_refused
    assert is_forbidden(run, Verb.TERMINATE_TASK, "export", all_runs=True) is is_refused
    run.exits("export", 1)
    (problem,) = run.engine.problems
    assert is_forbidden(run, Verb.RERUN_TASK, "export", problems=True) is is_refused
    assert is_forbidden(run, Verb.ACKNOWLEDGE, str(problem)) is is_refused


def test_downstream_leaves_another_teams_work_stale_and_tells_that_team(play):
    theirs = single("theirs", after="S:up", team="OPS", alert="ops")
    ours = single("ours", after="S:up", team="PAY")
    run = play(single("up", team="PAY"), theirs, ours, notifiers={"ops": "json://localhost"}).force("up")
    run.finish_all()
    run.launched()
    assert "theirs stays stale" in run.send(Verb.RERUN_TASK, "up", downstream=True, **PAY).reason
    run.finish_all()
    assert (run.launched(), run.problems()) == (["up", "ours"], [("stale", "theirs", 1)])
    assert [(each.status, each.run.job.name) for each in run.incidents] == [("STALE", "theirs")]


def test_a_backfill_opens_another_teams_followers_and_none_of_its_triggers(play):
    up = group("up", {"trigger_times": "09:00", "team": "PAY"}, a=task())
    timed = group("timed", {"trigger_times": "10:00", "dependency": "S:up", "team": "OPS"}, b=task())
    run = play(up, timed, single("follower", after="S:up", team="OPS"))
    run.send(Verb.BACKFILL, "up", downstream=True, **SUNDAY)
    run.finish_all()
    run.launched()
    run.send(Verb.BACKFILL, "up", downstream=True, **SUNDAY, **PAY)
    run.finish_all()
    assert (run.launched(), run.problems()) == (["a", "follower"], [("stale", "timed", 1)])
    assert run.state("up") is State.SUCCESS
