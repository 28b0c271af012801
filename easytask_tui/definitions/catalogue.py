"""Checked definitions, as the rest of the program uses them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

from easytask_tui.config.placeholders import previous_values_named
from easytask_tui.config.validation.alerts import Alert
from easytask_tui.definitions.expression import Expression, names
from easytask_tui.definitions.names import Names
from easytask_tui.schedule.calendars import Calendar
from easytask_tui.schedule.days import ONE_DAY, Days, Instant, Weekdays
from easytask_tui.schedule.run_days import ALL_DAYS, RunDays
from easytask_tui.schedule.triggers import Schedule

Kind: TypeAlias = Literal["group", "task"]

# One job's fields as plain JSON, members nested under "tasks". Loading it gives the same job again.
Document: TypeAlias = dict[str, Any]

# The workspace's CSV calendars as plain JSON: by name, "holidays" and "blackouts", each [start, end, reason].
# A file that has a column such as `is_working_day` also has "working_day_column": [[its heading]].
CalendarData: TypeAlias = dict[str, dict[str, list[list[str]]]]

TimeLimit: TypeAlias = time | timedelta  # the first such time after a trigger, or this long after it

_HALF_A_DAY = timedelta(hours=12)


class Deadline(NamedTuple):
    limit: TimeLimit
    to_start: bool  # or else to succeed
    member: str | None  # None is the job itself


class Source(NamedTuple):
    file: str  # relative to the workspace, if inside it
    line: int


@dataclass(frozen=True, slots=True)
class FileWait:
    pattern: str  # a glob, with its placeholders still in it
    stable_for: float = 5
    min_size: int = 0  # in bytes
    # For a trigger, which waits for no one file. It is answered with a listing of all that match:
    differs_from: str | None = None  # as soon as the listing's digest is not this
    is_path: bool = False  # or at once, for the one file that the pattern is the name of


@dataclass(frozen=True, slots=True)
class CommandWait:
    cmd: str
    every: float = 30


WaitFor: TypeAlias = Expression | FileWait | CommandWait


def expression_in(wait_for: WaitFor | None) -> Expression | None:
    return None if isinstance(wait_for, FileWait | CommandWait) else wait_for


def by_job(expression: Expression | None) -> dict[str, list[str]]:
    """The full names in an expression, under the job that each is or belongs to."""
    grouped: dict[str, list[str]] = {}
    for name in names(expression):
        grouped.setdefault(name.partition("/")[0], []).append(name)
    return grouped


@dataclass(frozen=True, slots=True)
class Parameter:
    type: str = "string"
    default: str | None = None  # with none, it is required
    choices: tuple[str, ...] = ()
    description: str = ""


@dataclass(frozen=True, slots=True)
class Approval:
    question: str
    by: str | None = None  # the role that answers, and then never for work that the same person asked for
    expires: float | None = None


class Task(NamedTuple):  # several times as quick to make as a frozen dataclass
    """A command and how to run it, with its group's `defaults` applied. Times are seconds."""

    name: str
    full_name: str
    source: Source
    cmd: str  # empty for a sensor, or an approval and no more
    tid: str | None = None
    description: str = ""
    active: bool = True
    team: str | None = None
    instance: str | None = None
    task_owner: str | None = None
    condition: Expression | None = None
    run_on_host: str | None = None
    run_as_user: str | None = None
    profile: str | None = None
    cwd: str | None = None
    env: Mapping[str, str] = {}
    secrets: Mapping[str, str] = {}  # "file:PATH" or "env:NAME", by variable
    stdout: str | None = None
    stderr: str | None = None
    max_run_time: float | None = None
    warn_after: float | None = None
    warn_under: float | None = None
    must_start_by: TimeLimit | None = None
    must_finish_by: TimeLimit | None = None
    retry_attempts: int = 0
    retry_delay: float = 0
    retry_backoff: float = 1
    retry_max_delay: float | None = None
    retry_on: frozenset[int] | None = None  # None is any failure
    ignore_failure: bool = False
    repeatable: bool = True
    alert: Alert | None = None
    task_accept_expiry_time: float = 300
    wait_for: WaitFor | None = None  # an expression has full names, of other jobs and their members
    call: str | None = None  # a job. Then `env` is its `with`, and `cmd` only says so in words
    teardown_of: str | None = None
    for_each: tuple[str, ...] | str | None = None  # the items, or the `${V:task.key}` that has them
    max_parallel: int | None = None  # of its items
    approval: Approval | None = None
    not_before: time | None = None
    depends_on_past: bool = False
    skip_exit_code: int | None = None
    success_exit_codes: frozenset[int] = frozenset({0})
    pool: Mapping[str, int] = {}  # how much it takes of each
    priority: int = 0
    section: str | None = None
    calendars: tuple[Calendar, ...] = ()  # a member's own; those of a single task are its job's
    run_days: RunDays = ALL_DAYS  # likewise
    weekend: Weekdays | None = None  # None is its job's
    renamed_from: tuple[str, ...] = ()
    unreadable: tuple[str, ...] = ()  # keys of its job's stored definition; with any, it must not start

    @property
    def has_work(self) -> bool:
        return bool(self.cmd or self.wait_for)

    @property
    def question(self) -> str | None:
        return self.approval.question if self.approval else None

    @property
    def approver(self) -> str | None:
        return self.approval.by if self.approval else None

    @property
    def why_unreadable(self) -> str | None:
        if not self.unreadable:
            return None
        keys = ", ".join(f'"{key}"' for key in self.unreadable)
        return f"the {keys} of its loaded definition can no longer be read; fix the file, and reload"

    def part(self, *, has_waited: bool) -> "Task":
        """One with both `wait_for` and `cmd` is first a sensor, and then a plain command."""
        if self.wait_for is None or not self.cmd:
            return self
        return self._replace(wait_for=None) if has_waited else self._replace(**_WITHOUT_A_COMMAND)


_WITHOUT_A_COMMAND: dict[str, Any] = {
    "cmd": "",
    "success_exit_codes": frozenset({0}),
    **dict.fromkeys(("stdout", "stderr", "max_run_time", "skip_exit_code", "approval")),
    **dict.fromkeys(("warn_after", "warn_under")),
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Job:
    """What has a schedule and runs: a group, or a single task as a job of one."""

    name: str
    kind: Kind
    source: Source
    document: Document
    version: str  # a digest of the document
    days: Days
    tasks: Mapping[str, Task]  # by bare name; each after all that it depends on, else in file order
    id: str | None = None
    renamed_from: tuple[str, ...] = ()
    description: str = ""
    active: bool = True
    team: str | None = None
    instance: str | None = None
    schedule: Schedule | None = None
    watcher: Task | None = None  # for `on_file` or `on_output`: a sensor that says what to watch
    run_days: RunDays = ALL_DAYS
    dependency: Expression | None = None  # or its `after`, which may name members and single tasks too
    max_parallel: int | None = None
    pool: Mapping[str, int] = field(default_factory=dict)  # the least that a group's run holds of each
    calendars: tuple[Calendar, ...] = ()
    weekend: Weekdays | None = None  # its own or the setting; None leaves it to the calendars
    catchup: Literal["none", "latest", "all"] = "none"
    alert: Alert | None = None
    must_start_by: TimeLimit | None = None
    must_finish_by: TimeLimit | None = None
    max_run_time: float | None = None  # this and the next two are only a group's: a single task has its own
    warn_after: float | None = None
    warn_under: float | None = None
    max_runs: int = 1
    on_overlap: Literal["skip", "queue"] = "skip"
    self_healing: bool = False
    lookback: float | None = None
    lookback_runs: Literal["last", "all"] = "last"
    success_when: Expression | None = None
    params: Mapping[str, Parameter] = field(default_factory=dict)
    upstreams: tuple[str, ...] = ()  # the jobs that its dependency and its sensors name

    @property
    def opens_by_itself(self) -> bool:
        return bool(self.schedule or self.dependency or self.watcher)

    @property
    def window(self) -> float | None:
        """Its `lookback`, if it needs every upstream run within that time."""
        return self.lookback if self.lookback_runs == "all" else None

    @property
    def default_params(self) -> dict[str, str]:
        return {name: each.default for name, each in self.params.items() if each.default is not None}

    def params_of(self, given: Mapping[str, str]) -> dict[str, str]:
        """A run's parameters, by this version of the job. One that the run lacks has its default."""
        return {
            name: value for name, value in (self.default_params | dict(given)).items() if name in self.params
        }

    @property
    def listing_command(self) -> CommandWait | None:
        """Its `on_output`."""
        wait = self.watcher and self.watcher.wait_for
        return wait if isinstance(wait, CommandWait) else None

    @cached_property
    def calls(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(task.call for task in self.tasks.values() if task.call))

    @cached_property
    def most_taken(self) -> dict[str, int]:
        """Of each pool, by the group or by any one task."""
        pools = [self.pool, *(task.pool for task in self.tasks.values() if task.pool)]
        return {name: max(each.get(name, 0) for each in pools) for name in set().union(*pools)}

    @cached_property
    def watermarks(self) -> frozenset[tuple[str, str]]:
        """The task and the key of each value that is read from an earlier run."""
        texts = (text for task in self.tasks.values() for text in task.env.values())
        return frozenset(each for text in texts for each in previous_values_named(text))

    @property
    def is_follower(self) -> bool:
        """Whether its runs are opened by those of other jobs."""
        return self.schedule is None and self.watcher is None and self.dependency is not None

    @cached_property
    def needed(self) -> dict[str, list[str]]:
        """What its dependency names, by job."""
        return by_job(self.dependency)

    def needs_members_of(self, job: str) -> bool:
        return any(name != job for name in self.needed.get(job, ()))

    def runs_on(self, run_date: date) -> bool:
        return run_date in self.run_days

    def earliest_start(self, run_date: date, not_before: time, schedule: Schedule | None) -> Instant:
        """When a `not_before` comes. More than 12 hours before the date's first trigger, it is the next day's.

        `schedule` is the job's own or, if it has none, that of the job that opened the run.
        """
        if schedule:
            # By the wall clock, so that the day on which the clocks change is like any other.
            first = self.days.local(schedule.first_on(run_date)).replace(tzinfo=None)
            if first - self.days.wall(run_date, not_before) > _HALF_A_DAY:
                run_date += ONE_DAY
        return self.days.at(run_date, not_before)

    @cached_property
    def named_calendars(self) -> list[tuple[Calendar, ...]]:
        """Its own, then those of each member."""
        return [calendars_named_by(self), *map(calendars_named_by, self.tasks.values())]

    @cached_property
    def deadlines(self) -> list[Deadline]:
        holders: dict[str | None, Job | Task] = {None: self}
        holders.update(self.tasks.items() if self.kind == "group" else ())
        return [
            Deadline(limit, to_start, member)
            for member, holder in holders.items()
            for limit, to_start in ((holder.must_start_by, True), (holder.must_finish_by, False))
            if limit is not None
        ]

    @cached_property
    def unrepeatable(self) -> list[Task]:
        return [task for task in self.tasks.values() if not task.repeatable]

    @cached_property
    def teardowns(self) -> list[Task]:
        return [task for task in self.tasks.values() if task.teardown_of]

    @cached_property
    def needs(self) -> dict[str, list[str]]:
        """The members that each member names."""
        return {task.name: list(names(task.condition)) for task in self.tasks.values() if task.condition}

    @cached_property
    def dependents(self) -> dict[str, list[str]]:
        """The members that name each member."""
        dependents: dict[str, list[str]] = {}
        for task in self.tasks.values():
            for name in names(task.condition):
                dependents.setdefault(name, []).append(task.name)
        return dependents

    def with_downstream(self, members: Iterable[str]) -> set[str]:
        """These members, and all that depend on them however indirectly."""
        reached = set(members)
        unfollowed = list(reached)
        while unfollowed:
            for name in self.dependents.get(unfollowed.pop(), ()):
                if name not in reached:
                    reached.add(name)
                    unfollowed.append(name)
        return reached


class FileOutline(NamedTuple):
    """What one file holds, and what it has to do with others."""

    digest: str  # of its text
    jobs: tuple[str, ...]
    members: tuple[str, ...]  # their bare names
    defines: tuple[str, ...]  # its jobs and their former names, every id, and the groups that its tasks join
    uses: tuple[str, ...]  # the names and ids of other jobs and their members, as written
    calendars: tuple[str, ...]
    has_templates: bool
    reads_other_jobs: bool  # their values, which a change to any job in between may put out of reach


@dataclass(frozen=True, slots=True)
class Catalogue:
    jobs: Mapping[str, Job]  # in file order
    calendars: CalendarData = field(default_factory=dict)
    # By file. It is empty unless the whole catalogue came from the files at one time.
    outlines: Mapping[str, FileOutline] = field(default_factory=dict)
    not_secret: tuple[str, ...] = ()  # the setting, for whoever shows these definitions

    def names(self) -> Names:
        return names_of(self.jobs.values())

    def files(self) -> set[str]:
        return {job.source.file for job in self.jobs.values()} | {task.source.file for task in self.tasks()}

    def tasks(self) -> Iterator[Task]:
        for job in self.jobs.values():
            yield from job.tasks.values()


def calendars_named_by(it: Job | Task) -> tuple[Calendar, ...]:
    return it.calendars + (it.run_days.listed or ())


def names_of(jobs: Iterable[Job]) -> Names:
    """Of two jobs with one name, the later gives the ids."""
    ids: dict[str, str | None] = {}
    for job in jobs:
        ids[job.name] = job.id
        ids.update((task.full_name, task.tid) for task in job.tasks.values())
    return Names(ids.items())
