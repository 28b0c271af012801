"""Why a run or a task run is in its state. `explain.wording` has the words for each."""

from collections.abc import Collection, Set
from datetime import date, datetime, time
from enum import Enum, auto
from itertools import islice
from typing import TypeAlias

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.facts import Fact
from easytask_tui.engine.model.rights import Teams

NAMES_KEPT = 3


class Undone(Enum):
    """Work that was due and was not done. Unlike work that was not due, it blocks what needs it."""

    DISABLED = auto()
    NOT_LOADED = auto()  # it was due before its definition was loaded
    MISSED = auto()  # its trigger ran nothing, or it was kept from starting further up
    DROPPED = auto()  # the next run replaced its run; it makes no condition true or false


STARTS_NO_HANDLER = frozenset({Undone.DISABLED, Undone.NOT_LOADED})


class Some(Fact):
    """The first few of many names."""

    names: tuple[str, ...]
    total: int

    @classmethod
    def of(cls, names: Collection[str]) -> "Some":
        return cls(tuple(islice(names, NAMES_KEPT)), len(names))


class Simple(Enum):
    """The causes that have no details."""

    TRIGGERED = auto()
    INACTIVE = auto()
    REMOVED = auto()
    MADE_INACTIVE = auto()  # by a refresh, while it was queued
    NEEDS_CHANGED = auto()  # by a refresh, while it was blocked
    KIND_CHANGED = auto()
    OVERTAKEN = auto()
    STOPPED = auto()
    NOT_RUN = auto()
    WATCHER_LOST = auto()
    WAIT_CHANGED = auto()
    ALL_SKIPPED = auto()
    NO_MEMBERS = auto()
    NO_ITEMS = auto()
    SECRET_IN_LIST = auto()
    NO_PREVIOUS_TRIGGER = auto()
    TAKEN_OUT = auto()  # of its run, which has taken a definition without it
    UNLISTED = auto()  # an item that no longer counts
    UNFINISHED_IN_BACKUP = auto()


# Operators


class Action(Enum):
    ACKNOWLEDGED = auto()
    APPROVED = auto()
    BACKFILLED = auto()
    BYPASSED = auto()
    CLEARED = auto()
    DISABLED = auto()
    FORCED = auto()
    FROZEN = auto()
    MARKED = auto()
    NOTED = auto()
    REJECTED = auto()
    RERUN = auto()
    STARTED = auto()
    TERMINATED = auto()
    UNFROZEN = auto()


class ByOperator(Fact):
    action: Action
    actor: str
    note: str | None = None
    state: State | None = None  # of a mark
    teams: Teams = None  # how far its `downstream` may reach
    holder: str | None = None  # if the actor is a token, its `user`
    repeats: tuple[str, ...] = ()  # the full names that its `repeat` and its `except` give
    excepted: tuple[str, ...] = ()

    @property
    def person(self) -> str:
        return self.holder or self.actor


class Approved(Fact):
    by: ByOperator
    asked_at: float
    at: float
    digest: str = ""  # of the question and the command


class Postponed(Fact):
    """A rerun of what is stale, which waits for the end of its run."""

    by: "Cause"
    downstream: bool = False


class Doubt(Enum):
    """Why a step may have started for this work already."""

    NONE = auto()
    ALONE = auto()
    SAME_DATE = auto()
    TOUCHED = auto()
    PRUNED = auto()
    RESTORED = auto()


class AlreadyRan(Fact):
    doubt: Doubt
    at: datetime | None = None
    has_succeeded: bool = False


class LastRan(Fact):
    name: str
    at: datetime


class AwaitsApproval(Fact):
    question: str
    by: str | None = None
    until: datetime | None = None
    last_ran: LastRan | None = None  # for the same work


class Expired(Fact):
    asked: AwaitsApproval


# Attempts


class Tries(Fact):
    """Attempt `number` of `allowed`."""

    number: int
    allowed: int


class InProgress(Fact):
    tries: Tries | None = None
    sent_to: str | None = None  # a host that has yet to accept it
    unreachable_since: datetime | None = None
    stopping: "Cause | None" = None
    over_ssh: bool = False
    waits_for_disk: bool = False


class Exited(Fact):
    code: int | None
    detail: str = ""
    tries: Tries | None = None


class SkipExit(Fact):
    code: int


class TimedOut(Fact):
    limit: float | None
    tries: Tries | None = None


class GaveUp(Fact):
    waited: float
    awaited: str  # a file's pattern, or an expression
    tries: Tries | None = None


class Lost(Fact):
    detail: str


class RunnerFault(Fact):
    """It could not be started, or its output could not be kept."""

    detail: str


class NotRetried(Fact):
    because: "Cause"


class SettledUnseen(Fact):
    """An operator ended an attempt whose host was unreachable."""

    by: "Cause"


# Dependencies


class Finding(Fact):
    """What a condition found of one name."""

    name: str
    state: State
    undone: Undone | None = None
    ignored: bool = False
    has_run: bool = True
    key: str | None = None
    value: str | None = None


class NotNeeded(Fact):
    findings: tuple[Finding, ...]
    total: int


class RanBeforeRerun(Fact):
    """It succeeded, as a failure handler does, and the rerun of what it follows gave it nothing more to do."""

    at: datetime


class Blocked(Fact):
    needs: Some
    undone: Undone | None = None  # if it is by work that was not done, rather than by a failure


class NoValue(Fact):
    name: str
    key: str
    for_env: bool = False


class MaskedValue(Fact):
    name: str
    key: str


class NotANumber(Fact):
    name: str
    key: str
    value: str


class BadParameter(Fact):
    name: str
    value: str | None = None  # None if the run has none


class SetupNeverStarted(Fact):
    name: str


class Stale(Fact):
    """How it first came to be stale."""

    name: str  # of what was replaced or has arrived, at the top of the chain
    run_id: int  # the run that has the new result, or will have
    by: "Cause | None" = None
    went_without: bool = False


# Items


class BadList(Fact):
    fault: str


class TooManyItems(Fact):
    count: int
    limit: int


class ItemsEnded(Fact):
    total: int
    skipped: int = 0
    failed: Some | None = None
    repeats: int = 0  # the places in its list that have an earlier item again


# Calls


class CalledBy(Fact):
    name: str
    task_id: int


class Called(Fact):
    """The step has the result of this run."""

    job: str
    run_id: int
    state: State


class CannotCall(Fact):
    job: str
    detail: str


class StoppedByCaller(Fact):
    by: "Cause"


# Triggers


class OpenedBy(Fact):
    name: str


class FileFate(Enum):
    ARRIVED = auto()
    GONE = auto()  # before its turn
    REWRITTEN = auto()  # before its turn, so the new version gets its own run
    CHANGED = auto()  # during its run
    REPLACED = auto()  # by a later one, after its run had started
    UNKNOWN = auto()  # to a backup that was restored


class OfFile(Fact):
    fate: FileFate
    path: str
    is_line: bool = False


class CannotWatch(Fact):
    detail: str
    is_a_command: bool = False


class Excluded(Fact):
    """By a calendar."""

    entry: str


class Missed(Fact):
    first: datetime
    last: datetime
    count: int
    noticed_after: float


class SkippedByRestore(Fact):
    first: datetime
    count: int


class NotLoaded(Fact):
    """A trigger from before its schedule was loaded, which a run of another job needs."""

    at: datetime
    needed_by: str


class Overlapped(Fact):
    at: datetime
    run_id: int | None = None  # the run that was still running, if nothing tells the two apart


class QueueGrows(Fact):
    since: datetime  # when the oldest run that waits was opened


class Replaced(Fact):
    at: datetime


class OtherDays(Fact):
    """A member's own days leave this run date out."""

    days: str


class NotInRetryOn(Fact):
    failure: "Cause"


class NeedsPrevious(Fact):
    """Under `depends_on_past`."""

    run_date: date
    at: datetime
    run_id: int | None  # None for one of many triggers that were missed together
    undone: Undone | None = None


class TooSlow(Fact):
    limit: float


class TooQuick(Fact):
    limit: float
    took: float


class GroupTimedOut(Fact):
    limit: float


# A group's result


class MembersFailed(Fact):
    findings: tuple[Finding, ...]
    total: int
    undone: Undone | None = None  # if no member failed, and all were kept back in this way


class MembersHeld(Fact):
    members: Some
    by: "Cause | None"


class SuccessWhenUnmet(Fact):
    expression: str


# Notices and problems


class Late(Fact):
    finish_by: time  # or to start by
    state: State
    upstream: str | None = None  # whose state that is, if the job has no run yet
    to_start: bool = False
    member: str | None = None  # whose deadline it is, if that has no task run
    at: float = 0  # the deadline


class EarlierRun(Fact):
    run_id: int
    run_date: date
    at: datetime
    state: State
    stale: bool = False


class BeganElsewhere(Fact):
    place: str


class Unreachable(Fact):
    name: str  # of a task that runs there
    since: datetime


class ClockBehind(Fact):
    dealt_with_until: datetime


class Detail(Fact):
    """What the scheduler has found of a host, a notifier, a calendar or the disk."""

    words: str


Cause: TypeAlias = (
    Simple
    | ByOperator
    | AwaitsApproval
    | Expired
    | AlreadyRan
    | InProgress
    | Exited
    | SkipExit
    | TimedOut
    | GaveUp
    | Lost
    | RunnerFault
    | NotRetried
    | SettledUnseen
    | NotNeeded
    | RanBeforeRerun
    | Blocked
    | NoValue
    | MaskedValue
    | NotANumber
    | BadParameter
    | SetupNeverStarted
    | Stale
    | BadList
    | TooManyItems
    | ItemsEnded
    | CalledBy
    | Called
    | CannotCall
    | StoppedByCaller
    | OpenedBy
    | OfFile
    | CannotWatch
    | Excluded
    | Missed
    | SkippedByRestore
    | NotLoaded
    | Overlapped
    | QueueGrows
    | Replaced
    | OtherDays
    | NotInRetryOn
    | NeedsPrevious
    | TooSlow
    | TooQuick
    | GroupTimedOut
    | MembersFailed
    | MembersHeld
    | SuccessWhenUnmet
    | Late
    | EarlierRun
    | Unreachable
    | BeganElsewhere
    | ClockBehind
    | Detail
)


def undone_by_all(kinds: Set[Undone | None]) -> Undone | None:
    """For what several results block. None if any of them is a plain failure."""
    if None in kinds:
        return None
    if not kinds or not kinds <= STARTS_NO_HANDLER:
        return Undone.MISSED
    return Undone.NOT_LOADED if Undone.NOT_LOADED in kinds else Undone.DISABLED


def undone_by(cause: Cause | None) -> Undone | None:
    """How a result that has this cause leaves due work undone, if it does."""
    match cause:
        case None | Exited():  # the usual ones first, as this is asked of every result
            return None
        case Blocked() | NeedsPrevious() | MembersFailed():
            return cause.undone
        case Simple.INACTIVE | Simple.MADE_INACTIVE | ByOperator(Action.DISABLED):
            return Undone.DISABLED
        case NotLoaded():
            return Undone.NOT_LOADED
        case Missed() | SkippedByRestore() | Overlapped() | Simple.NOT_RUN:
            return Undone.MISSED
        case OfFile(FileFate.GONE | FileFate.UNKNOWN):
            return Undone.MISSED
        case Replaced() | Simple.OVERTAKEN | Simple.REMOVED | Simple.NEEDS_CHANGED:
            return Undone.DROPPED
    return None
