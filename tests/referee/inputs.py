"""What a step read when it started, and whether that is still what it would read."""

from typing import NamedTuple

from tests.referee.conditions import takes_any
from tests.referee.facts import BAD
from tests.referee.ledger import Result, Run, Work
from tests.referee.needs import counts_as


class Read(NamedTuple):
    job: str
    member: str | None  # None for a whole job that has no run yet
    work: Work
    run: Run | None
    state: str
    result: Result | None
    went_without: bool  # the need was not met
    is_own_run: bool

    @property
    def token(self):
        return self.result and self.result.token


def read_all(needs, unseen=()):
    """For each need, for each of its choices, what is there now, but for the steps with the ids in `unseen`."""
    return [[_read(need, choice, unseen) for choice in need.choices] for need in needs]


def _read(need, choice, unseen):
    takes_all = not takes_any(need.condition)
    is_unmet = True not in need.truths(choice)
    if is_unmet and need.kind == "job" and not need.condition.wants_success():
        return []  # a handler that was forced may have gone by no result at all
    is_unmet &= need.condition.wants_success()
    is_no_handler = need.kind == "member" and takes_all and need.truths(choice, as_if_repaired=True) == {True}
    went_without = is_unmet or is_no_handler
    reads = []
    for name in need.condition.names():
        job, member = need.place(name)
        work, run = choice[job]
        if work is None or (
            need.kind in ("job", "sensor") and not takes_all and _others_have_run(need, choice, name)
        ):
            continue
        if run is None or not run.steps:
            reads.append(Read(job, member, work, run, "ACTIVE", None, went_without, False))
        elif (
            member is None and run.job.is_group and run.state != "SUCCESS" and not _has_its_output(run, need)
        ):
            reads.append(Read(job, None, work, run, run.state, None, went_without, False))
        else:
            for step in (each for each in run.steps.values() if takes_all or each.id not in unseen):
                if need.kind == "job" and step.state == "SKIPPED" and not need.condition.wants_success():
                    continue  # a handler that was forced may have gone by no result at all
                if member == step.member or (member is None and not step.task.setup):
                    found = (counts_as(step), step.result, went_without, need.kind == "member")
                    if need.kind != "member" and step.is_being_repeated:
                        found = ("SUCCESS", step.last_success, False, False)
                    reads.append(Read(job, step.member, work, run, *found))
    return reads


def _has_its_output(run, need):
    """For a group that is not SUCCESS. It may only be marked otherwise, or be trying a skipped member again."""
    others = [step for step in run.steps.values() if step.state != "SUCCESS"]
    if not need.condition.wants_success() or len(others) == len(run.steps):
        return False
    if run.is_finished:
        return run.cancelled and not others
    return all(step.last_result and step.last_result.state == "SKIPPED" for step in others)


def _others_have_run(need, choice, name):
    """Then it is open which operand of an `or` between jobs the run went by."""
    runs = (choice[need.place(each)[0]].run for each in need.condition.names() if each != name)
    return any(run and run.has_begun for run in runs)


def tokens(inputs):
    return [{read.token for reads in choices for read in reads} for choices in inputs]


def _has_a_run_for_each_operand(job):
    return len(job.followed) > 1 and takes_any(job.condition)


class Comparison:
    """Of one moment."""

    def __init__(self, ledger, excuse):
        self._ledger, self._excuse = ledger, excuse
        self._known = {}

    def why_out_of_date(self, result):
        if result not in self._known:
            self._known[result] = None
            for choices in result.inputs:
                reasons = [next(filter(None, map(self._change_in, reads)), None) for reads in choices]
                if all(reasons):
                    self._known[result] = reasons[0]
                    break
        return self._known[result]

    def _change_in(self, read):
        run = read.run
        if not read.is_own_run and not (run and _has_a_run_for_each_operand(run.job)):
            begun = [each for each in self._ledger.runs_for(read.job, read.work) if each.has_begun]
            if run and read.work.kind == "by hand" and run.job.timetable.has_triggers:
                # On a day that is not its own, a force may be for the trigger that was left out, or ahead of it.
                begun = [each for each in begun if each.scheduled == run.scheduled]
            run = begun[-1] if begun and (run is None or begun[-1].id > run.id) else run
        if run is None:
            return None
        step = run.steps.get(read.member or "")
        state = counts_as(step) if step else run.state
        name = step or run
        if read.state not in ("SUCCESS", "SKIPPED"):
            if state != "SUCCESS" or (read.member and not step):
                return None
            if read.went_without:
                return f"it went without {name}, which has since succeeded"
            self._excuse("ran on a failure" if read.state in BAD else "did not wait")
            return None
        if step is None or read.result is None:
            return None
        if read.state == "SKIPPED":
            is_new = state == "SUCCESS" and step.result.how != "kept"
            return f"{name} was skipped then, and has since succeeded" if is_new else None
        if step.result is None or step.result.token != read.token:
            if step.result is None and self._may_keep_its_token(step):
                return None
            return f"{name} has been replaced since" if step.result else f"{name} is being redone"
        later = self._ledger.successor(run) if run.job.is_follower and not read.is_own_run else None
        if later and later.work.kind == "by hand" and later.work != run.work:
            return None  # that force may have been for this work, and then it is what was read
        if not step.task.setup and self.why_out_of_date(step.result):
            return f"{name} is itself out of date"
        return None

    def _may_keep_its_token(self, step):
        return step.is_a_setup or step.may_handle_a_failure
