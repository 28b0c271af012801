"""DISABLE_TASK and ENABLE_TASK. They outrank the file's `active` until that changes."""

from collections.abc import Container

from easytask_tui.definitions.catalogue import Job, expression_in
from easytask_tui.definitions.expression import Expression
from easytask_tui.definitions.states import State
from easytask_tui.engine.events.target import Target, by
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Undone
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.events import Answer, Event, Remedy, Verb
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.engine.rules import loading, task_runs

_SUCCEEDED, _DISABLED = Seen(State.SUCCESS), Seen(State.SKIPPED, undone=Undone.DISABLED)


def disable(board: Board, event: Event, target: Target) -> Answer:
    job, flags = target.job, target.job.edit_flags(target.name)
    flags.disabled, flags.enabled = by(event, Action.DISABLED), False
    if target.member:
        _restate_member(board, target)
        told = "disabled; it is skipped in its group's runs until it is enabled"
    else:
        cancelled = loading.switch_off(board, job, flags.disabled)
        told = "disabled until it is enabled" + ("; the run that is running goes on" if job.working else "")
        told += _about_cancelled(cancelled)
    if blocked := _needing(board, target):
        told += f"; {some(blocked)} will be BLOCKED without it; a bypass would let what follows go"
        offer = Remedy(Verb.BYPASS_TASK, target.name, "bypass it until that is undone", {"always": True})
        return target.accept(told, offer=offer if target.member else None)
    return target.accept(told)


def _about_cancelled(runs: list[Run]) -> str:
    if not runs:
        return ""
    if all(run.origin is Origin.FILE and run.started_at is None for run in runs):
        return f"; cancelled {counted(len(runs), 'queued run')}, whose files fire again when it is enabled"
    dates = some([str(day) for day in sorted({run.run_date for run in runs})])
    return f"; cancelled {counted(len(runs), 'queued run')}, of {dates}, which enabling does not bring back"


def _needing(board: Board, target: Target) -> list[str]:
    """What names it, and would be blocked were everything else to succeed."""
    job, member = target.job.definition, target.member
    named = [
        (job.tasks[name].full_name, job.tasks[name].condition)
        for name in job.dependents.get(member or "", ())
    ]
    needing = [name for name, expression in named if _is_blocked(expression, {member})]
    without = {target.name} if member else {job.name, *(task.full_name for task in job.tasks.values())}
    for dependent in board.dependents.get(job.name, ()):
        needing += (name for name, each in _waits_of(dependent.definition) if _is_blocked(each, without))
    return needing


def _waits_of(job: Job) -> list[tuple[str, Expression | None]]:
    sensed = ((task.full_name, expression_in(task.wait_for)) for task in job.tasks.values())
    return [(job.name, job.dependency), *sensed]


def _is_blocked(expression: Expression | None, disabled: Container[str | None]) -> bool:
    verdict = Condition(expression, lambda name: _DISABLED if name in disabled else _SUCCEEDED).verdict()
    return verdict.state is State.BLOCKED


def enable(board: Board, event: Event, target: Target) -> Answer:
    job, flags = target.job, target.job.edit_flags(target.name)
    was_off = job.why_disabled()
    flags.disabled, flags.enabled = None, True
    if target.member:
        _restate_member(board, target)
        told = f"enabled; {job.name} itself is still disabled" if was_off else "enabled"
        skipped = [
            task
            for task in target.tasks_in(target.run)
            if task.undone is Undone.DISABLED and not task.may_resume
        ]
        if skipped and skipped[0].run.needs_attention:
            offer = Remedy(
                Verb.RERUN_TASK,
                target.name,
                "run it now, with all that follows it",
                {"run_id": skipped[0].id},
            )
            return target.accept(
                f"{told}; its turn in this run has passed, so it runs there only if rerun", offer=offer
            )
        return target.accept(told)
    if was_off:
        loading.switch_on(board, job)
    board.touch_job(job)
    return target.accept("enabled" if was_off else "it is enabled")


def _restate_member(board: Board, target: Target) -> None:
    board.touch_flags(target.job, target.member)
    for run in target.job.open_runs():
        for task in target.tasks_in(run):
            task_runs.restate(board, task)
