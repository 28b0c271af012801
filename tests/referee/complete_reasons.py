"""For "complete": whether a problem names work that is not done, or there is a good reason for it."""

from tests.referee.excuses import Fault
from tests.referee.facts import BAD, FROZEN
from tests.referee.needs import counts_as
from tests.referee.timetable import GRACE


def accuse(kind, details):
    raise Fault("complete", kind, details)


def problems_of(judge, jobs, kinds=None):
    """Open or acknowledged."""
    found = (each for each in (*judge.problems, *judge.acknowledged) if kinds is None or each.kind in kinds)
    return [each for each in found if judge.ledger.split(each.name)[0] in jobs]


def is_named(problems, run):
    ids = {each for it in run.with_its_calls() for each in it.ids()}
    return any(ids.intersection(each.runs) for each in problems)


def is_excused(judge, run):
    """For a run whose work is not done."""
    ledger, job = judge.ledger, run.job.name
    if run.caller:
        return True  # it is its step's work, and is judged as that
    if ledger.successor(run):
        return judge.excuse("replaced")
    if is_named(judge.acknowledged, run):
        return judge.excuse("acknowledged")
    if run.state in FROZEN or run.state == "SKIPPED":
        if judge.orders.freezes_of(job, run.date, run):
            return judge.excuse("frozen")
        if run.state in FROZEN and is_under_an_order(judge, job):
            return judge.excuse("frozen")
    if has_healed(judge, job, run.due + 1e-3, run):
        return True
    if run.state in BAD and job not in ledger.jobs:
        return judge.excuse("cannot run")
    if run.state == "SUCCESS" and run.job.success_when:
        return judge.excuse("allowed failure")
    if run.state in ("SKIPPED", "SUCCESS"):
        return _skip_is_excused(judge, run)
    tasks = [(step.task, ledger.loaded_task(step)) for step in bad_steps(run)]
    if tasks and all(old.get("ignore_failure") or new.get("ignore_failure") for old, new in tasks):
        return judge.excuse("allowed failure")
    return not run.has_begun and was_cancelled(judge, job, run.turn)


def _skip_is_excused(judge, run):
    ledger, job = judge.ledger, run.job.name
    if run.cancelled or "marked" in run.reason or was_cancelled(judge, job, run.turn):
        return judge.excuse("cancelled")
    if not run.backfill and judge.orders.was_disabled(job, run.scheduled, ledger.now):
        return judge.excuse("disabled")
    if run.work.kind == "file" and run.work.job == job and run.work.which:
        later = (
            each for each in ledger.deliveries if each.path == run.first_file and each.at > run.work.which.at
        )
        return any(later) and judge.excuse("rewritten")
    is_a_trigger = run.work.kind == "trigger" and run.work.job == job and not run.backfill
    if is_a_trigger and trigger_is_excused(judge, run.job, run.date, run.work.which):
        return True
    later = [each for each in ledger.runs_of[job] if each is not run and each.scheduled >= run.scheduled]
    return any(does_the_same(ledger, each, run.work, job) for each in later) and judge.excuse("merged")


def is_stale_excused(judge, run):
    if judge.ledger.successor(run):
        return judge.excuse("replaced")
    return run.job.name not in judge.ledger.jobs or has_healed(judge, run.job.name, run.due + 1e-3)


def trigger_is_excused(judge, job, day, at):
    ledger = judge.ledger
    noticed = ledger.was_down_at(at) or at
    if judge.orders.was_disabled(job.name, at, noticed):
        return judge.excuse("disabled")
    if any(not each.member for each in judge.orders.freezes_of(job.name, day)):
        return judge.excuse("frozen")
    if job.get("catchup") == "all":
        is_busy = any(not run.is_finished for run in ledger.runs_of[job.name])
        if is_busy or is_under_an_order(judge, job.name):
            return True  # it still waits
        if any(each.job == job.name and each.at > at and _cancels(each) for each in ledger.events):
            return judge.excuse("cancelled")
    has_a_later_one = job.timetable.between(at, noticed)
    latest_only = any(each.get("catchup") == "latest" for each in ledger.every_version(job.name))
    if has_a_later_one and (latest_only or noticed - at <= GRACE):
        return judge.excuse("catchup")
    since = (each for each in ledger.events if each.job == job.name and each.at >= noticed)
    if noticed > at and any(each.run and each.run.cancelled for each in since):
        return judge.excuse("cancelled")
    return has_healed(judge, job.name, at)


def has_healed(judge, job, since, failed=None):
    """Files that came while no scheduler ran share a time."""
    ledger = judge.ledger
    if any(version.get("self_healing") for version in ledger.every_version(job)):
        later = [
            run
            for run in ledger.runs_of[job]
            if run.scheduled >= since or (failed and run.scheduled == failed.scheduled and run.id > failed.id)
        ]
        steps = (step for run in later for step in run.steps.values())
        has_succeeded = any(run.state == "SUCCESS" for run in later) or any(
            step.last_success for step in steps
        )
        return has_succeeded and judge.excuse("self-healing")
    return False


def does_the_same(ledger, later, work, job):
    """Whether nothing tells a later run apart from this work."""
    if (later.date, later.work.params) != (work.date, work.params) or "file" in (work.kind, later.work.kind):
        return False
    if work.job != job and all(version.get("catchup") == "all" for version in ledger.every_version(work.job)):
        return False
    below = [name for name in ledger.jobs if name == job or _follows(ledger, name, job)]
    return not any(all(version.uses_the_time for version in ledger.every_version(name)) for name in below)


def _follows(ledger, job, upstream):
    if ledger.has_changed(job, lambda version: version.followed) or len(ledger.versions[job]) > 1:
        return False
    return any(each == upstream or _follows(ledger, each, upstream) for each in ledger.jobs[job].followed)


def is_under_an_order(judge, job):
    today = judge.ledger.every_version(job)[-1].timetable.date_of(judge.ledger.now)
    in_force = [*judge.orders.in_force("hold"), *judge.orders.in_force("disable")]
    return any(each.job in (None, job) for each in in_force) or any(
        each.is_certain or each.member for each in judge.orders.freezes_of(job, today)
    )


def was_cancelled(judge, job, since_turn):
    events = (each for each in judge.ledger.events if each.job == job and each.turn >= since_turn)
    return any(map(_cancels, events)) and judge.excuse("cancelled")


def _cancels(sent):
    is_counted = sent.name == "DISABLE_TASK" and any(each.isdigit() for each in sent.reason)
    return sent.name == "TERMINATE_TASK" or is_counted


def bad_steps(run):
    return [step for step in run.steps.values() if counts_as(step) in BAD]
