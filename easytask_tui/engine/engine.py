"""The engine's face. The live scheduler and the tests drive it through these same few calls."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.engine import (
    deadlines,
    endings,
    history,
    launching,
    lifecycle,
    loading,
    rows,
    triggering,
    upstream,
)
from easytask_tui.engine.attempts import Instruction, Report, Stop
from easytask_tui.engine.board import Board
from easytask_tui.engine.changes import Changes
from easytask_tui.engine.events import Answer, Event, Refused, Verb
from easytask_tui.engine.holds import Hold
from easytask_tui.engine.jobs import JobState
from easytask_tui.engine.policy import Policy
from easytask_tui.engine.runs import Phase, Run, TaskRun
from easytask_tui.engine.timers import Due, Timer
from easytask_tui.engine.verbs import adhoc, backfill, force, freeze, hold, mend, note, switch, terminate
from easytask_tui.engine.verbs.target import Target, find, resolved
from easytask_tui.schedule.days import Instant


def _aimed(verb: Callable[[Board, Event, Target], Answer]) -> Callable[[Board, Event], Answer]:
    return lambda board, event: verb(board, event, find(board, event))


# The other events concern the log and the files, which the engine knows nothing of.
_VERBS: dict[Verb, Callable[[Board, Event], Answer]] = {
    Verb.FORCE_RUN_TASK: _aimed(force.force),
    Verb.FREEZE_TASK: _aimed(freeze.freeze),
    Verb.UNFREEZE_TASK: _aimed(freeze.unfreeze),
    Verb.TERMINATE_TASK: _aimed(terminate.terminate),
    Verb.MODIFY_TASK_STATUS: _aimed(mend.modify_status),
    Verb.RERUN_TASK: _aimed(mend.rerun),
    Verb.DISABLE_TASK: _aimed(switch.disable),
    Verb.ENABLE_TASK: _aimed(switch.enable),
    Verb.NOTE: _aimed(note.note),
    Verb.BACKFILL: _aimed(backfill.backfill),
    Verb.HOLD: hold.hold,
    Verb.RELEASE: hold.release,
    Verb.ADHOC_TASK: adhoc.adhoc,
}


class Engine:
    def __init__(self, policy: Policy, now: Instant, snapshot: loading.Snapshot | None = None) -> None:
        """Nothing moves until the first input, so that a newer catalogue can be loaded first."""
        self.board = Board(policy, now)
        loading.restore(self.board, snapshot or loading.Snapshot())

    def load(self, catalogue: Catalogue, now: Instant) -> None:
        self.board.now = now
        loading.load(self.board, catalogue)
        self._settle()

    def tick(self, now: Instant) -> None:
        self.board.now = now
        self._settle()
        while timers := self.board.timers.take_until(now):
            # Triggers come last, since a sensor that gives up makes way for its group's next run.
            for triggers in (False, True):
                for timer in timers:
                    if (timer.due is Due.TRIGGER) == triggers:
                        self._ring(timer)
                self._settle()

    def hear(self, reports: Iterable[Report], now: Instant) -> None:
        self.board.now = now
        for report in reports:
            endings.hear(self.board, report)
            self._follow_consequences()
        rows.refresh(self.board)

    def submit(self, event: Event, now: Instant) -> Answer:
        self.board.now = now
        try:
            event = resolved(self.board, event)
            answer = _VERBS[event.verb](self.board, event)
        except Refused as refusal:
            return Answer(accepted=False, reason=str(refusal), target=event.target)
        self._settle()
        return answer

    def serve_also(self, job: str) -> None:
        """Lets a scheduler that serves single commands start this job too."""
        if (only := self.board.policy.only) is not None:
            self.board.policy = replace(self.board.policy, only=only | {job})
            self.board.slots.look_again()
            self._settle()

    def next_due(self) -> Instant | None:
        return self.board.timers.next_at()

    @property
    def changes(self) -> Changes:
        return self.board.changes

    def take_changes(self) -> Changes:
        changes, self.board.changes = self.board.changes, Changes()
        return changes

    def live_instructions(self) -> Iterable[Instruction]:
        """What was last asked for each live attempt, for a new scheduler to pick up."""
        for key, task in self.board.live.items():
            if launch := launching.launch_of(self.board, task):
                yield launch
            if task.stopping:
                yield Stop(key)

    def history_needed(self, event: Event | None = None) -> list[history.Stretch]:
        """The stored runs to `recall`: after a start or a load, or before an event on an earlier run."""
        if event is None:
            return history.needed_for_pairing(self.board)
        with suppress(Refused):
            if (first := event.run_date or event.first) is not None:
                job = find(self.board, resolved(self.board, event)).job
                return history.needed_around(self.board, job, first, event.last or first)
        return []

    def recall(self, runs: Iterable[Run]) -> None:
        loading.recall(self.board, runs)

    def _ring(self, timer: Timer) -> None:
        board = self.board
        match timer.due, timer.subject:
            case Due.TRIGGER, JobState() as job if job.next_at == timer.at:
                triggering.fire(board, job)
            case Due.DAY_END, JobState() as job:
                rows.end_day(board, job)
            case Due.WAKE, TaskRun() as task if task.wake_at == timer.at:
                endings.wake(board, task)
            case Due.RELEASE, Hold(scope) if board.holds.get(scope) is timer.subject:
                hold.lift(board, scope)
            case Due.DEADLINE, Run() as run:
                deadlines.check(board, run, timer.at)
            case Due.PAIRING, Run() as run:
                upstream.pair_again(board, run)

    def _settle(self) -> None:
        self._follow_consequences()
        rows.refresh(self.board)

    def _follow_consequences(self) -> None:
        """Tasks start last, once nothing can still count against them."""
        board = self.board
        while board.moved or board.unsettled or board.stirred_sensors or launching.start_next(board):
            if board.moved:
                moved, board.moved = board.moved, {}
                for run in moved:
                    upstream.announce(board, run)
                    job = board.job_of(run)
                    if job.job.catchup == "all" and triggering.is_behind(board, job):
                        triggering.fire(board, job)
            elif board.unsettled:
                unsettled, board.unsettled = board.unsettled, {}
                for run in unsettled:
                    if run.phase is Phase.WAITING:
                        upstream.admit(board, run)
                    elif run.phase is Phase.WORKING:
                        lifecycle.advance(board, run)
            else:
                stirred, board.stirred_sensors = board.stirred_sensors, {}
                for task in stirred:
                    endings.check_sensor(board, task)
