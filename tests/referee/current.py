"""Current: a green step saw the present output of the work that it needs."""

from tests.referee import values
from tests.referee.conditions import takes_any
from tests.referee.excuses import Fault
from tests.referee.facts import BAD, CANCELLING
from tests.referee.inputs import Comparison
from tests.referee.timetable import is_due_on


def check_results(judge, look):
    ledger = judge.ledger
    comparison = Comparison(ledger, judge.excuse)
    for run in ledger.runs.values():
        _check_group(run)
        for step in run.steps.values():
            if step.id in judge.shown_stale and step.state == "SUCCESS" and not _may_be_stale(judge, step):
                raise Fault("current", "stale for no reason", f"nothing that {step} read has changed")
            shown = look.records.get(step.id)
            if not shown or shown.stale or not step.result or run.job.name not in ledger.jobs:
                continue
            if step.state == "SUCCESS" and (why := comparison.why_out_of_date(step.result)):
                kind = "green on old input"
            elif step.state == "SKIPPED" and (why := _why_it_would_run(judge, step)):
                kind = "skipped, and would now run"
            else:
                continue
            if step.task.setup:
                judge.excuse("teardown")
            elif ledger.successor(run):
                judge.excuse("replaced")
            elif _has_lost_a_need(ledger, run.job.name):
                judge.excuse("redefined")
            else:
                raise Fault("current", kind, f"{step} is not stale, but {why}")


def _has_lost_a_need(ledger, job):
    def needs(version):
        pasts = {name for name, task in version.tasks.items() if task.get("depends_on_past")}
        conditions = filter(None, (version.condition, *(task.awaited for task in version.tasks.values())))
        return {("past", name) for name in pasts} | {name for each in conditions for name in each.names()}

    return any(
        needs(version) - needs(ledger.every_version(each)[-1])
        for each in (job, *ledger.above(job))
        for version in ledger.every_version(each)
    )


def _check_group(run):
    if run.job.is_group and run.state == "SUCCESS" and not run.job.success_when and not run.cancelled:
        for step in run.steps.values():
            is_allowed = step.state == "FAILED" and step.task.get("ignore_failure")
            if step.state not in ("SUCCESS", "SKIPPED") and not is_allowed and not step.forced:
                raise Fault("current", "a group is green without its members", f"{step} is {step.state}")


def _may_be_stale(judge, step):
    """A false alarm makes an operator do work twice."""
    ledger, result = judge.ledger, step.result
    if step.task.setup:
        return False
    is_plain = result.how in ("ran", "passed") and not step.task.get("depends_on_past")
    # A wait, or an attempt that was retried, may have begun on older input.
    has_waited = "wait_for" in step.task.fields and bool(
        step.run.job.condition
        or step.run.forced
        or step.named_at
        or "cmd" in step.task.fields
        or step.task.condition
    )
    is_plain &= (
        not has_waited and not _was_retried(step) and not any(each.is_forced for each in step.attempts)
    )
    jobs = (step.run.job.name, *ledger.above(step.run.job.name))
    if (
        not is_plain
        or result.is_accepted
        or ledger.successor(step.run)
        or any(len(ledger.versions[job]) > 1 for job in jobs)
    ):
        return True
    for need in judge.needs.of_step(step):
        if (
            not need.is_certain
            or len(need.choices) > 1
            or (need.kind != "member" and takes_any(need.condition))
            or _may_have_gone_by_a_skip(need)
        ):
            return True
    others = (each for each in step.run.steps.values() if each is not step)
    is_one_of_many = any(
        each.id in judge.shown_stale or _has_run_before_and_since(each, result) for each in others
    )
    if step.run.job.condition and (step.run.forced or is_one_of_many):
        return True  # a run that has started, or was forced, goes on with what it started on
    if any(len(choices) > 1 or not choices[0] for choices in result.inputs):
        return True
    return any(_may_have_changed(judge, read) for choices in result.inputs for read in choices[0])


def _has_run_before_and_since(step, result):
    is_again = step.attempts and (step.result is None or step.result.turn > result.turn)
    return is_again and step.attempts[0].turn < result.turn < step.run.asked_at


def _may_have_gone_by_a_skip(need):
    """One that has been taken back since."""
    runs = (each.run for choice in need.choices for each in choice.values() if each.run)
    steps = (step for run in runs for step in run.steps.values())
    is_a_handler = need.kind == "job" and not need.condition.wants_success()
    return is_a_handler and any(step.skipped_in and step.state != "SKIPPED" for step in steps)


def _was_retried(step):
    return step.task.get("retry_attempts") and len(step.attempts) > 1


def _may_have_changed(judge, read):
    if read.result is None or read.run is not judge.ledger.runs_for(read.job, read.work)[-1]:
        return not read.is_own_run or read.went_without or read.state in BAD
    if judge.ledger.successor(read.run) and not read.is_own_run:
        return True
    step = read.run.steps[read.member]
    has_redone_a_teardown = read.run.asked_at and any(task.setup for task in read.run.job.tasks.values())
    if not read.is_own_run and (read.run.cancelled or read.run.state != "SUCCESS" or has_redone_a_teardown):
        return True
    if step.id in judge.shown_stale or step.result is None:
        return True
    return step.result.token != read.token


def _why_it_would_run(judge, step):
    run, task = step.run, step.task
    events = (each for each in judge.ledger.events if each.run is run)
    was_ended = any(
        each.name in CANCELLING and not (each.member and "status" in each.body) for each in events
    )
    if step.result.how != "not run" or was_ended or not run.has_begun or run.work.kind == "alone":
        return None
    if (
        step.result.is_owed
        or step.result.was_left_out
        or run.state in BAD
        or judge.orders.freezes_of(run.job.name, run.date, run)
    ):
        return None  # "complete" judges these
    if run.asked_at and not any(
        each.turn <= step.result.turn for it in run.steps.values() for each in it.attempts
    ):
        return None  # the whole run was skipped, and an operator has since asked for a part of it
    if run.file and run.work.which.gone_at:
        return None
    if not (is_due_on(task.fields, run.date) and is_due_on(judge.ledger.loaded_task(step).fields, run.date)):
        return None
    if judge.orders.between("disable", run.job.name, run.opened_at, judge.ledger.now):
        return None
    loaded = judge.ledger.loaded_task(step)
    if (loaded.kind, loaded.awaited) != (task.kind, task.awaited) or items_of(step) in ([], None):
        return None
    if all(need.is_met() for need in judge.needs.of_step(step)):
        return "all that it needs is there"
    return None


def items_of(step):
    """Its list as it is now, or None if that is not there. A plain step has one item."""
    task = step.task
    if not task.list_from:
        return task.get("for_each", [None])
    source = task.list_from in step.run.steps and step.run.steps[task.list_from].result
    return source.values["parts"].split() if source and "parts" in source.values else None


def check_start(judge, attempt):
    """What the command was handed."""
    step, command = attempt.step, attempt.command
    for placeholder, value in command.values.items():
        name, key = placeholder.removeprefix("V:").split(".")
        if key == "token" and judge.ledger.split(name)[0] in judge.ledger.versions:
            values.check_from_another_job(judge, attempt, name, value)
            continue
        member = judge.ledger.split(f"{command.name.partition('/')[0]}/{name}")[1]
        if key == "token previous":
            values.check_previous(judge, attempt, member if step.run.job.is_group else "", value)
        source = step.run.steps.get(member)
        if key != "token" or not source or source.state != "SUCCESS":
            continue
        if source.result.how == "ran" and value != source.result.values[key]:
            raise Fault("current", "given an old value", f"{step} got {value} from {source}")
        if source.result.how == "items":
            good = [each.result.values.get(key) for each in source.items.values() if each.state == "SUCCESS"]
            if None not in good and sorted(value.split('"')[1::2]) != sorted(good):
                raise Fault("current", "given the wrong items' values", f"{step} got {value}, not {good}")
    values.check_followed_file(judge, attempt)
    work = step.run.work
    if work.kind == "file" and work.job == step.run.job.name and step.run.job.pattern and step.attempts:
        there = judge.ledger.delivery_at(command.file, attempt.at)
        others = [
            run
            for run in judge.ledger.runs_of[work.job]
            if run.work.which is there and run.has_begun and not run.work.params
        ]
        is_rerun = step.run.asked_at and not step.tries and there.at <= _asked_at(judge, step.run)
        took_it_in_its_turn = step.run.forced and step.attempts[0].at >= there.at
        if (
            there is not work.which
            and not took_it_in_its_turn
            and others
            and is_rerun
            and not any(_names_a_file(judge, it) for it in (step.run, *others))
        ):
            raise Fault("current", "read another run's file", f"{step} read the file of {others[0]}")


def _asked_at(judge, run):
    return max(each.at for each in judge.ledger.events if each.turn == run.asked_at)


def _names_a_file(judge, run):
    return any(each.run is run and "file" in each.body for each in judge.ledger.events)


def check_ending(judge, step):
    """A success has a reason."""
    result, tasks = step.result, (step.task, judge.ledger.loaded_task(step))
    if result.state != "SUCCESS":
        return
    if result.how == "ran":
        exit = step.tries[-1].exit
        codes = [0, *(code for task in tasks for code in task.get("success_exit_codes", ()))]
        is_right = exit is None or (exit.how == "exited" and exit.code in codes)
    elif result.how == "bypassed":
        orders = (each for each in judge.orders.all if each.kind == "bypass")
        is_right = any(each.covers(step.run.job.name, step.member) for each in orders)
    elif result.how == "kept":
        is_right = step.may_handle_a_failure
    else:
        is_right = result.how != "passed" or any("cmd" not in task.fields for task in tasks)
    if not is_right:
        raise Fault("current", "green without a success", f"{step} is SUCCESS: {step.reason}")
