"""What comes out of the engine: things to store, and what to do once they are stored."""

from dataclasses import dataclass, field
from typing import NamedTuple

from easytask_tui.config.validation.alerts import Alert
from easytask_tui.definitions.dating import RunTime
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Instruction
from easytask_tui.engine.model.causes import Cause
from easytask_tui.engine.model.files import KnownFile
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.problems import Occurrence, Problem
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import Attempt, Run, TaskRun
from easytask_tui.schedule.days import Instant


@dataclass
class JournalEntry:
    """A line of the journal."""

    at: Instant
    name: str
    run_id: int | None
    state: State | None  # None when the row goes
    reason: str
    shown: bool = False  # whether the grid showed it
    stale: bool = False  # this and the next as the grid showed them
    bypassed: bool = False  # as a whole, so that it ran nothing


class Incident(NamedTuple):
    routes: Alert
    status: str  # a state, or MISSED, OVERLAPPED, REPLACED or LATE
    cause: Cause | None
    run: Run
    task: TaskRun | None
    problem: Problem | None = None
    time: RunTime | None = None  # of its run; only the engine knows what a follower's goes by


class ProblemNews(NamedTuple):
    """An alert that is about no run."""

    routes: Alert
    problem: Problem
    is_resolved: bool


@dataclass(slots=True)
class Changes:
    jobs: dict[str, JobState] = field(default_factory=dict)
    runs: dict[int, Run] = field(default_factory=dict)
    redefined: dict[int, Run] = field(
        default_factory=dict
    )  # runs that have taken another version of their job
    task_runs: dict[int, TaskRun] = field(default_factory=dict)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    links: dict[tuple[int, str], Link] = field(default_factory=dict)  # by run and upstream job
    rows: dict[str, Row | None] = field(default_factory=dict)
    files: dict[tuple[str, str], KnownFile | None] = field(default_factory=dict)  # by job and name
    scans: list[Instruction] = field(default_factory=list)  # for file triggers, carried out as attempts are
    passed_over: list[JobState] = field(default_factory=list)  # whose triggers have counted earlier files
    journal: list[JournalEntry] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)
    incidents: list[Incident] = field(default_factory=list)
    news: list[ProblemNews] = field(default_factory=list)
    problems: dict[int, Problem] = field(default_factory=dict)
    occurrences: dict[tuple[int, int], Occurrence | None] = field(default_factory=dict)  # None: it is fixed
    holds: list[Hold] | None = None  # all of them, if any has changed
    rearranged: bool = False  # rows have come, gone or moved

    def __bool__(self) -> bool:
        parts = (
            self.jobs,
            self.runs,
            self.task_runs,
            self.attempts,
            self.links,
            self.rows,
            self.instructions,
            self.files,
            self.scans,
        )
        return any(parts) or bool(self.problems) or self.holds is not None


@dataclass(frozen=True, slots=True)
class Snapshot:
    """What the store gives back."""

    jobs: list[JobState] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)  # the open ones, and those that rows show
    rows: list[Row] = field(default_factory=list)
    holds: list[Hold] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    awaited: list[tuple[str, int]] = field(default_factory=list)  # the job and the run of each such link
    last_id: int = 0
    last_problem_id: int = 0
    last_change_at: Instant = 0  # whatever fell due before this has been dealt with
    place: str | None = None


class WrittenOff(NamedTuple):
    """What a restored backup had yet to do."""

    runs: list[Run]
    triggers: dict[str, int]  # by job
