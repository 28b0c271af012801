"""The engine's face. The live scheduler and the tests drive it through these same few calls."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from datetime import date

from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.names import Names
from easytask_tui.engine.events import adhoc, backfill, force, freeze, hold, note, repair, switch, terminate
from easytask_tui.engine.events.target import Target, find, resolved
from easytask_tui.engine.explain import rows, why
from easytask_tui.engine.model.attempts import Ended, Instruction, Report, Stop
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.changes import Changes, Snapshot, WrittenOff
from easytask_tui.engine.model.events import CURRENT, Answer, Event, Refused, Verb, Which
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.runs import Phase, Run, TaskRun
from easytask_tui.engine.model.timers import Due, Timer
from easytask_tui.engine.rules import (
    deadlines,
    endings,
    history,
    launching,
    lifecycle,
    loading,
    retention,
    rewinding,
    triggering,
    upstream,
)
from easytask_tui.schedule.days import Instant


def _aimed(verb: Callable[[Board, Event, Target], Answer]) -> Callable[[Board, Event], Answer]:
    return lambda board, event: verb(board, event, find(board, event))


# The other events concern the log and the files, which the engine knows nothing of.
_VERBS: dict[Verb, Callable[[Board, Event], Answer]] = {
    Verb.FORCE_RUN_TASK: _aimed(force.force),
    Verb.FREEZE_TASK: _aimed(freeze.freeze),
    Verb.UNFREEZE_TASK: _aimed(freeze.unfreeze),
    Verb.TERMINATE_TASK: _aimed(terminate.terminate),
    Verb.MODIFY_TASK_STATUS: _aimed(repair.modify_status),
    Verb.RERUN_TASK: _aimed(repair.rerun),
    Verb.DISABLE_TASK: _aimed(switch.disable),
    Verb.ENABLE_TASK: _aimed(switch.enable),
    Verb.NOTE: _aimed(note.note),
    Verb.BACKFILL: _aimed(backfill.backfill),
    Verb.HOLD: hold.hold,
    Verb.RELEASE: hold.release,
    Verb.ADHOC_TASK: adhoc.adhoc,
}


class Engine:
    def __init__(
        self,
        policy: Policy,
        now: Instant,
        snapshot: Snapshot | None = None,
        stored: Callable[[str, date, date], Iterable[Run]] = lambda *_: (),
    ) -> None:
        """Nothing moves until the first input, so that a newer catalogue can be loaded first."""
        self.board = Board(policy, now)
        self._stored = stored
        loading.restore(self.board, snapshot or Snapshot())
        self._recall(history.needed_for_pairing(self.board))

    @property
    def now(self) -> Instant:
        return self.board.now

    @property
    def policy(self) -> Policy:
        return self.board.policy

    @policy.setter
    def policy(self, policy: Policy) -> None:
        self.board.policy = policy

    @property
    def names(self) -> Names:
        return self.board.names

    @property
    def jobs(self) -> Mapping[str, JobState]:
        return self.board.jobs

    @property
    def holds(self) -> Mapping[str, Hold]:
        return self.board.holds

    @property
    def live(self) -> Mapping[str, TaskRun]:
        """By the key of the attempt."""
        return self.board.live

    def set_debug(self, log: Callable[[str], None] | None) -> None:
        self.board.debug = log

    def explain(self, name: str, which: Which = CURRENT) -> why.Why:
        job = self.board.jobs[name.partition("/")[0]]
        if day := which.run_date or (job.current.run_date if job.current else None):
            self._recall(history.needed_upstream(self.board, job, day))
        return why.explain(self.board, name, which.run_date)

    def is_in_use(self, job: str, run_date: date, run_id: int) -> bool:
        """Whether a stored run must outlast pruning."""
        return retention.is_in_use(self.board, job, run_date, run_id)

    def write_off(self, ends: Mapping[str, Ended], ids_used: int) -> WrittenOff:
        """For a restored backup. `ends` has what is known of its live attempts. The policy must start nothing."""
        self.board.last_id = ids_used
        return rewinding.write_off(self.board, ends, self._settle)

    def step(self, reports: Iterable[Report], now: Instant) -> None:
        """One turn of a scheduler. What has ended counts before any trigger of the same moment."""
        self.apply_reports(reports, now)
        self.tick(now)

    def load(self, catalogue: Catalogue, now: Instant) -> None:
        self.board.now = now
        loading.load(self.board, catalogue)
        self._settle()
        self._recall(history.needed_for_pairing(self.board))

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

    def apply_reports(self, reports: Iterable[Report], now: Instant) -> None:
        self.board.now = now
        for report in reports:
            endings.hear(self.board, report)
            self._follow_consequences()
        rows.refresh(self.board)

    def submit(self, event: Event, now: Instant) -> Answer:
        self.board.now = now
        try:
            event = resolved(self.board, event)
            if (first := event.run_date or event.first) is not None:
                job = find(self.board, event).job
                self._recall(history.needed_around(self.board, job, first, event.last or first))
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

    def _recall(self, stretches: Iterable[history.Stretch]) -> None:
        for stretch in stretches:
            loading.recall(self.board, self._stored(*stretch))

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
                    if job.definition.catchup == "all" and triggering.is_behind(board, job):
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
