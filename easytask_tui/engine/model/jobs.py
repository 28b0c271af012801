"""What the engine knows of one job beyond its definition: its runs, and what operators have set on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date

from easytask_tui.definitions.catalogue import Job, Task
from easytask_tui.definitions.states import BAD
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.runs import Origin, Phase, Run, TaskRun
from easytask_tui.schedule.days import Instant


@dataclass(slots=True)
class Flags:
    """What is set on one row. Each text is the reason to show."""

    frozen: dict[date, str] = field(default_factory=dict)
    unfrozen: str | None = None  # until its next run, or the day's end
    disabled: str | None = None
    enabled: bool = False  # whatever its definition says


_NO_FLAGS = Flags()


@dataclass(slots=True, kw_only=True, eq=False)
class JobState:
    definition: Job
    since: Instant  # when its schedule came into force
    cursor: Instant  # every trigger up to here has been dealt with; it never goes back
    place: int = 0
    removed: bool = False  # from the files; it is kept so that its last run can finish
    adhoc: bool = False  # it never was in the files
    lapse: str | None = None  # a mark on the row, such as a missed trigger
    flags: dict[str, Flags] = field(default_factory=dict)  # by full name
    latest: Run | None = None

    # The rest is derived, and not stored.
    working: Run | None = None
    waiting: list[Run] = field(default_factory=list)
    alone: dict[str, Run] = field(default_factory=dict)  # by member
    history: dict[date, list[Run]] = field(default_factory=dict)
    next_at: Instant | None = None
    next_run_at: Instant | None = None  # the next trigger that no calendar excludes
    day_ends_at: Instant | None = None
    told_late_for: Instant | None = None  # the last deadline that raised an incident
    upstream_watch: tuple[date, Condition] | None = None

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def current(self) -> Run | None:
        return self.working or self.latest

    def run_on(self, run_date: date) -> Run | None:
        """The run that stands for a date: the one at work, else the last that had work to do."""
        if self.working and self.working.run_date == run_date:
            return self.working
        runs = self.history.get(run_date, [])
        return next((run for run in reversed(runs) if not run.is_record), runs[-1] if runs else None)

    def open_runs(self) -> Iterator[Run]:
        if self.working:
            yield self.working
        yield from list(self.waiting)

    def consider_as_latest(self, run: Run) -> None:
        latest = self.latest
        if run.origin in (Origin.ALONE, Origin.OVERLAPPED):
            return
        if latest and run.is_record and (latest.state in BAD or latest.phase is not Phase.CLOSED):
            return  # a trigger that ran nothing does not cover up a failure
        if latest is None or run.rank > latest.rank:
            self.latest = run

    def definition_of(self, task: TaskRun) -> Task:
        """An attempt uses what is loaded now, so that mend, refresh and rerun works."""
        return self.definition.tasks.get(task.name) or task.run.job.tasks[task.name]

    def flags_of(self, full_name: str) -> Flags:
        return self.flags.get(full_name, _NO_FLAGS)

    def edit_flags(self, full_name: str) -> Flags:
        return self.flags.setdefault(full_name, Flags())

    def why_disabled(self, member: Task | None = None) -> str | None:
        flags = self.flags_of(member.full_name if member else self.name)
        if flags.disabled or flags.enabled or (member or self.definition).active:
            return flags.disabled
        return "inactive in its definition"
