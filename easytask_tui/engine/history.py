"""Which past runs stay in memory: those that another group may yet be paired with."""

from datetime import date, timedelta
from typing import NamedTuple

from easytask_tui.definitions.expression import names
from easytask_tui.engine.board import Board
from easytask_tui.engine.jobs import JobState
from easytask_tui.engine.runs import Phase, Run

# Two jobs' days can differ by their zones and by when each starts.
DAY_SLACK = timedelta(days=2)


class Stretch(NamedTuple):
    """The runs of one job between two run dates, both included."""

    job: str
    first: date
    last: date = date.max


def needed_for_pairing(board: Board) -> list[Stretch]:
    """For a group that others depend on, or that waits for others, more than its current run counts."""
    linked = (job for job in board.jobs.values() if job.name in board.dependents or job.job.dependency)
    return [Stretch(job.name, _oldest_date_needed(board, job)) for job in linked]


def needed_around(board: Board, job: JobState, run_date: date) -> list[Stretch]:
    """An event on one date can reach every group downstream, and those look at their other upstreams."""
    reached = [job]
    known = {job.name}
    for each in reached:
        for dependent in board.dependents.get(each.name, ()):
            if dependent.name not in known:
                known.add(dependent.name)
                reached.append(dependent)
    known.update(name for each in reached for name in names(each.job.dependency))
    return [Stretch(name, run_date - DAY_SLACK, run_date + DAY_SLACK) for name in sorted(known)]


def _oldest_date_needed(board: Board, job: JobState) -> date:
    today = job.job.days.date_of(board.now)
    return today - DAY_SLACK if job.name in board.dependents else today


def remember(board: Board, run: Run) -> None:
    job = board.job_of(run)
    oldest = _oldest_date_needed(board, job)
    # What an operator has just recalled must outlast the runs that it sets off.
    if run.run_date >= oldest:
        for day in [day for day, runs in job.history.items() if day < oldest and not _in_use(job, runs)]:
            del job.history[day]
    runs = job.history.setdefault(run.run_date, [])
    if job.name not in board.dependents:
        runs[:] = [old for old in runs if _in_use(job, [old]) or (run.is_record and not old.is_record)]
    elif not run.is_record and (old := job.run_on(run.run_date)) and not _in_use(job, [old]):
        old.tasks = {}  # no event can name it any more, and dependents need only its result
    runs.append(run)


def _in_use(job: JobState, runs: list[Run]) -> bool:
    return any(run.phase is not Phase.CLOSED or run.busy or run is job.latest for run in runs)
