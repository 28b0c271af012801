"""The one place where owed work ends without having run. That is a problem, unless `is_excused`."""

from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, ByOperator, Cause, Simple, undone_by
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run, Stage
from easytask_tui.engine.rules import runs, work


def is_excused(board: Board, run: Run) -> bool:
    """For a run that has ended as SKIPPED."""
    match run.cause:
        case Simple.INACTIVE:  # it was disabled when it came due
            return True
        case (
            Simple.OVERTAKEN
        ):  # it was frozen; but a freeze only delays a file, and is no decision to skip one
            return work.root_of(board, run).file is None
        case ByOperator(Action.DISABLED):  # the operator was told that it is cancelled
            return True
        case Simple.MADE_INACTIVE:  # a file gets another run once its job is active again
            return run.file is not None and not run.forced
    return undone_by(run.cause) is None  # it was not due, or its file was rewritten


def drop(board: Board, run: Run, cause: Cause, state: State = State.SKIPPED) -> None:
    all_have_results = all(task.state in FINISHED and not task.may_resume for task in run.tasks.values())
    if run.is_open and run.tasks and all_have_results:
        runs.close(board, run, *runs.result(run))  # each member was forced or marked, so nothing is owed
    else:
        runs.close_unrun(board, run, state, cause)


def record(board: Board, run: Run, cause: Cause) -> None:
    """Notes a trigger or a file that opens nothing."""
    runs.add_record(board, run)
    board.move_run(run, State.SKIPPED, cause)


def drop_unstarted(board: Board, job: JobState, cause: Cause) -> list[Run]:
    """A run that is under way goes on. A rerun that has not begun does not."""
    idle = (run for run in job.open_runs() if not run.is_running)
    unstarted = [run for run in idle if run.started_at is None or run.stage is not Stage.RUNNING]
    for run in unstarted:
        drop(board, run, cause)
    return unstarted
