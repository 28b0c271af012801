"""What the engine knows of one job beyond its definition: its runs, and what operators have set on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from itertools import islice

from easytask_tui.definitions.catalogue import Job, Task
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.model.batches import Batch
from easytask_tui.engine.model.causes import Cause, Simple
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.facts import Fact
from easytask_tui.engine.model.files import Baseline, Watch
from easytask_tui.engine.model.repeats import StartRecord
from easytask_tui.engine.model.runs import FOR_THE_PAST, Lane, Origin, Run
from easytask_tui.schedule.days import Instant


class Bypass(Fact):
    """For runs that have yet to open: all of them, the next, or the next of a date or at a time."""

    by: Cause
    always: bool = False
    run_date: date | None = None
    due_at: Instant | None = None

    def covers(self, run: Run) -> bool:
        if self.always:
            return True
        return (
            run.origin not in FOR_THE_PAST
            and not (run.caller and run.job.opens_by_itself)
            and self.run_date in (None, run.run_date)
            and self.due_at in (None, run.due_at)
        )


@dataclass(slots=True)
class Flags:
    """What is set on one row."""

    frozen: dict[date, Cause] = field(default_factory=dict)
    unfrozen: Cause | None = None  # until its next run, or the day's end
    disabled: Cause | None = None
    enabled: bool = False  # whatever its definition says
    bypasses: tuple[Bypass, ...] = ()


_NO_FLAGS = Flags()


def _how_well(run: Run) -> tuple[object, ...]:
    """A key that sorts the run which most needs a person first."""
    members = run.members
    has_failed = members.failed or any(
        each.items and each.items.tally[state] for each in members.fanned_out.values() for state in BAD
    )
    return not has_failed, not members.asking, not run.is_stale, not run.warnings, bool(run.lane), run.order


@dataclass(slots=True, kw_only=True, eq=False)
class JobState:
    definition: Job
    since: Instant  # when its schedule came into force
    cursor: Instant  # every trigger up to here has been dealt with; only accepting a clock takes it back
    fired_until: Instant = 0  # by a clock that was ahead: a trigger up to here may have run already
    before_loading: State | None = None  # what an operator has marked its triggers from before `since` as
    starts: StartRecord | None = None
    place: int = 0
    removed: bool = False  # from the files; it is kept so that its last run can finish
    adhoc: bool = False  # it never was in the files
    # What its row must show beside its state: a trigger that ran nothing, lateness, or an earlier run's failure.
    notice: Cause | None = None
    flags: dict[str, Flags] = field(default_factory=dict)  # by full name
    latest: Run | None = None
    baseline: Baseline | None = None  # this and the next for `on_file` and `on_output`
    watch: Watch | None = None

    # The rest is derived, and not stored.
    working: list[Run] = field(default_factory=list)  # the runs that have a turn
    waiting: dict[Run, None] = field(default_factory=dict)
    # For each lane, a heap of the runs that wait only for their turn.
    ready: dict[Lane, list[tuple[bool, Instant, int, int]]] = field(default_factory=dict)
    batches: dict[Batch, set[Run]] = field(default_factory=dict)  # their open runs
    alone: dict[str, Run] = field(default_factory=dict)  # by member
    next_at: Instant | None = None
    next_run_at: Instant | None = None  # the next trigger that no calendar excludes
    day_ends_at: Instant | None = None
    condition: Condition | None = None  # a follower's expression, built once

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def current(self) -> Run | None:
        """The worst of those that are running, and of equals the oldest."""
        if len(self.working) > 1:
            return min(self.working, key=_how_well)
        return self.working[0] if self.working else self.latest

    def in_the_way(self, run: Run | None = None) -> list[Run]:
        """The running runs that keep this one, or a new one, from having a turn."""
        if run and run.has_turn:
            return []
        same_work = [each for each in self.working if each.work == run.work] if run else []
        return same_work or self.filling(run.lane if run else None)

    def to_wait_for(self, run: Run) -> list[Run]:
        """Those in its way, or else an earlier one that has yet to start, if it reads what earlier runs publish."""
        if (running := self.in_the_way(run)) or run.forced or not self.definition.watermarks:
            return running
        return list(islice((each for each in self.waiting if self.comes_before(each, run)), 1))

    def comes_before(self, earlier: Run, run: Run) -> bool:
        if earlier.due_at > run.due_at or earlier.order >= run.order:
            return False
        return self.definition.params_of(earlier.params) == self.definition.params_of(run.params)

    def turns_in(self, lane: Lane) -> int:
        return lane[1] if lane else self.definition.max_runs

    def working_in(self, lane: Lane) -> list[Run]:
        return [run for run in self.working if run.lane == lane]

    def filling(self, lane: Lane) -> list[Run]:
        """The runs in a lane, if it has no free turn."""
        return found if len(found := self.working_in(lane)) >= self.turns_in(lane) else []

    def enter_batch(self, run: Run) -> None:
        if run.batch:
            self.batches.setdefault(run.batch, set()).add(run)

    def leave_batch(self, run: Run) -> None:
        if run.batch in self.batches:
            self.batches[run.batch].discard(run)
            if not self.batches[run.batch]:
                del self.batches[run.batch]

    @property
    def is_follower(self) -> bool:
        return self.definition.is_follower

    def open_runs(self) -> Iterator[Run]:
        yield from [*self.working, *self.waiting]

    def consider_as_latest(self, run: Run) -> None:
        latest = self.latest
        if run.origin in (Origin.ALONE, Origin.OVERLAPPED):
            return
        if latest and run.is_record and (latest.state in BAD or latest.is_open or latest.is_stale):
            return  # a trigger that ran nothing must not hide a failure
        if latest is None or run.is_more_current_than(latest):
            self.latest = run

    def flags_of(self, full_name: str) -> Flags:
        return self.flags.get(full_name, _NO_FLAGS)

    def edit_flags(self, full_name: str) -> Flags:
        return self.flags.setdefault(full_name, Flags())

    def why_disabled(self, member: Task | None = None) -> Cause | None:
        flags = self.flags.get(member.full_name if member else self.definition.name, _NO_FLAGS)
        if flags.disabled or flags.enabled or (member or self.definition).active:
            return flags.disabled
        return Simple.INACTIVE
