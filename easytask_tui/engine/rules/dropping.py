"""The one place where owed work ends without having run. That is a problem, unless `is_excused`."""

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, ByOperator, Cause, Simple, undone_by
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import runs


def is_excused(run: Run) -> bool:
    """For a run that has ended as SKIPPED."""
    match run.cause:
        case Simple.OVERTAKEN | Simple.INACTIVE:  # it was frozen or disabled when it came due
            return True
        case ByOperator(Action.DISABLED):  # the answer counted it
            return True
        case Simple.MADE_INACTIVE:  # a file gets another run once its job is active again
            return run.file is not None and not run.forced
    return undone_by(run.cause) is None  # it was not due, or its file was rewritten


def drop(board: Board, run: Run, cause: Cause, state: State = State.SKIPPED) -> None:
    runs.close_unrun(board, run, state, cause)


def record(board: Board, run: Run, cause: Cause) -> None:
    """Notes a trigger or a file that opens nothing."""
    runs.add_record(board, run)
    board.move_run(run, State.SKIPPED, cause)


def drop_unstarted(board: Board, job: JobState, cause: Cause) -> list[Run]:
    unstarted = [run for run in job.open_runs() if run.started_at is None and not run.is_running]
    for run in unstarted:
        drop(board, run, cause)
    return unstarted
