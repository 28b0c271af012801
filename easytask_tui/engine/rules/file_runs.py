"""What keeps the run of a file from starting. It is never dropped for any of these: it waits."""

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.slots import Limit
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import ForHold, Queued, Resource
from easytask_tui.engine.rules import task_runs
from easytask_tui.schedule.calendars import why_excluded

_MINUTE = 60


def limits_on(board: Board, task: TaskRun) -> list[Limit]:
    run, limits = task.run, []
    if run.started_at is None:
        if not (run.forced or task.forced) and _why_not_now(board, board.job_of(run)):
            limits.append(Limit((Resource.CALENDAR, str(task.id)), 0))
        if board.scans_files and not (run.progress.file_is_there or (run.file and run.file.is_line)):
            limits.append(Limit((Resource.FILE, str(run.id)), 0))
    return limits


def note_stopped(board: Board, task: TaskRun, limit: Limit) -> None:
    """For a task run that has just been stopped by a limit."""
    assert isinstance(task.wait, Queued)
    run, resource = task.run, limit.key[0]
    if resource in (Resource.HOLD, Resource.FREEZE, Resource.CALENDAR):
        run.progress.file_is_there = False
    if resource is Resource.FILE:
        board.to_scan[run] = None
    elif resource is Resource.CALENDAR:
        task_runs.wait(
            board, task, ForHold(task.wait.since, f"queued: {_why_not_now(board, board.job_of(run))}")
        )
        board.timers.add((board.now // _MINUTE + 1) * _MINUTE, Due.SCAN, run.id)


def _why_not_now(board: Board, job: JobState) -> str | None:
    definition, today = job.definition, board.today(job)
    if not definition.runs_on(today):
        return f"{today} is not one of its days"
    return why_excluded(definition.calendars, board.now, today, definition.days.zone)
