"""A step with `call`. Its called run is its attempt: it starts when that opens, and reads what that has made."""

import re

from tests.referee import obedient
from tests.referee.excuses import Fault
from tests.referee.facts import Command, Exit
from tests.referee.inputs import Read, read_all
from tests.referee.ledger import Attempt
from tests.referee.needs import counts_as


def called_in(change):
    """The id of the run that a line of the journal says its step calls."""
    found = re.fullmatch(r"calls \S+ \(run (\d+)\)", change.reason)
    return found and int(found[1])


def start(judge, step, called):
    """If it goes on with an earlier run, then its inputs are those that it had for that."""
    ledger, run = judge.ledger, step.run
    whole, step.called = run.steps[step.member], called
    command = Command("", step.id, step.name, "", run.date, run.scheduled, {}, step.item, None, {}, False)
    attempt = Attempt(
        command, step, ledger.now, ledger.turn, called.caller_inputs, step.forced or whole.forced, called
    )
    if called.caller is not step or (called.date, called.scheduled) != (run.date, run.scheduled):
        raise Fault("obedient", "called a run of other work", f"{step} calls {called}")
    if called.caller_inputs is None:
        needs = judge.needs.of_step(whole)
        attempt.inputs = called.caller_inputs = read_all(judge.needs.still_open(step, needs))
        _check_parameters(ledger, step, called)
        obedient.check_call(judge, attempt, needs, run.is_under_way)
    step.attempts.append(attempt)
    step.tries = [attempt]


def _check_parameters(ledger, step, called):
    given = ledger.loaded_task(step).get("with", {})
    for name, value in called.params.items():
        wanted = given.get(name, step.run.params.get(name, value))
        if value != wanted.replace("${E:EASYTASK_ITEM}", step.item or ""):
            raise Fault("obedient", "called with the wrong parameters", f"{step} gave {value}")


def end(judge, step):
    attempt, called = step.tries[-1], step.called
    state = counts_as(called.steps[""]) if "" in called.steps else called.state
    if state == "FAILED" and "" in called.steps and called.steps[""].task.get("ignore_failure"):
        state = step.state  # the manual leaves open whether a mark of FAILED is ignored too
    attempt.exit = Exit("", judge.ledger.now, "exited", int(state != "SUCCESS"), {})
    attempt.ended_at = judge.ledger.now
    made = [
        Read(called.job.name, each.member, called.work, called, counts_as(each), each.result, False, True)
        for each in called.steps.values()
        if not each.task.setup
    ]
    attempt.inputs = [*attempt.inputs, [made]]


def token_of(step):
    """It has a new result only if its called run has."""
    return (
        "called",
        step.called.id,
        *(each.result and each.result.token for each in step.called.steps.values()),
    )


def check_one_problem(judge, step):
    has_called_once = step.reason.startswith("called") and len(step.attempts) == 1
    if step.state == "FAILED" and has_called_once and len(judge.ledger.versions[step.run.job.name]) == 1:
        failures = [each for each in judge.problems if each.kind == "failed"]
        if any(step.id in each.runs for each in failures):
            raise Fault("complete", "one failure is two problems", str(step))
