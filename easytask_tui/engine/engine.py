"""The engine's interface. The scheduler, simulations and tests all drive it through these few calls."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from datetime import date
from typing import Any

from easytask_tui.definitions.catalogue import Catalogue, Job
from easytask_tui.definitions.names import Names
from easytask_tui.definitions.states import State
from easytask_tui.engine.events import (
    acknowledge,
    adhoc,
    approve,
    backfill,
    bypass,
    concurrent_runs,
    force,
    four_eyes,
    freeze,
    hold,
    items,
    mark,
    note,
    permission,
    reach,
    repeat_options,
    rerun_many,
    switch,
    terminate,
)
from easytask_tui.engine.events.target import MEAN_TODAY, Target, about_other_runs, by, find, resolved
from easytask_tui.engine.explain import journal, rows, why
from easytask_tui.engine.model.attempts import Ended, Instruction, Report, Stop
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action
from easytask_tui.engine.model.changes import Changes, Snapshot, WrittenOff
from easytask_tui.engine.model.events import (
    CURRENT,
    OPTIONS,
    Answer,
    Event,
    Forbidden,
    Refused,
    Rerun,
    Verb,
    Which,
    WouldRepeat,
    refusal,
)
from easytask_tui.engine.model.history import History, StoredRuns
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.problems import Problem, ProblemKind
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.steps import has_another_shape
from easytask_tui.engine.model.timers import Due, Timer
from easytask_tui.engine.model.waits import ForCall, wakes_at
from easytask_tui.engine.rules import (
    active_holds,
    approvals,
    attempts,
    clock,
    deadlines,
    durations,
    file_scans,
    incidents,
    loading,
    new_attempts,
    places,
    problems,
    repeats,
    restored_backups,
    retention,
    settling,
    stopping,
    teams,
    triggers,
    watermarks,
)
from easytask_tui.schedule.days import Instant

# Each takes its own kind of event. The other events concern the log and the files, which the engine knows nothing of.
_ON_A_TARGET: dict[Verb, Callable[[Board, Any, Target], Answer]] = {
    Verb.FORCE_RUN_TASK: force.force,
    Verb.FREEZE_TASK: freeze.freeze,
    Verb.UNFREEZE_TASK: freeze.unfreeze,
    Verb.TERMINATE_TASK: terminate.terminate,
    Verb.MODIFY_TASK_STATUS: mark.modify_status,
    Verb.RERUN_TASK: rerun_many.decide,
    Verb.BYPASS_TASK: bypass.bypass,
    Verb.DISABLE_TASK: switch.disable,
    Verb.ENABLE_TASK: switch.enable,
    Verb.APPROVE_TASK: approve.approve,
    Verb.REJECT_TASK: approve.reject,
    Verb.NOTE: note.note,
    Verb.BACKFILL: backfill.backfill,
}
_OTHERS: dict[Verb, Callable[[Board, Any], Answer]] = {
    Verb.HOLD: hold.hold,
    Verb.RELEASE: hold.release,
    Verb.ADHOC_TASK: adhoc.adhoc,
    Verb.ACKNOWLEDGE: acknowledge.acknowledge,
    Verb.ACCEPT_CLOCK: acknowledge.accept_clock,
}
_ASKING = {
    Verb.FORCE_RUN_TASK: Action.FORCED,
    Verb.RERUN_TASK: Action.RERUN,
    Verb.MODIFY_TASK_STATUS: Action.MARKED,
}


class Engine:
    def __init__(
        self, policy: Policy, now: Instant, snapshot: Snapshot | None = None, stored: StoredRuns | None = None
    ) -> None:
        """No state changes until the first input, so that a newer catalogue can be loaded first."""
        snapshot = snapshot or Snapshot()
        self.board = Board(policy, now, History(stored, snapshot.last_id))
        loading.restore(self.board, snapshot)

    # What it holds, to be read and not changed.

    @property
    def now(self) -> Instant:
        return self.board.now

    @property
    def names(self) -> Names:
        return self.board.names

    @property
    def jobs(self) -> Mapping[str, JobState]:
        return self.board.jobs

    @property
    def holds(self) -> Mapping[str, Hold]:
        """Those in force, by scope."""
        return self.board.holds

    @property
    def holds_set(self) -> list[Hold]:
        """With the windows that are still to come."""
        return list(self.board.holds_set.values())

    @property
    def live(self) -> Mapping[str, TaskRun]:
        """By the key of the attempt."""
        return self.board.live

    @property
    def waiting_for_disk(self) -> Collection[TaskRun]:
        return self.board.waiting_for_disk

    @property
    def problems(self) -> Mapping[int, Problem]:
        """The open ones, by id."""
        return self.board.problems.by_id

    @property
    def clock_is_behind(self) -> bool:
        return clock.is_behind(self.board)

    @property
    def has_rows_to_draw(self) -> bool:
        return bool(self.board.rows_to_draw)

    def runs_of_an_old_shape(self) -> list[Run]:
        """The open ones whose members or dependencies are not those that are loaded."""
        jobs = (job for job in self.board.jobs.values() if not job.removed)
        return [run for job in jobs for run in job.open_runs() if has_another_shape(run.job, job.definition)]

    def review_waits_for_another_machine(self, now: Instant) -> None:
        self.board.now = now
        places.end_problems_that_are_over(self.board)

    def job_meant_by(self, event: Event) -> str | None:
        """None if its target is unknown."""
        return (self.full_name_in(event) or "").partition("/")[0] or None

    def full_name_in(self, event: Event) -> str | None:
        try:
            return resolved(self.board, event).target
        except Refused:
            return None

    def is_under_way(self, any_id: int) -> bool:
        """A run, by its id. False for a task run's, as that would take a search."""
        run = self.board.history.in_memory(any_id)
        return run is not None and run.is_open

    def next_due(self) -> Instant | None:
        return self.board.now if self.has_rows_to_draw else self.board.timers.next_at()

    def explain(self, name: str, which: Which = CURRENT) -> why.Why:
        if which == CURRENT:
            return why.explain_with_earlier(self.board, name, None)
        target = find(self.board, name, which)
        if target.run is None and not target.names_a_run:
            return why.Why(
                [why.Step(name=name, state=State.IDLE, reason=f"it has no run of {which.run_date}")]
            )
        if target.trigger:
            return why.explain_trigger(self.board, name, target.trigger)
        return why.explain_with_earlier(self.board, name, target.run)

    # Settings

    @property
    def policy(self) -> Policy:
        return self.board.policy

    @policy.setter
    def policy(self, policy: Policy) -> None:
        self.board.policy = policy

    def set_debug(self, log: Callable[[str], None] | None) -> None:
        self.board.debug = log and (lambda it, verdict: log(journal.debug_line(it, verdict)))

    def limit_rows_at_once(self, rows: int) -> None:
        """The others are drawn by later inputs, or by `draw_more`."""
        self.board.rows_at_once = rows

    def restart_scans(self, *, has_new_settings: bool) -> None:
        """Starts again the scans of the file triggers that a refresh may have changed."""
        file_scans.restart_scans(self.board, has_new_settings=has_new_settings)

    def serve_also(self, job: str) -> None:
        """Lets a scheduler that serves single commands start this job too."""
        if (only := self.board.policy.only) is not None:
            self.board.policy = replace(self.board.policy, only=only | {job})
            self.board.slots.look_again()
            self._settle()

    # Inputs

    def load(self, catalogue: Catalogue, now: Instant) -> None:
        self.board.now = now
        loading.load(self.board, catalogue)
        self._settle()

    def step(self, reports: Iterable[Report], now: Instant) -> None:
        """One turn of a scheduler. What has ended counts before any trigger of the same moment."""
        self.apply_reports(reports, now)
        self.tick(now)
        file_scans.start_scans(self.board)

    def apply_reports(self, reports: Iterable[Report], now: Instant) -> None:
        self.board.now = now
        for report in reports:
            if report.key in self.board.scans:
                file_scans.apply_report(self.board, report)
            else:
                attempts.apply_report(self.board, report)
            settling.settle(self.board)
        rows.draw(self.board)

    def tick(self, now: Instant) -> None:
        self.board.now = now
        self._settle()
        clock.check(self.board)
        while timers := self.board.timers.take_until(now):
            # Triggers come last, since a sensor that gives up makes way for its group's next run.
            for is_trigger in (False, True):
                for timer in timers:
                    if (timer.due is Due.TRIGGER) == is_trigger:
                        self._fire_timer(timer)
                self._settle()

    def draw_more(self) -> None:
        rows.draw(self.board)

    def submit(self, event: Event, now: Instant) -> Answer:
        board = self.board
        board.now, undrawn, board.rows_to_draw = now, board.rows_to_draw, {}
        try:
            answer = self._decide(event)
            if answer.accepted:
                settling.settle(board)
                answer = replace(answer, reached=reach.names_reached(board, answer.target))
        finally:
            reach.draw_also(board, undrawn)
        if answer.accepted:
            rows.draw(board)
        return answer

    def _decide(self, event: Event) -> Answer:
        try:
            event = resolved(self.board, event) if event.names_work else event
            if event.verb in _OTHERS:
                return _OTHERS[event.verb](self.board, event)
            event, self.board.not_cleared = repeat_options.with_full_names(self.board, event), {}
            return repeat_options.with_what_it_spared(self.board, event, self._on_target(event))
        except Refused as refused:
            return refusal(refused, event.target)

    def check_rights(self, event: Event, name: str | None, job: Job | None = None) -> None:
        """For an event that loads this name from the files, as part of that job. Raises `Forbidden`."""
        member = (name or "").partition("/")[2]
        if job is None or job.name in self.jobs:
            permission.check_job(self.board, event, name)
        if job and (not member or member in job.tasks):
            permission.require(event, teams.of_job(job, [member] if member else None), name or job.name)

    def set_condition(self, kind: ProblemKind, name: str, detail: str | None, now: Instant) -> None:
        """A problem of a host or of the scheduler itself, which lasts until it is set with no detail."""
        self.board.now = now
        problems.set_detail(self.board, kind, name, detail)

    def names_with_condition(self, kind: ProblemKind) -> set[str]:
        """Those for which it was set and is not over, acknowledged or not."""
        acknowledged = (each for each in self.board.problems.ended.values() if each.goes_on)
        return {each.name for each in (*self.board.problems, *acknowledged) if each.kind is kind}

    def write_off(self, ends: Mapping[str, Ended], ids_used: int) -> WrittenOff:
        """For a restored backup. `ends` has what is known of its live attempts. The policy must start nothing."""
        self.board.last_id = ids_used
        return restored_backups.write_off(self.board, ends, self._settle)

    # Outputs

    @property
    def changes(self) -> Changes:
        return self.board.changes

    def take_changes(self) -> Changes:
        changes, self.board.changes = self.board.changes, Changes()
        return changes

    def take_stored_changes(self) -> Changes:
        """Once they are stored. Runs that are not in use can then leave memory."""
        self.board.history.forget(lambda run: retention.is_needed_in_memory(self.board, run))
        return self.take_changes()

    def let_go(self, runs: Iterable[tuple[str, date, int]], horizon: Instant) -> list[int]:
        """Of stored runs, each as its job, date and id: those that may be deleted. It forgets them."""
        board = self.board
        # All are judged first, since judging one may read another back into memory.
        unused = [
            (job, run_date, run_id)
            for job, run_date, run_id in runs
            if not retention.is_needed_in_store(board, job, run_date, run_id)
            and not watermarks.is_needed(board, job, run_id, horizon)
        ]
        for job, run_date, run_id in unused:
            if run := board.history.in_memory(run_id):
                board.history.drop(run)
            repeats.note_pruned(board, self.jobs[job], run_date, run_id)
        return [run_id for *_, run_id in unused]

    def live_instructions(self) -> Iterable[Instruction]:
        """What was last asked for each live attempt, for a new scheduler to pick up."""
        for key, task in self.board.live.items():
            if launch := new_attempts.launch_of(self.board, task):
                yield launch
            if task.stopping and not isinstance(task.wait, ForCall):
                yield Stop(key)

    def _on_target(self, event: Event) -> Answer:
        if event.target is None:
            raise Refused(f"{event.verb} needs a target: the name or id of a task or a group")
        target = find(self.board, event.target, event.which, means_today=event.verb in MEAN_TODAY)
        if event.which.all_runs:
            return concurrent_runs.on_all_runs(self.board, event, target, self._on_target)
        target = concurrent_runs.with_its_one_run(self.board, event, target)
        if not (isinstance(event, Rerun) and event.is_for_many):  # that checks each of its runs
            permission.check(self.board, event, target)
            four_eyes.check(self.board, event, target)
        try:
            decide = _ON_A_TARGET[event.verb] if target.item is None else items.on_item
            answer = decide(self.board, event, target)
        except (Forbidden, WouldRepeat):
            raise
        except Refused as refused:
            meant = target.run if "run_id" in OPTIONS[event.verb] else None
            raise Refused(f"{refused}{about_other_runs(self.board, target, meant)}") from None
        if event.verb is Verb.BACKFILL or (isinstance(event, Rerun) and event.is_for_many):
            return answer
        run = self.board.history.get(answer.run_id)
        if run and event.verb in _ASKING:
            approvals.note_asker(self.board, run, by(event, _ASKING[event.verb]))
        others = about_other_runs(self.board, target, run)
        return replace(answer, reason=answer.reason + others)

    def _fire_timer(self, timer: Timer) -> None:
        board = self.board
        match timer.due, timer.subject:
            case Due.TRIGGER, JobState() as job if job.next_at == timer.at:
                triggers.fire(board, job)
            case Due.DAY_END, JobState() as job:
                freeze.end_day(board, job)
            case Due.WAKE, TaskRun() as task if task.is_busy and wakes_at(task.wait) == timer.at:
                attempts.wake(board, task)
            case Due.HOLD, Hold(scope, since=since) if board.holds_set.get((scope, since)) is timer.subject:
                active_holds.review(board, scope)
            case Due.REMINDER, Problem() as problem if problem.next_message_at == timer.at:
                incidents.of_problem(board, problem)
            case Due.DEADLINE, int(run_id) if run := board.history.get(run_id):
                deadlines.check(board, run, timer.at)
            case Due.DEADLINE, JobState() as job:
                deadlines.watch_stored(board, job, timer.at)
            case Due.DURATION, TaskRun() as task:
                durations.check_attempt(board, task)
                attempts.time_out(board, task)
            case Due.DURATION, int(run_id) if run := board.history.in_memory(run_id):
                durations.check_run(board, run)
                stopping.time_out(board, run)
            case Due.SCAN, JobState() as job:
                board.to_scan[job] = None
            case Due.SCAN, int():
                board.slots.look_again()
            case Due.PAIRING, (Run() as run, str(name)) if run.is_open:
                board.to_pair[run, name] = None

    def _settle(self) -> None:
        settling.settle(self.board)
        rows.draw(self.board)
