"""A task with `approval` waits for an operator's answer."""

import pytest

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.simulate.simulation import Assumptions, Simulation
from tests.support.play import after, group, instant, task

QUESTION = "Release the payment file?"


def payments(fields=None, **pay):
    return group(
        "job", fields, make=task(), pay=after("S:make", approval=QUESTION, **pay), tell=after("S:pay")
    )


def asking(play, *documents, **options):
    run = play(*documents or [payments()], **options).force()
    run.exits("make")
    assert run.launched() == ["make"] and run.row("pay").reason == f"waits for approval: {QUESTION}"
    return run


def test_it_asks_once_waits_across_a_restart_and_starts_when_approved(play):
    run = asking(play, payments({"alert": "ops"}), stored=True, notifiers={"ops": "json://localhost"})
    run.restart(at="12:00")
    assert [(each.task.name, each.status) for each in run.incidents] == [("pay", "WAITING FOR APPROVAL")]
    assert not run.live and "pay waits for approval" in run.row("job").marks
    assert run.why("tell").root.remedy.verb is Verb.APPROVE_TASK
    assert [each.name for each in run.preview(Verb.APPROVE_TASK, "pay").effects] == ["job/pay", "job/tell"]
    run.send(Verb.APPROVE_TASK, "job")
    assert run.launched() == ["pay"] and "approved by dana" in run.row("pay").marks
    assert "already approved by dana" in run.refusal(Verb.REJECT_TASK, "pay")


def test_it_cannot_be_answered_before_it_asks(play):
    run = play(payments()).force()
    assert "waits for make" in run.refusal(Verb.APPROVE_TASK, "pay")
    assert "nothing of job/make" in run.refusal(Verb.APPROVE_TASK, "make")


def test_a_rejection_is_terminated_and_a_rerun_asks_again(play):
    run = asking(play)
    run.send(Verb.REJECT_TASK, "pay", note="wrong total")
    assert (run.state("pay"), run.state("tell")) == (State.TERMINATED, State.BLOCKED)
    assert run.row("pay").reason == "rejected by dana: wrong total"
    run.send(Verb.RERUN_TASK, "job")
    assert run.launched() == []
    run.send(Verb.APPROVE_TASK, "pay")
    assert run.launched() == ["pay"]


def test_a_retry_does_not_ask_and_no_force_skips_it(play):
    run = asking(play, payments(retry_attempts=1))
    assert "still needs approval" in run.send(Verb.FORCE_RUN_TASK, "pay").reason
    assert run.launched() == []
    run.send(Verb.APPROVE_TASK, "pay")
    run.exits("pay", 1)
    run.exits("pay", 1)
    assert run.launched() == ["pay", "pay"]
    for alone in (False, True):
        run.force("pay", alone=alone)
        assert run.launched() == []
        run.send(Verb.APPROVE_TASK, "pay")
        run.exits("pay", 1)
        run.exits("pay", 1)
        assert run.launched() == ["pay", "pay"]


def test_an_approval_is_void_once_what_it_was_given_for_is_done_again(play):
    run = asking(play)
    run.send(Verb.HOLD, "pay")
    run.send(Verb.APPROVE_TASK, "pay")
    run.force("make").exits("make")
    run.send(Verb.RELEASE, "pay")
    assert run.launched() == ["make"] and QUESTION in run.row("pay").reason


def test_a_freeze_outlasts_an_approval_which_then_serves_for_the_force(play):
    run = asking(play)
    run.send(Verb.FREEZE_TASK, "pay")
    run.send(Verb.APPROVE_TASK, "pay")
    assert run.state("pay") is State.FREEZE
    run.force("pay")
    assert run.launched() == ["pay"]


def test_disabling_bypassing_and_terminating_end_the_wait(play):
    for verb, state in (
        (Verb.DISABLE_TASK, State.SKIPPED),
        (Verb.BYPASS_TASK, State.SUCCESS),
        (Verb.TERMINATE_TASK, State.TERMINATED),
    ):
        run = asking(play)
        run.send(verb, "pay")
        assert run.state("pay") is state and "pay" not in run.launched()


def test_with_no_command_the_answer_is_its_result(play):
    run = play(
        group("job", {"params": {"sum": "5"}}, gate={"approval": "Pay ${E:sum}?"}, pay=after("S:gate"))
    )
    assert run.force().row("gate").reason == "waits for approval: Pay 5?"
    run.send(Verb.APPROVE_TASK, "gate")
    assert run.launched() == ["pay"] and run.row("gate").reason == "approved by dana"


def test_the_wait_is_no_part_of_a_usual_duration(play):
    run = asking(play)
    run.until("11:00")
    run.send(Verb.APPROVE_TASK, "pay")
    run.until("11:01")
    run.finish_all()
    assert run.row("job").record.usual == run.row("pay").record.usual == 60


def test_a_simulation_approves_at_once(play):
    simulation = Simulation(play(payments({"trigger_times": "09:00"})).engine, Assumptions())
    list(simulation.play(instant("10:00")))
    assert [launch.task.name for launch in simulation.launches] == ["make", "pay", "tell"]


@pytest.mark.parametrize("change", [{"profile": "live"}, {"secrets": {"KEY": "file:/keys/live"}}])
def test_an_answer_does_not_cover_another_profile_or_other_secrets(play, change):
    run = asking(play, payments(retry_attempts=1, retry_delay="1m"))
    run.send(Verb.APPROVE_TASK, "pay")
    assert run.launched() == ["pay"]
    run.exits("pay", 1)
    run.load(payments(retry_attempts=1, retry_delay="1m", **change))
    run.until(run.now + 60)
    assert run.launched() == [] and run.row("pay").reason.startswith("waits for approval")
