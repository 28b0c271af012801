"""Runs, the task runs that they hold, and the attempts of those."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from enum import Enum
from typing import NamedTuple

from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.states import BAD, FINISHED, LIVE, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.schedule.days import Instant

HELD = frozenset({State.FREEZE, State.UNFREEZE})
WAITING = HELD | {State.ACTIVE, State.PASSIVE, State.RESTARTING}

# Every move that a task run may make. The two that matter most are absent: nothing finished becomes
# live without first waiting again, and nothing live goes back to TRIGGER. So a command starts only
# from a waiting state, through one stored decision.
_AFTER_AN_ATTEMPT = (FINISHED - {State.BLOCKED}) | {State.RESTARTING, State.FREEZE}
MOVES: dict[State, frozenset[State]] = {
    State.IDLE: WAITING | FINISHED,
    **dict.fromkeys(WAITING, WAITING | FINISHED | {State.TRIGGER}),
    State.TRIGGER: _AFTER_AN_ATTEMPT | LIVE,
    State.STARTED: _AFTER_AN_ATTEMPT | {State.STARTED, State.RUNNING},
    State.RUNNING: _AFTER_AN_ATTEMPT | {State.RUNNING},
    **dict.fromkeys(FINISHED, WAITING | FINISHED),
}


class Origin(Enum):
    TRIGGER = "trigger"
    UPSTREAM = "upstream"  # of a group with no schedule, opened by a run that it depends on
    FORCED = "forced"
    ALONE = "alone"  # one member by itself, affecting nothing else
    BACKFILL = "backfill"
    EXCLUDED = "excluded"  # by a calendar
    MISSED = "missed"
    OVERLAPPED = "overlapped"


class Phase(Enum):
    WAITING = "waiting"  # for other groups, or for its turn
    WORKING = "working"
    CLOSED = "closed"


class Pairing(NamedTuple):
    """The run that an upstream group stands for. With no run, IDLE is "not yet" and SKIPPED is "none"."""

    run_id: int | None
    state: State
    void: bool = False

    @property
    def seen(self) -> Seen:
        absent = self.run_id is None and self.state is State.SKIPPED
        return Seen(self.state, void=self.void, really="has no run to go by" if absent else None)


@dataclass(slots=True, kw_only=True)
class Attempt:
    key: str
    task_run_id: int
    number: int
    cmd: str
    decided_at: Instant
    queue: str | None = None  # settled with the decision, so that no later setting can send it to two places
    worker: str | None = None
    unheard_since: Instant | None = None
    host: str | None = None
    pid: int | None = None
    started_at: Instant | None = None
    finished_at: Instant | None = None
    ending: Ending | None = None
    exit_code: int | None = None
    detail: str = ""


@dataclass(slots=True, kw_only=True, eq=False)
class TaskRun:
    id: int
    run: "Run" = field(repr=False)
    name: str
    state: State = State.IDLE
    reason: str = ""
    attempt: Attempt | None = None  # the latest
    failures: int = 0  # since it was last cleared, which is what `retry_attempts` limits
    ready_at: Instant | None = None  # when its dependency came true
    wake_at: Instant | None = None  # its retry, its `not_before`, or as a running sensor its deadline
    started_at: Instant | None = None
    finished_at: Instant | None = None
    provisional: bool = False  # finished by its dependency alone, so a mend upstream revives it
    ignored: bool = False  # FAILED, and counted as a success
    forced: bool = False
    frozen: str | None = None  # why
    held_back: bool = False  # its moment came while it was frozen
    stopping: str | None = None  # why
    awaits: list[str] = field(default_factory=list)  # setups that a rerun must repeat before it
    note: str | None = None
    values: dict[str, str] = field(default_factory=dict)

    ticket: int | None = None  # its place in the queue for a slot; not stored

    @property
    def full_name(self) -> str:
        return self.run.job.tasks[self.name].full_name

    @property
    def counts_as(self) -> State:
        return State.SUCCESS if self.ignored else self.state

    @property
    def seen(self) -> Seen:
        return Seen(self.counts_as, self.values, really="failed, which is ignored" if self.ignored else None)

    @property
    def is_busy(self) -> bool:
        """Whether it is running, or will start without anything else having to happen."""
        return self.state not in FINISHED and self.ready_at is not None and not self.held_back


@dataclass(slots=True, kw_only=True, eq=False)
class Run:
    id: int
    job: Job = field(repr=False)  # as it was when the run opened
    origin: Origin
    scheduled_at: Instant
    run_date: date
    opened_at: Instant
    phase: Phase = Phase.WAITING
    state: State = State.IDLE
    reason: str = ""
    count: int = 1  # how many triggers a record of missed ones stands for
    cause: str | None = None  # the upstream group that opened it
    started_at: Instant | None = None
    finished_at: Instant | None = None
    admitted: bool = False  # its dependency on other groups has held, or was waived
    provisional: bool = False
    void: bool = False
    outranks_triggers: bool = False  # as an operator's run does: a trigger waits behind it
    late: bool = False  # its deadline has passed unmet, and that has been made known
    quiet: bool = False  # a backfill that sets nothing off in other groups
    forced: bool = False
    terminated: str | None = None  # why
    note: str | None = None
    pairings: dict[str, Pairing] = field(default_factory=dict)
    released: list[str] = field(default_factory=list)  # the groups of which it has opened a run

    # The rest is derived, and not stored.
    tasks: dict[str, TaskRun] = field(default_factory=dict, repr=False)
    tally: Counter[State] = field(default_factory=Counter, repr=False)
    busy: set[str] = field(default_factory=set, repr=False)
    gate: Condition | None = field(default=None, repr=False)

    @property
    def rank(self) -> tuple[date, int]:
        """Later is more current. A run forced for a date yet to come does not hide the days between."""
        return min(self.run_date, self.job.days.date_of(self.opened_at)), self.id

    @property
    def deadline(self) -> Instant | None:
        return self.deadline_for(self.job)

    def deadline_for(self, job: Job) -> Instant | None:
        """None for a run that was never meant to be in time, such as one for a date long past."""
        if job.must_finish_by is None or self.origin in (Origin.ALONE, Origin.EXCLUDED, Origin.OVERLAPPED):
            return None
        deadline = job.days.first_after(self.scheduled_at, job.must_finish_by)
        return deadline if deadline > self.opened_at or self.origin is Origin.TRIGGER else None

    def met(self, deadline: Instant) -> bool:
        """By its tasks' own times: a run that ends while no scheduler is there is closed only later."""
        ends = (task.finished_at or 0 for task in self.tasks.values() if task.started_at is not None)
        return self.state is State.SUCCESS and max(ends, default=self.finished_at or 0) <= deadline

    @property
    def is_record(self) -> bool:
        """Whether it only notes a trigger that opened nothing."""
        return self.origin in (Origin.EXCLUDED, Origin.MISSED, Origin.OVERLAPPED)

    @property
    def needs_attention(self) -> bool:
        return self.phase is not Phase.CLOSED or self.state in BAD or self.state in HELD

    @property
    def is_running(self) -> bool:
        return any(self.tally[state] for state in LIVE)

    def add(self, task: TaskRun) -> None:
        self.tasks[task.name] = task
        self.tally[task.state] += 1
        if task.is_busy:
            self.busy.add(task.name)
