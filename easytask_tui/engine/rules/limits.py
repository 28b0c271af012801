"""What a task run must have room in before it starts: slots, pools and holds."""

from sys import maxsize

from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.states import LIVE
from easytask_tui.engine.model import holds
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.slots import Limit
from easytask_tui.engine.model.waits import Resource
from easytask_tui.engine.rules import file_runs, task_runs


def limits_on(board: Board, task: TaskRun) -> list[Limit]:
    if task.bypassed:
        return []
    limits = _usual_limits(board, task)
    if (task.frozen and task.run.file) or task_runs.why_delayed(board, task):
        limits.insert(0, Limit((Resource.FREEZE, str(task.id)), 0))
    return limits + file_runs.limits_on(board, task) if task.run.file else limits


def _usual_limits(board: Board, task: TaskRun) -> list[Limit]:
    job, definition, policy = board.job_of(task.run).definition, board.definition_of(task), board.policy
    limits = [Limit((Resource.OWN_ATTEMPT, task.full_name), 1)]
    if policy.only is not None and job.name not in policy.only:
        limits.append(Limit((Resource.SCHEDULER, job.name), 0))
    for hold in holds_on(board, task):
        limits.append(Limit((Resource.HOLD, hold.scope), 0))
    # An attempt that is running keeps its slots, though a refresh has given its task items since.
    is_live = task.state in LIVE
    starts_items = definition.for_each is not None and task.item is None and not is_live
    if definition.wait_for or not definition.cmd or starts_items:
        return limits
    slots = []
    for name in sorted(definition.pool):
        if size := policy.pools.get(name):  # a run may have opened with a pool that has since gone, or shrunk
            slots.append(Limit((Resource.POOL, name), size, min(definition.pool[name], size)))
    if definition.max_parallel:
        slots.append(Limit((Resource.MEMBER, definition.full_name), definition.max_parallel))
    if job.max_parallel:
        slots.append(Limit((Resource.GROUP, job.name), job.max_parallel))
    # Each host has slots of its own, so that one that is away or slow holds up no other.
    host = policy.host_for(task.attempt.queue if task.attempt and is_live else definition.run_on_host)
    slots.append(Limit((Resource.HOST, host), policy.slots_on(host)))
    # A forced task waits for no slot, and still takes one.
    return limits + ([each._replace(size=maxsize) for each in slots] if task.forced else slots)


def count_again(board: Board) -> None:
    """After a load. A live attempt counts as its new definition says, as it would after a restart."""
    for task in board.live.values():
        board.slots.give_back(task)
        board.slots.take(task, limits_on(board, task))
    board.slots.sort_again(board.priority_of)


def holds_on(board: Board, task: TaskRun) -> list[Hold]:
    if not board.holds:
        return []
    return holds_on_job(board, board.job_of(task.run), board.definition_of(task))


def holds_on_job(board: Board, job: JobState, task: Task | None) -> list[Hold]:
    """On the whole job; and, given one of its tasks, on that and on its host."""
    if not board.holds:
        return []
    scopes = [holds.on_target(job.name), holds.ALL]
    if task:
        host = (task.run_on_host or holds.HERE).casefold()
        hosts = [host, holds.HERE] if board.policy.is_here(host) else [host]
        scopes = [holds.on_target(task.full_name), scopes[0], *map(holds.on_host, hosts), holds.ALL]
    return [board.holds[scope] for scope in dict.fromkeys(scopes) if scope in board.holds]
