"""The tables. A column that has the name of an engine field holds that field. Times are epoch seconds."""

import enum
from collections.abc import Callable
from datetime import date
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Double,
    Enum,
    Index,
    Integer,
    MetaData,
    Table,
    UniqueConstraint,
    exists,
    text,
)
from sqlmodel import Field, SQLModel

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.rows import TrackRecord
from easytask_tui.engine.model.runs import Origin, Stage
from easytask_tui.store.facts import FactsColumn, Inputs, Json

# Spelt out, because a partial index serves only a query that has the very same words.
IS_LIVE = "state IN ('TRIGGER', 'STARTED', 'RUNNING')"
IS_BAD = "state IN ('FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED')"


def _word(kind: type[enum.Enum]) -> Any:
    """An enum, stored by name as plain text so that a new member needs no migration."""
    return Field(sa_type=Enum(kind, native_enum=False, length=16))


def _time(**options: Any) -> Any:
    return Field(sa_type=Double, **options)


def _json() -> Any:
    return Field(sa_type=Json)


def _fact() -> Any:
    return Field(sa_type=FactsColumn, nullable=True)


def _list_as(build: Callable[[Any], Any], *, nullable: bool = False) -> Any:
    return Field(sa_column=Column(FactsColumn(build), nullable=nullable))


def _inputs() -> Any:
    return Field(sa_type=Inputs)


def _seconds() -> Any:
    return Field(sa_type=Double, sa_column_kwargs={"server_default": "0"})


def _where_set(name: str) -> Index:
    return Index(f"task_run_{name}", "run_id", sqlite_where=text(f"{name} IS NOT NULL"))


class Stored(SQLModel):
    metadata = MetaData()


class StoredScheduler(Stored, table=True):
    """One row: the scheduler that runs, or ran last."""

    __tablename__ = "scheduler"
    id: int = Field(primary_key=True)
    started_at: float = _time()
    stopped_at: float | None = _time()
    identity: str  # tells this workspace from others on the same broker
    debug: bool
    layout: int  # goes up when rows come, go or move
    settings: dict[str, Any] | None = _json()  # as loaded, with the definitions
    calendars: dict[str, Any] | None = _json()
    pruned_at: float = _time(default=0)
    believed_time: float = _time(default=0)  # at that moment; behind the clock after a jump
    pruned_before: float = _time(default=0)  # the journal is whole only from here
    ids_used: int = 0  # by runs that a restore has dropped
    restored_at: float | None = _time(default=None)
    moved: bool = Field(sa_column_kwargs={"server_default": "0"})  # its history goes on in another store
    place: str | None = None  # its folder and machine, if the store is in PostgreSQL


class StoredDefinition(Stored, table=True):
    """Each version of a job that is loaded, or that a stored run opened with."""

    __tablename__ = "definition"
    version: str = Field(primary_key=True)
    job: str
    document: dict[str, Any] = _json()
    sources: dict[str, Any] = _json()  # file and line, by full name
    loaded_at: float = _time()


class StoredJob(Stored, table=True):
    __tablename__ = "job"
    name: str = Field(primary_key=True)
    version: str
    place: int
    removed: bool
    adhoc: bool
    since: float = _time()
    cursor: float = _time()
    fired_until: float = _time()
    before_loading: State | None = _word(State)
    starts: Any = _fact()
    notice: Any = _fact()
    flags: dict[str, Any] = _json()
    latest_run_id: int | None
    baseline: Any = _fact()
    upstreams: str  # the jobs that it needs or calls, with spaces between


class StoredRun(Stored, table=True):
    __tablename__ = "run"
    __table_args__ = (
        UniqueConstraint("job", "trigger_at", name="one_run_for_each_trigger"),
        Index("run_by_date", "job", "run_date"),
        Index("run_by_due", "job", "due_at", "work"),
        Index("run_by_date_and_due", "job", "run_date", "due_at", "work"),
        Index("run_by_job", "job"),
        Index("run_by_stage", "stage"),
        Index("run_bad", "state", sqlite_where=text(IS_BAD)),
        Index("run_by_version", "version"),
        Index("run_by_batch", "batch_at", sqlite_where=text("batch_at IS NOT NULL")),
    )
    id: int = Field(primary_key=True)
    work: int
    job: str
    kind: str
    version: str
    origin: Origin = _word(Origin)
    trigger_at: float | None = _time()  # only for what the schedule itself fired
    scheduled_at: float = _time()
    due_at: float = _time()
    run_date: date
    opened_at: float = _time()
    stage: Stage = _word(Stage)
    state: State = _word(State)
    reason: str  # its cause or wait in words, for those who only read
    cause: Any = _fact()
    wait: Any = _fact()
    file: Any = _fact()
    count: int
    opener: str | None
    root_id: int | None
    delivery_id: int | None
    caller: Any = _fact()
    started_at: float | None = _time()
    finished_at: float | None = _time()
    inputs: Any = _inputs()
    outranks_triggers: bool
    opens_followers: bool
    place: str | None
    holds_pool: bool
    is_touched: bool
    permits: Any = _fact()
    asked_by: Any = _list_as(tuple)
    batch: Any = _fact()
    batch_at: float | None = _time()
    running_since: float | None = _time()
    warnings: Any = _fact()
    forced: bool
    terminated: Any = _fact()
    rerun_when_done: Any = _fact()
    note: str | None
    followed_by: list[str] = _json()
    params: dict[str, str] = _json()
    has_custom_params: bool
    closed_for: float = _seconds()
    waited: float = _seconds()


class StoredLink(Stored, table=True):
    __tablename__ = "link"
    __table_args__ = (Index("link_awaited", "run_id", sqlite_where=text("awaited")),)
    run_id: int = Field(primary_key=True)
    upstream: str = Field(primary_key=True)
    work: int | None = Field(index=True)
    awaited: bool
    link: Any = _fact()


class StoredTaskRun(Stored, table=True):
    __tablename__ = "task_run"
    __table_args__ = (
        Index("task_run_live", "id", sqlite_where=text(IS_LIVE)),
        Index("task_run_bad", "state", sqlite_where=text(IS_BAD)),
        Index("task_run_by_run", "run_id", "full_name"),
        _where_set("stale"),
        _where_set("bypassed"),
        _where_set("repaired"),
    )
    id: int = Field(primary_key=True)
    run_id: int
    full_name: str = Field(index=True)
    state: State = _word(State)
    reason: str
    attempt_key: str | None
    failures: int
    has_waited: bool
    kind: str | None
    line_keys: Any = _list_as(tuple)
    item_list: Any = _list_as(tuple)
    version: int
    last_result: State | None = _word(State)
    is_repeat: bool
    call: Any = _fact()
    ready_at: float | None = _time()
    ran_at: float | None = _time()
    cause: Any = _fact()
    wait: Any = _fact()
    started_at: float | None = _time()
    finished_at: float | None = _time()
    ignored: bool
    forced: bool
    frozen: Any = _fact()
    bypassed: Any = _fact()
    approved: Any = _fact()
    stopping: Any = _fact()
    note: str | None
    warnings: Any = _fact()
    inputs: Any = _inputs()
    stale: Any = _fact()
    repaired: Any = _fact()
    waited: float = _seconds()
    values: dict[str, str] = _json()
    unmasked: Any = Field(sa_type=Json, nullable=True)


class StoredAttempt(Stored, table=True):
    __tablename__ = "attempt"
    __table_args__ = (UniqueConstraint("task_run_id", "number", name="one_attempt_for_each_number"),)
    key: str = Field(primary_key=True)
    task_run_id: int
    number: int
    cmd: str
    boot: str  # of the machine, when it was decided
    decided_at: float = _time()
    host: str | None
    queue: str | None
    place: str | None
    worker: str | None
    unheard_since: float | None = _time()
    pid: int | None
    started_at: float | None = _time()
    finished_at: float | None = _time()
    ending: Ending | None = _word(Ending)
    exit_code: int | None
    detail: str
    params: dict[str, str] = _json()
    values: dict[str, str] = _json()
    cpu_seconds: float | None = _time()
    peak_memory_bytes: int | None = Field(sa_type=BigInteger)


class StoredProblem(Stored, table=True):
    __tablename__ = "problem"
    id: int = Field(primary_key=True)
    kind: ProblemKind = _word(ProblemKind)
    name: str
    job: str | None
    since: float = _time()
    last_at: float = _time()
    latest: Any = _fact()
    older: int
    ended_at: float | None = _time(index=True)
    acknowledged: Any = _fact()
    goes_on: bool = Field(index=True)
    alerts: bool
    messages: int
    told_at: float | None = _time()
    pause: float = Field(sa_type=Double)
    # For those who only read.
    run_id: int | None
    count: int
    summary: str
    revision: int = Field(index=True)


class StoredOccurrence(Stored, table=True):
    __tablename__ = "occurrence"
    problem_id: int = Field(primary_key=True)
    id: int = Field(primary_key=True)
    occurrence: Any = _fact()


class StoredFile(Stored, table=True):
    """A file or a line that an `on_file` or an `on_output` has dealt with."""

    __tablename__ = "known_file"
    job: str = Field(primary_key=True)
    name: bytes = Field(primary_key=True)  # it need not be text
    size: int = Field(sa_type=BigInteger)
    modified: int = Field(sa_type=BigInteger)
    changed: int = Field(sa_type=BigInteger)
    run_id: int | None
    gone_at: float | None = _time()


class StoredHold(Stored, table=True):
    __tablename__ = "hold"
    scope: str = Field(primary_key=True)
    reason: str
    until: float | None = _time()
    since: float = Field(primary_key=True, sa_type=Double)


class StoredRow(Stored, table=True):
    __tablename__ = "grid_row"
    __table_args__ = (Index("grid_row_in_order", "place", "job", "member_place", "item_place"),)
    name: str = Field(primary_key=True)
    job: str = Field(index=True)
    kind: str
    place: int
    member_place: int
    item_place: int
    id: str | None
    state: State = _word(State)
    reason: str
    marks: Any = _list_as(tuple)
    run_id: int | None
    run_date: date | None
    started_at: float | None = _time()
    finished_at: float | None = _time()
    attempt: int
    attempt_key: str | None
    exit_code: int | None
    done: int
    total: int
    next_at: float | None = _time()
    frozen: bool
    disabled: bool
    held: bool
    ignored: bool
    section: str | None
    host: str | None
    team: str | None
    instance: str | None
    record: Any = _list_as(TrackRecord._make)
    signs: Any = _list_as(frozenset, nullable=True)
    frozen_on: Any = _list_as(tuple, nullable=True)
    waited: float = _seconds()
    revision: int = Field(index=True)  # of the commit that last changed it


class StoredEntry(Stored, table=True):
    """The journal. An entry is never changed."""

    __tablename__ = "journal"
    id: int | None = Field(default=None, primary_key=True)
    at: float = _time()
    name: str = Field(index=True)
    run_id: int | None
    state: State | None = _word(State)
    reason: str
    shown: bool
    stale: bool = Field(sa_column_kwargs={"server_default": "0"})
    bypassed: bool = Field(sa_column_kwargs={"server_default": "0"})


class StoredEvent(Stored, table=True):
    __tablename__ = "event"
    id: int = Field(primary_key=True)
    event: str
    target: str | None
    actor: str
    origin: str
    at: float = _time()
    accepted: bool
    reason: str
    note: str | None
    run_id: int | None
    options: dict[str, Any] = _json()
    key: str | None = Field(index=True)
    digest: str | None  # of the request that gave the key
    differences: list[str] = _json()
    forbidden: bool
    reached: list[str] = _json()


class StoredWorker(Stored, table=True):
    __tablename__ = "worker"
    id: str = Field(primary_key=True)
    host: str
    queues: list[str] = _json()
    running: int
    load: float = Field(sa_type=Double)
    last_seen: float = _time()
    reachable: bool
    ssh: str | None
    error: str | None


class StoredDelivery(Stored, table=True):
    """The outbox. It names notifiers, and never holds their URLs."""

    __tablename__ = "delivery"
    id: int = Field(primary_key=True)
    at: float = _time()
    name: str
    run_id: int | None
    status: str
    notifier: str
    addresses: dict[str, str] = _json()
    subject: str
    body: str
    tries: int
    error: str | None
    due_at: float | None = _time(index=True)
    delivered_at: float | None = _time()
    reached: list[str] = _json()
    dismissed: bool


def _table(model: type[Stored]) -> Table:
    return Stored.metadata.tables[str(model.__tablename__)]


# Statements go through Core: a commit costs a quarter of what it does through the ORM.
SCHEDULER = _table(StoredScheduler)
DEFINITION = _table(StoredDefinition)
JOB = _table(StoredJob)
RUN = _table(StoredRun)
LINK = _table(StoredLink)
TASK_RUN = _table(StoredTaskRun)
ATTEMPT = _table(StoredAttempt)
PROBLEM = _table(StoredProblem)
OCCURRENCE = _table(StoredOccurrence)
KNOWN_FILE = _table(StoredFile)
HOLD = _table(StoredHold)
ROW = _table(StoredRow)
JOURNAL = _table(StoredEntry)
EVENT = _table(StoredEvent)
WORKER = _table(StoredWorker)
DELIVERY = _table(StoredDelivery)

for _column in (column for table in Stored.metadata.tables.values() for column in table.columns):
    if type(_column.type) is Integer:  # SQLite's have 64 bits
        _column.type = _column.type.with_variant(BigInteger(), "postgresql")

# What a result's state does not tell: whether it is stale, was bypassed, and was repaired.
_MEMBER = TASK_RUN.alias("member")
SIGNS_OF_TASK_RUN = (
    TASK_RUN.c.stale.is_not(None),
    TASK_RUN.c.bypassed.is_not(None) & (TASK_RUN.c.state == State.SUCCESS),
    TASK_RUN.c.repaired.is_not(None) & (TASK_RUN.c.state == State.SUCCESS),
)
SIGNS_OF_RUN = (
    exists().where(_MEMBER.c.run_id == RUN.c.id, _MEMBER.c.stale.is_not(None)),
    exists().where(
        _MEMBER.c.run_id == RUN.c.id, _MEMBER.c.bypassed.is_not(None), _MEMBER.c.state == State.SUCCESS
    ),
    (RUN.c.state == State.SUCCESS)
    & exists().where(_MEMBER.c.run_id == RUN.c.id, _MEMBER.c.repaired.is_not(None)),
)
