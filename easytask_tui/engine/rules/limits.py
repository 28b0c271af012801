"""What a task run must have room in before it starts: slots, pools and holds.

Each is a `Limit`, with a key and a size, and `Slots` starts the task run once all have room. Whatever simply stops it,
such as a hold, is a limit of size 0.
"""

from collections.abc import Container, Mapping
from sys import maxsize

from easytask_tui.definitions.catalogue import Task, expression_in
from easytask_tui.definitions.states import LIVE
from easytask_tui.engine.model import holds
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.slots import Limit
from easytask_tui.engine.model.waits import ForTasks, Resource
from easytask_tui.engine.rules import call_lookup, file_runs, group_pools, past, places, task_runs, watermarks


def limits_on(board: Board, task: TaskRun) -> list[Limit]:
    if task.bypassed:
        return []
    limits = _usual_limits(board, task)
    if (task.frozen and task.run.outlasts_a_freeze) or task_runs.why_delayed(board, task):
        limits.insert(0, Limit((Resource.FREEZE, str(task.id)), 0))
    if task.run.file:
        limits += file_runs.limits_on(board, task)
    return limits


def _usual_limits(board: Board, task: TaskRun) -> list[Limit]:
    job, definition, policy = board.job_of(task.run).definition, board.definition_of(task), board.policy
    run = task.run
    of_lane, turns = (f" in {lane[0]}", lane[1]) if (lane := run.lane) else ("", job.max_runs)
    limits = [Limit((Resource.OWN_ATTEMPT, task.full_name + of_lane), turns)]
    may_run_beside_others = (
        job.max_runs > 1 or lane or task.whole.forced or task.forced or board.job_of(run).batches
    )
    if may_run_beside_others:
        limits.append(Limit((Resource.OWN_ATTEMPT, f"{task.full_name} {run.work}"), 1))
    is_live = task.state in LIVE
    if len(board.job_of(run).working) > 1 and not is_live and (earlier := awaited_in_the_past(board, task)):
        limits.append(Limit((Resource.PAST, f"{earlier.run.id} {earlier.name}"), 0))
    if policy.only is not None and job.name not in policy.only and not _is_called_by(board, run, policy.only):
        limits.append(Limit((Resource.SCHEDULER, job.name), 0))
    for hold in holds_on(board, task):
        limits.append(Limit((Resource.HOLD, hold.scope), 0))
    # An attempt that is running keeps its slots, though a refresh has given its task items since.
    starts_items = definition.for_each is not None and task.item is None and not is_live
    waits_for_a_job = isinstance(task.wait, ForTasks) if is_live else expression_in(definition.wait_for)
    if waits_for_a_job:
        return limits
    runs_a_command = bool(definition.cmd) and not (definition.wait_for or starts_items)
    if runs_a_command and task.run.place and not (is_live or definition.call):
        limits += places.limits_on(board, task)
    slots = _pools(board, task, definition.pool if runs_a_command else {})
    if runs_a_command:
        slots += _other_slots(board, task, definition)
    # A forced task waits for no slot, and still takes one.
    return limits + ([each._replace(size=maxsize) for each in slots] if task.forced else slots)


def _is_called_by(board: Board, run: Run, jobs: Container[str]) -> bool:
    return any(step.run.job.name in jobs for step in call_lookup.steps_above(board, run))


def awaited_in_the_past(board: Board, task: TaskRun) -> TaskRun | None:
    """A task run that has to end first, in an earlier run that is running beside its own."""
    earlier = past.still_running(board, task)
    return earlier.tasks[task.name] if earlier else watermarks.still_to_publish(board, task)


def _pools(board: Board, task: TaskRun, own: Mapping[str, int]) -> list[Limit]:
    limits, shares = [], group_pools.shares_of(board, task.run)
    for name in sorted({*own, *shares}):
        # A run may have opened with a pool that has since gone, or shrunk.
        if size := board.policy.pools.get(name):
            limits.append(
                Limit((Resource.POOL, name), size, min(own.get(name, 0), size), shares.get(name, ()))
            )
    return limits


def _other_slots(board: Board, task: TaskRun, definition: Task) -> list[Limit]:
    job, policy, slots = board.job_of(task.run).definition, board.policy, []
    of_run = f" {task.run.id}" if job.max_runs > 1 or task.run.lane else ""
    if definition.max_parallel:
        slots.append(Limit((Resource.MEMBER, definition.full_name + of_run), definition.max_parallel))
    if definition.call:
        return slots
    if job.max_parallel:
        slots.append(Limit((Resource.GROUP, job.name + of_run), job.max_parallel))
    # Each host has slots of its own, so that one that is away or slow holds up no other.
    host = policy.host_for(
        task.attempt.queue if task.attempt and task.state in LIVE else definition.run_on_host
    )
    return [*slots, Limit((Resource.HOST, host), policy.slots_on(host))]


def take(board: Board, task: TaskRun) -> None:
    limits = limits_on(board, task)
    board.slots.take(task, limits)
    if any(limit.within for limit in limits):
        group_pools.note_as_held(board, task.run)


def count_again(board: Board) -> None:
    """After a load. A live attempt counts as its new definition says, as it would after a restart."""
    for run in (run for job in board.jobs.values() for run in job.working if run.holds_pool):
        group_pools.take_again(board, run)
    for task in board.live.values():
        board.slots.give_back(task)
        take(board, task)
    board.slots.sort_again(board.priority_of)


def holds_on(board: Board, task: TaskRun) -> list[Hold]:
    if not board.holds:
        return []
    return holds_on_job(board, board.job_of(task.run), board.definition_of(task))


def holds_on_job(board: Board, job: JobState, task: Task | None) -> list[Hold]:
    scopes = _scopes_over(board, job, task) if board.holds else ()
    return [board.holds[scope] for scope in scopes if scope in board.holds]


def windows_ahead(board: Board, job: JobState, task: Task | None) -> list[Hold]:
    """The earliest first."""
    ahead = [hold for hold in board.holds_set.values() if hold.since > board.now]
    scopes = _scopes_over(board, job, task) if ahead else ()
    return sorted((hold for hold in ahead if hold.scope in scopes), key=lambda hold: hold.since)


def _scopes_over(board: Board, job: JobState, task: Task | None) -> list[str]:
    """The whole job; and, given one of its tasks, that and its host."""
    scopes = [holds.on_target(job.name), holds.ALL]
    if task:
        host = (task.run_on_host or holds.HERE).casefold()
        hosts = [host, holds.HERE] if board.policy.is_here(host) else [host]
        on_hosts = () if task.call else map(holds.on_host, hosts)
        scopes = [holds.on_target(task.full_name), scopes[0], *on_hosts, holds.ALL]
    return list(dict.fromkeys(scopes))
