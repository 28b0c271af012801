"""Between the engine's objects and the columns of their tables."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import cache
from operator import attrgetter
from sys import intern
from typing import Any, TypeAlias

from sqlalchemy import Table

from easytask_tui.definitions.catalogue import Job, Source
from easytask_tui.definitions.names import bare, split_item
from easytask_tui.engine.explain.wording import reason_of
from easytask_tui.engine.model.files import KnownFile, Watch
from easytask_tui.engine.model.jobs import Flags, JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import RECORDS, Attempt, Origin, Run, TaskRun
from easytask_tui.store.facts import decode, encode
from easytask_tui.store.tables import ATTEMPT, JOB, RUN, TASK_RUN

Columns: TypeAlias = dict[str, Any]
_FIRED = RECORDS | {Origin.TRIGGER}


_NAMES = {table: table.columns.keys() for table in (JOB, RUN, TASK_RUN, ATTEMPT)}


def _columns(table: Table, source: object, **special: object) -> Columns:
    """Any column that is not `special` has the attribute of its name."""
    names, values_of = _attributes(table, *special)
    special.update(zip(names, values_of(source), strict=True))
    return special


@cache
def _attributes(table: Table, *but: str) -> tuple[list[str], Callable[[object], Iterable[Any]]]:
    names = [name for name in _NAMES[table] if name not in but]
    return names, attrgetter(*names)


def _fields(table: Table, stored: Mapping[Any, Any], *but: str) -> Columns:
    return {name: stored[name] for name in _NAMES[table] if name not in but}


def of_definition(job: Job, loaded_at: float) -> Columns:
    return {
        "version": job.version,
        "job": job.name,
        "document": job.document,
        "sources": of_sources(job),
        "loaded_at": loaded_at,
    }


def of_sources(job: Job) -> dict[str, Source]:
    return {task.full_name: task.source for task in job.tasks.values()} | {job.name: job.source}


def to_sources(stored: Mapping[str, Any]) -> dict[str, Source]:
    return {name: Source(intern(file), line) for name, (file, line) in stored.items()}


def of_job(job: JobState) -> Columns:
    flags = {name: _of_flags(flags) for name, flags in job.flags.items()}
    latest = job.latest.id if job.latest else None
    return _columns(
        JOB,
        job,
        version=job.definition.version,
        flags=flags,
        latest_run_id=latest,
        upstreams=" ".join((*job.definition.upstreams, *job.definition.calls)),
    )


def to_job(stored: Mapping[Any, Any], definition: Job, latest: Run | None) -> JobState:
    fields = _fields(JOB, stored, "name", "version", "latest_run_id", "upstreams")
    fields["flags"] = {name: _to_flags(flags) for name, flags in fields["flags"].items()}
    return JobState(definition=definition, latest=latest, watch=fields["baseline"] and Watch(), **fields)


def of_file(job: str, name: str, file: KnownFile | None) -> Columns:
    return {"job": job, "name": name.encode(errors="surrogateescape"), **(file._asdict() if file else {})}


def _of_flags(flags: Flags) -> Columns:
    frozen = {day.isoformat(): encode(cause) for day, cause in flags.frozen.items()}
    return {name: encode(getattr(flags, name)) for name in Flags.__match_args__} | {"frozen": frozen}


def _to_flags(stored: Columns) -> Flags:
    frozen = {date.fromisoformat(day): decode(cause) for day, cause in stored["frozen"].items()}
    return Flags(frozen, **{name: decode(each) for name, each in stored.items() if name != "frozen"})


def of_run(run: Run) -> Columns:
    is_from_the_schedule = run.origin in _FIRED and run.job.schedule and run.is_first_for_its_trigger
    return _columns(
        RUN,
        run,
        job=run.job.name,
        kind=run.job.kind,
        version=run.job.version,
        trigger_at=run.scheduled_at if is_from_the_schedule else None,
        reason=reason_of(run),
        batch_at=run.batch.at if run.batch else None,
    )


def to_run(stored: Mapping[Any, Any], definition: Job) -> Run:
    return Run(
        job=definition, **_fields(RUN, stored, "job", "kind", "version", "trigger_at", "reason", "batch_at")
    )


def of_link(run_id: int, upstream: str, link: Link) -> Columns:
    return {
        "run_id": run_id,
        "upstream": upstream,
        "work": link.needed_work,
        "awaited": link.awaited,
        "link": link,
    }


def of_task_run(task: TaskRun) -> Columns:
    key = task.attempt.key if task.attempt else None
    return _columns(TASK_RUN, task, run_id=task.run.id, attempt_key=key, reason=reason_of(task))


def to_task_run(stored: Mapping[Any, Any], run: Run, attempt: Attempt | None) -> TaskRun:
    fields = _fields(TASK_RUN, stored, "run_id", "attempt_key", "reason")
    member, item = split_item(stored["full_name"])
    return TaskRun(run=run, name=bare(member), item=item, attempt=attempt, **fields)


def of_attempt(attempt: Attempt, boot: str) -> Columns:
    return _columns(ATTEMPT, attempt, boot=boot)


def to_attempt(stored: Mapping[Any, Any]) -> Attempt:
    return Attempt(**_fields(ATTEMPT, stored, "boot"))


def of_row(row: Row, revision: int) -> Columns:
    return dict(zip(Row._fields, row, strict=True), revision=revision)
