"""A new attempt, and what its runner is told."""

from datetime import UTC, datetime

from easytask_tui.definitions.dating import task_on
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import ITEM, LINE, Launch
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import InProgress
from easytask_tui.engine.model.runs import Attempt, Run, Stage, TaskRun
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import ForCall, ForTasks, Sensing, awaited_by
from easytask_tui.engine.rules import (
    attempts,
    durations,
    endings,
    parameters,
    places,
    published,
    repeats,
    sensors,
    watermarks,
    work,
)
from easytask_tui.engine.rules.limits import take


def start_attempt(board: Board, task: TaskRun, call: ForCall | None = None) -> None:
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
    attempt = Attempt(
        key=key, task_run_id=task.id, number=number, cmd=definition.cmd, decided_at=now, place=board.place
    )
    if not isinstance(sensing, ForTasks) and not board.policy.is_here(definition.run_on_host):
        attempt.queue = definition.run_on_host
    elif not (call or sensing):
        places.note_local_start(board, task)
    task.attempt = board.changes.attempts[key] = attempt
    task.started_at = task.started_at or now
    repeats.note_start(board, task)
    board.move(
        task,
        State.TRIGGER,
        InProgress(
            endings.tries_of(task, definition), attempt.queue, over_ssh=board.policy.uses_ssh(attempt.queue)
        ),
        call or sensing,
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
    show_run_as_running(board, run)
    if board.debug:
        board.debug(task, None)


def show_run_as_running(board: Board, run: Run) -> None:
    if not run.has_turn:
        return
    if run.stage is Stage.READY:
        board.set_stage(run, Stage.RUNNING)
    durations.start_run(board, run)
    if run.state is not State.RUNNING:
        run.started_at = run.started_at or board.now
        board.move_run(run, State.RUNNING, None)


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
    """None for a sensor on other tasks and for a call, which the engine follows itself."""
    assert task.attempt
    run, definition = task.run, board.definition_of(task)
    if isinstance(task.wait, ForTasks | ForCall) or (task.wait and sensors.is_redefined(board, task)):
        return None
    if isinstance(task.wait, Sensing):
        definition = sensors.for_a_runner(definition, task.wait.until - task.attempt.decided_at)
    file = work.file_of(board, run)
    path = file.path if file and not file.is_line else None
    line = {LINE: file.path} if file and file.is_line else {}
    finder = task.whole if not (run.file and path) and sensors.has_found_a_file(board, task.whole) else None
    return Launch(
        key=task.attempt.key,
        task=task_on(definition, work.time_of(board, run), board.job_of(run).definition),
        queue=task.attempt.queue,
        file=finder.values["file"] if finder else path,
        unmasked_file=(finder.unmasked or {}).get("file") if finder else None,
        awaited=awaited_by(task.wait) if isinstance(task.wait, Sensing) else None,
        upstream=published.of_all_upstream(board, task),
        not_secret=board.policy.not_secret,
        run_id=task.id,
        number=task.attempt.number,
        run_date=run.run_date,
        scheduled=run.local_time,
        variables=parameters.in_force(board, run) | line | ({} if task.item is None else {ITEM: task.item}),
        values={
            f"V:{name}.{key}": value or "" for (name, key), value in published.for_env(board, task).items()
        }
        | watermarks.for_env(board, task),
    )
