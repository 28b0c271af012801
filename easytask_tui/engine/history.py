"""Which past runs stay in memory: those that another group may yet be paired with."""

from datetime import date, timedelta

from easytask_tui.engine.board import Board
from easytask_tui.engine.jobs import JobState
from easytask_tui.engine.runs import Phase, Run

# Two jobs' days can differ by their zones and by when each starts.
DAY_SLACK = timedelta(days=2)


def oldest_date_needed(board: Board, job: JobState) -> date:
    today = job.job.days.date_of(board.now)
    return today - DAY_SLACK if job.name in board.dependents else today


def remember(board: Board, run: Run) -> None:
    job = board.job_of(run)
    oldest = oldest_date_needed(board, job)
    # What an operator has just recalled must outlast the runs that it sets off.
    if run.run_date >= oldest:
        for day in [day for day, runs in job.history.items() if day < oldest and not _in_use(job, runs)]:
            del job.history[day]
    runs = job.history.setdefault(run.run_date, [])
    if job.name not in board.dependents:
        runs[:] = [old for old in runs if _in_use(job, [old]) or (run.is_record and not old.is_record)]
    elif not run.is_record and (old := job.run_on(run.run_date)) and not _in_use(job, [old]) and not old.busy:
        old.tasks = {}  # no event can name it any more, and dependents need only its result
    runs.append(run)


def _in_use(job: JobState, runs: list[Run]) -> bool:
    return any(run.phase is not Phase.CLOSED or run is job.latest for run in runs)
