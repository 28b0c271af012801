"""After a takeover. A run's local steps hand each other files, which the new scheduler's machine may not have."""

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.slots import Limit
from easytask_tui.engine.model.waits import ForSlot, Resource


def limits_on(board: Board, task: TaskRun) -> list[Limit]:
    """For a step that is about to run a command."""
    run = task.run
    if run.place in (None, board.place) or board.place is None or board.policy.shared_folders or task.forced:
        return []
    is_the_only_step = len(run.tasks) == 1 and task.item is None
    if is_the_only_step or not board.policy.is_here(board.definition_of(task).run_on_host):
        return []
    return [Limit((Resource.PLACE, str(run.place)), 0)]


def note_local_start(board: Board, task: TaskRun) -> None:
    """If an operator has forced it here, the rest of its run follows."""
    run = task.run
    if run.place != board.place:
        if run.place:
            board.slots.look_again((Resource.PLACE, run.place))
        run.place = board.place
        board.touch_run(run)


def waiting(board: Board) -> list[TaskRun]:
    board.began_elsewhere = {
        task
        for task in board.began_elsewhere
        if isinstance(task.wait, ForSlot) and task.wait.resource is Resource.PLACE
    }
    return sorted(board.began_elsewhere, key=lambda task: task.id)
