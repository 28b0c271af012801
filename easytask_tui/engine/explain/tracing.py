"""What a run or a task run is waiting for, or was stopped by: one link of an explanation."""

from easytask_tui.definitions.states import BAD, FINISHED, LIVE, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.runs import HELD, Origin, Phase, Run, TaskRun
from easytask_tui.engine.rules import sensors
from easytask_tui.engine.rules.pairing import pair


def rank_as_cause(node: Run | TaskRun) -> int:
    """Lowest for the likeliest root cause: what ended badly, then what is held, then what is unfinished."""
    state = node.counts_as if isinstance(node, TaskRun) else node.state
    return 0 if state in BAD else 1 if state in HELD else 2 if state not in FINISHED else 3


def causes_of(board: Board, node: Run | TaskRun) -> list[Run | TaskRun]:
    return _causes_of_run(board, node) if isinstance(node, Run) else _causes_of_task(board, node)


def _causes_of_task(board: Board, task: TaskRun) -> list[Run | TaskRun]:
    run = task.run
    if task.state in LIVE:
        sensed = sensors.condition_of(board, task) if task.wake_at is not None else None
        return [
            found for name in (sensed.lacking() if sensed else ()) if (found := _sensed(board, run, name))
        ]
    if (task.state in FINISHED and not task.provisional) or task.frozen or task.ready_at is not None:
        return []
    if not run.admitted or run.phase is Phase.WAITING:
        return [run] if run.job.kind == "group" else _causes_of_run(board, run)
    condition = condition_of(task)
    named = [run.tasks[name] for name in (*task.awaits, *(condition.lacking() if condition else ()))]
    return [each for each in named if _matters(task.state, each.counts_as)]


def _matters(state: State, upstream_state: State) -> bool:
    if state is State.BLOCKED:
        return upstream_state in BAD
    return state in FINISHED or upstream_state not in FINISHED or upstream_state in BAD


def _causes_of_run(board: Board, run: Run) -> list[Run | TaskRun]:
    at_the_gate = not run.admitted and (run.provisional or run.phase is Phase.WAITING)
    if at_the_gate and (gate := gate_of(run)):
        paired = (run_by_id(board, name, run.pairings[name].run_id) for name in gate.lacking())
        return [each for each in paired if each and _matters(run.state, each.state)]
    if run.phase is Phase.WAITING:
        working = board.job_of(run).working
        return [task_run_if_single(working)] if working else []
    if run.state in (State.SUCCESS, State.SKIPPED, State.TERMINATED):
        return []
    own = (task for task in run.tasks.values() if not task.provisional or task.state is State.REJECTED)
    return [task for task in own if task.counts_as in BAD or task.is_busy or task.held_back]


def _sensed(board: Board, run: Run, full_name: str) -> Run | TaskRun | None:
    group, _, member = full_name.partition("/")
    paired = pair(board, run, board.jobs.get(group))
    return paired.tasks.get(member, paired) if isinstance(paired, Run) else None


def run_by_id(board: Board, job: str, run_id: int | None) -> Run | None:
    runs = (run for day in board.jobs[job].history.values() for run in day) if job in board.jobs else ()
    return next((run for run in runs if run.id == run_id), None)


def condition_of(task: TaskRun) -> Condition | None:
    run, expression = task.run, task.run.job.tasks[task.name].condition
    if expression is None or run.origin is Origin.ALONE:
        return None
    return Condition(expression, lambda name: run.tasks[name].seen)


def gate_of(run: Run) -> Condition | None:
    """Its dependency on other jobs."""
    dependency = run.job.dependency
    return (
        Condition(dependency, lambda name: run.pairings[name].seen) if dependency and run.pairings else None
    )


def task_run_if_single(run: Run) -> Run | TaskRun:
    """A single task's run says nothing that its task run does not."""
    return next(iter(run.tasks.values())) if run.job.kind == "task" and run.tasks else run
