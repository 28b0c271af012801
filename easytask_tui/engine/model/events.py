"""What an operator can ask for, and what comes back. Light enough for any command to import."""

import re
from dataclasses import dataclass, field
from datetime import date, time
from enum import StrEnum
from typing import TYPE_CHECKING

from easytask_tui.definitions.states import State

if TYPE_CHECKING:
    from easytask_tui.definitions.catalogue import Job


class Verb(StrEnum):
    ENABLE_DEBUG = "ENABLE_DEBUG"
    DISABLE_DEBUG = "DISABLE_DEBUG"
    FREEZE_TASK = "FREEZE_TASK"
    UNFREEZE_TASK = "UNFREEZE_TASK"
    FORCE_RUN_TASK = "FORCE_RUN_TASK"
    TERMINATE_TASK = "TERMINATE_TASK"
    MODIFY_TASK_STATUS = "MODIFY_TASK_STATUS"
    DISABLE_TASK = "DISABLE_TASK"
    ENABLE_TASK = "ENABLE_TASK"
    REFRESH_TASK_DEFINITION = "REFRESH_TASK_DEFINITION"
    REFRESH_TASK_GROUP_DEFINITION = "REFRESH_TASK_GROUP_DEFINITION"
    REFRESH_GRAPH = "REFRESH_GRAPH"
    REFRESH_CALENDAR = "REFRESH_CALENDAR"
    RERUN_TASK = "RERUN_TASK"
    HOLD = "HOLD"
    RELEASE = "RELEASE"
    BACKFILL = "BACKFILL"
    BYPASS_TASK = "BYPASS_TASK"
    APPROVE_TASK = "APPROVE_TASK"
    REJECT_TASK = "REJECT_TASK"
    NOTE = "NOTE"
    ADHOC_TASK = "ADHOC_TASK"
    TEST_ALERT = "TEST_ALERT"
    ACKNOWLEDGE = "ACKNOWLEDGE"
    ACCEPT_CLOCK = "ACCEPT_CLOCK"


_NOTHING: frozenset[str] = frozenset()
ADHOC_FIELDS = ("max_run_time", "retry_attempts", "run_as_user", "stdout", "stderr")  # as a task has them
_ON_A_TARGET = frozenset({"target"})
_ON_A_RUN = _ON_A_TARGET | {"run_id", "run_date", "at"}

# What each event takes, besides a note. Anything else is refused rather than ignored.
OPTIONS: dict[Verb, frozenset[str]] = {
    Verb.ENABLE_DEBUG: _NOTHING,
    Verb.DISABLE_DEBUG: _NOTHING,
    Verb.FREEZE_TASK: _ON_A_RUN,
    Verb.UNFREEZE_TASK: _ON_A_RUN,
    Verb.FORCE_RUN_TASK: _ON_A_RUN | {"alone", "file", "params"},
    Verb.TERMINATE_TASK: _ON_A_RUN,
    Verb.MODIFY_TASK_STATUS: _ON_A_RUN | {"status"},
    Verb.DISABLE_TASK: _ON_A_TARGET,
    Verb.ENABLE_TASK: _ON_A_TARGET,
    Verb.REFRESH_TASK_DEFINITION: _ON_A_TARGET,
    Verb.REFRESH_TASK_GROUP_DEFINITION: _ON_A_TARGET,
    Verb.REFRESH_GRAPH: frozenset({"fingerprint"}),
    Verb.REFRESH_CALENDAR: _NOTHING,
    Verb.RERUN_TASK: _ON_A_RUN | {"downstream"},
    Verb.BYPASS_TASK: _ON_A_RUN | {"next", "always", "undo"},
    Verb.HOLD: _ON_A_TARGET | {"host", "all", "until"},
    Verb.RELEASE: _ON_A_TARGET | {"host", "all"},
    Verb.BACKFILL: _ON_A_TARGET | {"from", "to", "downstream"},
    Verb.APPROVE_TASK: _ON_A_RUN,
    Verb.REJECT_TASK: _ON_A_RUN,
    Verb.NOTE: _ON_A_RUN,
    Verb.ACKNOWLEDGE: _ON_A_TARGET | {"all"},
    Verb.ACCEPT_CLOCK: _NOTHING,
    Verb.TEST_ALERT: frozenset({"name"}),
    Verb.ADHOC_TASK: frozenset({"name", "cmd", "queues", *ADHOC_FIELDS}),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Which:
    """The run that is meant. With nothing given, the current one."""

    run_id: int | None = None  # its own, or that of one of its task runs
    run_date: date | None = None
    at: time | None = None


CURRENT = Which()


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    verb: Verb
    actor: str
    target: str | None = None
    which: Which = CURRENT
    note: str | None = None
    alone: bool = False
    file: str | None = None
    params: dict[str, str] = field(default_factory=dict)
    status: State | None = None
    host: str | None = None
    all: bool = False
    until: float | None = None
    first: date | None = None  # of the run dates to backfill
    last: date | None = None
    downstream: bool = False
    next: bool = False
    always: bool = False
    undo: bool = False
    job: "Job | None" = None  # what an ADHOC_TASK runs


@dataclass(frozen=True, slots=True)
class Remedy:
    """An event that is worth sending."""

    verb: Verb
    target: str | None
    words: str  # what it would do
    options: dict[str, str | int | bool] = field(default_factory=dict)  # as `POST /events` takes them


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    accepted: bool
    reason: str
    target: str | None = None  # the full name, once known
    run_id: int | None = None  # the run that the event acted on
    offer: Remedy | None = None  # what the operator is likely to want next
    id: int | None = None  # of the stored event


class Refused(Exception):
    """The event changes nothing. The message says why."""


def parse_run_date(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a date; write it as YYYYMMDD") from None
    if not 1971 <= day.year <= 2999:
        raise ValueError(f"{text!r} is not between the years 1971 and 2999; write it as YYYYMMDD")
    return day


def parse_time(text: str) -> time:
    if found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?", text.strip()):
        hour, minute, second = (int(part or 0) for part in found.groups())
        return time(hour, minute, second)
    raise ValueError(f"{text!r} is not a time of day; write it as HH:MM, or HH:MM:SS")
