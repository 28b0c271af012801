"""`depends_on_past`: which earlier run a task run needs, and which later ones need it.

It needs its own success in the last earlier piece of work in which it was due. A run in which it was not due is
passed over, but a missed trigger is not. So if a task that runs on weekdays fails on Friday, Monday's is BLOCKED. When
Friday's is repaired, `released_by` finds Monday's, which then runs.
"""

from collections.abc import Iterable, Iterator
from datetime import date
from math import inf

from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import STARTS_NO_HANDLER, NeedsPrevious, NotLoaded, Overlapped, Undone
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.runs import ALL_BUT_MISSED, Run, TaskRun, was_not_due
from easytask_tui.engine.model.waits import ForPast, Resource
from easytask_tui.engine.rules import call_lookup
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import JUST, Instant
from easytask_tui.schedule.triggers import Firing


def index(board: Board) -> None:
    board.needing_past = {}
    for job in board.jobs.values():
        if members := [task.name for task in job.definition.tasks.values() if task.depends_on_past]:
            board.needing_past[job.name] = members


def previous(board: Board, task: TaskRun) -> Run | Firing | None:
    """The last earlier run in which it was due, or a missed trigger that has no run. None if it is new."""
    run, definition = task.run, board.whole_definition_of(task)
    for earlier in _going_back(board, run):
        if isinstance(earlier, Firing):
            if _is_due(run, definition, earlier.run_date, earlier.at):
                return earlier
        elif task.name not in earlier.job.tasks:
            return None
        elif _was_due_in(earlier, definition):
            return earlier
    return None


def _has_succeeded(run: Run, member: str) -> bool:
    own = run.tasks.get(member)
    return (own.counts_as if own else run.state) is State.SUCCESS


def _was_due_in(run: Run, definition: Task) -> bool:
    own = run.tasks.get(definition.name)
    if _has_succeeded(run, definition.name):
        return True
    was_done_by_another = isinstance(run.cause, Overlapped) and run.cause.run_id is not None
    is_from_before_loading = run.is_record and isinstance(run.cause, NotLoaded)
    if was_done_by_another or was_not_due(own or run) or is_from_before_loading:
        return False
    has_run = own is not None and own.started_at is not None
    return has_run or _is_due(run, definition, run.run_date, run.scheduled_at)


def in_the_way(board: Board, task: TaskRun) -> NeedsPrevious | None:
    if not board.definition_of(task).depends_on_past or task.is_past_its_conditions or task.bypassed:
        return None
    earlier = previous(board, task)
    if isinstance(earlier, Firing):
        return NeedsPrevious(earlier.run_date, task.run.job.days.local(earlier.at), None, Undone.MISSED)
    if earlier is None:
        return None
    own = earlier.tasks.get(task.name)
    is_to_be_redone = own and own.stale and earlier.rerun_when_done
    if _has_succeeded(earlier, task.name) and not is_to_be_redone:
        return None
    undone = (own or earlier).undone
    if undone and undone not in STARTS_NO_HANDLER:
        undone = Undone.MISSED
    return NeedsPrevious(earlier.run_date, earlier.local_time, earlier.id, undone)


def still_running(board: Board, task: TaskRun) -> Run | None:
    """Its previous run, if that is running beside it and may yet succeed. Then it waits, and is not BLOCKED."""
    needs = in_the_way(board, task) if len(board.job_of(task.run).working) > 1 else None
    earlier = board.history.get(needs.run_id) if needs else None
    own = earlier and earlier.has_turn and earlier.tasks.get(task.name)
    return earlier if own and own.state not in FINISHED else None


def wake_later_runs(board: Board, run: Run, members: Iterable[str]) -> None:
    """Those that run beside it, and wait for one of these to end."""
    if any(each is not run for each in board.job_of(run).working):
        for name in members:
            board.slots.look_again((Resource.PAST, f"{run.id} {name}"))


def next_after(board: Board, run: Run, member: str | None = None) -> Iterator[TaskRun]:
    """For each member with `depends_on_past`, or for one: its later task runs, up to the first that was due."""
    tasks = board.job_of(run).definition.tasks
    members = [name for name in board.needing_past.get(run.job.name, ()) if member in (None, name)]
    pieces = _pieces_after(board, run, RunSearch(run.job.name))
    while members and (later := next(pieces, None)):
        for each in dict.fromkeys([later, board.history.with_result(later)]):
            yield from filter(None, map(each.tasks.get, members))
        if is_in_line_with(board, later, run):
            members = [name for name in members if not _was_due_in(later, tasks[name])]


def blocks_the_next(board: Board, run: Run) -> bool:
    """Whether a member has not succeeded in it, and has not been due since."""
    tasks = board.job_of(run).definition.tasks
    members = (name for name in board.needing_past.get(run.job.name, ()) if name in run.job.tasks)
    undone = [name for name in members if not _has_succeeded(run, name) and _was_due_in(run, tasks[name])]
    if not undone or board.history.newest_of(run) is not run:
        return False
    if run.caller and not call_lookup.can_be_called_again(board, run):
        return False
    for later in _later_in_line(board, run):
        undone = [name for name in undone if not _was_due_in(later, tasks[name])]
        if not undone:
            return False
    return True


def _later_in_line(board: Board, run: Run) -> Iterator[Run]:
    """There may never be one, so the searches leave out the many runs that have other parameters."""
    searches = [] if run.caller else [RunSearch(run.job.name, with_custom_params=False)]
    if run.caller or run.has_custom_params:
        searches.append(RunSearch(run.job.name, params=tuple(run.params.items())))
    for search in searches:
        yield from (each for each in _pieces_after(board, run, search) if is_in_line_with(board, each, run))


def _pieces_after(board: Board, run: Run, search: RunSearch) -> Iterator[Run]:
    """The newest run of each."""
    while later := board.history.first(search._replace(after=run)):
        run = board.history.newest_of(later)
        yield run


def is_in_line_with(board: Board, earlier: Run, run: Run) -> bool:
    """A called run goes by those of the same step and item. One with custom parameters serves only the same."""
    if earlier.caller or run.caller:
        return earlier.params == run.params and call_lookup.path_to(board, earlier) == call_lookup.path_to(
            board, run
        )
    return not earlier.has_custom_params or (run.has_custom_params and earlier.params == run.params)


def _is_due(run: Run, task: Task, day: date, at: Instant) -> bool:
    """For a member that never had its turn, and so was never judged by its own days."""
    return day in task.run_days and not why_excluded(task.calendars, at, day, run.job.days.zone)


def _going_back(board: Board, run: Run) -> Iterator[Run | Firing]:
    """The newest run of each earlier trigger. Of triggers that were missed together, only the last has one."""
    name, job, until, after = run.job.name, board.job_of(run).definition, run.due_at - JUST, run
    while True:
        last = board.history.last(RunSearch(name, before=after, with_custom_params=run.has_custom_params))
        firing = job.schedule.last_until(until) if job.schedule and not run.caller else None
        if firing and (last is None or firing.at > last.due_at) and _was_missed(board, name, firing):
            if not why_excluded(job.calendars, firing.at, firing.run_date, job.days.zone):
                yield firing
            until = firing.at - JUST
        elif last:
            if is_in_line_with(board, last, run):
                yield last
            until, after = last.due_at - JUST, last
        else:
            return


def _was_missed(board: Board, name: str, firing: Firing) -> bool:
    record = board.history.first(RunSearch(name, due=(firing.at, inf), without=ALL_BUT_MISSED))
    schedule = record and record.job.schedule
    return bool(record and schedule and schedule.count(firing.at - JUST, record.due_at) <= record.count)


def released_by(board: Board, run: Run) -> Iterator[TaskRun]:
    """The later task runs whose `depends_on_past` must be checked again, now that this run has its result."""
    job = board.job_of(run)
    if run.is_open or job.name not in board.needing_past or job.removed or job.why_disabled():
        return
    # Only the first of each member can be free: the rest wait for that one, or for a later run.
    members = list(board.needing_past[job.name])
    later: Run | None = run
    while members and (later := board.history.first(RunSearch(job.name, waiting=True, after=later))):
        later = board.history.newest_of(later)
        for task in filter(None, map(later.tasks.get, list(members))):
            if isinstance(task.wait, ForPast) and not later.terminated:
                if not later.has_custom_params:
                    members.remove(task.name)
                if in_the_way(board, task) != task.cause:
                    yield task
