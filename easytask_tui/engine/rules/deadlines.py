"""`must_start_by` and `must_finish_by`. A deadline stops nothing; it only makes lateness known."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import time, timedelta
from math import inf

from easytask_tui.definitions.catalogue import Deadline, Job
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Late
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Origin, Run, TaskRun, was_not_due
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.rules import durations, problems
from easytask_tui.engine.rules.by_time import is_due_at
from easytask_tui.engine.rules.work import run_on
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY

_LONGEST_DAY = DAY + 7200  # when the clocks go back


def index(board: Board) -> None:
    """A group with no schedule has no run until its upstreams end, so their runs carry its deadline."""
    board.awaiting = {}
    for job in board.jobs.values():
        if job.definition.deadlines and not job.removed:
            for name in _openers(board, job):
                board.awaiting.setdefault(name, []).append(job.definition)


def watch_new(board: Board, awaiting_before: Mapping[str, list[Job]]) -> None:
    """After a load, upstream runs that already exist may carry a new deadline."""
    for name, definitions in board.awaiting.items():
        if definitions != awaiting_before.get(name) and name in board.jobs:
            board.timers.add(board.now, Due.DEADLINE, board.jobs[name])


def _openers(board: Board, job: JobState) -> list[str]:
    def needed_by(name: str) -> Iterable[str]:
        each = board.jobs.get(name)
        return each.definition.needed if each and each.is_follower else ()

    return reachable(needed_by(job.name), needed_by)


def watch(board: Board, run: Run, judged_until: Instant = 0) -> None:
    for at in {at for _, _, at in _deadlines(board, run) if at > judged_until}:
        board.timers.add(at, Due.DEADLINE, run.id)


def watch_stored(board: Board, job: JobState, judged_until: Instant) -> None:
    """After a restart or a refresh, for the runs that have not succeeded. They may not be in memory."""
    definitions = (job.definition, *board.awaiting.get(job.name, ()))
    limits = (each.limit for definition in definitions for each in definition.deadlines)
    reach = max(
        (each.total_seconds() if isinstance(each, timedelta) else _LONGEST_DAY for each in limits), default=0
    )
    search = RunSearch(
        job.name, scheduled=(judged_until - reach, inf), states=frozenset(State) - {State.SUCCESS}
    )
    for run in board.history.find(search):
        watch(board, run, judged_until)


def check(board: Board, run: Run, due: Instant) -> None:
    for job, deadline, at in list(_deadlines(board, run)):
        if at != due or job.removed or job.why_disabled():
            continue
        if job.name != run.job.name:
            _check_unopened(board, job, run, deadline, at)
        elif not _is_dropped(job, run, deadline):
            _check(board, job, run, deadline, at)


def _is_dropped(job: JobState, run: Run, deadline: Deadline) -> bool:
    """A deadline that has left the definition still counts for the open runs and the latest, but no others."""
    return not run.is_open and run is not job.latest and deadline not in job.definition.deadlines


def _deadlines(board: Board, run: Run) -> Iterator[tuple[JobState, Deadline, Instant]]:
    others = ((board.jobs[each.name], each) for each in board.awaiting.get(run.job.name, ()))
    for job, definition in ((board.job_of(run), run.job), *others):
        for deadline in definition.deadlines:
            if (at := run.deadline_for(definition, deadline.limit)) is not None:
                yield job, deadline, at


def _clock(job: Job, at: Instant) -> time:
    return job.days.local(at).time().replace(microsecond=0)


def _check(board: Board, job: JobState, run: Run, deadline: Deadline, at: Instant) -> None:
    node = run.tasks.get(deadline.member or "", run)
    member_without_a_run = None if isinstance(node, TaskRun) else deadline.member
    told = ((each.to_start, each.member) for each in node.warnings if isinstance(each, Late))
    if (deadline.to_start, member_without_a_run) in told or not _is_due(job, run.job, deadline, run):
        return
    if was_not_due(node):
        return
    later = run_on(board, job, run.run_date)  # as when an operator forces one, which may have made up for it
    counting = (each for each in (run, later) if each and each.id >= run.id and not each.has_custom_params)
    if not any(_met(each, deadline, at) for each in counting):
        late = Late(_clock(run.job, at), node.state, None, deadline.to_start, member_without_a_run, at)
        durations.warn(board, node, late)


def _is_due(job: JobState, definition: Job, deadline: Deadline, run: Run) -> bool:
    if deadline.member is None:
        return True
    member = job.definition.tasks.get(deadline.member) or definition.tasks[deadline.member]
    is_excluded = why_excluded(member.calendars, run.scheduled_at, run.run_date, definition.days.zone)
    return run.run_date in member.run_days and not is_excluded and not job.why_disabled(member)


def _met(run: Run, deadline: Deadline, at: Instant) -> bool:
    """By the attempts' own times, as a scheduler that was away hears of them only later."""
    if deadline.member is None and not deadline.to_start:
        return run.met(at)
    tasks = run.tasks.values() if deadline.member is None else filter(None, [run.tasks.get(deadline.member)])
    for task in tasks:
        if task.counts_as is State.SUCCESS and (task.finished_at or 0) <= at:
            return True
        # A first attempt that no runner has begun has not started.
        began = task.attempt.started_at if task.attempt and task.attempt.number == 1 else task.started_at
        only_waited = task.attempt and not task.attempt.cmd and task.definition.cmd
        if deadline.to_start and began is not None and began <= at and not only_waited:
            return True
    return False


def _check_unopened(board: Board, job: JobState, upstream: Run, deadline: Deadline, at: Instant) -> None:
    day, moment = upstream.run_date, upstream.scheduled_at
    cause = run_on(board, board.job_of(upstream), day) or upstream
    # If the upstream ended well and opened nothing, this job was not needed.
    is_held_up = cause.needs_attention or cause.origin is Origin.MISSED
    has_opened = run_on(board, job, day) or (job.latest and job.latest.run_date >= day)
    is_reported = isinstance(job.notice, Late) and at <= job.notice.at  # through another upstream's run
    if not is_held_up or has_opened or is_reported or not _is_due(job, job.definition, deadline, upstream):
        return
    if not is_due_at(job.definition, day, moment):
        return
    job.notice = Late(
        _clock(job.definition, at), cause.state, cause.job.name, deadline.to_start, deadline.member, at
    )
    board.touch_job(job)
    unopened = Run(  # stands in for the run that it does not have
        id=upstream.id,
        work=upstream.id,
        job=job.definition,
        origin=Origin.UPSTREAM,
        run_date=day,
        scheduled_at=moment,
        due_at=moment,
        opened_at=board.now,
    )
    problems.report(board, ProblemKind.LATE, unopened, job.notice)
