"""What events would start, found by playing them on an engine that is only a copy."""

import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date

from easytask_tui.config.placeholders import filled_so_far, name_facts
from easytask_tui.definitions.names import split_item
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain.phrases import file_name
from easytask_tui.engine.explain.wording import reason_of
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import ByOperator
from easytask_tui.engine.model.events import Answer, Event
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import HELD, Run, TaskRun
from easytask_tui.engine.model.waits import ForApproval, ForCall, ForHold, ForTasks
from easytask_tui.engine.simulate.simulation import Assumptions, Simulation

_A_YEAR = 366 * 86_400


@dataclass(frozen=True, slots=True)
class Effect:
    name: str
    does: str  # "starts", "stops", "waits", "undecided", or the state that it ends in
    at_once: bool  # else later, if every task succeeds and no other trigger or event comes
    run_date: date
    detail: str  # the command if it starts, else the reason
    has_run: bool = False  # before, for the same piece of work
    needs_approval: bool = False
    repeatable: bool = True
    team: str | None = None
    follows_its_wait: bool = False  # it is the command of a step whose `wait_for` is listed as a start too


@dataclass(frozen=True, slots=True)
class Preview:
    answers: list[Answer]
    effects: list[Effect]
    ran_on_the_old_result: list[str]  # and will not run again: what is stale, and handlers of a failure
    stale: list[str] = field(default_factory=list)
    own_teams: list[str] = field(default_factory=list)  # those of the targets


class _Describer:
    """Makes the effects."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._ran_earlier: dict[Run, set[str]] = {}
        self._waits: set[int] = set()  # the task runs whose `wait_for` has been described

    def start(self, launch: Launch, task: TaskRun | None, *, at_once: bool) -> Effect:
        # By now the simulation may have run it, so its own record cannot say whether it had run before.
        has_run = abs(launch.number) > 1 or (task is not None and self._ran_in_an_earlier_run(task))
        follows_its_wait = launch.run_id in self._waits
        if launch.awaited:
            self._waits.add(launch.run_id)
        return Effect(
            launch.full_name,
            "starts",
            at_once,
            launch.run_date,
            _command_of(launch),
            has_run=has_run,
            repeatable=launch.task.repeatable,
            team=launch.task.team,
            follows_its_wait=follows_its_wait,
        )

    def outcome(self, task: TaskRun, *, at_once: bool) -> Effect:
        does = task.state.name if task.state in FINISHED or task.state in HELD else "waits"
        return self.effect(task, does, reason_of(task), at_once=at_once)

    def effect(self, task: TaskRun, does: str, detail: str, *, at_once: bool) -> Effect:
        definition = self._board.whole_definition_of(task)
        return Effect(
            task.full_name,
            does,
            at_once,
            task.run.run_date,
            detail,
            has_run=task.ran_at is not None or self._ran_in_an_earlier_run(task),
            needs_approval=does == "waits" and bool(definition.approval) and not task.whole.approved,
            repeatable=definition.repeatable,
            team=definition.team,
        )

    def _ran_in_an_earlier_run(self, task: TaskRun) -> bool:
        """In one whose place its run has taken, as after a force or a backfill."""
        run = task.run
        if run.work == run.id:
            return False
        if run not in self._ran_earlier:
            same_work = self._board.history.find(
                RunSearch(run.job.name, due=(run.due_at, run.due_at), work=run.work)
            )
            steps = (step for each in same_work if each.id < run.id for step in each.task_runs())
            self._ran_earlier[run] = {step.full_name for step in steps if step.ran_at is not None}
        return task.full_name in self._ran_earlier[run]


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
    simulation = Simulation(engine, replace(assumptions, approves=False))

    answers = []
    was_stale = {task for run in board.history for task in run.members.stale.values()}
    for event in events:
        answers.append(answer := decide(event) if decide else engine.submit(event, board.now))
        if answer.accepted and answer.target:
            engine.serve_also(answer.target.partition("/")[0])
    changes = engine.changes
    moved = {entry.run_id for entry in changes.journal}
    settled = {
        task: task.state
        for task in changes.task_runs.values()
        if task.id in moved and task.state in FINISHED and task.is_listed
    }
    describe = _Describer(board)
    effects = [
        *_starts_and_stops(engine, describe),
        *(describe.outcome(task, at_once=True) for task in settled),
    ]
    handlers = _ran_after(changes.task_runs.values(), moved)
    touched = {*changes.runs.values(), *(task.run for task in changes.task_runs.values())}
    effects += _later(simulation, touched, settled, describe)
    acted_on = {answer.target.partition("/")[0] for answer in answers if answer.target}
    stale = _left_stale(simulation, was_stale, acted_on)
    return Preview(
        answers, effects, list(dict.fromkeys([*stale, *handlers])), stale, _teams_of(board, answers)
    )


def _teams_of(board: Board, answers: Iterable[Answer]) -> list[str]:
    teams = set()
    for answer in answers:
        name, _, member = split_item(answer.target or "")[0].partition("/")
        if job := board.jobs.get(name):
            teams.add(job.definition.tasks.get(member, job.definition).team)
    return sorted(filter(None, teams))


def _ran_after(changed: Iterable[TaskRun], moved: set[int | None]) -> list[str]:
    """The members that ran after one whose result the events have changed, and that they left as they were."""
    by_run: dict[Run, list[str]] = {}
    for task in changed:
        if task.id in moved and (task.forced or isinstance(task.cause, ByOperator)):
            by_run.setdefault(task.run, []).append(task.name)
    after = (
        run.tasks.get(name)
        for run, names in by_run.items()
        for name in sorted(run.job.with_downstream(names))
    )
    return [task.full_name for task in after if task and task.started_at and task.id not in moved]


def _left_stale(simulation: Simulation, was_stale: set[TaskRun], acted_on: set[str]) -> list[str]:
    """Once all that follows has run. Not a run that a newer one replaces. A group comes before its members."""
    names: list[str] = []
    for run in sorted(simulation.runs, key=lambda run: run.id):
        stale = [task.full_name for task in simulation.runs[run] if task.stale and task not in was_stale]
        if stale and simulation.engine.board.history.newest_of(run) is run:
            names += [run.job.name, *stale] if run.job.name not in acted_on else stale
    return list(dict.fromkeys(names))


def _starts_and_stops(engine: Engine, describe: _Describer) -> Iterator[Effect]:
    for instruction in engine.changes.instructions:
        task = engine.board.live.get(instruction.key)
        if isinstance(instruction, Launch):
            yield describe.start(instruction, task, at_once=True)
        elif task and task.attempt:
            yield describe.effect(task, "stops", task.attempt.cmd, at_once=True)


def _later(
    simulation: Simulation, touched: set[Run], settled: dict[TaskRun, State], describe: _Describer
) -> Iterator[Effect]:
    """What follows in the jobs that were touched, and in those downstream of them."""
    board = simulation.engine.board

    def led_to(job: JobState) -> list[JobState]:
        return [*board.dependents.get(job.name, ()), *filter(None, map(board.jobs.get, job.definition.calls))]

    reached = reachable(map(board.job_of, touched), led_to)
    decided = set(simulation.engine.changes.attempts)
    for _ in simulation.play(board.now + _A_YEAR):
        if not any(
            run.members.busy and _moves_by_itself(run)
            for job in reached
            for run in (*job.working, *job.alone.values())
        ):
            break
    names = {job.name for job in reached}
    by_id = {task.id: task for tasks in simulation.runs.values() for task in tasks}
    for launch in simulation.launches:
        if launch.key not in decided and launch.task.full_name.partition("/")[0] in names:
            yield describe.start(launch, by_id.get(launch.run_id), at_once=False)
    for run, tasks in simulation.runs.items():
        if run.job.name not in names:
            continue
        rest = [
            task
            for task in tasks
            if task.is_listed and task.started_at is None and settled.get(task) is not task.state
        ]
        unknown = {task.name for task in rest if task.state is State.REJECTED and task.may_resume}
        undecided = run.job.with_downstream(unknown)
        for task in rest:
            if task.name in undecided:
                yield describe.effect(
                    task, "undecided", "it depends on a value that is not published yet", at_once=False
                )
            else:
                yield describe.outcome(task, at_once=False)


def _moves_by_itself(run: Run) -> bool:
    """Not if all that is left is held, waits for approval, or is a sensor on a trigger yet to come."""
    busy = (
        each
        for task in run.members.busy.values()
        for each in (task.items.busy.values() if task.items and task.items.busy else [task])
    )
    return any(not isinstance(task.wait, ForHold | ForTasks | ForApproval | ForCall) for task in busy)


def _command_of(launch: Launch) -> str:
    task = launch.task
    facts = name_facts(task.name, task.tid)
    facts |= {f"E:{name}": shlex.quote(value) for name, value in launch.shown_variables.items()}
    facts |= {"E:EASYTASK_FILE": shlex.quote(file_name(launch.file))} if launch.file else {}
    command = f"(waits for {launch.awaited})" if launch.awaited else task.cmd
    return launch.masked(filled_so_far(command, facts))
