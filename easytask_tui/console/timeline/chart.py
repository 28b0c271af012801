"""What a timeline shows: how each task spent a run, what is expected of the rest, and what set its length."""

from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.schedule.days import Instant
from easytask_tui.service.reading.reads import Reads
from easytask_tui.service.reading.summaries import RunSummary, TaskSummary
from easytask_tui.store.past import RunHead

_TASKS_A_SECOND = 500  # an estimate is reused for one second for each this many tasks
_NOT_YET = float("-inf")


class Activity(Enum):
    """In the order that they are painted, so that the later shows where two share a cell."""

    DEPENDING = auto()
    DELAYED = auto()  # free to start but for a slot, a hold, a time or a retry's delay
    EXPECTED = auto()
    RUNNING = auto()


class Period(NamedTuple):
    activity: Activity
    start: Instant
    end: Instant | None  # None while it lasts
    state: State = State.ACTIVE  # how an attempt ended


class Chart(NamedTuple):
    head: RunHead
    run: RunSummary
    attempts: Mapping[int, Sequence[Attempt]]  # by task run
    expected: RunSummary | None  # the same run, simulated to its end
    forecast_at: Instant
    usual: Mapping[str, float]  # by full name
    critical: Sequence[TaskSummary]

    @property
    def is_open(self) -> bool:
        return self.run.is_open

    @property
    def awaits_estimate(self) -> bool:
        return self.forecast_at == _NOT_YET

    def expected_of(self, task: TaskSummary) -> TaskSummary | None:
        return self.expected.tasks.get(task.name) if self.expected and task.state not in FINISHED else None

    def extent(self, now: Instant) -> tuple[Instant, Instant]:
        run, expected = self.run, self.expected
        ends = [run.finished_at or now, (expected and expected.finished_at) or 0]
        # A member may be forced after its run has closed.
        ends += [each[-1].finished_at or now for each in self.attempts.values()]
        return run.opened_at, max(*ends, run.opened_at + 1)

    def periods(self, task: TaskSummary) -> list[Period]:
        return sorted(self._periods(task), key=lambda each: each.activity.value)

    def _periods(self, task: TaskSummary) -> Iterator[Period]:
        attempts, run = self.attempts.get(task.id, ()), self.run
        freed = task.ready_at or task.started_at or task.finished_at or run.finished_at
        yield Period(Activity.DEPENDING, run.opened_at, freed)
        if task.has_items and task.started_at is not None:
            so_far = State.FAILED if task.failed_items else State.RUNNING
            ended = task.state if task.state in FINISHED else so_far
            yield Period(Activity.RUNNING, task.started_at, task.finished_at, ended)
            if (later := self.expected_of(task)) and later.finished_at is not None:
                yield Period(Activity.EXPECTED, task.started_at, later.finished_at)
            return
        free_since = task.ready_at
        for attempt in attempts:
            began = attempt.started_at or attempt.finished_at
            if free_since is not None and attempt.decided_at >= free_since:
                yield Period(Activity.DELAYED, free_since, began)
                free_since = attempt.finished_at
            if began is not None:
                yield Period(Activity.RUNNING, began, attempt.finished_at, outcome(task, attempt))
        if free_since is not None and task.state not in FINISHED | LIVE:
            yield Period(Activity.DELAYED, free_since, run.finished_at)
        if (later := self.expected_of(task)) and later.attempt_started_at is not None:
            is_to_come = task.state in LIVE or later.attempt > len(attempts)
            if is_to_come and later.finished_at is not None:
                yield Period(Activity.EXPECTED, later.attempt_started_at, later.finished_at)


def outcome(task: TaskSummary, attempt: Attempt) -> State:
    """By the attempt's own ending, whatever an operator has since marked."""
    match attempt.ending:
        case None:
            return State.RUNNING
        case Ending.STOPPED:
            return State.TERMINATED
        case Ending.REJECTED:
            return State.REJECTED
        case Ending.EXITED if attempt.exit_code in (None, *task.success_exit_codes):
            return State.SUCCESS
        case Ending.EXITED if attempt.exit_code == task.skip_exit_code:
            return State.SKIPPED
    return State.FAILED


def read_chart(reads: Reads, head: RunHead, now: Instant | None, last: Chart | None) -> Chart | None:
    """Without `now`, as when no scheduler runs, nothing is expected.

    A large run takes seconds to simulate. So it is first shown with no estimate, and an estimate is reused.
    """
    if (whole := reads.engine.whole_run(head.id)) is None:
        return None
    run, attempts, usual = whole
    reused_for = len(run.tasks) // _TASKS_A_SECOND
    last = last if last and last.head.id == head.id else None
    expected, forecast_at = None, now or 0
    if now is not None and run.is_open:
        if reused_for and last is None:
            forecast_at = _NOT_YET
        elif last and 0 <= now - last.forecast_at < reused_for:
            expected, forecast_at = last.expected, last.forecast_at
        else:
            expected = reads.engine.estimate(head.job, head.id, now)
    critical = [run.tasks[name] for name in (expected or run).critical_path if name in run.tasks]
    return Chart(head, run, attempts, expected, forecast_at, usual, critical)
