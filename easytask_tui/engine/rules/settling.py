"""Working through the board's notes until none is left. The order of the steps is a rule in itself."""

from typing import TypeVar

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import (
    attempts,
    followers,
    items,
    past,
    reruns,
    reviewing,
    runs,
    starting,
    task_runs,
    triggers,
    upstreams,
)

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


def settle(board: Board) -> None:
    """A run gets its result before other groups look at it. All runs that can be admitted are, before any
    gets a turn. Tasks start last, when nothing can still stop them.
    """
    while True:
        if board.to_announce:
            for run in _take(board.to_announce):
                _announce(board, run)
        elif board.to_admit:
            for run in _take(board.to_admit):
                upstreams.admit(board, run)
        elif board.turns_to_give:
            for job in _take(board.turns_to_give):
                runs.give_turn(board, job)
        elif board.to_gather:
            for task in _take(board.to_gather):
                items.gather(board, task)
        elif board.to_advance:
            for run in _take(board.to_advance):
                if runs.advance(board, run) and not reruns.start_postponed(board, run):
                    runs.conclude(board, run)
        elif board.to_revisit:
            upstreams.revisit(board, _take(board.to_revisit))
        elif board.to_pair:
            for run, name in _take(board.to_pair):
                upstreams.pair_again(board, run, name)
        elif board.sensors_to_check:
            for task, changed in _take(board.sensors_to_check).items():
                attempts.check_sensor(board, task, changed)
        elif not (board.slots.may_have_a_turn and starting.start_next(board)):
            break
    for node in _take(board.to_review) if board.to_review else ():
        reviewing.review(board, node)
    for run in _take(board.staleness_to_review) if board.staleness_to_review else ():
        reviewing.review_staleness(board, run)


def _take(notes: dict[_Key, _Value]) -> dict[_Key, _Value]:
    taken = notes.copy()
    notes.clear()
    return taken


def _announce(board: Board, run: Run) -> None:
    followers.announce(board, run)
    upstreams.announce(board, run)
    for task in past.released_by(board, run):
        runs.reopen(board, task.run)
        task_runs.clear(board, task, None)
    job = board.job_of(run)
    if job.definition.catchup == "all" and board.policy.only is None and triggers.is_behind(board, job):
        triggers.fire(board, job)
