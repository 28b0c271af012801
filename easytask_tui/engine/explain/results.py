"""The part of a row that comes from a run or a task run."""

from datetime import date
from typing import NamedTuple

from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.explain.wording import reason_of
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.waits import ForGroup
from easytask_tui.schedule.days import Instant

_FAILURES = {State.FAILED: "failed", State.REJECTED: "rejected", State.TERMINATED: "terminated"}


class RowResult(NamedTuple):
    """These are fields of `Row`."""

    state: State
    reason: str
    run_id: int | None = None
    run_date: date | None = None
    started_at: Instant | None = None
    finished_at: Instant | None = None
    waited: float = 0
    frozen: bool = False
    done: int = 0
    total: int = 0
    ignored: bool = False
    attempt: int = 0
    attempt_key: str | None = None
    exit_code: int | None = None


def of_run(run: Run, reason: str = "", done: int = 0, total: int = 0) -> RowResult:
    """`reason` is for when the run has none of its own."""
    holds_every_member = run.state is State.FREEZE and all(
        task.frozen for task in run.tasks.values() if task.state not in FINISHED
    )
    times = run.started_at, run.finished_at, run.waited
    return RowResult(
        run.state, reason_of(run) or reason, run.id, run.run_date, *times, holds_every_member, done, total
    )


def of_group(board: Board, run: Run) -> RowResult:
    trouble = _trouble_so_far(board, run) if run.has_turn else ""
    return of_run(run, trouble, run.members_done, len(run.tasks or board.job_of(run).definition.tasks))


def of_task_run(task: TaskRun) -> RowResult:
    reason, attempt, done, total = reason_of(task), task.attempt, 0, 0
    if task.run.job.kind == "task" and task.state is State.ACTIVE and isinstance(task.wait, ForGroup):
        reason = reason_of(task.run)
    if task.items:
        tally = task.items.tally
        done, total = sum(tally[state] for state in FINISHED), tally.total() - tally[None]
        if task.state is State.RUNNING and (failed := _failed_items(task)):
            reason += f", {failed:,} failed"
    return RowResult(
        task.state,
        reason,
        task.id,
        task.run.run_date,
        task.started_at,
        task.finished_at,
        task.waited,
        bool(task.frozen),
        done,
        total,
        task.ignored,
        attempt.number if attempt else 0,
        attempt.key if attempt else None,
        attempt.exit_code if attempt else None,
    )


def _failed_items(member: TaskRun) -> int:
    return sum(member.items.tally[state] for state in BAD) if member.items else 0


def _trouble_so_far(board: Board, run: Run) -> str:
    """A group that is still running must not hide a failure, even when it is folded."""
    told = [f"{count} {word}" for state, word in _FAILURES.items() if (count := run.members.tally.get(state))]
    if board.unreachable and (count := sum(task.run is run for task in board.unreachable)):
        told.append(f"{count} unreachable")
    if run.members.fanned_out and (count := sum(map(_failed_items, run.members.fanned_out.values()))):
        told.append(f"{counted(count, 'item')} failed")
    return ", ".join(told)
