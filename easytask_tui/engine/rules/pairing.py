"""Which run of an upstream group a dependent's run stands on."""

from datetime import date, timedelta

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Pairing, Run
from easytask_tui.engine.rules.history import DAY_SLACK
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.triggers import Firing

NOT_YET = Pairing(None, State.IDLE)
NO_RUN = Pairing(None, State.SKIPPED)


def pairing_with(run: Run) -> Pairing:
    return Pairing(run.id, run.state, run.void)


def pair(board: Board, run: Run, upstream: JobState | None) -> Run | Pairing:
    """The upstream's run, else NOT_YET or NO_RUN."""
    if upstream is None or upstream.removed:
        return NO_RUN
    days, schedule = run.job.days, upstream.definition.schedule
    start, end = days.start_of(run.run_date), days.end_of(run.run_date)
    # A run forced for another date is judged as of that date.
    moment = min(max(run.scheduled_at, start), end - 1) if run.origin is Origin.FORCED else run.scheduled_at
    start = min(start, moment - run.job.lookback) if run.job.lookback else start
    if schedule is None:
        found = latest_between(upstream, run.run_date, start, end)
        return found or (NOT_YET if board.now < end else NO_RUN)

    before, after = schedule.last_until(moment), schedule.next_after(moment)
    for firing in (
        before if before and before.at >= start else None,
        after if after and after.at < end else None,
    ):
        if firing is None:
            continue
        if found := _run_for(upstream, firing):
            return found
        if firing.at > upstream.cursor and not upstream.why_disabled():
            return NOT_YET
        if firing.at > upstream.since:
            return NO_RUN
        # A trigger from before the schedule was loaded never existed.
    return NO_RUN


def _run_for(upstream: JobState, firing: Firing) -> Run | None:
    displaced = False
    for run in reversed(upstream.history.get(firing.run_date, ())):
        if run.origin is Origin.FORCED:
            if run.opened_at >= firing.at:
                return run
        elif run.scheduled_at == firing.at:
            if run.origin is not Origin.OVERLAPPED:
                return run
            displaced = True
            break
    return _at_work(upstream, firing) if displaced else None


def _at_work(upstream: JobState, firing: Firing) -> Run | None:
    """The run that an overlapped trigger stands for."""
    earlier = (
        run
        for day in sorted(upstream.history, reverse=True)
        for run in reversed(upstream.history[day])
        if not run.is_record and run.scheduled_at < firing.at
    )
    return next(earlier, None)


def latest_between(upstream: JobState, run_date: date, start: Instant, end: Instant) -> Run | None:
    days = upstream.definition.days

    def belongs(run: Run) -> bool:
        if days.date_of(run.scheduled_at) != run.run_date:
            return run.run_date == run_date  # it ran for another date than the one on the clock
        return start <= run.scheduled_at < end

    first, last = days.date_of(start) - DAY_SLACK, days.date_of(end)
    dates = (last - timedelta(days=back) for back in range((last - first).days + 1))
    runs = (run for day in dates for run in reversed(upstream.history.get(day, ())))
    return next(filter(belongs, runs), None)
