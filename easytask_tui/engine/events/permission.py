"""Whether an event's sender has a role for all the work that it acts on."""

from collections.abc import Iterable

from easytask_tui.definitions.names import split_item
from easytask_tui.engine.events.target import Target, runs_to_stop
from easytask_tui.engine.model import events
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Event, Forbidden
from easytask_tui.engine.model.rights import cover
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import reruns, teams


def require(event: Event, needed: Iterable[str | None], what: str) -> None:
    found = set(needed)
    if cover(event.rights.teams, found):
        return
    if None in found:
        raise Forbidden(f"{event.actor} may not send this for {what}; that needs a role with no `teams`")
    named = " and ".join(sorted(filter(None, found)))
    raise Forbidden(f"{event.actor} may not send this for {what}; that needs a role with the work of {named}")


def check(board: Board, event: Event, target: Target) -> None:
    if event.rights.teams is not None:
        needed = (team for run in _runs_meant(event, target) for team in _teams_in(board, event, target, run))
        require(event, needed, target.name)


def allows(board: Board, event: Event, target: Target) -> bool:
    try:
        check(board, event, target)
    except Forbidden:
        return False
    return True


def _runs_meant(event: Event, target: Target) -> list[Run | None]:
    """None stands for the job itself, and its runs to come."""
    match event:
        case events.Disable() | events.Enable() | events.Backfill() | events.Force(alone=True):
            return [None]
        case events.Terminate():
            return [*runs_to_stop(target)] or [None]
        case events.Freeze() | events.Unfreeze() if not target.names_a_run:
            return [None]
        case events.Force() if not (target.names_a_run or target.member):
            return [None]
        case events.BypassStep() if not target.names_a_run:
            return [None, target.run]
    return [target.run]


def _teams_in(board: Board, event: Event, target: Target, run: Run | None) -> set[str | None]:
    members = None if target.member is None else [target.member]
    if run is None:
        return teams.of_job(target.job.definition, members)
    if isinstance(event, events.Rerun) and event.latest_definition and not run.caller:
        return teams.of_run(board, run) | teams.of_job(target.job.definition)
    if isinstance(event, events.Rerun) and members and target.member in run.tasks:
        stale = [task.name for task in run.members.stale.values()] if event.downstream or event.stale else []
        cleared = reruns.with_what_follows(run, [*members, *stale])[0]
        # What has not run would follow by itself.
        members += (name for name in cleared if name in run.tasks and run.tasks[name].last_result)
    return teams.of_run(board, run, members)


def check_job(board: Board, event: Event, name: str | None, run: Run | None = None) -> None:
    """For a hold, a refresh or a problem. With no name, or one of no job, it is for everything."""
    job, _, member = split_item(name or "")[0].partition("/")
    members = [member] if member else None
    if job not in board.jobs:
        require(event, [None], "everything")
    elif run and run.job.name == job:
        require(event, teams.of_run(board, run, members), name or job)
    else:
        require(event, teams.of_job(board.jobs[job].definition, members), name or job)
