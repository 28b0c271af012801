"""A step with `repeatable: false` starts once for each piece of work.

Three things keep it so. An event that names it is refused. A rerun from further up leaves its result as it is.
And whatever else brings it to its start, such as a new run for the same work, finds it BLOCKED there.
"""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date

from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.names import split_item
from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import AlreadyRan, ByOperator, Cause, Doubt, FileFate, OfFile
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.repeats import ByHand, Permit, StartRecord
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.engine.rules import call_lookup, work
from easytask_tui.schedule.days import JUST, Instant

_BY_HAND = frozenset({Origin.FORCED, Origin.ALONE})
_BY_ITSELF = frozenset({Origin.TRIGGER, Origin.FILE})
_BY_ANOTHER_RUN = frozenset({Origin.UPSTREAM, Origin.CALLED})


def index(board: Board) -> None:
    board.has_unrepeatable = any(job.definition.unrepeatable for job in board.jobs.values())


# What has started


def started_at(task: TaskRun) -> Instant | None:
    attempt = task.attempt
    return attempt.decided_at if attempt and attempt.cmd and task.state in LIVE else task.ran_at


def _starts(run: Run, name: str, item: str | None) -> Iterator[tuple[Instant, TaskRun]]:
    """With no item, those of every item."""
    if (member := run.tasks.get(name)) is None:
        return
    known = member.items.by_text if member.items else {}
    for task in (member, *(known.values() if item is None else filter(None, [known.get(item)]))):
        if (at := started_at(task)) is not None:
            yield at, task


def last_start(board: Board, run: Run, name: str, item: str | None = None) -> tuple[Instant, TaskRun] | None:
    """For this run's work, in whichever run."""
    found = (
        board.history.find(RunSearch(run.job.name, due=(run.due_at, run.due_at))) if not run.is_alone else []
    )
    same = (each for each in found if each.work == run.work or _is_a_twin(each, run))
    starts = (start for each in dict.fromkeys([run, *same]) for start in _starts(each, name, item))
    return max(starts, key=lambda start: start[0], default=None)


def _is_a_twin(one: Run, other: Run) -> bool:
    """Two backfills with the same values may each open a follower's run, with nothing to join them."""
    is_plain = not (
        one.file or other.file or one.caller or other.caller or one.delivery_id or other.delivery_id
    )
    return is_plain and one.params == other.params and one.opener == other.opener and one.has_custom_params


def why_not(board: Board, run: Run, name: str, item: str | None = None) -> AlreadyRan | None:
    """Why the step may have started for this run's work already, permits aside. The run need not have opened yet."""
    if start := last_start(board, run, name, item):
        return _already(Doubt.NONE, start)
    if run.is_alone:
        return AlreadyRan(Doubt.ALONE)
    top = _top_of(board, run)
    others = (each for each in _runs_in_doubt(board, run, top) if _top_of(board, each) is not top)
    if start := next((start for each in others for start in _starts(each, name, item)), None):
        return _already(Doubt.SAME_DATE, start)
    doubt = Doubt.TOUCHED if top.is_touched else _gap_in_the_record(board, run, top)
    return doubt and AlreadyRan(doubt)


def _already(doubt: Doubt, start: tuple[Instant, TaskRun]) -> AlreadyRan:
    at, task = start
    return AlreadyRan(doubt, task.run.job.days.local(at), task.last_result is State.SUCCESS)


def _top_of(board: Board, run: Run) -> Run:
    """The run that all of its chain of openers and callers comes from."""
    top = work.root_of(board, run)
    while step := call_lookup.step_of(board, top):
        top = work.root_of(board, step.run)
    return top


def _runs_in_doubt(board: Board, run: Run, top: Run) -> Iterator[Run]:
    """For a force, the others of its date. For any run, the forces of its date that no other trigger has followed."""
    job, is_forced = board.job_of(run), top.origin in _BY_HAND
    if is_forced:
        yield from board.history.find(
            RunSearch(job.name, dates=(run.run_date, run.run_date)), newest_first=True
        )
    ids = (each.run_id for each in _record_of(job).by_hand if each.run_date == run.run_date)
    for forced in filter(None, map(board.history.get, ids)):
        between = RunSearch(job.name, due=(forced.opened_at + JUST, run.due_at - JUST), without=_BY_HAND)
        if is_forced or not any(each.tasks for each in board.history.find(between, limit=1)):
            yield forced


def _gap_in_the_record(board: Board, run: Run, top: Run) -> Doubt | None:
    """Whether a restore or pruning may have lost the record of an earlier start."""
    record = _record_of(board.job_of(run))
    if record.restored_at is not None:
        first = board.history.get(top.work) or top
        restored_on = run.job.days.date_of(record.restored_at)
        is_of_that_day = top.origin not in _BY_ITSELF and run.run_date <= restored_on
        is_unknown = isinstance(first.cause, OfFile) and first.cause.fate is FileFate.UNKNOWN
        if run.due_at <= record.restored_at or is_of_that_day or is_unknown:
            return Doubt.RESTORED
    is_new_work = run.origin in _BY_ITSELF and run.work == run.id
    was_asked_for = run.origin not in _BY_ANOTHER_RUN or top.asked_by or run.asked_by
    is_of_a_pruned_date = record.pruned_until and run.run_date <= record.pruned_until
    if is_of_a_pruned_date and was_asked_for and not is_new_work:
        return Doubt.PRUNED
    return None


# What stops it


def in_the_way(board: Board, task: TaskRun) -> AlreadyRan | None:
    """For a task run that is about to start. Its own retries are part of one start, and each item is its own."""
    definition = board.whole_definition_of(task)
    only_starts_items = definition.for_each and task.item is None
    if definition.repeatable or task.bypassed or task.failures or only_starts_items:
        return None
    if (cause := why_not(board, task.run, task.name, task.item)) is None:
        return None
    since, _ = last_start(board, task.run, task.name, task.item) or (0, None)
    permits = (permit for run in work.leading_to(board, task.run) for permit in run.permits)
    names = task.full_name, task.whole.full_name
    return None if any(each.name in names and each.at > since for each in permits) else cause


def has_started(board: Board, member: TaskRun) -> bool:
    """Whether it is not repeatable, and its result in this run is one that it has started for."""
    is_guarded = member.state in FINISHED and not board.whole_definition_of(member).repeatable
    return is_guarded and any(_starts(member.run, member.name, None))


def is_spared(board: Board, member: TaskRun, by: Cause) -> bool:
    """Whether a rerun that reaches it leaves its result as it is."""
    repeats, excepted = (by.repeats, by.excepted) if isinstance(by, ByOperator) else ((), ())
    if member.state in FINISHED and (member.full_name in excepted or member.run.job.name in excepted):
        return True
    is_named = any(split_item(name)[0] == member.full_name for name in repeats)
    return not is_named and has_started(board, member)


def guarded_in(board: Board, run: Run) -> list[Task]:
    loaded = board.job_of(run).definition
    return [task for task in loaded.unrepeatable if task.name in run.job.tasks]


# What is kept


def note_permits(board: Board, run: Run, by: Cause | None) -> None:
    if isinstance(by, ByOperator) and by.repeats:
        others = (each for each in run.permits if each.name not in by.repeats)
        run.permits = (*others, *(Permit(name, board.now) for name in by.repeats))
        board.changes.runs[run.id] = run


def note_start(board: Board, task: TaskRun) -> None:
    run, job = task.run, board.job_of(task.run)
    if job.definition.unrepeatable and _top_of(board, run).origin in _BY_HAND:
        record, new = _record_of(job), ByHand(run.run_date, run.id)
        if new not in record.by_hand:
            _keep(board, job, replace(record, by_hand=(*record.by_hand, new)))


def note_pruned(board: Board, job: JobState, run_date: date, run_id: int) -> None:
    """For every job, since a step may be made unrepeatable later."""
    record = _record_of(job)
    by_hand = tuple(each for each in record.by_hand if each.run_id != run_id)
    _keep(
        board,
        job,
        replace(record, by_hand=by_hand, pruned_until=max(run_date, record.pruned_until or run_date)),
    )


def note_restore(board: Board, job: JobState) -> None:
    if job.definition.unrepeatable:
        _keep(board, job, replace(_record_of(job), restored_at=board.now))


def _record_of(job: JobState) -> StartRecord:
    return job.starts or StartRecord()


def _keep(board: Board, job: JobState, record: StartRecord) -> None:
    if record != job.starts:
        job.starts = record
        board.changes.jobs[job.name] = job
