"""Why a row is in its state: from its expression, through what that names, to the root cause."""

from collections import deque
from dataclasses import dataclass, field
from datetime import date
from itertools import islice

from easytask_tui.definitions.states import BAD, FINISHED, LIVE, State
from easytask_tui.engine import launching, rows, sensors, upstream
from easytask_tui.engine.board import Board
from easytask_tui.engine.conditions import Condition, Part
from easytask_tui.engine.events import Verb
from easytask_tui.engine.jobs import JobState
from easytask_tui.engine.pairing import pair
from easytask_tui.engine.runs import HELD, Origin, Phase, Run, TaskRun
from easytask_tui.engine.triggering import excluded, firings
from easytask_tui.engine.wording import clock, some

_STEPS_AT_EACH_END = 4
_OTHER_CAUSES_SHOWN = 20


@dataclass(frozen=True, slots=True)
class Remedy:
    verb: Verb
    target: str | None
    words: str  # what it would do
    options: dict[str, str | bool] = field(default_factory=dict)  # as `POST /events` takes them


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
    run = (
        job.run_on(run_date) if run_date else job.alone.get(member) or rows.shown_run(job, _today(board, job))
    )
    if run is None:
        return _without_a_run(board, job, name, run_date)
    if member and run.tasks and member not in run.tasks:
        reason = f"it is not in the run of {run.run_date}, which opened before it was defined"
        return Why([Step(name=name, state=State.IDLE, reason=reason)])
    return _trace(board, run.tasks.get(member) or _speaker(run))


def _today(board: Board, job: JobState) -> date:
    return job.job.days.date_of(board.now)


def _speaker(run: Run) -> Run | TaskRun:
    """A single task's run says nothing that its task run does not."""
    return next(iter(run.tasks.values())) if run.job.kind == "task" and run.tasks else run


def _trace(board: Board, start: Run | TaskRun) -> Why:
    """Breadth first, so that the chain shown is the shortest one to the gravest cause."""
    came_from: dict[Run | TaskRun, Run | TaskRun | None] = {start: None}
    roots, queue = [], deque([start])
    while queue:
        node = queue.popleft()
        causes = _causes(board, node)
        if not causes:
            roots.append(node)
        for cause in causes:
            if cause not in came_from:
                came_from[cause] = node
                queue.append(cause)
    root, *others = sorted(roots or [start], key=_gravity)
    chain = [root]
    while (previous := came_from[chain[-1]]) is not None:
        chain.append(previous)
    chain.reverse()
    left_out = max(0, len(chain) - 2 * _STEPS_AT_EACH_END)
    del chain[_STEPS_AT_EACH_END : _STEPS_AT_EACH_END + left_out]
    grave = (each for each in others if _gravity(each) <= max(_gravity(root), 1))
    return Why(
        [_step(board, node) for node in chain],
        left_out,
        [_step(board, node) for node in islice(grave, _OTHER_CAUSES_SHOWN)],
    )


def _gravity(node: Run | TaskRun) -> int:
    state = node.counts_as if isinstance(node, TaskRun) else node.state
    return 0 if state in BAD else 1 if state in HELD else 2 if state not in FINISHED else 3


def _causes(board: Board, node: Run | TaskRun) -> list[Run | TaskRun]:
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
    condition = _condition_of(task)
    named = [run.tasks[name] for name in (*task.awaits, *(condition.lacking() if condition else ()))]
    return [each for each in named if _matters(task.state, each.counts_as)]


def _matters(state: State, upstream_state: State) -> bool:
    if state is State.BLOCKED:
        return upstream_state in BAD
    return state in FINISHED or upstream_state not in FINISHED or upstream_state in BAD


def _causes_of_run(board: Board, run: Run) -> list[Run | TaskRun]:
    at_the_gate = not run.admitted and (run.provisional or run.phase is Phase.WAITING)
    if at_the_gate and (gate := _gate_of(run)):
        paired = (_by_id(board, name, run.pairings[name].run_id) for name in gate.lacking())
        return [each for each in paired if each and _matters(run.state, each.state)]
    if run.phase is Phase.WAITING:
        working = board.job_of(run).working
        return [_speaker(working)] if working else []
    if run.state in (State.SUCCESS, State.SKIPPED, State.TERMINATED):
        return []
    own = (task for task in run.tasks.values() if not task.provisional or task.state is State.REJECTED)
    return [task for task in own if task.counts_as in BAD or task.is_busy or task.held_back]


def _sensed(board: Board, run: Run, full_name: str) -> Run | TaskRun | None:
    group, _, member = full_name.partition("/")
    paired = pair(board, run, board.jobs.get(group))
    return paired.tasks.get(member, paired) if isinstance(paired, Run) else None


def _by_id(board: Board, job: str, run_id: int | None) -> Run | None:
    runs = (run for day in board.jobs[job].history.values() for run in day) if job in board.jobs else ()
    return next((run for run in runs if run.id == run_id), None)


def _condition_of(task: TaskRun) -> Condition | None:
    run, expression = task.run, task.run.job.tasks[task.name].condition
    if expression is None or run.origin is Origin.ALONE:
        return None
    return Condition(expression, lambda name: run.tasks[name].seen)


def _gate_of(run: Run) -> Condition | None:
    dependency = run.job.dependency
    return (
        Condition(dependency, lambda name: run.pairings[name].seen) if dependency and run.pairings else None
    )


def _step(board: Board, node: Run | TaskRun) -> Step:
    if isinstance(node, Run):
        gate = _gate_of(node)
        return Step(
            name=node.job.name,
            state=node.state,
            reason=node.reason,
            run_date=node.run_date,
            run_id=node.id,
            facts=[*filter(None, [node.note]), *_pairing_facts(board, node, gate)],
            expression=gate.parts() if gate else [],
            remedy=_remedy_for_run(board, node),
        )
    sensed = sensors.condition_of(board, node)
    condition = sensed if sensed and node.started_at is not None else _condition_of(node)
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
        remedy=_remedy_for_task(board, node),
    )


def _pairing_facts(board: Board, run: Run, gate: Condition | None) -> list[str]:
    facts = []
    for name in islice(gate.lacking() if gate else (), _OTHER_CAUSES_SHOWN):
        pairing, job = run.pairings[name], board.jobs.get(name)
        if paired := _by_id(board, name, pairing.run_id):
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


def _remedy_for_task(board: Board, task: TaskRun) -> Remedy | None:
    name, job, on = task.full_name, board.job_of(task.run), _dated(board, task.run)
    if task.frozen and task.state not in LIVE:
        whole = _today(board, job) in job.flags_of(job.name).frozen
        return Remedy(Verb.UNFREEZE_TASK, job.name if whole else name, "lift the freeze")
    if task.held_back:
        return Remedy(Verb.FORCE_RUN_TASK, name, "start it now", on)
    if task.ticket is not None and (holds := launching.holds_on(board, task)):
        kind, _, which = holds[0].scope.partition(" ")
        if kind == "target":
            return Remedy(Verb.RELEASE, which, "lift the hold")
        return Remedy(Verb.RELEASE, None, "lift the hold", {"host": which} if which else {"all": True})
    if task.run.job.kind == "group" and job.why_disabled(job.definition_of(task)) and task.started_at is None:
        return Remedy(Verb.ENABLE_TASK, name, "enable it")
    if task.counts_as in BAD and not task.provisional:
        if task.run.origin is Origin.ALONE:
            return Remedy(Verb.FORCE_RUN_TASK, name, "run it alone again", {"alone": True})
        return Remedy(Verb.RERUN_TASK, name, "run it again, with all that follows it", on)
    if task.is_busy and task.state not in LIVE:
        return Remedy(Verb.FORCE_RUN_TASK, name, "start it now", on)
    return None


def _remedy_for_run(board: Board, run: Run) -> Remedy | None:
    name, on = run.job.name, _dated(board, run)
    if run.state in BAD and run.admitted:
        if any(task.counts_as in BAD for task in run.tasks.values()):
            return Remedy(Verb.RERUN_TASK, name, "run what ended badly again", on)
        return Remedy(Verb.FORCE_RUN_TASK, name, "run it again", on)
    if run.is_record or (not run.admitted and run.job.dependency):
        return Remedy(
            Verb.FORCE_RUN_TASK, name, "run it all the same", {"run_date": f"{run.run_date:%Y%m%d}"}
        )
    return None


def _dated(board: Board, run: Run) -> dict[str, str | bool]:
    job = board.job_of(run)
    current = run is rows.shown_run(job, _today(board, job))
    return {} if current else {"run_date": f"{run.run_date:%Y%m%d}"}


def _without_a_run(board: Board, job: JobState, name: str, run_date: date | None) -> Why:
    if run_date:
        return Why([Step(name=name, state=State.IDLE, reason=f"it has no run of {run_date}")])
    row, today = board.rows[job.name][name], _today(board, job)
    remedy = Remedy(Verb.FORCE_RUN_TASK, job.name, "start it now")
    if row.disabled:
        remedy = Remedy(Verb.ENABLE_TASK, job.name if job.why_disabled() else name, "enable it")
    elif row.frozen:
        remedy = Remedy(
            Verb.UNFREEZE_TASK,
            job.name if today in job.flags_of(job.name).frozen else name,
            "lift the freeze",
        )
    facts = [*row.marks, *_what_starts(job)]
    if job.job.schedule is None and job.job.dependency and not job.job.runs_on(today):
        facts.append(f"{today} is not one of its days")
    if job.latest:
        facts.append(f"its last run, of {job.latest.run_date}, was {job.latest.state.name}")
    view = upstream.view_of(board, job, today, board.now) if job.job.schedule is None else None
    step = Step(
        name=name,
        state=row.state,
        reason=row.reason,
        facts=facts,
        expression=view.parts() if view else [],
        remedy=remedy,
    )
    runs = (board.jobs[each].run_on(today) for each in (view.lacking() if view else ()))
    if causes := sorted(filter(None, runs), key=_gravity):
        further = _trace(board, causes[0])
        return Why([step, *further.steps], further.left_out, further.other_causes)
    return Why([step])


def _what_starts(job: JobState) -> list[str]:
    if disabled := job.why_disabled():
        return [f"{job.name} is {disabled}"]
    if job.job.schedule is None or job.next_run_at is None:
        return [
            "it has no schedule, and runs "
            + ("when its dependency holds" if job.job.dependency else "only when forced")
        ]
    zone = job.job.days.zone
    facts = [f"its next trigger is at {clock(job.next_run_at, zone)} ({job.job.schedule.describe()})"]
    first = next(firings(job, job.cursor))
    if reason := excluded(job, first):
        facts.append(f"that of {clock(first.at, zone)} will be skipped: {reason}")
    return facts
