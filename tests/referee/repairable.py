"""Repairable: once commands work and all orders are lifted, what `why` and `problems` offer puts all right."""

from tests.referee import complete
from tests.referee.complete_reasons import is_excused, is_stale_excused, problems_of
from tests.referee.excuses import Fault
from tests.referee.facts import BAD, FROZEN


def cannot_run(judge, run):
    """Then an operator may mark it, or acknowledge its problem."""
    ledger = judge.ledger
    job = ledger.jobs.get(run.job.name)
    is_gone = job is None or any(
        each.member not in job.tasks and each.state != "SUCCESS" for each in run.steps.values()
    )
    needs_the_past = any(task.get("depends_on_past") for task in run.job.tasks.values())
    chain = [each for each in ledger.runs_of[run.job.name] if each.id <= run.id] if needs_the_past else [run]
    has_lost_its_file = any(
        each.file and (not each.work.which or each.work.which.gone_at)
        for each in chain
        if each.work.kind == "file"
    )
    if run.work.kind == "alone" and run.file and run.job.pattern:
        delivery = ledger.delivery_at(run.file, run.opened_at)
        has_lost_its_file = not delivery or bool(delivery.gone_at)
    elif run.file and run.file != run.first_file:
        deliveries = [each for each in ledger.deliveries if each.path == run.file]
        has_lost_its_file |= not deliveries or any(each.gone_at for each in deliveries)
    has_lost_its_file |= run.job.is_watching and not run.file
    needs_what_is_gone = any(name not in ledger.jobs for name in run.job.needed)
    if any(len(ledger.versions[name]) > 1 for name in run.job.needed):  # it may need a new member
        needs_what_is_gone |= any(cannot_run(judge, each) for each in _runs_it_may_need(ledger, run))
    alone = [each for each in ledger.runs_of[run.job.name] if each.work.kind == "alone" and each.id >= run.id]
    lacks_a_value = run in alone and any(
        "published no" in step.reason for it in alone for step in it.steps.values()
    )
    if (
        run.is_by_hand or run.forced or any(step.named_at for step in run.steps.values())
    ):  # it went without its upstream
        lacks_a_value |= any(
            "published no" in step.reason and run.job.condition for step in run.steps.values()
        )
    if any("published no" in step.reason for step in run.steps.values()):
        lacks_a_value |= any(cannot_run(judge, each) for each in _runs_it_may_need(ledger, run))
    return bool(lacks_a_value or is_gone or has_lost_its_file or needs_what_is_gone) and judge.excuse(
        "cannot run"
    )


def _runs_it_may_need(ledger, run):
    if run.opener:
        return [run.opener]
    files = (each for name in run.job.needed for each in ledger.runs_of[name] if each.file)
    return [each for each in files if each.date == run.date]


def may_acknowledge(judge, problem):
    ledger = judge.ledger
    if problem.kind == "late":
        return judge.excuse("only late")
    if ledger.split(problem.name)[0] not in ledger.jobs:
        return judge.excuse("cannot run")
    runs = list(filter(None, map(ledger.run_of, problem.runs)))
    return bool(runs) and all(
        cannot_run(judge, ledger.successor(run) or run) or cannot_run(judge, run) for run in runs
    )


def unfinished(judge, until):
    """The runs, of those that had opened by then, that an operator would ask `why` about."""
    found = []
    for run in judge.ledger.runs.values():
        if run.opened_at > until or run.work.kind == "alone" or run.job.name not in judge.ledger.jobs:
            continue
        is_stale = bool(run.ids() & judge.shown_stale)
        is_open = not run.is_finished and run.state not in FROZEN
        if (
            is_open
            or (is_stale and not is_stale_excused(judge, run))
            or (complete.what_is_left(judge, run) and not is_excused(judge, run))
        ):
            found.append(run)
    return found


def check_downstream(judge):
    """If nothing has got in its way, `rerun --downstream` leaves nothing stale that stood on what it redid."""
    ledger = judge.ledger
    sent = ledger.events[-1] if ledger.events else None
    if not (sent and sent.name == "RERUN_TASK" and sent.body.get("downstream") and sent.run):
        return
    is_changed = any(versions[-1][0] > sent.at for versions in ledger.versions.values())
    is_all_well = all(run.state in ("SUCCESS", "SKIPPED") for run in ledger.runs.values())
    is_hindered = any(order.kind in ("disable", "freeze") for order in judge.orders.all)
    is_hindered |= (
        "another team's work" in sent.reason or "not repeatable" in sent.reason or "except" in sent.body
    )
    if is_changed or is_hindered or not is_all_well or ledger.successor(sent.run):
        return
    runs = [run for run in ledger.runs.values() if run.job.name in ledger.jobs and not ledger.successor(run)]
    steps = [step for run in runs for step in run.steps.values() if step.result]
    redone = {step for step in steps if _is_redone_by(sent, step)}
    for step in steps:
        is_left = step.id in judge.shown_stale and step.result.turn < sent.turn and _stood_on(step, redone)
        if is_left and not cannot_run(judge, step.run):
            raise Fault("repairable", "--downstream left work stale", str(step))


def _is_redone_by(sent, step):
    run = step.run
    is_reached = run is sent.run or (
        len(step.attempts) > 1 and not run.asked_at and run not in sent.under_way
    )
    return is_reached and step.result.how == "ran" and step.attempts[-1].turn >= sent.turn


def _stood_on(step, redone):
    for choices in step.result.inputs:
        reads = [read for read in choices[0] if len(choices) == 1 and read.state == "SUCCESS" and read.result]
        if any(read.run.steps[read.member] in redone for read in reads):
            return True
    return False


def _is_behind_a_sensor(judge, job, until):
    """Whether a repair of this job, or of one above it, waits for a run that has a sensor waiting."""
    for name in (job, *judge.ledger.above(job)):
        runs = [run for run in judge.ledger.runs_of[name] if not run.is_finished]
        sensing = [
            run for run in runs if any(it.task.awaited and it.state == "RUNNING" for it in run.steps.values())
        ]
        has_failed_alone = any(
            run.work.kind == "alone" and run.state in BAD for run in judge.ledger.runs_of[name]
        )
        if sensing and has_failed_alone:
            return judge.excuse("behind a sensor")
        if sensing and any(
            (run.asked_at or run.backfill) and run.scheduled <= until for run in runs if run not in sensing
        ):
            return judge.excuse("behind a sensor")
    return False


def _is_behind_a_pool(judge):
    open_runs = (run for run in judge.ledger.runs.values() if run.job.get("pool") and not run.is_finished)
    steps = (step for run in open_runs if run.is_under_way for step in run.steps.values())
    return any("not before" in step.reason for step in steps) and judge.excuse("behind a pool")


def check(judge, until):
    ledger = judge.ledger
    if _is_behind_a_pool(judge):
        return
    for run in unfinished(judge, until):
        above = ledger.above(run.job.name)
        if problems_of(judge, {run.job.name, *above}) and any(
            ledger.split(each.name)[0] in {run.job.name, *above} and each.kind != "late"
            for each in judge.acknowledged
        ):
            judge.excuse("acknowledged")
        elif not (cannot_run(judge, run) or _is_behind_a_sensor(judge, run.job.name, until)):
            what = "stale" if run.ids() & judge.shown_stale else run.state
            reasons = run.reason or "; ".join(step.reason for step in run.steps.values())
            raise Fault("repairable", f"a run stays {what}", f"{run}: {reasons}")
    for problem in judge.problems:
        runs = map(ledger.run_of, problem.runs)
        is_old = any(run and run.opened_at <= until for run in runs)
        job = ledger.split(problem.name)[0]
        if is_old and not (may_acknowledge(judge, problem) or _is_behind_a_sensor(judge, job, until)):
            raise Fault("repairable", f"a {problem.kind} problem stays", f"{problem.name}: {problem.summary}")
