"""An approval with `by` takes two people, and one with `expires` does not wait for ever."""

from datetime import date

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.rights import Rights
from tests.support.play import after, group, single, task

GUARDED = {"question": "Pay?", "by": "payments"}
PAYING = group(
    "job",
    make=task(),
    ask={"dependency": "S:make", "approval": GUARDED},
    sign=after("S:ask"),
    pay=after("S:sign"),
)
SUNDAY = {"first": date(2027, 1, 3), "last": date(2027, 1, 3)}


def sender(person, *roles):
    return {"rights": Rights(None, roles, person)}


KIM, SAM, LEE = sender("kim", "payments"), sender("sam", "payments"), sender("lee", "owner", "operator")


@pytest.fixture
def paying(play):
    return lambda *documents, **options: play(*documents or [PAYING], roles={"payments": {}}, **options)


@pytest.mark.parametrize("verb", [Verb.APPROVE_TASK, Verb.REJECT_TASK])
def test_only_another_person_with_the_role_answers(paying, verb):
    run = paying().force(**KIM)
    run.finish_all()
    assert "who asked for the run of" in run.refusal(verb, "ask", **KIM)
    assert "does not have" in run.refusal(verb, "job", **LEE)
    assert "give" in run.refusal(verb, "ask", **sender(None, "payments"))
    run.send(verb, "ask", **SAM)


@pytest.mark.parametrize(
    ("verb", "options"),
    [(Verb.RERUN_TASK, {}), (Verb.MODIFY_TASK_STATUS, {"status": State.SUCCESS}), (Verb.FORCE_RUN_TASK, {})],
)
def test_whoever_repaired_an_upstream_job_does_not_answer_even_after_a_restart(paying, verb, options):
    documents = single("up"), single("mid", after="S:up"), single("pay", after="S:mid", approval=GUARDED)
    run = paying(*documents, stored=True).force("up", **LEE)
    run.exits("up", 1)
    run.send(verb, "up", **options, **KIM)
    run.finish_all()
    run.restart()
    assert run.ask(Verb.APPROVE_TASK, "pay", **KIM).forbidden
    run.send(Verb.APPROVE_TASK, "pay", **SAM)


def test_a_backfill_and_a_call_lead_to_a_question(paying):
    run = paying({"name": "up", "call": "pay", "trigger_times": "09:00"}, single("pay", approval=GUARDED))
    run.send(Verb.BACKFILL, "up", **SUNDAY, **KIM)
    assert run.ask(Verb.APPROVE_TASK, "pay", **KIM).forbidden
    run.send(Verb.APPROVE_TASK, "pay", **SAM)


@pytest.mark.parametrize(
    ("verb", "target", "options"),
    [
        (Verb.BYPASS_TASK, "ask", {}),
        (Verb.BYPASS_TASK, "job", {}),
        (Verb.DISABLE_TASK, "ask", {}),
        (Verb.MODIFY_TASK_STATUS, "ask", {"status": State.SUCCESS}),
        (Verb.MODIFY_TASK_STATUS, "sign", {"status": State.SUCCESS}),
        (Verb.MODIFY_TASK_STATUS, "job", {"status": State.SUCCESS, "all_runs": True}),
        (Verb.FORCE_RUN_TASK, "pay", {}),
        (Verb.FORCE_RUN_TASK, "pay", {"alone": True}),
        (Verb.FORCE_RUN_TASK, "next", {}),
        (Verb.FORCE_RUN_TASK, "last", {}),
        (Verb.MODIFY_TASK_STATUS, "next", {"status": State.SUCCESS}),
    ],
)
def test_going_past_the_question_needs_the_same_right(paying, verb, target, options):
    last = single("last", wait_for="S:next")
    run = paying(
        PAYING, group("next", {"dependency": "S:job", "trigger_times": "08:01"}, a=task()), last
    ).force(**KIM)
    run.finish_all()
    run.until("08:02")
    assert [run.ask(verb, target, **options, **each).forbidden for each in (LEE, KIM)] == [True, True]
    run.send(verb, target, **options, **SAM)


def test_once_it_is_answered_anyone_may_repair_what_follows(paying):
    run = paying().force(**KIM)
    run.finish_all()
    run.send(Verb.APPROVE_TASK, "ask", **SAM)
    run.exits("sign", 1)
    run.force("pay", **LEE)
    assert run.launched()[-1] == "pay"


def test_an_answer_does_not_hold_for_input_that_was_replaced(paying):
    run = paying().force(**KIM)
    run.finish_all()
    run.send(Verb.APPROVE_TASK, "ask", **SAM)
    run.finish_all()
    run.send(Verb.RERUN_TASK, "pay", **LEE)
    run.finish_all()
    run.send(Verb.MODIFY_TASK_STATUS, "make", status=State.ACTIVE, **LEE)
    run.finish_all()
    assert all(run.ask(verb, "pay", **LEE).forbidden for verb in (Verb.RERUN_TASK, Verb.FORCE_RUN_TASK))
    run.send(Verb.RERUN_TASK, "job", **LEE)
    assert run.problems() == [("approval", "job/ask", 1)]


def test_a_rerun_of_dates_does_not_go_past_an_old_answer_in_an_earlier_run(paying):
    run = paying()
    for day in (date(2027, 1, 3), date(2027, 1, 4)):
        run.force(run_date=day, **KIM).finish_all()
        run.send(Verb.APPROVE_TASK, "ask", run_date=day, **SAM)
        run.finish_all()
    run.send(Verb.MODIFY_TASK_STATUS, "make", status=State.ACTIVE, run_date=date(2027, 1, 3), **LEE)
    run.finish_all()
    assert run.ask(Verb.RERUN_TASK, "pay", **SUNDAY, **LEE).forbidden


def test_a_backfill_that_ignores_a_guarded_upstream_needs_the_role(paying):
    run = paying(PAYING, group("next", {"dependency": "S:job", "trigger_times": "09:00"}, a=task()))
    assert run.ask(Verb.BACKFILL, "next", ignore_upstream=True, **SUNDAY, **LEE).forbidden
    run.send(Verb.BACKFILL, "next", **SUNDAY, **LEE)


@pytest.mark.parametrize(("forcer", "state"), [(KIM, State.ACTIVE), (SAM, State.SUCCESS)])
def test_a_bypass_that_was_set_ahead_does_not_serve_its_own_sender(paying, forcer, state):
    run = paying()
    assert run.ask(Verb.BYPASS_TASK, "ask", next=True, **LEE).forbidden
    run.send(Verb.BYPASS_TASK, "ask", next=True, **KIM)
    run.force(**forcer).finish_all()
    assert run.state("pay") is state


def test_an_expired_question_fails_and_is_neither_retried_nor_tolerated(paying):
    ask = task(approval={"question": "Pay?", "expires": "2h"}, retry_attempts=2, ignore_failure=True)
    run = paying(group("job", ask=ask, pay=after("S:ask")), stored=True).force()
    assert "until 2027-01-04 10:00" in run.row("ask").reason
    run.restart()
    run.until("10:01")
    assert (run.state("ask"), run.state("pay"), run.launched()) == (State.FAILED, State.BLOCKED, [])
    assert run.problems() == [("failed", "job/ask", 1)]


def test_a_question_is_a_problem_until_it_is_answered(paying):
    run = paying().force()
    run.finish_all()
    assert "approve or reject" in run.refusal(Verb.ACKNOWLEDGE, str(*run.engine.problems))
    run.send(Verb.ACKNOWLEDGE, all=True)
    run.refusal(Verb.RERUN_TASK, "job", problems=True)
    assert run.problems() == [("approval", "job/ask", 1)]
    run.send(Verb.APPROVE_TASK, "ask")
    assert run.problems() == []


@pytest.mark.parametrize(("verb", "target"), [(Verb.RERUN_TASK, "make"), (Verb.FORCE_RUN_TASK, "job")])
def test_a_second_asking_says_when_the_work_was_done(paying, verb, target):
    run = paying(PAYING | {"trigger_times": "08:01"})
    run.until("08:02")
    run.finish_all()
    assert "already ran" not in run.row("ask").reason
    run.send(Verb.APPROVE_TASK, "ask")
    run.finish_all()
    run.until("09:00")
    run.send(verb, target)
    run.finish_all()
    assert "Pay? (sign already ran for this work, 2027-01-04 08:02; by payments)" in run.row("ask").reason


@pytest.mark.parametrize(
    ("approval", "words"),
    [
        ({"question": "Pay?", "by": "paymnets"}, "no role that can answer"),
        ({"question": "Pay?", "by": "viewer"}, "no role that can answer"),
        ({"question": "Pay?", "by": " "}, 'empty "by"'),
        ({"question": "Pay?", "role": "payments"}, 'unknown key "role"'),
        ({"question": "Pay?", "expires": "soon"}, '"expires"'),
        ({"by": "payments"}, 'no "question"'),
    ],
)
def test_terms_that_cannot_be_kept_are_refused(paying, approval, words):
    with pytest.raises(AssertionError, match=words):
        paying(single("pay", approval=approval))
