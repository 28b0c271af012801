"""Starting the next task run in the queue: the last checks, and what it starts."""

from dataclasses import replace

from easytask_tui.definitions.dating import lacks_a_previous_trigger
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import BeganElsewhere, Cause, FileFate, NoValue, OfFile, Simple
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.slots import MOST_OVERTAKEN, Limit, times_overtaken
from easytask_tui.engine.model.waits import ForHold, ForSlot, Queued, Resource
from easytask_tui.engine.rules import (
    call_starts,
    file_runs,
    incidents,
    items,
    new_attempts,
    parameters,
    places,
    problems,
    published,
    sensors,
    staleness,
    task_runs,
    work,
)
from easytask_tui.engine.rules.limits import limits_on


def start_next(board: Board) -> bool:
    """Deals with the next in the queue, if there is one. One at a time, so that each start sees the last."""
    turn = board.slots.next_turn(lambda task: limits_on(board, task), board.policy.slots_on)
    if turn is None:
        return False
    task, limit = turn
    if limit:
        _keep_waiting(board, task, limit)
    elif not (task_runs.is_stopped_by_a_flag(board, task) or task_runs.asks_for_approval(board, task)):
        if task.state is State.FREEZE or task.state is State.PASSIVE:  # that was lifted while it queued
            task_runs.wait(board, task, task.wait)
        sensors.check_before_the_command(board, task)
        before = task.inputs
        staleness.take_inputs(board, task)
        if task.items and staleness.are_outdated(board, task, before):
            task_runs.unlist(board, task.listed())  # they were made from other input
        _start_or_end(board, task)
        if task.inputs:
            staleness.compare(board, task)
    return True


def _start_or_end(board: Board, task: TaskRun) -> None:
    if task.bypassed:
        task_runs.finish(board, task, State.SUCCESS, task.bypassed)
    elif not board.definition_of(task).has_work:
        task_runs.finish(board, task, State.SUCCESS, task.approved.by if task.approved else None)
    elif fault := _why_it_cannot_start(board, task):
        task_runs.finish(board, task, State.REJECTED, fault)
        incidents.of_task(board, task)
    else:
        _go_ahead(board, task)


def _why_it_cannot_start(board: Board, task: TaskRun) -> Cause | None:
    if not board.fits(task, board.whole_definition_of(task)):
        return Simple.KIND_CHANGED
    if (run := task.run).file and run.outranks_triggers and work.later_delivery(board, run):
        return OfFile(FileFate.REPLACED, run.file.path)
    if fault := parameters.fault(task.run.job, task.run.params):
        return fault
    if lacks_a_previous_trigger(
        board.whole_definition_of(task), work.time_of(board, run), board.job_of(run).definition
    ):
        return Simple.NO_PREVIOUS_TRIGGER
    missing = (source for source, value in published.for_env(board, task).items() if value is None)
    return next((NoValue(name, key, for_env=True) for name, key in missing), None)


def _keep_waiting(board: Board, task: TaskRun, limit: Limit) -> None:
    assert isinstance(task.wait, Queued)
    wait: Queued
    if limit.key[0] is Resource.HOLD:
        wait = ForHold(task.wait.since, board.holds[limit.key[1]].reason)
    elif limit.key[0] is Resource.FREEZE:
        wait = ForHold(task.wait.since, "")
    else:
        amount = max([limit.amount, *(held or 0 for _, held in limit.within)])
        wait = ForSlot(task.wait.since, *limit.key, limit.size, amount, times_overtaken(task))
    if limit.key[0] is Resource.PLACE and not places.waits(task):
        problems.report(
            board, ProblemKind.ELSEWHERE, task, BeganElsewhere(limit.key[1]), name=task.whole.full_name
        )
    if wait != task.wait or limit.key[0] is Resource.FREEZE:
        task_runs.wait(board, task, wait)
    if task.run.file:
        file_runs.note_stopped(board, task, limit)


def _count_overtaking(board: Board, task: TaskRun) -> None:
    for passed in board.slots.overtaken_by(task, lambda each: limits_on(board, each)):
        if isinstance(passed.wait, ForSlot) and passed.wait.overtaken < MOST_OVERTAKEN:
            task_runs.wait(board, passed, replace(passed.wait, overtaken=passed.wait.overtaken + 1))
            if times_overtaken(passed) == MOST_OVERTAKEN:
                board.enqueue(passed)


def _go_ahead(board: Board, task: TaskRun) -> None:
    definition = board.definition_of(task)
    if (source := definition.for_each) is None and task.items:
        task_runs.unlist(board, task.listed())  # a refresh has taken its `for_each` away
    if source is None or task.item is not None or definition.wait_for:
        _count_overtaking(board, task)
        if definition.call:
            return call_starts.start(board, task, definition.call)
        return new_attempts.start_attempt(board, task)
    if items.begin(board, task, published.list_for(board, task, source)):
        new_attempts.show_run_as_running(board, task.run)
    return None
