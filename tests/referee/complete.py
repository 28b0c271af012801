"""Complete: all work that is owed ran, still waits, ended for a good reason, or is named by a problem."""

from math import inf

from tests.referee import calls
from tests.referee.complete_openings import check_backfill, check_files, check_follower, check_triggers
from tests.referee.complete_reasons import (
    accuse,
    bad_steps,
    is_excused,
    is_named,
    is_stale_excused,
    is_under_an_order,
    problems_of,
)
from tests.referee.current import items_of
from tests.referee.facts import BAD, FROZEN
from tests.referee.timetable import is_due_on

OTHER_WAITS = {"approval", "not_before", "teardown_of", "depends_on_past"}


def check(judge):
    ledger = judge.ledger
    for job in ledger.versions:
        check_triggers(judge, job)
        check_files(judge, job)
    for job in ledger.jobs.values():
        check_follower(judge, job)
    for sent in ledger.events:
        if sent.name == "BACKFILL":
            check_backfill(judge, sent)
    for run in ledger.runs.values():
        _check_run(judge, run)
    for step in ledger.steps.values():
        calls.check_one_problem(judge, step)


def check_rerun_of_dates(judge, event, redone):
    ledger, body = judge.ledger, event.body
    job, member, _ = ledger.split(body["target"])
    for run in ledger.runs_of[job] if "problems" not in body and "left out" not in event.reason else ():
        is_meant = body["from"] <= f"{run.date:%Y%m%d}" <= body["to"] and not run.is_aside
        has_run = run.state == "SUCCESS" and (not member or member in run.steps) and run.steps
        if is_meant and has_run and run not in redone and not ledger.successor(run):
            accuse("a rerun of dates left one out", str(run))


def _check_run(judge, run):
    ledger = judge.ledger
    if run.work.kind == "alone":
        return
    if left := what_is_left(judge, run):
        everything = (*judge.problems, *judge.acknowledged)
        if is_named(everything, run) or is_excused(judge, run):
            return
        is_blocked = run.state == "BLOCKED" or (left == "bad" and all(map(_is_no_failure, bad_steps(run))))
        jobs = {run.job.name, *ledger.above(run.job.name)}
        is_being_redone = any(not each.is_finished for job in jobs for each in ledger.runs_of[job])
        if is_blocked and (problems_of(judge, jobs) or is_being_redone):
            return
        if is_blocked and any(judge.orders.was_disabled(job, ledger.now, inf) for job in jobs):
            judge.excuse("disabled")  # it resumes when it is enabled
            return
        if left == "unrun" and problems_of(judge, [run.job.name], ["missed"]) and not run.steps:
            return
        accuse(f"{left}, with no problem", f"{run} is {run.state}: {run.reason or _reasons(run)}")
    elif not run.is_finished and not ledger.live:
        _check_waiting(judge, run)
    elif run.ids() & judge.shown_stale and not is_stale_excused(judge, run):
        is_quiet = all(each.is_finished for each in ledger.runs.values())
        if is_quiet and not problems_of(judge, [run.job.name], ["stale"]):
            accuse("stale, with no problem", str(run))
    for step in run.steps.values():
        if step.result and step.result.how == "items" and step.state == "SUCCESS":
            _check_items(judge, step)


def _is_no_failure(step):
    """A bad step that is only kept back, itself or in what it calls, or whose failure is ignored."""
    if step.state == "BLOCKED" or step.task.get("ignore_failure"):
        return True
    if bad_items := [each for each in step.items.values() if each.state in BAD]:
        return all(map(_is_no_failure, bad_items))
    return step.reason.startswith("called") and all(map(_is_no_failure, bad_steps(step.called)))


def _reasons(run):
    return "; ".join(step.reason for step in run.steps.values())


def what_is_left(judge, run):
    """If the run has ended and its work is not done: "bad", "frozen" or "unrun". Else None."""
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
    if run.opener and run.opener.cancelled and run.opener.state == "SKIPPED":
        return False
    if _follows_a_skip(judge, run):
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


def _follows_a_skip(judge, run):
    """The work that opened it has been made again, and skipped."""
    for name in run.job.condition.names() if run.job.is_follower else ():
        job, _, member = name.partition("/")
        for each in judge.ledger.runs_for(job, run.work)[-1:]:
            if each.steps.get(member, each).state == "SKIPPED" and (each.steps or each.cancelled):
                return True
            if (step := each.steps.get(member)) and step.result and step.result.how == "kept":
                return True  # a handler whose failure was repaired counts as SKIPPED
    return False


def _would_run(judge, step):
    task, run = step.task, step.run
    is_plain = (
        not task.awaited and task.get("for_each") != [] and task.kind == judge.ledger.loaded_task(step).kind
    )
    is_disabled = any(each.member for each in judge.orders.between("disable", run.job.name, 0, inf))
    return is_plain and is_due_on(task.fields, run.date) and not is_disabled


def _check_waiting(judge, run):
    """With no command running anywhere, a step that could start must have."""
    ledger, job = judge.ledger, run.job.name
    others = [each for each in ledger.runs_of[job] if each is not run and _is_busy(each)]
    turns = min(version.get("max_runs", 1) for version in ledger.every_version(job))
    is_behind_others = len(others) >= turns or any(
        each.date == run.date and (each.forced or run.forced or each.work == run.work) for each in others
    )
    is_behind_others |= bool(others) and "previous}" in str([it.fields for it in ledger.every_version(job)])
    if is_behind_others or is_under_an_order(judge, job) or judge.orders.freezes_of(job, run.date, run):
        return
    if any(
        each.job.is_group and each.job.get("pool") and each is not run and not each.is_finished
        for each in ledger.runs.values()
    ) and "pool" in str(run.job.fields):
        return  # another run may hold the pool. If that never ends, "repairable" says so
    if job not in ledger.jobs or not is_due_on(run.job.fields, run.date) or run.file:
        return
    is_busy_above = any(not each.is_finished for name in ledger.above(job) for each in ledger.runs_of[name])
    if is_busy_above and not run.is_under_way:
        return
    for step in run.steps.values():
        tasks = (step.task, ledger.loaded_task(step))
        has_other_waits = step.items or any(task.fields.keys() & OTHER_WAITS for task in tasks)
        if step.state not in ("ACTIVE", "RUNNING") or has_other_waits or tasks[0].awaited != tasks[1].awaited:
            continue
        if step.called and not step.called.is_finished:
            continue
        if is_named(problems_of(judge, [job], ["elsewhere"]), run):
            continue
        if step.last_result and is_busy_above:  # it runs again, and so waits for all its last inputs
            continue
        needs = judge.needs.of_step(step)
        if all(need.is_met() for need in needs) and not _has_a_stale_input(judge, needs):
            accuse("waits for nothing", f"{step} is {step.state}: {step.reason}")


def _is_busy(run):
    return not run.is_finished or any(step.state == "RUNNING" for step in run.steps.values())


def _has_a_stale_input(judge, needs):
    runs = (each.run for need in needs for choice in need.choices for each in choice.values() if each.run)
    return any(run.ids() & judge.shown_stale for run in runs)


def _check_items(judge, step):
    if step.id in judge.shown_stale or judge.ledger.successor(step.run) or step.run.cancelled:
        return
    if judge.ledger.loaded_task(step).get("for_each") != step.task.get("for_each") or not step.task.kind[0]:
        return
    for item in items_of(step) or ():
        if item not in step.items or not step.items[item].attempts:
            accuse("an item did not run", f"{step}, for {item}")


def note_a_skip(judge, step):
    """A step is still owed if it is skipped while all that it needs has succeeded, or could with a repair."""
    run = step.run
    if step.state != "SKIPPED" or step.result.how != "not run" or step.item is not None:
        return
    needs = judge.needs.of_step(step)
    had_its_needs = all(need.may_be_met() for need in needs) and items_of(step) not in ([], None)
    step.result.was_left_out = (
        had_its_needs or not run.has_begun or run.state == "SKIPPED" or run.turn == judge.ledger.turn
    )
    if (
        run.cancelled
        or _follows_a_skip(judge, run)
        or not run.has_begun
        or not _would_run_if_repaired(judge, step)
    ):
        return
    if judge.orders.freezes_of(run.job.name, run.date, run):
        judge.excuse("frozen")
        return
    if all(need.is_met(as_if_repaired=need.condition.wants_success()) for need in needs):
        step.result.is_owed = True


def _would_run_if_repaired(judge, step):
    run, task = step.run, step.task
    loaded = judge.ledger.loaded_task(step)
    is_due = all(is_due_on(each.fields, run.date) for each in (task, loaded, run.job))
    is_disabled = judge.orders.between("disable", run.job.name, run.opened_at, judge.ledger.now)
    is_gone = step.member not in getattr(judge.ledger.jobs.get(run.job.name), "tasks", ())
    is_plain = "for_each" not in task.fields and "for_each" not in loaded.fields and not task.setup
    is_plain &= task.awaited == loaded.awaited
    return is_due and is_plain and not is_disabled and not is_gone and not run.file
