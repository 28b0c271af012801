"""A line of the grid, as the engine stores it for every reader."""

from dataclasses import dataclass, field
from datetime import date
from enum import Enum, auto
from statistics import median
from typing import NamedTuple

from easytask_tui.definitions.catalogue import Kind
from easytask_tui.definitions.names import bare, split_item
from easytask_tui.definitions.states import State
from easytask_tui.schedule.days import Instant

RESULTS_KEPT = 10
DURATIONS_KEPT = 5
STALE, BYPASSED, REPAIRED = "!", ">", "↻"  # the letters of a success that is not a plain one


class TrackRecord(NamedTuple):
    results: str = ""  # letters, oldest first
    ids: tuple[int, ...] = ()  # of the runs behind those
    durations: tuple[float, ...] = ()  # of the latest successes

    @property
    def usual(self) -> float | None:
        return median(self.durations) if self.durations else None

    def with_result(self, run_id: int, letter: str, took: float | None) -> "TrackRecord":
        """It replaces that run's earlier result. A run from before all that are kept changes nothing."""
        if not self.ids or run_id > self.ids[-1]:
            return self._with(self.results + letter, (*self.ids, run_id), took)
        if run_id < self.ids[0] and len(self.ids) == RESULTS_KEPT:
            return self
        letters = dict(zip(self.ids, self.results, strict=True)) | {run_id: letter}
        ids = tuple(sorted(letters))
        return self._with("".join(map(letters.__getitem__, ids)), ids, took)

    def _with(self, results: str, ids: tuple[int, ...], took: float | None) -> "TrackRecord":
        durations = self.durations if took is None else (*self.durations, round(took, 3))
        return TrackRecord(results[-RESULTS_KEPT:], ids[-RESULTS_KEPT:], durations[-DURATIONS_KEPT:])


NO_RECORD = TrackRecord()


class Sign(Enum):
    """What a row's state does not tell."""

    STALE = auto()
    BYPASSED = auto()
    WILL_BYPASS = auto()
    LATE = auto()
    MISSED = auto()
    OVERLAPPED = auto()
    REPLACED = auto()
    EARLIER_RUN = auto()  # one that is not shown has failed, or is stale
    UNREACHABLE = auto()
    AWAITS_APPROVAL = auto()
    CALLED = auto()  # the run that is shown is the work of another job's step
    EARLIER_STALE = auto()  # a run that is not shown has a stale problem


NO_SIGNS = frozenset[Sign]()  # shared, since each empty set takes 216 bytes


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
    marks: tuple[str, ...] = ()  # words to show beside the state
    run_id: int | None = None  # of the run for a group, else of the task run
    run_date: date | None = None
    started_at: Instant | None = None
    finished_at: Instant | None = None
    attempt: int = 0
    attempt_key: str | None = None
    exit_code: int | None = None
    done: int = 0  # of a group's members or a member's items, how many have finished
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
    record: TrackRecord = NO_RECORD
    signs: frozenset[Sign] = NO_SIGNS
    frozen_on: tuple[date, ...] = ()  # dates to come
    item_place: int = 0  # among the items of its member, if it is one
    waited: float = 0  # for a person, since it started

    @property
    def stale(self) -> bool:
        return bool(self.signs) and Sign.STALE in self.signs

    @property
    def bypassed(self) -> bool:
        return bool(self.signs) and Sign.BYPASSED in self.signs

    @property
    def is_member(self) -> bool:
        return self.member_place > 0

    @property
    def bare_name(self) -> str:
        return bare(self.name)

    @property
    def is_item(self) -> bool:
        return self.kind == "task" and self.name.endswith("]")

    @property
    def defined_as(self) -> str:
        """The full name of its definition, which for an item is its member's."""
        return split_item(self.name)[0]


@dataclass(slots=True)
class ItemRows:
    """The rows under one member."""

    rows: dict[str, Row] = field(default_factory=dict)
    shared: Row | None = None  # what they all have from the member's row
