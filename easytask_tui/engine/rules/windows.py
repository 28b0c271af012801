"""`"lookback_runs": "all"`: a run that needs every due run of another job in a window, which ends at its own time.

The *parts* of a window are worked out whenever they are needed. The run's link is only to the one that decides: the
last that is unfinished, else the worst, else the last. When it starts, each part is an input of its own.

Say a daily `rollup` needs the 24 runs of an hourly `load`. It waits while any is unfinished, and is then BLOCKED if one
has failed. A later rerun of any of the 24 makes it stale.
"""

from collections.abc import Iterator
from math import inf

from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Replaced
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import NOT_DUE, Link
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import work
from easytask_tui.engine.rules.by_time import AtTime, latest_first, links_at
from easytask_tui.engine.rules.link_views import link_to, seen_through, unless_being_replaced
from easytask_tui.schedule.days import JUST, Instant
from easytask_tui.schedule.series import DAY


def deciding(board: Board, run: Run, full_name: str) -> Link:
    """The part that a condition on this job, or on this member of it, goes by."""
    found, worst = NOT_DUE, -1
    for part in parts(board, run, full_name.partition("/")[0]):
        seen = seen_through(board, part, full_name)
        if seen.state not in FINISHED:
            return part
        # Of those that need a repair, the oldest.
        if _badness(seen) > worst or (_badness(seen) == worst and seen.needs_repair):
            found, worst = part, _badness(seen)
    return found


def _badness(seen: Seen) -> int:
    if seen.undone:
        return 2
    if seen.state in BAD:
        return 4 if seen.state in (State.FAILED, State.REJECTED) else 3
    return int(seen.state is State.SUCCESS)


def parts(board: Board, run: Run, name: str) -> Iterator[Link]:
    """The latest first."""
    assert run.job.window
    span, job = (run.due_at - run.job.window + JUST, run.due_at), board.jobs[name]
    found = _with_its_unopened_runs(board, job, span) if job.is_follower else _own(board, job, span)
    if run.has_custom_params:
        found = _with_the_same_values(board, run, name, span, found)
    later: Run | None = None
    for part in found:
        upstream = board.history.get(part.run_id)
        if upstream and later and (upstream is later or _has_given_way(board, upstream, later)):
            continue
        later = upstream if upstream and not upstream.was_cancelled else later
        yield unless_being_replaced(board, part)


def _has_given_way(board: Board, run: Run, later: Run) -> bool:
    return isinstance(run.cause, Replaced) and work.can_do_the_work_of(board, later, run)


def _own(board: Board, job: JobState, span: tuple[Instant, Instant]) -> Iterator[Link]:
    if job.definition.schedule and not job.removed:
        return latest_first(board, job, AtTime(*span, inf))
    found = board.history.find(RunSearch(job.name, due=span, with_custom_params=False), newest_first=True)
    return map(link_to, filter(board.history.counts, found))


def _with_its_unopened_runs(board: Board, job: JobState, span: tuple[Instant, Instant]) -> Iterator[Link]:
    return _latest_first([*_own(board, job, span), *unopened(board, job, span)])


def unopened(board: Board, job: JobState, span: tuple[Instant, Instant]) -> Iterator[Link]:
    """For a follower: the work of the jobs further up for which it has no run."""
    known = {link.due_at for link in _own(board, job, span)}
    above = work.with_what_it_follows(board, job)[1:] if not job.removed else []
    moments = {part.due_at: part.run_date for each in above for part in _own(board, each, span)}
    for moment, day in moments.items():
        if moment is not None and day and moment not in known:
            until_then = AtTime.of(job.definition, day, moment)._replace(end=moment + JUST)
            link = links_at(board, job.name, until_then)[job.name]
            if link.run_id is None and link.due_at == moment:
                yield link


def _with_the_same_values(
    board: Board, run: Run, name: str, span: tuple[Instant, Instant], usual: Iterator[Link]
) -> Iterator[Link]:
    """Where the upstream has a run with the same custom values, that is meant."""
    found = (
        each
        for each in board.history.find(RunSearch(name, due=span))
        if work.has_the_values_of(board, each, run)
    )
    custom = {each.due_at: link_to(each) for each in found}
    return _latest_first([*custom.values(), *(link for link in usual if link.due_at not in custom)])


def _latest_first(links: list[Link]) -> Iterator[Link]:
    return iter(sorted(links, key=lambda link: link.due_at or 0, reverse=True))


def runs_covering(board: Board, upstream: Run) -> Iterator[Run]:
    """Those whose window has it. It may also count for a trigger that overlapped it later that day."""
    for job in board.dependents.get(upstream.job.name, ()):
        if window := job.definition.window:
            search = RunSearch(job.name, due=(upstream.due_at, upstream.due_at + window + DAY))
            for run in board.history.find(search):
                is_in_its_window = run.due_at - window < upstream.due_at
                if is_in_its_window or any(each.due_at == upstream.due_at for each in run.inputs):
                    yield run
