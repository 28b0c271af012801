"""FREEZE_TASK and UNFREEZE_TASK.

A freeze is a flag on a date, which the day's end lifts. It is also set on each unfinished task run,
where it stays until an operator lifts it: midnight must not start anything. A freeze of one named run is
set only on its task runs.
"""

from datetime import date

from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.events.target import Target, by, run_name
from easytask_tui.engine.explain.phrases import clock
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, EarlierRun
from easytask_tui.engine.model.events import Answer, Event, Refused, Remedy, Verb
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import HELD, Phase, TaskRun
from easytask_tui.engine.rules import runs, task_runs, upstreams
from easytask_tui.schedule.days import Instant


def freeze(board: Board, event: Event, target: Target) -> Answer:
    day, cause = target.which.run_date or target.today, by(event, Action.FROZEN)
    if target.names_a_run:
        run = target.existing_run()
        if not run.tasks and run.phase is not Phase.CLOSED:
            runs.populate(board, run, run.cause)
    affected = _unfinished(target)
    if target.names_a_run and not affected:
        raise Refused(f"nothing of {target.name} is waiting in the {run_name(target.existing_run())}")
    if day < target.today and not affected:
        raise Refused(f"{day} is over, and nothing of {target.name} is waiting in a run of that date")
    if day >= target.today and not target.names_a_run:
        flags = target.job.edit_flags(target.name)
        flags.frozen[day], flags.unfrozen = cause, None
    for task in affected:
        task.frozen = cause
        if target.member is None:
            task.run.forced = False  # forcing outranks only a freeze that came before it
            board.touch_run(task.run)
        _show_change(board, task)
    _restate(board, target, affected)
    running = "; what is running goes on" if any(task.state in LIVE for task in affected) else ""
    if target.names_a_run:
        return target.accept(f"frozen in the {run_name(affected[0].run)}{running}", affected[0].run)
    told = ("frozen for the rest of the day" if day == target.today else f"frozen on {day}") + running
    if not affected and (later := _first_start_after(board, target, day)):
        days = target.job.definition.days
        wanted = days.date_of(later)
        told += (
            f", which covers no run; its next run is of {clock(later, days.zone)}, so freeze {wanted:%Y%m%d}"
        )
        offer = Remedy(Verb.FREEZE_TASK, target.name, f"freeze {wanted}", {"run_date": f"{wanted:%Y%m%d}"})
        return target.accept(told, offer=offer)
    return target.accept(told)


def _show_change(board: Board, task: TaskRun) -> None:
    if task.state in LIVE:
        board.touch(task)
    else:
        task_runs.wait(board, task, task.wait)


def _first_start_after(board: Board, target: Target, day: date) -> Instant | None:
    """The next trigger that would run it, if none does on this day."""
    days = target.job.definition.days
    since, triggers = max(board.now, days.start_of(day) - 1), []
    for job in reachable(
        [target.job], lambda each: [board.jobs[name] for name in each.definition.needed if each.is_follower]
    ):
        if job is not target.job and job.working and day == target.today:
            return None  # its end may open a run
        if job.definition.schedule and job.next_run_at is not None:
            firing = job.definition.schedule.next_after(since)
            triggers.append(max(job.next_run_at, firing.at if firing else 0))
    first = min(triggers, default=None)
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
    if day not in job.flags_of(target.name).frozen and not affected:
        hint = f"; its member {next(iter(own)).name} is" if own else ""
        raise Refused(f"{target.name} is not frozen{'' if day == target.today else f' on {day}'}{hint}")
    flags = job.edit_flags(target.name)
    flags.frozen.pop(day, None)
    flags.unfrozen = cause if day == target.today else None
    for task in affected:
        task.frozen = None
        if task.state in LIVE:
            board.touch(task)
        else:
            is_retry = task.failures and not task.needs_a_force
            board.move(task, State.RESTARTING if is_retry else State.UNFREEZE, cause, task.wait)
    _restate(board, target, affected)
    board.slots.look_again()
    if passed := next((task for task in affected if task.needs_a_force), None):
        told = "unfrozen; its moment came while it was frozen, so it waits to be forced or triggered"
        return target.accept(
            told, offer=Remedy(Verb.FORCE_RUN_TASK, target.name, "start it now", {"run_id": passed.run.id})
        )
    if isinstance(job.notice, EarlierRun) and job.notice.state in HELD:  # the freeze stopped its rerun
        offer = Remedy(Verb.FORCE_RUN_TASK, job.name, "start that run now", {"run_id": job.notice.run_id})
        return target.accept(f"unfrozen; the {describe(job.notice)}, and waits to be forced", offer=offer)
    return target.accept("unfrozen")


def _unfinished(target: Target) -> list[TaskRun]:
    if target.names_a_run:
        chosen = [target.run]
    else:
        known = dict.fromkeys((*target.job.open_runs(), target.run, *target.runs_alone()))
        chosen = [run for run in known if run and target.which.run_date in (None, target.today, run.run_date)]
    members = (task for run in chosen for task in target.tasks_in(run))
    return [task for member in members for task in (member, *member.listed()) if task.state not in FINISHED]


def _restate(board: Board, target: Target, changed: list[TaskRun]) -> None:
    """A closed run that is held shows whether it is still frozen."""
    board.touch_flags(target.job, target.member)
    for run in dict.fromkeys(task.run for task in changed):
        if run.phase is Phase.CLOSED and run.state in HELD:
            board.move_run(run, *runs.result(run), run.wait)


def _lift_for_a_file(board: Board, job: JobState, today: date) -> None:
    """The run of a file is never replaced by a later trigger, so it goes on when the frozen day is over."""
    over = [cause for flags in job.flags.values() for day, cause in flags.frozen.items() if day < today]
    for task in (task for run in job.open_runs() if run.file for task in run.tasks.values()) if over else ():
        if task.frozen in over:
            task.frozen = None
            _show_change(board, task)
            board.slots.look_again()


def end_day(board: Board, job: JobState) -> None:
    """Lifts the freezes of the days that are over, and what else was for those days alone."""
    today, job.day_ends_at = board.today(job), None
    _lift_for_a_file(board, job, today)
    for flags in job.flags.values():
        flags.frozen = {day: cause for day, cause in flags.frozen.items() if day >= today}
        flags.unfrozen = None
        # A run of yesterday's date can still open, as after midnight or behind a late upstream.
        flags.bypasses = tuple(
            each for each in flags.bypasses if (each.run_date or today) >= today - upstreams.DAY_SLACK
        )
    if any(today in flags.frozen for flags in job.flags.values()):  # it also holds what waits from before
        for run in job.open_runs():
            board.to_advance[run] = None
            for task in run.tasks.values():
                board.look_again(task)
    board.touch_flags(job)
