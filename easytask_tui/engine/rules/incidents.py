"""Who is told of what, and when. Alerts come from problems, except those that `alert_on` asks for."""

from dataclasses import replace

from easytask_tui.config.validation.alerts import Alert
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, Replaced
from easytask_tui.engine.model.changes import Incident, ProblemNews
from easytask_tui.engine.model.problems import Problem, ProblemKind
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.rules import call_lookup
from easytask_tui.engine.rules.work import time_of
from easytask_tui.schedule.series import DAY


def of_task(board: Board, task: TaskRun) -> None:
    """Alerts for a task's own result that opens no problem."""
    if task.item is not None:  # its member sends one alert for all items
        return
    run, own = task.run, board.definition_of(task).alert
    if task.counts_as is State.SUCCESS:
        alert = _alert_of(board, run.job.name) if run.job.kind == "task" else own
        if alert:
            _send(board, Incident(_on("success", alert), task.state.name, task.cause, run, task))
    elif task.state in (State.FAILED, State.REJECTED) and run.job.success_when and not run.is_of_one_task:
        # Only the group's result says whether it matters, but the member may have an alert of its own.
        _send(board, Incident(_on("failure", own), task.state.name, task.cause, run, task))


def of_group(board: Board, run: Run) -> None:
    if run.state is State.SUCCESS:
        routes = _on("success", _alert_of(board, run.job.name))
        _send(board, Incident(routes, run.state.name, run.cause, run, None))


def announce(board: Board, task: TaskRun, status: str, cause: Cause | None) -> None:
    """One message, to those who would hear of its failure."""
    _send(board, Incident(_failure_routes(board, task.run.job.name, task), status, cause, task.run, task))


def of_problem(board: Board, problem: Problem, node: Run | TaskRun | None = None) -> None:
    """Tells of an open problem if that is due: at once, after `remind_every`, and then at doubling intervals."""
    if (due := problem.next_message_at) is not None and due > board.now:
        return remind_later(board, problem)
    every = board.policy.remind_every
    problem.pause = max(every, min(2 * problem.pause, DAY))
    problem.told_at, problem.messages = board.now, problem.messages + 1
    board.changes.problems[problem.id] = problem
    node = node or _node_of(board, problem)
    if routes := _routes_of(board, problem, node):
        if node is None or problem.kind is ProblemKind.UNREACHABLE:
            board.changes.news.append(ProblemNews(routes, problem, is_resolved=False))
        else:
            run, task = (node.run, node) if isinstance(node, TaskRun) else (node, None)
            _send(board, Incident(routes, status_of(problem), problem.latest.cause, run, task, problem))
    return remind_later(board, problem)


def remind_later(board: Board, problem: Problem) -> None:
    if (due := problem.next_message_at) is not None and board.reminders.get(problem.id) != due:
        board.reminders[problem.id] = due
        board.timers.add(due, Due.REMINDER, problem)


def of_resolved(board: Board, problem: Problem) -> None:
    if problem.messages and (routes := _routes_of(board, problem, _node_of(board, problem))):
        recipients = (replace(route, subject=None, body=None) for route in routes)
        board.changes.news.append(ProblemNews(tuple(dict.fromkeys(recipients)), problem, is_resolved=True))


def status_of(problem: Problem) -> str:
    if problem.kind is ProblemKind.LOST:
        return State.FAILED.name
    return "REPLACED" if isinstance(problem.latest.cause, Replaced) else problem.kind.name


def _node_of(board: Board, problem: Problem) -> Run | TaskRun | None:
    run = board.history.get(problem.latest.run_id or None)
    if run is None or run.job.name != problem.job:
        return None
    return run.tasks.get(problem.latest.member or "", run)


def _routes_of(board: Board, problem: Problem, node: Run | TaskRun | None) -> Alert:
    routes = _failure_routes(board, problem.job, node if isinstance(node, TaskRun) else None)
    run = node.run if isinstance(node, TaskRun) else node
    callers = call_lookup.steps_above(board, run) if run else ()
    for step in callers:
        told = {route.recipient for route in routes}  # the failure of a call is also its caller's
        routes += tuple(
            each for each in _failure_routes(board, step.run.job.name, step) if each.recipient not in told
        )
    if problem.kind is not ProblemKind.ALERT:
        return routes
    others = (route for route in routes if route.notifier != problem.name)
    return tuple(route for route in others if not board.problems.get(ProblemKind.ALERT, route.notifier))


def _failure_routes(board: Board, job: str | None, task: TaskRun | None) -> Alert:
    own = board.definition_of(task).alert if task else None
    if task is None or own is None:
        return _on("failure", _alert_of(board, job))
    routes = _on("failure", own)
    told = {route.recipient for route in routes}
    of_group = _on("failure", board.job_of(task.run).definition.alert) if own else ()
    return routes + tuple(route for route in of_group if route.recipient not in told)


def _alert_of(board: Board, job: str | None) -> Alert:
    alert = board.jobs[job].definition.alert if job in board.jobs else None
    return board.policy.alert if alert is None else alert


def _on(occasion: str, alert: Alert | None) -> Alert:
    """The same words go to the same recipient once."""
    chosen = (replace(route, on=frozenset({occasion})) for route in alert or () if occasion in route.on)
    return tuple(dict.fromkeys(chosen))


def _send(board: Board, incident: Incident) -> None:
    if incident.routes:
        board.changes.incidents.append(incident._replace(time=time_of(board, incident.run)))
