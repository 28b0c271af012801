"""`must_finish_by`. A deadline stops nothing; it only makes lateness known."""

from collections.abc import Iterator

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Late
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.rules import problems
from easytask_tui.engine.rules.pairing import run_on
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import Instant


def index(board: Board) -> None:
    """A group with no schedule has no run until its upstreams end, so their runs carry its deadline."""
    board.awaiting = {}
    for job in board.jobs.values():
        if job.definition.must_finish_by is not None and not job.removed:
            for name in _openers(board, job):
                board.awaiting.setdefault(name, []).append(job)


def _openers(board: Board, job: JobState) -> set[str]:
    found: set[str] = set()
    reached = [job.definition]
    for each in reached:
        if each.is_follower:
            fresh = each.needed.keys() - found
            found |= fresh
            reached += (board.jobs[name].definition for name in fresh if name in board.jobs)
    return found


def watch(board: Board, run: Run, judged_until: Instant = 0) -> None:
    for deadline in {deadline for _, deadline in _deadlines(board, run) if deadline > judged_until}:
        board.timers.add(deadline, Due.DEADLINE, run.id)


def check(board: Board, run: Run, due: Instant) -> None:
    for job, deadline in _deadlines(board, run):
        if deadline == due and not (job.removed or job.why_disabled()):
            (_check_own if job.name == run.job.name else _check_unopened)(board, job, run, deadline)


def _deadlines(board: Board, run: Run) -> Iterator[tuple[JobState, Instant]]:
    if not run.late and (deadline := run.deadline) is not None:
        yield board.job_of(run), deadline
    for job in board.awaiting.get(run.job.name, ()):
        if (deadline := run.deadline_for(job.definition)) is not None:
            yield job, deadline


def _check_own(board: Board, job: JobState, run: Run, deadline: Instant) -> None:
    # A later run of the same date, as when an operator forces one, may have made up for it.
    if any(
        each and each.id >= run.id and not each.is_extra and each.met(deadline)
        for each in (run, run_on(board, job, run.run_date))
    ):
        return
    run.late = True
    board.touch_run(run)
    assert run.job.must_finish_by is not None
    problems.report(board, ProblemKind.LATE, run, Late(run.job.must_finish_by, run.state))
    if run.state is State.SUCCESS:  # it is told, and then it is over
        problems.withdraw(board, ProblemKind.LATE, job.name, run.id, is_fixed=False)


def _check_unopened(board: Board, job: JobState, upstream: Run, deadline: Instant) -> None:
    day, moment = upstream.run_date, upstream.scheduled_at
    cause = run_on(board, board.job_of(upstream), day) or upstream
    # An upstream that ended well and opened nothing is a branch not taken.
    is_held_up = cause.needs_attention or cause.origin is Origin.MISSED
    has_opened = run_on(board, job, day) or (job.latest and job.latest.run_date >= day)
    # With no triggers to keep track of, its cursor keeps the last such deadline across restarts.
    if not is_held_up or has_opened or deadline <= job.cursor:
        return
    if not job.definition.runs_on(day) or why_excluded(
        job.definition.calendars, moment, day, job.definition.days.zone
    ):
        return
    assert job.definition.must_finish_by is not None
    job.cursor, job.notice = deadline, Late(job.definition.must_finish_by, cause.state, cause.job.name)
    board.touch_job(job)
    unopened = Run(  # stands in for the run that it does not have
        id=upstream.id,
        job=job.definition,
        origin=Origin.UPSTREAM,
        run_date=day,
        scheduled_at=moment,
        due_at=moment,
        opened_at=board.now,
    )
    problems.report(board, ProblemKind.LATE, unopened, job.notice)
