"""The one writer. Only the scheduler that holds the workspace's lock may make one."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias, cast
from uuid import uuid4

from sqlalchemy import Connection, Table, bindparam, delete, func, insert, select, text, update
from sqlalchemy.dialects import sqlite

from easytask_tui.definitions.catalogue import Job
from easytask_tui.engine.model.attempts import Worker
from easytask_tui.engine.model.changes import Changes
from easytask_tui.engine.model.holds import Hold
from easytask_tui.store import columns, problems
from easytask_tui.store.database import (
    FORMATS,
    StoreError,
    create,
    explained,
    format_of,
    looking_at,
    migrate,
    open_database,
    stored_format,
    undo_unfinished_write,
)
from easytask_tui.store.prepared import Prepared
from easytask_tui.store.records import Delivery, EventRecord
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


def _upsert(table: Table, *fixed: str) -> Prepared:
    """`fixed` columns are set only in a new row. Setting one rewrites its indexes, even to the same value."""
    statement = sqlite.insert(table)
    changing = (
        column.name for column in table.columns if not column.primary_key and column.name not in fixed
    )
    updates = {name: statement.excluded[name] for name in changing}
    return Prepared(statement.on_conflict_do_update(index_elements=table.primary_key.columns, set_=updates))


_PUT_DEFINITION = _upsert(DEFINITION, "job", "document", "loaded_at")
_PUT_JOB = _upsert(JOB)
_PUT_RUN = _upsert(RUN, "work", "job", "version", "trigger_at", "run_date", "due_at")
_SET_VERSION = Prepared(update(RUN).where(RUN.c.id == bindparam("run")), ["version"])
_PUT_LINK = _upsert(LINK)
_PUT_TASK_RUN = _upsert(TASK_RUN, "run_id", "full_name")
_PUT_ATTEMPT = _upsert(ATTEMPT, "task_run_id", "boot")
_PUT_FILE = _upsert(KNOWN_FILE)
_DROP_FILE = Prepared(
    delete(KNOWN_FILE).where(KNOWN_FILE.c.job == bindparam("job"), KNOWN_FILE.c.name == bindparam("name"))
)
_PUT_ROW = _upsert(ROW, "job")
_PUT_ROW_IN_ITS_PLACE = _upsert(ROW, "job", "place", "member_place", "item_place")
_PUT_WORKER = _upsert(WORKER)
_PUT_DELIVERY = _upsert(DELIVERY)
_PUT_PROBLEM = _upsert(PROBLEM)
_PUT_OCCURRENCE = _upsert(OCCURRENCE)
_DROP_OCCURRENCE = Prepared(
    delete(OCCURRENCE).where(
        OCCURRENCE.c.problem_id == bindparam("problem_id"), OCCURRENCE.c.id == bindparam("id")
    )
)
_DROP_ROW = Prepared(delete(ROW).where(ROW.c.name == bindparam("name")))
_ADD_ENTRY = Prepared(insert(JOURNAL), [name for name in JOURNAL.c.keys() if name != "id"])  # noqa: SIM118
_DROP_HOLDS = Prepared(delete(HOLD))
_ADD_HOLD = Prepared(insert(HOLD))
_ADD_SCHEDULER = Prepared(insert(SCHEDULER))
_NEXT_LAYOUT = Prepared(update(SCHEDULER).values(layout=text("layout + 1")), ())
_ADD_EVENT = Prepared(insert(EVENT))

_FIRST_SCHEDULER = {
    **dict.fromkeys(("started_at", "stopped_at", "settings", "calendars")),
    **dict.fromkeys(("pruned_at", "believed_time", "pruned_before", "ids_used"), 0),
    "id": 1,
    "layout": 1,
    "debug": False,
}
_Batch: TypeAlias = tuple[Prepared, Iterable[Mapping[str, Any]]]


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


class Writer:
    def __init__(self, path: Path, boot: str) -> None:
        self._path, self._boot = path, boot
        undo_unfinished_write(path)
        self.migrated_from = format_of(path) if path.exists() else None
        if self.migrated_from is None:
            create(path)
        self._database = open_database(path, writable=True)
        with explained(path, "open"):
            self._connection = self._database.connect()
            self._driver = cast(sqlite3.Connection, self._connection.connection.driver_connection)
            if self.migrated_from not in (None, FORMATS[-1]):
                with self._connection.begin():
                    migrate(self._connection)
        with looking_at(self._path) as connection:
            self._revision: int = max(
                connection.scalar(select(func.max(each.c.revision))) or 0 for each in (ROW, PROBLEM)
            )
            self.last_event_id: int = connection.scalar(select(func.max(EVENT.c.id))) or 0
            self._has_scheduler_row = connection.scalar(select(SCHEDULER.c.id)) is not None

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with explained(self._path, "write to"), self._connection.begin():
            yield self._connection

    def next_revision(self) -> int:
        """For a transaction that changes what readers follow."""
        self._revision += 1
        return self._revision

    def commit(self, changes: Changes, extras: Extras, now: float) -> None:
        """All of it durably, or none of it and a StoreError."""
        revision = self._revision + 1
        with explained(self._path, "write to"), self._driver:
            self._driver.execute("BEGIN IMMEDIATE")
            for statement, rows in self._batches(changes, extras, now, revision):
                statement.run(self._driver, rows)
        self._revision, self._has_scheduler_row = revision, True

    def _batches(self, changes: Changes, extras: Extras, now: float, revision: int) -> Iterator[_Batch]:
        if not self._has_scheduler_row:
            yield _ADD_SCHEDULER, [_FIRST_SCHEDULER | {"identity": uuid4().hex} | extras.scheduler]
        elif extras.scheduler:
            yield Prepared(update(SCHEDULER), extras.scheduler.keys()), [extras.scheduler]
        if extras.definitions:
            yield _PUT_DEFINITION, (columns.of_definition(job, now) for job in extras.definitions)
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

    def close(self) -> None:
        """Other Unix users can read the store only while its -wal and -shm files exist.

        SQLite removes them when the last connection closes, unless that one is read-only.
        """
        last = open_database(self._path, writable=False)
        with suppress(StoreError), explained(self._path, "close"):  # as on a full disk
            with last.connect() as connection:
                stored_format(connection, self._path)
            self._driver.execute("PRAGMA wal_checkpoint(PASSIVE)")
        self._connection.close()
        self._database.dispose()
        last.dispose()
