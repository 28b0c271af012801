"""What comes out of the engine: things to store, and what to do once they are stored."""

from dataclasses import dataclass, field
from datetime import date
from statistics import median
from typing import NamedTuple

from easytask_tui.config.validation.alerts import Alert
from easytask_tui.definitions.catalogue import Kind
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Instruction
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Attempt, Run, TaskRun
from easytask_tui.schedule.days import Instant

RESULTS_KEPT = 10
DURATIONS_KEPT = 5


class TrackRecord(NamedTuple):
    results: str = ""  # state letters, oldest first
    last_run_id: int = 0
    durations: tuple[float, ...] = ()  # of the latest successes

    @property
    def usual(self) -> float | None:
        return median(self.durations) if self.durations else None

    def with_result(self, run_id: int, state: State, took: float | None) -> "TrackRecord":
        if run_id < self.last_run_id:
            return self
        earlier = self.results[:-1] if run_id == self.last_run_id else self.results
        durations = self.durations if took is None else (*self.durations, round(took, 3))
        return TrackRecord((earlier + state.value)[-RESULTS_KEPT:], run_id, durations[-DURATIONS_KEPT:])


class Row(NamedTuple):
    """One line of the grid: a group, a member or a single task, as it stands now."""

    name: str  # the full name
    job: str  # its group, or itself
    kind: Kind
    place: int  # of its job among the jobs
    member_place: int  # 0 for a job's own row
    id: str | None
    state: State
    reason: str
    marks: tuple[str, ...] = ()  # what stands beside the state, each starting with the word for it
    run_id: int | None = None  # of the run for a group, else of the task run
    run_date: date | None = None
    started_at: Instant | None = None
    finished_at: Instant | None = None
    attempt: int = 0
    attempt_key: str | None = None
    exit_code: int | None = None
    done: int = 0  # of a group's members, how many have finished
    total: int = 0
    next_at: Instant | None = None
    frozen: bool = False
    disabled: bool = False
    held: bool = False  # by a hold on this very row
    ignored: bool = False  # FAILED, and counted as a success
    section: str | None = None
    host: str | None = None
    team: str | None = None
    instance: str | None = None
    record: TrackRecord = TrackRecord()

    @property
    def is_member(self) -> bool:
        return self.member_place > 0

    @property
    def bare_name(self) -> str:
        return self.name.rpartition("/")[2]


@dataclass
class JournalEntry:
    """A line of the journal."""

    at: Instant
    name: str
    run_id: int | None
    state: State | None  # None when the row goes
    reason: str
    shown: bool = False  # whether the grid showed it


class Incident(NamedTuple):
    routes: Alert
    status: str  # a state, or MISSED, OVERLAPPED, REPLACED or LATE
    reason: str
    run: Run
    task: TaskRun | None


@dataclass(slots=True)
class Changes:
    jobs: dict[str, JobState] = field(default_factory=dict)
    runs: dict[int, Run] = field(default_factory=dict)
    task_runs: dict[int, TaskRun] = field(default_factory=dict)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    rows: dict[str, Row | None] = field(default_factory=dict)
    journal: list[JournalEntry] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)
    incidents: list[Incident] = field(default_factory=list)
    holds: list[Hold] | None = None  # all of them, if any has changed
    rearranged: bool = False  # rows have come, gone or moved

    def __bool__(self) -> bool:
        parts = (self.jobs, self.runs, self.task_runs, self.attempts, self.rows, self.instructions)
        return any(parts) or self.holds is not None


@dataclass(frozen=True, slots=True)
class Snapshot:
    """What the store gives back."""

    jobs: list[JobState] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)  # the open ones, and those that rows show
    rows: list[Row] = field(default_factory=list)
    holds: list[Hold] = field(default_factory=list)
    last_id: int = 0
    last_change_at: Instant = 0  # whatever fell due before this has been dealt with


class WrittenOff(NamedTuple):
    """What a restored backup had yet to do."""

    runs: list[Run]
    triggers: dict[str, int]  # by job
