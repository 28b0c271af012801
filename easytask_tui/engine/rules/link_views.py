"""What a link shows: a run of another job, or a member of it, as a condition sees it.

That is not always its own state. A result that is about to be made again counts as unfinished, so that nothing starts
on it. Say `mid` follows `up`, both have succeeded, and `up` is forced. The run of `mid` is still SUCCESS, but a link to
it shows "still to come, via up" (`unless_being_replaced`).
"""

from collections.abc import Iterator, Mapping, Set

from easytask_tui.definitions.expression import And, Expression, Not, Or, names
from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import STARTS_NO_HANDLER, Undone
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.inputs import GOOD
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.runs import Origin, Run, was_not_due


def link_to(run: Run) -> Link:
    # A group that only disabling kept back has not failed, as far as failure handlers go.
    state = State.BLOCKED if run.state is State.FAILED and run.undone in STARTS_NO_HANDLER else run.state
    return Link(state, run.undone, run.id, run.due_at, run.run_date, work=run.work)


def seen_in(upstream: Run, full_name: str) -> Seen:
    """A job, or a member of it, as other jobs see it in this run."""
    member = full_name.partition("/")[2]
    ended_without_members = not upstream.tasks and (upstream.state in BAD or was_not_due(upstream))
    if not member or upstream.is_record or ended_without_members:
        return link_to(upstream).seen
    if (task := upstream.tasks.get(member)) is None:
        # A queued backfill has yet to get its members. Any other run opened before this one was defined.
        if upstream.is_open:
            return Seen(State.IDLE)
        return Seen(State.SKIPPED, undone=upstream.undone or Undone.MISSED)
    if task.stale and upstream.rerun_when_done:
        return Seen(State.ACTIVE)
    is_kept_back = task.state is State.BLOCKED and not upstream.is_admitted
    return task.seen._replace(undone=task.undone or Undone.MISSED) if is_kept_back else task.seen


def seen_through(board: Board, link: Link, full_name: str) -> Seen:
    upstream = board.history.get(link.run_id)
    return seen_in(upstream, full_name) if upstream else link.seen


def seen_among(board: Board, links: Mapping[str, Link], full_name: str) -> Seen:
    return seen_through(board, links[full_name.partition("/")[0]], full_name)


def dependency_of(run: Run) -> Expression | None:
    """A follower's run is for the work that opened it, and for no other side of an `or`."""
    if not run.opener or len(run.job.needed) == 1:
        return run.job.dependency
    used = {
        name
        for name, link in run.links.items()
        if link.pinned or (link.run_id is None and link.state in GOOD)
    }
    return _only_about(run.job.dependency, used, negated=False)


def _only_about(expression: Expression | None, jobs: Set[str], *, negated: bool) -> Expression | None:
    """Without the alternatives that name other jobs."""
    if isinstance(expression, Not):
        operand = _only_about(expression.operand, jobs, negated=not negated)
        return operand and Not(operand)
    if isinstance(expression, And | Or):
        operands = [_only_about(each, jobs, negated=negated) for each in expression.operands]
        kept, needs_all = tuple(filter(None, operands)), isinstance(expression, And) != negated
        if not kept or (needs_all and None in operands):
            return None
        return type(expression)(kept)
    return expression if all(name.partition("/")[0] in jobs for name in names(expression)) else None


def behind(seen: Seen, due: Link, via: str, further_up: Link) -> Link:
    """For a follower with no run, which waits for a job further up or is blocked by it."""
    state, undone = (State.BLOCKED, seen.undone or Undone.MISSED) if seen.needs_repair else (State.IDLE, None)
    return Link(
        state,
        undone,
        due_at=due.due_at,
        run_date=due.run_date,
        via=further_up.via or via,
        via_run_id=further_up.upstream_run_id,
        work=further_up.work,
    )


def unless_being_replaced(board: Board, link: Link) -> Link:
    """A follower's stale run is no result to start on, while a new run further up is going to open another."""
    found = board.history.get(link.run_id)
    if found is None or found.is_open or not (found.is_stale and found.opener):
        return link

    def stale_sources(run: Run) -> Iterator[Run]:
        sources = (board.history.get(each.run_id) for each in run.inputs)
        return (each for each in sources if each and each.opener and each.is_stale and not each.is_open)

    for run in reachable([found], stale_sources):
        for source in filter(None, (board.history.get(each.run_id) for each in run.inputs)):
            new = board.history.newest_of(source)
            if new is not source and may_open(board, board.job_of(run), new):
                seen = link_to(new).seen
                if seen.state not in FINISHED or (seen.needs_repair and not new.was_cancelled):
                    return behind(seen, link, new.job.name, link_to(new))
    return link


def may_open(board: Board, job: JobState, upstream: Run) -> bool:
    """Whether `upstream` may open a run of this job, were that enabled. It opens at most one of each follower."""
    return (
        job.is_follower
        and upstream.opens_followers
        and upstream.caller is None
        and upstream.origin is not Origin.OVERLAPPED
        and not _will_fire_again(upstream)
        and job.name not in upstream.followed_by
        and job.definition.runs_on(upstream.run_date)
        and board.history.counts(upstream)
    )


def _will_fire_again(run: Run) -> bool:
    """A file whose run was cancelled by disabling gets another once its job is enabled."""
    return run.file is not None and run.was_cancelled and run.undone is Undone.DISABLED
