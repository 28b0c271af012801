"""What becomes of a trigger: a run, or a record of why there was none."""

from collections.abc import Iterator
from itertools import islice

from easytask_tui.engine.explain.phrases import clock, span
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Phase, Run
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.rules import incidents, lifecycle
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.triggers import Firing

_JUST_BEFORE = 0.001
_SEARCHED = 6000  # triggers, for one that no calendar excludes: a long weekend of a minutely schedule


def arm(board: Board, job: JobState) -> None:
    """Sets the timer for a job's next trigger."""
    schedule = None if job.removed or job.why_disabled() else job.definition.schedule
    firing = schedule.next_after(job.cursor) if schedule else None
    next_at = firing.at if firing else None
    if next_at is not None and next_at != job.next_at and board.policy.only is None:
        board.timers.add(next_at, Due.TRIGGER, job)
    job.next_at = next_at
    if schedule is None or job.next_run_at is None or job.next_run_at <= job.cursor:
        runnable = (each for each in islice(firings(job, job.cursor), _SEARCHED) if not excluded(job, each))
        job.next_run_at = next(runnable, firing).at if firing and job.definition.calendars else next_at


def firings(job: JobState, after: Instant) -> Iterator[Firing]:
    while job.definition.schedule and (firing := job.definition.schedule.next_after(after)):
        yield firing
        after = firing.at


def excluded(job: JobState, firing: Firing) -> str | None:
    return why_excluded(job.definition.calendars, firing.at, firing.run_date, job.definition.days.zone)


def restart_schedule(board: Board, job: JobState) -> None:
    """Nothing fires for a time before its schedule was loaded or enabled."""
    job.since = job.cursor = max(job.cursor, board.now)
    job.next_run_at = None
    arm(board, job)
    board.touch_job(job)


def is_behind(board: Board, job: JobState) -> bool:
    return board.policy.only is None and job.next_at is not None and job.next_at <= board.now


def fire(board: Board, job: JobState) -> None:
    """Deals with the triggers of a job that are due."""
    if job.definition.catchup == "all":
        _open_next_in_turn(board, job)
    else:
        _open_latest(board, job)
    arm(board, job)
    board.touch_job(job, members=False)


def _open_next_in_turn(board: Board, job: JobState) -> None:
    """The backlog stays in the cursor, not in memory. Each run that moves brings the engine back here."""
    if all(run.started_at is not None or run.origin is not Origin.TRIGGER for run in job.open_runs()):
        firing = next(firings(job, job.cursor))
        job.cursor = firing.at
        if not _record_if_excluded(board, job, firing):
            run = lifecycle.new_run(board, job, Origin.TRIGGER, firing.at, firing.run_date)
            lifecycle.open_run(board, run, "triggered")


def _open_latest(board: Board, job: JobState) -> None:
    due = list(islice(_due_latest_first(board, job), _SEARCHED if job.definition.calendars else 1))
    runnable = next((firing for firing in due if not excluded(job, firing)), None)
    if runnable:
        in_time = job.definition.catchup == "latest" or board.now - runnable.at <= board.policy.grace
        _record_missed(board, job, runnable.at - _JUST_BEFORE if in_time else runnable.at)
        if in_time:
            _open(board, job, runnable)
    _record_if_excluded(board, job, due[0])
    job.cursor = due[0].at


def _due_latest_first(board: Board, job: JobState) -> Iterator[Firing]:
    schedule, until = job.definition.schedule, board.now
    while schedule and (firing := schedule.last_until(until)) and firing.at > job.cursor:
        yield firing
        until = firing.at - _JUST_BEFORE


def _record_if_excluded(board: Board, job: JobState, firing: Firing) -> bool:
    if reason := excluded(job, firing):
        record = lifecycle.new_run(board, job, Origin.EXCLUDED, firing.at, firing.run_date)
        lifecycle.record_skipped(board, record, reason)
    return bool(reason)


def _record_missed(board: Board, job: JobState, until: Instant) -> None:
    schedule = job.definition.schedule
    last = schedule.last_until(until) if schedule else None
    if schedule is None or last is None or job.next_at is None or last.at < job.next_at:
        return
    record = lifecycle.new_run(board, job, Origin.MISSED, last.at, last.run_date)
    record.count = schedule.count(job.cursor, last.at)
    if record.count == 1:
        job.lapse = f"missed its trigger of {_clock(job, last.at)}, noticed {span(board.now - last.at)} late"
    else:
        job.lapse = f"missed {record.count} triggers, {_clock(job, job.next_at)} to {_clock(job, last.at)}"
    lifecycle.record_skipped(board, record, job.lapse)
    incidents.of_timing(board, record, "MISSED", job.lapse)


def _open(board: Board, job: JobState, firing: Firing) -> None:
    # A run that hangs, or a hold, costs one trigger after another. The first is news enough.
    working, earlier = job.working, job.lapse or ""
    if (
        working
        and working.started_at is not None
        and not working.outranks_triggers
        and job.definition.on_overlap == "skip"
    ):
        record = lifecycle.new_run(board, job, Origin.OVERLAPPED, firing.at, firing.run_date)
        job.lapse = (
            f"overlap: its trigger of {_clock(job, firing.at)} was skipped, as the last run was at work"
        )
        lifecycle.record_skipped(board, record, job.lapse)
        if not earlier.startswith("overlap"):
            incidents.of_timing(board, record, "OVERLAPPED", job.lapse)
        return
    unstarted = [run for run in job.open_runs() if run.started_at is None and not run.outranks_triggers]
    if unstarted and _waits_for_work_upstream(board, unstarted[0]):
        del unstarted[0]
    # The last goes first, so that none of them gets its turn on the way out.
    for run in reversed(unstarted):
        lifecycle.replace(board, run)
    run = lifecycle.new_run(board, job, Origin.TRIGGER, firing.at, firing.run_date)
    lifecycle.open_run(board, run, "triggered")
    if unstarted:
        job.lapse = f"replaced: its run of {_clock(job, unstarted[-1].scheduled_at)} never started"
        if not earlier.startswith("replaced"):
            incidents.of_timing(board, unstarted[-1], "REPLACED", unstarted[-1].reason)


def _waits_for_work_upstream(board: Board, run: Run) -> bool:
    if run.phase is not Phase.WAITING or run.admitted:
        return False
    at_work = ((board.jobs[name].working, pairing) for name, pairing in run.pairings.items())
    return any(working and working.id == pairing.run_id for working, pairing in at_work)


def _clock(job: JobState, instant: Instant) -> str:
    return clock(instant, job.definition.days.zone)
