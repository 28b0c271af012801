"""What queries return, where the engine has no type for it."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from easytask_tui.definitions.catalogue import Document, Kind, Source
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.files import RunFile
from easytask_tui.schedule.days import Instant


class EventRecord(NamedTuple):
    id: int
    event: str
    target: str | None
    actor: str
    origin: str
    at: Instant
    accepted: bool
    reason: str
    note: str | None = None
    run_id: int | None = None
    options: Mapping[str, Any] = {}
    key: str | None = None
    digest: str | None = None
    differences: Sequence[str] = ()  # what it changed in the definitions and settings, line by line
    forbidden: bool = False  # it was refused for its sender's rights
    reached: Sequence[str] = ()  # whose definitions or runs it changed besides; `job/` is all of a job


class Delivery(NamedTuple):
    """One alert on its way through one notifier."""

    id: int
    at: Instant
    name: str
    run_id: int | None
    status: str
    notifier: str
    addresses: dict[str, str]
    subject: str
    body: str
    tries: int = 0
    error: str | None = None  # of the last try
    due_at: Instant | None = None  # None once it is delivered, or given up
    delivered_at: Instant | None = None
    reached: Sequence[str] = ()  # the mail addresses that took it while others did not
    dismissed: bool = False

    @property
    def outcome(self) -> str:
        if self.delivered_at:
            return "partly delivered" if self.error else "delivered"
        if self.due_at is None:
            return "dismissed" if self.dismissed else "given up"
        return "retrying" if self.tries else "sending"


class SchedulerRecord(NamedTuple):
    started_at: Instant
    stopped_at: Instant | None  # None while it runs, and after a crash
    identity: str
    debug: bool
    layout: int
    settings: dict[str, Any] | None
    pruned_at: Instant
    believed_time: Instant
    pruned_before: Instant
    restored_at: Instant | None
    moved: bool
    place: str | None


class RunRecord(NamedTuple):
    """A group's run, or a task run with its latest attempt."""

    run_id: int
    name: str
    kind: Kind
    state: State
    reason: str
    run_date: date
    scheduled_at: Instant
    started_at: Instant | None
    finished_at: Instant | None
    attempt: int = 0
    exit_code: int | None = None
    host: str | None = None
    stale: bool = False
    bypassed: bool = False
    repaired: bool = False  # it succeeded only after a rerun, a force or a mark
    params: Mapping[str, str] = {}
    file: RunFile | None = None
    group_run_id: int | None = None  # for a member, of the run that it is in


class DefinitionRecord(NamedTuple):
    """A job as it is loaded."""

    version: str
    document: Document
    sources: dict[str, Source]  # by full name


class GridPosition(NamedTuple):
    """How far a reader has followed the grid."""

    layout: int = 0
    revision: int = 0
