"""What the end of an attempt means: a result, a retry, or the command that follows a wait."""

from math import log

from easytask_tui.config.validation.limits import MAX_DURATION_DAYS
from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Ended, Ending
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import (
    Cause,
    Exited,
    GaveUp,
    Lost,
    NotInRetryOn,
    RunnerFault,
    Simple,
    SkipExit,
    TimedOut,
    Tries,
)
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.waits import DEPENDENCY, ForTime, Sensing, awaited_by
from easytask_tui.engine.rules import durations, incidents, task_runs
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY


def conclude(board: Board, task: TaskRun, ended: Ended) -> None:
    definition = board.definition_of(task)
    cause: Cause
    exit_code = ended.exit_code if ended.how is Ending.EXITED else None
    if ended.how is Ending.STOPPED or (task.stopping and task.is_sensing):
        state, cause = State.TERMINATED, task.stopping or Simple.STOPPED
    elif exit_code == 0 and waits_to_run(board, task):
        return go_on_to_the_command(board, task)
    elif exit_code in definition.success_exit_codes:
        state, cause = State.SUCCESS, Exited(exit_code, ended.detail, tries_of(task, definition))
    elif exit_code and exit_code == definition.skip_exit_code:
        state, cause = State.SKIPPED, SkipExit(exit_code)
    elif ended.how is Ending.REJECTED:
        state, cause = State.REJECTED, RunnerFault(ended.detail)
    elif ended.how is Ending.LOST and task.is_sensing:
        return _try_again(board, task, board.now, Simple.WATCHER_LOST)
    elif ended.how is Ending.LOST:
        state, cause = State.FAILED, Lost(ended.detail)
    elif ended.how is Ending.OUTPUT_FAILED:
        state, cause = State.FAILED, RunnerFault(ended.detail)
    else:
        return _fail_or_retry(board, task, definition, ended)
    task_runs.finish(board, task, state, cause, at=ended.at)
    if state is State.SUCCESS:
        durations.judge_attempt(board, task)
    return incidents.of_task(board, task)


def waits_to_run(board: Board, task: TaskRun) -> bool:
    """Whether it is waiting, and has a command to run after that."""
    return task.is_sensing and bool(board.whole_definition_of(task).cmd)


def go_on_to_the_command(board: Board, task: TaskRun) -> None:
    was_stale, task.stale = task.stale, None
    task.has_waited, task.failures, task.started_at, task.ready_at = True, 0, None, None
    task_runs.wait(board, task, DEPENDENCY)
    if was_stale and not task.forced:  # a member that it needs may be running again
        board.look_again(task)
    else:
        task_runs.proceed(board, task)


def _fail_or_retry(board: Board, task: TaskRun, definition: Task, ended: Ended) -> None:
    may_retry = task.failures < definition.retry_attempts and task.run.is_open
    may_retry &= task.stopping is None  # it ended before the stop reached it
    tries = tries_of(task, definition, even_the_first=True)
    cause: Cause
    if ended.how is not Ending.TIMED_OUT:
        cause = Exited(ended.exit_code, ended.detail, tries)
    elif isinstance(task.wait, Sensing):
        cause = GaveUp(ended.at - (task.started_at or ended.at), awaited_by(task.wait), tries)
        if not definition.max_run_time:
            # The next trigger is due. It must wait for this run's failure handlers, and not be skipped.
            may_retry, task.run.outranks_triggers = False, True
            board.touch_run(task.run)
    else:
        cause = TimedOut(definition.max_run_time, tries)
    if may_retry and not (task.is_sensing or _is_retried(definition, ended)):
        may_retry, cause = False, NotInRetryOn(cause)
    if may_retry:
        _try_again(board, task, ended.at, cause, delay_after(definition, task.failures))
    else:
        task_runs.finish(board, task, State.FAILED, cause, at=ended.at)
        incidents.of_task(board, task)


def _is_retried(task: Task, ended: Ended) -> bool:
    """An attempt that timed out has no exit code of its own to be listed."""
    return task.retry_on is None or (ended.how is Ending.EXITED and ended.exit_code in task.retry_on)


def delay_after(task: Task, earlier_failures: int) -> float:
    longest = task.retry_max_delay or MAX_DURATION_DAYS * DAY
    if not task.retry_delay:
        return 0
    # Compared as logarithms, since the power itself can overflow.
    if earlier_failures * log(task.retry_backoff) >= log(longest) - log(task.retry_delay):
        return longest
    return task.retry_delay * task.retry_backoff**earlier_failures


def _try_again(board: Board, task: TaskRun, since: Instant, failure: Cause, delay: float = 0) -> None:
    task.failures += 1
    task_runs.sleep(board, task, ForTime(task.run.job.days.local(since + delay), failure, delay))


def tries_of(task: TaskRun, definition: Task, *, even_the_first: bool = False) -> Tries | None:
    if task.failures or (definition.retry_attempts and even_the_first):
        return Tries(task.failures + 1, max(definition.retry_attempts, task.failures) + 1)
    return None
