"""What a link shows: a run of another job, or a member of it, as a condition sees it."""

from collections.abc import Mapping

from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import STARTS_NO_HANDLER, Undone
from easytask_tui.engine.model.links import NOT_DUE, Link
from easytask_tui.engine.model.runs import Run


def link_to(run: Run) -> Link:
    # A group that only disabling kept back has not failed, as far as failure handlers go.
    state = State.BLOCKED if run.state is State.FAILED and run.undone in STARTS_NO_HANDLER else run.state
    return Link(state, run.undone, run.id, run.due_at, run.run_date, work=run.work)


def seen_in(upstream: Run, full_name: str) -> Seen:
    """A job, or a member of it, as other jobs see it in this run."""
    member = full_name.partition("/")[2]
    if not member or upstream.is_record or (not upstream.tasks and upstream.state in BAD):
        return link_to(upstream).seen
    if (task := upstream.tasks.get(member)) is None:
        # A queued backfill has yet to get its members. Any other run opened before this one was defined.
        return (
            Seen(State.IDLE)
            if upstream.is_open
            else Seen(State.SKIPPED, undone=upstream.undone or Undone.MISSED)
        )
    if task.stale and upstream.rerun_when_done:
        return Seen(State.ACTIVE)
    is_kept_back = task.state is State.BLOCKED and not upstream.is_admitted
    return task.seen._replace(undone=task.undone or Undone.MISSED) if is_kept_back else task.seen


def seen_through(board: Board, link: Link, full_name: str) -> Seen:
    upstream = board.history.get(link.run_id)
    return seen_in(upstream, full_name) if upstream else link.seen


def seen_among(board: Board, links: Mapping[str, Link], full_name: str) -> Seen:
    return seen_through(board, links[full_name.partition("/")[0]], full_name)


def seen_by(board: Board, run: Run, full_name: str) -> Seen:
    """For its dependency. A follower's run is for the work that opened it, and for no other side of an `or`."""
    link = run.links.get(full_name.partition("/")[0])
    if link is None or (run.opener and link.pinned is None):
        return NOT_DUE.seen
    return seen_through(board, link, full_name)


def behind(seen: Seen, due: Link, via: str, further_up: Link) -> Link:
    """For a follower with no run, which waits for a job further up or is blocked by it."""
    state, undone = (State.BLOCKED, seen.undone or Undone.MISSED) if seen.needs_repair else (State.IDLE, None)
    return Link(
        state,
        undone,
        None,
        due.due_at,
        due.run_date,
        further_up.via or via,
        further_up.upstream_run_id,
        further_up.work,
    )
