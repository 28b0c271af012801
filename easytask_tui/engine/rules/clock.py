"""A clock that is behind the triggers that have been dealt with. Nothing fires until it catches up, or is accepted."""

from dataclasses import replace
from datetime import datetime

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import ClockBehind
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Origin
from easytask_tui.engine.model.waits import ForTime
from easytask_tui.engine.rules import incidents, problems, task_runs, triggers

TOLERANCE = 300.0
NAME = "clock"


def is_behind(board: Board) -> bool:
    return board.dealt_with_until - board.now > TOLERANCE


def check(board: Board) -> None:
    zone = board.policy.zone
    cause = ClockBehind(datetime.fromtimestamp(board.dealt_with_until, zone)) if is_behind(board) else None
    problems.set_condition(board, ProblemKind.CLOCK, NAME, cause)


def accept(board: Board) -> None:
    """Takes the present time as right."""
    board.dealt_with_until = 0
    for job in board.jobs.values():
        _resume(board, job)
    for problem in board.problems:
        if problem.kind is ProblemKind.MISSED:
            to_come = [each for each in problem.occurrences.values() if each.due_at > board.now]
            problems.remove(board, problem, to_come)
        if problem.told_at and problem.told_at > board.now:
            problem.told_at = board.now
            board.changes.problems[problem.id] = problem
            incidents.remind_later(board, problem)
    check(board)


def _resume(board: Board, job: JobState) -> None:
    if job.cursor > board.now:
        job.fired_until = max(job.fired_until, job.cursor)
        job.cursor, job.since, job.notice = board.now, min(job.since, board.now), None
        if job.latest and job.latest.opened_at > board.now and not job.latest.is_open:
            job.latest = board.history.last(
                RunSearch(job.name, due=(0, board.now), without=frozenset({Origin.OVERLAPPED}))
            )
    job.day_ends_at = job.next_run_at = None
    triggers.arm(board, job)
    board.touch_flags(job)
    for task in [task for run in job.open_runs() for task in run.members.busy.values()]:
        if isinstance(task.wait, ForTime) and task.wait.failure:  # a retry counts from now
            until = task.run.job.days.local(min(task.wait.until.timestamp(), board.now + task.wait.delay))
            task_runs.sleep(board, task, replace(task.wait, until=until))
