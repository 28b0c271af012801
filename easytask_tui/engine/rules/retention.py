"""Which stored runs the engine may still need, however old they are."""

from datetime import date

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.rules.history import DAY_SLACK, reach_of


def is_in_use(board: Board, job_name: str, run_date: date, run_id: int) -> bool:
    job = board.jobs[job_name]
    if any(run and run.id == run_id for run in (job.latest, *job.open_runs(), *job.alone.values())):
        return True
    if run_id in board.changes.runs:
        return True
    if job.definition.must_finish_by and run_date >= job.definition.days.date_of(board.now) - DAY_SLACK:
        return True  # a timer may yet mark it as late
    # What is in memory can be paired with, or changed by an event and stored again.
    in_memory = job.history.get(run_date, ())
    if dependents := board.dependents.get(job_name):
        return bool(in_memory) or any(_may_pair(each, job_name, run_date, run_id) for each in dependents)
    return any(run.id == run_id for run in in_memory)


def _may_pair(dependent: JobState, upstream: str, run_date: date, run_id: int) -> bool:
    """A run that ended badly may be mended at any time, and then looks upstream again."""
    for run in (dependent.latest, *dependent.open_runs()):
        if run and run.needs_attention:
            paired = run.pairings.get(upstream)
            if abs(run.run_date - run_date) <= reach_of(dependent) or (paired and paired.run_id == run_id):
                return True
    return False
