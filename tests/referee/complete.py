"""Complete: all work that is owed ran, still waits, ended for a good reason, or is named by a problem."""

from fnmatch import fnmatch
from math import inf

from tests.referee.current import items_of
from tests.referee.definitions import jobs_in
from tests.referee.excuses import Fault
from tests.referee.facts import BAD, FROZEN
from tests.referee.ledger import agree
from tests.referee.needs import Need, Upstream, counts_as
from tests.referee.timetable import DAY, GRACE, is_due_on


def check(judge):
    ledger = judge.ledger
    for job in ledger.versions:
        _check_triggers(judge, job)
        _check_files(judge, job)
    for job in ledger.jobs.values():
        _check_follower(judge, job)
    for sent in ledger.events:
        if sent.name == "BACKFILL":
            _check_backfill(judge, sent)
    for run in ledger.runs.values():
        _check_run(judge, run)


def _accuse(kind, details):
    raise Fault("complete", kind, details)


def problems_of(judge, jobs, kinds=None):
    """Open or acknowledged."""
    found = (each for each in (*judge.problems, *judge.acknowledged) if kinds is None or each.kind in kinds)
    return [each for each in found if judge.ledger.split(each.name)[0] in jobs]


def is_named(problems, run):
    ids = run.ids()
    return any(ids.intersection(each.runs) for each in problems)


# Work that should have a run


def _spans(ledger, job):
    """Each version of the job, with the times between which it was loaded."""
    versions = ledger.versions[job]
    ends = [at for at, _ in versions[1:]] + [ledger.now]
    return [(version, start, end) for (start, version), end in zip(versions, ends, strict=True) if version]


def _check_triggers(judge, job):
    ledger = judge.ledger
    recorded = {run.work.which for run in ledger.runs_of[job] if run.work.kind == "trigger"}
    lost = [
        (day, at)
        for version, start, end in _spans(ledger, job)
        for day, at in version.timetable.between(start, end)
        if at not in recorded and not _trigger_is_excused(judge, version, day, at)
    ]
    if len(lost) > sum(each.count for each in problems_of(judge, [job], ("missed", "overlapped"))):
        _accuse("a trigger left no trace", f"{job} of {lost[0][0]:%a %d}, and {len(lost) - 1} more")


def _trigger_is_excused(judge, job, day, at):
    ledger = judge.ledger
    noticed = ledger.was_down_at(at) or at
    if any(not each.member for each in judge.orders.between("disable", job.name, at, noticed)):
        return judge.excuse("disabled")
    if any(not each.member for each in judge.orders.freezes_of(job.name, day)):
        return judge.excuse("frozen")
    if job.get("catchup") == "all":
        if any(not run.is_finished for run in ledger.runs_of[job.name]) or _is_under_an_order(
            judge, job.name
        ):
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
    return _has_healed(judge, job.name, at)


def _has_healed(judge, job, since):
    ledger = judge.ledger
    if any(version.get("self_healing") for version in ledger.every_version(job)):
        steps = (step for run in ledger.runs_of[job] if run.scheduled >= since for step in run.steps.values())
        return any(step.last_success for step in steps) and judge.excuse("self-healing")
    return False


def _check_files(judge, job):
    ledger = judge.ledger
    spans = [each for each in _spans(ledger, job) if each[0].pattern]
    for delivery in ledger.deliveries if spans else ():
        if any(run.work.which is delivery for run in ledger.runs_of[job]):
            continue
        seen_at = ledger.was_down_at(delivery.at) or delivery.at
        watching = [version for version, start, end in spans if start <= seen_at and delivery.at <= end]
        if not watching or not all(fnmatch(delivery.path, f"*/{each.pattern}") for each in watching):
            continue
        if (
            delivery.at < spans[0][1]
            or (delivery.gone_at or inf) <= seen_at
            or job not in ledger.jobs
            or _was_not_yet_active(judge, job, delivery)
        ):
            judge.excuse("never seen")
        elif _was_disabled_throughout(judge, job, delivery, seen_at):
            judge.excuse("disabled")
        elif not _came_during_its_own_run(judge, job, delivery):
            _accuse("a file got no run", f"{job}, for {delivery.path.rpartition('/')[2]}")


def _was_not_yet_active(judge, job, delivery):
    orders = judge.orders.between("disable", job, delivery.at, delivery.at)
    return any(not each.member and each.since == judge.ledger.versions[job][0][0] for each in orders)


def _was_disabled_throughout(judge, job, delivery, seen_at):
    orders = [each for each in judge.orders.between("disable", job, delivery.at, seen_at) if not each.member]
    is_changed = judge.ledger.has_changed(job, lambda version: version.pattern, delivery.at)
    return any(is_changed or each.until >= (delivery.gone_at or judge.ledger.now) for each in orders)


def _came_during_its_own_run(judge, job, delivery):
    """That is a `file` problem, until the run is rerun."""
    for run in judge.ledger.runs_of[job]:
        steps = [each for step in run.steps.values() for each in (step, *step.items.values())]
        attempts = [step.attempts[-1] for step in steps if step.attempts and step.state == "SUCCESS"]
        if run.file == delivery.path and run.has_begun and run.opened_at <= delivery.at:
            is_read = all(each.at >= delivery.at for each in attempts) or run.cancelled
            if is_read or not run.is_finished or problems_of(judge, [job], ["file"]):
                return True
            if _has_healed(judge, job, run.scheduled):
                return True
    return False


def _check_follower(judge, job):
    ledger = judge.ledger
    for name in job.followed:
        for run in ledger.runs_of[name]:
            if run.work.kind == "alone" or not run.has_begun or not is_due_on(job.fields, run.date):
                continue
            if ledger.successor(run) or not _opens(judge, job, run):
                continue
            own = [
                each
                for each in ledger.runs_of[job.name]
                if each.date == run.date and each.work.kind != "alone"
            ]
            if ledger.is_in_doubt(job.name):
                has_a_run = any(agree(each, run) for each in own)
            else:
                has_a_run = any(_is_for(each, run) for each in own)
            if not has_a_run and not _follower_is_excused(judge, job, run, own):
                _accuse("a follower got no run", f"{job.name}, after {run}")


def _is_for(follower, run):
    """A run that was started by hand will do, if it went on after the upstream's had opened."""
    if follower.work == run.work or follower.scheduled == run.scheduled:
        return True
    return follower.is_by_hand and _ran_since(follower, run.turn)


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
            same = [
                each for each in others if each.work.params == run.work.params and each.work.kind != "alone"
            ]
            if len(same) == 1 and (same[0].work.kind == run.work.kind) and not same[0].backfill:
                choice[name] = Upstream(same[0].work, same[0])
            elif same or others:
                return False
            else:
                choice[name] = Upstream(run.work, None)
    return Need("job", job.condition, [choice], True).is_met() and _has_its_part(job, run)


def _has_its_part(job, run):
    members = (
        name.partition("/")[2] for name in job.condition.names() if name.partition("/")[0] == run.job.name
    )
    return all(run.steps[each].result if each in run.steps else run.is_finished for each in members)


def _follower_is_excused(judge, job, run, own):
    ledger = judge.ledger
    upstream = [each for name in job.followed for each in ledger.runs_of[name] if each.date == run.date]
    since = min(each.opened_at for each in upstream)
    is_new = ledger.versions[job.name][0][0] > since
    if is_new or ledger.has_changed(
        job.name, lambda version: (version.condition, version.timetable.text), since
    ):
        return judge.excuse("redefined")
    if any(not each.member for each in judge.orders.between("disable", job.name, since, ledger.now)):
        return judge.excuse("disabled")
    if judge.orders.freezes_of(job.name, run.date):
        return judge.excuse("frozen")
    if run.backfill and not run.backfill.get("downstream"):
        earlier = ledger.runs_for(run.job.name, run.work)[:-1]
        if not any(each.state in BAD for each in earlier) or len(job.followed) > 1:
            return judge.excuse("no downstream")
    if any(each.turn >= run.turn and _does_the_same(ledger, each, run.work, job.name) for each in own):
        return judge.excuse("merged")
    return bool(problems_of(judge, [job.name], ("missed", "overlapped", "blocked")))


def _does_the_same(ledger, later, work, job):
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


def _check_backfill(judge, sent):
    ledger = judge.ledger
    if ledger.has_changed(sent.job, lambda version: version.timetable.text, sent.at):
        judge.excuse("redefined")
        return
    runs = ledger.runs_of[sent.job]
    timetable = ledger.jobs[sent.job].timetable
    if any(not run.is_finished and run.state not in FROZEN for run in runs) or _is_under_an_order(
        judge, sent.job
    ):
        return  # the rest may come after that
    today = timetable.date_of(sent.at)
    for day, at in timetable.between(sent.at - 9 * 86400, timetable.end_of(today - DAY) - 1):
        if not sent.body["from"] <= f"{day:%Y%m%d}" <= sent.body["to"]:
            continue
        same = [run for run in runs if run.work.which == at]
        if any(run.turn >= sent.turn or _ran_since(run, sent.turn) for run in same):
            continue
        if not _was_cancelled(judge, sent.job, sent.turn) and not problems_of(judge, [sent.job], ["missed"]):
            _accuse("a backfill's date got no run", f"{sent.job} of {day:%a %d}")


def _ran_since(run, turn):
    return any(step.result is None or step.result.turn >= turn for step in run.steps.values())


def _is_under_an_order(judge, job):
    today = judge.ledger.every_version(job)[-1].timetable.date_of(judge.ledger.now)
    in_force = [*judge.orders.in_force("hold"), *judge.orders.in_force("disable")]
    return any(each.job in (None, job) for each in in_force) or any(
        each.is_certain or each.member for each in judge.orders.freezes_of(job, today)
    )


def _was_cancelled(judge, job, since_turn):
    events = (each for each in judge.ledger.events if each.job == job and each.turn >= since_turn)
    return any(map(_cancels, events)) and judge.excuse("cancelled")


def _cancels(sent):
    is_counted = sent.name == "DISABLE_TASK" and any(each.isdigit() for each in sent.reason)
    return sent.name == "TERMINATE_TASK" or is_counted


# Runs


def _check_run(judge, run):
    ledger = judge.ledger
    if run.work.kind == "alone":
        return
    if left := what_is_left(judge, run):
        everything = (*judge.problems, *judge.acknowledged)
        if is_named(everything, run) or is_excused(judge, run):
            return
        is_blocked = all(step.state == "BLOCKED" for step in bad_steps(run)) and left == "bad"
        jobs = {run.job.name, *ledger.above(run.job.name)}
        is_being_redone = any(
            each.has_begun and not each.is_finished for job in jobs for each in ledger.runs_of[job]
        )
        if is_blocked and (problems_of(judge, jobs) or is_being_redone):
            return
        if left == "unrun" and problems_of(judge, [run.job.name], ["missed"]) and not run.steps:
            return
        _accuse(f"{left}, with no problem", f"{run} is {run.state}: {run.reason or _reasons(run)}")
    elif not run.is_finished and not ledger.live:
        _check_waiting(judge, run)
    elif run.ids() & judge.shown_stale and not is_stale_excused(judge, run):
        is_quiet = all(each.is_finished for each in ledger.runs.values())
        if is_quiet and not problems_of(judge, [run.job.name], ["stale"]):
            _accuse("stale, with no problem", str(run))
    for step in run.steps.values():
        if step.result and step.result.how == "items" and step.state == "SUCCESS":
            _check_items(judge, step)


def is_stale_excused(judge, run):
    if judge.ledger.successor(run):
        return judge.excuse("replaced")
    return run.job.name not in judge.ledger.jobs or _has_healed(judge, run.job.name, run.scheduled + 1e-3)


def _reasons(run):
    return "; ".join(step.reason for step in run.steps.values())


def bad_steps(run):
    return [step for step in run.steps.values() if counts_as(step) in BAD]


def what_is_left(judge, run):
    """ "bad", "frozen" or "unrun", if the run has ended and its work is not done."""
    if run.state in FROZEN:
        return "frozen"
    if not run.is_finished:
        return None
    if run.state in BAD:
        if not run.job.is_group and run.steps and not bad_steps(run):
            return None
        return "bad"
    if run.state == "SKIPPED" and not run.has_begun and _was_due(judge, run):
        return "unrun"
    if any(step.result and step.result.is_owed for step in run.steps.values()):
        return "unrun"
    return None


def _was_due(judge, run):
    versions = judge.ledger.every_version(run.job.name)
    if not all(is_due_on(version.fields, run.date) for version in versions):
        return False
    need = judge.needs.of_run(run)
    if need and not run.opener and not (need.condition.wants_success() and need.is_met(as_if_repaired=True)):
        return False
    if need and run.opener and not (need.condition.wants_success() and need.may_be_met(as_if_repaired=True)):
        return False
    if not run.steps:
        return True
    first = [step for step in run.steps.values() if not step.task.condition]
    return any(_would_run(judge, step) for step in first)


def _would_run(judge, step):
    task, run = step.task, step.run
    is_plain = (
        not task.awaited and task.get("for_each") != [] and task.kind == judge.ledger.loaded_task(step).kind
    )
    is_disabled = any(each.member for each in judge.orders.between("disable", run.job.name, 0, inf))
    return is_plain and is_due_on(task.fields, run.date) and not is_disabled


def is_excused(judge, run):
    """For a run whose work is not done."""
    ledger, job = judge.ledger, run.job.name
    if ledger.successor(run):
        return judge.excuse("replaced")
    if is_named(judge.acknowledged, run):
        return judge.excuse("acknowledged")
    if run.state in FROZEN or run.state == "SKIPPED":
        if judge.orders.freezes_of(job, run.date, run):
            return judge.excuse("frozen")
        if run.state in FROZEN and _is_under_an_order(judge, job):
            return judge.excuse("frozen")
    if _has_healed(judge, job, run.scheduled + 1e-3):
        return True
    if run.state in BAD and job not in ledger.jobs:
        return judge.excuse("cannot run")
    if run.state in ("SKIPPED", "SUCCESS"):
        return _skip_is_excused(judge, run)
    tasks = [(step.task, ledger.loaded_task(step)) for step in bad_steps(run)]
    if tasks and all(old.get("ignore_failure") or new.get("ignore_failure") for old, new in tasks):
        return judge.excuse("allowed failure")
    return not run.has_begun and _was_cancelled(judge, job, run.turn)


def _skip_is_excused(judge, run):
    ledger, job = judge.ledger, run.job.name
    if run.cancelled or _was_cancelled(judge, job, run.turn):
        return judge.excuse("cancelled")
    if not run.backfill and any(
        not each.member for each in judge.orders.between("disable", job, run.scheduled, ledger.now)
    ):
        return judge.excuse("disabled")
    if run.work.kind == "file" and run.work.job == job:
        later = (each for each in ledger.deliveries if each.path == run.file and each.at > run.work.which.at)
        return any(later) and judge.excuse("rewritten")
    is_a_trigger = run.work.kind == "trigger" and run.work.job == job and not run.backfill
    if is_a_trigger and _trigger_is_excused(judge, run.job, run.date, run.work.which):
        return True
    later = [each for each in ledger.runs_of[job] if each is not run and each.scheduled >= run.scheduled]
    return any(_does_the_same(ledger, each, run.work, job) for each in later) and judge.excuse("merged")


def _check_waiting(judge, run):
    """With no command running anywhere, a step that could start must have."""
    ledger, job = judge.ledger, run.job.name
    others = [each for each in ledger.runs_of[job] if each is not run and not each.is_finished]
    if others or _is_under_an_order(judge, job) or judge.orders.freezes_of(job, run.date, run):
        return
    if job not in ledger.jobs or not is_due_on(run.job.fields, run.date) or run.file:
        return
    above = ledger.above(job)
    if any(not each.is_finished for name in above for each in ledger.runs_of[name]) and not run.is_under_way:
        return
    for step in run.steps.values():
        tasks = (step.task, ledger.loaded_task(step))
        has_own_wait = any(
            field in task.fields
            for task in tasks
            for field in ("approval", "not_before", "teardown_of", "depends_on_past")
        )
        if (
            step.state not in ("ACTIVE", "RUNNING")
            or has_own_wait
            or step.items
            or tasks[0].awaited != tasks[1].awaited
        ):
            continue
        needs = judge.needs.of_step(step)
        if all(need.is_met() for need in needs) and not _has_a_stale_input(judge, needs):
            _accuse("waits for nothing", f"{step} is {step.state}: {step.reason}")


def _has_a_stale_input(judge, needs):
    runs = (each.run for need in needs for choice in need.choices for each in choice.values() if each.run)
    return any(run.ids() & judge.shown_stale for run in runs)


def _check_items(judge, step):
    if step.id in judge.shown_stale or judge.ledger.successor(step.run) or step.run.cancelled:
        return
    if judge.ledger.loaded_task(step).get("for_each") != step.task.get("for_each"):
        return
    for item in items_of(step) or ():
        if item not in step.items or not step.items[item].attempts:
            _accuse("an item did not run", f"{step}, for {item}")


def note_a_skip(judge, step):
    """A step is still owed if it is skipped while all that it needs has succeeded, or could with a repair."""
    run = step.run
    if step.state != "SKIPPED" or step.result.how != "not run" or step.item is not None or run.cancelled:
        return
    if not run.has_begun or not _would_run_if_repaired(judge, step):
        return
    if judge.orders.freezes_of(run.job.name, run.date, run):
        judge.excuse("frozen")
        return
    needs = judge.needs.of_step(step)
    if all(need.is_met(as_if_repaired=need.condition.wants_success()) for need in needs):
        step.result.is_owed = True


def _would_run_if_repaired(judge, step):
    run, task = step.run, step.task
    loaded = judge.ledger.loaded_task(step)
    is_due = is_due_on(task.fields, run.date) and is_due_on(loaded.fields, run.date)
    is_disabled = judge.orders.between("disable", run.job.name, run.opened_at, judge.ledger.now)
    is_gone = step.member not in getattr(judge.ledger.jobs.get(run.job.name), "tasks", ())
    is_plain = "for_each" not in task.fields and "for_each" not in loaded.fields and not task.setup
    is_plain &= task.awaited == loaded.awaited
    return is_due and is_plain and not is_disabled and not is_gone and not run.file
