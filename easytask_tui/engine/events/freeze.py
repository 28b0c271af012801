"""FREEZE_TASK and UNFREEZE_TASK.

A freeze is a flag on a date, which the day's end lifts. It is also pinned on each task run that it
catches, where it stays until an operator lifts it: midnight must not start anything.
"""

from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.events.target import Target
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Event, Refused, Verb
from easytask_tui.engine.model.runs import HELD, Phase, TaskRun
from easytask_tui.engine.rules import lifecycle, members


def freeze(board: Board, event: Event, target: Target) -> Answer:
    day, reason = event.run_date or target.today, event.signed("frozen")
    caught = _unfinished(event, target)
    if day < target.today and not caught:
        raise Refused(f"{day} is over, and nothing of {target.name} is waiting in a run of that date")
    if day >= target.today:
        flags = target.job.edit_flags(target.name)
        flags.frozen[day], flags.unfrozen = reason, None
    for task in caught:
        task.frozen = reason
        if target.member is None:
            task.run.forced = False  # forcing outranks only a freeze that came before it
            board.changes.runs[task.run.id] = task.run
        if task.state in LIVE:
            board.touch(task)
        else:
            members.wait(board, task, reason)
    _restate(board, target, caught)
    running = "; what is running goes on" if any(task.state in LIVE for task in caught) else ""
    return target.accept(
        ("frozen for the rest of the day" if day == target.today else f"frozen on {day}") + running
    )


def unfreeze(board: Board, event: Event, target: Target) -> Answer:
    job, day, reason = target.job, event.run_date or target.today, event.signed("unfrozen")
    if target.member and day in job.flags_of(job.name).frozen:
        raise Refused(f"its whole group is frozen; unfreeze {job.name}, or force {target.name}")
    caught = [task for task in _unfinished(event, target) if task.frozen]
    # A member that was frozen by itself stays so when its group is unfrozen.
    own = [
        task
        for task in caught
        if task.full_name != target.name and day in job.flags_of(task.full_name).frozen
    ]
    caught = [task for task in caught if task not in own] if own else caught
    if day not in job.flags_of(target.name).frozen and not caught:
        hint = f"; its member {own[0].name} is" if own else ""
        raise Refused(f"{target.name} is not frozen{'' if day == target.today else f' on {day}'}{hint}")
    flags = job.edit_flags(target.name)
    flags.frozen.pop(day, None)
    flags.unfrozen = reason if day == target.today else None
    for task in caught:
        task.frozen = None
        if task.state in LIVE:
            board.touch(task)
        elif task.held_back:
            board.move(task, State.UNFREEZE, f"{reason}; its moment has passed, so it runs only if forced")
        else:
            board.move(task, State.RESTARTING if task.failures else State.UNFREEZE, reason)
    _restate(board, target, caught)
    if any(task.held_back for task in caught):
        told = "unfrozen; its moment came while it was frozen, so it waits to be forced or triggered"
        return target.accept(told, offer=Verb.FORCE_RUN_TASK)
    return target.accept("unfrozen")


def _unfinished(event: Event, target: Target) -> list[TaskRun]:
    job = target.job
    runs = dict.fromkeys((*job.open_runs(), target.run, *target.runs_alone()))
    chosen = (run for run in runs if run and event.run_date in (None, target.today, run.run_date))
    return [task for run in chosen for task in target.tasks_in(run) if task.state not in FINISHED]


def _restate(board: Board, target: Target, changed: list[TaskRun]) -> None:
    """A closed run that is held shows whether it is still frozen."""
    board.touch_flags(target.job, target.member)
    for run in dict.fromkeys(task.run for task in changed):
        if run.phase is Phase.CLOSED and run.state in HELD:
            board.move_run(run, *lifecycle.result(run))
