"""A live attempt: reports about it, stopping it, and checking it if it is a sensor."""

from easytask_tui.definitions.states import LIVE, State
from easytask_tui.engine.model.attempts import (
    Accepted,
    Began,
    Ended,
    Ending,
    Report,
    Stop,
    Unheard,
    WaitsForDisk,
)
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import (
    Cause,
    Expired,
    InProgress,
    SettledUnseen,
    Simple,
    TimedOut,
    Unreachable,
)
from easytask_tui.engine.model.conditions import GO
from easytask_tui.engine.model.holds import HERE
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.waits import ForApproval, ForCall, ForItems, ForTasks, ForTime
from easytask_tui.engine.rules import (
    before_loading,
    durations,
    endings,
    incidents,
    problems,
    sensors,
    staleness,
    task_runs,
)
from easytask_tui.schedule.days import Instant


def apply_report(board: Board, report: Report) -> None:
    task = board.live.get(report.key)
    if task is None or task.attempt is None:
        return  # late or repeated
    attempt = board.changes.attempts[report.key] = task.attempt
    match report:
        case Accepted():
            if task.state is State.TRIGGER:
                attempt.host, attempt.worker = report.host, report.worker
                show(board, task, State.STARTED)
        case Began():
            attempt.started_at, attempt.pid = report.at, report.pid
            if not task.failures:
                task.started_at = report.at
            show(board, task, State.RUNNING)
            durations.watch_attempt(board, task)
        case Unheard():
            attempt.unheard_since = report.since
            _set_unreachable(board, task, report.since)
            show(board, task, task.state)
        case WaitsForDisk():
            if report.waits:
                board.waiting_for_disk.add(task)
            else:
                board.waiting_for_disk.discard(task)
            show(board, task, task.state)
        case Ended():
            release(board, task, report)
            endings.conclude(board, task, report)


def _set_unreachable(board: Board, task: TaskRun, since: Instant | None) -> None:
    """A silent host is one problem, however many tasks it has."""
    if (since is not None) == (task in board.unreachable):
        return
    assert task.attempt
    host = task.attempt.queue.casefold() if task.attempt.queue else task.attempt.place or HERE
    if since is None:
        board.unreachable.remove(task)
        problems.withdraw(board, ProblemKind.UNREACHABLE, host, task.id)
    else:
        board.unreachable.add(task)
        cause = Unreachable(task.full_name, task.run.job.days.local(since))
        problems.report(board, ProblemKind.UNREACHABLE, task, cause, name=host)


def show(board: Board, task: TaskRun, state: State) -> None:
    assert task.attempt
    since, tries = task.attempt.unheard_since, endings.tries_of(task, board.definition_of(task))
    sent_to = task.attempt.queue if state is State.TRIGGER else None
    silent_since = None if since is None else task.run.job.days.local(since)
    board.move(
        task,
        state,
        InProgress(
            tries,
            sent_to,
            silent_since,
            task.stopping,
            board.policy.uses_ssh(sent_to),
            waits_for_disk=task in board.waiting_for_disk,
        ),
        task.wait,
    )


def release(board: Board, task: TaskRun, ended: Ended) -> None:
    assert task.attempt
    attempt = board.changes.attempts[ended.key] = task.attempt
    del board.live[ended.key]
    _set_unreachable(board, task, None)
    board.waiting_for_disk.discard(task)
    board.slots.give_back(task)
    sensors.unwatch(board, task)
    attempt.finished_at, attempt.ending = ended.at, ended.how
    if attempt.cmd and ended.how is not Ending.REJECTED:
        task.ran_at = attempt.decided_at
    attempt.exit_code, attempt.detail, attempt.values = ended.exit_code, ended.detail, dict(ended.values)
    attempt.cpu_seconds, attempt.peak_memory_bytes = ended.cpu_seconds, ended.peak_memory_bytes
    values, unmasked = dict(ended.values), dict(ended.unmasked)
    if sensors.has_found_a_file(board, task) and "file" not in values:
        values = {"file": task.values["file"], **values}
        unmasked |= {key: each for key, each in (task.unmasked or {}).items() if key == "file"}
    task.values, task.unmasked, task.line_keys = values, unmasked or None, ended.line_keys


def stop(board: Board, task: TaskRun, by: Cause) -> None:
    """Asks for a live attempt to be stopped. Its state changes when its processes are gone."""
    if isinstance(task.wait, ForItems):
        return _stop_items(board, task, by)
    assert task.attempt
    asked_before, task.stopping = task.stopping is not None, by
    if task.is_sensing:
        endings.conclude(board, task, _end_sensor(board, task, Ending.STOPPED))
    elif isinstance(task.wait, ForCall):
        show(board, task, task.state)
        board.calls_to_stop[task] = None
    elif asked_before and task in board.unreachable:
        give_up_on(board, task, SettledUnseen(by))
    else:
        show(board, task, task.state)
        board.changes.instructions.append(Stop(task.attempt.key))
    return None


def _stop_items(board: Board, member: TaskRun, by: Cause) -> None:
    member.stopping = by
    board.move(member, member.state, InProgress(stopping=by), member.wait)
    for item in member.listed():
        if item.state in LIVE:
            stop(board, item, by)
        elif task_runs.is_waiting(item):
            task_runs.finish(board, item, State.TERMINATED, by)


def give_up_on(board: Board, task: TaskRun, by: Cause) -> None:
    """Ends an attempt on an unreachable host. If the host comes back, it is told to stop the command."""
    assert task.attempt
    task.stopping = by
    apply_report(board, Ended(task.attempt.key, board.now, Ending.STOPPED, detail="settled by an operator"))


def wake(board: Board, task: TaskRun) -> None:
    if task.is_sensing:
        endings.conclude(board, task, _end_sensor(board, task, Ending.TIMED_OUT))
    elif isinstance(task.wait, ForTime):
        task_runs.proceed(board, task)


def time_out(board: Board, task: TaskRun) -> None:
    """The `expires` of an approval, and its or a call's `max_run_time`. A runner enforces any other."""
    limit, wait = board.definition_of(task).max_run_time, task.wait
    has_run_out = durations.has_taken(board, task, limit)
    if isinstance(wait, ForApproval):
        has_expired = wait.until is not None and wait.until.timestamp() <= board.now
        if has_expired or has_run_out:
            task_runs.finish(
                board, task, State.FAILED, Expired(wait.asked) if has_expired else TimedOut(limit)
            )
            incidents.of_task(board, task)
    elif has_run_out and isinstance(wait, ForCall) and not task.stopping:
        stop(board, task, TimedOut(limit))


def check_sensor(board: Board, task: TaskRun, changed: list[str]) -> None:
    """Ends a sensor if it can. A sensor that a refresh has changed starts again."""
    if not task.is_sensing:
        return None
    condition = task.run.progress.sensed.get(task.name)
    if condition is None and sensors.is_redefined(board, task):
        _end_sensor(board, task, Ending.STOPPED)
        board.move(task, State.RESTARTING, Simple.WAIT_CHANGED)
        return task_runs.proceed(board, task)
    if not isinstance(task.wait, ForTasks):
        return None
    condition = condition or sensors.watch(board, task)
    for name in changed:
        condition.update(name, sensors.look(board, task.run, name))
    verdict = GO if task.run.ignores_upstream else sensors.verdict_of(task, condition)
    if verdict is GO:
        staleness.take_sensed_inputs(board, task, condition)
        endings.conclude(board, task, _end_sensor(board, task, Ending.EXITED))
        staleness.compare(board, task)
    elif verdict.state is not State.ACTIVE:
        _end_sensor(board, task, Ending.STOPPED)
        before_loading.record_what_blocks(board, task.run, verdict, condition)
        task_runs.finish(
            board, task, verdict.state, verdict.cause, wait=None if task.run.is_alone else task.wait
        )
    return None


def _end_sensor(board: Board, task: TaskRun, how: Ending) -> Ended:
    """At once: a sensor changes nothing, so there is no need to wait for its watcher to go."""
    assert task.attempt
    if not isinstance(task.wait, ForTasks):
        board.changes.instructions.append(Stop(task.attempt.key))
    ended = Ended(task.attempt.key, board.now, how, 0 if how is Ending.EXITED else None)
    release(board, task, ended)
    return ended


def cut_wait_short(board: Board, task: TaskRun) -> None:
    """For an operator who wants its command now."""
    if isinstance(task.wait, ForTasks):
        staleness.take_sensed_inputs(board, task, sensors.condition_of(board, task))
    _end_sensor(board, task, Ending.STOPPED)
    task.forced, task.frozen = True, None
    endings.go_on_to_the_command(board, task)
