"""What an operator can ask for, and what comes back. Light enough for any command to import."""

import re
from dataclasses import dataclass, field, fields
from datetime import date, time
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, dataclass_transform

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.rights import Rights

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


ADHOC_FIELDS = ("max_run_time", "retry_attempts", "run_as_user", "stdout", "stderr")  # as a task has them
_A_TARGET = frozenset({"target"})
_A_RUN = _A_TARGET | {"run_id", "run_date", "at", "all_runs"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Which:
    """The run that is meant. With nothing given, the current one."""

    run_id: int | None = None  # its own, or that of one of its task runs
    run_date: date | None = None
    at: time | None = None
    all_runs: bool = False  # every open one


CURRENT = Which()
_ALL_RIGHTS = Rights()


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
@dataclass(frozen=True, kw_only=True)
class Event:
    """Each event is a subclass, and a frozen dataclass. Its own fields are its options in the API."""

    verb: ClassVar[Verb]
    aimed_at: ClassVar[frozenset[str]]  # the options that `target` and `which` come from
    names_work: ClassVar[bool] = True  # its target, if any, is the name of a task or a group
    kinds: ClassVar[dict[Verb, type["Event"]]] = {}

    actor: str
    target: str | None = None
    which: Which = CURRENT
    note: str | None = None
    rights: Rights = _ALL_RIGHTS

    def __init_subclass__(cls, verb: Verb, aimed_at: frozenset[str] = frozenset()) -> None:
        cls.verb, cls.aimed_at = verb, aimed_at
        Event.kinds[verb] = dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def of(cls, verb: Verb, **given: Any) -> "Event":
        return cls.kinds[verb](**given)

    @classmethod
    def own_options(cls) -> dict[str, str]:
        """The name of each in the API, by field."""
        named = (
            (each.name, each.metadata.get("option", each.name)) for each in fields(cls)[len(fields(Event)) :]
        )
        return {name: option for name, option in named if option}


class Force(Event, verb=Verb.FORCE_RUN_TASK, aimed_at=_A_RUN):
    alone: bool = False
    file: str | None = None
    line: str | None = None
    repeat: list[str] = field(default_factory=list)
    params: dict[str, str] = field(default_factory=dict)


class Rerun(Event, verb=Verb.RERUN_TASK, aimed_at=_A_RUN):
    downstream: bool = False
    stale: bool = False  # only what is stale, and with no run chosen in every run
    file: str | None = None  # where the file of its run is now
    first: date | None = field(default=None, metadata={"option": "from"})
    last: date | None = field(default=None, metadata={"option": "to"})
    problems: bool = False  # what has gone wrong, in every run that its problems name
    parallel: int | None = None
    latest_definition: bool = False
    repeat: list[str] = field(default_factory=list)
    excepted: list[str] = field(default_factory=list, metadata={"option": "except"})

    @property
    def is_for_many(self) -> bool:
        return bool(self.stale or self.problems or self.first or self.last)


class ModifyStatus(Event, verb=Verb.MODIFY_TASK_STATUS, aimed_at=_A_RUN):
    status: State | None = None


class BypassStep(Event, verb=Verb.BYPASS_TASK, aimed_at=_A_RUN):
    next: bool = False
    always: bool = False
    undo: bool = False


class Backfill(Event, verb=Verb.BACKFILL, aimed_at=_A_TARGET):
    first: date | None = field(default=None, metadata={"option": "from"})
    last: date | None = field(default=None, metadata={"option": "to"})
    downstream: bool = False
    parallel: int | None = None
    params: dict[str, str] = field(default_factory=dict)
    missing: bool = False  # only the triggers that have no success
    ignore_upstream: bool = False
    repeat: list[str] = field(default_factory=list)
    excepted: list[str] = field(default_factory=list, metadata={"option": "except"})


class PutOnHold(Event, verb=Verb.HOLD, aimed_at=_A_TARGET):
    host: str | None = None
    all: bool = False
    since: float | None = field(default=None, metadata={"option": "from"})
    until: float | None = None


class Release(Event, verb=Verb.RELEASE, aimed_at=_A_TARGET):
    host: str | None = None
    all: bool = False


class Acknowledge(Event, verb=Verb.ACKNOWLEDGE, aimed_at=_A_TARGET):
    names_work = False  # its target is the id of a problem

    all: bool = False


class Adhoc(Event, verb=Verb.ADHOC_TASK):
    name: str | None = None
    cmd: str | None = None
    queues: list[str] = field(default_factory=list)
    max_run_time: str | None = None
    retry_attempts: int | None = None
    run_as_user: str | None = None
    stdout: str | None = None
    stderr: str | None = None
    job: "Job | None" = field(default=None, metadata={"option": None})  # made from the others


class RefreshGraph(Event, verb=Verb.REFRESH_GRAPH):
    fingerprint: str | None = None
    accept_files: bool = False


class TestAlert(Event, verb=Verb.TEST_ALERT):
    name: str | None = None


# fmt: off
class Freeze(Event, verb=Verb.FREEZE_TASK, aimed_at=_A_RUN): ...
class Unfreeze(Event, verb=Verb.UNFREEZE_TASK, aimed_at=_A_RUN): ...
class Terminate(Event, verb=Verb.TERMINATE_TASK, aimed_at=_A_RUN): ...
class Approve(Event, verb=Verb.APPROVE_TASK, aimed_at=_A_RUN): ...
class Reject(Event, verb=Verb.REJECT_TASK, aimed_at=_A_RUN): ...
class Note(Event, verb=Verb.NOTE, aimed_at=_A_RUN): ...
class Disable(Event, verb=Verb.DISABLE_TASK, aimed_at=_A_TARGET): ...
class Enable(Event, verb=Verb.ENABLE_TASK, aimed_at=_A_TARGET): ...
class RefreshTask(Event, verb=Verb.REFRESH_TASK_DEFINITION, aimed_at=_A_TARGET): ...
class RefreshGroup(Event, verb=Verb.REFRESH_TASK_GROUP_DEFINITION, aimed_at=_A_TARGET): ...
class RefreshCalendar(Event, verb=Verb.REFRESH_CALENDAR): ...
class AcceptClock(Event, verb=Verb.ACCEPT_CLOCK): ...
class EnableDebug(Event, verb=Verb.ENABLE_DEBUG): ...
class DisableDebug(Event, verb=Verb.DISABLE_DEBUG): ...
# fmt: on


# What each event takes, besides a note. Anything else is refused rather than ignored.
OPTIONS = {verb: kind.aimed_at.union(kind.own_options().values()) for verb, kind in Event.kinds.items()}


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
    forbidden: bool = False  # it was refused for its sender's rights
    reached: tuple[str, ...] = ()  # what else it has changed; `job/` is a job and all its members
    unrepeated: tuple[str, ...] = ()  # what it would have started again, with `repeat`


class Refused(Exception):
    """The event changes nothing. The message says why."""


class Forbidden(Refused):
    """Its sender may not do that."""


class WouldRepeat(Refused):
    def __init__(self, reason: str, names: tuple[str, ...]) -> None:
        super().__init__(reason)
        self.names = names


def refusal(refused: Refused, target: str | None) -> Answer:
    return Answer(
        accepted=False,
        reason=str(refused),
        target=target,
        forbidden=isinstance(refused, Forbidden),
        unrepeated=refused.names if isinstance(refused, WouldRepeat) else (),
    )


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
