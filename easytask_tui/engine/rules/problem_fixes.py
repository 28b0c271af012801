"""What a good result fixes, by the kind of problem.

A problem names one or more runs, each in an `Occurrence`. A good result is tried against each of those, with the tests
in `FIXED_BY`, and the problem ends when none is left.

Say `load` failed on Monday and on Tuesday, which is one problem. A rerun of Monday fixes only Monday. Wednesday's
success fixes neither, unless the job is `self_healing`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from easytask_tui.definitions.states import State
from easytask_tui.engine.model import causes
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.problems import NO_RUN, Occurrence, Problem, ProblemKind
from easytask_tui.engine.model.runs import Origin, Run, TaskRun, was_not_due
from easytask_tui.engine.rules import call_lookup, problems, work
from easytask_tui.schedule.calendars import why_excluded

OF_TRIGGERS = causes.Missed | causes.SkippedByRestore  # one record stands for many


class Case(NamedTuple):
    """A run that has a good result, or a member that has, and one run's part in an open problem."""

    board: Board
    run: Run
    problem: Problem
    named: Occurrence
    has_succeeded: bool  # else it was not due, or its failure is ignored


Test: TypeAlias = Callable[[Case], bool]


def _is_that_work(case: Case) -> bool:
    """It is the run that is named, or has taken its place."""
    run, named = case.run, case.named
    if named.run_id == run.id:
        return True
    if named.run_id > run.id or isinstance(named.cause, OF_TRIGGERS):
        return False
    if run.is_alone:
        return named.is_alone and named.run_date == run.run_date
    # If no trigger or file stands behind a force, a second force may be meant for other work.
    ran_nothing = case.problem.kind in (ProblemKind.BLOCKED, ProblemKind.MISSED)
    return named.work == run.work and (named.is_for_a_trigger or run.origin is Origin.MADE_UP or ran_nothing)


def _is_a_later_success(case: Case) -> bool:
    run, named = case.run, case.named
    if not case.has_succeeded or run.is_alone or run.has_custom_params:
        return False
    due_at = named.cause.last.timestamp() if isinstance(named.cause, causes.Missed) else named.due_at
    return due_at <= run.due_at and named.run_id < run.id and not _blocks_others(case.board, named)


def _heals_by_itself(case: Case) -> bool:
    if not (case.board.job_of(case.run).definition.self_healing and _is_a_later_success(case)):
        return False
    # A run for one region does not fix the failure of a run for another, nor a trigger that of a call.
    earlier = case.board.history.get(case.named.run_id)
    if earlier is None or earlier.is_record:
        return True
    has_its_values = earlier.params == case.run.params or not case.run.params
    return has_its_values and not earlier.caller


def _can_stand_for_it(case: Case) -> bool:
    earlier = case.board.history.get(case.named.run_id) if _is_a_later_success(case) else None
    return earlier is not None and work.can_do_the_work_of(case.board, case.run, earlier)


def _is_current(case: Case) -> bool:
    run, named = case.run, case.named
    if named.run_id == run.id:
        return not run.is_stale
    stale = case.board.history.get(named.run_id) if named.run_date == run.run_date else None
    return stale is not None and stale.id < run.id and not case.board.history.counts(stale)


def _is_no_longer_late(case: Case) -> bool:
    run, named = case.run, case.named
    if isinstance(named.cause, causes.TooQuick):  # its success is the problem
        if named.run_id == run.id:
            return named.cause not in _node_of(run, named).warnings
        return _is_that_work(case)
    if named.run_id >= run.id or run.is_alone:
        return _is_that_work(case)
    return named.run_date == run.run_date and not run.has_custom_params


def _started_after_the_change(case: Case) -> bool:
    run, changed = case.run, case.named.cause
    has_that_file = (
        isinstance(changed, causes.OfFile) and run.file is not None and run.file.path == changed.path
    )
    was_asked_for = case.named.work == run.work or run.origin is Origin.FORCED
    return has_that_file and was_asked_for and work.earliest_start(run) > case.problem.last_at


_REDONE: tuple[Test, ...] = _is_that_work, _heals_by_itself
# Any one of its tests is enough. The other kinds are conditions, which end when they are over.
FIXED_BY: dict[ProblemKind, tuple[Test, ...]] = {
    ProblemKind.FAILED: _REDONE,
    ProblemKind.REJECTED: _REDONE,
    ProblemKind.LOST: _REDONE,
    ProblemKind.TERMINATED: _REDONE,
    ProblemKind.BLOCKED: _REDONE,
    ProblemKind.MISSED: _REDONE,
    ProblemKind.OVERLAPPED: (*_REDONE, _can_stand_for_it),
    ProblemKind.LATE: (_is_no_longer_late, _heals_by_itself),
    ProblemKind.STALE: (_is_current,),
    ProblemKind.FILE: (_started_after_the_change, _heals_by_itself),
}


def fix(board: Board, node: Run | TaskRun) -> None:
    run = node.run if isinstance(node, TaskRun) else node
    if node is run and run.is_alone:
        return
    has_succeeded = node.state is State.SUCCESS
    if run.job.calls:
        _fix_its_calls(board, node, run)
    its_problems = (
        board.problems.of_job(run.job.name) if node is run else board.problems.of_name(node.full_name)
    )
    for problem in its_problems:
        if run.is_record and problem.kind is not ProblemKind.STALE:  # it only takes the place of a stale run
            continue
        if problem.kind is ProblemKind.MISSED and node is run:
            _count_down(board, problem)
        tests = FIXED_BY.get(problem.kind, ())
        needs_the_whole_run = problem.kind is ProblemKind.STALE and node is not run
        if problem.ended_at is not None or not tests or needs_the_whole_run:
            continue
        named = (each for each in problem.occurrences.values() if each.id != NO_RUN)
        cases = [Case(board, run, problem, each, has_succeeded) for each in named]
        fixed = [case for case in cases if any(test(case) for test in tests)]
        # Those that are only counted are older than the oldest that is named.
        if problem.older and fixed and fixed[0] is cases[0] and not _is_that_work(cases[0]):
            problem.older = 0
            board.changes.problems[problem.id] = problem
        problems.remove(board, problem, [case.named for case in fixed])


def _fix_its_calls(board: Board, node: Run | TaskRun, run: Run) -> None:
    """A called run is its step's work. Once that is marked, or done in another way, nothing is left to repair."""

    def is_its_own(named: Occurrence) -> bool:
        called = board.history.get(named.run_id or None) if named.due_at == run.due_at else None
        steps = call_lookup.steps_above(board, called) if called and not called.is_open else ()
        same_work = (step for step in steps if step.run.work == run.work and step.run.id <= run.id)
        return any(node is run or step.whole.full_name == node.full_name for step in same_work)

    is_stale = node.is_stale if isinstance(node, Run) else node.stale
    for job in call_lookup.jobs_called_by(board, run.job):
        for problem in board.problems.of_job(job.name):
            if FIXED_BY.get(problem.kind) is _REDONE or (problem.kind is ProblemKind.STALE and not is_stale):
                problems.remove(board, problem, list(filter(is_its_own, problem.occurrences.values())))


def _node_of(run: Run, each: Occurrence) -> Run | TaskRun:
    member = run.tasks.get(each.member or "")
    if member is None or member.id == each.id:
        return member or run
    return next((item for item in member.listed() if item.id == each.id), member)


def _count_down(board: Board, problem: Problem) -> None:
    """One record stands for many triggers. It is fixed from the first on, as each is run or marked."""
    for each in [each for each in problem.occurrences.values() if isinstance(each.cause, OF_TRIGGERS)]:
        left = each
        while left.count and _is_made_up_for(board, problem.name, left):
            record = board.history.get(each.run_id)
            schedule = (record.job if record else board.jobs[problem.name].definition).schedule
            firing = schedule.next_after(left.due_at) if schedule else None
            left = replace(left, count=left.count - 1, due_at=firing.at if firing else left.due_at)
        if left.count == 0:
            problems.remove(board, problem, [each])
        elif left is not each:
            problems.put(board, problem, left)


def _is_made_up_for(board: Board, name: str, each: Occurrence) -> bool:
    job, run = board.jobs[name].definition, work.run_for_trigger(board, name, each.due_at)
    if run and not run.is_record:
        return run.state is State.SUCCESS or was_not_due(run)
    return bool(why_excluded(job.calendars, each.due_at, job.days.date_of(each.due_at), job.days.zone))


def _blocks_others(board: Board, named: Occurrence) -> bool:
    """Directly, or by keeping a follower from opening."""
    return any(
        link.upstream_run_id == named.run_id and link.seen.needs_repair
        for run in board.history.linked_to(named.work or named.run_id)
        if run.state is State.BLOCKED or run.members.tally[State.BLOCKED]
        for link in run.links.values()
    )
