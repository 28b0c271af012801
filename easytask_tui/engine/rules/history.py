"""Which past runs stay in memory: those that another group may yet be paired with."""

import math
from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Phase, Run

# Two jobs' days can differ by their zones and by when each starts.
DAY_SLACK = timedelta(days=2)
_FURTHEST_TRACED = timedelta(days=14)


class Stretch(NamedTuple):
    """The runs of one job between two run dates, both included."""

    job: str
    first: date
    last: date = date.max


def needed_for_pairing(board: Board) -> list[Stretch]:
    """For a group that others depend on, or that waits for others, more than its current run counts."""
    linked = (job for job in board.jobs.values() if job.name in board.dependents or job.definition.dependency)
    return [Stretch(job.name, _oldest_date_needed(board, job)) for job in linked]


def needed_around(board: Board, job: JobState, first: date, last: date) -> list[Stretch]:
    """An event on some dates can reach every group downstream, and those look at their other upstreams."""
    reached = with_downstream(board, job)
    margin = max(map(reach_of, reached))
    known = {name for each in reached for name in (each.name, *each.definition.upstreams)}
    return [Stretch(name, first - margin, last + margin) for name in sorted(known)]


def needed_upstream(board: Board, job: JobState, run_date: date) -> list[Stretch]:
    """To trace a run back through every group that it waits for."""
    margins, reached = {job.name: timedelta()}, [job]
    for each in reached:
        for name in each.definition.upstreams:
            if name in board.jobs and name not in margins:
                margins[name] = min(
                    margins[each.name] + reach_of(each), max(reach_of(each), _FURTHEST_TRACED)
                )
                reached.append(board.jobs[name])
    return [Stretch(name, run_date - margin, run_date + margin) for name, margin in margins.items()]


def with_downstream(board: Board, job: JobState) -> list[JobState]:
    reached, known = [job], {job}
    for each in reached:
        fresh = [dependent for dependent in board.dependents.get(each.name, ()) if dependent not in known]
        reached += fresh
        known.update(fresh)
    return reached


def reach_of(job: JobState) -> timedelta:
    """How far the date of an upstream run can lie from that of this job's run."""
    return DAY_SLACK + timedelta(days=math.ceil((job.definition.lookback or 0) / 86_400))


def _oldest_date_needed(board: Board, job: JobState) -> date:
    today = job.definition.days.date_of(board.now)
    dependents = board.dependents.get(job.name, ())
    return min((_oldest_date_to_come(each, today) - reach_of(each) for each in dependents), default=today)


def _oldest_date_to_come(job: JobState, today: date) -> date:
    """It lies in the past for a job that is catching up or backfilling."""
    behind = [] if job.next_at is None else [job.definition.days.date_of(job.next_at)]
    return min([today, *behind, *(run.run_date for run in job.open_runs())])


def remember(board: Board, run: Run) -> None:
    job = board.job_of(run)
    if run.run_date not in job.history:
        _forget_old_days(board, job, run.run_date)
    runs = job.history.setdefault(run.run_date, [])
    if job.name not in board.dependents:
        runs[:] = [old for old in runs if _in_use(job, [old]) or (run.is_record and not old.is_record)]
    elif not run.is_record and (old := job.run_on(run.run_date)) and not _in_use(job, [old]):
        # No event can name it any more, and others need only its result and what their sensors name.
        old.tasks = {name: task for name, task in old.tasks.items() if task.full_name in board.sensed}
        old.tally = Counter(task.state for task in old.tasks.values())
    runs.append(run)


def _forget_old_days(board: Board, job: JobState, new_day: date) -> None:
    # What an operator has just recalled must outlast the runs that it sets off.
    if new_day >= job.definition.days.date_of(board.now) - DAY_SLACK:
        oldest = _oldest_date_needed(board, job)
        for day in [day for day, runs in job.history.items() if day < oldest and not _in_use(job, runs)]:
            del job.history[day]


def _in_use(job: JobState, runs: list[Run]) -> bool:
    return any(run.phase is not Phase.CLOSED or run.busy or run is job.latest for run in runs)
