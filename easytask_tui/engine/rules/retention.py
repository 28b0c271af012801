"""Which runs must stay in memory, and which in the store, however old they are."""

from datetime import date
from itertools import islice

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import call_lookup, past, windows
from easytask_tui.engine.rules.upstreams import DAY_SLACK, reach_of

_KEPT_FOR_A_PROBLEM = 10  # of its runs, the latest


def is_needed_in_memory(board: Board, run: Run) -> bool:
    job = board.job_of(run)
    if run.is_open or run.members.busy or run is job.latest or run in job.alone.values():
        return True
    return bool(board.watchers.of_run(run))


def is_needed_in_store(board: Board, job_name: str, run_date: date, run_id: int) -> bool:
    job = board.jobs[job_name]
    for problem in board.problems.of_job(job_name):
        latest = islice(reversed(problem.occurrences.values()), _KEPT_FOR_A_PROBLEM)
        if any(each.run_id == run_id for each in latest):
            return True
    run = board.history.in_memory(run_id)
    if run and (is_needed_in_memory(board, run) or _is_unstored(board, run)):
        return True
    if (job.definition.deadlines or job.definition.upstreams) and run_date >= board.today(job) - DAY_SLACK:
        return True  # a timer may yet mark it as late, or a repair upstream resume it
    dependents = board.dependents.get(job_name, ())
    if any(_may_pair(board, each, job_name, run_date, run_id) for each in dependents):
        return True
    may_block = job_name in board.needing_past or (board.needing_past and job.definition.calls)
    if may_block and _blocks_a_later_run(board, board.history.get(run_id)):
        return True
    # A run that is kept may be rerun, and would find a gap in its window.
    run = board.history.get(run_id) if any(each.definition.window for each in dependents) else None
    return run is not None and any(windows.runs_covering(board, run))


def _blocks_a_later_run(board: Board, run: Run | None) -> bool:
    """Itself, or through a run that it called: only its caller says which step and item that one is of."""
    if run is None:
        return False
    called = (call_lookup.called_by(board, step) for step in run.members.calling.values())
    return past.blocks_the_next(board, run) or any(_blocks_a_later_run(board, each) for each in called)


def _may_pair(board: Board, dependent: JobState, upstream: str, run_date: date, run_id: int) -> bool:
    """One that is catching up looks at earlier dates, and one that failed may be repaired at any time."""
    days, reach = dependent.definition.days, reach_of(dependent)
    if run_date >= days.date_of(min(board.now, dependent.next_at or board.now)) - reach:
        return True
    for run in (dependent.latest, *dependent.open_runs()):
        if run and run.needs_attention:
            link = run.links.get(upstream)
            if abs(run.run_date - run_date) <= reach or (link and link.run_id == run_id):
                return True
    return False


def _is_unstored(board: Board, run: Run) -> bool:
    return run.id in board.changes.runs or any(task.id in board.changes.task_runs for task in run.task_runs())
