"""What someone should be told of. One root cause is one incident: what it blocks raises none."""

from dataclasses import replace

from easytask_tui.config.validation.alerts import Alert
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, Undone
from easytask_tui.engine.model.changes import Incident
from easytask_tui.engine.model.runs import Run, TaskRun


def of_task(board: Board, task: TaskRun) -> None:
    """For a result that the task came to by itself, not one that an operator set."""
    run, job = task.run, board.job_of(task.run)
    own = job.definition_of(task).alert
    if task.counts_as is State.SUCCESS:
        routes = _on("success", _alert_of(board, run) if run.job.kind == "task" else own)
    elif task.counts_as not in (State.FAILED, State.REJECTED):
        return
    elif own == () or run.job.success_when:  # then only the group's result says whether it matters
        routes = _on("failure", own)
    elif own is None:
        routes = _on("failure", _alert_of(board, run))
    else:
        routes = _on("failure", own)
        told = {route.recipient for route in routes}
        routes += tuple(
            route for route in _on("failure", job.definition.alert) if route.recipient not in told
        )
    _raise(board, Incident(routes, task.state.name, task.cause, run, task))


def of_group(board: Board, run: Run) -> None:
    # No member tells of a failure that `success_when` decides, or that only disabling caused.
    is_untold = run.job.success_when or run.undone is Undone.DISABLED
    if run.state is State.SUCCESS or (run.state is State.FAILED and is_untold):
        routes = _on("success" if run.state is State.SUCCESS else "failure", _alert_of(board, run))
        _raise(board, Incident(routes, run.state.name, run.cause, run, None))


def of_timing(board: Board, run: Run, status: str, cause: Cause | None) -> None:
    """MISSED, OVERLAPPED, REPLACED or LATE."""
    _raise(board, Incident(_on("failure", _alert_of(board, run)), status, cause, run, None))


def _alert_of(board: Board, run: Run) -> Alert:
    alert = board.job_of(run).definition.alert
    return board.policy.alert if alert is None else alert


def _on(occasion: str, alert: Alert | None) -> Alert:
    """The same words go to the same recipient once."""
    chosen = (replace(route, on=frozenset({occasion})) for route in alert or () if occasion in route.on)
    return tuple(dict.fromkeys(chosen))


def _raise(board: Board, incident: Incident) -> None:
    if incident.routes:
        board.changes.incidents.append(incident)
