"""Repairable: once commands work and all orders are lifted, what `why` and `problems` offer puts all right."""

from tests.referee import complete
from tests.referee.excuses import Fault
from tests.referee.facts import FROZEN


def cannot_run(judge, run):
    """Then an operator may mark it, or acknowledge its problem."""
    ledger = judge.ledger
    job = ledger.jobs.get(run.job.name)
    is_gone = job is None or any(step.member not in job.tasks for step in complete.bad_steps(run))
    has_lost_its_file = run.file and run.work.kind == "file" and run.work.which and run.work.which.gone_at
    needs_what_is_gone = any(name not in ledger.jobs for name in run.job.needed)
    return bool(is_gone or has_lost_its_file or needs_what_is_gone) and judge.excuse("cannot run")


def may_acknowledge(judge, problem):
    ledger = judge.ledger
    if problem.kind == "late":
        return judge.excuse("only late")
    if ledger.split(problem.name)[0] not in ledger.jobs:
        return judge.excuse("cannot run")
    runs = [ledger.runs.get(each) or ledger.steps[each].run for each in problem.runs if each in ledger.runs or each in ledger.steps]
    return bool(runs) and all(cannot_run(judge, run) for run in runs)


def unfinished(judge, until):
    """The runs, of those that had opened by then, that an operator would ask `why` about."""
    found = []
    for run in judge.ledger.runs.values():
        if run.opened_at > until or run.work.kind == "alone" or run.job.name not in judge.ledger.jobs:
            continue
        is_stale = bool(run.ids() & judge.shown_stale)
        is_open = not run.is_finished and run.state not in FROZEN
        if is_open or (is_stale and not judge.ledger.successor(run)):
            found.append(run)
        elif complete.what_is_left(judge, run) and not complete.is_excused(judge, run):
            found.append(run)
    return found


def check(judge, until):
    ledger = judge.ledger
    for run in unfinished(judge, until):
        above = ledger.above(run.job.name)
        if complete.problems_of(judge, {run.job.name, *above}) and any(
            ledger.split(each.name)[0] in {run.job.name, *above} and each.kind != "late" for each in judge.acknowledged
        ):
            judge.excuse("acknowledged")
        elif not cannot_run(judge, run):
            what = "stale" if run.ids() & judge.shown_stale else run.state
            reasons = run.reason or "; ".join(step.reason for step in run.steps.values())
            raise Fault("repairable", f"a run stays {what}", f"{run}: {reasons}")
    for problem in judge.problems:
        runs = [ledger.runs.get(each) or (each in ledger.steps and ledger.steps[each].run) for each in problem.runs]
        if any(run and run.opened_at <= until for run in runs) and not may_acknowledge(judge, problem):
            raise Fault("repairable", f"a {problem.kind} problem stays", f"{problem.name}: {problem.summary}")
