"""All that the engine holds, and the only ways in which a state or a link changes.

A change notes what it may affect. The engine then works through those notes until none is left, which
keeps each rule a plain function of the board, and long chains out of the call stack.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from math import inf

from easytask_tui.definitions.catalogue import Job, Task
from easytask_tui.definitions.names import Names
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.causes import Cause, EarlierRun
from easytask_tui.engine.model.changes import Changes
from easytask_tui.engine.model.conditions import Verdict
from easytask_tui.engine.model.history import History
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.moves import MOVES, STAGES, Move
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.problems import Problems
from easytask_tui.engine.model.rows import BYPASSED, NO_RECORD, REPAIRED, STALE, ItemRows, Row, TrackRecord
from easytask_tui.engine.model.runs import OPEN, Run, Stage, TaskRun
from easytask_tui.engine.model.slots import Slots
from easytask_tui.engine.model.steps import approval_digest, kind_of
from easytask_tui.engine.model.timers import Due, Timers
from easytask_tui.engine.model.waits import DEPENDENCY, ForApproval, Wait
from easytask_tui.engine.model.watchers import Watcher, Watchers
from easytask_tui.schedule.days import Instant


@dataclass(slots=True, eq=False)
class Board:
    policy: Policy
    now: Instant = 0
    history: History = field(default_factory=History)
    last_id: int = 0  # one series for runs and their members, so an id names either
    place: str | None = None  # the scheduler's folder and machine, if others can reach its store
    draws_rows: bool = True  # a simulation has no grid
    rows_at_once: float = inf  # so that drawing a huge workspace does not hold up its triggers
    scans_files: bool = True  # a simulation takes each run's file to be there
    before_loading: State | None = None  # what a simulation takes earlier triggers to have ended as
    debug: Callable[[Run | TaskRun, Verdict | None], None] | None = None  # with no verdict, it is launched

    jobs: dict[str, JobState] = field(default_factory=dict)
    names: Names = field(default_factory=lambda: Names(()))
    dependents: dict[str, list[JobState]] = field(default_factory=dict)  # by upstream job
    followed: set[str] = field(default_factory=set)  # the members that an `after` names
    sensed: set[str] = field(default_factory=set)  # and those that a `wait_for` does
    # By job, the ids of the runs that went without it and may still see it arrive.
    without: dict[str, dict[int, None]] = field(default_factory=dict)
    awaiting: dict[str, list[Job]] = field(default_factory=dict)  # see `deadlines.index`
    needing_past: dict[str, list[str]] = field(default_factory=dict)  # by job, who has `depends_on_past`
    has_unrepeatable: bool = False
    # The members that the event in hand has reached, and spared.
    not_cleared: dict[TaskRun, None] = field(default_factory=dict)
    has_approvers: bool = False  # whether any approval has `by`
    watchers: Watchers = field(default_factory=Watchers)
    # Running sensors, under each task and each job that they name, with the full names that this concerns.
    sensors: dict[str, dict[TaskRun, list[str]]] = field(default_factory=dict)
    live: dict[str, TaskRun] = field(default_factory=dict)  # by attempt key
    # By key. Each is of a trigger's files or lines, or of a run's file. See `file_scans`.
    scans: dict[str, JobState | Run] = field(default_factory=dict)
    scans_made: int = 0
    unreachable: set[TaskRun] = field(default_factory=set)  # live, and their host is silent
    waiting_for_disk: set[TaskRun] = field(default_factory=set)  # runners say so again after a restart
    rows: dict[str, dict[str, Row]] = field(default_factory=dict)  # by job, then by full name
    item_rows: dict[str, ItemRows] = field(default_factory=dict)  # by member
    records: dict[str, TrackRecord] = field(default_factory=dict)
    holds_set: dict[tuple[str, Instant], Hold] = field(default_factory=dict)  # by scope and start
    holds: dict[str, Hold] = field(default_factory=dict)  # by scope: the one in force that lasts longest
    problems: Problems = field(default_factory=Problems)
    reminders: dict[int, Instant] = field(default_factory=dict)  # the timer that is set, by problem
    dealt_with_until: Instant = 0  # the latest cursor of any schedule
    timers: Timers = field(default_factory=Timers)
    slots: Slots = field(default_factory=Slots)

    # What remains to be looked at, in the engine's order. Dictionaries serve as ordered sets.
    # Results that have come, gone or changed. True if other runs may have used an earlier one.
    to_compare: dict[Run | TaskRun, bool] = field(default_factory=dict)
    to_announce: dict[Run, None] = field(default_factory=dict)
    to_admit: dict[Run, None] = field(default_factory=dict)
    turns_to_give: dict[JobState, None] = field(default_factory=dict)
    to_gather: dict[TaskRun, None] = field(default_factory=dict)  # members whose items have moved
    to_advance: dict[Run, None] = field(default_factory=dict)
    calls_to_stop: dict[TaskRun, None] = field(default_factory=dict)
    calls_to_follow: dict[Run, None] = field(default_factory=dict)  # called runs that have moved
    to_pair: dict[Watcher, None] = field(default_factory=dict)
    # Jobs whose past has changed. True if that of their followers may have too.
    to_revisit: dict[tuple[str, date], bool] = field(default_factory=dict)
    sensors_to_check: dict[TaskRun, list[str]] = field(default_factory=dict)
    to_review: dict[Run | TaskRun, None] = field(default_factory=dict)  # for problems
    staleness_to_review: dict[Run, None] = field(default_factory=dict)
    questions_to_review: dict[TaskRun, None] = field(default_factory=dict)
    to_scan: dict[JobState | Run, None] = field(default_factory=dict)
    rows_to_draw: dict[JobState, set[str] | None] = field(default_factory=dict)  # None: every member
    moves: list[Move] = field(default_factory=list)

    changes: Changes = field(default_factory=Changes)

    def new_id(self) -> int:
        self.last_id += 1
        return self.last_id

    def job_of(self, run: Run) -> JobState:
        return self.jobs[run.job.name]

    def whole_definition_of(self, task: TaskRun) -> Task:
        """An attempt uses what is loaded now, so that fix, refresh and rerun works."""
        job = self.jobs[task.run.job.name].definition
        loaded = job.tasks.get(task.name)
        is_unchanged = job is task.run.job and task.whole.kind is None
        if loaded and (is_unchanged or self.fits(task, loaded)):
            return loaded
        return task.definition

    def fits(self, task: TaskRun, definition: Task) -> bool:
        """Whether a task run can go on with this definition. An item runs only what its member was approved for."""
        member = task.whole
        if kind_of(definition) != (member.kind or kind_of(task.definition)):
            return False
        if task is member or definition.approval is None:
            return True
        return member.approved is not None and member.approved.digest in ("", approval_digest(definition))

    def definition_of(self, task: TaskRun) -> Task:
        """The part that its present or next attempt carries out: the wait, or the command."""
        whole = self.whole_definition_of(task)
        return whole if whole.wait_for is None else whole.part(has_waited=task.has_waited)

    def today(self, job: JobState) -> date:
        return job.definition.days.date_of(self.now)

    def move(self, task: TaskRun, state: State, cause: Cause | None, wait: Wait | None = None) -> None:
        """Sets a task run's state, and stores whatever else has been set on it."""
        run, old = task.run, task.state
        assert state in MOVES[old], f"{task.full_name} cannot go from {old.name} to {state.name}"
        if (state, cause, wait) != (old, task.cause, task.wait):
            self.moves.append(Move(self.now, task.full_name, task.id, state, cause, wait))
        task.state, task.cause, task.wait = state, cause, wait
        if task.item is not None:  # the rest of the run, and the list of problems, see only its member
            self.touch(task)
            self.to_gather[task.whole] = None
            return
        run.members.tally[old] -= 1
        run.members.tally[state] += 1
        if state in FINISHED or (self.problems.by_id and state is State.TRIGGER):
            self.to_review[task] = None
        self.touch(task)
        if state in FINISHED or old in FINISHED:
            self.note_result(task, may_be_used=old in FINISHED)
        if (state is not old or old in FINISHED) and not run.is_alone:
            self._tell_dependents(task, is_taken_back=old in FINISHED)

    def note_result(self, node: Run | TaskRun, *, may_be_used: bool = True) -> None:
        self.to_compare[node] = may_be_used or self.to_compare.get(node, False)

    def _tell_dependents(self, task: TaskRun, *, is_taken_back: bool) -> None:
        run, progress = task.run, task.run.progress
        if self.sensors:
            self._note_sensors(task.full_name)
        if task.full_name in self.followed or run.stage not in OPEN:
            self.to_announce[run] = None
        for name in (*run.job.dependents.get(task.name, ()), *progress.after_setup.get(task.name, ())):
            if (dependent := run.tasks.get(name)) is None:
                continue
            condition = progress.conditions.get(name)
            if condition is None or task.name not in condition.seen or condition.update(task.name, task.seen):
                self.look_again(dependent)
            if is_taken_back:
                self.withdraw(dependent)
        if is_taken_back:
            self.revisit(run.job.name, run.run_date)

    def priority_of(self, task: TaskRun) -> int:
        return self.definition_of(task).priority

    def enqueue(self, task: TaskRun) -> None:
        self.slots.join(task, self.priority_of(task))

    def look_again(self, task: TaskRun) -> None:
        task.run.progress.look_again(task.id, task.name)

    def withdraw(self, task: TaskRun) -> None:
        """Makes a task run that is ready, but has not started, wait for its dependency again."""
        if (task.is_busy or task.needs_a_force) and task.started_at is None and not task.forced:
            task.wait, task.ready_at, task.approved = DEPENDENCY, None, None
            self.touch(task)
            self.look_again(task)

    def touch(self, task: TaskRun) -> None:
        """Stores a task run that has changed, and has its run and its row brought up to date."""
        run = task.run
        if task.item is None and bool(task.stale) != (task.id in run.members.stale):
            self._note_staleness(task)
        if task.id in run.members.asking or type(task.wait) is ForApproval:
            self.questions_to_review[task] = None
        run.members.update(task)
        self.changes.task_runs[task.id] = task
        if run.is_open and run.stage is not Stage.NEEDS:
            self.to_advance[run] = None
        if (members := self.rows_to_draw.setdefault(self.jobs[run.job.name], set())) is not None:
            members.add(task.name)

    def _note_staleness(self, task: TaskRun) -> None:
        """For a member that has just become stale, or stopped being stale."""
        run, was_stale = task.run, task.run.is_stale
        if task.state is State.SUCCESS:
            self.add_result(task)
        run.members.update(task)
        self.note_result(task)
        if run.is_stale != was_stale:
            self.note_result(run)
            self.staleness_to_review[run] = None
            if run.caller:
                self.calls_to_follow[run] = None
            if run.state is State.SUCCESS and not run.is_of_one_task:
                self.add_result(run)

    def set_stage(self, run: Run, stage: Stage) -> None:
        assert stage in STAGES[run.stage], f"{run.job.name} cannot go from {run.stage.name} to {stage.name}"
        run.stage = stage
        self.touch_run(run)

    def move_run(self, run: Run, state: State, cause: Cause | None, wait: Wait | None = None) -> None:
        """Sets a run's state, and stores whatever else has been set on it."""
        is_told_by_its_task = run.is_of_one_task and run.tasks
        if not is_told_by_its_task and (state, cause, wait) != (run.state, run.cause, run.wait):
            self.moves.append(Move(self.now, run.job.name, run.id, state, cause, wait))
        if state in FINISHED or run.state in FINISHED or run.state is State.IDLE:
            self.note_result(run)
        if (state is not run.state or state in FINISHED) and not run.is_alone:
            self.to_announce[run] = None
            self._note_sensors(run.job.name)
            if run.state in FINISHED:
                self.revisit(run.job.name, run.run_date)
        if state in FINISHED or (run.is_admitted and self.problems.by_id):
            self.to_review[run] = None
        if run.caller:
            self.calls_to_follow[run] = None
        run.state, run.cause, run.wait = state, cause, wait
        self.touch_run(run)

    def touch_run(self, run: Run) -> None:
        self.changes.runs[run.id] = run
        job = self.job_of(run)
        if run is job.current and not run.tasks:  # then its members' rows show the run itself
            self.rows_to_draw[job] = None
        else:
            self.rows_to_draw.setdefault(job, set())

    def link(self, run: Run, name: str, link: Link) -> None:
        if run.links.get(name) == link:
            return
        if name in run.links:
            self.watchers.remove(run, name)
        run.links[name] = link
        self.history.note_link(run, link.needed_work)
        self.changes.links[run.id, name] = link
        if link.awaited:
            self.without.setdefault(name, {})[run.id] = None
        if run.is_open:
            self.watch(run, name)
        if run.progress.gate:
            run.progress.relinked[name] = None
        self._note_sensors(name)

    def watch(self, run: Run, name: str) -> None:
        self.watchers.add(run, name)
        upstream, day_ends = self.jobs.get(name), run.job.days.end_of(run.run_date)
        may_never_come = run.links[name].is_to_come and upstream and not upstream.definition.schedule
        if may_never_come and day_ends > self.now:
            self.timers.add(day_ends, Due.PAIRING, (run, name))

    def revisit(self, job: str, run_date: date, *, with_followers: bool = True) -> None:
        """Makes the runs of other groups look at this job again, even those that have closed."""
        if job in self.dependents:
            self.to_revisit[job, run_date] = with_followers or self.to_revisit.get((job, run_date), False)

    def _note_sensors(self, name: str) -> None:
        for sensor, names in self.sensors.get(name, {}).items():
            self.sensors_to_check.setdefault(sensor, []).extend(names)

    def note_if_hidden(self, run: Run) -> None:
        """A row shows the latest run, so it needs a notice of an earlier one that has just gone wrong."""
        job = self.job_of(run)
        if run is not job.latest and not run.is_open and run.needs_attention:
            if self.history.counts(run):
                job.notice = EarlierRun(run.id, run.run_date, run.local_time, run.state, run.is_stale)
                self.touch_job(job)
        elif isinstance(job.notice, EarlierRun) and not run.needs_attention:
            noted = self.history.get(job.notice.run_id)
            # It is the run in the notice, or has replaced that run.
            if noted and noted.work == run.work and noted.id <= run.id:
                job.notice = None
                self.touch_job(job)

    def touch_job(self, job: JobState) -> None:
        self.changes.jobs[job.name] = job
        self.rows_to_draw.setdefault(job, set())

    def touch_flags(self, job: JobState, member: str | None = None) -> None:
        """A member's flags show on its own row alone, and a job's on all its rows."""
        self.touch_job(job)
        if member is None:
            self.rows_to_draw[job] = None
        elif (members := self.rows_to_draw[job]) is not None:
            members.add(member)

    def add_result(self, node: Run | TaskRun, took: float | None = None) -> None:
        name, letter = node.full_name, node.state.value
        if node.state is State.SUCCESS:
            own = node if isinstance(node, TaskRun) else node.members
            if own.stale:
                letter = STALE
            elif own.bypassed and node.started_at is None:
                letter = BYPASSED
            elif own.repaired:
                letter = REPAIRED
        self.records[name] = self.records.get(name, NO_RECORD).with_result(node.id, letter, took)
