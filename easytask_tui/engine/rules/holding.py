"""A group's `pool`. Its run takes the slots with its first step, and gives them back while it waits for other jobs."""

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.shares import Within, as_they_are
from easytask_tui.engine.model.waits import ForSlot, ForTasks, Resource


def holders(board: Board, run: Run) -> list[Run]:
    """The runs whose slots a step of this one uses."""
    return [run] if run.has_turn and board.job_of(run).definition.pool else []


def shares_of(board: Board, run: Run) -> dict[str, Within]:
    """By pool."""
    found: dict[str, Within] = {}
    for holder in holders(board, run):
        for name, amount in board.job_of(holder).definition.pool.items():
            if size := board.policy.pools.get(name):
                found[name] = (*found.get(name, ()), (holder.id, min(amount, size)))
    return found


def note_as_held(board: Board, run: Run) -> None:
    for holder in holders(board, run):
        if not holder.holds_pool:
            holder.holds_pool = True
            board.touch_run(holder)


def take_again(board: Board, run: Run) -> None:
    """After a restart or a refresh."""
    board.slots.release(run.id)
    for name, within in shares_of(board, run).items() if run.holds_pool else ():
        if within[0][0] == run.id:
            board.slots.hold(name, (within[0], *as_they_are(within[1:])))


def release(board: Board, run: Run) -> None:
    if run.holds_pool:
        run.holds_pool = False
        board.slots.release(run.id)
        board.touch_run(run)


def release_if_waiting(board: Board, run: Run) -> None:
    """What it waits for may need the same slots."""
    if run.holds_pool and all(map(_waits_for_another_run, run.members.busy.values())):
        release(board, run)


def _waits_for_another_run(task: TaskRun) -> bool:
    wait = task.wait
    return isinstance(wait, ForTasks) or (isinstance(wait, ForSlot) and wait.resource is Resource.PAST)
