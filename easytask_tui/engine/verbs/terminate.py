"""TERMINATE_TASK: stop what is running, and cancel what is waiting."""

from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine import launching, lifecycle, members
from easytask_tui.engine.board import Board
from easytask_tui.engine.events import Answer, Event, Refused
from easytask_tui.engine.runs import Origin, Phase, Run
from easytask_tui.engine.verbs.target import Target, reopen
from easytask_tui.engine.wording import counted


def terminate(board: Board, event: Event, target: Target) -> Answer:
    alone = [run for run in target.runs_alone() if run.phase is not Phase.CLOSED and not event.run_date]
    # With a member running alone, that is what the operator sees and means.
    runs = alone if alone and target.member else [*alone, *filter(None, [target.run])]
    tasks = [task for run in runs for task in target.tasks_in(run) if task.state not in FINISHED]
    whole = [run for run in runs if target.member is None and run.origin is not Origin.ALONE]
    if not tasks and all(run.phase is Phase.CLOSED for run in whole):
        raise Refused(f"nothing of {target.name} is running or waiting")

    reason = event.signed("terminated")
    running = sum(task.state in LIVE for task in tasks)
    for run in dict.fromkeys(task.run for task in tasks):
        if run not in whole and run.origin is not Origin.ALONE and target.job.working is None:
            reopen(board, run)
    for task in tasks:
        if task.state in LIVE:
            launching.stop(board, task, reason)
        else:
            members.finish(board, task, State.TERMINATED, reason)
    for run in whole:
        _end(board, run, reason)
    return target.accept(_account(running, len(tasks) - running), runs[-1])


def _end(board: Board, run: Run, reason: str) -> None:
    run.terminated, run.provisional = reason, False
    if run.phase is Phase.WORKING:
        board.move_run(run, run.state, f"stopping: {reason}")
        board.unsettled[run] = None
    else:
        lifecycle.close(board, run, State.TERMINATED, reason)


def _account(running: int, waiting: int) -> str:
    stopping = f"stopping {counted(running, 'running task')}" if running else ""
    cancelled = f"cancelled {counted(waiting, 'waiting task')}" if waiting else ""
    return ", and ".join(filter(None, [stopping, cancelled])) or "cancelled its waiting run"
