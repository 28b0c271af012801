"""TERMINATE_TASK: stop what is running, and cancel what is waiting."""

from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.events.target import Target, by, run_name, runs_to_stop
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Cause, GroupTimedOut, InProgress
from easytask_tui.engine.model.events import Answer, Event, Refused
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.engine.rules import attempts, dropping, durations, runs, task_runs


def terminate(board: Board, event: Event, target: Target) -> Answer:
    meant = [run for run in runs_to_stop(target) if _has_anything_left(target, run)]
    if not meant and target.names_a_run:
        run = target.existing_run()
        raise Refused(f"{f'{target.name} in ' if target.member else ''}the {run_name(run)} has ended")
    if not meant:
        raise Refused(f"nothing of {target.name} is running or waiting")
    cause, running, waiting, spared = by(event, Action.TERMINATED), 0, 0, []
    for run in meant:
        tasks = [task for task in target.tasks_in(run) if task.state not in FINISHED]
        whole = target.member is None and not run.is_alone
        teardowns = _teardowns_to_spare(target, run, tasks) if whole else []
        if not run.is_open and (teardowns or not whole):
            runs.reopen(board, run)
        for task in tasks:
            if task in teardowns:
                spared.append(task.name)
            elif task.state in LIVE:
                attempts.stop(board, task, cause)
                running += 1
            else:
                task_runs.finish(board, task, State.TERMINATED, cause)
                waiting += 1
        if whole:
            _end(board, run, cause)
    where = "of its backfill" if any(run.origin is Origin.BACKFILL for run in meant) else "in its queue"
    told = [
        f"stopping {counted(running, 'running task')}" if running else "",
        f"cancelled {counted(waiting, 'waiting task')}" if waiting else "",
        f"cancelled {counted(queued, 'run')} {where}"
        if (queued := sum(not run.tasks for run in meant))
        else "",
        f"spared the teardown {some(spared)}, which a second terminate would stop" if spared else "",
    ]
    said = "; ".join(filter(None, told)) or "cancelled its waiting run"
    return target.accept(f"{said}, in the {run_name(meant[-1])}" if meant[-1].tasks else said, meant[-1])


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


def _has_anything_left(target: Target, run: Run) -> bool:
    if target.member is None and run.is_open:
        return True
    return any(task.state not in FINISHED for task in target.tasks_in(run))


def _teardowns_to_spare(target: Target, run: Run, tasks: list[TaskRun]) -> list[TaskRun]:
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
