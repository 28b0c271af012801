"""All that the engine holds, and the only two ways in which a state changes.

A change notes what it may affect. The engine then works through those notes until none is left, which
keeps each rule a plain function of the board, and long chains out of the call stack.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

from easytask_tui.definitions.names import Names
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.changes import Changes, JournalEntry, Row, TrackRecord
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.progress import Progress
from easytask_tui.engine.model.runs import MOVES, Origin, Phase, Run, TaskRun
from easytask_tui.engine.model.slots import Slots
from easytask_tui.engine.model.timers import Timers
from easytask_tui.schedule.days import Instant


@dataclass(slots=True, eq=False)
class Board:
    policy: Policy
    now: Instant = 0
    last_id: int = 0  # runs and task runs share one series, so an id names either
    draws_rows: bool = True  # a simulation has no grid
    debug: Callable[[str], None] | None = None

    jobs: dict[str, JobState] = field(default_factory=dict)
    names: Names = field(default_factory=lambda: Names(()))
    dependents: dict[str, list[JobState]] = field(default_factory=dict)  # by upstream job
    awaiting: dict[str, list[JobState]] = field(default_factory=dict)  # see `deadlines.index`
    sensed: set[str] = field(default_factory=set)  # the full names that any sensor names
    sensors: dict[str, dict[TaskRun, None]] = field(default_factory=dict)  # running, by task and by job named
    live: dict[str, TaskRun] = field(default_factory=dict)  # by attempt key
    unheard: set[TaskRun] = field(default_factory=set)  # those of them whose worker is silent
    progress: dict[Run, Progress] = field(default_factory=dict)
    rows: dict[str, dict[str, Row]] = field(default_factory=dict)  # by job, then by full name
    records: dict[str, TrackRecord] = field(default_factory=dict)
    holds: dict[str, Hold] = field(default_factory=dict)  # by scope
    timers: Timers = field(default_factory=Timers)
    slots: Slots = field(default_factory=Slots)

    # What remains to be looked at. Dictionaries serve as ordered sets.
    unsettled: dict[Run, None] = field(default_factory=dict)
    moved: dict[Run, None] = field(default_factory=dict)  # whose dependents have yet to hear
    stirred_sensors: dict[TaskRun, None] = field(default_factory=dict)
    stale_rows: dict[JobState, set[str] | None] = field(default_factory=dict)  # None: every member
    last_entries: dict[str, JournalEntry] = field(default_factory=dict)

    changes: Changes = field(default_factory=Changes)

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def job_of(self, run: Run) -> JobState:
        return self.jobs[run.job.name]

    def move(self, task: TaskRun, state: State, reason: str) -> None:
        """Sets a task run's state, and stores whatever else has been set on it."""
        run, old = task.run, task.state
        assert state in MOVES[old], f"{task.full_name} cannot go from {old.name} to {state.name}"
        if (state, reason) != (old, task.reason):
            self._write(task.full_name, task.id, state, reason)
        task.state, task.reason = state, reason
        run.tally[old] -= 1
        run.tally[state] += 1
        self.touch(task)
        if self.sensors:
            self.stirred_sensors |= self.sensors.get(task.full_name, {})
        if (progress := self.progress.get(run)) and (state is not old or old in FINISHED):
            dependents = progress.changed(task)
            if old in FINISHED:
                # A result was taken back, so what it released and has not yet started must ask again.
                for dependent in dependents:
                    self.withdraw(dependent)

    def withdraw(self, task: TaskRun) -> None:
        """Takes back the go-ahead of a task run that has not used it."""
        unused = task.state not in FINISHED and task.started_at is None and not task.forced
        if unused and task.ready_at is not None:
            task.ready_at, task.wake_at, task.ticket, task.held_back = None, None, None, False
            self.touch(task)

    def touch(self, task: TaskRun) -> None:
        run = task.run
        if task.is_busy:
            run.busy.add(task.name)
        else:
            run.busy.discard(task.name)
        self.changes.task_runs[task.id] = task
        if run.phase is Phase.WORKING:
            self.unsettled[run] = None
        if (stale := self.stale_rows.setdefault(self.job_of(run), set())) is not None:
            stale.add(task.name)

    def move_run(self, run: Run, state: State, reason: str) -> None:
        """Sets a run's state, and stores whatever else has been set on it."""
        # A single task's one task run speaks for it, as does that of a member run alone.
        speaks = run.origin is not Origin.ALONE and (run.job.kind == "group" or not run.tasks)
        if speaks and (state, reason) != (run.state, run.reason):
            self._write(run.job.name, run.id, state, reason)
        if state is not run.state and run.origin is not Origin.ALONE:
            self.moved[run] = None
            self.stirred_sensors |= self.sensors.get(run.job.name, {})
        run.state, run.reason = state, reason
        self.changes.runs[run.id] = run
        if run.tasks:
            self.stale_rows.setdefault(self.job_of(run), set())
        else:
            self.stale_rows[self.job_of(run)] = None

    def touch_job(self, job: JobState, *, members: bool = True) -> None:
        self.changes.jobs[job.name] = job
        if members:
            self.stale_rows[job] = None
        else:
            self.stale_rows.setdefault(job, set())

    def touch_flags(self, job: JobState, member: str | None) -> None:
        """A member's flags show on its own row alone, and a job's on all its rows."""
        self.touch_job(job, members=member is None)
        if member and (stale := self.stale_rows[job]) is not None:
            stale.add(member)

    def add_result(self, name: str, run_id: int, state: State, took: float | None) -> None:
        self.records[name] = self.records.get(name, TrackRecord()).with_result(run_id, state, took)

    def _write(self, name: str, run_id: int, state: State, reason: str) -> None:
        entry = self.last_entries[name] = JournalEntry(self.now, name, run_id, state, reason)
        self.changes.journal.append(entry)
