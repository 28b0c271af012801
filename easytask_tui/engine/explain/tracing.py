"""What a run or a task run is waiting for, or was stopped by: one link of an explanation."""

from typing import TypeAlias

from easytask_tui.definitions.states import BAD, FINISHED, LIVE, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import (
    ByOperator,
    Called,
    GaveUp,
    ItemsEnded,
    NeedsPrevious,
    NotANumber,
    NoValue,
)
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.runs import HELD, Run, Stage, TaskRun, was_not_due
from easytask_tui.engine.model.waits import ForCall, ForItems, ForMember, ForTasks, ForTurn
from easytask_tui.engine.rules import call_lookup, limits, past, sensors, task_runs, upstreams

Node: TypeAlias = Run | TaskRun


def rank_as_cause(node: Node) -> int:
    """Lowest for the likeliest root cause: what failed or was not done, then what is held, then unfinished."""
    if _needs_repair(node):
        return 0
    if node.state in HELD:
        return 1
    return 3 if node.state in FINISHED else 2


def _needs_repair(node: Node) -> bool:
    return (node.counts_as if isinstance(node, TaskRun) else node.state) in BAD or node.undone is not None


def causes_of(board: Board, node: Node) -> list[Node]:
    if newer := _replacing(board, node):
        return [task_run_if_single(newer)]
    return _causes_of_run(board, node) if isinstance(node, Run) else _causes_of_task(board, node)


def _replacing(board: Board, node: Node) -> Run | None:
    """The run that has taken over its work, if that is not done. To repair the old one would do it twice."""
    run, is_stale = (node.run, node.stale) if isinstance(node, TaskRun) else (node, node.is_stale)
    newest = board.history.newest_of(run)
    if newest is run or run.is_open or not (is_stale or _needs_repair(node)):
        return None
    return newest if newest.needs_attention or newest.undone else None


def _causes_of_task(board: Board, task: TaskRun) -> list[Node]:
    run = task.run
    has_given_up = isinstance(task.cause, GaveUp) and task.counts_as in BAD
    if isinstance(task.wait, ForTasks) or has_given_up:
        sensed = filter(
            None, (_sensed(board, run, name) for name in sensors.condition_of(board, task).lacking())
        )
        if has_given_up:
            return list(filter(_needs_repair, sensed))
        return [each for each in sensed if task.is_sensing or _matters(task.state, each)]
    if isinstance(task.cause, NeedsPrevious):
        needs = past.in_the_way(board, task)
        previous = board.history.get(needs.run_id) if needs else None
        return [previous.tasks.get(task.name, previous)] if previous else []
    if task.is_busy and task.state not in LIVE and (earlier := limits.awaited_in_the_past(board, task)):
        return [earlier]
    if isinstance(task.wait, ForItems) or isinstance(task.cause, ItemsEnded):
        items = task.listed()
        found: list[Node] = [item for item in items if item.state in BAD or item.state in LIVE]
        return found or [item for item in items if item.state not in FINISHED]
    has_its_result = isinstance(task.cause, Called) and task.cause.state in BAD
    if (has_its_result or isinstance(task.wait, ForCall)) and (called := call_lookup.called_by(board, task)):
        return [task_run_if_single(called)] if called.is_open or called.state in BAD else []
    if isinstance(task.wait, ForMember):
        return [task.whole]
    if task.wait is None or task.frozen or task.is_busy or task.needs_a_force:
        return []
    if not run.is_admitted or isinstance(task.wait, ForTurn):
        return [run] if run.job.kind == "group" else _causes_of_run(board, run)
    condition = task_runs.condition_of(task)
    named = [run.tasks[name] for name in (condition.lacking() if condition else ())]
    if isinstance(task.cause, NoValue | NotANumber):  # a member that ended well is no cause to show
        return list(filter(_needs_repair, named))
    return [each for each in named if _matters(task.state, each)]


def _matters(state: State, upstream: Node) -> bool:
    if state is State.BLOCKED:
        return _needs_repair(upstream)
    return state in FINISHED or upstream.state not in FINISHED or _needs_repair(upstream)


def _causes_of_run(board: Board, run: Run) -> list[Node]:
    if run.is_stale and was_not_due(run):
        return []
    waits_for_other_groups = run.stage in (Stage.NEEDS, Stage.UNMET)
    if waits_for_other_groups and (gate := upstreams.gate_of(board, run)):
        linked = (_sensed(board, run, name) for name in gate.lacking())
        return [each for each in linked if each and _matters(run.state, each)]
    if run.is_open and not run.has_turn:
        return list(map(task_run_if_single, board.job_of(run).to_wait_for(run)))
    if run.state in (State.SUCCESS, State.SKIPPED, State.TERMINATED):
        return []
    tasks = run.tasks.values()
    own = (task for task in tasks if task.state is not State.BLOCKED and not task.ignored)
    found: list[Node] = [task for task in own if task.state in BAD or task.is_busy or task.needs_a_force]
    if isinstance(run.cause, ByOperator) and run.state is State.FAILED:  # the mark is cause enough
        return found
    return found or [*(task for task in tasks if task.state is State.BLOCKED), *run.members.not_run.values()]


def behind(board: Board, link: Link | None) -> Run | None:
    """The linked run. If there is none, the run further up that it waits for or is blocked by."""
    run = board.history.get(link.upstream_run_id) if link else None
    return run and board.history.newest_of(run)


def _sensed(board: Board, run: Run, full_name: str) -> Node | None:
    job, _, member = full_name.partition("/")
    upstream = behind(board, sensors.link_for(board, run, full_name) if job in run.links else None)
    if upstream is None:
        return None
    if upstream.job.name != job and not _needs_repair(upstream):  # a follower in between may name a member
        followed = (task for task in upstream.tasks.values() if task.full_name in board.followed)
        return next(filter(_needs_repair, followed), task_run_if_single(upstream))
    return upstream.tasks.get(member if upstream.job.name == job else "") or task_run_if_single(upstream)


def task_run_if_single(run: Run) -> Node:
    """A single task's run says nothing that its task run does not."""
    return next(iter(run.tasks.values())) if run.is_of_one_task and run.tasks else run
