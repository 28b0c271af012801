"""For "complete": each trigger, file, upstream run and backfill date must open a run, or leave a trace."""

from fnmatch import fnmatch
from itertools import permutations
from math import inf

from tests.referee.complete_reasons import (
    accuse,
    bad_steps,
    does_the_same,
    has_healed,
    is_under_an_order,
    problems_of,
    trigger_is_excused,
    was_cancelled,
)
from tests.referee.definitions import jobs_in
from tests.referee.facts import BAD, FROZEN
from tests.referee.ledger import agree
from tests.referee.needs import Need, Upstream
from tests.referee.timetable import DAY, is_due_on


def _spans(ledger, job):
    """Each version of the job, with the times between which it was loaded."""
    versions = ledger.versions[job]
    ends = [at for at, _ in versions[1:]] + [ledger.now]
    return [(version, start, end) for (start, version), end in zip(versions, ends, strict=True) if version]


def check_triggers(judge, job):
    ledger = judge.ledger
    recorded = {run.work.which for run in ledger.runs_of[job] if run.work.kind == "trigger"}
    lost = [
        (day, at)
        for version, start, end in _spans(ledger, job)
        for day, at in version.timetable.between(start, end)
        if at not in recorded and not trigger_is_excused(judge, version, day, at)
    ]
    if len(lost) > sum(each.count for each in problems_of(judge, [job], ("missed", "overlapped"))):
        accuse("a trigger left no trace", f"{job} of {lost[0][0]:%a %d}, and {len(lost) - 1} more")


def check_files(judge, job):
    ledger = judge.ledger
    spans = [each for each in _spans(ledger, job) if each[0].pattern]
    for delivery in ledger.deliveries if spans else ():
        if any(run.work.which is delivery for run in ledger.runs_of[job]):
            continue
        seen_at = ledger.was_down_at(delivery.at) or delivery.at
        watching = [version for version, start, end in spans if start <= seen_at and delivery.at <= end]
        if not watching or not all(fnmatch(delivery.path, f"*/{each.pattern}") for each in watching):
            continue
        came_too_early = delivery.at < spans[0][1] or _was_not_yet_active(judge, job, delivery)
        went_too_early = (delivery.gone_at or inf) <= seen_at or job not in ledger.jobs
        if came_too_early or went_too_early:
            judge.excuse("never seen")
        elif _was_disabled_throughout(judge, job, delivery, seen_at):
            judge.excuse("disabled")
        elif not _came_during_its_own_run(judge, job, delivery):
            accuse("a file got no run", f"{job}, for {delivery.path.rpartition('/')[2]}")


def _was_not_yet_active(judge, job, delivery):
    orders = judge.orders.between("disable", job, delivery.at, delivery.at)
    patterns = (
        (at, version.pattern) for at, version in judge.ledger.versions[job] if version and version.pattern
    )
    first_watched = next(at for at, pattern in patterns if fnmatch(delivery.path, f"*/{pattern}"))
    return any(not each.member and each.since <= first_watched for each in orders)


def _was_disabled_throughout(judge, job, delivery, seen_at):
    orders = [each for each in judge.orders.between("disable", job, delivery.at, seen_at) if not each.member]
    is_changed = judge.ledger.has_changed(job, lambda version: version.pattern, delivery.at)
    return any(is_changed or each.until >= (delivery.gone_at or judge.ledger.now) for each in orders)


def _came_during_its_own_run(judge, job, delivery):
    """That is a `file` problem, until a run has read it or a later version."""
    runs = (each for each in judge.ledger.runs_of[job] if delivery.path in (each.file, each.first_file))
    runs = [each for each in runs if delivery.had_an_open_run or each.asked_at > delivery.turn]
    for run in runs:
        steps = [each for step in run.steps.values() for each in step.items.values() or [step]]
        attempts = [
            step.attempts[-1] for step in steps if step.state == "SUCCESS" and step.result.how == "ran"
        ]
        is_read = (run.has_begun or run.asked_at) and all(each.at >= delivery.at for each in attempts)
        if is_read or run.cancelled or not run.is_finished or has_healed(judge, job, run.scheduled):
            return True
    return bool(runs and problems_of(judge, [job], ["file"]))


def check_follower(judge, job):
    ledger = judge.ledger
    for name in job.followed:
        for run in ledger.runs_of[name]:
            if run.is_aside or not run.has_begun or not is_due_on(job.fields, run.date):
                continue
            if ledger.successor(run) or not _opens(judge, job, run):
                continue
            own = [each for each in ledger.runs_of[job.name] if each.date == run.date and not each.is_aside]
            if ledger.is_in_doubt(job.name):
                has_a_run = any(agree(each, run) for each in own)
            else:
                has_a_run = any(_is_for(each, run) for each in own)
            if not has_a_run and not _follower_is_excused(judge, job, run, own):
                accuse("a follower got no run", f"{job.name}, after {run}")


def _is_for(follower, run):
    """A run that was started by hand will do, if it went on after the upstream's had opened."""
    if follower.work == run.work or follower.scheduled == run.scheduled:
        return True
    return (follower.is_by_hand or run.is_by_hand) and _ran_since(follower, run.turn)


def _opens(judge, job, run):
    """Whether the follower's condition is certainly true with this run."""
    choice = {run.job.name: Upstream(run.work, run)}
    later = (
        each for each in judge.ledger.runs_of[run.job.name] if each.date == run.date and each.id > run.id
    )
    if len(job.followed) > 1 and any(each.work.params == run.work.params for each in later):
        return False  # when another upstream ends, this one counts with its last run
    for name in jobs_in(job.condition):
        if name not in choice:
            others = [each for each in judge.ledger.runs_of[name] if each.date == run.date]
            same = [each for each in others if each.work.params == run.work.params and not each.is_aside]
            if len(same) == 1 and (same[0].work.kind == run.work.kind) and not same[0].backfill:
                if same[0].work.job == run.work.job and same[0].work != run.work:
                    return False  # two paths from one job join only for the same run of that
                choice[name] = Upstream(same[0].work, same[0])
            elif same or others:
                return False
            else:
                choice[name] = Upstream(run.work, None)
    runs = [each.run for each in choice.values() if each.run]
    if any(
        one.is_by_hand and one.id < other.id and other.job.name in judge.ledger.above(one.job.name)
        for one, other in permutations(runs, 2)
    ):
        return False  # one was forced ahead of the other, so its run for that is still to come
    if (len(choice) > 1 or not run.is_finished) and any(
        each.run and each.run.ids() & judge.shown_stale for each in choice.values()
    ):
        return False  # it may be about to be made again
    return Need("job", job.condition, [choice], True).is_met() and _has_its_part(job, run)


def _has_its_part(job, run):
    members = (
        name.partition("/")[2] for name in job.condition.names() if name.partition("/")[0] == run.job.name
    )
    return all(run.steps[each].result if each in run.steps else run.is_finished for each in members)


def _was_marked_skipped(run):
    is_marked = any(step.result and step.result.how == "marked" for step in run.steps.values())
    return is_marked and run.state == "SKIPPED"


def _follower_is_excused(judge, job, run, own):
    ledger = judge.ledger
    upstream = [each for name in job.followed for each in ledger.runs_of[name] if each.date == run.date]
    since = min(each.opened_at for each in upstream)
    is_new = ledger.versions[job.name][0][0] > since
    has_changed = ledger.has_changed(job.name, lambda each: (each.condition, each.timetable.text), since)
    others = job.followed if len(job.followed) > 1 else []  # each counts with its last trigger so far
    if is_new or has_changed:
        return judge.excuse("redefined")
    if any(judge.orders.was_disabled(name, since, ledger.now) for name in (job.name, *others)):
        return judge.excuse("disabled")
    if judge.orders.freezes_of(job.name, run.date):
        return judge.excuse("frozen")
    if any(
        each.name == "BACKFILL" and job.name in map(ledger.names.first, each.body.get("except", ()))
        for each in ledger.events
    ):
        return judge.excuse("no downstream")
    if run.backfill and not run.backfill.get("downstream"):
        earlier = ledger.runs_for(run.job.name, run.work)[:-1]
        has_failed = any(each.state in BAD and (each.job.is_group or bad_steps(each)) for each in earlier)
        was_given_up = has_failed and _was_marked_skipped(earlier[-1])
        if not has_failed or was_given_up or len(job.followed) > 1:
            return judge.excuse("no downstream")
    if any(each.turn >= run.turn and does_the_same(ledger, each, run.work, job.name) for each in own):
        return judge.excuse("merged")
    if any(has_healed(judge, name, since) for name in others):
        return True
    return bool(problems_of(judge, [job.name, *others], ("missed", "overlapped", "blocked")))


def check_backfill(judge, sent):
    ledger = judge.ledger
    if ledger.has_changed(sent.job, lambda version: version.timetable.text, sent.at):
        judge.excuse("redefined")
        return
    runs = ledger.runs_of[sent.job]
    timetable = ledger.jobs[sent.job].timetable
    is_busy = any(not run.is_finished and run.state not in FROZEN for run in runs)
    if is_busy or is_under_an_order(judge, sent.job):
        return  # the rest may come after that
    today = timetable.date_of(sent.at)
    for day, at in timetable.between(sent.at - 9 * 86400, timetable.end_of(today - DAY) - 1):
        if not sent.body["from"] <= f"{day:%Y%m%d}" <= sent.body["to"]:
            continue
        same = [run for run in runs if run.work.which == at]
        if sent.body.get("missing") and _may_have_had_a_run(judge, sent, day):
            continue
        if any(run.turn >= sent.turn or _ran_since(run, sent.turn) for run in same):
            continue
        if not was_cancelled(judge, sent.job, sent.turn) and not problems_of(judge, [sent.job], ["missed"]):
            accuse("a backfill's date got no run", f"{sent.job} of {day:%a %d}")


def _may_have_had_a_run(judge, sent, day):
    """One that had succeeded or was still open, or a mark for the triggers from before loading."""
    runs = (run for run in judge.ledger.runs_of[sent.job] if run.date == day and run.turn < sent.turn)
    is_marked = any(each.job == sent.job and "status" in each.body for each in judge.ledger.events)
    return is_marked or any(run.was_queued or run.steps or run.job.condition for run in runs)


def _ran_since(run, turn):
    return any(step.result is None or step.result.turn >= turn for step in run.steps.values())
