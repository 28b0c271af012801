"""`"lookback_runs": "all"`: each trigger in the window is a need of its own."""

from tests.referee.conditions import InState, takes_any
from tests.referee.ledger import Work
from tests.referee.timetable import DAYS, seconds


def length_for(job):
    return seconds(job.get("lookback")) if job.get("lookback_runs") == "all" else 0


def certain_parts(ledger, run, condition):
    """Each as a condition, and the work that it is about."""
    is_plain = run.work.kind == "trigger" and not run.work.params and not ledger.is_in_doubt(run.job.name)
    if not (length_for(run.job) and is_plain and condition.wants_success()) or takes_any(condition):
        return
    for name in condition.names():
        job = name.partition("/")[0]
        if ledger.is_in_doubt(job) or job not in ledger.jobs:
            continue
        source = ledger.jobs[ledger.sources(job)[0]]
        for day, at in source.timetable.between(run.due - length_for(run.job), run.due):
            work = Work(source.name, day, "trigger", at, ())
            if _is_due(ledger, name, work):
                yield InState("S", name), work


def _is_due(ledger, name, work):
    """Certainly, and with no other run to stand for it."""
    job, _, member = name.partition("/")
    runs = ledger.runs_for(job, work)
    if not runs:
        return job == work.job or _is_about_to_open(ledger, ledger.jobs[job], work)
    steps = [each.steps[member] for each in runs if member in each.steps]
    is_skipped = any(each.state == "SKIPPED" for each in (*runs, *steps))
    was_missed = runs[-1].reason.startswith(("missed", "not run: due")) and job == work.job
    return not is_skipped or was_missed


def _is_about_to_open(ledger, follower, work):
    follows_it_all = follower.condition == InState("S", work.job) and not follower.fields.keys() & DAYS
    return follows_it_all and any(not each.is_finished for each in ledger.runs_for(work.job, work)[-1:])
