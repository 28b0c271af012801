"""An attempt's life: its start, news of it, stopping it, and what its end means."""

from dataclasses import replace
from datetime import UTC, datetime

from easytask_tui.config.placeholders import values_named
from easytask_tui.definitions.catalogue import FileWait, Task
from easytask_tui.definitions.dating import task_on
from easytask_tui.definitions.states import LIVE, State
from easytask_tui.engine.model.attempts import (
    ITEM,
    Accepted,
    Began,
    Ended,
    Ending,
    Launch,
    Report,
    Stop,
    Unheard,
    WaitsForDisk,
)
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import (
    Cause,
    Exited,
    GaveUp,
    InProgress,
    Lost,
    NotInRetryOn,
    NoValue,
    RunnerFault,
    SettledUnseen,
    Simple,
    SkipExit,
    TimedOut,
    Tries,
    Unreachable,
)
from easytask_tui.engine.model.conditions import GO
from easytask_tui.engine.model.holds import HERE
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Attempt, Origin, Phase, Run, TaskRun
from easytask_tui.engine.model.slots import MOST_OVERTAKEN, times_overtaken
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import (
    DEPENDENCY,
    ForHold,
    ForItems,
    ForSlot,
    ForTasks,
    ForTime,
    Queued,
    Resource,
    Sensing,
    awaited_by,
)
from easytask_tui.engine.rules import (
    durations,
    file_runs,
    incidents,
    items,
    parameters,
    problems,
    retries,
    sensors,
    staleness,
    task_runs,
)
from easytask_tui.engine.rules.limits import limits_on
from easytask_tui.engine.rules.pairing import run_on
from easytask_tui.schedule.days import Instant


def start_next(board: Board) -> bool:
    """Deals with the next in the queue, if there is one. One at a time, so that each start sees the last."""
    turn = board.slots.next_turn(lambda task: limits_on(board, task), board.policy.slots_on)
    if turn is None:
        return False
    task, limit = turn
    assert isinstance(task.wait, Queued)
    if limit and limit.key[0] is Resource.HOLD:
        task_runs.wait(board, task, ForHold(task.wait.since, board.holds[limit.key[1]].reason))
    elif limit:
        task_runs.wait(
            board, task, ForSlot(task.wait.since, *limit.key, limit.size, limit.amount, times_overtaken(task))
        )
    elif not (task_runs.is_stopped_by_a_flag(board, task) or task_runs.asks_for_approval(board, task)):
        sensors.look_before_the_command(board, task)
        staleness.take_inputs(task)
        if task.bypassed:
            task_runs.finish(board, task, State.SUCCESS, task.bypassed)
        elif not board.job_of(task.run).definition_of(task).has_work:
            task_runs.finish(board, task, State.SUCCESS, task.approved.by if task.approved else None)
        elif fault := parameters.fault(task.run.job, task.run.params):
            task_runs.finish(board, task, State.REJECTED, fault)
            incidents.of_task(board, task)
        elif missing := [source for source, value in _values_for(board, task).items() if value is None]:
            task_runs.finish(board, task, State.REJECTED, NoValue(*missing[0], for_env=True))
            incidents.of_task(board, task)
        else:
            _go_ahead(board, task)
    if limit and task.run.file:
        file_runs.note_stopped(board, task, limit)
    return True


def _count_overtaking(board: Board, task: TaskRun) -> None:
    for passed in board.slots.overtaken_by(task, lambda each: limits_on(board, each)):
        if isinstance(passed.wait, ForSlot) and passed.wait.overtaken < MOST_OVERTAKEN:
            task_runs.wait(board, passed, replace(passed.wait, overtaken=passed.wait.overtaken + 1))
            if times_overtaken(passed) == MOST_OVERTAKEN:
                board.enqueue(passed)


def _go_ahead(board: Board, task: TaskRun) -> None:
    definition = board.job_of(task.run).definition_of(task)
    if (source := definition.for_each) is None:
        staleness.unlist(board, task.listed())  # a refresh has taken its `for_each` away
    if source is None or task.item is not None or definition.wait_for:
        _count_overtaking(board, task)
        return _start(board, task)
    if isinstance(source, str):
        ((name, key),) = values_named(source)
        publisher = _publisher(board, task, name)
        if publisher is None or key not in publisher.values or key in (publisher.unmasked or ()):
            has_a_secret = publisher and key in publisher.values
            task_runs.finish(
                board, task, State.REJECTED, Simple.SECRET_IN_LIST if has_a_secret else NoValue(name, key)
            )
            return incidents.of_task(board, task)
        source = publisher.values[key]
    if items.begin(board, task, source):
        _show_run_as_running(board, task.run)
    return None


def _show_run_as_running(board: Board, run: Run) -> None:
    if run.phase is Phase.WORKING:
        durations.start_run(board, run)
    if run.phase is Phase.WORKING and run.state is not State.RUNNING:
        run.started_at = run.started_at or board.now
        board.move_run(run, State.RUNNING, None)


def _start(board: Board, task: TaskRun) -> None:
    run, now = task.run, board.now
    number = task.attempt.number + 1 if task.attempt else 1
    stamp = int(now * 1000)
    if (wait := task.attempt) and task.has_waited and not wait.cmd:
        stamp = max(stamp, int(wait.decided_at * 1000) + 1)
        number, wait.number = wait.number, -wait.number
        board.changes.attempts[wait.key] = wait
    # The time makes the key unique even against the files of a store that was deleted or restored.
    key = f"{datetime.fromtimestamp(now, UTC).date()}/{task.id}.{number}.{stamp:x}"
    definition, sensing = board.job_of(run).definition_of(task), sensors.wait_of(board, task)
    task.has_waited = sensing is None
    attempt = Attempt(key=key, task_run_id=task.id, number=number, cmd=definition.cmd, decided_at=now)
    if not isinstance(sensing, ForTasks) and not board.policy.is_here(definition.run_on_host):
        attempt.queue = definition.run_on_host
    task.attempt = board.changes.attempts[key] = attempt
    task.started_at = task.started_at or now
    board.move(
        task,
        State.TRIGGER,
        InProgress(_tries(task, definition), attempt.queue, over_ssh=board.policy.uses_ssh(attempt.queue)),
        sensing,
    )
    occupy(board, task)
    if launch := launch_of(board, task):
        attempt.cmd = attempt.cmd and launch.shown_command  # a wait has none, whatever its runner is given
        attempt.params = launch.shown_variables
        board.changes.instructions.append(launch)
    else:
        attempt.started_at = now
        _show(board, task, State.RUNNING)
        durations.watch_attempt(board, task)
    _show_run_as_running(board, run)
    if board.debug:
        board.debug(task, None)


def occupy(board: Board, task: TaskRun) -> None:
    assert task.attempt
    board.live[task.attempt.key] = task
    if task.attempt.unheard_since is not None:
        board.unreachable.add(task)
    board.slots.take(task, limits_on(board, task))
    if isinstance(task.wait, Sensing):
        board.timers.add(task.wait.until, Due.WAKE, task)
        board.sensors_to_check.setdefault(task, [])


def launch_of(board: Board, task: TaskRun) -> Launch | None:
    """None for a sensor on other tasks, which the engine itself sees to."""
    assert task.attempt
    run, definition = task.run, board.job_of(task.run).definition_of(task)
    if isinstance(task.wait, ForTasks) or (task.wait and _is_redefined(board, task)):
        return None
    if isinstance(task.wait, Sensing):
        definition = sensors.for_a_runner(definition, task.wait.until - task.attempt.decided_at)
    found = task.whole.values["file"] if _has_found_a_file(board, task.whole) else None
    return Launch(
        key=task.attempt.key,
        task=task_on(definition, run.run_date, board.job_of(run).definition),
        queue=task.attempt.queue,
        file=run.file.path if run.file else found,
        awaited=awaited_by(task.wait) if isinstance(task.wait, Sensing) else None,
        run_id=task.id,
        number=task.attempt.number,
        run_date=run.run_date,
        scheduled=run.local_time,
        variables=parameters.in_force(board, run) | ({} if task.item is None else {ITEM: task.item}),
        values={f"V:{name}.{key}": value or "" for (name, key), value in _values_for(board, task).items()},
    )


def _values_for(board: Board, task: TaskRun) -> dict[tuple[str, str], str | None]:
    """What its `env` asks of earlier members, by member and key."""
    job = board.job_of(task.run)
    wanted = [each for text in job.definition_of(task).env.values() for each in values_named(text)]
    sources = {(name, key): _publisher(board, task, name) for name, key in wanted}
    return {
        (name, key): source.value_to_pass_on(key) if source else None
        for (name, key), source in sources.items()
    }


def _publisher(board: Board, task: TaskRun, name: str) -> TaskRun | None:
    is_alone = task.run.origin is Origin.ALONE
    run = run_on(board, board.job_of(task.run), task.run.run_date) if is_alone else task.run
    return run.tasks.get(name) if run else None


def apply_report(board: Board, report: Report) -> None:
    task = board.live.get(report.key)
    if task is None or task.attempt is None:
        return  # late or repeated
    attempt = board.changes.attempts[report.key] = task.attempt
    match report:
        case Accepted():
            if task.state is State.TRIGGER:
                attempt.host, attempt.worker = report.host, report.worker
                _show(board, task, State.STARTED)
        case Began():
            attempt.started_at, attempt.pid = report.at, report.pid
            if not task.failures:
                task.started_at = report.at
            _show(board, task, State.RUNNING)
            durations.watch_attempt(board, task)
        case Unheard():
            attempt.unheard_since = report.since
            _set_unreachable(board, task, report.since)
            _show(board, task, task.state)
        case WaitsForDisk():
            (board.waiting_for_disk.add if report.waits else board.waiting_for_disk.discard)(task)
            _show(board, task, task.state)
        case Ended():
            _release(board, task, report)
            _conclude(board, task, report)


def _set_unreachable(board: Board, task: TaskRun, since: Instant | None) -> None:
    """A silent host is one problem, however many tasks it has."""
    host = ((task.attempt and task.attempt.queue) or HERE).casefold()
    if since is None and task in board.unreachable:
        board.unreachable.remove(task)
        problems.withdraw(board, ProblemKind.UNREACHABLE, host, task.id)
    elif since is not None and task not in board.unreachable:
        board.unreachable.add(task)
        cause = Unreachable(task.full_name, task.run.job.days.local(since))
        problems.report(board, ProblemKind.UNREACHABLE, task, cause, name=host)


def _show(board: Board, task: TaskRun, state: State) -> None:
    assert task.attempt
    since, tries = task.attempt.unheard_since, _tries(task, board.job_of(task.run).definition_of(task))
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


def _release(board: Board, task: TaskRun, ended: Ended) -> None:
    assert task.attempt
    attempt = board.changes.attempts[ended.key] = task.attempt
    del board.live[ended.key]
    _set_unreachable(board, task, None)
    board.waiting_for_disk.discard(task)
    board.slots.give_back(task)
    sensors.unwatch(board, task)
    attempt.finished_at, attempt.ending = ended.at, ended.how
    attempt.exit_code, attempt.detail, attempt.values = ended.exit_code, ended.detail, dict(ended.values)
    found = {"file": task.values["file"]} if _has_found_a_file(board, task) else {}
    task.values, task.unmasked = found | dict(ended.values), dict(ended.unmasked) or None


def _has_found_a_file(board: Board, task: TaskRun) -> bool:
    wait_for = board.job_of(task.run).whole_definition_of(task).wait_for
    return task.has_waited and "file" in task.values and isinstance(wait_for, FileWait)


def stop(board: Board, task: TaskRun, by: Cause) -> None:
    """Asks for a live attempt to be stopped. Its state changes when its processes are gone."""
    if isinstance(task.wait, ForItems):
        return _stop_items(board, task, by)
    assert task.attempt
    asked_before, task.stopping = task.stopping is not None, by
    if task.is_sensing:
        _conclude(board, task, _end_sensor(board, task, Ending.STOPPED))
    elif asked_before and task in board.unreachable:
        give_up_on(board, task, SettledUnseen(by))
    else:
        _show(board, task, task.state)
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
    """An operator settles what no one can see. If its host comes back, it is told to stop it."""
    assert task.attempt
    task.stopping = by
    apply_report(board, Ended(task.attempt.key, board.now, Ending.STOPPED, detail="settled by an operator"))


def wake(board: Board, task: TaskRun) -> None:
    if task.is_sensing:
        _conclude(board, task, _end_sensor(board, task, Ending.TIMED_OUT))
    elif isinstance(task.wait, ForTime):
        task_runs.proceed(board, task)


def check_sensor(board: Board, task: TaskRun, changed: list[str]) -> None:
    """One that a refresh has redefined starts again, as it is now."""
    if not task.is_sensing:
        return None
    condition = task.run.progress.sensed.get(task.name)
    if condition is None and _is_redefined(board, task):
        _end_sensor(board, task, Ending.STOPPED)
        board.move(task, State.RESTARTING, Simple.WAIT_CHANGED)
        return task_runs.proceed(board, task)
    if not isinstance(task.wait, ForTasks):
        return None
    condition = condition or sensors.watch(board, task)
    for name in changed:
        condition.update(name, sensors.look(board, task.run, name))
    verdict = sensors.verdict_of(task, condition)
    if verdict is GO:
        sensors.take_inputs(board, task, condition)
        _conclude(board, task, _end_sensor(board, task, Ending.EXITED))
    elif verdict.state is not State.ACTIVE:
        _end_sensor(board, task, Ending.STOPPED)
        task_runs.finish(board, task, verdict.state, verdict.cause, wait=task.wait)
    return None


def _is_redefined(board: Board, task: TaskRun) -> bool:
    assert isinstance(task.wait, Sensing)
    now = sensors.wait_of(board, task)
    return now is None or now.digest != task.wait.digest


def _end_sensor(board: Board, task: TaskRun, how: Ending) -> Ended:
    """At once: a sensor changes nothing, so there is no need to wait for its watcher to go."""
    assert task.attempt
    if not isinstance(task.wait, ForTasks):
        board.changes.instructions.append(Stop(task.attempt.key))
    ended = Ended(task.attempt.key, board.now, how, 0 if how is Ending.EXITED else None)
    _release(board, task, ended)
    return ended


def _conclude(board: Board, task: TaskRun, ended: Ended) -> None:
    definition = board.job_of(task.run).definition_of(task)
    cause: Cause
    if ended.how is Ending.STOPPED or (task.stopping and task.is_sensing):
        state, cause = State.TERMINATED, task.stopping or Simple.STOPPED
    elif ended.how is Ending.REJECTED:
        state, cause = State.REJECTED, RunnerFault(ended.detail)
    elif ended.how is Ending.LOST and task.is_sensing:
        return _try_again(board, task, board.now, Simple.WATCHER_LOST)
    elif ended.how is Ending.LOST:
        state, cause = State.FAILED, Lost(ended.detail)
    elif ended.how is Ending.OUTPUT_FAILED:
        state, cause = State.FAILED, RunnerFault(ended.detail)
    elif ended.how is Ending.EXITED and ended.exit_code == 0 and waits_to_run(board, task):
        return _go_on_to_the_command(board, task)
    elif ended.how is Ending.EXITED and ended.exit_code in definition.success_exit_codes:
        state, cause = State.SUCCESS, Exited(ended.exit_code, ended.detail, _tries(task, definition))
    elif ended.how is Ending.EXITED and ended.exit_code and ended.exit_code == definition.skip_exit_code:
        state, cause = State.SKIPPED, SkipExit(ended.exit_code)
    else:
        return _fail_or_retry(board, task, definition, ended)
    task_runs.finish(board, task, state, cause, at=ended.at)
    if state is State.SUCCESS:
        durations.judge_attempt(board, task)
    return incidents.of_task(board, task)


def waits_to_run(board: Board, task: TaskRun) -> bool:
    """Whether it is waiting, and has a command to run after that."""
    return task.is_sensing and bool(board.job_of(task.run).whole_definition_of(task).cmd)


def cut_wait_short(board: Board, task: TaskRun) -> None:
    """For an operator who wants its command now."""
    _end_sensor(board, task, Ending.STOPPED)
    task.forced, task.frozen = True, None
    task.inputs = tuple(name for name in task.inputs if name in task.run.tasks)
    _go_on_to_the_command(board, task)


def _go_on_to_the_command(board: Board, task: TaskRun) -> None:
    task.has_waited, task.failures, task.started_at, task.ready_at = True, 0, None, None
    task_runs.wait(board, task, DEPENDENCY)
    if task.stale and not task.forced:  # a member that it needs may be running again
        board.look_again(task)
    else:
        task_runs.proceed(board, task)


def _fail_or_retry(board: Board, task: TaskRun, definition: Task, ended: Ended) -> None:
    may_retry = task.failures < definition.retry_attempts and task.run.phase is not Phase.CLOSED
    may_retry &= task.stopping is None  # it ended before the stop reached it
    tries = _tries(task, definition, even_the_first=True)
    cause: Cause
    if ended.how is not Ending.TIMED_OUT:
        cause = Exited(ended.exit_code, ended.detail, tries)
    elif isinstance(task.wait, Sensing):
        cause = GaveUp(ended.at - (task.started_at or ended.at), awaited_by(task.wait), tries)
        if not definition.max_run_time:
            # It makes way for the next trigger, which its own failure handlers must not then displace.
            may_retry, task.run.outranks_triggers = False, True
            board.touch_run(task.run)
    else:
        cause = TimedOut(definition.max_run_time, tries)
    if may_retry and not (task.is_sensing or retries.is_retried(definition, ended)):
        may_retry, cause = False, NotInRetryOn(cause)
    if may_retry:
        _try_again(board, task, ended.at, cause, retries.delay_after(definition, task.failures))
    else:
        task_runs.finish(board, task, State.FAILED, cause, at=ended.at)
        incidents.of_task(board, task)


def _try_again(board: Board, task: TaskRun, since: Instant, failure: Cause, delay: float = 0) -> None:
    task.failures += 1
    task_runs.sleep(board, task, ForTime(task.run.job.days.local(since + delay), failure, delay))


def _tries(task: TaskRun, definition: Task, *, even_the_first: bool = False) -> Tries | None:
    if task.failures or (definition.retry_attempts and even_the_first):
        return Tries(task.failures + 1, max(definition.retry_attempts, task.failures) + 1)
    return None
