"""A task run from its turn for a slot to the end of its last attempt."""

from datetime import UTC, datetime
from sys import maxsize

from easytask_tui.definitions.states import State
from easytask_tui.engine import holds, members
from easytask_tui.engine.attempts import Accepted, Began, Ended, Ending, Launch, Report, Stop
from easytask_tui.engine.board import Board
from easytask_tui.engine.holds import Hold
from easytask_tui.engine.runs import Attempt, Phase, TaskRun
from easytask_tui.engine.slots import EVERYTHING, Limit
from easytask_tui.engine.timers import Due
from easytask_tui.engine.wording import span


def start_next(board: Board) -> bool:
    """Deals with the next in the queue, if there is one. One at a time, so that each start sees the last."""
    turn = board.slots.next_turn(lambda task: _limits(board, task), board.policy.max_parallel)
    if turn is None:
        return False
    task, limit = turn
    if limit:
        members.wait(board, task, limit.reason)
    elif not members.is_stopped_by_a_flag(board, task):
        _start(board, task)
    return True


def _limits(board: Board, task: TaskRun) -> list[Limit]:
    """What a task run must have room in. Names that begin with EVERYTHING are slots."""
    job = board.job_of(task.run).job
    limits = [Limit(f"task {task.full_name}", 1, "waits for its other attempt to end")]
    if board.policy.only is not None and job.name not in board.policy.only:
        limits.append(Limit("scheduler", 0, "waits for a scheduler"))
    limits += [Limit(f"hold on {hold.scope}", 0, hold.reason) for hold in holds_on(board, task)]
    slots = [(EVERYTHING, board.policy.max_parallel, "the max_parallel setting")]
    if job.max_parallel:
        slots.insert(0, (f"{EVERYTHING}group {job.name}", job.max_parallel, "its group's max_parallel"))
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
    hosts = [host, holds.HERE] if host in policy.own_names or host in policy.local_hosts else [host]
    scopes = [*map(holds.on_target, (task.full_name, job.name)), *map(holds.on_host, hosts), holds.ALL]
    return [board.holds[scope] for scope in dict.fromkeys(scopes) if scope in board.holds]


def _start(board: Board, task: TaskRun) -> None:
    run, now = task.run, board.now
    number = task.attempt.number + 1 if task.attempt else 1
    # The time makes the key unique even against the files of a store that was deleted or restored.
    key = f"{datetime.fromtimestamp(now, UTC).date()}/{task.id}.{number}.{int(now * 1000):x}"
    definition = board.job_of(run).definition_of(task)
    task.attempt = Attempt(key=key, task_run_id=task.id, number=number, cmd=definition.cmd, decided_at=now)
    task.started_at = task.started_at or now
    task.retry_at = None
    board.changes.attempts[key] = task.attempt
    occupy(board, task)
    board.move(task, State.TRIGGER, _which_attempt(board, task))
    board.changes.instructions.append(launch_of(board, task))
    if run.phase is Phase.WORKING and run.state is not State.RUNNING:
        run.started_at = run.started_at or now
        board.move_run(run, State.RUNNING, "")
    if board.debug:
        board.debug(f"{task.full_name}: launching attempt {number}: {definition.cmd}")


def occupy(board: Board, task: TaskRun) -> None:
    assert task.attempt
    board.live[task.attempt.key] = task
    board.slots.take(task, _limits(board, task))


def launch_of(board: Board, task: TaskRun) -> Launch:
    assert task.attempt
    run = task.run
    return Launch(
        key=task.attempt.key,
        task=board.job_of(run).definition_of(task),
        run_id=task.id,
        number=task.attempt.number,
        run_date=run.run_date,
        scheduled=run.job.days.local(run.scheduled_at),
    )


def stop(board: Board, task: TaskRun, reason: str) -> None:
    """Asks for a live attempt to be stopped. Its state changes when its processes are gone."""
    assert task.attempt
    task.stopping = reason
    board.move(task, task.state, f"stopping: {reason}")
    board.changes.instructions.append(Stop(task.attempt.key))


def hear(board: Board, report: Report) -> None:
    task = board.live.get(report.key)
    if task is None or task.attempt is None:
        return  # late or repeated
    attempt = board.changes.attempts[report.key] = task.attempt
    match report:
        case Accepted():
            attempt.host = report.host
            if task.state is State.TRIGGER:
                board.move(task, State.STARTED, task.reason)
        case Began():
            attempt.started_at, attempt.pid = report.at, report.pid
            if not task.failures:
                task.started_at = report.at
            board.move(task, State.RUNNING, task.reason)
        case Ended():
            del board.live[report.key]
            board.slots.give_back(task)
            attempt.finished_at, attempt.ending = report.at, report.how
            attempt.exit_code, attempt.detail = report.exit_code, report.detail
            task.values = dict(report.values)
            _conclude(board, task, report)


def _conclude(board: Board, task: TaskRun, ended: Ended) -> None:
    if task.stopping or ended.how is Ending.STOPPED:
        state, reason = State.TERMINATED, task.stopping or "terminated"
    elif ended.how is Ending.REJECTED:
        state, reason = State.REJECTED, ended.detail
    elif ended.how is Ending.LOST:
        state, reason = State.FAILED, f"lost: {ended.detail}"
    elif ended.how is Ending.EXITED and ended.exit_code == 0:
        state, reason = State.SUCCESS, _which_attempt(board, task)
    else:
        return _fail_or_retry(board, task, ended)
    return members.finish(board, task, state, reason, at=ended.at)


def _fail_or_retry(board: Board, task: TaskRun, ended: Ended) -> None:
    definition = board.job_of(task.run).definition_of(task)
    if ended.how is Ending.TIMED_OUT:
        what = f"timed out after {span(definition.max_run_time)}" if definition.max_run_time else "timed out"
    else:
        what = f"exit {ended.exit_code}" + (f" ({ended.detail})" if ended.detail else "")
    reason = ", ".join(filter(None, [what, _which_attempt(board, task, even_the_first=True)]))
    if task.failures >= definition.retry_attempts or task.run.phase is Phase.CLOSED:
        members.finish(board, task, State.FAILED, reason, at=ended.at)
        return
    task.failures += 1
    task.retry_at = ended.at + definition.retry_delay
    delay = f"; tries again after {span(definition.retry_delay)}" if definition.retry_delay else ""
    members.wait(board, task, reason + delay)
    board.timers.add(task.retry_at, Due.RETRY, task)


def retry(board: Board, task: TaskRun) -> None:
    task.retry_at = None
    members.proceed(board, task)


def _which_attempt(board: Board, task: TaskRun, *, even_the_first: bool = False) -> str:
    retries = board.job_of(task.run).definition_of(task).retry_attempts
    if task.failures or (retries and even_the_first):
        return f"attempt {task.failures + 1} of {max(retries, task.failures) + 1}"
    return ""
