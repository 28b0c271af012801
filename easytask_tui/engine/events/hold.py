"""HOLD and RELEASE: on a target, a host or everything."""

from easytask_tui.definitions.names import split_item
from easytask_tui.engine.events import permission
from easytask_tui.engine.explain.phrases import clock, some
from easytask_tui.engine.explain.wording import signed
from easytask_tui.engine.model import holds
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, PutOnHold, Refused, Release
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.rules import active_holds


def hold(board: Board, event: PutOnHold) -> Answer:
    scope, zone = _scope(board, event), board.policy.zone
    if event.until is not None and event.until <= board.now:
        raise Refused(f"{clock(event.until, zone)} has already passed")
    if event.until is not None and event.since and event.until <= event.since:
        raise Refused(f"it would end at {clock(event.until, zone)}, before it begins")
    times = "".join(
        f" {word} {clock(at, zone)}" for word, at in (("from", event.since), ("until", event.until)) if at
    )
    reason = signed(f"held{'' if event.target else f' ({scope})'}{times}", event.actor, event.note)
    active_holds.put(board, Hold(scope, reason, event.until, event.since or 0))
    told = f"{event.target or scope} is held{times}; what is running goes on"
    return Answer(accepted=True, reason=told, target=event.target)


def release(board: Board, event: Release) -> Answer:
    """One hold of each scope, so that lifting one's own does not end a maintenance window too."""
    scope = _scope(board, event)
    # Lifting a hold on everything leaves those that were set for reasons of their own.
    scopes = list(board.holds) if scope == holds.ALL and board.holds and scope not in board.holds else [scope]
    if not (lifted := [each for scope in scopes for each in active_holds.of_scope(board, scope)[:1]]):
        others = f"; there are holds on {some(board.holds)}" if board.holds else ""
        windows = {each.scope: None for each in board.holds_set.values() if each.since > board.now}
        others += (
            f"; a window is set on {some(windows)}, which only its own release cancels" if windows else ""
        )
        raise Refused(f"there is no hold on {event.target or scope}{others}")
    for each in lifted:
        active_holds.lift(board, each)
    told = f"released {some(scopes)}" if lifted[0].since <= board.now else f"cancelled: {lifted[0].reason}"
    told += f"; still held: {some(board.holds)}" if board.holds else ""
    ahead = [
        each.reason
        for scope in scopes
        for each in active_holds.of_scope(board, scope)
        if each.since > board.now
    ]
    told += f"; still to be {some(ahead)}" if ahead else ""
    return Answer(accepted=True, reason=told, target=event.target)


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
