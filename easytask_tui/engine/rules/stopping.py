"""Stopping what is running in a run, and cancelling what is waiting."""

from typing import NamedTuple

from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, GroupTimedOut, InProgress
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.rules import attempts, dropping, durations, runs, task_runs


class Stopped(NamedTuple):
    running: list[TaskRun]
    waiting: list[TaskRun]
    spared: list[TaskRun]


def stop(board: Board, run: Run, chosen: list[TaskRun], cause: Cause, *, whole: bool) -> Stopped:
    tasks = [task for task in chosen if task.state not in FINISHED]
    found = Stopped([], [], _teardowns_to_spare(run, tasks) if whole else [])
    if not run.is_open and (found.spared or not whole):
        runs.reopen(board, run)
    for task in (task for task in tasks if task not in found.spared):
        if task.state in LIVE:
            attempts.stop(board, task, cause)
            found.running.append(task)
        else:
            task_runs.finish(board, task, State.TERMINATED, cause)
            found.waiting.append(task)
    if whole:
        _end(board, run, cause)
    return found


def time_out(board: Board, run: Run) -> None:
    """A group's `max_run_time` stops its run as an operator would, sparing its teardowns."""
    limit = board.job_of(run).definition.max_run_time
    if not limit or run.terminated or not durations.has_run_for(board, run, limit):
        return
    cause = GroupTimedOut(limit)
    for task in [task for task in run.tasks.values() if not task.definition.teardown_of]:
        if task.state in LIVE:
            if not task.stopping:
                attempts.stop(board, task, cause)
        elif task.state not in FINISHED:
            task_runs.finish(board, task, State.TERMINATED, cause)
    _end(board, run, cause)


def _teardowns_to_spare(run: Run, tasks: list[TaskRun]) -> list[TaskRun]:
    """Stopping a teardown half-way could leave a system down, so it takes a second terminate."""
    can_go_on = run.is_admitted and run.started_at is not None
    if not can_go_on or (run.terminated and not any(task.stopping for task in tasks)):
        return []
    return [task for task in tasks if run.job.tasks[task.name].teardown_of]


def _end(board: Board, run: Run, cause: Cause) -> None:
    run.terminated = cause
    if run.has_turn or (run.is_admitted and any(map(task_runs.is_waiting, run.tasks.values()))):
        board.move_run(run, run.state, InProgress(stopping=cause))
        board.to_advance[run] = None
    else:
        dropping.drop(board, run, cause, State.TERMINATED)
