"""Done once: a step succeeds once for each piece of work, and at most once more for each event that asks."""

from tests.referee.conditions import takes_any
from tests.referee.excuses import Fault
from tests.referee.inputs import tokens


def check(judge, step):
    ledger, run = judge.ledger, step.run
    attempt = step.tries[-1]
    work = run.work._replace(date=None) if run.work.kind == "file" and not run.root.forced else run.work
    earlier = judge.successes.setdefault((step.name, work, tuple(sorted(run.params.items()))), [])
    earlier[:] = [each for each in earlier if each.turn > each.step.skipped_in]  # a skip takes a success back
    earlier.append(attempt)
    if len(earlier) == 1:
        return
    # With two paths from one source, each upstream run may open a run of its own.
    sources = ledger.sources(run.job.name)
    paths = len(sources) if _may_open_twice(ledger, run) else 1
    asks = [each for each in ledger.events if each.turn <= attempt.turn and _asks_for(ledger, each, step)]
    if len(earlier) > (paths + _is_redefined(ledger, run)) * (1 + len(asks)):
        raise Fault("done once", "ran more often than was asked", f"{step} succeeded {len(earlier)} times")
    previous = earlier[-2]
    is_asked_since = any(
        each.turn > previous.turn or each.run is run is not previous.step.run for each in asks
    )
    runs = (each for job in (run.job.name, *ledger.above(run.job.name)) for each in ledger.runs_of[job])
    is_a_forced_join = len(sources) > 1 and any(each.is_by_hand and each.date == run.date for each in runs)
    if paths > 1 or is_asked_since or is_a_forced_join or _has_a_teardown(step):
        return
    if previous.step.run is not run:
        if _is_redefined(ledger, run):
            judge.excuse("redefined")
            return
        is_in_order = (
            run.backfill
            or previous.is_forced
            or previous.step.run.forced
            or any(each.turn > previous.step.run.root.turn for each in asks)
            or (run.opener and len(ledger.runs_for(run.opener.job.name, run.work)) > 1)
        )
    else:  # a run that is running is rerun when it ends
        was_running = any(run in each.under_way for each in asks)
        has_new_input = tokens(previous.inputs) != tokens(attempt.inputs)
        # A run that has started goes on with what it started on, so its later steps are stale too.
        has_new_input |= run.forced and takes_any(run.job.condition)  # it is open which operand it went by
        has_new_input |= bool(
            run.caller and step.task.get("depends_on_past")
        )  # it is open which call was before
        stands_in = run.opener and ledger.successor(
            run.opener
        )  # for the run that a new one upstream would open
        is_in_order = (was_running or run.asked_at or stands_in) and (
            has_new_input or ((was_running or previous.is_forced) and run.job.condition)
        )
    if not is_in_order:
        raise Fault("done once", "ran twice for one event", f"{step} was not asked for again")


def check_backfill(judge, run):
    earlier = judge.ledger.runs_for(run.job.name, run.work)[-2:-1]
    if run.backfill.get("missing") and earlier and earlier[0].state == "SUCCESS" and not earlier[0].forced:
        raise Fault("done once", "a backfill of what is missing repeats a success", str(run))


def _may_open_twice(ledger, run):
    jobs = [
        version
        for job in (run.job.name, *ledger.above(run.job.name))
        for version in ledger.every_version(job)
    ]
    is_once_a_day = all(len(job.timetable.triggers(run.date)) <= 1 and not job.is_watching for job in jobs)
    has_other_runs = any(
        each.date == run.date and each.work != run.work for each in ledger.runs_of[run.job.name]
    )
    return not is_once_a_day or has_other_runs or any(takes_any(job.condition) for job in jobs)


def _is_redefined(ledger, run):
    """A follower that is given another upstream follows that too."""
    jobs = (run.job.name, *ledger.above(run.job.name))
    return any(ledger.has_changed(job, lambda version: version.followed) for job in jobs)


def _has_a_teardown(step):
    return step.task.setup or step.is_a_setup


def _asks_for(ledger, sent, step):
    run, body = step.run, sent.body
    is_a_force = sent.name == "FORCE_RUN_TASK"
    has_opened_a_run = sent.run is not None and sent.run.turn == sent.turn  # as a mark can
    is_a_rerun = sent.name in ("RERUN_TASK", "BACKFILL") or body.get("status") == "ACTIVE"
    is_a_rerun |= "status" in body and "run_id" in body and sent.run is run and bool(ledger.successor(run))
    if not (is_a_force or is_a_rerun or has_opened_a_run):
        return False
    if any(sent.job in (each.job.name, *ledger.above(each.job.name)) for each in run.callers):
        return True
    if sent.job in (each.job.name for each in run.with_its_calls()[1:]) and body.get("downstream"):
        return True
    if sent.job != run.job.name:
        reaches_others = (
            body.get("downstream") or (is_a_force and run.job.is_follower) or sent.name == "BACKFILL"
        )
        is_a_new_run = run.job.is_follower and has_opened_a_run
        return sent.job in ledger.above(run.job.name) and (reaches_others or is_a_new_run)
    if sent.name == "BACKFILL":
        return body.get("downstream") or body["from"] <= f"{run.date:%Y%m%d}" <= body["to"]
    if sent.run is None or body.get("downstream") or body.get("stale"):
        return True
    if sent.run.work != run.work and sent.run.work.which is not run.work.which:
        return False
    if (
        sent.member in (None, step.member)
        or body.get("latest_definition")
        or has_opened_a_run
        or _has_a_teardown(step)
    ):
        return True
    has_teardowns = any(task.setup for task in run.job.tasks.values())
    is_a_sensor = step.task.awaited and step.member in run.job.above(sent.member)
    return sent.member in run.job.above(step.member) or is_a_sensor or has_teardowns


def check_unrepeatable(judge, step):
    """For a step that starts. Nothing but a `repeat` since its last start for that work lets it start again."""
    ledger, run = judge.ledger, step.run
    is_a_retry = any(not each.command.only_waits for each in step.tries)
    if ledger.loaded_task(step).get("repeatable") is not False:
        return
    if is_a_retry:
        if "retry_attempts" not in ledger.loaded_task(step).fields | step.task.fields:
            raise Fault("done once", "a step that is not repeatable was retried", str(step))
        return
    is_certain = (
        run.work.kind in ("trigger", "file") and not run.caller and not ledger.is_in_doubt(run.job.name)
    )
    members = (
        each.steps.get(step.member)
        for each in (ledger.runs_for(run.job.name, run.work) if is_certain else [run])
    )
    same = (each if step.item is None else each.items.get(step.item) for each in members if each)
    starts = [
        attempt.turn
        for each in filter(None, same)
        for attempt in each.attempts
        if not attempt.command.only_waits and not (attempt.exit and attempt.exit.how == "rejected")
    ]
    since = max(starts, default=run.turn - 1 if run.work.kind == "alone" else None)
    if since is not None and not any(each.turn > since and "repeat" in each.body for each in ledger.events):
        raise Fault("done once", "a step that is not repeatable started again", str(step))
