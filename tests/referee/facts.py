"""All that the judge is told. It is plain data, and a user could see each part of it.

States are their names, such as "SUCCESS". Times are seconds since 1970.
"""

from datetime import date
from typing import NamedTuple

BAD = frozenset({"FAILED", "TERMINATED", "REJECTED", "BLOCKED"})
LIVE = frozenset({"TRIGGER", "STARTED", "RUNNING"})
FINISHED = BAD | {"SUCCESS", "SKIPPED"}
FROZEN = frozenset({"FREEZE", "UNFREEZE"})
CANCELLING = frozenset({"TERMINATE_TASK", "REJECT_TASK", "MODIFY_TASK_STATUS"})


class Record(NamedTuple):
    """A line of `easytask history`."""

    id: int
    run_id: int | None  # None if it is a run itself
    name: str
    state: str
    reason: str
    date: date
    scheduled: float
    params: dict
    file: str | None
    stale: bool


class Change(NamedTuple):
    """A line of the journal."""

    id: int
    state: str
    reason: str


class Command(NamedTuple):
    """What a command was started with."""

    key: str
    id: int
    name: str
    text: str
    date: date
    scheduled: float
    params: dict
    item: str | None
    file: str | None  # or its line
    values: dict  # that other commands published, as {"V:task.key": value}
    only_waits: bool  # it is the file or the command of a `wait_for`
    machine: str | None = None  # the leader's, if it ran there and the workspace has a standby


class Exit(NamedTuple):
    key: str
    at: float
    how: str  # "exited", "timed out", "stopped", "rejected" or "lost"
    code: int | None
    values: dict


class Event(NamedTuple):
    """The body of a `POST /events`, and its answer."""

    body: dict
    accepted: bool
    reason: str
    run_id: int | None
    offer: dict | None
    team: str | None = None  # the only one that its sender's role has
    is_forbidden: bool = False
    unrepeated: tuple = ()
    person: str | None = None  # if its sender has the role that approves


class Turn(NamedTuple):
    """One input to the scheduler, and all that came of it at once."""

    at: float
    opened: list[Record]
    changes: list[Change]
    started: list[Command]
    exit: Exit | None = None
    event: Event | None = None
    loaded: list[dict] | None = None  # the definitions, if they were loaded
    is_a_start: bool = False


class Stop(NamedTuple):
    at: float


class FileChange(NamedTuple):
    at: float
    path: str
    is_there: bool


class Listing(NamedTuple):
    """The command of an `on_output` has ended."""

    at: float
    job: str
    lines: list | None  # None if it failed


class Problem(NamedTuple):
    id: int
    kind: str
    name: str
    count: int
    runs: list[int]
    summary: str


class Look(NamedTuple):
    """History and the open problems, at one moment."""

    at: float
    records: dict[int, Record]
    problems: list[Problem]
