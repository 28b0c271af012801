"""Runs as plain records, for a timeline or a forecast. The engine's own hold definitions, with their secrets."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from easytask_tui.definitions.catalogue import Kind
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.explain.wording import reason_of
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.schedule.days import Instant


class TaskSummary(NamedTuple):
    id: int
    name: str
    full_name: str
    state: State
    reason: str
    note: str | None
    stale: bool
    bypassed: bool
    ready_at: Instant | None
    started_at: Instant | None
    finished_at: Instant | None
    attempt: int  # the number of the latest
    attempt_started_at: Instant | None
    success_exit_codes: tuple[int, ...]
    skip_exit_code: int | None
    has_items: bool
    failed_items: list[str]  # until it ends; then its own reason names them


class RunSummary(NamedTuple):
    id: int
    full_name: str  # its job's
    kind: Kind
    origin: Origin
    opener: str | None
    state: State
    reason: str
    note: str | None
    stale: bool
    bypassed: bool
    is_open: bool
    run_date: date
    scheduled_at: Instant
    opened_at: Instant
    started_at: Instant | None
    finished_at: Instant | None
    deadline: Instant | None
    last_task_end: Instant
    size: int  # in tasks, of which only some may be here
    tasks: dict[str, TaskSummary]
    critical_path: list[str]

    def met(self, deadline: Instant) -> bool:
        return self.state is State.SUCCESS and self.last_task_end <= deadline


def in_full(run: Run) -> RunSummary:
    path = _critical_path(run) if len(run.tasks) > 1 else []
    return in_brief(run, run.tasks.values())._replace(critical_path=path)


def in_brief(run: Run, tasks: Iterable[TaskRun] = ()) -> RunSummary:
    return RunSummary(
        id=run.id,
        full_name=run.job.name,
        kind=run.job.kind,
        origin=run.origin,
        opener=run.opener,
        state=run.state,
        reason=reason_of(run),
        note=run.note,
        stale=run.is_stale,
        bypassed=bool(run.members.bypassed),
        is_open=run.is_open,
        run_date=run.run_date,
        scheduled_at=run.scheduled_at,
        opened_at=run.opened_at,
        started_at=run.started_at,
        finished_at=run.finished_at,
        deadline=run.deadline,
        last_task_end=run.last_task_end(run.finished_at or 0),
        size=len(run.tasks),
        tasks={task.name: _of_task(task) for task in tasks},
        critical_path=[],
    )


def _of_task(task: TaskRun) -> TaskSummary:
    definition, attempt = task.run.job.tasks[task.name], task.attempt
    unfinished_items = () if task.state in FINISHED else task.listed()
    return TaskSummary(
        id=task.id,
        name=task.name,
        full_name=task.full_name,
        state=task.state,
        reason=reason_of(task),
        note=task.note,
        stale=bool(task.stale),
        bypassed=bool(task.bypassed),
        ready_at=task.ready_at,
        started_at=task.started_at,
        finished_at=task.finished_at,
        attempt=attempt.number if attempt else 0,
        attempt_started_at=attempt.started_at if attempt else None,
        success_exit_codes=tuple(definition.success_exit_codes),
        skip_exit_code=definition.skip_exit_code,
        has_items=bool(task.items),
        failed_items=[item.item or "" for item in unfinished_items if item.state in BAD],
    )


def _critical_path(run: Run) -> list[str]:
    """Back from the task that ended last, each time to the one whose end released it."""

    def end_of(task: TaskRun) -> Instant:
        return float("inf") if task.finished_at is None else task.finished_at

    started = (task for task in run.tasks.values() if task.started_at is not None)
    path, task = [], max(started, key=end_of, default=None)
    while task:
        path.append(task.name)
        released = task.ready_at or end_of(task)
        named = map(run.tasks.get, names(run.job.tasks[task.name].condition))
        task = max((each for each in named if each and end_of(each) <= released), key=end_of, default=None)
    return path[::-1]
