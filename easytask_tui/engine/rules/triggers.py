"""What becomes of a trigger: a run, or a record of why there was none.

Every trigger up to a job's `cursor` has been dealt with. `fire` deals with those from there to now, as `catchup` says.
Say an hourly job's scheduler is away from 01:30 to 04:02. By default 04:00 runs, as it is within the grace, and one
record says that 02:00 and 03:00 were missed. With `"catchup": "all"`, each of the three runs in turn.
"""

from collections.abc import Iterator
from itertools import islice, takewhile

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Excluded, Missed, Overlapped, Replaced, Simple
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import RECORDS, Origin, Run, Stage
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.rules import dropping, runs, work
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import JUST, Instant
from easytask_tui.schedule.triggers import Firing

MOST_QUEUED = 10_000  # runs at once
_SEARCHED = 6000  # triggers, for one that no calendar excludes: a long weekend of a minutely schedule


def arm(board: Board, job: JobState) -> None:
    """Sets the timer for a job's next trigger."""
    schedule = None if job.removed or job.why_disabled() else job.definition.schedule
    firing = schedule.next_after(job.cursor) if schedule else None
    next_at = firing.at if firing else None
    if next_at is not None and next_at != job.next_at and board.policy.only is None:
        board.timers.add(next_at, Due.TRIGGER, job)
    job.next_at = next_at
    if schedule:
        board.dealt_with_until = max(board.dealt_with_until, job.cursor)
    if schedule is None or job.next_run_at is None or job.next_run_at <= job.cursor:
        job.next_run_at = next_runnable(job, job.cursor) if firing and job.definition.calendars else next_at


def disarm(job: JobState) -> None:
    """For a simulation. The timer that is set fires nothing, and so sets no other."""
    job.next_at = None


def next_runnable(job: JobState, after: Instant) -> Instant | None:
    """The next trigger that no calendar excludes; if none is found, the very next."""
    runnable = (each for each in islice(firings(job, after), _SEARCHED) if not excluded(job, each))
    firing = next(runnable, None) or next(firings(job, after), None)
    return firing.at if firing else None


def firings(job: JobState, after: Instant) -> Iterator[Firing]:
    while job.definition.schedule and (firing := job.definition.schedule.next_after(after)):
        yield firing
        after = firing.at


def between(board: Board, job: JobState, start: Instant, end: Instant) -> Iterator[Firing]:
    """Those of its schedule, and those that it missed under an earlier one. Both ends are included."""
    named = (each for each in board.problems.occurrences_of(job.name) if isinstance(each.cause, Missed))
    records = (board.history.get(each.run_id) for each in named if each.due_at <= end)
    definitions = [job.definition]
    definitions += (record.job for record in records if record and start <= record.due_at)
    for schedule in (each.schedule for each in definitions):
        moment = start - JUST
        while schedule and (firing := schedule.next_after(moment)) and (moment := firing.at) <= end:
            yield firing


def excluded(job: JobState, firing: Firing) -> Excluded | None:
    entry = why_excluded(job.definition.calendars, firing.at, firing.run_date, job.definition.days.zone)
    return Excluded(entry) if entry else None


def resume_from_now(board: Board, job: JobState) -> None:
    """Nothing fires for a time before its schedule was loaded or enabled."""
    job.cursor, job.next_run_at = max(job.cursor, board.now), None
    arm(board, job)
    board.touch_flags(job)


def is_behind(board: Board, job: JobState) -> bool:
    return job.next_at is not None and job.next_at <= board.now


def fire(board: Board, job: JobState) -> None:
    """Deals with the triggers of a job that are due."""
    if job.definition.catchup == "all":
        _open_next_in_turn(board, job)
    elif firing := _settle_all_but_the_latest(board, job):
        _open(board, job, firing)
    arm(board, job)
    board.touch_job(job)


def settle_owed(board: Board, job: JobState) -> list[Firing]:
    """For a schedule that is about to end. Returns the triggers that should still run, and records the rest."""
    if not is_behind(board, job):
        return []
    if job.definition.catchup != "all":
        latest = _settle_all_but_the_latest(board, job)
        return [latest] if latest else []
    owed = list(islice(takewhile(lambda each: each.at <= board.now, firings(job, job.cursor)), MOST_QUEUED))
    job.cursor = owed[-1].at
    record_missed(board, job, board.now)
    return [
        firing
        for firing in owed
        if not (_has_run(board, job, firing) or _record_if_excluded(board, job, firing))
    ]


def queue(board: Board, job: JobState, owed: list[Firing]) -> None:
    for firing in owed:
        run = runs.new_run_for_trigger(board, job, Origin.TRIGGER, *firing)
        run.outranks_triggers = True
        runs.open_run(board, run, Simple.TRIGGERED, with_members=False)


def _open_next_in_turn(board: Board, job: JobState) -> None:
    """Opens one run at a time, so a long backlog takes no memory. It is called again whenever a run moves."""
    if all(run.started_at is not None or run.origin is not Origin.TRIGGER for run in job.open_runs()):
        firing = next(firings(job, job.cursor))
        job.cursor = firing.at
        if not (_has_run(board, job, firing) or _record_if_excluded(board, job, firing)):
            runs.open_run(
                board, runs.new_run_for_trigger(board, job, Origin.TRIGGER, *firing), Simple.TRIGGERED
            )


def _settle_all_but_the_latest(board: Board, job: JobState) -> Firing | None:
    """Returns the trigger that is to run, if one is."""
    due = list(islice(_due_latest_first(board, job), _SEARCHED if job.definition.calendars else 1))
    runnable = next((firing for firing in due if not excluded(job, firing)), None)
    if runnable and job.definition.catchup != "latest" and board.now - runnable.at > board.policy.grace:
        record_missed(board, job, runnable.at)
        runnable = None
    elif runnable:
        record_missed(board, job, runnable.at - JUST)
    _record_if_excluded(board, job, due[0])
    job.cursor = due[0].at
    return runnable


def _due_latest_first(board: Board, job: JobState) -> Iterator[Firing]:
    schedule, until = job.definition.schedule, board.now
    while schedule and (firing := schedule.last_until(until)) and firing.at > job.cursor:
        yield firing
        until = firing.at - JUST


def _record_if_excluded(board: Board, job: JobState, firing: Firing) -> bool:
    if cause := excluded(job, firing):
        dropping.record(board, runs.new_run_for_trigger(board, job, Origin.EXCLUDED, *firing), cause)
    return bool(cause)


def record_missed(board: Board, job: JobState, until: Instant) -> None:
    """One record for all the triggers from the cursor up to this time."""
    schedule, days = job.definition.schedule, job.definition.days
    last = schedule.last_until(until) if schedule else None
    if schedule is None or last is None or last.at <= job.cursor:
        return
    record = runs.new_run_for_trigger(board, job, Origin.MISSED, *last)
    record.count, first = schedule.count(job.cursor, last.at), next(firings(job, job.cursor))
    job.notice = Missed(days.local(first.at), days.local(last.at), record.count, board.now - last.at)
    job.cursor = last.at
    dropping.record(board, record, job.notice)


def _has_run(board: Board, job: JobState, firing: Firing) -> bool:
    """A trigger may have run already, while the clock was ahead."""
    if firing.at > job.fired_until:
        return False
    return board.history.last(RunSearch(job.name, due=(firing.at, firing.at), without=RECORDS)) is not None


def _open(board: Board, job: JobState, firing: Firing) -> None:
    if _has_run(board, job, firing):
        return
    taken = job.in_the_way()
    overlaps = taken and all(run.started_at is not None and not run.outranks_triggers for run in taken)
    if overlaps and job.definition.on_overlap == "skip":
        record = runs.new_run_for_trigger(board, job, Origin.OVERLAPPED, *firing)
        doing_it = (run.id for run in taken if work.can_do_the_work_of(board, run, record))
        job.notice = Overlapped(record.local_time, max(doing_it, default=None))
        dropping.record(board, record, job.notice)
        return
    unstarted = [
        run for run in job.open_runs() if not (run.started_at or run.outranks_triggers or run.is_running)
    ]
    # The oldest stay for as long as there will be a turn for them and for the new one.
    unstarted.sort(key=lambda run: (not run.has_turn, run.order))
    room = job.definition.max_runs - 1 - sum(run not in unstarted for run in job.working_in(None))
    at_least = 1 if unstarted and _waits_for_work_upstream(board, unstarted[0]) else 0
    replaced = unstarted[max(room, at_least) :]
    for run in replaced:
        is_frozen = bool(run.tasks) and all(task.frozen for task in run.tasks.values())
        dropping.drop(board, run, Simple.OVERTAKEN if is_frozen else Replaced(run.local_time))
    runs.open_run(board, runs.new_run_for_trigger(board, job, Origin.TRIGGER, *firing), Simple.TRIGGERED)
    if replaced and isinstance(replaced[-1].cause, Replaced):
        job.notice = replaced[-1].cause


def _waits_for_work_upstream(board: Board, run: Run) -> bool:
    if run.stage is not Stage.NEEDS:
        return False
    upstreams = (board.history.get(link.upstream_run_id) for link in run.links.values())
    return any(upstream and upstream.has_turn for upstream in upstreams)
