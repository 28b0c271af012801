"""A task run from its turn for a slot to the start of an attempt."""

from dataclasses import replace
from datetime import UTC, datetime
from sys import maxsize

from easytask_tui.config.placeholders import values_named
from easytask_tui.definitions.catalogue import FileWait, Task
from easytask_tui.definitions.states import State
from easytask_tui.engine.model import holds
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.runs import Attempt, Origin, Phase, TaskRun
from easytask_tui.engine.model.slots import EVERYTHING, Limit
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.rules import incidents, members, sensors


def start_next(board: Board) -> bool:
    """Deals with the next in the queue, if there is one. One at a time, so that each start sees the last."""
    turn = board.slots.next_turn(lambda task: limits_on(board, task), board.policy.max_parallel)
    if turn is None:
        return False
    task, limit = turn
    if limit:
        members.wait(board, task, limit.reason)
    elif not members.is_stopped_by_a_flag(board, task):
        if missing := [name for name, value in _values_for(board, task).items() if value is None]:
            source, _, key = missing[0].removeprefix("V:").rpartition(".")
            reason = f'{source} published no value "{key}", which its env needs'
            members.finish(board, task, State.REJECTED, reason)
            incidents.of_task(board, task)
        else:
            _start(board, task)
    return True


def limits_on(board: Board, task: TaskRun) -> list[Limit]:
    """What a task run must have room in. Names that begin with EVERYTHING are slots."""
    job = board.job_of(task.run).definition
    limits = [Limit(f"task {task.full_name}", 1, "waits for its other attempt to end")]
    if board.policy.only is not None and job.name not in board.policy.only:
        limits.append(Limit(f"scheduler for {job.name}", 0, "waits for a scheduler"))
    limits += [Limit(holds.resource_of(hold.scope), 0, hold.reason) for hold in holds_on(board, task)]
    definition = board.job_of(task.run).definition_of(task)
    if definition.wait_for:
        return limits
    slots = [(EVERYTHING, board.policy.max_parallel, "the max_parallel setting")]
    if job.max_parallel:
        slots.insert(0, (f"{EVERYTHING}group {job.name}", job.max_parallel, "its group's max_parallel"))
    if definition.pool and definition.pool in board.policy.pools:
        pool = f"pool {definition.pool}"
        slots.insert(0, (EVERYTHING + pool, board.policy.pools[definition.pool], f"the size of the {pool}"))
    for resource, size, source in slots:
        # A forced task waits for no slot, and still takes one.
        limits.append(
            Limit(resource, maxsize if task.forced else size, f"waits for a slot: {source} is {size}")
        )
    return limits


def holds_on(board: Board, task: TaskRun) -> list[Hold]:
    if not board.holds:
        return []
    policy, job = board.policy, board.job_of(task.run)
    host = (job.definition_of(task).run_on_host or holds.HERE).casefold()
    hosts = [host, holds.HERE] if policy.is_here(host) else [host]
    scopes = [*map(holds.on_target, (task.full_name, job.name)), *map(holds.on_host, hosts), holds.ALL]
    return [board.holds[scope] for scope in dict.fromkeys(scopes) if scope in board.holds]


def _start(board: Board, task: TaskRun) -> None:
    run, now = task.run, board.now
    number = task.attempt.number + 1 if task.attempt else 1
    # The time makes the key unique even against the files of a store that was deleted or restored.
    key = f"{datetime.fromtimestamp(now, UTC).date()}/{task.id}.{number}.{int(now * 1000):x}"
    definition = board.job_of(run).definition_of(task)
    task.attempt = Attempt(key=key, task_run_id=task.id, number=number, cmd=definition.cmd, decided_at=now)
    needs_a_host = not definition.wait_for or isinstance(definition.wait_for, FileWait)
    if needs_a_host and not board.policy.is_here(definition.run_on_host):
        task.attempt.queue = definition.run_on_host
    task.started_at = task.started_at or now
    task.wake_at = sensors.deadline(board, task) if definition.wait_for else None
    board.changes.attempts[key] = task.attempt
    occupy(board, task)
    usual = sensors.what_it_waits_for(board, task) or which_attempt(task, definition)
    queue = task.attempt.queue
    board.move(task, State.TRIGGER, f"waits for a worker on {queue}" if queue else usual)
    if launch := launch_of(board, task):
        board.changes.instructions.append(launch)
    else:
        task.attempt.started_at = now
        board.move(task, State.RUNNING, task.reason)
    if run.phase is Phase.WORKING and run.state is not State.RUNNING:
        run.started_at = run.started_at or now
        board.move_run(run, State.RUNNING, "")
    if board.debug:
        board.debug(f"{task.full_name}: launching attempt {number}: {definition.cmd}")


def occupy(board: Board, task: TaskRun) -> None:
    assert task.attempt
    board.live[task.attempt.key] = task
    if task.attempt.unheard_since is not None:
        board.unheard.add(task)
    board.slots.take(task, limits_on(board, task))
    if task.wake_at is not None:
        board.timers.add(task.wake_at, Due.WAKE, task)
        sensors.watch(board, task)


def launch_of(board: Board, task: TaskRun) -> Launch | None:
    """None for a sensor on other tasks, which the engine itself sees to."""
    assert task.attempt
    run, definition = task.run, sensors.definition_of(board, task)
    if task.wake_at is not None:
        if not isinstance(definition.wait_for, FileWait):
            return None
        definition = replace(definition, max_run_time=task.wake_at - task.attempt.decided_at)
    return Launch(
        key=task.attempt.key,
        task=definition,
        queue=task.attempt.queue,
        run_id=task.id,
        number=task.attempt.number,
        run_date=run.run_date,
        scheduled=run.job.days.local(run.scheduled_at),
        values={name: value or "" for name, value in _values_for(board, task).items()},
    )


def _values_for(board: Board, task: TaskRun) -> dict[str, str | None]:
    """What its `env` asks of earlier members, by placeholder."""
    job = board.job_of(task.run)
    run = job.run_on(task.run.run_date) if task.run.origin is Origin.ALONE else task.run
    found: dict[str, str | None] = {}
    for text in job.definition_of(task).env.values():
        for name, key in values_named(text):
            source = run and run.tasks.get(name)
            found[f"V:{name}.{key}"] = source.values.get(key) if source else None
    return found


def which_attempt(task: TaskRun, definition: Task, *, even_the_first: bool = False) -> str:
    if task.failures or (definition.retry_attempts and even_the_first):
        return f"attempt {task.failures + 1} of {max(definition.retry_attempts, task.failures) + 1}"
    return ""
