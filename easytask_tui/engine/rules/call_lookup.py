"""Finding one end of a call from the other."""

from collections.abc import Iterator

from easytask_tui.definitions.catalogue import Job
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.runs import Run, TaskRun


def step_of(board: Board, called: Run) -> TaskRun | None:
    caller = called.caller
    run = caller and board.history.get(caller.run_id)
    return run.members.calling.get(caller.task_id) if caller and run else None


def steps_above(board: Board, run: Run) -> Iterator[TaskRun]:
    """The step that called it, the one that called that step's run, and so on."""
    while run.caller and (step := step_of(board, run)):
        yield step
        run = step.run


def path_to(board: Board, run: Run) -> list[str]:
    return [step.full_name for step in steps_above(board, run)]


def can_be_called_again(board: Board, run: Run) -> bool:
    """Whether each step that led to it is still known, and still defined."""
    steps = list(steps_above(board, run))
    is_whole = bool(steps) and steps[-1].run.caller is None
    jobs = ((step, board.job_of(step.run)) for step in steps)
    return is_whole and all(not job.removed and step.name in job.definition.tasks for step, job in jobs)


def called_by(board: Board, step: TaskRun) -> Run | None:
    """An operator may have forced a new run in the place of the one that it opened."""
    if (run := board.history.get(step.call.run_id if step.call else None)) is None:
        return None
    newest = board.history.newest_of(run)
    return newest if newest.caller == run.caller else run


def jobs_called_by(board: Board, job: Job) -> list[Job]:
    """However indirectly."""

    def called(caller: Job) -> list[Job]:
        return [board.jobs[name].definition for name in caller.calls if name in board.jobs]

    return reachable(called(job), called)
