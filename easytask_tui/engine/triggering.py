"""What becomes of a trigger: a run, or a record of why there was none."""

from easytask_tui.engine import lifecycle
from easytask_tui.engine.board import Board
from easytask_tui.engine.jobs import JobState
from easytask_tui.engine.runs import Origin, Phase, Run
from easytask_tui.engine.timers import Due
from easytask_tui.engine.wording import clock, span
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.triggers import Firing

_JUST_BEFORE = 0.001


def arm(board: Board, job: JobState) -> None:
    """Sets the timer for a job's next trigger."""
    schedule = None if job.removed or job.why_disabled() else job.job.schedule
    firing = schedule.next_after(job.cursor) if schedule else None
    next_at = firing.at if firing else None
    if next_at is not None and next_at != job.next_at and board.policy.only is None:
        board.timers.add(next_at, Due.TRIGGER, job)
    job.next_at = next_at


def restart_schedule(board: Board, job: JobState) -> None:
    """Nothing fires for a time before its schedule was loaded or enabled."""
    job.since = job.cursor = max(job.cursor, board.now)
    arm(board, job)
    board.touch_job(job)


def fire(board: Board, job: JobState) -> None:
    """Deals with every trigger of a job that is due."""
    schedule = job.job.schedule
    assert schedule
    latest = schedule.last_until(board.now)
    assert latest
    in_time = board.now - latest.at <= board.policy.grace
    last_missed = schedule.last_until(latest.at - _JUST_BEFORE) if in_time else latest
    _record_missed(board, job, last_missed)
    if in_time:
        _open(board, job, latest)
    job.cursor = latest.at
    arm(board, job)
    board.touch_job(job, members=False)


def _record_missed(board: Board, job: JobState, last: Firing | None) -> None:
    schedule = job.job.schedule
    if schedule is None or last is None or job.next_at is None or last.at < job.next_at:
        return
    record = lifecycle.new_run(board, job, Origin.MISSED, last.at, last.run_date)
    record.count = schedule.count(job.cursor, last.at)
    if record.count == 1:
        job.lapse = f"missed its trigger of {_clock(job, last.at)}, noticed {span(board.now - last.at)} late"
    else:
        job.lapse = f"missed {record.count} triggers, {_clock(job, job.next_at)} to {_clock(job, last.at)}"
    lifecycle.record_skipped(board, record, job.lapse)


def _open(board: Board, job: JobState, firing: Firing) -> None:
    working = job.working
    if working and working.started_at is not None and not working.by_operator:
        record = lifecycle.new_run(board, job, Origin.OVERLAPPED, firing.at, firing.run_date)
        job.lapse = (
            f"overlap: its trigger of {_clock(job, firing.at)} was skipped, as the last run was at work"
        )
        lifecycle.record_skipped(board, record, job.lapse)
        return
    unstarted = [run for run in job.open_runs() if run.started_at is None and not run.by_operator]
    if unstarted and _waits_for_work_upstream(board, unstarted[0]):
        del unstarted[0]
    # The last goes first, so that none of them gets its turn on the way out.
    for run in reversed(unstarted):
        lifecycle.replace(board, run)
    run = lifecycle.new_run(board, job, Origin.TRIGGER, firing.at, firing.run_date)
    lifecycle.open_run(board, run, "triggered")
    if unstarted:
        job.lapse = f"replaced: its run of {_clock(job, unstarted[-1].scheduled_at)} never started"


def _waits_for_work_upstream(board: Board, run: Run) -> bool:
    if run.phase is not Phase.WAITING or run.admitted:
        return False
    at_work = ((board.jobs[name].working, pairing) for name, pairing in run.pairings.items())
    return any(working and working.id == pairing.run_id for working, pairing in at_work)


def _clock(job: JobState, instant: Instant) -> str:
    return clock(instant, job.job.days.zone)
