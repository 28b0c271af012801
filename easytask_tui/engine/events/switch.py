"""DISABLE_TASK and ENABLE_TASK. They outrank the file's `active` until that changes."""

from easytask_tui.definitions.states import State
from easytask_tui.engine.events.target import Target
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Event
from easytask_tui.engine.rules import lifecycle, members, triggering, upstream


def disable(board: Board, event: Event, target: Target) -> Answer:
    job, flags = target.job, target.job.edit_flags(target.name)
    flags.disabled, flags.enabled = event.signed("disabled"), False
    board.touch_flags(job, target.member)
    if target.member:
        _restate_member(board, target, State.ACTIVE)
        return target.accept("disabled; it is skipped in its group's runs until it is enabled")
    triggering.arm(board, job)
    lifecycle.cancel_unstarted(board, job, flags.disabled)
    for dependent in board.dependents.get(job.name, ()):
        for run in list(dependent.waiting):
            upstream.pair_again(board, run)
    return target.accept(
        "disabled until it is enabled" + ("; the run at work goes on" if job.working else "")
    )


def enable(board: Board, event: Event, target: Target) -> Answer:
    job, flags = target.job, target.job.edit_flags(target.name)
    was_off = job.why_disabled()
    flags.disabled, flags.enabled = None, True
    board.touch_flags(job, target.member)
    if target.member:
        _restate_member(board, target, State.PASSIVE)
        return target.accept(f"enabled; {job.name} itself is still disabled" if was_off else "enabled")
    if was_off:
        triggering.restart_schedule(board, job)
    return target.accept("enabled" if was_off else "it was not disabled")


def _restate_member(board: Board, target: Target, if_in: State) -> None:
    for run in target.job.open_runs():
        for task in target.tasks_in(run):
            if task.state is if_in:
                members.wait(board, task, "waits for its turn")
                if progress := board.progress.get(run):
                    progress.look_again(task)
