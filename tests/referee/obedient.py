"""Obedient: a step starts only when no order, limit or need forbids it, except as a force overrides."""

from datetime import datetime, timedelta

from tests.referee.excuses import Fault
from tests.referee.four_eyes import terms_of
from tests.referee.timetable import is_due_on, seconds


def check_start(judge, attempt, needs, was_under_way):
    step = attempt.step
    whole = step.run.steps[step.member]
    task = judge.ledger.loaded_task(step)
    is_forced = step.forced or whole.forced
    earlier = [each for each in step.tries if not each.command.only_waits]

    _check_command(judge, attempt, task)
    _check_alone(judge, step)
    if any(each.is_certain for each in judge.orders.on("hold", step)) and not earlier:
        _accuse("started while held", step)
    if not earlier:
        _check_approval(whole, step, task)
    if is_forced:
        return
    _check_machine(attempt)
    _check_slots(judge, step, task)
    if earlier:
        _check_retry(attempt, earlier, task)
        return
    _check_orders(judge, step, was_under_way)
    is_first_item = whole.began_in == attempt.turn and not any(each.attempts for each in whole.items.values())
    if step.item is None or is_first_item:
        _check_needs(judge, whole, needs, was_under_way)
        _check_time(judge, whole, task)


def check_call(judge, attempt, needs, was_under_way):
    """A call takes no slot, and runs on no host."""
    step = attempt.step
    whole, task = step.run.steps[step.member], judge.ledger.loaded_task(step)
    if any(each.is_certain for each in judge.orders.on("hold", step)):
        _accuse("started while held", step)
    _check_approval(whole, step, task)
    if not attempt.is_forced:
        _check_orders(judge, step, was_under_way)
    if not attempt.is_forced and step.item is None:
        _check_needs(judge, whole, needs, was_under_way)
        _check_time(judge, whole, task)


def check_passing(judge, step, needs):
    """For a sensor or an approval that has no command."""
    if step.forced:
        return
    if (
        "approval" in step.task.fields
        and "approval" in judge.ledger.loaded_task(step).fields
        and not step.approval
    ):
        _accuse("started without approval", step)
    for need in needs:
        is_waived = step.run.ignores_upstream or _may_be_marked(judge.ledger, need)
        if need.kind == "sensor" and not (need.may_be_met() or is_waived):
            _accuse("started ahead of what it needs (sensor)", step)


def _accuse(kind, step, details=""):
    raise Fault("obedient", kind, f"{step} {details}".strip())


def _check_command(judge, attempt, task):
    step, command = attempt.step, attempt.command
    run = step.run
    allowed = [task.get("cmd")]
    keeps_its_command = task.kind != step.task.kind or (step.item and "approval" in step.task.fields)
    if keeps_its_command or step.member not in judge.ledger.jobs.get(run.job.name, run.job).tasks:
        versions = (job.tasks.get(step.member) for job in judge.ledger.every_version(run.job.name))
        is_item = command.item is not None
        allowed = [each.get("cmd") for each in versions if each and each.kind[0] == is_item]
    elif run.job.name not in judge.ledger.jobs:
        return
    texts = {_with_times(each, run, _time_of(run)) for each in allowed if each}
    if command.text not in texts and command.text.partition(" ")[0] + " " not in texts:
        _accuse("ran the wrong command", step, f"ran {command.text!r}")
    if (command.date, command.item) != (run.date, step.item) or run.params.items() - command.params.items():
        _accuse("ran with the wrong date, item or parameters", step)


def _time_of(run):
    """None for a run that was forced for another date, which has some time of that date."""
    return run.scheduled if run.job.timetable.date_of(run.scheduled) == run.date else None


def _with_times(text, run, at):
    local = datetime.fromtimestamp(at or 0, run.job.timetable.zone)
    forms = {
        "${E:HH:MM}": f"{local:%H:%M}",
        "${E:DDHH -1h}": f"{local - timedelta(hours=1):%d%H}",
        "${T:scheduled_at}": local.isoformat(timespec="seconds"),
    }
    name, _, placeholder = text.partition(" ")
    return f"{name} {forms[placeholder] if at else ''}" if placeholder else text


def machine_of(run):
    """That of its latest command on a leader's machine, whose files its next such command may need."""
    steps = (each for step in run.steps.values() for each in (step, *step.items.values()))
    local = [
        each
        for step in steps
        for each in step.attempts
        if each.command.machine and not each.command.only_waits
    ]
    return max(local, key=lambda each: each.turn).command.machine if local else None


def _check_machine(attempt):
    step, machine = attempt.step, attempt.command.machine
    is_the_only_step = len(step.run.steps) == 1 and step.item is None
    if machine and machine_of(step.run) not in (None, machine) and not is_the_only_step:
        _accuse("started away from its run's files", step)


def _check_alone(judge, step):
    job = step.run.job.name
    others = [each.step for each in judge.ledger.live.values() if not each.command.only_waits]
    others = [each for each in others if each.run.job.name == job]
    most = max(version.get("max_runs", 1) for version in judge.ledger.every_version(job))
    above = {job, *judge.ledger.above(job)}
    most += sum(
        {
            each.turn: each.body.get("parallel", 0) for each in judge.ledger.events if each.job in above
        }.values()
    )
    twins = [each for each in others if each.name == step.name]
    if len(twins) >= most or any(_is_for_the_same_work(each.run, step.run) for each in twins):
        _accuse("runs twice at once", step)

    def is_aside(each):
        return each.run.work.kind == "alone" or each.run.steps[each.member].forced

    beside = {each.run for each in others if each.run is not step.run and not is_aside(each)}
    if not is_aside(step) and (
        len(beside) >= most or any(_is_for_the_same_work(each, step.run) for each in beside)
    ):
        _accuse("has too many runs running", step, f"beside {next(iter(beside))}")


def _is_for_the_same_work(run, other):
    """Certainly. Two paths to a follower may each open a run for one trigger."""
    is_a_trigger = run.work.kind == "trigger" and run.work.job == run.job.name
    return run is other or (is_a_trigger and run.work == other.work and run.scheduled == other.scheduled)


def _check_approval(whole, step, task):
    if "approval" not in task.fields or "approval" not in whole.task.fields:
        return
    if step.item is not None:
        if not whole.was_approved:
            _accuse("started without approval", step)
    elif not step.approval:
        _accuse("started without approval", step)
    elif task.kind == step.task.kind:
        shown, command = step.approval
        if command != task.get("cmd") or ("?" in shown and terms_of(task)["question"] not in shown):
            _accuse("approved for another question or command", step, f"showed {shown!r}")


def _check_slots(judge, step, task):
    ledger = judge.ledger
    live = [each.step for each in ledger.live.values() if not each.command.only_waits]
    in_run = [each for each in live if each.run is step.run]
    job = ledger.jobs.get(step.run.job.name, step.run.job)
    host = task.get("run_on_host")
    taken = {
        "host": (
            sum(ledger.loaded_task(each).get("run_on_host") == host for each in live) + 1,
            judge.limits["max_parallel"],
        ),
        "group": (len(in_run) + 1, _widest(job, step.run.job) if job.is_group else None),
        "items": (
            sum(each.member == step.member for each in in_run) + 1,
            _widest(task, step.task) if step.item else None,
        ),
    }
    for pool in judge.limits["pools"]:
        used = _slots_in_use(ledger, pool, live)
        with_it = _slots_in_use(ledger, pool, [*live, step])
        if with_it > used and not _fits_in_what_its_run_holds(ledger, pool, [*in_run, step]):
            taken["pool"] = with_it, judge.limits["pools"][pool]
    for name, (used, limit) in taken.items():
        if limit and used > limit:
            _accuse(f"started over a limit ({name})", step)


def _fits_in_what_its_run_holds(ledger, pool, steps):
    """A run that has begun holds its slots between steps too, and a force may have filled the pool since."""
    run = steps[-1].run
    if any(each.job.get("pool") == pool for each in run.callers):
        return True
    has_begun = any(each.attempts for step in run.steps.values() for each in (step, *step.items.values()))
    held = max(1, *(ledger.loaded_task(step).pools.get(pool, 0) for step in run.steps.values()))
    needed = sum(ledger.loaded_task(step).pools.get(pool, 0) for step in steps)
    return run.job.is_group and run.job.get("pool") == pool and has_begun and needed <= held


def _slots_in_use(ledger, pool, steps):
    """A run holds its group's pool, and its members use that first."""
    by_run = {}
    for step in steps:
        top = [step.run, *step.run.callers][-1]
        by_run[top] = by_run.get(top, 0) + ledger.loaded_task(step).pools.get(pool, 0)
    holding = {
        step.run
        for step in steps
        if step.run.job.is_group
        and step.run.job.get("pool") == pool
        and not step.run.steps[step.member].forced
    }
    return sum(max(used, run in holding) for run, used in by_run.items())


def _widest(*definitions):
    limits = [each.get("max_parallel") for each in definitions]
    return None if None in limits else max(limits)


def _check_retry(attempt, earlier, task):
    step, last = attempt.step, earlier[-1]
    if step.run.asked_at >= earlier[0].turn or task.fields != step.task.fields or not last.exit:
        return
    is_retried = last.exit.how in ("exited", "timed out") and last.exit.code in task.get(
        "retry_on", [last.exit.code]
    )
    if len(earlier) > task.get("retry_attempts", 0) or not is_retried:
        _accuse("retried when it may not be", step)
    pause = seconds(task.get("retry_delay")) * task.get("retry_backoff", 1) ** (len(earlier) - 1)
    pause = min(pause, seconds(task.get("retry_max_delay")) or pause)
    if attempt.at < last.ended_at + pause:
        _accuse("retried too soon", step)


def _check_orders(judge, step, was_under_way):
    run, ledger = step.run, judge.ledger
    if step.task.setup:
        judge.excuse("teardown")
        return
    for order in judge.orders.on("disable", step):
        is_asked_for = run.asked_at or any(
            (each.run is run or (each.job == run.job.name and "stale" in each.body))
            and each.turn > order.turn
            for each in ledger.events
        )
        if order.is_certain and (order.member or not (run.forced or was_under_way or is_asked_for)):
            _accuse("started while disabled", step)
    for order in judge.orders.on("freeze", step):
        if not order.is_certain or (run.forced and not order.member):
            continue
        day_is_over = order.dates and ledger.now >= run.job.timetable.end_of(order.dates[0])
        is_asked_for = run.asked_at > order.turn or (run.turn > order.turn and run.opened_at > run.scheduled)
        if day_is_over and (run.work.kind in ("file", "called") or _was_asked_since(ledger, order)):
            continue
        has_ended_since = step.last_result is not None and step.last_result.turn > order.turn
        if (order.run is run and not (is_asked_for or has_ended_since)) or order.dates[:1] == (run.date,):
            _accuse("started while frozen", step)
    for order in judge.orders.on("bypass", step):
        if (
            order.is_certain
            and order.always
            and not run.forced
            and step.item is None
            and order.turn < run.turn
        ):
            _accuse("ran though it is bypassed", step)


def _was_asked_since(ledger, order):
    later = (each for each in ledger.events if each.turn > order.turn)
    return any(
        each.name in ("RERUN_TASK", "BACKFILL", "FORCE_RUN_TASK") or each.body.get("status") == "ACTIVE"
        for each in later
    )


def _check_needs(judge, step, needs, was_under_way):
    run = step.run
    for need in needs:
        if need.kind == "job" and run.scheduled == run.opened_at and run.is_by_hand:
            continue  # a mark has opened it, at a time of its own
        if need.kind == "job" and (
            was_under_way or run.forced or (run.asked_at and run.has_begun and _ran_before(run))
        ):
            continue
        has_begun_before = step.last_result if need.kind == "job" else "wait_for" in step.task.fields
        if need.kind in ("job", "member") and has_begun_before and not need.condition.wants_success():
            continue  # the failure that it handles may have been repaired since
        if need.kind == "sensor" and (step.wait_is_over or run.ignores_upstream):  # it may have queued since
            continue
        if not (need.may_be_met() or _may_be_marked(judge.ledger, need)):
            _accuse(f"started ahead of what it needs ({need.kind})", step)


def _may_be_marked(ledger, need):
    """One mark counts every trigger from before loading as done, with or without a run."""
    without_a_run = (
        each.work for choice in need.choices for each in choice.values() if each.work and not each.run
    )
    early = {
        it.job for it in without_a_run if it.kind == "trigger" and it.which <= ledger.versions[it.job][-1][0]
    }
    return any(each.job in early and "status" in each.body and not each.member for each in ledger.events)


def _ran_before(run):
    """A failure handler that has only waited counts too."""
    is_a_handler = not run.job.condition.wants_success()
    return is_a_handler or any(step.attempts or step.last_success for step in run.steps.values())


def _check_time(judge, step, task):
    run, ledger = step.run, judge.ledger
    if not run.job.is_group or run.work.kind == "alone":
        return
    if (
        not is_due_on(task.fields, run.date)
        and not is_due_on(step.task.fields, run.date)
        and not step.named_at
        and is_due_on(
            run.job.fields, run.date
        )  # or whoever ran the group has waived the calendars that it shares
    ):
        _accuse("ran on a day that is not its own", step)
    clock = task.get("not_before")
    triggers = run.job.timetable.triggers(run.date)
    if clock and clock == step.task.get("not_before") and triggers and not ledger.is_in_doubt(run.job.name):
        earliest = run.job.timetable.moment(run.date, clock)
        if triggers[0] <= earliest <= triggers[0] + 12 * 3600 and ledger.now < earliest:
            _accuse("started before its not_before", step)
