"""`warn_after` and `warn_under`, which stop nothing, and the timer for a group's `max_run_time`."""

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, TooQuick, TooSlow
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import ForApproval
from easytask_tui.engine.rules import problems
from easytask_tui.schedule.days import Instant


def warn(board: Board, node: Run | TaskRun, cause: Cause) -> None:
    node.warnings = (*node.warnings, cause)
    if isinstance(node, TaskRun):
        board.touch(node)
    else:
        board.touch_run(node)
    name = node.whole.full_name if isinstance(node, TaskRun) else node.job.name  # items share one problem
    problems.report(board, ProblemKind.LATE, node, cause, name=name)
    if node.state is State.SUCCESS and not any(isinstance(each, TooQuick) for each in node.warnings):
        # It was reported, and there is nothing left to fix.
        problems.withdraw(board, ProblemKind.LATE, name, node.id, is_fixed=False)


def forget(node: Run | TaskRun) -> None:
    """For a run or a task run that runs again, and is timed again."""
    node.warnings = tuple(each for each in node.warnings if not isinstance(each, TooSlow | TooQuick))


def watch_attempt(board: Board, task: TaskRun) -> None:
    definition = board.definition_of(task)
    # A runner enforces the `max_run_time` of whatever it runs.
    has_a_runner = definition.has_work and not definition.call
    limits = definition.warn_after, None if has_a_runner else definition.max_run_time
    for limit in filter(None, limits):
        if (began := _began(board, task)) is not None:
            board.timers.add(began + limit, Due.DURATION, task)
    if isinstance(task.wait, ForApproval) and task.wait.until:
        board.timers.add(task.wait.until.timestamp(), Due.DURATION, task)


def _began(board: Board, task: TaskRun) -> Instant | None:
    """For a task that is an approval and no more, the wait is its attempt."""
    if isinstance(task.wait, ForApproval):
        return None if board.definition_of(task).has_work else task.wait.since
    return task.attempt.started_at if task.attempt and task.state is State.RUNNING else None


def has_taken(board: Board, task: TaskRun, limit: float | None) -> bool:
    began = _began(board, task)
    return bool(limit and began is not None and began + limit <= board.now)


def check_attempt(board: Board, task: TaskRun) -> None:
    limit = board.definition_of(task).warn_after
    if limit and has_taken(board, task, limit) and not _was_slow(task):
        warn(board, task, TooSlow(limit))


def watch_all(board: Board) -> None:
    """For when the limits have been loaded, and may have changed."""
    for task in board.live.values():
        watch_attempt(board, task)
    for job in board.jobs.values():
        for run in job.working:
            watch_run(board, run)
        for run in (*job.open_runs(), *job.alone.values()):
            for task in run.members.asking.values():
                watch_attempt(board, task)
                board.questions_to_review[task] = None  # an older version made no problem of it


def judge_attempt(board: Board, task: TaskRun) -> None:
    """For an attempt that has just succeeded, perhaps while no scheduler was running."""
    definition, attempt = board.definition_of(task), task.attempt
    if attempt and attempt.started_at and attempt.finished_at:
        _judge(
            board,
            task,
            attempt.finished_at - attempt.started_at,
            definition.warn_after,
            definition.warn_under,
        )


def start_run(board: Board, run: Run) -> None:
    if run.running_since is None and run.has_turn and not run.is_of_one_task:
        run.running_since = board.now
        forget(run)
        board.touch_run(run)
        watch_run(board, run)


def watch_run(board: Board, run: Run) -> None:
    job = board.job_of(run).definition
    for limit in filter(None, (job.warn_after, job.max_run_time)):
        if run.running_since is not None:
            board.timers.add(run.running_since + limit, Due.DURATION, run.id)


def check_run(board: Board, run: Run) -> None:
    limit = board.job_of(run).definition.warn_after
    if limit and has_run_for(board, run, limit) and not _was_slow(run):
        warn(board, run, TooSlow(limit))


def has_run_for(board: Board, run: Run, limit: float) -> bool:
    return run.running_since is not None and run.running_since + limit <= board.now


def judge_run(board: Board, run: Run, since: float | None) -> None:
    """For a run that has just closed. A rerun of some members is never too quick."""
    job = board.job_of(run).definition
    if run.state is State.SUCCESS and since is not None and (job.warn_after or job.warn_under):
        least = job.warn_under if since <= (run.started_at or 0) else None
        _judge(board, run, run.last_task_end(since) - since, job.warn_after, least)


def _judge(board: Board, node: Run | TaskRun, took: float, most: float | None, least: float | None) -> None:
    if most and took > most and not _was_slow(node):
        warn(board, node, TooSlow(most))
    elif least and took < least:
        warn(board, node, TooQuick(least, max(took, 0)))


def _was_slow(node: Run | TaskRun) -> bool:
    return any(isinstance(each, TooSlow) for each in node.warnings)
