"""The one writer. Only the scheduler that holds the workspace's lock may make one."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol
from uuid import uuid4

from sqlalchemy import Connection, bindparam, delete, func, insert, select, text, update

from easytask_tui.definitions.catalogue import Job
from easytask_tui.engine.model.attempts import Worker
from easytask_tui.engine.model.changes import Changes
from easytask_tui.engine.model.holds import Hold
from easytask_tui.store import columns, problems
from easytask_tui.store.database import looking_at
from easytask_tui.store.prepared import Batch, Prepared, Upsert
from easytask_tui.store.records import Delivery, EventRecord
from easytask_tui.store.sqlite_session import SqliteSession
from easytask_tui.store.tables import (
    ATTEMPT,
    DEFINITION,
    DELIVERY,
    EVENT,
    HOLD,
    JOB,
    JOURNAL,
    KNOWN_FILE,
    LINK,
    OCCURRENCE,
    PROBLEM,
    ROW,
    RUN,
    SCHEDULER,
    TASK_RUN,
    WORKER,
)

_PUT_DEFINITION = Upsert(DEFINITION, "job", "document", "loaded_at")
_PUT_JOB = Upsert(JOB)
_PUT_RUN = Upsert(RUN, "work", "job", "version", "trigger_at", "run_date", "due_at")
_SET_VERSION = Prepared(update(RUN).where(RUN.c.id == bindparam("run")), ["version"])
_PUT_LINK = Upsert(LINK)
_PUT_TASK_RUN = Upsert(TASK_RUN, "run_id", "full_name")
_PUT_ATTEMPT = Upsert(ATTEMPT, "task_run_id", "boot")
_PUT_FILE = Upsert(KNOWN_FILE)
_DROP_FILE = Prepared(
    delete(KNOWN_FILE).where(KNOWN_FILE.c.job == bindparam("job"), KNOWN_FILE.c.name == bindparam("name"))
)
_PUT_ROW = Upsert(ROW, "job")
_PUT_ROW_IN_ITS_PLACE = Upsert(ROW, "job", "place", "member_place", "item_place")
_PUT_WORKER = Upsert(WORKER)
_PUT_DELIVERY = Upsert(DELIVERY)
_PUT_PROBLEM = Upsert(PROBLEM)
_PUT_OCCURRENCE = Upsert(OCCURRENCE)
_DROP_OCCURRENCE = Prepared(
    delete(OCCURRENCE).where(
        OCCURRENCE.c.problem_id == bindparam("problem_id"), OCCURRENCE.c.id == bindparam("id")
    )
)
_DROP_ROW = Prepared(delete(ROW).where(ROW.c.name == bindparam("name")))
_ADD_ENTRY = Prepared(insert(JOURNAL).inline(), [name for name in JOURNAL.c.keys() if name != "id"])  # noqa: SIM118
_DROP_HOLDS = Prepared(delete(HOLD))
_ADD_HOLD = Prepared(insert(HOLD))
_ADD_SCHEDULER = Prepared(insert(SCHEDULER))
_NEXT_LAYOUT = Prepared(update(SCHEDULER).values(layout=text("layout + 1")), ())
_ADD_EVENT = Prepared(insert(EVENT))

_FIRST_SCHEDULER = {
    **dict.fromkeys(("started_at", "stopped_at", "settings", "calendars", "restored_at", "place")),
    **dict.fromkeys(("pruned_at", "believed_time", "pruned_before", "ids_used"), 0),
    "id": 1,
    "layout": 1,
    "debug": False,
    "moved": False,
}


@dataclass(slots=True)
class Extras:
    """What is stored beside the engine's changes."""

    events: list[EventRecord] = field(default_factory=list)
    definitions: list[Job] = field(default_factory=list)
    scheduler: dict[str, Any] = field(default_factory=dict)
    workers: dict[str, Worker] = field(default_factory=dict)
    deliveries: dict[int, Delivery] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.events or self.definitions or self.scheduler or self.workers or self.deliveries)


class Session(Protocol):
    """What differs between the databases."""

    migrated_from: str | None

    def check(self) -> None:
        """Raises if it is known that the next commit would fail."""

    def reconnect(self) -> None:
        """After `StoreAway`. It blocks."""

    def give_way_if_stuck(self) -> None:
        """From now on, a standby may take the store if the calling thread stops running."""

    def transaction(self) -> AbstractContextManager[Connection]: ...

    def commit(self, batches: Iterable[Batch]) -> None: ...

    def close(self) -> None: ...


class Writer:
    def __init__(self, store: Path | Session, boot: str) -> None:
        self._session, self._boot = SqliteSession(store) if isinstance(store, Path) else store, boot
        self.migrated_from = self._session.migrated_from
        self.check = self._session.check
        self.transaction = self._session.transaction
        self.close = self._session.close
        self.give_way_if_stuck = self._session.give_way_if_stuck
        with looking_at(store) if isinstance(store, Path) else store.transaction() as connection:
            self._read_counters(connection)

    def reconnect(self) -> None:
        """A commit that had no answer may have been stored, so only the store knows how far it has come."""
        self._session.reconnect()
        with self.transaction() as connection:
            self._read_counters(connection)

    def _read_counters(self, connection: Connection) -> None:
        self._revision: int = max(
            connection.scalar(select(func.max(each.c.revision))) or 0 for each in (ROW, PROBLEM)
        )
        self.last_event_id: int = connection.scalar(select(func.max(EVENT.c.id))) or 0
        self._has_scheduler_row = connection.scalar(select(SCHEDULER.c.id)) is not None

    def next_revision(self) -> int:
        """For a transaction that changes what readers follow."""
        self._revision += 1
        return self._revision

    def commit(self, changes: Changes, extras: Extras, now: float) -> None:
        """All of it durably, or a StoreError. Then none of it is stored, or after `StoreAway` perhaps all."""
        revision = self._revision + 1
        self._session.commit(self._batches(changes, extras, now, revision))
        self._revision, self._has_scheduler_row = revision, True

    def _batches(self, changes: Changes, extras: Extras, now: float, revision: int) -> Iterator[Batch]:
        if not self._has_scheduler_row:
            yield _ADD_SCHEDULER, [_FIRST_SCHEDULER | {"identity": uuid4().hex} | extras.scheduler]
        elif extras.scheduler:
            yield Prepared(update(SCHEDULER), extras.scheduler.keys()), [extras.scheduler]
        if by_version := {job.version: job for job in extras.definitions}:
            yield _PUT_DEFINITION, (columns.of_definition(job, now) for job in by_version.values())
        if changes.jobs:
            yield _PUT_JOB, map(columns.of_job, changes.jobs.values())
        if changes.runs:
            yield _PUT_RUN, map(columns.of_run, changes.runs.values())
        if changes.redefined:
            yield (
                _SET_VERSION,
                ({"run": run.id, "version": run.job.version} for run in changes.redefined.values()),
            )
        if changes.links:
            yield _PUT_LINK, (columns.of_link(*key, link) for key, link in changes.links.items())
        if changes.task_runs:
            yield _PUT_TASK_RUN, map(columns.of_task_run, changes.task_runs.values())
        if changes.attempts:
            yield _PUT_ATTEMPT, (columns.of_attempt(each, self._boot) for each in changes.attempts.values())
        if files := changes.files.items():
            yield _PUT_FILE, (columns.of_file(*key, file) for key, file in files if file)
            yield _DROP_FILE, (columns.of_file(*key, None) for key, file in files if not file)
        if rows := changes.rows.items():
            put = _PUT_ROW if changes.rearranged else _PUT_ROW_IN_ITS_PLACE
            yield put, (columns.of_row(row, revision) for _, row in rows if row)
        if changes.rearranged:
            yield _DROP_ROW, ({"name": name} for name, row in rows if row is None)
            yield _NEXT_LAYOUT, [{}]
        if changes.problems:
            yield _PUT_PROBLEM, (problems.of_problem(each, revision) for each in changes.problems.values())
        for (problem, key), each in changes.occurrences.items():
            row = {"problem_id": problem, "id": key, "occurrence": each}
            yield _PUT_OCCURRENCE if each else _DROP_OCCURRENCE, [row]
        if changes.journal:
            yield _ADD_ENTRY, map(vars, changes.journal)
        if changes.holds is not None:
            yield _DROP_HOLDS, [{}]
            yield _ADD_HOLD, map(Hold._asdict, changes.holds)
        if extras.workers:
            yield _PUT_WORKER, map(Worker._asdict, extras.workers.values())
        if extras.deliveries:
            yield _PUT_DELIVERY, map(Delivery._asdict, extras.deliveries.values())
        if extras.events:
            yield _ADD_EVENT, map(EventRecord._asdict, extras.events)
