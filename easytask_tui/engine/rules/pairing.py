"""Which run of an upstream group a run uses.

It uses the runs that exist. The schedule is asked only about a trigger that has no run: whether that is
still to come, was not due, or was due and not done.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Overlapped, Undone
from easytask_tui.engine.model.conditions import GO, Condition
from easytask_tui.engine.model.history import Search
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import NOT_DUE, TO_COME, Link
from easytask_tui.engine.model.runs import RECORDS, Origin, Phase, Run
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import JUST, Instant
from easytask_tui.schedule.triggers import Firing

_EXCLUDED = frozenset({Origin.EXCLUDED})


class Window(NamedTuple):
    """Where a dependent looks: back from its own time, and failing that onward to the end of its day."""

    start: Instant
    moment: Instant
    end: Instant
    looks_back: bool = False  # past what was not due

    @classmethod
    def of(cls, job: Job, run_date: date, moment: Instant) -> "Window":
        start, end = job.days.start_of(run_date), job.days.end_of(run_date)
        return cls(
            min(start, moment - job.lookback) if job.lookback else start, moment, end, bool(job.lookback)
        )


def pair(board: Board, run: Run, name: str) -> Link:
    """A run's link to this group, as it should be now."""
    old = run.links.get(name) or _inherited(board, run, name)
    if old and old.pinned and old.due_at is not None:
        new = _for_trigger(board, name, old.due_at) if name in run.links else old
        return replace(new, pinned=True, is_input=old.is_input and name in run.links)
    moment, days = run.scheduled_at, run.job.days
    if run.due_at != moment:  # it was forced, perhaps for another date, and is judged as of that date
        moment = min(max(moment, days.start_of(run.run_date)), days.end_of(run.run_date) - 1)
    return in_window(board, name, Window.of(run.job, run.run_date, moment))


def _for_trigger(board: Board, name: str, due_at: Instant) -> Link:
    """It looks further up only if the run has ended stale, since only then can a newer one be coming."""
    job, run = board.jobs.get(name), board.history.last(Search(name, due=(due_at, due_at)))
    if job and not job.removed and run and not run.is_record and not (run.state in FINISHED and run.is_stale):
        return link_to(run)
    return in_window(board, name, Window(due_at, due_at, due_at))


def _inherited(board: Board, run: Run | None, name: str) -> Link | None:
    """A run that an upstream run opened sees what that run saw."""
    while run and run.opener:
        run = board.history.get(run.opener_id)
        link = run and run.links.get(name)
        if link and link.pinned and (upstream := board.history.get(link.run_id)):
            return replace(link_to(upstream), pinned=True)
    return None


def link_to(run: Run) -> Link:
    # A group that only disabling kept back has not failed, as far as failure handlers go.
    state = State.BLOCKED if run.state is State.FAILED and run.undone is Undone.DISABLED else run.state
    return Link(state, run.undone, run.id, run.due_at, run.run_date)


def seen_through(board: Board, link: Link, full_name: str) -> Seen:
    """The job that a link is to, or a member of it, as it is now."""
    member = full_name.partition("/")[2]
    upstream = board.history.get(link.run_id)
    if upstream is None or upstream.is_record:
        return link.seen
    if not member:
        return link_to(upstream).seen
    if task := upstream.tasks.get(member):
        if upstream.undone is Undone.DROPPED:
            return task.seen._replace(undone=Undone.DROPPED)
        is_kept_back = task.state is State.BLOCKED and not upstream.admitted
        return task.seen._replace(undone=task.undone or Undone.MISSED) if is_kept_back else task.seen
    # A queued backfill has yet to get its members. Any other run opened before this one was defined.
    return Seen(State.SKIPPED, undone=Undone.MISSED) if upstream.phase is Phase.CLOSED else Seen(State.IDLE)


def seen_among(board: Board, links: Mapping[str, Link], full_name: str) -> Seen:
    """For a dependency. The link is enough for a whole job, but not for a member."""
    job, _, member = full_name.partition("/")
    return seen_through(board, links[job], full_name) if member else links[job].seen


def in_window(board: Board, name: str, window: Window) -> Link:
    """Groups with no schedule are judged by their own upstreams, so those come first, however far up."""
    links: dict[str, Link] = {}
    pending = [name]
    while pending:
        job = board.jobs.get(pending[-1])
        upstreams = job.definition.needed if job and job.is_follower and not job.removed else ()
        if unknown := [each for each in upstreams if each not in links]:
            pending += unknown
        elif (each := pending.pop()) not in links:
            links[each] = _link_in(board, job, window, links) if job and not job.removed else NOT_DUE
    return links[name]


def along_the_chain(board: Board, name: str, link: Link, moved: Run) -> Link | None:
    """A link that waits for `moved`, further up a chain of groups with no schedule, as it is after that move.

    None if only `pair` can tell. That reads the whole chain, which would be too slow to do at every step.
    """
    job = moved.job.name
    dependents = board.dependents.get(job, ())
    if not link.is_to_come or moved is not board.job_of(moved).latest:  # a later run may be further along
        return None
    if any(each.definition.needs_members_of(job) for each in dependents):
        return None
    if moved.state not in FINISHED:
        return link
    onward = [each for each in dependents if each.name in board.dependents]
    opened = onward[0].latest if len(onward) == 1 and onward[0].name != name else None
    if opened is None or opened.opener_id != moved.id or opened.state in FINISHED or opened.is_extra:
        return None
    return replace(link, via=opened.job.name, via_run_id=opened.id)


def _link_in(board: Board, job: JobState, window: Window, further_up: Mapping[str, Link]) -> Link:
    found = last_due(board, job, window)
    if job.definition.schedule:
        return found or _next(board, job, window) or NOT_DUE
    unopened = _unopened(board, job, window, further_up)
    if found and not _comes_before(found, unopened, window):
        return found
    is_kept_back = unopened.state is State.BLOCKED and (unopened.due_at or 0) <= window.moment
    return unopened if is_kept_back else _next(board, job, window) or unopened


def _comes_before(found: Link, unopened: Link, window: Window) -> bool:
    """Whether the run that was found is out of date, because a later one was due by the dependent's time."""
    if unopened.is_not_due or unopened.due_at is None or unopened.due_at > window.moment:
        return False
    return unopened.due_at > (found.due_at or 0) or (unopened.via_run_id or 0) > (found.run_id or 0)


def last_due(board: Board, job: JobState, window: Window) -> Link | None:
    latest = None
    for link in _earlier(board, job, window):
        if not (window.looks_back and link.is_not_due):
            return link
        latest = latest or link
    return latest


def _earlier(board: Board, job: JobState, window: Window) -> Iterator[Link]:
    """The latest first."""
    schedule, until = job.definition.schedule, window.moment
    while True:
        run = board.history.last(
            Search(job.name, due=(window.start, until), with_extras=window.start == window.end)
        )
        firing = schedule.last_until(until) if schedule else None
        if firing and firing.at >= window.start and _has_no_run(job, firing, run):
            yield _without_a_run(job, firing)
            until = firing.at - JUST
        elif run:
            if not _is_ahead_of_its_trigger(job, run, window):
                yield _standing_for(board, run)
            until = run.due_at - JUST
        else:
            return


def _next(board: Board, job: JobState, window: Window) -> Link | None:
    schedule = job.definition.schedule
    firing = schedule.next_after(max(window.moment, job.since)) if schedule else None
    firing = firing if firing and firing.at < window.end else None
    # While a trigger is to come, a run that was forced ahead of it does not count.
    without = frozenset({Origin.FORCED} if firing else ())
    until = firing.at if firing else window.end - JUST
    search = Search(job.name, due=(window.moment + JUST, until), without=without, with_extras=False)
    if run := board.history.first(search):
        return _standing_for(board, board.history.standing_for(run))
    if firing and (run := board.history.last(Search(job.name, due=(firing.at, firing.at)))):
        return link_to(run)
    return firing and _without_a_run(job, firing)


def _has_no_run(job: JobState, firing: Firing, last: Run | None) -> bool:
    """A trigger from before its schedule was loaded never existed."""
    return firing.at > job.since and (last is None or firing.at > last.due_at)


def _is_ahead_of_its_trigger(job: JobState, run: Run, window: Window) -> bool:
    """Whether it was forced before the first trigger of its date. Then it does not count as that trigger's run."""
    if run.origin is not Origin.FORCED or (schedule := job.definition.schedule) is None:
        return False
    first = schedule.next_after(max(job.since, run.job.days.start_of(run.run_date) - JUST))
    return first is not None and first.run_date == run.run_date and run.due_at < first.at < window.end


def _standing_for(board: Board, run: Run) -> Link:
    """An overlapped trigger counts as the run that was still running, if that is of the same date."""
    running = board.history.get(run.cause.run_id) if isinstance(run.cause, Overlapped) else None
    return link_to(board.history.standing_for(running) if running else run)


def _without_a_run(job: JobState, firing: Firing) -> Link:
    definition = job.definition
    if firing.at > job.cursor and not job.why_disabled():
        link = TO_COME
    elif why_excluded(definition.calendars, firing.at, firing.run_date, definition.days.zone):
        link = NOT_DUE
    else:
        link = Link(State.SKIPPED, Undone.DISABLED if job.why_disabled() else Undone.MISSED)
    return replace(link, due_at=firing.at, run_date=firing.run_date)


def _unopened(board: Board, job: JobState, window: Window, further_up: Mapping[str, Link]) -> Link:
    """What a group with no schedule counts as, if it has no run."""
    definition, disabled = job.definition, job.why_disabled()
    if not definition.is_follower:
        link = Link(State.SKIPPED, Undone.DISABLED) if disabled else TO_COME
    else:
        link = _by_its_upstreams(board, job, window, further_up)
        moment = window.moment if link.due_at is None else link.due_at
        day = link.run_date or definition.days.date_of(moment)
        if link.is_not_due or not is_due_at(definition, day, moment):
            link = _by_a_later_trigger(board, job, window) or NOT_DUE
        if disabled and not link.is_not_due:
            link = Link(State.SKIPPED, Undone.DISABLED, due_at=link.due_at, run_date=link.run_date)
    # Only an operator would start it, and none has by the day's end.
    is_given_up = link.is_to_come and link.due_at is None and board.now >= window.end
    return NOT_DUE if is_given_up else link


def _by_its_upstreams(board: Board, job: JobState, window: Window, links: Mapping[str, Link]) -> Link:
    condition = Condition(job.definition.dependency, lambda name: seen_among(board, links, name))
    link_of = {name: links[name.partition("/")[0]] for name in condition.seen}
    verdict, state, undone = condition.verdict(), State.IDLE, None
    if verdict is GO:  # and it has no run: it was disabled then, or not yet defined
        ended = (link_of[name] for name, seen in condition.seen.items() if seen.state in FINISHED)
        first = min((link for link in ended if link.run_id), key=lambda link: link.due_at or 0, default=None)
        if first is None or (first.due_at or 0) <= job.since:
            return TO_COME
        return Link(State.SKIPPED, Undone.MISSED, due_at=first.due_at, run_date=first.run_date)
    if verdict.state is State.ACTIVE:
        # The link is renewed when the upstream chosen here moves, so choose the one likely to end last.
        name = max(reversed(condition.unfinished), key=lambda name: link_of[name].due_at or 0)
    elif verdict.state is State.BLOCKED:
        name = next(name for name in condition.lacking() if condition.seen[name].needs_repair)
        state, undone = State.BLOCKED, condition.seen[name].undone or Undone.MISSED
    else:
        return NOT_DUE
    link = link_of[name]
    via = (link.via, link.via_run_id) if link.via else (name.partition("/")[0], link.run_id)
    return Link(state, undone, None, link.due_at, link.run_date, *via)


def _by_a_later_trigger(board: Board, job: JobState, window: Window) -> Link | None:
    """While an upstream has another run to come that day, it is not known that none will open."""
    for name in job.definition.needed:
        upstream = board.jobs.get(name)
        if upstream is None:
            continue
        coming = [link_to(run) for run in (upstream.working, next(iter(upstream.waiting), None)) if run]
        if (at := upstream.next_at) is not None:
            coming.append(replace(TO_COME, due_at=at, run_date=upstream.definition.days.date_of(at)))
        for link in coming:
            assert link.due_at is not None and link.run_date
            if window.moment < link.due_at < window.end and is_due_at(
                job.definition, link.run_date, link.due_at
            ):
                return Link(State.IDLE, None, None, link.due_at, link.run_date, name, link.run_id)
    return None


def is_due_at(job: Job, day: date, moment: Instant) -> bool:
    return job.runs_on(day) and not why_excluded(job.calendars, moment, day, job.days.zone)


def on_date(board: Board, job: JobState, day: date) -> Link:
    """A job's last trigger of a run date so far. This is how a group with no schedule sees its upstreams."""
    schedule, search = job.definition.schedule, Search(job.name, dates=(day, day), with_extras=False)
    run = board.history.last(search._replace(without=_EXCLUDED)) or board.history.last(search)
    firing = schedule and schedule.last_on(day, board.now if job.why_disabled() else job.cursor)
    if firing and _has_no_run(job, firing, run) and not (link := _without_a_run(job, firing)).is_not_due:
        return link
    if run:
        return _standing_for(board, run)
    if schedule:
        firing = schedule.next_after(max(job.cursor, job.definition.days.start_of(day) - JUST))
        return _without_a_run(job, firing) if firing and firing.run_date <= day else NOT_DUE
    if job.why_disabled():
        return Link(State.SKIPPED, Undone.DISABLED)
    return TO_COME if job.definition.runs_on(day) else NOT_DUE


def run_on(board: Board, job: JobState, day: date) -> Run | None:
    """The run that an operator means by a date: the one that is running, else the last with work to do."""
    if job.working and job.working.run_date == day:
        return job.working
    search = Search(job.name, dates=(day, day))
    return board.history.last(search._replace(without=RECORDS)) or board.history.last(search)
