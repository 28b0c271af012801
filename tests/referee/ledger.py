"""What has happened so far: the jobs, their pieces of work, the runs for each, and the results.

A piece of work is a job, its parameter values, and one trigger, one delivery of a file or the upstream work
that it follows. The judge works out each run's piece from its date, time, parameters and file alone.
"""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import NamedTuple

from tests.referee.definitions import Job, Names, Task
from tests.referee.facts import FINISHED, Command, Exit


class Work(NamedTuple):
    """What a piece of work is for. A follower's run has that of the run that opened it."""

    job: str
    date: date
    kind: str  # "trigger", "ahead" of the date's first trigger, "file", "by hand", "called" or "alone"
    which: object
    params: tuple  # those that differ from their defaults


@dataclass(eq=False)
class Attempt:
    command: Command
    step: "Step"
    at: float
    turn: int
    inputs: list
    is_forced: bool
    called: "Run | None" = None
    exit: Exit | None = None
    ended_at: float | None = None


@dataclass(eq=False)
class Result:
    """How a step ended. What reads it notes its `token`."""

    state: str
    token: object
    how: str  # "ran", "marked", "bypassed", "passed" (it has no command), "items", "kept" or "not run"
    turn: int
    inputs: list = field(default_factory=list)
    values: dict = field(default_factory=dict)
    code: int | None = None
    is_owed: bool = False  # it was skipped, though it was due
    was_left_out: bool = False  # it was skipped with its whole run, or with all that it needs there
    is_accepted: bool = False  # it was marked SUCCESS afterwards


@dataclass(eq=False)
class Step:
    id: int
    run: "Run"
    member: str
    item: str | None
    state: str = "ACTIVE"
    reason: str = ""
    result: Result | None = None  # None while it is not finished
    last_success: Result | None = None
    last_result: Result | None = None  # BLOCKED is none
    attempts: list = field(default_factory=list)
    tries: list = field(default_factory=list)  # the attempts since it last finished
    items: dict = field(default_factory=dict)
    forced: bool = False
    began_in: int = 0  # the turn
    skipped_in: int = 0  # the last turn in which it was
    early_inputs: list = field(default_factory=list)  # as a sensor found them when its wait began
    named_at: int = 0  # the last turn in which an operator asked for this very step to run
    approval: tuple | None = None  # the words that were shown, and the command
    asked_with: str | None = None  # the command that was loaded when it asked
    was_approved: bool = False
    called: "Run | None" = None  # the last
    wait_is_over: bool = False  # its `wait_for` was met, or forced, since it last finished

    @property
    def name(self):
        name = f"{self.run.job.name}/{self.member}" if self.member else self.run.job.name
        return name if self.item is None else f"{name}[{self.item}]"

    @property
    def task(self):
        """As its run opened with it."""
        return self.run.job.tasks.get(self.member) or Task(self.member, {"cmd": None})

    @property
    def is_a_setup(self):
        return any(task.setup == self.member for task in self.run.job.tasks.values())

    @property
    def has_resumed_a_call(self):
        """Its last attempt only went on with what an earlier one had called."""
        return self.called and any(each.called.work == self.called.work for each in self.attempts[:-1])

    @property
    def is_being_repeated(self):
        """It is a setup that runs again only for the rerun of another member."""
        old = self.last_success
        return self.is_a_setup and not self.result and old is not None and self.named_at <= old.turn

    @property
    def may_handle_a_failure(self):
        """Or comes after a member that may."""
        tasks = (self.run.job.tasks.get(name) for name in (self.member, *self.run.job.above(self.member)))
        return any(task and task.condition and not task.condition.wants_success() for task in tasks)

    def __str__(self):
        return f"{self.name} of {self.run.when}"


@dataclass(eq=False)
class Run:
    id: int
    job: Job
    date: date
    scheduled: float
    params: dict
    file: str | None
    opened_at: float
    turn: int
    work: Work = None
    opener: "Run | None" = None
    caller: Step | None = None
    caller_inputs: list | None = None  # what that step read for its work
    overlapped: "Run | None" = None  # for the record of a trigger: the run that was still running
    own_state: str = "ACTIVE"
    reason: str = ""
    steps: dict = field(default_factory=dict)  # by member
    is_by_itself: bool = False  # no event opened it
    was_queued: bool = False  # it did not end as it opened
    has_begun: bool = False  # ever
    is_under_way: bool = False  # since it last finished
    forced: bool = False
    ignores_upstream: bool = False
    backfill: dict | None = None  # the event
    asked_at: int = 0  # the last turn in which an operator reran or forced any of it
    cancelled: bool = False  # an operator terminated, rejected or marked some of it

    @property
    def state(self):
        return self.steps[""].state if "" in self.steps else self.own_state

    @property
    def is_finished(self):
        return self.state in FINISHED

    @property
    def is_aside(self):
        """No other run of its job, or of another, goes by it."""
        return self.work.kind in ("alone", "called")

    @property
    def callers(self):
        return [self.caller.run, *self.caller.run.callers] if self.caller else []

    def with_its_calls(self):
        steps = (each for step in self.steps.values() for each in (step, *step.items.values()))
        return [self, *(run for step in steps if step.called for run in step.called.with_its_calls())]

    @property
    def first_file(self):
        """A rerun may have named another."""
        return self.work.which.path if self.work.kind == "file" and self.work.which else None

    @property
    def due(self):
        """A forced run is for the last trigger."""
        return self.work.which if self.work.kind == "trigger" else self.scheduled

    @property
    def root(self):
        return self.opener.root if self.opener else self

    @property
    def is_by_hand(self):
        """It is a follower's run that was forced, or follows one."""
        return self.job.is_follower and (self.opener is None or self.opener.is_by_hand)

    @property
    def when(self):
        return f"{self.date:%a %d} {datetime.fromtimestamp(self.scheduled, self.job.timetable.zone):%H:%M:%S}"

    def ids(self):
        steps = self.steps.values()
        return {
            self.id,
            *(step.id for step in steps),
            *(item.id for step in steps for item in step.items.values()),
        }

    def __str__(self):
        return f"{self.job.name} of {self.when}"


@dataclass(eq=False)
class Delivery:
    path: str
    at: float
    turn: int
    gone_at: float | None = None  # when it was rewritten or removed
    was_rewritten: bool = False
    had_an_open_run: bool = False  # for an earlier file of its name


class Sent(NamedTuple):
    """An event that was accepted."""

    turn: int
    at: float
    name: str
    job: str | None
    member: str | None  # None for a whole job
    item: str | None
    body: dict
    run: Run | None
    reason: str
    under_way: frozenset  # the runs that were


class Ledger:
    def __init__(self):
        self.now, self.turn = 0, 0
        self.names = Names()
        self.jobs = {}  # those that are loaded
        self.versions = {}  # by job: each with the time of its loading, and None for a removal
        self.runs, self.steps = {}, {}  # by id
        self.runs_of = {}  # by job, oldest first
        self.live = {}  # attempts, by key
        self.ending = {}  # the runs in which a step ends in this turn, each with the states
        self.events, self.deliveries, self.outages = [], [], []

    def load(self, documents):
        self.names.learn(documents)
        jobs = {}
        for document in documents:
            name = self.names.first(document["name"])
            old = self.jobs.get(name)
            jobs[name] = old if old and old.fields == document else Job(document, self.names)
        for name in dict.fromkeys([*self.jobs, *jobs]):
            if jobs.get(name) is not self.jobs.get(name):
                self.versions.setdefault(name, []).append((self.now, jobs.get(name)))
                self.runs_of.setdefault(name, [])
        self.jobs = jobs

    def split(self, name):
        """The job, the member and the item of a name as it is written now."""
        whole, _, item = self.names.first(name).partition("[")
        job, _, member = whole.partition("/")
        return job, member, item[:-1] or None

    def every_version(self, job):
        return [version for _, version in self.versions.get(job, ()) if version]

    def has_changed(self, job, what, since=0):
        """Whether `what(version)` has had more than one value since then, or the job was removed."""
        versions = self.versions[job]
        first = max((place for place, (at, _) in enumerate(versions) if at < since), default=0)
        found = [version and [what(version)] for _, version in versions[first:]]
        return None in found or any(each != found[0] for each in found)

    def loaded_task(self, step):
        return self.every_version(step.run.job.name)[-1].tasks.get(step.member) or step.task

    def above(self, job):
        """The jobs that this one needs, or has needed, however far."""
        found, queue = set(), [job]
        for each in queue:
            fresh = {name for version in self.every_version(each) for name in version.needed} - found
            found |= fresh
            queue += fresh
        return found

    def sources(self, job):
        """The jobs at the top of each chain that leads to this follower. One that has two paths comes twice."""
        followed = self.every_version(job)[-1].followed
        return [source for each in followed for source in self.sources(each)] or [job]

    def run_of(self, any_id):
        return self.steps[any_id].run if any_id in self.steps else self.runs.get(any_id)

    def runs_for(self, job, work):
        return [run for run in self.runs_of[job] if run.work == work]

    def delivery_at(self, path, moment):
        return next((each for each in self.deliveries[::-1] if each.path == path and each.at <= moment), None)

    def was_down_at(self, moment):
        """When the scheduler came back, if it was not running then."""
        return next((end for start, end in self.outages if start < moment <= end), None)

    def open_run(self, record, event, caller):
        name = self.names.first(record.name)
        if name not in self.versions:  # an ad hoc task
            return
        job = self.every_version(name)[-1]
        run = Run(
            record.id, job, record.date, record.scheduled, record.params, record.file, self.now, self.turn
        )
        is_forced = (
            bool(event)
            and event.body["event"] == "FORCE_RUN_TASK"
            and self.split(event.body["target"])[0] == name
        )
        named = is_forced and (caller.called if caller else self.run_of(event.body.get("run_id")))
        if is_forced and (event.body.get("alone") or "it alone" in event.reason):
            run.work = Work(name, run.date, "alone", run.id, ())
        elif is_forced and named and _takes_the_place_of(named, run):
            run.work, run.caller, run.caller_inputs = named.work, named.caller, named.caller_inputs
        elif caller:
            run.work, run.caller = Work(name, run.date, "called", run.id, (*run.params.items(),)), caller
        else:
            is_backfilled = bool(event) and event.body["event"] == "BACKFILL"
            run.work = self._work_of(run, is_forced, is_backfilled)
        run.own_state, run.reason = record.state, record.reason
        run.is_by_itself = event is None
        run.was_queued = record.state not in FINISHED
        if record.state == "SKIPPED" and record.scheduled == self.now:
            running = (each for each in self.runs_of[name] if each.is_under_way and not each.is_aside)
            run.overlapped = max(running, key=lambda each: each.id, default=None)
        self.runs[run.id] = run
        self.runs_of[name].append(run)

    def open_step(self, record):
        if run := self.runs.get(record.run_id):
            _, member, item = self.split(record.name)
            step = self.steps[record.id] = Step(record.id, run, member, item)
            if item is None:
                run.steps[member] = step
            else:
                run.steps[member].items[item] = step

    def _work_of(self, run, is_forced, is_backfilled):
        job = run.job
        params = tuple(sorted(each for each in run.params.items() if each[1] != job.params.get(each[0])))
        others = [each for each in self.runs_of[job.name] if each.date == run.date and not each.is_aside]
        if run.file:
            replaced = (
                each for each in others[::-1] if (each.scheduled, each.file) == (run.scheduled, run.file)
            )
            if is_forced and (same := next((each for each in replaced if each.params == run.params), None)):
                return same.work
            if job.get("on_output") and not self.delivery_at(
                run.file, self.now
            ):  # a line never changes or goes
                self.deliveries.append(Delivery(run.file, 0, 0))
            delivery = self.delivery_at(run.file, self.now)
            return Work(job.name, run.date, "file", delivery, params)
        if job.is_follower:
            openers = [
                each
                for name in job.followed
                for each in self.runs_of[name]
                if (each.date, each.scheduled) == (run.date, run.scheduled) and not each.is_aside
            ]
            if openers and not is_forced:
                # Files that came while no scheduler ran may share a time.
                taken = {each.opener for each in others}
                run.opener = max(
                    openers,
                    key=lambda each: (
                        agree(each, run),
                        each not in taken,
                        is_backfilled and each.turn == self.turn,
                        each in self.ending,
                        ("SUCCESS" in self.ending.get(each, ())) == job.condition.wants_success(),
                        each.id if each.has_begun else -each.id,
                    ),
                )
                return run.opener.work
            same = [each for each in others if each.params == run.params and (params or not each.work.params)]
            same = [each for each in same if each.scheduled == run.scheduled] or same
            if last := max(same, key=lambda each: (each.scheduled, each.id), default=None):
                is_in_doubt = last.scheduled != run.scheduled and self._has_later_work_above(last)
                return Work(job.name, run.date, "by hand", run.id, params) if is_in_doubt else last.work
        if params and not is_forced and run.scheduled in job.timetable.triggers(run.date):
            return Work(job.name, run.date, "trigger", run.scheduled, params)  # of a backfill
        if not params:
            for version in self.every_version(job.name):
                if run.scheduled in version.timetable.triggers(run.date):
                    return Work(job.name, run.date, "trigger", run.scheduled, ())
            again = [each for each in others if each.scheduled == run.scheduled and not each.work.params]
            if again and (again[-1].work.kind != "ahead" or run.scheduled < self.now):
                return again[-1].work
            if triggers := job.timetable.triggers(run.date):
                past = [at for at in triggers if at <= self.now]
                if past and self._is_still_to_catch_up(job, past[-1]):
                    past = []
                if past and (stand_in := self._stand_in_for(job, past[-1])):
                    return stand_in.work
                return Work(job.name, run.date, "trigger" if past else "ahead", max(past, default=None), ())
        return Work(job.name, run.date, "by hand", None, params)

    def _has_later_work_above(self, run):
        """Then a force of this follower may be for that, or for the work of its last run."""
        above = (each for job in self.above(run.job.name) for each in self.runs_of[job] if not each.is_aside)
        return any(
            each.date == run.date
            and each.scheduled > run.scheduled
            and each.work != run.work
            and each.work.params == run.work.params
            for each in above
        )

    def _is_still_to_catch_up(self, job, trigger):
        runs = self.runs_of[job.name]
        is_behind = job.get("catchup") == "all" and any(not each.is_finished for each in runs)
        return (
            is_behind and trigger > self.versions[job.name][0][0] and all(each.due < trigger for each in runs)
        )

    def _stand_in_for(self, job, trigger):
        """The run that was still running when this trigger overlapped, if nothing tells the two apart."""
        runs = [
            each for each in self.runs_of[job.name] if each.work.which == trigger and not each.work.params
        ]
        below = (name for name in self.versions if name == job.name or job.name in self.above(name))
        if not runs or any(each.uses_the_time for name in below for each in self.every_version(name)):
            return None
        running = None if runs[-1].steps else runs[-1].overlapped
        return running if running and running.date == runs[-1].date and not running.work.params else None

    def is_in_doubt(self, job):
        """Whether the manual leaves it open which of this job's runs of one date are for the same work."""
        sources = self.sources(job)
        return len(sources) > 1 or any(
            self.has_changed(each, lambda version: (version.timetable.text, version.followed, version.params))
            for each in {job, *sources, *(self.above(job) if sources != [job] else ())}
        )

    def successor(self, run):
        """A later run that takes, or may take, this one's place."""
        if run.caller and (later := self.successor(run.caller.run) or run.caller.called) is not run:
            return later
        for other in self.runs_of[run.job.name][::-1]:
            gives_way = run.work.kind in ("ahead", "by hand") and other.scheduled > run.scheduled
            if other.id <= run.id and not gives_way:
                continue
            if other.work == run.work or (run.work.kind == "file" and other.work.which is run.work.which):
                return other
            if other.date == run.date and not (other.is_aside or run.caller) and agree(run, other):
                if other.forced and other.work.kind == "trigger" and self._is_last_to_have_run(run, other):
                    return other
                if run.opener and other.opener and self.successor(run.opener) is other.opener:
                    return other
                by_hand = (
                    run.is_by_hand
                    or other.is_by_hand
                    or (other.forced and other.work.params and run.work.params)
                )
                if by_hand or run.work.kind == "ahead" or self.is_in_doubt(run.job.name):
                    return other
        return None

    def _is_last_to_have_run(self, run, forced):
        """The run that was still running counts for a trigger that overlapped."""
        between = [each for each in self.runs_of[run.job.name] if run.id < each.id < forced.id]
        has_overlapped = any(each.work == forced.work for each in between)
        return has_overlapped and not any(each.has_begun for each in between)


def _takes_the_place_of(named, run):
    return named.work.kind != "alone" and (named.scheduled, named.params, named.file) == (
        run.scheduled,
        run.params,
        run.file,
    )


def agree(run, other):
    return all(other.params.get(name, value) == value for name, value in run.params.items())
