"""Events on one item of a member with `for_each`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from easytask_tui.definitions.names import item_meant
from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.events import force, note, repeat_options, rerun
from easytask_tui.engine.events.target import Target, by, run_name
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Cause
from easytask_tui.engine.model.events import CURRENT, Answer, Event, Force, ModifyStatus, Refused, Rerun, Verb
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.waits import MEMBER, ForMember
from easytask_tui.engine.rules import attempts, durations, items, repeats, runs, task_runs


def on_item(board: Board, event: Event, target: Target) -> Answer:
    if event.verb not in _EVENTS or _is_for_a_member(event):
        raise Refused(f"{target.name} is one item; send that to its member, {target.of_member().name}")
    lone = target.job.alone.get(target.member or "") if target.which == CURRENT else None
    run = lone or target.existing_run()
    listed = {item.item or "": item for member in target.tasks_in(run) for item in member.listed()}
    if (item := listed.get(item_meant(target.item or "", listed))) is None:
        raise Refused(f"{target.name} is not an item of the {run_name(run)}")
    return target.accept(_EVENTS[event.verb](board, event, replace(target, run=run), item), run)


def _is_for_a_member(event: Event) -> bool:
    return (isinstance(event, Force) and event.alone) or (
        isinstance(event, Rerun) and (event.is_for_many or event.latest_definition or bool(event.parallel))
    )


def _run_again(board: Board, event: Force | Rerun, target: Target, item: TaskRun) -> str:
    member, is_forced = item.whole, isinstance(event, Force)
    if item.state in LIVE:
        raise Refused(f"{target.name} is already running")
    repeat_options.refuse(board, event, [item.run], [member.name], None if member.stale else item.item)
    if not board.whole_definition_of(member).repeatable:
        event = replace(event, repeat=[*event.repeat, item.full_name])  # its other items do not stop it
    if member.state in LIVE:
        gives_params = isinstance(event, Force) and event.params
        needs_a_new_approval = member.approved and item.state in FINISHED
        if member.stopping or gives_params or needs_a_new_approval:
            raise Refused(f"{member.full_name} is still running; let it end first")
        item.forced = is_forced
        repeats.note_permits(board, item.run, by(event, Action.RERUN))
        items.start(board, item, by(event, Action.FORCED if is_forced else Action.RERUN))
        followed = ""
        if isinstance(event, Rerun) and event.downstream:
            followed = rerun.follow(board, [item.run], by(event, Action.RERUN))
        return f"started it again, in the {run_name(item.run)}" + (f"; {followed}" if followed else "")

    chosen = [item, *(each for each in member.listed() if isinstance(each.wait, ForMember))]
    if isinstance(event, Rerun):
        answer = rerun.rerun(board, event, target.of_member())
    elif member.run.is_alone:
        answer = rerun.rerun(
            board,
            Rerun(actor=event.actor, note=event.note, rights=event.rights, repeat=event.repeat),
            target.of_member(),
        )
    else:
        answer = force.force(board, event, target.of_member())
    if not item.is_listed:
        return f"{answer.reason}; every item runs, as the input of {member.name} was replaced"
    for each in chosen:
        board.move(each, each.state, each.cause, MEMBER)
    return f"{answer.reason}; its other items stay as they are"


def _terminate(board: Board, event: Event, target: Target, item: TaskRun) -> str:
    if item.state in FINISHED:
        raise Refused(f"{target.name} has ended")
    cause = by(event, Action.TERMINATED)
    if item.state in LIVE:
        attempts.stop(board, item, cause)
        return f"stopping it, in the {run_name(item.run)}"
    _set_result(board, item, State.TERMINATED, cause)
    return f"cancelled it, in the {run_name(item.run)}"


def _mark(board: Board, event: ModifyStatus, target: Target, item: TaskRun) -> str:
    if event.status not in (State.SUCCESS, State.FAILED, State.SKIPPED):
        raise Refused("the status of an item must be SUCCESS, FAILED or SKIPPED; to run it again, rerun it")
    assert event.status
    cause = by(event, Action.MARKED, event.status)
    rerun.make_way(board, [item], cause, settling=True)
    _set_result(board, item, event.status, cause)
    return f"marked {event.status.name} in the {run_name(item.run)}"


def _set_result(board: Board, item: TaskRun, state: State, cause: Cause) -> None:
    """A member that has ended follows its items again."""
    member = item.whole
    if member.started_at is None:
        raise Refused(f"{member.full_name} is to run again; send that to the member")
    is_a_change = item.state is not state
    durations.forget(item)
    task_runs.finish(board, item, state, cause)
    if member.state not in LIVE and all(each.state in FINISHED for each in member.listed()):
        member.is_repeat = not is_a_change
        runs.reopen(board, member.run)
        items.conclude(board, member)


def _note(board: Board, event: Event, target: Target, item: TaskRun) -> str:
    item.note = note.words_of(event)
    board.touch(item)
    return f"noted on the {run_name(item.run)}"


_EVENTS: dict[Verb, Callable[[Board, Any, Target, TaskRun], str]] = {
    Verb.FORCE_RUN_TASK: _run_again,
    Verb.RERUN_TASK: _run_again,
    Verb.TERMINATE_TASK: _terminate,
    Verb.MODIFY_TASK_STATUS: _mark,
    Verb.NOTE: _note,
}
