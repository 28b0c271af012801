"""Which results are problems.

One cause is one problem. A bad result opens a problem, unless another problem already stands for it:

    a group that failed         its members have the problems
    a step whose call failed    the called run has
    what is BLOCKED             whatever blocks it has

The last holds only while the blocker's problem lasts until a repair. If it can end without one, or there is none,
the blocked run gets a problem of its own.

Say `load` fails, and blocks `report`. There is one problem, on `load`. Had `load` been disabled, which is no problem,
`report` would have one. `problem_fixes` says what ends each kind, and `problems` keeps the list.
"""

from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.model import causes
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Simple, Undone
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.problems import Occurrence, ProblemKind
from easytask_tui.engine.model.runs import Run, TaskRun, was_not_due
from easytask_tui.engine.model.waits import ForApproval, ForCall, ForGroup, ForTasks
from easytask_tui.engine.rules import (
    call_lookup,
    dropping,
    past,
    problem_fixes,
    problems,
    sensors,
    task_runs,
    upstreams,
)

_OF_A_RESULT = {
    State.FAILED: ProblemKind.FAILED,
    State.REJECTED: ProblemKind.REJECTED,
    State.TERMINATED: ProblemKind.TERMINATED,
    State.BLOCKED: ProblemKind.BLOCKED,
}
_ONE_AT_A_TIME = {*_OF_A_RESULT.values(), ProblemKind.LOST}
_BY_OPERATORS = causes.ByOperator | causes.SettledUnseen | causes.SkippedByRestore


def review(board: Board, node: Run | TaskRun) -> None:
    """For a run or a task run that has just got a result, or has lost one."""
    if isinstance(node, TaskRun) and node.state not in BAD and not board.problems.by_id:
        return None  # it opens no problem, and there is none for it to fix
    name = node.full_name
    # A single task and its run have one id, and the task's result is the one that counts.
    may_withdraw = not (isinstance(node, Run) and node.is_of_one_task and node.members_done)
    if node.state not in FINISHED:
        if may_withdraw and (isinstance(node, Run) or node.is_busy):
            problems.withdraw(board, ProblemKind.BLOCKED, name, node.id)
        return None
    kind = _kind_of_task_run(board, node) if isinstance(node, TaskRun) else _kind_of_run(board, node)
    if kind and _is_left_to_its_caller(board, node, kind):
        kind = None
    is_ignored = isinstance(node, TaskRun) and node.ignored
    if node.state is State.SUCCESS or is_ignored or was_not_due(node):
        return problem_fixes.fix(board, node)
    if may_withdraw:
        outdated_kinds = _ONE_AT_A_TIME if kind else {ProblemKind.BLOCKED}
        for problem in board.problems.of_name(name):
            if problem.kind is not kind and problem.kind in outdated_kinds:
                problems.withdraw(board, problem.kind, name, node.id, is_fixed=False)
    if kind:
        _report(board, kind, node)
    return None


def _is_left_to_its_caller(board: Board, node: Run | TaskRun, kind: ProblemKind) -> bool:
    """Then the calling step has the problem, or allows the failure."""
    run = node.run if isinstance(node, TaskRun) else node
    if isinstance(node.cause, causes.StoppedByCaller) or (run.caller and node.state is State.SKIPPED):
        return True
    is_a_failure = kind in (ProblemKind.FAILED, ProblemKind.LOST)
    return any(
        (is_a_failure and board.definition_of(step).ignore_failure)
        or (step.run.job.success_when and not step.run.is_alone)
        for step in call_lookup.steps_above(board, run)
        if isinstance(step.wait, ForCall) or isinstance(step.cause, causes.Called)
    )


def _has_failed_with_its_calls(task: TaskRun) -> bool:
    """Then the called runs have the problem."""
    steps = (
        [item for item in task.listed() if item.state in BAD]
        if isinstance(task.cause, causes.ItemsEnded)
        else [task]
    )
    return all(isinstance(step.cause, causes.Called) and step.cause.state in BAD for step in steps)


def _report(board: Board, kind: ProblemKind, node: Run | TaskRun) -> None:
    cause = node.cause
    needs_no_alert = (
        isinstance(cause, _BY_OPERATORS | causes.MembersFailed) or cause is Simple.UNFINISHED_IN_BACKUP
    )
    if isinstance(node, Run) and isinstance(cause, problem_fixes.OF_TRIGGERS):
        problems.report(
            board,
            kind,
            node,
            cause,
            alerts=not needs_no_alert,
            count=node.count,
            due_at=cause.first.timestamp(),
        )
    else:
        # In a group with no schedule, it is normal for the newest run to replace a waiting one.
        needs_no_alert |= (
            isinstance(cause, causes.Replaced) and isinstance(node, Run) and node.opener is not None
        )
        problems.report(board, kind, node, cause, alerts=not needs_no_alert)


def _kind_of_task_run(board: Board, task: TaskRun) -> ProblemKind | None:
    run = task.run
    if task.counts_as not in BAD or _has_failed_with_its_calls(task):
        return None
    if not run.is_of_one_task:
        is_of_the_group = task.state is State.TERMINATED and (run.terminated or run.state is State.TERMINATED)
        if run.job.success_when or is_of_the_group or isinstance(task.wait, ForGroup):
            return None
    if task.state is State.BLOCKED and _is_blocked_by_a_problem(board, task):
        return None
    return ProblemKind.LOST if isinstance(task.cause, causes.Lost) else _OF_A_RESULT[task.state]


def _kind_of_run(board: Board, run: Run) -> ProblemKind | None:
    cause = run.cause
    if run.is_alone:
        return None
    if run.state is State.SKIPPED:
        return None if dropping.is_excused(board, run) else _kind_of_dropped(board, run)
    if run.state not in BAD or (run.is_of_one_task and run.tasks):
        return None
    if isinstance(cause, causes.MembersFailed):
        # Members that an operator left out when running one by itself have no problem of their own.
        return ProblemKind.MISSED if run.members.not_run else None
    if run.state is State.BLOCKED and _is_kept_back_by_problems(board, run):
        return None
    return _OF_A_RESULT[run.state]


def _kind_of_dropped(board: Board, run: Run) -> ProblemKind:
    latest = board.job_of(run).latest
    is_replaced_today = isinstance(run.cause, causes.Replaced) and latest and latest.run_date == run.run_date
    if is_replaced_today or isinstance(run.cause, causes.Overlapped):
        return ProblemKind.OVERLAPPED
    return ProblemKind.MISSED


def _is_kept_back_by_problems(board: Board, run: Run) -> bool:
    if (gate := upstreams.gate_of(board, run)) is None:
        return False
    for name in gate.lacking():
        if not gate.seen[name].needs_repair:
            continue
        job, _, member = name.partition("/")
        is_a_failed_member = member and _has_failed_for_good(board, gate.seen[name], run.links[job])
        if not (is_a_failed_member or _has_a_problem(board, job, run.links[job])):
            return False
    return True


def _has_failed_for_good(board: Board, seen: Seen, link: Link) -> bool:
    """Whether an upstream's failure is a problem until it is repaired. Not with `self_healing` or `success_when`."""
    upstream = board.history.get(link.run_id)
    return (
        seen.state in BAD
        and upstream is not None
        and not (upstream.job.self_healing or upstream.job.success_when)
    )


def _is_blocked_by_a_problem(board: Board, task: TaskRun) -> bool:
    if isinstance(task.cause, causes.AlreadyRan):
        return False
    if isinstance(task.cause, causes.NeedsPrevious):
        return _has_an_earlier_problem(board, task, task.cause)
    if isinstance(task.wait, ForGroup):
        return _is_kept_back_by_problems(board, task.run)
    is_sensor = isinstance(task.wait, ForTasks)
    condition = sensors.condition_of(board, task) if is_sensor else task_runs.condition_of(task)
    if condition is None:
        return True
    for name in condition.lacking():
        seen, job = condition.seen[name], name.partition("/")[0]
        link = sensors.link_for(board, task.run, name) if is_sensor and job in task.run.links else None
        if seen.state is State.SKIPPED and seen.undone is Undone.DISABLED:
            return False
        if link and seen.needs_repair:
            is_reported = _has_failed_for_good(board, seen, link) or _has_a_problem(board, job, link)
            if not is_reported:
                return False
    return True


def _has_an_earlier_problem(board: Board, task: TaskRun, needs: causes.NeedsPrevious) -> bool:
    """Only an open problem counts. Once it is acknowledged, each further run that it blocks is a new problem."""
    job, previous = task.run.job, board.history.get(needs.run_id)
    if task.name not in board.needing_past.get(job.name, ()):
        return False  # it has been removed, so no repair will resume it
    if previous and previous.is_open and needs.undone is not Undone.DISABLED:
        return True  # it is only waiting
    if job.self_healing or board.problems.get(ProblemKind.BLOCKED, task.full_name):
        return False
    is_further_back = previous is None or previous.members.tally[State.BLOCKED]

    def is_before_it(each: Occurrence) -> bool:
        earlier = board.history.get(each.run_id or None)
        is_in_line = earlier is None or past.is_in_line_with(board, earlier, task.run)
        return each.due_at <= needs.at.timestamp() and is_in_line

    def blocks_it(each: Occurrence) -> bool:
        is_in_its_past = each.run_id == needs.run_id or (is_further_back and is_before_it(each))
        return bool(is_in_its_past and (not each.member or task.name in job.with_downstream([each.member])))

    return any(
        blocks_it(each)
        for problem in board.problems.of_job(job.name)
        if problem.kind in _ONE_AT_A_TIME or problem.kind is ProblemKind.MISSED
        for each in problem.occurrences.values()
    )


def _has_a_problem(board: Board, name: str, link: Link) -> bool:
    """Whether the upstream of a link opened a problem, which is open or has been acknowledged."""
    run = board.history.get(link.upstream_run_id)
    if run is None:
        upstream = board.jobs.get(link.via or name)
        if link.due_at is None or upstream is None or upstream.definition.self_healing:
            return False
        # Of triggers that were missed together, only the last has a record.
        later = board.history.first(RunSearch(upstream.name, due=(link.due_at, board.now)))
        return bool(
            later
            and isinstance(later.cause, problem_fixes.OF_TRIGGERS)
            and later.cause.first.timestamp() <= link.due_at
        )
    waits_to_be_enabled = run.wait is not None and board.job_of(run).why_disabled()
    may_end_by_itself = run.job.self_healing or isinstance(run.cause, causes.Overlapped | causes.Replaced)
    if may_end_by_itself or waits_to_be_enabled:
        return board.problems.names_run(run.job.name, run.id)
    return run.state in BAD or (run.state is State.SKIPPED and not dropping.is_excused(board, run))


def review_staleness(board: Board, run: Run) -> None:
    if cause := run.first_stale:
        known = board.problems.get(ProblemKind.STALE, run.job.name)
        if not (known and run.id in known.occurrences) and board.history.counts(run):
            problems.report(board, ProblemKind.STALE, run, cause, alerts=False)
    else:
        problems.withdraw(board, ProblemKind.STALE, run.job.name, run.id)


def review_question(board: Board, task: TaskRun) -> None:
    """A question is a problem until it is answered. Its one alert was sent when it was asked."""
    asked = task.wait.asked if isinstance(task.wait, ForApproval) else None
    problem = board.problems.get(ProblemKind.APPROVAL, task.full_name)
    known = problem.occurrences.get(task.id) if problem else None
    if asked is None:
        problems.withdraw(board, ProblemKind.APPROVAL, task.full_name, task.id, is_fixed=False)
    elif known is None or known.cause != asked:
        problems.report(board, ProblemKind.APPROVAL, task, asked, alerts=False, count=int(known is None))
