"""What needs a person. A problem stays open until what it names is fixed, or someone acknowledges it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import StrEnum, auto
from typing import TypeAlias

from easytask_tui.engine.model.causes import Cause
from easytask_tui.engine.model.facts import Fact
from easytask_tui.schedule.days import Instant

NO_RUN = 0  # the id in an occurrence that is a condition of the scheduler or a host


class ProblemKind(StrEnum):
    FAILED = auto()
    REJECTED = auto()
    LOST = auto()
    TERMINATED = auto()
    BLOCKED = auto()
    MISSED = auto()
    OVERLAPPED = auto()
    LATE = auto()
    STALE = auto()
    UNREACHABLE = auto()
    BROKER = auto()
    CLOCK = auto()
    DISK = auto()
    CALENDAR = auto()
    ALERT = auto()
    FILE = auto()  # it changed during its own run
    APPROVAL = auto()  # a question waits for its answer
    STANDBY = auto()  # one of several schedulers is silent, or has other files
    ELSEWHERE = auto()  # a run began on another scheduler's machine


Key: TypeAlias = tuple[ProblemKind, str]


class Occurrence(Fact):
    """One run's part in a problem."""

    id: int  # of the run or the task run
    cause: Cause | None
    count: int = 1  # missed triggers, or results in a row
    run_id: int = NO_RUN
    member: str | None = None
    run_date: date | None = None
    scheduled: datetime | None = None
    due_at: Instant = 0  # of missed triggers, the first that has not been run since
    work: int | None = None
    is_alone: bool = False
    is_for_a_trigger: bool = True  # then a run that takes its place can fix it


@dataclass(slots=True, kw_only=True, eq=False)
class Problem:
    """All the repeats of one kind on one task, group, host or other thing."""

    id: int
    kind: ProblemKind
    name: str
    job: str | None
    since: Instant
    last_at: Instant
    latest: Occurrence
    occurrences: dict[int, Occurrence] = field(default_factory=dict)  # not yet fixed, the latest last
    older: int = 0  # repeats that are only counted, as there are too many
    ended_at: Instant | None = None
    acknowledged: Cause | None = None
    goes_on: bool = False  # it was acknowledged, and its condition is not over

    # Alerts. A problem that opens again soon carries on from the one before.
    alerts: bool = False  # False if operators caused every occurrence
    messages: int = 0
    told_at: Instant | None = None
    pause: float = 0  # until the next message

    @property
    def key(self) -> Key:
        return self.kind, self.name

    @property
    def count(self) -> int:
        return self.older + sum(each.count for each in self.occurrences.values())

    @property
    def next_message_at(self) -> Instant | None:
        return self.told_at + self.pause if self.alerts and self.told_at and self.ended_at is None else None


class Problems:
    def __init__(self) -> None:
        self.last_id = 0
        self.by_id: dict[int, Problem] = {}  # the open ones
        self.ended: dict[Key, Problem] = {}  # the last of each, while it may matter
        self._open: dict[str, dict[ProblemKind, Problem]] = {}  # by name
        self._of_job: dict[str | None, dict[Problem, None]] = {}

    def __iter__(self) -> Iterator[Problem]:
        return iter(list(self.by_id.values()))

    def get(self, kind: ProblemKind, name: str) -> Problem | None:
        return self._open[name].get(kind) if name in self._open else None

    def of_name(self, name: str) -> list[Problem]:
        return list(self._open[name].values()) if name in self._open else []

    def occurrences_of(self, job: str) -> list[Occurrence]:
        """Of what has gone wrong, which a question has not."""
        wrong = (problem for problem in self.of_job(job) if problem.kind is not ProblemKind.APPROVAL)
        return [each for problem in wrong for each in problem.occurrences.values()]

    def names_run(self, job: str, run_id: int) -> bool:
        return any(each.run_id == run_id for each in self.occurrences_of(job))

    def of_job(self, job: str) -> list[Problem]:
        return list(self._of_job.get(job, ()))

    def add(self, problem: Problem) -> None:
        if problem.ended_at is not None:
            self.ended[problem.key] = problem
            return
        self.by_id[problem.id] = self._open.setdefault(problem.name, {})[problem.kind] = problem
        self._of_job.setdefault(problem.job, {})[problem] = None

    def end(self, problem: Problem, now: Instant) -> None:
        problem.ended_at = now
        del self.by_id[problem.id], self._open[problem.name][problem.kind], self._of_job[problem.job][problem]
        if not self._open[problem.name]:
            del self._open[problem.name]
        self.ended[problem.key] = problem
