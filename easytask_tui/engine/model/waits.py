"""What a run or a task run waits for. One that has finished and still waits resumes when that changes."""

from datetime import datetime
from enum import Enum, auto
from typing import TypeAlias

from easytask_tui.engine.model.causes import AwaitsApproval, Cause, LastRan, Some
from easytask_tui.engine.model.facts import Fact
from easytask_tui.schedule.days import Instant


class Resource(Enum):
    OWN_ATTEMPT = auto()  # a task has one live attempt for each turn, and for each piece of work
    PAST = auto()  # under `depends_on_past`, its previous run is still running
    SCHEDULER = auto()
    HOLD = auto()
    POOL = auto()
    GROUP = auto()
    MEMBER = auto()  # its `max_parallel`, for its items
    HOST = auto()
    PLACE = auto()  # its run began on another scheduler's machine
    FREEZE = auto()  # one that only delays it
    CALENDAR = auto()  # this and the next stop only the run of a file
    FILE = auto()


class ForDependency(Fact):
    """Members for a task run, and other groups for a run."""

    names: Some | None = None


class ForGroup(Fact):
    """Its run has yet to get past its dependency on other groups."""


class ForTurn(Fact):
    """Another run of its job is running."""


class ForPast(Fact):
    """Its own previous due run, under `depends_on_past`."""


class ForTime(Fact):
    """Its `not_before`, or with a failure its next attempt."""

    until: datetime
    failure: Cause | None = None
    delay: float = 0


class ForSlot(Fact):
    since: Instant
    resource: Resource | None = None  # None until its place in the queue has been looked at
    name: str = ""
    size: int = 0
    amount: int = 1
    overtaken: int = 0  # by smaller requests that came later, with a higher priority


class ForHold(Fact):
    since: Instant
    reason: str  # as the hold has it


class ForForce(Fact):
    """It became ready while it was frozen, so it starts only if it is forced."""


class ForApproval(Fact):
    since: Instant
    question: str
    digest: str = ""  # of the question and the command
    by: str | None = None
    until: datetime | None = None
    last_ran: LastRan | None = None

    @property
    def asked(self) -> AwaitsApproval:
        return AwaitsApproval(self.question, self.by, self.until, self.last_ran)


class ForItems(Fact):
    total: int


class ForMember(Fact):
    """It is an item that runs again, without the others, when its member does."""


class ForCall(Fact):
    job: str
    run_id: int


class ForFile(Fact):
    until: Instant
    pattern: str
    digest: str = ""  # of the whole `wait_for`, so that a refresh can tell whether it changed


class ForTasks(Fact):
    """Other jobs, or members of them."""

    until: Instant
    expression: str
    digest: str = ""


class ForCommand(Fact):
    until: Instant
    command: str
    digest: str = ""


Queued: TypeAlias = ForSlot | ForHold
Sensing: TypeAlias = ForFile | ForTasks | ForCommand
Wait: TypeAlias = (
    ForItems
    | ForMember
    | ForCall
    | ForApproval
    | ForDependency
    | ForGroup
    | ForPast
    | ForTurn
    | ForTime
    | ForSlot
    | ForHold
    | ForForce
    | Sensing
)

DEPENDENCY, GROUP, TURN, FORCE = ForDependency(), ForGroup(), ForTurn(), ForForce()
MEMBER = ForMember()


def awaited_by(wait: Sensing) -> str:
    if isinstance(wait, ForCommand):
        return f"`{wait.command}` to succeed"
    return wait.pattern if isinstance(wait, ForFile) else wait.expression


def wakes_at(wait: Wait | None) -> Instant | None:
    if isinstance(wait, ForTime):
        return wait.until.timestamp()
    return wait.until if isinstance(wait, Sensing) else None
