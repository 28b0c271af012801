"""Events on a job that has several runs at once."""

from collections.abc import Callable
from dataclasses import replace

from easytask_tui.definitions.states import FINISHED
from easytask_tui.engine.events import four_eyes, permission
from easytask_tui.engine.events.target import Target, run_name
from easytask_tui.engine.explain.phrases import counted, file_name
from easytask_tui.engine.explain.wording import assignments
from easytask_tui.engine.model import events
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Event, Refused, Which
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.model.waits import ForApproval

_RUNS_LISTED = 12


def with_its_one_run(board: Board, event: Event, target: Target) -> Target:
    """Refuses an event that could mean several runs that are running."""
    if len(target.job.working) < 2 or target.names_a_run or not _is_for_one_run(event, target):
        return target
    meant = _those_it_fits(event, target, target.job.working)
    if len(meant) > 1:
        if not any(permission.allows(board, event, replace(target, run=run)) for run in meant):
            permission.check(board, event, replace(target, run=meant[0]))
        listed = [f"the {_title(board, run)} (run {run.id})" for run in meant[:_RUNS_LISTED]]
        more = f", and {len(meant) - len(listed):,} more" if len(meant) > len(listed) else ""
        raise Refused(
            f"{len(meant):,} runs of {target.job.name} are running: {', '.join(listed)}{more}; "
            "choose one with --run ID, or give --all-runs"
        )
    return replace(target, run=meant[0]) if meant else target


def on_all_runs(board: Board, event: Event, target: Target, decide: Callable[[Event], Answer]) -> Answer:
    """Every open run. It is refused only if each of them refuses."""
    answers, refusals = [], []
    meant = _those_it_fits(event, target, list(target.job.open_runs()))
    for each in [replace(target, run=run, which=Which(run_id=run.id)) for run in meant] or [target]:
        permission.check(board, event, each)
        four_eyes.check(board, event, each)
    if not _is_for_one_run(event, target) and not isinstance(event, events.Freeze | events.Unfreeze):
        raise Refused("that is not for a run that is open, so leave out --all-runs")
    for run in meant:
        try:
            answers.append(decide(replace(event, which=Which(run_id=run.id))))
        except Refused as refusal:
            refusal.args = (f"the {run_name(run)}: {refusal}",)
            refusals.append(refusal)
    if not answers:
        raise refusals[0] if refusals else Refused(f"{target.name} has no open run that this could act on")
    told = answers[0].reason + (
        f"; the same in {counted(len(answers) - 1, 'other run')}" if answers[1:] else ""
    )
    left = f"; refused in {counted(len(refusals), 'run')}, as in {refusals[0]}" if refusals else ""
    return replace(answers[0], reason=told + left, offer=None)


def _is_for_one_run(event: Event, target: Target) -> bool:
    match event:
        case events.Force():
            return target.member is not None and not event.alone
        case events.Rerun():
            return not event.is_for_many
        case events.BypassStep():
            return not (event.next or event.always or event.undo)
    return isinstance(
        event, events.Terminate | events.ModifyStatus | events.Approve | events.Reject | events.Note
    )


def _those_it_fits(event: Event, target: Target, runs: list[Run]) -> list[Run]:
    def fits(run: Run) -> bool:
        tasks = target.tasks_in(run)
        if target.item is not None:
            tasks = [item for member in tasks for item in member.listed() if item.item == target.item]
        if isinstance(event, events.Approve | events.Reject):
            return any(isinstance(task.wait, ForApproval) for task in tasks)
        if isinstance(event, events.Terminate) and target.member:
            return any(task.state not in FINISHED for task in tasks)
        return bool(tasks) or target.item is None

    found = (run for run in runs if target.which.run_date in (None, run.run_date) and fits(run))
    return sorted(found, key=lambda run: run.order)


def _title(board: Board, run: Run) -> str:
    unusual = {name: value for name, value in run.params.items() if run.job.default_params.get(name) != value}
    details = [file_name(run.file.path) if run.file else "", assignments(unusual, board.policy.not_secret)]
    return " for ".join([run_name(run), *filter(None, details)])
