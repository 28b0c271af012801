"""Simulated runs as the lines of a timetable."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

from easytask_tui.config.machine_zone import Zone
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.wording import describe, reason_of
from easytask_tui.engine.model.causes import NoValue
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.simulate.outlook import Later, Outlook
from easytask_tui.schedule.days import Instant


class TimetableLine(NamedTuple):
    name: str
    kind: str
    state: State
    reason: str
    scheduled_at: Instant
    started_at: Instant | None
    finished_at: Instant | None
    run_date: date
    zone: Zone  # its schedule's
    run_id: int | None = None  # true to the store only for what was there before the simulation
    attempt: int = 0
    deadline: Instant | None = None  # of a run, from `must_finish_by`
    at_risk: bool = False  # it would not have succeeded by then
    lacks_a_value: bool = False  # that a condition compares

    @property
    def is_member(self) -> bool:
        return "/" in self.name


def lines_of(runs: Mapping[Run, Sequence[TaskRun]], end: Instant) -> list[TimetableLine]:
    """Runs in the order of their triggers, each followed by its members in the order that they start."""
    lines = []
    for run in sorted(runs, key=lambda run: (run.scheduled_at, run.id)):
        tasks = [task for task in dict.fromkeys([*runs[run], *run.task_runs()]) if task.is_listed]
        own = [_line(run.job.name, run.job.kind, run, run)] if run.job.kind == "group" or not tasks else []
        for task in sorted(tasks, key=lambda task: (task.started_at is None, task.started_at or 0, task.id)):
            line = _line(task.full_name, "task", task, run)
            own.append(line._replace(attempt=task.attempt.number) if task.attempt else line)
        if (deadline := run.deadline) is not None:
            unknown = run.is_open and end <= deadline
            own[0] = own[0]._replace(deadline=deadline, at_risk=not unknown and not run.met(deadline))
        lines += own
    return lines


def _line(name: str, kind: str, of: Run | TaskRun, run: Run) -> TimetableLine:
    times = run.scheduled_at, of.started_at, of.finished_at
    warnings = of.warnings + (run.warnings if of is not run and run.is_of_one_task else ())
    reason = "; ".join(filter(None, [reason_of(of), *map(describe, warnings)]))
    return TimetableLine(
        name,
        kind,
        of.state,
        reason,
        *times,
        run.run_date,
        run.job.days.zone,
        of.id,
        lacks_a_value=isinstance(of.cause, NoValue),
    )


def lines_to_come(outlook: Outlook) -> list[TimetableLine]:
    """A line for each run whose trigger is to come, then for the next trigger of each job that has none."""
    runs = {run: () for run in outlook.runs if run.scheduled_at >= outlook.since}
    lines = (line for line in lines_of(runs, outlook.followed_until) if not line.is_member)
    return [*lines, *map(_next_trigger, outlook.beyond)]


def _next_trigger(later: Later) -> TimetableLine:
    job, times = later.definition, (later.at, None, None)
    return TimetableLine(
        job.name, job.kind, State.IDLE, "its next trigger", *times, later.run_date, job.days.zone
    )
