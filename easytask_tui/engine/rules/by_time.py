"""The work of a job that is meant at a time (`AtTime`), or so far on a date (`SoFar`).

The runs that exist come first. The schedule is asked only about a trigger that has no run, which is one of these:

    still to come   the scheduler has not reached it yet
    not due         a calendar excludes it, so what needs it is skipped
    not done        it was missed, or its job was disabled or not yet loaded, so what needs it is blocked

Say `load` runs at 02:00 and 14:00. A run of 06:00 means the 02:00 trigger, and is blocked if that was missed. A run
of 01:00 finds no earlier trigger that day, so it waits for the one of 02:00.

A follower has no run until its upstreams have ended. Until then it is judged by them: it is still to come
while one of them is, and BLOCKED if one of them failed. So with `up`, a follower `mid`, and a 06:00 `report`
that needs `mid`, the report's link is to `mid` with no run, `via` the run of `up`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Overlapped, Undone
from easytask_tui.engine.model.conditions import GO, Condition
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import NOT_DUE, TO_COME, Link
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.engine.rules import work
from easytask_tui.engine.rules.link_views import behind, link_to, seen_among
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import JUST, Instant
from easytask_tui.schedule.triggers import Firing


class AtTime(NamedTuple):
    """Back from `moment` to `start`, and failing that onward to `end`."""

    start: Instant
    moment: Instant
    end: Instant
    looks_back: bool = False  # past what was not due

    @classmethod
    def of(cls, job: Job, run_date: date, moment: Instant) -> "AtTime":
        start, end = job.days.start_of(run_date), job.days.end_of(run_date)
        if job.lookback:
            start = min(start, moment - job.lookback)
        return cls(start, moment, end, looks_back=bool(job.lookback))


class SoFar(NamedTuple):
    run_date: date
    back_to: Instant | None = None  # with `lookback`, for an upstream that has no run on that date

    @classmethod
    def of(cls, job: Job, run_date: date, moment: Instant) -> "SoFar":
        return cls(run_date, moment - job.lookback if job.lookback else None)


def time_of(run: Run) -> AtTime:
    moment, days = run.scheduled_at, run.job.days
    if run.due_at != moment:  # it was forced, perhaps for another date, and is judged as of that date
        moment = min(max(moment, days.start_of(run.run_date)), days.end_of(run.run_date) - 1)
    return AtTime.of(run.job, run.run_date, moment)


# So far on a date


def so_far(board: Board, job: JobState, rule: SoFar) -> Link:
    link = _last_of_date(board, job, rule.run_date)
    has_work_that_day = link.undone or (link.run_id and not link.is_not_due)
    if rule.back_to is None or has_work_that_day:
        return link
    end = job.definition.days.start_of(rule.run_date) - JUST
    return last_due(board, job, AtTime(rule.back_to, end, end, looks_back=True)) or link


def _last_of_date(board: Board, job: JobState, day: date) -> Link:
    schedule = job.definition.schedule
    of_that_day = RunSearch(job.name, dates=(day, day), with_custom_params=False)
    not_excluded = of_that_day._replace(without=frozenset({Origin.EXCLUDED}))
    run = board.history.last(not_excluded) or board.history.last(of_that_day)
    firing = schedule and schedule.last_on(day, board.now if job.why_disabled() else job.cursor)
    if firing and _has_no_run(board, job, firing, run):
        link = _without_a_run(board, job, firing)
        if not link.is_not_due:
            return link
    if run:
        return _counting_for(board, run)
    if schedule:
        firing = schedule.next_after(max(job.cursor, job.definition.days.start_of(day) - JUST))
        return _without_a_run(board, job, firing) if firing and firing.run_date <= day else NOT_DUE
    if job.why_disabled():
        return Link(State.SKIPPED, Undone.DISABLED)
    return TO_COME if job.definition.runs_on(day) else NOT_DUE


# At a time


def links_at(board: Board, name: str, rule: AtTime) -> dict[str, Link]:
    """To a job and, if it is a follower, to all that it follows, however far up."""
    links: dict[str, Link] = {}
    pending = [name]
    while pending:
        job = board.jobs.get(pending[-1])
        upstreams = job.definition.needed if job and job.is_follower and not job.removed else ()
        if unknown := [each for each in upstreams if each not in links]:
            pending += unknown
        elif (each := pending.pop()) not in links:
            links[each] = _link_at(board, job, rule, links) if job and not job.removed else NOT_DUE
    return links


def _link_at(board: Board, job: JobState, rule: AtTime, further_up: Mapping[str, Link]) -> Link:
    found = last_due(board, job, rule)
    if job.definition.schedule:
        return found or _next(board, job, rule) or NOT_DUE
    unopened = _unopened(board, job, rule, further_up)
    if found and not _comes_before(found, unopened, rule):
        return found
    is_owed = unopened.state is State.BLOCKED or (unopened.is_to_come and unopened.via_run_id is not None)
    if is_owed and (unopened.due_at or 0) <= rule.moment:
        return unopened
    return _next(board, job, rule) or unopened


def _comes_before(found: Link, unopened: Link, rule: AtTime) -> bool:
    """Whether the run that was found is out of date, because a later one was due by the dependent's time."""
    if unopened.is_not_due or unopened.due_at is None or unopened.due_at > rule.moment:
        return False
    return unopened.due_at > (found.due_at or 0) or (unopened.via_run_id or 0) > (found.run_id or 0)


def last_due(board: Board, job: JobState, rule: AtTime) -> Link | None:
    """The latest work by the rule's moment. Looking back, work that was not due is meant only if all is such."""
    latest = None
    for link in latest_first(board, job, rule):
        if not (rule.looks_back and link.is_not_due):
            return link
        latest = latest or link
    return latest


def latest_first(board: Board, job: JobState, rule: AtTime) -> Iterator[Link]:
    """A link for each piece of work from the rule's moment back to its start, whether or not it has a run."""
    schedule, until = job.definition.schedule, rule.moment
    while True:
        run = board.history.last(RunSearch(job.name, due=(rule.start, until), with_custom_params=False))
        firing = schedule.last_until(until) if schedule else None
        if firing and firing.at >= rule.start and _has_no_run(board, job, firing, run):
            yield _without_a_run(board, job, firing)
            until = firing.at - JUST
        elif run:
            trigger = work.trigger_ahead_of(board, run)
            if trigger is None or trigger >= rule.end:
                yield _counting_for(board, run)
            until = run.due_at - JUST
        else:
            return


def _next(board: Board, job: JobState, rule: AtTime) -> Link | None:
    """The first work after the rule's moment, and before its end."""
    schedule = job.definition.schedule
    firing = schedule.next_after(rule.moment) if schedule else None
    if firing and firing.at >= rule.end:
        firing = None
    # While a trigger is to come, a run that was forced ahead of it does not count.
    without = frozenset({Origin.FORCED} if firing else ())
    until = firing.at if firing and firing.at > job.since else rule.end - JUST
    search = RunSearch(job.name, due=(rule.moment + JUST, until), without=without, with_custom_params=False)
    run = board.history.first(search)
    if run and firing and work.trigger_ahead_of(board, run):
        run = board.history.first(search._replace(after=run))
    if run:
        is_for_later_work = firing and run.due_at > firing.at and _was_opened_since_loading(board, job, run)
        if not is_for_later_work:
            return _counting_for(board, board.history.newest_of(run))
    if firing is None:
        return None
    run = work.run_for_trigger(board, job.name, firing.at)
    return link_to(run) if run else _without_a_run(board, job, firing)


def _has_no_run(board: Board, job: JobState, firing: Firing, last: Run | None) -> bool:
    """Whether no run stands for this trigger. `last` is the job's latest run by then.

    If the schedule has changed, a run under the old one stands for the new one's triggers from before the change.
    """
    is_from_before_loading = firing.at <= job.since
    if is_from_before_loading and (last is None or last.run_date < firing.run_date):
        day = firing.run_date, firing.run_date
        later = board.history.first(RunSearch(job.name, dates=day, with_custom_params=False))
        if later and not _was_opened_since_loading(board, job, later):
            return False
    if last is None:
        return True
    if firing.at <= last.due_at:
        return False
    return not is_from_before_loading or _was_opened_since_loading(board, job, last)


def _was_opened_since_loading(board: Board, job: JobState, run: Run) -> bool:
    return (board.history.get(run.work) or run).opened_at > job.since


def _counting_for(board: Board, run: Run) -> Link:
    """An overlapped trigger counts as the run that was still running, if nothing tells the two apart."""
    running = board.history.get(run.cause.run_id) if isinstance(run.cause, Overlapped) else None
    return link_to(board.history.newest_of(running) if running else run)


def _without_a_run(board: Board, job: JobState, firing: Firing) -> Link:
    definition = job.definition
    if firing.at > job.cursor and not job.why_disabled():
        link = TO_COME
    elif why_excluded(definition.calendars, firing.at, firing.run_date, definition.days.zone):
        link = NOT_DUE
    elif firing.at <= job.since and (marked := job.before_loading or board.before_loading):
        link = Link(marked)
    elif job.why_disabled():
        link = Link(State.SKIPPED, Undone.DISABLED)
    else:
        link = Link(State.SKIPPED, Undone.NOT_LOADED if firing.at <= job.since else Undone.MISSED)
    return replace(link, due_at=firing.at, run_date=firing.run_date)


# A job with no schedule and no run


def _unopened(board: Board, job: JobState, rule: AtTime, further_up: Mapping[str, Link]) -> Link:
    definition, disabled = job.definition, job.why_disabled()
    if not definition.is_follower:
        link = Link(State.SKIPPED, Undone.DISABLED) if disabled else TO_COME
    else:
        link = _by_its_upstreams(board, job, further_up)
        moment = rule.moment if link.due_at is None else link.due_at
        day = link.run_date or definition.days.date_of(moment)
        if link.is_not_due or not is_due_at(definition, day, moment):
            link = _by_a_later_trigger(board, job, rule) or NOT_DUE
        if disabled and not link.is_not_due:
            link = Link(State.SKIPPED, Undone.DISABLED, due_at=link.due_at, run_date=link.run_date)
    # Only an operator would start it, and none has by the day's end.
    is_given_up = link.is_to_come and link.due_at is None and board.now >= rule.end
    return NOT_DUE if is_given_up else link


def _by_its_upstreams(board: Board, job: JobState, links: Mapping[str, Link]) -> Link:
    condition = Condition(job.definition.dependency, lambda name: seen_among(board, links, name))
    link_of = {name: links[name.partition("/")[0]] for name in condition.seen}
    verdict = condition.verdict()
    if verdict is GO:
        return _released(
            board, job, [link_of[name] for name, seen in condition.seen.items() if seen.state in FINISHED]
        )
    if verdict.state is State.ACTIVE:
        # The link is renewed when the upstream chosen here moves, so choose the one likely to end last.
        name = max(reversed(condition.unfinished), key=lambda name: link_of[name].due_at or 0)
    elif verdict.state is State.BLOCKED:
        name = next(name for name in condition.lacking() if condition.seen[name].needs_repair)
    else:
        return NOT_DUE
    return behind(condition.seen[name], link_of[name], name.partition("/")[0], link_of[name])


def _released(board: Board, job: JobState, ended: list[Link]) -> Link:
    """For a follower whose expression holds, and yet has no run: it was disabled then, or not yet loaded."""
    runs = (run for link in ended if (run := board.history.get(link.run_id)))
    first = min(
        (run for run in runs if run.opens_followers or not run.is_record),
        key=lambda run: run.due_at,
        default=None,
    )
    if first is None:  # all that it follows is from before loading, and it counts as that does
        marked = next((link for link in ended if link.state is State.SUCCESS), None)
        return Link(State.SUCCESS, due_at=marked.due_at, run_date=marked.run_date) if marked else TO_COME
    undone = Undone.NOT_LOADED if first.due_at <= job.since else Undone.MISSED
    return Link(State.SKIPPED, undone, due_at=first.due_at, run_date=first.run_date)


def _by_a_later_trigger(board: Board, job: JobState, rule: AtTime) -> Link | None:
    """A follower is still to come while an upstream has another run to come that day, which may open it."""
    for name in job.definition.needed:
        upstream = board.jobs.get(name)
        if upstream is None:
            continue
        coming = [link_to(run) for run in (*upstream.working, next(iter(upstream.waiting), None)) if run]
        if (at := upstream.next_at) is not None:
            coming.append(replace(TO_COME, due_at=at, run_date=upstream.definition.days.date_of(at)))
        for link in coming:
            assert link.due_at is not None and link.run_date
            if rule.moment < link.due_at < rule.end and is_due_at(job.definition, link.run_date, link.due_at):
                return behind(TO_COME.seen, link, name, link)
    return None


def is_due_at(job: Job, day: date, moment: Instant) -> bool:
    return job.runs_on(day) and not why_excluded(job.calendars, moment, day, job.days.zone)
