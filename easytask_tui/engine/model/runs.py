"""Runs, the task runs that they hold, and the attempts of those."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from enum import Enum
from typing import Any

from easytask_tui.definitions.catalogue import Job, Task, TimeLimit
from easytask_tui.definitions.dating import RunTime
from easytask_tui.definitions.expression import EXIT_CODE
from easytask_tui.definitions.states import BAD, FINISHED, LIVE, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.batches import Batch
from easytask_tui.engine.model.calls import Call, Caller, Outcome
from easytask_tui.engine.model.causes import (
    Approved,
    Cause,
    Exited,
    Postponed,
    RanBeforeRerun,
    Simple,
    SkipExit,
    Stale,
    Undone,
    undone_by,
)
from easytask_tui.engine.model.files import RunFile
from easytask_tui.engine.model.inputs import Input, Need
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.progress import Progress
from easytask_tui.engine.model.repeats import Permit
from easytask_tui.engine.model.waits import (
    ForApproval,
    ForForce,
    ForItems,
    ForTasks,
    ForTime,
    Queued,
    Sensing,
    Wait,
)
from easytask_tui.schedule.days import Instant

HELD = frozenset({State.FREEZE, State.UNFREEZE})

# In order and with repeats. None is a place of a collected array whose own item gave no value.
ItemList = tuple[str | None, ...]


# The turns of a batch that has its own: its time, and how many. None is for those of the job.
Lane = tuple[Instant, int] | None


class Origin(Enum):
    TRIGGER = "trigger"
    UPSTREAM = "upstream"  # of a group with no schedule, opened by a run that it depends on
    FILE = "file"
    CALLED = "called"  # by a step of another job
    FORCED = "forced"
    ALONE = "alone"  # one member by itself, beside its job's runs and affecting nothing else
    BACKFILL = "backfill"
    MADE_UP = "made up"  # for an earlier trigger, with that trigger's time
    EXCLUDED = "excluded"  # by a calendar
    MISSED = "missed"
    OVERLAPPED = "overlapped"


RECORDS = frozenset({Origin.EXCLUDED, Origin.MISSED, Origin.OVERLAPPED})
ALL_BUT_MISSED = frozenset(Origin) - {Origin.MISSED}
FOR_THE_PAST = frozenset({Origin.BACKFILL, Origin.MADE_UP})


class Stage(Enum):
    """`moves.py` has the ways from one to another."""

    NEEDS = "waits for other jobs"
    QUEUED = "waits for its turn"
    READY = "has its turn, and has started nothing in it"
    RUNNING = "running"
    ENDED = "ended"
    UNMET = "closed until other jobs change"
    DROPPED = "closed before it got past other jobs"

    __hash__ = object.__hash__  # much quicker than that of Enum


WITH_TURN = frozenset({Stage.READY, Stage.RUNNING})
OPEN = WITH_TURN | {Stage.NEEDS, Stage.QUEUED}
_ADMITTED = WITH_TURN | {Stage.QUEUED, Stage.ENDED}


@dataclass(slots=True, kw_only=True)
class Attempt:
    key: str
    task_run_id: int
    number: int  # a command that follows a wait takes its number, and the wait's is negated
    cmd: str  # as it ran, except for values that only its host knows
    decided_at: Instant
    queue: str | None = None  # fixed, so a change of settings cannot send it to two hosts
    place: str | None = None  # the board's, when it was decided
    worker: str | None = None
    unheard_since: Instant | None = None
    host: str | None = None
    pid: int | None = None
    started_at: Instant | None = None
    finished_at: Instant | None = None
    ending: Ending | None = None
    exit_code: int | None = None
    detail: str = ""
    cpu_seconds: float | None = None
    peak_memory_bytes: int | None = None  # of its largest process
    params: dict[str, str] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)  # that it published


@dataclass(slots=True, kw_only=True, eq=False)
class TaskRun:
    id: int
    run: "Run" = field(repr=False)
    name: str  # of its definition, which an item shares with its member
    full_name: str
    item: str | None = None
    state: State = State.IDLE
    cause: Cause | None = None
    wait: Wait | None = None
    attempt: Attempt | None = None  # the latest
    ran_at: Instant | None = None  # of its last ended attempt that may have run a command
    failures: int = 0  # since it was last cleared, which is what `retry_attempts` limits
    ready_at: Instant | None = None  # when its dependency came true, for the timeline alone
    started_at: Instant | None = None
    finished_at: Instant | None = None
    values: dict[str, str] = field(default_factory=dict)
    # The values that hold secrets: only for later tasks, and never to show.
    unmasked: dict[str, str] | None = None
    line_keys: tuple[str, ...] = ()  # the values that were published as lines
    ignored: bool = False  # FAILED, and counted as a success
    has_waited: bool = False  # its `wait_for` is over, so its next attempt is its command
    kind: str | None = None  # of the step, if a rerun has taken it from a later definition than its run's
    item_list: ItemList = ()  # of its `for_each`, as it last read it

    call: Call | None = None  # the last that it made
    version: int = 0  # goes up with each new result
    last_result: State | None = None  # the result that has this version, kept while it runs again
    is_repeat: bool = False  # its next success changes nothing, as for a setup that a rerun repeats
    inputs: tuple[Input, ...] = ()  # what it last started on
    stale: Stale | None = None  # a cache of comparing those with the present

    warnings: tuple[Cause, ...] = ()  # about its timing; each has been reported
    repaired: Cause | None = None  # the rerun, force or mark that replaced its own failure
    waited: float = 0  # between its result and an operator's mark

    # What operators have asked of it.
    forced: bool = False
    frozen: Cause | None = None
    bypassed: Cause | None = None
    approved: Approved | None = None
    stopping: Cause | None = None
    note: str | None = None

    items: "Items | None" = field(default=None, repr=False)  # derived, and not stored

    @property
    def whole(self) -> "TaskRun":
        """The member that it is an item of, or itself."""
        return self if self.item is None else self.run.tasks[self.name]

    @property
    def is_past_its_conditions(self) -> bool:
        """A forced task run, a retry or an item ignores its days, its calendars and `depends_on_past`."""
        return self.forced or self.failures > 0 or self.item is not None

    @property
    def is_listed(self) -> bool:
        return self.cause is not Simple.UNLISTED

    def listed(self) -> list["TaskRun"]:
        """Its items, as they count now."""
        return [item for item in self.items.all() if item.is_listed] if self.items else []

    @property
    def definition(self) -> Task:
        """As it was when its run opened."""
        return self.run.job.tasks[self.name]

    @property
    def counts_as(self) -> State:
        if isinstance(self.cause, RanBeforeRerun):
            return State.SKIPPED
        return State.SUCCESS if self.ignored else self.state

    @property
    def ran_before_a_rerun(self) -> bool:
        """Then its row shows a success, but its dependents see it as skipped."""
        return isinstance(self.cause, RanBeforeRerun)

    @property
    def undone(self) -> Undone | None:
        return undone_by(self.cause) if self.state in _NEVER_RAN else None

    def value_to_pass_on(self, key: str) -> str | None:
        if key in self.values:
            return (self.unmasked or {}).get(key, self.values[key])
        if key == EXIT_CODE and not self.has_collected and self._exit_code is not None:
            return str(self._exit_code)
        # If an item succeeded and still there is no such key, then the key is probably misspelt.
        if self.has_collected and not (self.items and self.items.tally[State.SUCCESS]):
            return json.dumps([None] * len(self.item_list))
        return None

    @property
    def has_collected(self) -> bool:
        """Whether it has its items' results, each key as a JSON array."""
        if self.cause is Simple.NO_ITEMS:
            return True
        return bool(self.item_list and self.items and self.state in FINISHED and self.started_at is not None)

    @property
    def seen(self) -> Seen:
        return Seen(
            self.counts_as, self.values, self.undone, self.ignored, True, self.unmasked or (), self._exit_code
        )

    @property
    def _exit_code(self) -> int | None:
        """A success that no command gave, as by a mark, has 0."""
        if self.state in FINISHED and isinstance(self.cause, Exited | SkipExit):
            return self.cause.code
        return 0 if self.state is State.SUCCESS else None

    @property
    def may_resume(self) -> bool:
        """Whether it finished only because something upstream is missing. It resumes when that changes."""
        return self.state in FINISHED and self.wait is not None

    @property
    def is_busy(self) -> bool:
        """Whether it is running, or will start whatever becomes of the other members."""
        return self.state in LIVE or isinstance(self.wait, _ABOUT_TO_START)

    @property
    def is_sensing(self) -> bool:
        return self.state in LIVE and isinstance(self.wait, Sensing)

    @property
    def needs_a_force(self) -> bool:
        return isinstance(self.wait, ForForce)

    @property
    def has_used_its_inputs(self) -> bool:
        """Otherwise they are those of an earlier time, and only say what to wait for."""
        is_made_from_them = self.state in _DECIDED_AT_THE_START or self.cause is Simple.NO_ITEMS
        return (is_made_from_them or self.started_at is not None) and not self.may_resume

    def inputs_for(self, need: Need) -> list[Input]:
        return [each for each in self.inputs if each.need is need]

    @property
    def is_unusual(self) -> bool:
        """Whether it may belong in any list of `Members` other than `busy`."""
        return (
            self.state in _NO_SUCCESS
            or bool(self.stale or self.bypassed or self.repaired)
            or isinstance(self.wait, _UNUSUAL_WAITS)
        )


_ABOUT_TO_START = ForTime | Queued | ForApproval
_UNUSUAL_WAITS = ForItems | ForApproval | ForTasks
_DECIDED_AT_THE_START = frozenset({State.SUCCESS, State.REJECTED})
_NEVER_RAN = frozenset({State.SKIPPED, State.BLOCKED})
_NO_SUCCESS = FINISHED - {State.SUCCESS}


class Items:
    """The task runs of a member with `for_each`. The rest of its run sees only the member."""

    def __init__(self) -> None:
        self.tally: Counter[State | None] = Counter()  # None is for those that are not listed
        self.busy: dict[int, TaskRun] = {}
        self.by_text: dict[str | None, TaskRun] = {}
        self.changed: dict[TaskRun, None] = {}  # since their rows were drawn
        self._counted: dict[TaskRun, State | None] = {}

    def all(self) -> Iterable[TaskRun]:
        return self._counted.keys()

    def count(self, item: TaskRun) -> None:
        if item in self._counted:
            self.tally[self._counted[item]] -= 1
        state = self._counted[item] = item.state if item.is_listed else None
        self.tally[state] += 1
        self.changed[item], self.by_text[item.item] = None, item
        _set_listed(self.busy, item, item.is_busy)


@dataclass(slots=True, eq=False)
class Members:
    """Counts and lists of a run's members, so that no question about the run needs a pass over them."""

    version: int = 0  # the sum of theirs
    tally: Counter[State] = field(default_factory=Counter)
    busy: dict[int, TaskRun] = field(default_factory=dict)  # this and the next eight by id
    failed: dict[int, TaskRun] = field(default_factory=dict)  # by themselves, not BLOCKED
    not_run: dict[int, TaskRun] = field(default_factory=dict)  # due, and neither run nor disabled
    stale: dict[int, TaskRun] = field(default_factory=dict)
    bypassed: dict[int, TaskRun] = field(default_factory=dict)
    asking: dict[int, TaskRun] = field(default_factory=dict)  # for approval
    fanned_out: dict[int, TaskRun] = field(default_factory=dict)  # running their items
    repaired: dict[int, TaskRun] = field(default_factory=dict)
    sensors: dict[int, TaskRun] = field(default_factory=dict)  # that wait for other jobs
    # Those that have had each input, by its job and its name. `job.dependents` has the users of a member.
    users: dict[str, dict[str, dict[TaskRun, None]]] = field(default_factory=dict)
    calling: dict[int, TaskRun] = field(default_factory=dict)  # by id, items too: those that have made a call
    have_values: bool = False  # if not, no launch need look for any
    _are_unusual: bool = False  # in most runs, every list but `busy` stays empty

    def note_inputs(self, task: TaskRun) -> None:
        for each in task.inputs:
            if each.need is not Need.MEMBER:
                self.users.setdefault(each.job, {}).setdefault(each.name, {})[task] = None

    def update(self, task: TaskRun) -> None:
        if task.call:
            self.calling[task.id] = task
        if task.item is not None:
            items = task.whole.items = task.whole.items or Items()
            items.count(task)
            return
        _set_listed(self.busy, task, task.is_busy)
        if task.values or task.item_list or task.cause is Simple.NO_ITEMS:
            self.have_values = True
        self._are_unusual = self._are_unusual or task.is_unusual
        if self._are_unusual:
            self._update_unusual(task)

    def _update_unusual(self, task: TaskRun) -> None:
        state = task.state
        _set_listed(self.fanned_out, task, isinstance(task.wait, ForItems))
        _set_listed(self.failed, task, state in BAD and state is not State.BLOCKED and not task.ignored)
        _set_listed(self.not_run, task, state is State.SKIPPED and task.undone not in (None, Undone.DISABLED))
        _set_listed(self.stale, task, task.stale)
        _set_listed(self.bypassed, task, task.bypassed)
        _set_listed(self.repaired, task, task.repaired)
        _set_listed(self.asking, task, isinstance(task.wait, ForApproval))
        _set_listed(self.sensors, task, isinstance(task.wait, ForTasks))


@dataclass(slots=True, kw_only=True, eq=False)
class Run:
    id: int
    work: int  # the id of the first run for the same piece of work. Of those, the newest counts
    job: Job = field(repr=False)  # as it was when the run opened
    origin: Origin
    run_date: date
    scheduled_at: Instant
    due_at: Instant  # of its work, so the same for every run of that
    opened_at: Instant
    stage: Stage = Stage.NEEDS
    state: State = State.IDLE
    cause: Cause | None = None
    wait: Wait | None = None
    file: RunFile | None = None
    is_touched: bool = False  # its file has the name and size of one that ran before
    count: int = 1  # how many triggers a record of missed ones stands for
    started_at: Instant | None = None
    finished_at: Instant | None = None
    running_since: Instant | None = None  # its first start since it last opened or reopened
    warnings: tuple[Cause, ...] = ()  # about its timing; each has been reported
    closed_for: float = 0  # time spent closed, between its start and being reopened
    waited: float = 0  # `closed_for`, plus time spent waiting for approvals
    outranks_triggers: bool = False  # a trigger waits behind it, and neither overlaps nor replaces it

    place: str | None = None  # where its commands for the scheduler's own machine began
    holds_pool: bool = False  # the slots of its group's `pool`
    params: dict[str, str] = field(default_factory=dict)
    # It was forced with other parameters than a trigger gives, or follows such a run. No trigger's work is done by it.
    has_custom_params: bool = False

    # Between jobs.
    links: dict[str, Link] = field(default_factory=dict)  # by upstream job
    inputs: tuple[Input, ...] = ()  # what let it past its dependency; each member starts on these
    opener: str | None = None  # the upstream job whose run opened it
    root_id: int | None = None  # of a follower's run: the run at the top of its chain of openers
    caller: Caller | None = None
    delivery_id: int | None = None  # the run further up whose file it is given
    followed_by: list[str] = field(default_factory=list)  # the followers that have a run for its result
    opens_followers: bool = True

    # What operators have asked of it.
    forced: bool = False
    permits: tuple[Permit, ...] = ()  # for its own steps, and those of the runs that it leads to
    asked_by: tuple[str, ...] = ()  # the people who forced, reran, marked or backfilled it
    batch: Batch | None = None  # the last backfill or rerun that asked for it
    terminated: Cause | None = None
    rerun_when_done: Postponed | None = None
    note: str | None = None

    # The rest is derived, and not stored.
    is_first_for_its_trigger: bool = True
    tasks: dict[str, TaskRun] = field(default_factory=dict, repr=False)
    members: Members = field(default_factory=Members, repr=False)
    progress: Progress = field(default_factory=Progress, repr=False)

    @property
    def full_name(self) -> str:
        return self.job.name

    @property
    def version(self) -> int:
        return self.members.version

    @property
    def outcome(self) -> Outcome:
        return self.id, self.version, self.state

    @property
    def outlasts_a_freeze(self) -> bool:
        """No later trigger would do the work of a file or of a call, so a freeze only delays that."""
        return self.file is not None or self.caller is not None

    @property
    def order(self) -> tuple[Instant, int, int]:
        return self.due_at, self.work, self.id

    @property
    def is_open(self) -> bool:
        return self.stage in OPEN

    @property
    def has_turn(self) -> bool:
        return self.stage in WITH_TURN

    @property
    def is_admitted(self) -> bool:
        """Whether its dependency on other jobs has held, or was waived."""
        return self.stage in _ADMITTED

    @property
    def lane(self) -> Lane:
        return (self.batch.at, self.batch.parallel) if self.batch and self.batch.parallel else None

    @property
    def is_one_of_many(self) -> bool:
        """A backfill of an older version has no batch."""
        if self.batch:
            return self.batch.total > 1
        return self.origin is Origin.BACKFILL and self.started_at is None

    @property
    def ignores_upstream(self) -> bool:
        return self.batch is not None and self.batch.ignores_upstream

    @property
    def is_alone(self) -> bool:
        return self.origin is Origin.ALONE

    @property
    def was_cancelled(self) -> bool:
        """Whether it closed without starting anything or being marked."""
        has_no_result = self.state is State.TERMINATED or (self.state is State.SKIPPED and self.undone)
        return bool(has_no_result) and self.started_at is None

    @property
    def opener_id(self) -> int | None:
        link = self.links.get(self.opener or "")
        return link.run_id if link else None

    @property
    def time(self) -> RunTime:
        """A run that was forced for another date has a time of that date."""
        is_on_its_date = (
            self.due_at == self.scheduled_at or self.job.days.date_of(self.scheduled_at) == self.run_date
        )
        return RunTime(
            self.run_date, self.scheduled_at if is_on_its_date else self.due_at, self.due_at, self.job
        )

    @property
    def local_time(self) -> datetime:
        return self.job.days.local(self.scheduled_at)

    def is_more_current_than(self, other: "Run") -> bool:
        """A run for an earlier trigger is not. A run forced for a future date counts as of the day it opened."""
        day, other_day = (min(run.run_date, run.job.days.date_of(run.opened_at)) for run in (self, other))
        if self.id > other.id and self.opened_at < other.opened_at:
            return self.origin is not Origin.BACKFILL  # the clock has been set back
        if day != other_day:
            return day > other_day
        is_earlier = self.origin is not Origin.FORCED and self.scheduled_at < other.scheduled_at
        return self.id > other.id and (self.work == other.work or not is_earlier)

    @property
    def deadline(self) -> Instant | None:
        return self.deadline_for(self.job, self.job.must_finish_by)

    def deadline_for(self, job: Job, limit: TimeLimit | None) -> Instant | None:
        """None for a run that was never meant to be in time, such as one for a date long past."""
        if (
            limit is None
            or self.has_custom_params
            or self.origin in (Origin.ALONE, Origin.EXCLUDED, Origin.OVERLAPPED)
        ):
            return None
        if isinstance(limit, timedelta):
            deadline = self.scheduled_at + limit.total_seconds()
        else:
            deadline = job.days.first_after(self.scheduled_at, limit)
        return deadline if deadline > self.opened_at or self.origin is Origin.TRIGGER else None

    def met(self, deadline: Instant) -> bool:
        return self.state is State.SUCCESS and self.last_task_end(self.finished_at or 0) <= deadline

    def last_task_end(self, default: Instant) -> Instant:
        """Truer than `finished_at`: a run that ends while no scheduler is running is closed only later."""
        ends = (task.finished_at or 0 for task in self.tasks.values() if task.started_at is not None)
        return max(ends, default=default)

    @property
    def is_record(self) -> bool:
        """Whether it only notes a trigger that opened nothing."""
        return self.origin in RECORDS

    @property
    def is_of_one_task(self) -> bool:
        """Then its task run is shown in its place."""
        return self.job.kind == "task" or self.is_alone

    @property
    def undone(self) -> Undone | None:
        return undone_by(self.cause) if self.state in FINISHED else None

    @property
    def is_stale(self) -> bool:
        return bool(self.members.stale)

    @property
    def needs_attention(self) -> bool:
        return self.is_open or self.state in BAD or self.state in HELD or self.is_stale

    @property
    def members_done(self) -> int:
        return sum([count for state, count in self.members.tally.items() if state in FINISHED])

    @property
    def is_running(self) -> bool:
        return any(self.members.tally[state] for state in LIVE)

    @property
    def first_stale(self) -> Stale | None:
        return self.members.stale[min(self.members.stale)].stale if self.members.stale else None

    def add(self, task: TaskRun) -> None:
        if task.item is None:
            self.tasks[task.name] = task
            self.members.tally[task.state] += 1
            self.members.version += task.version
            self.members.note_inputs(task)
        self.members.update(task)

    def task_runs(self) -> Iterator[TaskRun]:
        """Its members, each followed by its items."""
        for task in self.tasks.values():
            yield task
            if task.items:
                yield from task.items.all()


def _set_listed(tasks: dict[int, TaskRun], task: TaskRun, belongs: Any) -> None:
    if belongs:
        tasks[task.id] = task
    elif tasks:
        tasks.pop(task.id, None)


def was_not_due(node: Run | TaskRun) -> bool:
    """It was skipped, and no work is missing."""
    return node.state is State.SKIPPED and node.undone is None
