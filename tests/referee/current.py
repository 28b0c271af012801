"""Current: a green step saw the present output of the work that it needs."""

from tests.referee.excuses import Fault
from tests.referee.inputs import Comparison
from tests.referee.timetable import is_due_on


def check_results(judge, look):
    ledger = judge.ledger
    comparison = Comparison(ledger, judge.excuse)
    for run in ledger.runs.values():
        for step in run.steps.values():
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
            else:
                raise Fault("current", kind, f"{step} is not stale, but {why}")


def _why_it_would_run(judge, step):
    run, task = step.run, step.task
    if step.result.how != "not run" or run.cancelled or not run.has_begun or run.work.kind == "alone":
        return None
    if not (is_due_on(task.fields, run.date) and is_due_on(judge.ledger.loaded_task(step).fields, run.date)):
        return None
    if judge.orders.between("disable", run.job.name, run.opened_at, judge.ledger.now):
        return None
    if judge.ledger.loaded_task(step).kind != task.kind or items_of(step) in ([], None):
        return None
    if all(need.is_met() for need in judge.needs.of_step(step)):
        return "all that it needs is there"
    return None


def items_of(step):
    """Its list as it is now, or None if that is not there. A plain step has one item."""
    task = step.task
    if not task.list_from:
        return task.get("for_each", [None])
    source = step.run.steps[task.list_from].result
    return source.values["parts"].split() if source and "parts" in source.values else None


def check_start(judge, attempt):
    """What the command was handed."""
    step, command = attempt.step, attempt.command
    for placeholder, value in command.values.items():
        name, key = placeholder.removeprefix("V:").split(".")
        member = judge.ledger.split(f"{command.name.partition('/')[0]}/{name}")[1]
        source = step.run.steps.get(member)
        if key != "token" or not source or source.state != "SUCCESS":
            continue
        if source.result.how == "ran" and value != source.result.values[key]:
            raise Fault("current", "given an old value", f"{step} got {value} from {source}")
        if source.result.how == "items":
            good = [each.result.values.get(key) for each in source.items.values() if each.state == "SUCCESS"]
            if None not in good and sorted(value.split('"')[1::2]) != sorted(good):
                raise Fault("current", "given the wrong items' values", f"{step} got {value}, not {good}")
    work = step.run.work
    if work.kind == "file" and work.job == step.run.job.name and len(step.attempts) > 0:
        there = judge.ledger.delivery_at(command.file, attempt.at)
        others = [run for run in judge.ledger.runs_of[work.job] if run.work.which is there and run.has_begun]
        is_rerun = step.run.asked_at and not step.tries and there.at <= _asked_at(judge, step.run)
        if there is not work.which and others and is_rerun and not _names_a_file(judge, step.run):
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
        is_right = step.task.condition is not None and not step.task.condition.wants_success()
    else:
        is_right = result.how != "passed" or any("cmd" not in task.fields for task in tasks)
    if not is_right:
        raise Fault("current", "green without a success", f"{step} is SUCCESS: {step.reason}")
