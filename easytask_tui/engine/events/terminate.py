"""TERMINATE_TASK: stop what is running, and cancel what is waiting."""

from easytask_tui.definitions.states import FINISHED
from easytask_tui.engine.events.target import Target, by, run_name, runs_to_stop
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action
from easytask_tui.engine.model.events import Answer, Event, Refused
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.engine.rules import stopping


def terminate(board: Board, event: Event, target: Target) -> Answer:
    meant = [run for run in runs_to_stop(target) if _has_anything_left(target, run)]
    if not meant and target.names_a_run:
        run = target.existing_run()
        member = f"{target.name} in " if target.member else ""
        raise Refused(f"{member}the {run_name(run)} has ended")
    if not meant:
        raise Refused(f"nothing of {target.name} is running or waiting")
    cause = by(event, Action.TERMINATED)
    stopped = [
        stopping.stop(
            board, run, target.tasks_in(run), cause, whole=target.member is None and not run.is_alone
        )
        for run in meant
    ]
    running, waiting = sum(len(each.running) for each in stopped), sum(len(each.waiting) for each in stopped)
    spared = [task.name for each in stopped for task in each.spared]
    queued = sum(not run.tasks for run in meant)
    where = "of its backfill" if any(run.origin is Origin.BACKFILL for run in meant) else "in its queue"
    told = [
        f"stopping {counted(running, 'running task')}" if running else "",
        f"cancelled {counted(waiting, 'waiting task')}" if waiting else "",
        f"cancelled {counted(queued, 'run')} {where}" if queued else "",
        f"spared the teardown {some(spared)}, which a second terminate would stop" if spared else "",
    ]
    said = "; ".join(filter(None, told)) or "cancelled its waiting run"
    return target.accept(f"{said}, in the {run_name(meant[-1])}" if meant[-1].tasks else said, meant[-1])


def _has_anything_left(target: Target, run: Run) -> bool:
    if target.member is None and run.is_open:
        return True
    return any(task.state not in FINISHED for task in target.tasks_in(run))
