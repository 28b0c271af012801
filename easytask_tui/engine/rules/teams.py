"""Whose work a run is, and what becomes of another team's when an event would go on into it."""

from collections.abc import Iterable

from easytask_tui.definitions.catalogue import Job
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import ByOperator, Cause
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.rights import cover
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import call_lookup, problems


def of_job(job: Job, members: Iterable[str] | None = None) -> set[str | None]:
    """Of these members, or of all."""
    tasks = job.tasks.values() if members is None else map(job.tasks.get, members)
    return {task.team if task else job.team for task in tasks} or {job.team}


def of_run(board: Board, run: Run, members: Iterable[str] | None = None) -> set[str | None]:
    """As they are loaded now. A called run is the work of the step at the top."""
    if steps := list(call_lookup.steps_above(board, run)):
        return {board.whole_definition_of(steps[-1]).team}
    loaded = board.job_of(run).definition
    names = list(run.job.tasks if members is None else members)
    tasks = (loaded.tasks.get(name) or run.job.tasks.get(name) for name in names)
    return {task.team if task else loaded.team for task in tasks} or {loaded.team}


def are_within_reach(by: Cause, teams: Iterable[str | None]) -> bool:
    return not isinstance(by, ByOperator) or cover(by.teams, teams)


def leave_stale(board: Board, run: Run) -> None:
    """Staleness sends no alert by itself, as whoever caused it knows. This run's team does not."""
    if cause := run.first_stale:
        known = board.problems.get(ProblemKind.STALE, run.job.name)
        problems.report(
            board, ProblemKind.STALE, run, cause, count=int(not (known and run.id in known.occurrences))
        )
