"""Why a row is in its state: from its expression, through what that names, to the root cause."""

from collections import deque
from dataclasses import dataclass, field
from datetime import date
from itertools import islice

from easytask_tui.definitions.states import LIVE, State
from easytask_tui.engine.explain import rows
from easytask_tui.engine.explain.phrases import clock, some
from easytask_tui.engine.explain.remedies import Remedy, remedy_for_run, remedy_for_task, remedy_without_a_run
from easytask_tui.engine.explain.tracing import (
    causes_of,
    condition_of,
    gate_of,
    rank_as_cause,
    run_by_id,
    task_run_if_single,
)
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.conditions import Condition, Part
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.rules import launching, sensors, upstream
from easytask_tui.engine.rules.triggering import excluded, firings

_STEPS_AT_EACH_END = 4
_OTHER_CAUSES_SHOWN = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    name: str
    state: State
    reason: str
    run_date: date | None = None
    run_id: int | None = None
    facts: list[str] = field(default_factory=list)  # the trigger, slot or upstream run that it waits for
    expression: list[Part] = field(default_factory=list)
    attempt_key: str | None = None
    exit_code: int | None = None
    remedy: Remedy | None = None


@dataclass(frozen=True, slots=True)
class Why:
    steps: list[Step]  # from what was asked about to its root cause
    left_out: int = 0  # from the middle of a long chain
    other_causes: list[Step] = field(default_factory=list)

    @property
    def root(self) -> Step:
        return self.steps[-1]


def explain(board: Board, name: str, run_date: date | None = None) -> Why:
    job_name, _, member = name.partition("/")
    job = board.jobs[job_name]
    today = job.definition.days.date_of(board.now)
    run = job.run_on(run_date) if run_date else job.alone.get(member) or rows.shown_run(job, today)
    if run is None:
        return _without_a_run(board, job, name, run_date)
    if member and run.tasks and member not in run.tasks:
        reason = f"it is not in the run of {run.run_date}, which opened before it was defined"
        return Why([Step(name=name, state=State.IDLE, reason=reason)])
    return _trace(board, run.tasks.get(member) or task_run_if_single(run))


def _trace(board: Board, start: Run | TaskRun) -> Why:
    """Breadth first, so that the chain shown is the shortest one to the gravest cause."""
    came_from: dict[Run | TaskRun, Run | TaskRun | None] = {start: None}
    roots, queue = [], deque([start])
    while queue:
        node = queue.popleft()
        causes = causes_of(board, node)
        if not causes:
            roots.append(node)
        for cause in causes:
            if cause not in came_from:
                came_from[cause] = node
                queue.append(cause)
    root, *others = sorted(roots or [start], key=rank_as_cause)
    chain = [root]
    while (previous := came_from[chain[-1]]) is not None:
        chain.append(previous)
    chain.reverse()
    left_out = max(0, len(chain) - 2 * _STEPS_AT_EACH_END)
    del chain[_STEPS_AT_EACH_END : _STEPS_AT_EACH_END + left_out]
    grave = (each for each in others if rank_as_cause(each) <= max(rank_as_cause(root), 1))
    return Why(
        [_step(board, node) for node in chain],
        left_out,
        [_step(board, node) for node in islice(grave, _OTHER_CAUSES_SHOWN)],
    )


def _step(board: Board, node: Run | TaskRun) -> Step:
    if isinstance(node, Run):
        gate = gate_of(node)
        return Step(
            name=node.job.name,
            state=node.state,
            reason=node.reason,
            run_date=node.run_date,
            run_id=node.id,
            facts=[*filter(None, [node.note]), *_pairing_facts(board, node, gate)],
            expression=gate.parts() if gate else [],
            remedy=remedy_for_run(board, node),
        )
    sensed = sensors.condition_of(board, node)
    condition = sensed if sensed and node.started_at is not None else condition_of(node)
    return Step(
        name=node.full_name,
        state=node.state,
        reason=node.reason,
        run_date=node.run.run_date,
        run_id=node.id,
        facts=[*filter(None, [node.note]), *_task_facts(board, node)],
        expression=condition.parts() if condition else [],
        attempt_key=node.attempt.key if node.attempt and node.started_at is not None else None,
        exit_code=node.attempt.exit_code if node.attempt and node.started_at is not None else None,
        remedy=remedy_for_task(board, node),
    )


def _pairing_facts(board: Board, run: Run, gate: Condition | None) -> list[str]:
    facts = []
    for name in islice(gate.lacking() if gate else (), _OTHER_CAUSES_SHOWN):
        pairing, job = run.pairings[name], board.jobs.get(name)
        if paired := run_by_id(board, name, pairing.run_id):
            facts.append(f"it stands on the run of {name} of {clock(paired.scheduled_at, run.job.days.zone)}")
        elif pairing.state is State.IDLE and job:
            facts.append(f"{name} has not run yet: {_what_starts(job)[0]}")
        elif job and (disabled := job.why_disabled()):
            facts.append(f"{name} is {disabled}")
        elif pairing.run_id is None:
            facts.append(
                f"{name} had no run in that day; `day_starts` or `lookback` would pair an earlier one"
            )
    return facts


def _task_facts(board: Board, task: TaskRun) -> list[str]:
    zone, attempt = task.run.job.days.zone, task.attempt
    if attempt and task in board.unheard:
        return [
            f"its worker on {attempt.queue}, {attempt.worker}, is silent; the command may still be running",
            "its result will arrive when the worker is back, and it is never started again on a guess",
            "to settle it sooner, find out on that host what became of it, and mark its status",
        ]
    if attempt and attempt.queue and task.state is State.TRIGGER:
        expiry = attempt.decided_at + sensors.definition_of(board, task).task_accept_expiry_time
        return [
            f"it needs `easytask worker --queues {attempt.queue}` running on that host",
            f"it is REJECTED unless one accepts it by {clock(expiry, zone)}",
        ]
    if task.wake_at is not None:
        return [f"it {'gives up' if task.state in LIVE else 'may start'} at {clock(task.wake_at, zone)}"]
    if task.ticket is not None and (limit := board.slots.in_the_way(launching.limits_on(board, task))):
        holders = [each.full_name for each in board.live.values() if board.slots.is_using(each, limit)]
        return [f"taken by {some(holders)}"] if holders else []
    return ["it counts as a success, under `ignore_failure`"] if task.ignored else []


def _without_a_run(board: Board, job: JobState, name: str, run_date: date | None) -> Why:
    if run_date:
        return Why([Step(name=name, state=State.IDLE, reason=f"it has no run of {run_date}")])
    row, today = board.rows[job.name][name], job.definition.days.date_of(board.now)
    facts = [*row.marks, *_what_starts(job)]
    if job.definition.schedule is None and job.definition.dependency and not job.definition.runs_on(today):
        facts.append(f"{today} is not one of its days")
    if job.latest:
        facts.append(f"its last run, of {job.latest.run_date}, was {job.latest.state.name}")
    view = upstream.view_of(board, job, today, board.now) if job.definition.schedule is None else None
    step = Step(
        name=name,
        state=row.state,
        reason=row.reason,
        facts=facts,
        expression=view.parts() if view else [],
        remedy=remedy_without_a_run(job, row, today),
    )
    runs = (board.jobs[each].run_on(today) for each in (view.lacking() if view else ()))
    if causes := sorted(filter(None, runs), key=rank_as_cause):
        further = _trace(board, causes[0])
        return Why([step, *further.steps], further.left_out, further.other_causes)
    return Why([step])


def _what_starts(job: JobState) -> list[str]:
    if disabled := job.why_disabled():
        return [f"{job.name} is {disabled}"]
    if job.definition.schedule is None or job.next_run_at is None:
        return [
            "it has no schedule, and runs "
            + ("when its dependency holds" if job.definition.dependency else "only when forced")
        ]
    zone = job.definition.days.zone
    facts = [f"its next trigger is at {clock(job.next_run_at, zone)} ({job.definition.schedule.describe()})"]
    first = next(firings(job, job.cursor))
    if reason := excluded(job, first):
        facts.append(f"that of {clock(first.at, zone)} will be skipped: {reason}")
    return facts
