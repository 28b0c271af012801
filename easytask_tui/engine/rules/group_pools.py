"""A group's `pool`. Its run takes the slots with its first step, and gives them back while it waits for other jobs."""

from collections.abc import Iterable
from itertools import takewhile

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.shares import Within, as_they_are
from easytask_tui.engine.model.waits import ForCall, ForItems, ForSlot, ForTasks, Resource
from easytask_tui.engine.rules import call_lookup


def holders(board: Board, run: Run) -> list[Run]:
    """The runs whose slots a step of this one uses: itself, and those that have called it."""
    chain = [run]
    if run.caller:
        waiting = takewhile(lambda step: isinstance(step.wait, ForCall), call_lookup.steps_above(board, run))
        chain += (step.run for step in waiting)
    return [each for each in chain if each.has_turn and board.job_of(each).definition.pool]


def shares_of(board: Board, run: Run) -> dict[str, Within]:
    """By pool."""
    found: dict[str, Within] = {}
    for holder in holders(board, run):
        job = board.job_of(holder).definition
        for name in job.pool:
            # Enough for any one step. Otherwise two runs could each hold too little, and wait for the other.
            amount = max(
                each.most_taken.get(name, 0) for each in (job, *call_lookup.jobs_called_by(board, job))
            )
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
    if not run.holds_pool:
        return
    for name, within in shares_of(board, run).items():
        if within[0][0] == run.id:
            board.slots.hold(name, (within[0], *as_they_are(within[1:])))


def release(board: Board, run: Run) -> None:
    if run.holds_pool:
        run.holds_pool = False
        board.slots.release(run.id)
        board.touch_run(run)


def release_if_waiting(board: Board, run: Run) -> None:
    """What it waits for may need the same slots."""
    if not (run.holds_pool or run.caller):
        return
    for holder in holders(board, run):
        if holder.holds_pool and _only_wait(board, holder.members.busy.values()):
            release(board, holder)


def _only_wait(board: Board, tasks: Iterable[TaskRun]) -> bool:
    return all(_waits_for_another_run(board, task) for task in tasks)


def _waits_for_another_run(board: Board, task: TaskRun) -> bool:
    match task.wait:
        case ForSlot(resource=resource):
            return resource in (Resource.PAST, Resource.MEMBER)
        case ForItems() if task.items and task.items.busy:
            return _only_wait(board, task.items.busy.values())
        case ForCall() if (called := call_lookup.called_by(board, task)) and called.is_open:
            busy = called.members.busy
            return not called.has_turn or bool(busy and _only_wait(board, busy.values()))
    return isinstance(task.wait, ForTasks)
