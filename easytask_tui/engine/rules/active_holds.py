"""Which of the holds that are set are in force."""

from math import inf

from easytask_tui.engine.model import holds
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import Resource


def restore(board: Board, hold: Hold) -> None:
    board.holds_set[hold.scope, hold.since] = hold
    if hold.since <= board.now:
        board.holds[hold.scope] = max(hold, board.holds.get(hold.scope, hold), key=_end_of)
    for at in filter(None, (hold.since, hold.until)):
        board.timers.add(at, Due.HOLD, hold)


def put(board: Board, hold: Hold) -> None:
    restore(board, hold)
    review(board, hold.scope)


def lift(board: Board, hold: Hold) -> None:
    del board.holds_set[hold.scope, hold.since]
    review(board, hold.scope)


def of_scope(board: Board, scope: str) -> list[Hold]:
    """One that is no window comes first, and then the earliest."""
    return sorted(
        (each for each in board.holds_set.values() if each.scope == scope), key=lambda each: each.since
    )


def review(board: Board, scope: str) -> None:
    in_force = []
    for hold in of_scope(board, scope):
        if _end_of(hold) <= board.now:
            del board.holds_set[scope, hold.since]
        elif hold.since <= board.now:
            in_force.append(hold)
    if in_force:
        board.holds[scope] = max(in_force, key=_end_of)
    else:
        board.holds.pop(scope, None)
    board.changes.holds = list(board.holds_set.values())
    job_name, _, member = (holds.target_of(scope) or "").partition("/")
    board.slots.look_again((Resource.HOLD, scope) if member else None)
    board.slots.look_again_at_pools()  # what is held has no claim on one
    if job := board.jobs.get(job_name):
        board.touch_flags(job, member or None)
    if not job_name:  # a hold on a host or on everything may change the next run that any row shows
        for each in board.jobs.values():
            board.rows_to_draw.setdefault(each, set())


def _end_of(hold: Hold) -> float:
    return inf if hold.until is None else hold.until
