"""A run from its opening to its result."""

from collections.abc import Iterable
from datetime import date

from easytask_tui.definitions.expression import show
from easytask_tui.definitions.states import BAD, FINISHED, LIVE, State
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.progress import Progress
from easytask_tui.engine.model.runs import HELD, Origin, Phase, Run, TaskRun
from easytask_tui.engine.rules import deadlines, history, incidents, members
from easytask_tui.schedule.days import Instant


def new_run(board: Board, job: JobState, origin: Origin, scheduled_at: Instant, run_date: date) -> Run:
    return Run(
        id=board.new_id(),
        job=job.definition,
        origin=origin,
        scheduled_at=scheduled_at,
        run_date=run_date,
        opened_at=board.now,
    )


def open_run(board: Board, run: Run, reason: str) -> None:
    job, previous = board.job_of(run), board.job_of(run).latest
    if previous and previous.phase is Phase.CLOSED and run.rank > previous.rank:
        _overtake(board, previous)
    job.waiting.append(run)
    job.consider_as_latest(run)
    history.remember(board, run)
    deadlines.watch(board, run)
    if job.latest is run:
        job.lapse = None
        for flags in job.flags.values():
            flags.unfrozen = None
    board.touch_job(job)
    if run.origin is not Origin.BACKFILL:  # there may be thousands; each gets its task runs in its turn
        populate(board, run, reason)
    board.move_run(run, State.ACTIVE, reason)
    board.unsettled[run] = None


def record_skipped(board: Board, run: Run, reason: str) -> None:
    """Notes a trigger that opens nothing."""
    job = board.job_of(run)
    run.phase, run.finished_at = Phase.CLOSED, board.now
    board.move_run(run, State.SKIPPED, reason)
    job.consider_as_latest(run)
    history.remember(board, run)
    deadlines.watch(board, run)
    board.touch_job(job)


def populate(board: Board, run: Run, reason: str, names: Iterable[str] | None = None) -> None:
    for name in run.job.tasks if names is None else names:
        task = TaskRun(id=board.new_id(), run=run, name=name)
        run.add(task)
        members.wait(board, task, reason)


def take_turns(board: Board, job: JobState) -> None:
    """One run of a job is at work at a time."""
    ready = [] if job.working else [run for run in job.waiting if run.admitted]
    if ready:
        # Today's triggers go between the runs of a backfill, or a long one would cost them their turns.
        begin(board, min(ready, key=lambda run: run.origin is Origin.BACKFILL))


def begin(board: Board, run: Run) -> None:
    """Sets a run to work: a waiting one, or a closed one that an operator reopens."""
    job = board.job_of(run)
    if run.origin is not Origin.ALONE:
        if run in job.waiting:
            job.waiting.remove(run)
        job.working = run
        board.touch_job(job)
    run.phase, run.finished_at, run.provisional, run.void = Phase.WORKING, None, False, False
    if not run.tasks:
        populate(board, run, run.reason)
    if run.origin is not Origin.ALONE:
        board.progress[run] = Progress(run)
    board.move_run(run, State.RUNNING if run.is_running else State.ACTIVE, "")
    board.unsettled[run] = None


def suspend(board: Board, run: Run) -> None:
    """Sends a run that has not started back to wait for its upstream groups."""
    job = board.job_of(run)
    if run.phase is not Phase.WAITING:
        job.waiting.insert(0, run)
    if job.working is run:
        job.working = None
        del board.progress[run]
    run.phase, run.admitted, run.provisional, run.finished_at = Phase.WAITING, False, False, None
    for task in run.tasks.values():
        board.withdraw(task)
    board.touch_job(job)


def advance(board: Board, run: Run) -> None:
    """Lets the members of a run at work follow what has changed, and closes it if that was all."""
    if progress := board.progress.get(run):
        for task in progress.stale():
            if not run.terminated or run.job.tasks[task.name].teardown_of:
                members.reconsider(board, task, progress)
    if not run.busy:
        close(board, run, *result(run))
        if run.job.kind == "group" and run.origin is not Origin.ALONE:
            incidents.of_group(board, run)


def result(run: Run) -> tuple[State, str]:
    tasks = run.tasks.values()
    if run.job.kind == "task" or run.origin is Origin.ALONE:
        (task,) = tasks
        return task.counts_as, task.reason
    if run.terminated:
        return State.TERMINATED, run.terminated
    held = [task for task in tasks if task.held_back]
    if run.job.success_when:
        met = Condition(run.job.success_when, lambda name: run.tasks[name].seen).truth
        if met is False or (met is None and not held):
            return State.FAILED, f"its success_when does not hold: {show(run.job.success_when)[:200]}"
    elif bad := [task for task in tasks if task.counts_as in BAD]:
        causes = [task for task in bad if task.state is not State.BLOCKED] or bad
        return State.FAILED, some([f"{task.name} {task.state.name.lower()}" for task in causes])
    if held:
        frozen = [task for task in held if task.frozen]
        first = (frozen or held)[0]
        return first.state, f"{some([task.name for task in frozen or held])}: {first.reason}"
    if all(task.state is State.SKIPPED for task in tasks):
        return State.SKIPPED, "every member was skipped" if tasks else "it has no members"
    return State.SUCCESS, ""


def close(board: Board, run: Run, state: State, reason: str) -> None:
    job = board.job_of(run)
    if run in job.waiting:
        job.waiting.remove(run)
    if job.working is run:
        job.working = None
    board.progress.pop(run, None)
    run.phase, run.finished_at, run.gate = Phase.CLOSED, board.now, None
    board.move_run(run, state, reason)
    board.touch_job(job)
    if run.origin is Origin.ALONE:
        return
    if run.job.kind == "group" and state in FINISHED:
        clean = state is State.SUCCESS and run.started_at is not None
        took = board.now - run.started_at if clean and run.started_at is not None else None
        board.add_result(job.name, run.id, state, took)
    if state in BAD and job.latest is not run and job.latest and job.latest.run_date != run.run_date:
        job.lapse = f"earlier run of {run.run_date} is {state.name}"
    if any(other.rank > run.rank for other in job.waiting):
        _overtake(board, run)
    take_turns(board, job)


def abandon(board: Board, run: Run, state: State, reason: str, *, provisional: bool = False) -> None:
    """Closes a run without its members having their turn."""
    board.progress.pop(run, None)
    for task in run.tasks.values():
        if task.provisional or (task.state not in FINISHED and task.state not in LIVE):
            members.finish(board, task, state, reason, provisional=provisional)
    run.provisional = provisional
    close(board, run, state, reason)


def cancel_unstarted(board: Board, job: JobState, reason: str) -> None:
    # The last goes first, so that none of them gets its turn on the way out.
    for run in reversed([run for run in job.open_runs() if run.started_at is None]):
        run.void = True
        abandon(board, run, State.SKIPPED, reason)


def replace(board: Board, run: Run) -> None:
    run.void = True
    abandon(
        board,
        run,
        State.SKIPPED,
        f"replaced by the next run before it started ({run.reason or 'it was waiting'})",
    )


def _overtake(board: Board, run: Run) -> None:
    reason = "still held or waiting when the next run opened"
    for task in run.tasks.values():
        if task.state not in FINISHED and task.state not in LIVE:
            members.finish(board, task, State.FAILED if task.failures else State.SKIPPED, reason)
    if run.state in HELD:
        run.void = True
        board.move_run(run, State.SKIPPED, reason)
