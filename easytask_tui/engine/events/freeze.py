"""FREEZE_TASK and UNFREEZE_TASK.

A freeze is a flag on a run date, and keeps that date's work from starting however late that would be. It is
also set on each unfinished task run, where it stays until an operator lifts it: midnight must not start
anything. A freeze of one named run is set only on its task runs.

Today's freeze also delays the work that no later trigger would do: that of files and calls, and reruns and backfills of
other dates. That goes on when the freeze is lifted or the day is over.
"""

from datetime import date, timedelta

from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.events.target import Target, by, run_name
from easytask_tui.engine.explain.phrases import clock, counted, some
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, EarlierRun
from easytask_tui.engine.model.events import CURRENT, Answer, Event, Refused, Remedy, Verb
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import HELD, Origin, Run, TaskRun
from easytask_tui.engine.model.waits import Queued, Resource
from easytask_tui.engine.rules import runs, task_runs, triggers, upstreams, work
from easytask_tui.schedule.days import Instant

_DATES_KEPT = timedelta(days=400)


def freeze(board: Board, event: Event, target: Target) -> Answer:
    day, cause = target.which.run_date or target.today, by(event, Action.FROZEN)
    of_that_day = [run for run in target.job.open_runs() if run.run_date == day and not run.outlasts_a_freeze]
    for run in [target.existing_run()] if target.names_a_run else of_that_day:
        if not run.tasks and run.is_open:
            runs.populate(board, run, run.cause)
    affected = _unfinished(target)
    if target.names_a_run and not affected:
        raise Refused(f"nothing of {target.name} is waiting in the {run_name(target.existing_run())}")
    under_way = _dates_under_way(board, target)
    if day < target.today and not (affected or day in under_way):
        raise Refused(f"{day} is over, and nothing of {target.name} is waiting in a run of that date")
    dates: set[date] = set()
    if not target.names_a_run:
        dates = {day, *under_way} if day == target.today else {day}
        flags = target.job.edit_flags(target.name)
        flags.frozen, flags.unfrozen = flags.frozen | dict.fromkeys(dates, cause), None
    for task in affected:
        is_only_delayed = target.today in dates and task_runs.waits_through_a_freeze(task.run, target.today)
        task.frozen = task.frozen if is_only_delayed else cause
        task.forced = task.forced and not (is_only_delayed or task.run.outlasts_a_freeze)
        if target.member is None:
            task.run.forced = False  # forcing outranks only a freeze that came before it
            board.touch_run(task.run)
        _show_change(board, task)
    _restate(board, target, affected)
    running = "; what is running goes on" if any(task.state in LIVE for task in affected) else ""
    if target.names_a_run:
        return target.accept(f"frozen in the {run_name(affected[0].run)}{running}", affected[0].run)
    told = "frozen for the rest of the day" if day == target.today else f"frozen on {day}"
    if covered := sorted(dates & under_way if target.job.is_follower else dates - {day}):
        told += f"; the work of {some(list(map(str, covered)))} stays frozen, however late it comes"
    if target.today in dates and (waiting := _delayed_runs(target)):
        told += f"; {counted(len(waiting), 'run')} will go on when it is unfrozen, or the day is over"
    told += running
    if not (affected or dates & under_way) and (later := _first_start_after(board, target, day)):
        days = target.job.definition.days
        wanted = days.date_of(later)
        told += (
            f", which covers no run; its next run is of {clock(later, days.zone)}, so freeze {wanted:%Y%m%d}"
        )
        offer = Remedy(Verb.FREEZE_TASK, target.name, f"freeze {wanted}", {"run_date": f"{wanted:%Y%m%d}"})
        return target.accept(told, offer=offer)
    return target.accept(told)


def _delayed_runs(target: Target) -> list[Run]:
    def is_delayed(run: Run) -> bool:
        tasks = target.tasks_in(run)
        return not run.tasks or any(task_runs.is_waiting(task) and not task.frozen for task in tasks)

    waiting = (run for run in target.job.open_runs() if task_runs.waits_through_a_freeze(run, target.today))
    return list(filter(is_delayed, waiting))


def _dates_under_way(board: Board, target: Target) -> set[date]:
    """Those of which it has an open run, is going to get one from an open run, or has a trigger still to come."""
    dates = set()
    for job in work.with_what_it_follows(board, target.job):
        for run in job.open_runs():
            if job is target.job and task_runs.waits_through_a_freeze(run, target.today):
                continue
            if work.root_of(board, run).origin is not Origin.BACKFILL:
                dates.add(run.run_date)
        if job.next_at is not None and (first := next(triggers.firings(job, job.cursor), None)):
            dates |= {
                first.run_date + timedelta(days) for days in range((target.today - first.run_date).days)
            }
    return dates


def _show_change(board: Board, task: TaskRun) -> None:
    if task_runs.is_waiting(task):
        task_runs.wait(board, task, task.wait)
    else:
        board.touch(task)


def _first_start_after(board: Board, target: Target, day: date) -> Instant | None:
    """The next trigger that would run it, if none does on this day."""
    days = target.job.definition.days
    since, starts = max(board.now, days.start_of(day) - 1), []
    for job in work.with_what_it_follows(board, target.job):
        if job.definition.schedule and job.next_run_at is not None:
            firing = job.definition.schedule.next_after(since)
            starts.append(max(job.next_run_at, firing.at if firing else 0))
    first = min(starts, default=None)
    return first if first is not None and first >= days.end_of(day) else None


def unfreeze(board: Board, event: Event, target: Target) -> Answer:
    job, cause = target.job, by(event, Action.UNFROZEN)
    day = target.today if target.names_a_run else target.which.run_date or target.today
    if target.member and day in job.flags_of(job.name).frozen:
        raise Refused(f"its whole group is frozen; unfreeze {job.name}, or force {target.name}")
    affected = [task for task in _unfinished(target) if task.frozen]
    # A member that was frozen by itself stays so when its group is unfrozen.
    own = {
        task: None
        for task in affected
        if task.whole.full_name != target.name and day in job.flags_of(task.whole.full_name).frozen
    }
    affected = [task for task in affected if task not in own]
    dates = {day}
    if target.which == CURRENT or target.which.run_date == target.today:
        dates |= _dates_under_way(board, target) | {task.run.run_date for task in affected}
    if dates.isdisjoint(job.flags_of(target.name).frozen) and not affected:
        hint = f"; its member {next(iter(own)).name} is" if own else ""
        raise Refused(f"{target.name} is not frozen{'' if day == target.today else f' on {day}'}{hint}")
    flags = job.edit_flags(target.name)
    flags.frozen = {each: by_whom for each, by_whom in flags.frozen.items() if each not in dates}
    flags.unfrozen = cause if day == target.today else None
    for task in affected:
        task.frozen = None
        if not task_runs.is_waiting(task):
            board.touch(task)
        else:
            is_retry = task.failures and not task.needs_a_force
            board.move(task, State.RESTARTING if is_retry else State.UNFREEZE, cause, task.wait)
    _restate(board, target, affected)
    _restate_delayed(board, job)
    if passed := next((task for task in affected if task.needs_a_force), None):
        told = "unfrozen; its moment came while it was frozen, so it waits to be forced or triggered"
        return target.accept(
            told, offer=Remedy(Verb.FORCE_RUN_TASK, target.name, "start it now", {"run_id": passed.run.id})
        )
    if isinstance(job.notice, EarlierRun) and job.notice.state in HELD:  # the freeze stopped its rerun
        offer = Remedy(Verb.FORCE_RUN_TASK, job.name, "start that run now", {"run_id": job.notice.run_id})
        return target.accept(f"unfrozen; the {describe(job.notice)}, and waits to be forced", offer=offer)
    waiting = _delayed_runs(target) if target.today in dates else []
    return target.accept(
        "unfrozen" + (f"; {counted(len(waiting), 'waiting run')} will go on" if waiting else "")
    )


def _unfinished(target: Target) -> list[TaskRun]:
    if target.names_a_run:
        chosen = [target.run]
    else:
        known = dict.fromkeys((*target.job.open_runs(), target.run, *target.runs_alone()))
        chosen = [run for run in known if run and target.which.run_date in (None, target.today, run.run_date)]
    members = (task for run in chosen for task in target.tasks_in(run))
    return [
        task
        for member in members
        for task in (member, *member.listed())
        if task.state not in FINISHED or task.frozen
    ]


def _restate(board: Board, target: Target, changed: list[TaskRun]) -> None:
    """A closed run that is held shows whether it is still frozen."""
    board.touch_flags(target.job, target.member)
    for run in dict.fromkeys(task.run for task in changed):
        if not run.is_open and run.state in HELD:
            board.move_run(run, *runs.result(run), run.wait)


def _restate_delayed(board: Board, job: JobState) -> None:
    """For when a freeze that only delays may have begun or ended."""
    for task in (task for run in (*job.open_runs(), *job.alone.values()) for task in run.task_runs()):
        is_shown_as_frozen = task.state is State.FREEZE
        is_frozen = bool(task.frozen or task_runs.why_delayed(board, task))
        if task_runs.is_waiting(task) and is_shown_as_frozen != is_frozen:
            task_runs.wait(board, task, task.wait)
        if isinstance(task.wait, Queued):
            board.slots.look_again((Resource.FREEZE, str(task.id)))


def end_day(board: Board, job: JobState) -> None:
    """Forgets what was only for the days that are over."""
    today, job.day_ends_at = board.today(job), None
    for flags in job.flags.values():
        flags.frozen = {day: cause for day, cause in flags.frozen.items() if day >= today - _DATES_KEPT}
        flags.unfrozen = None
        # A run of yesterday's date can still open, as after midnight or behind a late upstream.
        flags.bypasses = tuple(
            each for each in flags.bypasses if (each.run_date or today) >= today - upstreams.DAY_SLACK
        )
    if job.flags:
        _restate_delayed(board, job)
    board.touch_flags(job)
