"""Groups that depend on groups: letting their runs in, and opening those of groups with no schedule."""

from datetime import date

from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.conditions import GO, Condition
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Pairing, Phase, Run
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.rules import lifecycle, members
from easytask_tui.engine.rules.history import reach_of
from easytask_tui.engine.rules.pairing import NOT_YET, latest_between, pair, pairing_with
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import Instant


def admit(board: Board, run: Run) -> None:
    """Judges a waiting run by the upstream runs that it is paired with."""
    job = board.job_of(run)
    if not run.admitted and run.job.dependency:
        if not run.pairings:
            run.pairings = {name: _pairing(board, run, name) for name in names(run.job.dependency)}
        if run.gate is None:
            run.gate = Condition(run.job.dependency, lambda name: run.pairings[name].seen)
            board.timers.add(run.job.days.end_of(run.run_date), Due.PAIRING, run)
        verdict = run.gate.verdict()
        if board.debug:
            board.debug(f"{job.name}: its dependency on other groups evaluated: {verdict.reason or 'true'}")
        if verdict.state is State.ACTIVE:
            _show_waiting(board, run, verdict.reason, "waits for its group's dependency")
            return
        if verdict is not GO:
            lifecycle.abandon(board, run, verdict.state, verdict.reason, provisional=True)
            return
    run.admitted, run.gate = True, None
    lifecycle.take_turns(board, job)
    if run.phase is Phase.WAITING:
        _show_waiting(board, run, "waits for the run before it", "waits for the run before it")


def _show_waiting(board: Board, run: Run, reason: str, members_reason: str) -> None:
    first = next(iter(run.tasks.values()), None)
    if run.state is not State.ACTIVE or (first and first.reason != members_reason):
        for task in run.tasks.values():
            if task.provisional or (task.state not in FINISHED and task.ready_at is None):
                members.wait(board, task, members_reason)
    board.move_run(run, State.ACTIVE, reason)


def _pairing(board: Board, run: Run, name: str) -> Pairing:
    paired = pair(board, run, board.jobs.get(name))
    return pairing_with(paired) if isinstance(paired, Run) else paired


def announce(board: Board, upstream_run: Run) -> None:
    """Tells the groups that depend on a run's job that its state has changed."""
    name = upstream_run.job.name
    for dependent in board.dependents.get(name, ()):
        if dependent.why_disabled():
            dependent.upstream_watch = None
            continue
        for run in _undecided_runs(dependent, closed_too=not upstream_run.quiet):
            old = run.pairings.get(name)
            if old and old.run_id == upstream_run.id:
                _repair(board, run, name, pairing_with(upstream_run))
            elif old and abs(run.run_date - upstream_run.run_date) <= reach_of(dependent):
                new = _pairing(board, run, name)
                # Other pairings stand, since the runs behind them may have left memory.
                if new.run_id == upstream_run.id or old == NOT_YET:
                    _repair(board, run, name, new)
        if dependent.definition.schedule is None and name in _watch(board, dependent, upstream_run):
            _open_if_released(board, dependent, upstream_run)


def pair_again(board: Board, run: Run) -> None:
    """For when an upstream run that was expected may no longer come."""
    if run.phase is Phase.WAITING:
        for name in [name for name, pairing in run.pairings.items() if pairing == NOT_YET]:
            _repair(board, run, name, _pairing(board, run, name))


def _undecided_runs(job: JobState, *, closed_too: bool) -> list[Run]:
    """Runs that have yet to start, and the last of each date if its dependency closed it."""
    closed = (job.run_on(day) for day in job.history if closed_too)
    unstarted = [run for run in job.open_runs() if run.started_at is None and not run.forced]
    return [*unstarted, *(run for run in closed if run and run.provisional)]


def _repair(board: Board, run: Run, name: str, new: Pairing) -> None:
    old = run.pairings[name]
    if new == old or (run.admitted and old.state not in FINISHED):
        return
    run.pairings[name] = new
    board.changes.runs[run.id] = run
    if run.phase is not Phase.WAITING or run.admitted:
        lifecycle.suspend(board, run)
    if run.gate:
        run.gate.update(name, new.seen)
    board.unsettled[run] = None


def view_of(board: Board, dependent: JobState, run_date: date, moment: Instant) -> Condition | None:
    """An unscheduled group's dependency, over each upstream's latest run of a date."""

    def look(name: str) -> Seen:
        run, lookback = board.jobs[name].run_on(run_date), dependent.definition.lookback
        if run is None and lookback:
            run = latest_between(board.jobs[name], run_date, moment - lookback, moment)
        return _seen(run)

    return Condition(dependent.definition.dependency, look) if dependent.definition.dependency else None


def _seen(run: Run | None) -> Seen:
    return (pairing_with(run) if run else NOT_YET).seen


def _watch(board: Board, dependent: JobState, upstream_run: Run) -> dict[str, Seen]:
    """Brings an unscheduled group's view of its upstreams to the date of this run."""
    run_date, name = upstream_run.run_date, upstream_run.job.name
    if (
        dependent.upstream_watch is None
        or dependent.upstream_watch[0] != run_date
        or dependent.definition.lookback
    ):
        view = view_of(board, dependent, run_date, upstream_run.scheduled_at)
        if view is None:
            return {}
        dependent.upstream_watch = run_date, view
    condition = dependent.upstream_watch[1]
    if name in condition.seen:
        # A run that has just closed speaks for itself, even if the next one is already queued.
        closed = upstream_run.phase is Phase.CLOSED and upstream_run.origin is not Origin.OVERLAPPED
        condition.update(name, _seen(upstream_run if closed else board.jobs[name].run_on(run_date)))
    return condition.seen


def _open_if_released(board: Board, dependent: JobState, cause: Run) -> None:
    assert dependent.upstream_watch
    condition, name = dependent.upstream_watch[1], cause.job.name
    if cause.phase is not Phase.CLOSED or cause.origin is Origin.OVERLAPPED:
        return
    if cause.quiet or dependent.name in cause.released or not condition.holds_because_of(name):
        return
    if not dependent.definition.runs_on(cause.run_date):
        return
    cause.released.append(dependent.name)
    board.changes.runs[cause.id] = cause
    run = lifecycle.new_run(board, dependent, Origin.UPSTREAM, cause.scheduled_at, cause.run_date)
    run.cause, run.admitted = name, True
    if excluded := why_excluded(run.job.calendars, run.scheduled_at, run.run_date, run.job.days.zone):
        run.origin = Origin.EXCLUDED
        lifecycle.record_skipped(board, run, excluded)
        return
    # Each upstream keeps one run waiting, so a slow dependent never builds a backlog.
    if cause.origin is not Origin.BACKFILL and run.job.catchup != "all":
        for old in [old for old in dependent.waiting if (old.cause, old.run_date) == (name, run.run_date)]:
            lifecycle.replace(board, old)
    lifecycle.open_run(board, run, f"opened by {name}")
