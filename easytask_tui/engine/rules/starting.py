"""Starting the next task run in the queue: the last checks, its attempt, and what its runner is told."""

from dataclasses import replace
from datetime import UTC, datetime

from easytask_tui.definitions.dating import lacks_a_previous_trigger, task_on
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import (
    ITEM,
    Launch,
)
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import (
    Cause,
    FileFate,
    InProgress,
    NoValue,
    OfFile,
    Simple,
)
from easytask_tui.engine.model.runs import Attempt, Run, Stage, TaskRun
from easytask_tui.engine.model.slots import MOST_OVERTAKEN, Limit, times_overtaken
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import (
    ForHold,
    ForSlot,
    ForTasks,
    Queued,
    Resource,
    Sensing,
    awaited_by,
)
from easytask_tui.engine.rules import (
    attempts,
    durations,
    endings,
    file_runs,
    incidents,
    items,
    parameters,
    published,
    sensors,
    staleness,
    task_runs,
    watermarks,
    work,
)
from easytask_tui.engine.rules.limits import limits_on, take


def start_next(board: Board) -> bool:
    """Deals with the next in the queue, if there is one. One at a time, so that each start sees the last."""
    turn = board.slots.next_turn(lambda task: limits_on(board, task), board.policy.slots_on)
    if turn is None:
        return False
    task, limit = turn
    if limit:
        _keep_waiting(board, task, limit)
    elif not (task_runs.is_stopped_by_a_flag(board, task) or task_runs.asks_for_approval(board, task)):
        if task.state is State.FREEZE or task.state is State.PASSIVE:  # that was lifted while it queued
            task_runs.wait(board, task, task.wait)
        sensors.look_before_the_command(board, task)
        before = task.inputs
        staleness.take_inputs(board, task)
        if task.items and staleness.are_outdated(board, task, before):
            task_runs.unlist(board, task.listed())  # they were made from other input
        _start_or_end(board, task)
        if task.inputs:
            staleness.compare(board, task)
    return True


def _start_or_end(board: Board, task: TaskRun) -> None:
    if task.bypassed:
        task_runs.finish(board, task, State.SUCCESS, task.bypassed)
    elif not board.definition_of(task).has_work:
        task_runs.finish(board, task, State.SUCCESS, task.approved.by if task.approved else None)
    elif fault := _why_it_cannot_start(board, task):
        task_runs.finish(board, task, State.REJECTED, fault)
        incidents.of_task(board, task)
    else:
        _go_ahead(board, task)


def _why_it_cannot_start(board: Board, task: TaskRun) -> Cause | None:
    if not board.fits(task, board.whole_definition_of(task)):
        return Simple.KIND_CHANGED
    if (run := task.run).file and run.outranks_triggers and work.later_delivery(board, run):
        return OfFile(FileFate.REPLACED, run.file.path)
    if fault := parameters.fault(task.run.job, task.run.params):
        return fault
    if lacks_a_previous_trigger(
        board.whole_definition_of(task), work.time_of(board, run), board.job_of(run).definition
    ):
        return Simple.NO_PREVIOUS_TRIGGER
    missing = (source for source, value in published.for_env(board, task).items() if value is None)
    return next((NoValue(name, key, for_env=True) for name, key in missing), None)


def _keep_waiting(board: Board, task: TaskRun, limit: Limit) -> None:
    assert isinstance(task.wait, Queued)
    wait: Queued
    if limit.key[0] is Resource.HOLD:
        wait = ForHold(task.wait.since, board.holds[limit.key[1]].reason)
    elif limit.key[0] is Resource.FREEZE:
        wait = ForHold(task.wait.since, "")
    else:
        amount = max([limit.amount, *(held or 0 for _, held in limit.within)])
        wait = ForSlot(task.wait.since, *limit.key, limit.size, amount, times_overtaken(task))
    if wait != task.wait or limit.key[0] is Resource.FREEZE:
        task_runs.wait(board, task, wait)
    if task.run.file:
        file_runs.note_stopped(board, task, limit)


def _count_overtaking(board: Board, task: TaskRun) -> None:
    for passed in board.slots.overtaken_by(task, lambda each: limits_on(board, each)):
        if isinstance(passed.wait, ForSlot) and passed.wait.overtaken < MOST_OVERTAKEN:
            task_runs.wait(board, passed, replace(passed.wait, overtaken=passed.wait.overtaken + 1))
            if times_overtaken(passed) == MOST_OVERTAKEN:
                board.enqueue(passed)


def _go_ahead(board: Board, task: TaskRun) -> None:
    definition = board.definition_of(task)
    if (source := definition.for_each) is None and task.items:
        task_runs.unlist(board, task.listed())  # a refresh has taken its `for_each` away
    if source is None or task.item is not None or definition.wait_for:
        _count_overtaking(board, task)
        return _start(board, task)
    if items.begin(board, task, published.list_for(board, task, source)):
        _show_run_as_running(board, task.run)
    return None


def _show_run_as_running(board: Board, run: Run) -> None:
    if not run.has_turn:
        return
    if run.stage is Stage.READY:
        board.set_stage(run, Stage.RUNNING)
    durations.start_run(board, run)
    if run.state is not State.RUNNING:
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
    definition, sensing = board.definition_of(task), sensors.wait_of(board, task)
    task.has_waited = sensing is None
    attempt = Attempt(key=key, task_run_id=task.id, number=number, cmd=definition.cmd, decided_at=now)
    if not isinstance(sensing, ForTasks) and not board.policy.is_here(definition.run_on_host):
        attempt.queue = definition.run_on_host
    task.attempt = board.changes.attempts[key] = attempt
    task.started_at = task.started_at or now
    board.move(
        task,
        State.TRIGGER,
        InProgress(
            endings.tries_of(task, definition), attempt.queue, over_ssh=board.policy.uses_ssh(attempt.queue)
        ),
        sensing,
    )
    occupy(board, task)
    if launch := launch_of(board, task):
        attempt.cmd = attempt.cmd and launch.shown_command  # a wait has none, whatever its runner is given
        attempt.params = launch.shown_variables
        board.changes.instructions.append(launch)
    else:
        attempt.started_at = now
        attempts.show(board, task, State.RUNNING)
        durations.watch_attempt(board, task)
    _show_run_as_running(board, run)
    if board.debug:
        board.debug(task, None)


def occupy(board: Board, task: TaskRun) -> None:
    assert task.attempt
    board.live[task.attempt.key] = task
    if task.attempt.unheard_since is not None:
        board.unreachable.add(task)
    take(board, task)
    if isinstance(task.wait, Sensing):
        board.timers.add(task.wait.until, Due.WAKE, task)
        board.sensors_to_check.setdefault(task, [])


def launch_of(board: Board, task: TaskRun) -> Launch | None:
    """None for a sensor on other tasks, which the engine checks itself."""
    assert task.attempt
    run, definition = task.run, board.definition_of(task)
    if isinstance(task.wait, ForTasks) or (task.wait and sensors.is_redefined(board, task)):
        return None
    if isinstance(task.wait, Sensing):
        definition = sensors.for_a_runner(definition, task.wait.until - task.attempt.decided_at)
    file = work.file_of(board, run)
    finder = task.whole if not run.file and sensors.has_found_a_file(board, task.whole) else None
    return Launch(
        key=task.attempt.key,
        task=task_on(definition, work.time_of(board, run), board.job_of(run).definition),
        queue=task.attempt.queue,
        file=finder.values["file"] if finder else file.path if file else None,
        unmasked_file=(finder.unmasked or {}).get("file") if finder else None,
        awaited=awaited_by(task.wait) if isinstance(task.wait, Sensing) else None,
        upstream=published.of_all_upstream(board, task),
        not_secret=board.policy.not_secret,
        run_id=task.id,
        number=task.attempt.number,
        run_date=run.run_date,
        scheduled=run.local_time,
        variables=parameters.in_force(board, run) | ({} if task.item is None else {ITEM: task.item}),
        values={
            f"V:{name}.{key}": value or "" for (name, key), value in published.for_env(board, task).items()
        }
        | watermarks.for_env(board, task),
    )
