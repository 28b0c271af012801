"""A night that waits for the one before."""

from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from tests.support.play import after, group, single, task

MON, TUE, WED, THU = (date(2027, 1, day) for day in range(4, 8))
NIGHTLY = {"trigger_times": "22:00"}


def ledger(**fields):
    return group("job", NIGHTLY, post=task(depends_on_past=True, **fields), report=after("S:post"))


def night(run, day, code=0):
    run.until(f"{day} 22:01")
    if "job/post" in run.live:
        run.exits("post", code)
    run.finish_all()


def posted(run):
    run.finish_all()
    return [each.run_date for each in run.launches if each.task.name == "post"]


def test_nights_are_blocked_behind_a_failure_and_resume_in_order_after_a_restart(play):
    run = play(ledger(), stored=True)
    for day in (MON, TUE, WED):
        night(run, day, 1)
    run.restart()
    assert (run.state("post"), run.state("report"), posted(run)) == (State.BLOCKED, State.BLOCKED, [MON])
    why = run.why("report")
    assert [step.run_date for step in why.steps] == [WED, WED, TUE, MON]
    assert why.root.remedy.verb is Verb.RERUN_TASK
    run.send(Verb.RERUN_TASK, "job", run_date=MON)
    assert posted(run) == [MON, MON, TUE, WED]
    assert run.state("job") is State.SUCCESS


@pytest.mark.parametrize(
    ("verb", "options", "expected"),
    [
        (Verb.MODIFY_TASK_STATUS, {"run_date": MON, "status": State.SUCCESS}, [MON, TUE]),
        (Verb.MODIFY_TASK_STATUS, {"run_date": MON, "status": State.SKIPPED}, [MON, TUE]),
        (Verb.BYPASS_TASK, {"run_date": MON}, [MON, TUE]),
        (Verb.BYPASS_TASK, {}, [MON]),
        (Verb.FORCE_RUN_TASK, {}, [MON, TUE]),
    ],
)
def test_an_operator_can_settle_either_night(play, verb, options, expected):
    run = play(ledger())
    night(run, MON, 1)
    night(run, TUE)
    run.send(verb, "post", **options)
    assert (posted(run), run.state("job")) == (expected, State.SUCCESS)


def test_a_blocked_run_that_another_has_replaced_does_not_run_as_well(play):
    run = play(single("post", depends_on_past=True, **NIGHTLY))
    run.until("22:01")
    run.exits("post", 1)
    run.until(f"{TUE} 22:01")
    run.force("post").finish_all()
    run.send(Verb.RERUN_TASK, "post", run_date=MON)
    assert posted(run) == [MON, TUE, MON]


def test_days_on_which_it_was_not_due_are_passed_over(play):
    run = play(ledger(day_of_week="1010000"))
    for day in (MON, TUE, WED):
        night(run, day, 1)
    assert run.row("post").reason.startswith("needs its previous run, of ")
    assert run.runs("job")[-1].tasks["post"].cause.run_date == MON


def test_each_night_of_an_outage_must_be_done_in_turn(play):
    run = play(ledger(), stored=True)
    night(run, MON)
    run.restart(f"{THU} 12:00")
    night(run, THU)
    run.send(Verb.RERUN_TASK, "job", run_date=WED)
    assert posted(run) == [MON]
    assert run.why("post").root.remedy.options == {"run_date": "20270105", "at": "22:00:00"}
    run.send(Verb.RERUN_TASK, "job", run_date=TUE, at="22:00")
    assert posted(run) == [MON, TUE, WED, THU]


def test_a_queued_run_is_judged_when_the_one_before_has_ended(play):
    run = play(single("post", depends_on_past=True, every="1h", on_overlap="queue"))
    run.until("10:30")
    run.exits("post")
    assert len(run.launches) == 2
    run.until("11:30")
    run.exits("post", 1)
    assert (len(run.launches), run.state("post")) == (2, State.BLOCKED)


def test_a_blocked_night_is_a_problem_only_once_its_cause_is_acknowledged(play):
    run = play(ledger())
    night(run, MON, 1)
    night(run, TUE)
    assert [each.kind for each in run.engine.board.problems] == ["failed"]
    run.send(Verb.ACKNOWLEDGE, all=True)
    night(run, WED)
    assert [(each.kind, each.name) for each in run.engine.board.problems] == [("blocked", "job/post")]
    run.send(Verb.RERUN_TASK, "job", run_date=MON)
    assert (posted(run), list(run.engine.board.problems)) == ([MON, MON, TUE, WED], [])
