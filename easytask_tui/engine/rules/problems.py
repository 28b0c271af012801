"""Keeping the list of problems: a repeat joins the open one, and the last fix ends it."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, Detail
from easytask_tui.engine.model.history import of_work
from easytask_tui.engine.model.problems import NO_RUN, Occurrence, Problem, ProblemKind
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.engine.rules import incidents

_MOST_OCCURRENCES = 1000


def report(
    board: Board,
    kind: ProblemKind,
    node: Run | TaskRun,
    cause: Cause | None,
    *,
    alerts: bool = True,
    name: str | None = None,
    **facts: Any,
) -> None:
    """About a run or a task run. `facts` are fields of its `Occurrence`."""
    run, task = (node.run, node) if isinstance(node, TaskRun) else (node, None)
    occurrence = Occurrence(
        id=node.id,
        cause=cause,
        run_id=run.id,
        member=task.name if task else None,
        run_date=run.run_date,
        scheduled=run.local_time,
        due_at=run.due_at,
        work=run.work,
        is_alone=run.is_alone,
        is_for_a_trigger=_is_for_a_trigger(board, run),
    )
    name = name or node.full_name
    problem = _add(board, kind, name, run.job.name, replace(occurrence, **facts))
    if alerts and not problem.alerts:
        problem.alerts = True
        incidents.of_problem(board, problem, node)


def _is_for_a_trigger(board: Board, run: Run) -> bool:
    if run.origin is not Origin.FORCED:
        return not run.is_alone
    firing = run.job.schedule and run.job.schedule.last_until(run.due_at)
    search = of_work(run)._replace(without=frozenset({Origin.FORCED}))
    return bool(firing and firing.at == run.due_at) or board.history.first(search) is not None


def set_condition(
    board: Board, kind: ProblemKind, name: str, cause: Cause | None, *, job: str | None = None
) -> None:
    """For a problem that lasts until it is set with no cause. An acknowledgement lasts until then too."""
    problem, ended = board.problems.get(kind, name), board.problems.ended.get((kind, name))
    known = problem.occurrences.get(NO_RUN) if problem else None
    if ended and ended.goes_on:
        if cause is None:
            ended.goes_on = False
            board.changes.problems[ended.id] = ended
    elif cause is None:
        if problem and known:
            remove(board, problem, [known])
    elif problem and known:
        if known.cause != cause:
            put(board, problem, Occurrence(NO_RUN, cause))
    elif not (problem := _add(board, kind, name, job, Occurrence(NO_RUN, cause))).alerts:
        problem.alerts = True
        incidents.of_problem(board, problem)


def set_detail(board: Board, kind: ProblemKind, name: str, detail: str | None) -> None:
    set_condition(board, kind, name, None if detail is None else Detail(detail))


def _add(board: Board, kind: ProblemKind, name: str, job: str | None, occurrence: Occurrence) -> Problem:
    problem = board.problems.get(kind, name) or _open(board, kind, name, job, occurrence)
    if earlier := problem.occurrences.pop(occurrence.id, None):
        occurrence = replace(occurrence, count=earlier.count + occurrence.count)
    problem.last_at = board.now
    put(board, problem, occurrence)
    if len(problem.occurrences) > _MOST_OCCURRENCES:
        oldest = problem.occurrences.pop(next(iter(problem.occurrences)))
        problem.older += oldest.count
        board.changes.occurrences[problem.id, oldest.id] = None
    return problem


def _open(board: Board, kind: ProblemKind, name: str, job: str | None, first: Occurrence) -> Problem:
    board.problems.last_id += 1
    problem = Problem(
        id=board.problems.last_id,
        kind=kind,
        name=name,
        job=job,
        since=board.now,
        last_at=board.now,
        latest=first,
    )
    before = board.problems.ended.get(problem.key)
    if before and board.now - (before.ended_at or 0) < board.policy.remind_every:
        problem.told_at, problem.pause = before.told_at, before.pause
    board.problems.add(problem)
    return problem


def put(board: Board, problem: Problem, occurrence: Occurrence) -> None:
    problem.occurrences[occurrence.id] = board.changes.occurrences[problem.id, occurrence.id] = occurrence
    problem.latest = next(reversed(problem.occurrences.values()))
    board.changes.problems[problem.id] = problem
    _redraw(board, problem)


def remove(
    board: Board, problem: Problem, occurrences: Iterable[Occurrence], *, is_fixed: bool = True
) -> None:
    """With none left, the problem ends. Without `is_fixed`, no alert says that it is resolved."""
    for each in occurrences:
        del problem.occurrences[each.id]
        board.changes.occurrences[problem.id, each.id] = None
        board.changes.problems[problem.id] = problem
        _redraw(board, problem)
    if problem.occurrences:
        problem.latest = next(reversed(problem.occurrences.values()))
    elif not problem.older:
        _end(board, problem)
        if is_fixed:
            incidents.of_resolved(board, problem)


def withdraw(board: Board, kind: ProblemKind, name: str, node_id: int, *, is_fixed: bool = True) -> None:
    if (problem := board.problems.get(kind, name)) and (known := problem.occurrences.get(node_id)):
        remove(board, problem, [known], is_fixed=is_fixed)


def acknowledge(board: Board, problem: Problem, by: Cause) -> None:
    problem.acknowledged, problem.goes_on = by, NO_RUN in problem.occurrences
    _end(board, problem)


def _end(board: Board, problem: Problem) -> None:
    board.problems.end(problem, board.now)
    board.reminders.pop(problem.id, None)
    _redraw(board, problem)
    board.changes.problems[problem.id] = problem


def _redraw(board: Board, problem: Problem) -> None:
    if problem.kind is ProblemKind.STALE:  # the only kind that a row tells of
        board.rows_to_draw.setdefault(board.jobs[problem.name], set())
