"""Working through the board's notes until none is left. The order of the steps is a rule in itself.

A change leaves notes on the board of what it may affect, such as `to_advance`, and `settle` always takes the first
kind of note that has any. So when a group's last member ends, its run is advanced and closes; that is announced, which
opens a follower; and the follower is admitted, gets its turn and starts.
"""

from itertools import count
from typing import TypeVar

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import (
    attempts,
    call_results,
    followers,
    items,
    past,
    problem_rules,
    reruns,
    runs,
    staleness,
    start_queue,
    task_runs,
    triggers,
    upstreams,
)

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_STEPS_AT_LEAST, _STEPS_FOR_EACH_CHANGE = 10_000, 100


class Unsettled(RuntimeError):
    """The rules keep undoing each other, which is a fault in them."""


def settle(board: Board) -> None:
    """Staleness is up to date before any rule reads it. A run gets its result before other groups look at it. All
    runs that can be admitted are, before any gets a turn. Tasks start last, when nothing can still stop them.
    """
    for step in count():
        if step > _STEPS_AT_LEAST:
            _check_progress(board, step)
        if board.to_compare:
            staleness.refresh(board)
        elif board.to_announce:
            for run in _take(board.to_announce):
                _announce(board, run)
        elif board.to_admit:
            for run in _take(board.to_admit):
                upstreams.admit(board, run)
        elif board.turns_to_give:
            for job in _take(board.turns_to_give):
                runs.give_turns(board, job)
        elif board.to_gather:
            for task in _take(board.to_gather):
                items.gather(board, task)
        elif board.to_advance:
            for run in _take(board.to_advance):
                is_done = runs.advance(board, run)
                if not reruns.start_postponed(board, run) and is_done:
                    runs.conclude(board, run)
        elif board.calls_to_stop:
            for task in _take(board.calls_to_stop):
                call_results.pass_on_stop(board, task)
        elif board.calls_to_follow:
            for run in _take(board.calls_to_follow):
                call_results.follow(board, run)
        elif board.to_revisit:
            upstreams.revisit(board, _take(board.to_revisit))
        elif board.to_pair:
            for run, name in _take(board.to_pair):
                upstreams.pair_again(board, run, name)
        elif board.sensors_to_check:
            for task, changed in _take(board.sensors_to_check).items():
                attempts.check_sensor(board, task, changed)
        elif not (board.slots.may_have_a_turn and start_queue.start_next(board)):
            break
    for node in _take(board.to_review):
        problem_rules.review(board, node)
    for run in _take(board.staleness_to_review):
        problem_rules.review_staleness(board, run)
    for task in _take(board.questions_to_review):
        problem_rules.review_question(board, task)


def _check_progress(board: Board, steps: int) -> None:
    changed = len(board.changes.runs) + len(board.changes.task_runs)
    if steps > _STEPS_AT_LEAST + _STEPS_FOR_EACH_CHANGE * changed:
        names = ", ".join(dict.fromkeys(move.name for move in board.moves[-20:]))
        raise Unsettled(f"the rules did not settle in {steps:,} steps; the last to move were: {names}")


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
