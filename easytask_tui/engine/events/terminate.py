"""TERMINATE_TASK: stop what is running, and cancel what is waiting."""

from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.events.target import Target, reopen
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Event, Refused
from easytask_tui.engine.model.runs import Origin, Phase, Run, TaskRun
from easytask_tui.engine.rules import endings, lifecycle, members


def terminate(board: Board, event: Event, target: Target) -> Answer:
    runs = [run for run in _runs_meant(event, target) if _has_anything_left(target, run)]
    if not runs:
        raise Refused(f"nothing of {target.name} is running or waiting")
    reason, running, waiting, spared = event.signed("terminated"), 0, 0, []
    for run in runs:
        tasks = [task for task in target.tasks_in(run) if task.state not in FINISHED]
        whole = target.member is None and run.origin is not Origin.ALONE
        teardowns = _teardowns_to_spare(target, run, tasks) if whole else []
        if run.origin is not Origin.ALONE and target.job.working is None and (teardowns or not whole):
            reopen(board, run)
        for task in tasks:
            if task in teardowns:
                spared.append(task.name)
            elif task.state in LIVE:
                endings.stop(board, task, reason)
                running += 1
            else:
                members.finish(board, task, State.TERMINATED, reason)
                waiting += 1
        if whole:
            _end(board, run, reason)
    told = [
        f"stopping {counted(running, 'running task')}" if running else "",
        f"cancelled {counted(waiting, 'waiting task')}" if waiting else "",
        f"cancelled {counted(queued, 'run')} of its backfill"
        if (queued := sum(not run.tasks for run in runs))
        else "",
        f"spared the teardown {some(spared)}, which a second terminate would stop" if spared else "",
    ]
    return target.accept("; ".join(filter(None, told)) or "cancelled its waiting run", runs[-1])


def _runs_meant(event: Event, target: Target) -> list[Run]:
    if event.run_date:
        return [target.run] if target.run else []
    alone = [run for run in target.runs_alone() if run.phase is not Phase.CLOSED]
    if target.member:
        # With a member running alone, that is what the operator sees and means.
        return alone or ([target.run] if target.run else [])
    # The rest of a backfill goes first, and from its end, so that none of it gets a turn on the way out.
    queued = [run for run in reversed(target.job.waiting) if run.origin is Origin.BACKFILL]
    return list(dict.fromkeys(filter(None, [*alone, *queued, target.run])))


def _has_anything_left(target: Target, run: Run) -> bool:
    if target.member is None and run.phase is not Phase.CLOSED:
        return True
    return any(task.state not in FINISHED for task in target.tasks_in(run))


def _teardowns_to_spare(target: Target, run: Run, tasks: list[TaskRun]) -> list[TaskRun]:
    """Stopping a teardown half-way would leave things down, so it takes asking twice."""
    can_go_on = run.admitted and run.started_at is not None and target.job.working in (None, run)
    if not can_go_on or (run.terminated and not any(task.stopping for task in tasks)):
        return []
    return [task for task in tasks if run.job.tasks[task.name].teardown_of]


def _end(board: Board, run: Run, reason: str) -> None:
    run.terminated, run.provisional = reason, False
    if run.phase is Phase.WORKING:
        board.move_run(run, run.state, f"stopping: {reason}")
        board.unsettled[run] = None
    else:
        lifecycle.close(board, run, State.TERMINATED, reason)
