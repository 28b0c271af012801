"""The real engine on a virtual clock, with assumptions in place of commands."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from itertools import count

from easytask_tui.config.placeholders import values_named
from easytask_tui.definitions.catalogue import Catalogue, FileWait, Job, Task
from easytask_tui.definitions.states import State
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending, Launch, Stop
from easytask_tui.engine.model.causes import Cause, Late
from easytask_tui.engine.model.events import Approve, Reject, Which
from easytask_tui.engine.model.files import RunFile
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.runs import HELD, Run, TaskRun
from easytask_tui.engine.model.waits import ForApproval
from easytask_tui.engine.rules import arrivals, call_lookup, triggers, upstreams
from easytask_tui.schedule.days import JUST, Instant

UNKNOWN_DURATION = 1.0


@dataclass(frozen=True, slots=True)
class Assumptions:
    """All by full name. A task succeeds unless it is listed as failing, when every attempt fails."""

    durations: Mapping[str, float] = field(default_factory=dict)
    failing: frozenset[str] = frozenset()
    values: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    approves: bool = True  # at once, whatever waits for approval


class Simulation:
    """It changes the engine that it is given, so nothing else may use that."""

    def __init__(self, engine: Engine, assumptions: Assumptions) -> None:
        self.engine, self.assumptions = engine, assumptions
        self.runs: dict[Run, list[TaskRun]] = {}  # every run that it has touched, in the order met
        self.held: dict[Run, Run] = {}  # as each was when a freeze closed it; the next run skips it
        self.unopened: dict[tuple[str, Instant], Cause] = {}  # why a group had no run by its deadline
        self.launches: list[Launch] = []
        self._task_runs: set[int] = set()
        self._endings: list[tuple[Instant, int, Ended]] = []
        self._order = count()
        self._asked: dict[str, dict[str, str]] = {}  # by full name, the keys that others read
        self._versions_read: set[str] = set()
        engine.board.draws_rows = engine.board.scans_files = False
        engine.board.slots.look_again()
        decided = engine.changes.attempts
        for instruction in [each for each in engine.live_instructions() if each.key not in decided]:
            self._carry_out(instruction)
        self._answer([task for run in engine.board.history for task in run.members.asking.values()])

    @classmethod
    def of_files(
        cls, catalogue: Catalogue, policy: Policy, start: Instant, assumptions: Assumptions
    ) -> "Simulation":
        """From nothing, as if loaded just in time for a trigger at `start`."""
        simulation = cls(Engine(policy, start - JUST), assumptions)
        simulation.engine.board.before_loading = State.SUCCESS
        simulation.engine.load(catalogue, start - JUST)
        return simulation

    @property
    def now(self) -> Instant:
        return self.engine.board.now

    def deliver(self, job: str, path: str, now: Instant) -> None:
        """Assumes that a file or a line has just come for this job."""
        self.engine.tick(now)
        if not (state := self.engine.jobs[job]).why_disabled():
            arrivals.open_run(self.engine.board, state, RunFile.of(state.definition, path))

    def stop_triggers(self, job: str) -> None:
        triggers.disarm(self.engine.jobs[job])

    def play(self, end: Instant) -> Iterator[Instant]:
        """Yields each moment at which something has happened, up to but not including `end`."""
        self.engine.tick(self.now)
        self._collect()
        yield self.now
        while (moment := self._next_moment()) < end:
            ended = []
            while self._endings and self._endings[0][0] <= moment:
                ended.append(heapq.heappop(self._endings)[2])
            self.engine.step(ended, moment)
            self._collect()
            yield moment

    def keep_as_held(self, run: Run) -> None:
        kept = self.held[run] = copy(run)
        kept.tasks = {name: copy(task) for name, task in run.tasks.items()}

    def _next_moment(self) -> Instant:
        moments = [self.engine.next_due(), self._endings[0][0] if self._endings else None]
        return max(self.now, min((each for each in moments if each is not None), default=float("inf")))

    def _collect(self) -> None:
        while changes := self.engine.take_changes():
            for run in changes.runs.values():
                self.runs.setdefault(run, [])
                if run.state in HELD:
                    self.keep_as_held(run)
            for job in changes.jobs.values():
                if isinstance(job.notice, Late) and job.notice.at == self.now:
                    self.unopened[job.name, self.now] = job.notice
            for task in changes.task_runs.values():
                if task.id not in self._task_runs:
                    self._task_runs.add(task.id)
                    self.runs.setdefault(task.run, []).append(task)
            self._answer(changes.task_runs.values())
            for instruction in changes.instructions:
                self._carry_out(instruction)
            self.launches += [each for each in changes.instructions if isinstance(each, Launch)]

    def _answer(self, tasks: Iterable[TaskRun]) -> None:
        if not self.assumptions.approves:
            return
        for task in tasks:
            if isinstance(task.wait, ForApproval):
                rejects = task.full_name in self.assumptions.failing and not task.definition.has_work
                answer = Reject if rejects else Approve
                event = answer(actor="(assumed)", target=task.full_name, which=Which(run_id=task.id))
                self.engine.submit(event, self.now)

    def _carry_out(self, instruction: Launch | Stop) -> None:
        task = self.engine.board.live.get(instruction.key)
        if task is None or task.attempt is None:
            return
        if isinstance(instruction, Stop):
            ended = Ended(instruction.key, self.now, Ending.STOPPED)
        else:
            began = task.attempt.started_at
            if began is None:
                began = self.now
                accepted = Accepted(instruction.key, instruction.queue or "", None)
                self.engine.apply_reports([accepted, Began(instruction.key, began)], began)
            ended = self._ending(instruction, task.run, began)
        heapq.heappush(self._endings, (ended.at, next(self._order), ended))

    def _ending(self, launch: Launch, run: Run, began: Instant) -> Ended:
        task, callers = launch.task, list(call_lookup.steps_above(self.engine.board, run))
        names = [
            task.full_name,
            launch.full_name,
            *(it.full_name for step in callers for it in (step, step.whole)),
        ]
        fails = not self.assumptions.failing.isdisjoint(names)
        usual = self.assumptions.durations.get(task.full_name, UNKNOWN_DURATION)
        takes = self.assumptions.durations.get(launch.full_name, usual)
        limit = task.max_run_time
        if launch.awaited and run.job.tasks[task.name].cmd:  # what is assumed of it is for its command
            takes, fails = UNKNOWN_DURATION, False
        if limit and (takes > limit or (fails and launch.awaited)):
            return Ended(launch.key, max(self.now, began + limit), Ending.TIMED_OUT)
        # What is already overdue may end at any moment.
        at = max(self.now, began + takes)
        if fails:
            code = next(
                code for code in count(1) if code not in (*task.success_exit_codes, task.skip_exit_code)
            )
            return Ended(launch.key, at, Ending.EXITED, code, "supposed")
        values = self._values_of(task, run)
        for step in callers:  # it publishes what its called run does
            values = self._values_of(step.definition, step.run) | values
        return Ended(launch.key, at, Ending.EXITED, 0, values=values)

    def _values_of(self, task: Task, run: Run) -> dict[str, str]:
        """A value that only goes into an `env` decides nothing, so any text will do. As a list, it is one item."""
        if run.job.version not in self._versions_read:
            below = upstreams.with_downstream(self.engine.board, self.engine.jobs[run.job.name])
            for job in (run.job, *(each.definition for each in below)):
                self._note_what_it_reads(job)
        found = {"file": task.wait_for.pattern} if isinstance(task.wait_for, FileWait) else {}
        given = self.assumptions.values.get(task.full_name, {})
        return {**self._asked.get(task.full_name, {}), **found, **given}

    def _note_what_it_reads(self, job: Job) -> None:
        members = () if job.version in self._versions_read else job.tasks.values()
        self._versions_read.add(job.version)
        texts = [text for member in members for text in member.env.values()]
        texts += (member.for_each for member in members if isinstance(member.for_each, str))
        for name, key in (each for text in texts for each in values_named(text)):
            full_name = job.tasks[name].full_name if name in job.tasks else name
            self._asked.setdefault(full_name, {})[key] = "simulated"
