"""What becomes of a live attempt: news of it, stopping it, and what its end means."""

from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.states import LIVE, State
from easytask_tui.engine.explain.phrases import clock, span
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending, Report, Stop, Unheard
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.runs import Phase, TaskRun
from easytask_tui.engine.rules import incidents, members, sensors
from easytask_tui.engine.rules.launching import which_attempt


def hear(board: Board, report: Report) -> None:
    task = board.live.get(report.key)
    if task is None or task.attempt is None:
        return  # late or repeated
    attempt = board.changes.attempts[report.key] = task.attempt
    match report:
        case Accepted():
            if task.state is State.TRIGGER:
                attempt.host, attempt.worker = report.host, report.worker
                board.move(task, State.STARTED, _while_live(board, task) if attempt.queue else task.reason)
        case Began():
            attempt.started_at, attempt.pid = report.at, report.pid
            if not task.failures:
                task.started_at = report.at
            board.move(task, State.RUNNING, task.reason)
        case Unheard():
            attempt.unheard_since = report.since
            (board.unheard.discard if report.since is None else board.unheard.add)(task)
            board.move(task, task.state, _while_live(board, task))
        case Ended():
            del board.live[report.key]
            board.unheard.discard(task)
            board.slots.give_back(task)
            attempt.finished_at, attempt.ending = report.at, report.how
            attempt.exit_code, attempt.detail = report.exit_code, report.detail
            task.values = dict(report.values)
            _conclude(board, task, report)


def stop(board: Board, task: TaskRun, reason: str) -> None:
    """Asks for a live attempt to be stopped. Its state changes when its processes are gone."""
    assert task.attempt
    asked_before, task.stopping = task.stopping is not None, reason
    if is_sensing(task):
        end_sensor(board, task, Ending.STOPPED)
    elif asked_before and is_unreachable(task):
        give_up_on(board, task, f"{reason}, while its worker was unreachable")
    else:
        board.move(task, task.state, _while_live(board, task))
        board.changes.instructions.append(Stop(task.attempt.key))


def is_unreachable(task: TaskRun) -> bool:
    return task.state in LIVE and task.attempt is not None and task.attempt.unheard_since is not None


def give_up_on(board: Board, task: TaskRun, reason: str) -> None:
    """An operator settles what no one can see. If its worker comes back, it is told to stop it."""
    assert task.attempt
    task.stopping = reason
    hear(board, Ended(task.attempt.key, board.now, Ending.STOPPED, detail="settled by an operator"))


def _while_live(board: Board, task: TaskRun) -> str:
    assert task.attempt
    since, zone = task.attempt.unheard_since, task.run.job.days.zone
    silence = "" if since is None else f"unreachable since {clock(since, zone)}"
    if task.stopping:
        stopping = f"stopping: {task.stopping}"
        return f"{silence}; {stopping}; terminate it again to settle it" if silence else stopping
    usual = sensors.what_it_waits_for(board, task) or which_attempt(task, sensors.definition_of(board, task))
    return _joined(silence, usual)


def is_sensing(task: TaskRun) -> bool:
    return task.state in LIVE and task.wake_at is not None


def end_sensor(board: Board, task: TaskRun, how: Ending) -> None:
    """At once: a sensor changes nothing, so there is no need to wait for its watcher to go."""
    assert task.attempt
    if sensors.expression_of(board, task) is None:
        board.changes.instructions.append(Stop(task.attempt.key))
    hear(board, Ended(task.attempt.key, board.now, how, 0 if how is Ending.EXITED else None))


def check_sensor(board: Board, task: TaskRun) -> None:
    if is_sensing(task) and (condition := sensors.condition_of(board, task)) and condition.truth:
        end_sensor(board, task, Ending.EXITED)


def wake(board: Board, task: TaskRun) -> None:
    if is_sensing(task):
        end_sensor(board, task, Ending.TIMED_OUT)
    else:
        task.wake_at = None
        members.proceed(board, task)


def _conclude(board: Board, task: TaskRun, ended: Ended) -> None:
    definition, sensor = sensors.definition_of(board, task), task.wake_at is not None
    if sensor:
        sensors.unwatch(board, task)
    if task.stopping or ended.how is Ending.STOPPED:
        state, reason = State.TERMINATED, task.stopping or "terminated"
    elif ended.how is Ending.REJECTED:
        state, reason = State.REJECTED, ended.detail
    elif ended.how is Ending.LOST and sensor:
        return _try_again(board, task, board.now, "its watcher was lost, and looking again is harmless")
    elif ended.how in (Ending.LOST, Ending.SPOILED):
        state, reason = State.FAILED, f"lost: {ended.detail}" if ended.how is Ending.LOST else ended.detail
    elif ended.how is Ending.EXITED and ended.exit_code in definition.success_exit_codes:
        code = f"exit {ended.exit_code}" if ended.exit_code else ""
        state, reason = State.SUCCESS, _joined(code, ended.detail, which_attempt(task, definition))
    elif ended.how is Ending.EXITED and ended.exit_code == definition.skip_exit_code:
        state, reason = State.SKIPPED, f"exit {ended.exit_code}, its skip_exit_code"
    else:
        return _fail_or_retry(board, task, definition, ended)
    members.finish(board, task, state, reason, at=ended.at)
    return incidents.of_task(board, task)


def _fail_or_retry(board: Board, task: TaskRun, definition: Task, ended: Ended) -> None:
    may_retry = task.failures < definition.retry_attempts and task.run.phase is not Phase.CLOSED
    if ended.how is not Ending.TIMED_OUT:
        what = f"exit {ended.exit_code}" + (f" ({ended.detail})" if ended.detail else "")
    elif definition.wait_for:
        waited = span(ended.at - (task.started_at or ended.at))
        what = f"gave up after {waited}: it still {sensors.what_it_waits_for(board, task)}"
        if not definition.max_run_time:
            # It makes way for the next trigger, which its own failure handlers must not then displace.
            may_retry, task.run.outranks_triggers = False, True
            board.changes.runs[task.run.id] = task.run
    else:
        what = f"timed out after {span(definition.max_run_time)}" if definition.max_run_time else "timed out"
    reason = _joined(what, which_attempt(task, definition, even_the_first=True))
    if may_retry:
        delay = f"; tries again after {span(definition.retry_delay)}" if definition.retry_delay else ""
        _try_again(board, task, ended.at + definition.retry_delay, reason + delay)
    else:
        members.finish(board, task, State.FAILED, reason, at=ended.at)
        incidents.of_task(board, task)


def _try_again(board: Board, task: TaskRun, moment: float, reason: str) -> None:
    task.failures += 1
    members.sleep_until(board, task, moment, reason)


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))
