"""Jobs with `after`, or with a dependency and no schedule. A run of one opens when what that names ends."""

from bisect import bisect_left, insort
from datetime import date

from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Excluded, OpenedBy, Replaced
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.history import Search
from easytask_tui.engine.model.jobs import JobState, UpstreamView
from easytask_tui.engine.model.links import TO_COME, Link
from easytask_tui.engine.model.runs import RECORDS, Origin, Phase, Run
from easytask_tui.engine.rules import parameters, runs, staleness
from easytask_tui.engine.rules.pairing import Window, in_window, last_due, link_to, on_date, seen_among
from easytask_tui.engine.rules.upstreams import reach_of
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import JUST, Instant


def announce(board: Board, upstream: Run) -> None:
    for job in board.dependents.get(upstream.job.name, ()):
        named = job.definition.needed.get(upstream.job.name, ())
        if job.view and named:
            job.view.outdated[upstream.job.name] = None
        ended = [name for name in named if _has_ended(upstream, name)]
        if ended and may_open(job, upstream):
            _open_if_released(board, job, upstream, ended)


def _has_ended(run: Run, full_name: str) -> bool:
    task = run.tasks.get(full_name.partition("/")[2])
    return run.phase is Phase.CLOSED or (task is not None and task.state in FINISHED)


def may_open(job: JobState, upstream: Run) -> bool:
    """One upstream run opens at most one run of it."""
    return (
        job.is_follower
        and upstream.sets_off_others
        and upstream.origin is not Origin.OVERLAPPED
        and job.name not in upstream.opened
        and not job.why_disabled()
        and job.definition.runs_on(upstream.run_date)
    )


def _open_if_released(board: Board, job: JobState, cause: Run, ended: list[str]) -> None:
    name, day = cause.job.name, cause.run_date
    last = cause.outranks_triggers and board.history.last(Search(name, dates=(day, day), without=RECORDS))
    is_earlier = bool(last and last.due_at > cause.due_at)
    view = (
        _view_at_the_time(board, job, cause)
        if is_earlier
        else view_of(board, job, day, cause.scheduled_at, name)
    )
    # Use the run that has just closed, even if the next one is already queued.
    _see(board, job, view, name, link_to(cause))
    view.outdated[name] = None
    released = next((each for each in ended if view.condition.support(each)), None)
    if released is None or _has_run_on(board, job, cause):
        return
    support = dict.fromkeys(each.partition("/")[0] for each in view.condition.support(released))
    cause.opened.append(job.name)
    board.touch_run(cause)
    run = runs.new_run(board, job, Origin.UPSTREAM, cause.scheduled_at, day, cause.due_at)
    if entry := why_excluded(run.job.calendars, run.scheduled_at, day, run.job.days.zone):
        run.origin = Origin.EXCLUDED
        runs.record(board, run, Excluded(entry))
        return
    run.opener, run.admitted, run.is_extra = name, True, cause.is_extra
    run.params = parameters.inherited(board, run.job, (view.links[each].run_id for each in support))
    # Each upstream keeps one run waiting, so a slow dependent builds no backlog. Every repair gets a run.
    run.outranks_triggers = is_earlier or cause.is_extra or cause.origin in (Origin.BACKFILL, Origin.MADE_UP)
    if not run.outranks_triggers and run.job.catchup != "all":
        for old in [
            old for old in job.waiting if (old.opener, old.run_date, old.params) == (name, day, run.params)
        ]:
            if old.started_at is None and (old.due_at == run.due_at or not old.outranks_triggers):
                runs.abandon(board, old, State.SKIPPED, Replaced(old.local_time))
    runs.open_run(board, run, OpenedBy(released))
    for each in support:
        board.link(run, each, view.links[each])
    staleness.take_run_inputs(board, run)
    if cause.outranks_triggers:
        board.revisit(job.name, day)


def _has_run_on(board: Board, job: JobState, upstream: Run) -> bool:
    """Whether a run of the job has used this upstream run. A rerun then makes that run stale, and opens no other."""
    linked = board.history.linked_to(upstream) if upstream.outranks_triggers else ()
    return any(run.job.name == job.name and run.links[upstream.job.name].is_input for run in linked)


def view_of(board: Board, job: JobState, day: date, moment: Instant, but: str = "") -> UpstreamView:
    """Over each upstream's last run of a date. It is kept, so each change costs one upstream and not all."""
    edge = moment - (job.definition.lookback or 0)
    if job.view is None or job.view.run_date != day:
        job.view = _empty_view(job, day, edge)
    view = job.view
    if edge != view.edge:
        low, high = (bisect_left(view.by_time, (each,)) for each in sorted((view.edge, edge)))
        view.outdated |= dict.fromkeys(name for _, name in view.by_time[low:high])
        view.edge = edge
    outdated, view.outdated = view.outdated, {}
    for name in outdated:
        if name != but:
            _see(board, job, view, name, _look(board, job, view, board.jobs[name]))
    return view


def _look(board: Board, job: JobState, view: UpstreamView, upstream: JobState) -> Link:
    link = on_date(board, upstream, view.run_date)
    if upstream.why_disabled():  # its triggers pass without any run moving, so always look again
        view.outdated[upstream.name] = None
    if not job.definition.lookback or link.undone or (link.run_id and not link.is_not_due):
        return link
    days = upstream.definition.days
    start, end = days.start_of(view.run_date - reach_of(job)), days.start_of(view.run_date) - JUST
    earlier = last_due(board, upstream, Window(start, end, end, looks_back=True))
    if earlier is None or earlier.due_at is None:
        return link
    insort(view.by_time, (earlier.due_at, upstream.name))
    return earlier if earlier.due_at >= view.edge else link


def _view_at_the_time(board: Board, job: JobState, cause: Run) -> UpstreamView:
    """For an earlier run that was repaired, the other upstreams count as they were at its time."""
    view, window = (
        _empty_view(job, cause.run_date, 0),
        Window.of(job.definition, cause.run_date, cause.due_at),
    )
    for name in view.outdated:
        _see(board, job, view, name, in_window(board, name, window))
    return view


def _empty_view(job: JobState, day: date, edge: Instant) -> UpstreamView:
    condition = Condition(job.definition.dependency, lambda _: TO_COME.seen)
    return UpstreamView(day, condition, edge, outdated=dict.fromkeys(job.definition.needed))


def _see(board: Board, job: JobState, view: UpstreamView, name: str, link: Link) -> None:
    view.links[name] = link
    for each in job.definition.needed[name]:
        view.condition.update(each, seen_among(board, view.links, each))


def forget_views(board: Board, of: JobState) -> None:
    """For when a job changes in a way that moves no run."""
    for job in board.dependents.get(of.name, ()):
        job.view = None
