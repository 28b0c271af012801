"""What someone should be told of. One root cause is one incident: what it blocks raises none."""

from easytask_tui.definitions.alerts import Alert, Route
from easytask_tui.definitions.states import State
from easytask_tui.engine.board import Board
from easytask_tui.engine.changes import Incident
from easytask_tui.engine.runs import Run, TaskRun


def of_task(board: Board, task: TaskRun) -> None:
    """For a result that the task came to by itself, not one that an operator set."""
    job = board.job_of(task.run)
    own = job.definition_of(task).alert
    if task.counts_as in (State.FAILED, State.REJECTED):
        if own == () or task.run.job.success_when:  # then only the group's result says whether it matters
            routes = own or ()
        else:
            routes = (*(own or ()), *(job.job.alert or ())) if own else _routes_of(board, task.run)
        _raise(board, "failure", routes, task.run, task.state.name, task.reason, task)
    elif task.state is State.SUCCESS:
        routes = _routes_of(board, task.run) if task.run.job.kind == "task" else own or ()
        _raise(board, "success", routes, task.run, task.state.name, task.reason, task)


def of_group(board: Board, run: Run) -> None:
    if run.state is State.SUCCESS:
        _raise(board, "success", _routes_of(board, run), run, run.state.name, run.reason)
    elif run.state is State.FAILED and run.job.success_when:
        _raise(board, "failure", _routes_of(board, run), run, run.state.name, run.reason)


def of_timing(board: Board, run: Run, status: str, reason: str) -> None:
    """MISSED, OVERLAPPED, REPLACED or LATE."""
    _raise(board, "failure", _routes_of(board, run), run, status, reason)


def _routes_of(board: Board, run: Run) -> Alert:
    alert = board.job_of(run).job.alert
    return board.policy.alert if alert is None else alert


def _raise(
    board: Board, occasion: str, alert: Alert, run: Run, status: str, reason: str, task: TaskRun | None = None
) -> None:
    by_recipient: dict[object, Route] = {}
    for route in alert:
        if occasion in route.on:
            by_recipient.setdefault((route.notifier, route.addresses), route)
    if by_recipient:
        board.changes.incidents.append(Incident(tuple(by_recipient.values()), status, reason, run, task))
