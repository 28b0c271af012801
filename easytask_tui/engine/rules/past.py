"""`depends_on_past`: which earlier run, if any, keeps a task run from starting."""

from collections.abc import Iterator
from datetime import date
from math import inf

from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import NeedsPrevious, Overlapped, Undone
from easytask_tui.engine.model.history import Search
from easytask_tui.engine.model.runs import Origin, Phase, Run, TaskRun, was_not_due
from easytask_tui.engine.model.waits import ForPast
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import JUST, Instant
from easytask_tui.schedule.triggers import Firing

_NOT_MISSED = frozenset(Origin) - {Origin.MISSED}


def index(board: Board) -> None:
    board.needing_past = {}
    for job in board.jobs.values():
        if members := [task.name for task in job.definition.tasks.values() if task.depends_on_past]:
            board.needing_past[job.name] = members


def in_the_way(board: Board, task: TaskRun) -> NeedsPrevious | None:
    run = task.run
    definition = board.definition_of(task)
    if (
        not definition.depends_on_past
        or task.is_past_its_conditions
        or task.bypassed
        or run.origin is Origin.ALONE
    ):
        return None
    for earlier in _going_back(board, run):
        if isinstance(earlier, Firing):
            if _is_due(run, definition, earlier.run_date, earlier.at):
                return NeedsPrevious(earlier.run_date, run.job.days.local(earlier.at), None, Undone.MISSED)
            continue
        own = earlier.tasks.get(task.name)
        if task.name not in earlier.job.tasks or (own.counts_as if own else earlier.state) is State.SUCCESS:
            return None
        result = own or earlier
        is_stood_for = isinstance(earlier.cause, Overlapped) and earlier.cause.run_id is not None
        if is_stood_for or was_not_due(result):
            continue
        has_run = own is not None and own.started_at is not None
        if has_run or _is_due(earlier, definition, earlier.run_date, earlier.scheduled_at):
            undone = result.undone and (
                Undone.DISABLED if result.undone is Undone.DISABLED else Undone.MISSED
            )
            return NeedsPrevious(earlier.run_date, earlier.local_time, earlier.id, undone)
    return None


def _is_due(run: Run, task: Task, day: date, at: Instant) -> bool:
    """For a member that never had its turn, and so was never judged by its own days."""
    return day in task.run_days and not why_excluded(task.calendars, at, day, run.job.days.zone)


def _going_back(board: Board, run: Run) -> Iterator[Run | Firing]:
    """The newest run of each earlier trigger. Of triggers that were missed together, only the last has one."""
    name, job, until = run.job.name, board.job_of(run).definition, run.due_at - JUST
    while True:
        last = board.history.last(Search(name, due=(-inf, until), with_extras=False))
        firing = job.schedule and job.schedule.last_until(until)
        if firing and (last is None or firing.at > last.due_at) and _was_missed(board, name, firing):
            if not why_excluded(job.calendars, firing.at, firing.run_date, job.days.zone):
                yield firing
            until = firing.at - JUST
        elif last:
            yield last
            until = last.due_at - JUST
        else:
            return


def _was_missed(board: Board, name: str, firing: Firing) -> bool:
    record = board.history.first(Search(name, due=(firing.at, inf), without=_NOT_MISSED))
    schedule = record and record.job.schedule
    return bool(record and schedule and schedule.count(firing.at - JUST, record.due_at) <= record.count)


def released_by(board: Board, run: Run) -> Iterator[TaskRun]:
    """The later task runs whose `depends_on_past` must be checked again, now that this run has its result."""
    job = board.job_of(run)
    if (
        run.phase is not Phase.CLOSED
        or job.name not in board.needing_past
        or job.removed
        or job.why_disabled()
    ):
        return
    # Only the first of each member can be free: the rest wait for that one, or for a later run.
    members, since = list(board.needing_past[job.name]), run.due_at + JUST
    while members and (found := _next_that_may_wait(board, job.name, since)):
        later, since = board.history.standing_for(found), found.due_at + JUST
        for task in filter(None, map(later.tasks.get, list(members))):
            if isinstance(task.wait, ForPast) and not later.terminated:
                members.remove(task.name)
                if in_the_way(board, task) != task.cause:
                    yield task


def _next_that_may_wait(board: Board, name: str, since: Instant) -> Run | None:
    return board.history.first(Search(name, due=(since, inf), waiting=True))
