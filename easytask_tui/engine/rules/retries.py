"""Which failures are tried again, and after how long."""

from math import log

from easytask_tui.config.validation.limits import MAX_DURATION_DAYS
from easytask_tui.definitions.catalogue import Task
from easytask_tui.engine.model.attempts import Ended, Ending
from easytask_tui.schedule.series import DAY


def is_retried(task: Task, ended: Ended) -> bool:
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
