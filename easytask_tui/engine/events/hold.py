"""HOLD and RELEASE: on a target, a host or everything."""

from easytask_tui.definitions.names import split_item
from easytask_tui.engine.events import permission
from easytask_tui.engine.explain.phrases import clock, some
from easytask_tui.engine.explain.wording import signed
from easytask_tui.engine.model import holds
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, PutOnHold, Refused, Release
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import Resource


def hold(board: Board, event: PutOnHold) -> Answer:
    scope = _scope(board, event)
    if event.until is not None and event.until <= board.now:
        raise Refused(f"{clock(event.until, board.policy.zone)} has already passed")
    until = "" if event.until is None else f" until {clock(event.until, board.policy.zone)}"
    new = Hold(
        scope,
        signed(f"held{'' if event.target else f' ({scope})'}{until}", event.actor, event.note),
        event.until,
    )
    board.holds[scope] = new
    if new.until is not None:
        board.timers.add(new.until, Due.RELEASE, new)
    _changed(board, scope)
    told = f"{event.target or scope} is held{until}; what is running goes on"
    return Answer(accepted=True, reason=told, target=event.target)


def release(board: Board, event: Release) -> Answer:
    scope = _scope(board, event)
    # Lifting a hold on everything leaves those that were set for reasons of their own.
    lifted = list(board.holds) if scope == holds.ALL and scope not in board.holds else [scope]
    if not lifted or lifted[0] not in board.holds:
        others = f"; there are holds on {some(board.holds)}" if board.holds else ""
        raise Refused(f"there is no hold on {event.target or scope}{others}")
    for each in lifted:
        lift(board, each)
    left = f"; still held: {some(board.holds)}" if board.holds else ""
    return Answer(accepted=True, reason=f"released {some(lifted)}{left}", target=event.target)


def lift(board: Board, scope: str) -> None:
    del board.holds[scope]
    _changed(board, scope)


def _scope(board: Board, event: PutOnHold | Release) -> str:
    if [bool(event.target), bool(event.host), event.all].count(True) != 1:
        raise Refused(f"{event.verb} needs one of a target, a host or all")
    permission.check_job(board, event, event.target)
    if event.target:
        member, item = split_item(event.target)
        if item is not None:
            raise Refused(f"{event.target} is one item; send that to its member, {member}")
        return holds.on_target(event.target)
    if event.host:
        return holds.on_host(holds.HERE if event.host.casefold() in board.policy.own_names else event.host)
    return holds.ALL


def _changed(board: Board, scope: str) -> None:
    board.changes.holds = list(board.holds.values())
    job_name, _, member = (holds.target_of(scope) or "").partition("/")
    board.slots.look_again((Resource.HOLD, scope) if member else None)
    board.slots.look_again_at_pools()  # what is held has no claim on one
    if job := board.jobs.get(job_name):
        board.touch_flags(job, member or None)
    for each in () if job_name else board.jobs.values():  # for the next run that their rows show
        board.rows_to_draw.setdefault(each, set())
