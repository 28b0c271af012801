"""Between the engine's objects and the columns of their tables."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import date
from typing import Any, TypeAlias

from sqlalchemy import Table

from easytask_tui.definitions.catalogue import Job, Source
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.changes import Row, TrackRecord
from easytask_tui.engine.model.jobs import Flags, JobState
from easytask_tui.engine.model.runs import Attempt, Origin, Pairing, Run, TaskRun
from easytask_tui.store.tables import ATTEMPT, JOB, RUN, TASK_RUN

Columns: TypeAlias = dict[str, Any]
_FIRED = (Origin.TRIGGER, Origin.EXCLUDED, Origin.MISSED, Origin.OVERLAPPED)


def _columns(table: Table, source: object, **special: object) -> Columns:
    return {name: special[name] if name in special else getattr(source, name) for name in _NAMES[table]}


def _fields(table: Table, stored: Mapping[Any, Any], *but: str) -> Columns:
    return {name: stored[name] for name in _NAMES[table] if name not in but}


_NAMES = {table: table.columns.keys() for table in (JOB, RUN, TASK_RUN, ATTEMPT)}


def of_definition(job: Job, loaded_at: float) -> Columns:
    sources = {task.full_name: task.source for task in job.tasks.values()} | {job.name: job.source}
    return {
        "version": job.version,
        "job": job.name,
        "document": job.document,
        "sources": sources,
        "loaded_at": loaded_at,
    }


def to_sources(stored: Mapping[str, Any]) -> dict[str, Source]:
    return {name: Source(*place) for name, place in stored.items()}


def of_job(job: JobState) -> Columns:
    flags = {
        name: asdict(flags) | {"frozen": {day.isoformat(): reason for day, reason in flags.frozen.items()}}
        for name, flags in job.flags.items()
    }
    latest = job.latest.id if job.latest else None
    return _columns(
        JOB,
        job,
        version=job.definition.version,
        flags=flags,
        latest_run_id=latest,
        upstreams=" ".join(job.definition.upstreams),
    )


def to_job(stored: Mapping[Any, Any], definition: Job, latest: Run | None) -> JobState:
    fields = _fields(JOB, stored, "name", "version", "latest_run_id", "upstreams")
    fields["flags"] = {
        name: Flags(
            **flags | {"frozen": {date.fromisoformat(day): why for day, why in flags["frozen"].items()}}
        )
        for name, flags in fields["flags"].items()
    }
    return JobState(definition=definition, latest=latest, **fields)


def of_run(run: Run) -> Columns:
    return _columns(
        RUN,
        run,
        job=run.job.name,
        kind=run.job.kind,
        version=run.job.version,
        trigger_at=run.scheduled_at if run.origin in _FIRED and run.cause is None else None,
        pairings={name: (each.run_id, each.state.name, each.void) for name, each in run.pairings.items()},
    )


def to_run(stored: Mapping[Any, Any], definition: Job) -> Run:
    fields = _fields(RUN, stored, "job", "kind", "version", "trigger_at")
    fields["pairings"] = {
        name: Pairing(run_id, State[state], void)
        for name, (run_id, state, void) in fields["pairings"].items()
    }
    return Run(job=definition, **fields)


def of_task_run(task: TaskRun) -> Columns:
    return _columns(
        TASK_RUN, task, run_id=task.run.id, attempt_key=task.attempt.key if task.attempt else None
    )


def to_task_run(stored: Mapping[Any, Any], run: Run, attempt: Attempt | None) -> TaskRun:
    fields = _fields(TASK_RUN, stored, "run_id", "full_name", "attempt_key")
    return TaskRun(run=run, name=stored["full_name"].rpartition("/")[2], attempt=attempt, **fields)


def of_attempt(attempt: Attempt, boot: str) -> Columns:
    return _columns(ATTEMPT, attempt, boot=boot)


def to_attempt(stored: Mapping[Any, Any]) -> Attempt:
    return Attempt(**_fields(ATTEMPT, stored, "boot"))


def to_row(stored: tuple[Any, ...]) -> Row:
    """From the columns named by `Row._fields`, in that order."""
    row = Row._make(stored)
    results, last_run_id, durations = row.record
    return row._replace(marks=tuple(row.marks), record=TrackRecord(results, last_run_id, tuple(durations)))
