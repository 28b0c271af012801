"""What events would set off, found by playing them on an engine that is only a copy."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date

from easytask_tui.config.placeholders import filled_so_far, run_facts
from easytask_tui.definitions.catalogue import FileWait
from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.events.target import find, resolved
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Event, Refused, Verb
from easytask_tui.engine.model.runs import HELD, Run, TaskRun
from easytask_tui.engine.rules import history
from easytask_tui.engine.rules.launching import holds_on
from easytask_tui.engine.simulate.simulation import Assumptions, Simulation

_A_YEAR = 366 * 86_400
_REPLACES_A_RESULT = (Verb.MODIFY_TASK_STATUS, Verb.FORCE_RUN_TASK)


@dataclass(frozen=True, slots=True)
class Effect:
    name: str
    does: str  # "starts", "stops", "waits", "undecided", or the state that it ends in
    at_once: bool  # else later, if every task succeeds and no other trigger or event comes
    run_date: date
    detail: str  # the command if it starts, else the reason


@dataclass(frozen=True, slots=True)
class Preview:
    answers: list[Answer]
    effects: list[Effect]
    ran_on_the_old_result: list[str]  # and will not run again


def preview(
    engine: Engine,
    events: Iterable[Event],
    assumptions: Assumptions,
    decide: Callable[[Event], Answer] | None = None,
) -> Preview:
    """`decide` applies an event to the engine, in place of `Engine.submit`."""
    board = engine.board
    board.policy = replace(board.policy, only=frozenset(board.jobs))  # so that no trigger fires
    engine.tick(board.now)
    engine.take_changes()
    simulation = Simulation(engine, assumptions)

    answers, stale = [], []
    for event in events:
        already_run = _already_run_after(engine, event)
        answers.append(answer := decide(event) if decide else engine.submit(event, board.now))
        if answer.accepted and answer.target:
            engine.serve_also(answer.target.partition("/")[0])
            stale += already_run
    changes = engine.changes
    moved = {entry.run_id for entry in changes.journal}
    settled = {
        task: task.state for task in changes.task_runs.values() if task.id in moved and task.state in FINISHED
    }
    effects = [*_orders(engine), *(_outcome(task, at_once=True) for task in settled)]
    touched = {*changes.runs.values(), *(task.run for task in changes.task_runs.values())}
    return Preview(answers, [*effects, *_later(simulation, touched, settled)], stale)


def _already_run_after(engine: Engine, event: Event) -> list[str]:
    if event.verb not in _REPLACES_A_RESULT or event.alone:
        return []
    try:
        target = find(engine.board, resolved(engine.board, event))
    except Refused:
        return []
    if target.member is None or target.run is None:
        return []
    after = target.run.job.with_downstream({target.member}) - {target.member}
    return [task.full_name for task in target.run.tasks.values() if task.name in after and task.started_at]


def _orders(engine: Engine) -> Iterator[Effect]:
    for instruction in engine.changes.instructions:
        if isinstance(instruction, Launch):
            yield _start(instruction, at_once=True)
        elif (task := engine.board.live.get(instruction.key)) and task.attempt:
            yield Effect(task.full_name, "stops", True, task.run.run_date, task.attempt.cmd)


def _later(simulation: Simulation, touched: set[Run], settled: dict[TaskRun, State]) -> Iterator[Effect]:
    """What follows in the jobs that were touched, and in those downstream of them."""
    board = simulation.engine.board
    reached = {
        each for job in set(map(board.job_of, touched)) for each in history.with_downstream(board, job)
    }
    decided = set(simulation.engine.changes.attempts)
    for _ in simulation.play(board.now + _A_YEAR):
        if not any(
            run and run.busy and _moves_by_itself(board, run)
            for job in reached
            for run in (job.working, *job.alone.values())
        ):
            break
    names = {job.name for job in reached}
    for launch in simulation.launches:
        if launch.key not in decided and launch.task.full_name.partition("/")[0] in names:
            yield _start(launch, at_once=False)
    for run, tasks in simulation.runs.items():
        rest = [task for task in tasks if task.started_at is None and settled.get(task) is not task.state]
        unknown = {task.name for task in rest if task.state is State.REJECTED and task.provisional}
        undecided = run.job.with_downstream(unknown)
        for task in rest if run.job.name in names else ():
            if task.name in undecided:
                yield Effect(task.full_name, "undecided", False, run.run_date, "it hangs on a value to come")
            else:
                yield _outcome(task, at_once=False)


def _moves_by_itself(board: Board, run: Run) -> bool:
    """Not if all that is left is held, or is a sensor on a trigger yet to come."""
    tasks = ((run.tasks[name], run.job.tasks[name].wait_for) for name in run.busy)
    return any(
        (
            isinstance(wait_for, FileWait | None)
            if task.state in LIVE
            else task.ticket is None or not holds_on(board, task)
        )
        for task, wait_for in tasks
    )


def _start(launch: Launch, *, at_once: bool) -> Effect:
    task = launch.task
    facts = run_facts(task.name, task.tid, launch.run_date, launch.scheduled)
    command = f"(waits for {task.wait_for.pattern})" if isinstance(task.wait_for, FileWait) else task.cmd
    return Effect(task.full_name, "starts", at_once, launch.run_date, filled_so_far(command, facts))


def _outcome(task: TaskRun, *, at_once: bool) -> Effect:
    does = task.state.name if task.state in FINISHED or task.state in HELD else "waits"
    return Effect(task.full_name, does, at_once, task.run.run_date, task.reason)
