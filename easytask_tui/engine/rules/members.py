"""A task run from the opening of its run to the moment that it may start."""

from easytask_tui.definitions.expression import show
from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.explain.phrases import clock
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.conditions import GO
from easytask_tui.engine.model.progress import Progress
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.rules import incidents
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.triggers import Schedule

_LONGEST_EXPRESSION_LOGGED = 200


def reconsider(board: Board, task: TaskRun, progress: Progress) -> None:
    settled = task.state in FINISHED and not task.provisional
    if settled or task.state in LIVE or task.ready_at is not None:
        return
    verdict = progress.verdict(task)
    if board.debug and (condition := task.run.job.tasks[task.name].condition):
        written = show(condition)[:_LONGEST_EXPRESSION_LOGGED]
        board.debug(f"{task.full_name}: {written} evaluated: {verdict.reason or 'true'}")
    if verdict is GO:
        if task.state in FINISHED:
            wait(board, task, "its dependency holds now")
        task.ready_at = board.now
        proceed(board, task)
    elif verdict.state is State.ACTIVE:
        wait(board, task, verdict.reason)
    elif (verdict.state, verdict.reason) != (task.state, task.reason):
        finish(board, task, verdict.state, verdict.reason, provisional=True)
        incidents.of_task(board, task)


def wait(board: Board, task: TaskRun, reason: str) -> None:
    """Shows a task run as waiting, in the state that its flags call for."""
    task.provisional, task.ignored, task.finished_at = False, False, None
    task.frozen = task.frozen or why_frozen(board, task)
    if task.frozen:
        board.move(task, State.FREEZE, task.frozen)
    elif task.failures:
        board.move(task, State.RESTARTING, reason)
    elif disabled := _why_disabled(board, task):
        board.move(task, State.PASSIVE, disabled)
    else:
        board.move(task, State.UNFREEZE if task.state is State.UNFREEZE else State.ACTIVE, reason)


def proceed(board: Board, task: TaskRun) -> None:
    """Its dependency holds: at its time it joins the queue for a slot, unless a flag stands in the way."""
    run, not_before = task.run, board.job_of(task.run).definition_of(task).not_before
    earliest = board.now
    if not_before and not task.forced:
        earliest = run.job.earliest_start(run.run_date, not_before, _schedule_behind(board, run))
    if earliest > board.now:
        sleep_until(board, task, earliest, f"not before {clock(earliest, run.job.days.zone)}")
    elif not is_stopped_by_a_flag(board, task):
        board.slots.join(task)
        board.touch(task)


def _schedule_behind(board: Board, run: Run) -> Schedule | None:
    """Its job's own, else that of the job whose trigger opened it, through any number of groups with none."""
    job, cause = run.job, run.cause
    while job.schedule is None and cause in board.jobs:
        opener = board.jobs[cause]
        runs = opener.history.get(run.run_date, ())
        job = opener.definition
        cause = next((each.cause for each in runs if each.scheduled_at == run.scheduled_at), None)
    return job.schedule


def sleep_until(board: Board, task: TaskRun, moment: Instant, reason: str) -> None:
    task.wake_at = moment
    wait(board, task, reason)
    board.timers.add(moment, Due.WAKE, task)


def is_stopped_by_a_flag(board: Board, task: TaskRun) -> bool:
    if off := _why_disabled(board, task) or _why_excluded(board, task):
        if task.failures:
            finish(board, task, State.FAILED, f"not retried: {off}")
        else:
            finish(board, task, State.SKIPPED, off)
        return True
    task.frozen = task.frozen or why_frozen(board, task)
    if task.frozen:
        task.held_back = True
        board.move(task, State.FREEZE, task.frozen)
    return bool(task.frozen)


def finish(
    board: Board,
    task: TaskRun,
    state: State,
    reason: str,
    *,
    at: Instant | None = None,
    provisional: bool = False,
) -> None:
    job = board.job_of(task.run)
    task.provisional = provisional
    task.ignored = state is State.FAILED and job.definition_of(task).ignore_failure
    task.finished_at = board.now if at is None else at
    task.ticket = task.wake_at = task.frozen = task.stopping = None
    task.held_back = task.forced = False
    board.move(task, state, reason)
    attempt = task.attempt
    timed = at is not None and state is State.SUCCESS and attempt and attempt.started_at
    board.add_result(task.full_name, task.id, state, task.finished_at - timed if timed else None)


def clear(board: Board, task: TaskRun, reason: str) -> None:
    """Forgets a task run's result, so that it runs again once its dependency holds."""
    task.ready_at = task.wake_at = task.started_at = task.ticket = None
    task.failures, task.held_back, task.values = 0, False, {}
    wait(board, task, reason)
    if progress := board.progress.get(task.run):
        progress.look_again(task)


def why_frozen(board: Board, task: TaskRun) -> str | None:
    """The freeze that is in force today, on the task or on its group."""
    job, run = board.job_of(task.run), task.run
    if task.forced or not job.flags:
        return None
    names = [task.full_name] if run.forced else [task.full_name, job.name]
    today = job.definition.days.date_of(board.now)
    return next(filter(None, (job.flags_of(name).frozen.get(today) for name in names)), None)


def _why_disabled(board: Board, task: TaskRun) -> str | None:
    """Only a member's own flag counts. Disabling a whole job lets a run that has started finish."""
    job = board.job_of(task.run)
    return None if task.forced or task.run.job.kind == "task" else job.why_disabled(job.definition_of(task))


def _why_excluded(board: Board, task: TaskRun) -> str | None:
    """A member's own calendars. Forcing a group waives those that the group has too."""
    run = task.run
    calendars = board.job_of(run).definition_of(task).calendars
    if not calendars or task.forced or task.failures or run.job.kind == "task":
        return None
    kept = tuple(
        each for each in calendars if not (run.origin is Origin.FORCED and each in run.job.calendars)
    )
    return why_excluded(kept, run.scheduled_at, run.run_date, run.job.days.zone)
