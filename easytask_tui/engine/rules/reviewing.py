"""Which results are problems, and which results fix them. One cause is one problem: what it blocks opens none."""

from dataclasses import replace

from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.model import causes
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Simple, Undone
from easytask_tui.engine.model.history import Search
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.problems import Occurrence, Problem, ProblemKind
from easytask_tui.engine.model.runs import Origin, Run, TaskRun, was_not_due
from easytask_tui.engine.model.waits import ForGroup, ForTasks
from easytask_tui.engine.rules import problems, sensors, task_runs, upstreams
from easytask_tui.engine.rules.staleness import first_cause
from easytask_tui.schedule.calendars import why_excluded

_OF_A_RESULT = {
    State.FAILED: ProblemKind.FAILED,
    State.REJECTED: ProblemKind.REJECTED,
    State.TERMINATED: ProblemKind.TERMINATED,
    State.BLOCKED: ProblemKind.BLOCKED,
}
_ONE_AT_A_TIME = {*_OF_A_RESULT.values(), ProblemKind.LOST}
_OF_TRIGGERS = causes.Missed | causes.SkippedByRestore
_BY_OPERATORS = causes.ByOperator | causes.SettledUnseen | causes.Recorded | causes.SkippedByRestore


def review(board: Board, node: Run | TaskRun) -> None:
    """For a run or a task run that has just got a result, or has lost one."""
    if isinstance(node, TaskRun) and node.state not in BAD and not board.problems.by_id:
        return None  # it opens no problem, and there is none for it to fix
    name = node.full_name
    if node.state not in FINISHED:
        if isinstance(node, Run) or node.is_busy:
            problems.withdraw(board, ProblemKind.BLOCKED, name, node.id)
        return None
    kind = _kind_of_task_run(board, node) if isinstance(node, TaskRun) else _kind_of_run(board, node)
    if node.state is State.SUCCESS or (isinstance(node, TaskRun) and node.ignored) or was_not_due(node):
        return _fix(board, node, name)
    for problem in board.problems.of_name(name):
        if problem.kind is not kind and problem.kind in (_ONE_AT_A_TIME if kind else {ProblemKind.BLOCKED}):
            problems.withdraw(board, problem.kind, name, node.id, is_fixed=False)
    return _report(board, kind, node) if kind else None


def _report(board: Board, kind: ProblemKind, node: Run | TaskRun) -> None:
    cause = node.cause
    needs_no_alert = (
        isinstance(cause, _BY_OPERATORS | causes.MembersFailed) or cause is Simple.UNFINISHED_IN_BACKUP
    )
    if isinstance(node, Run) and isinstance(cause, _OF_TRIGGERS):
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
    if task.counts_as not in BAD:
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
    if run.origin is Origin.ALONE:
        return None
    if isinstance(cause, _OF_TRIGGERS) or _missed_its_file(run):
        return ProblemKind.MISSED
    if isinstance(cause, causes.Overlapped):
        return ProblemKind.OVERLAPPED
    if isinstance(cause, causes.Replaced):
        latest = board.job_of(run).latest
        return ProblemKind.OVERLAPPED if latest and latest.run_date == run.run_date else ProblemKind.MISSED
    if run.state not in BAD or (run.is_of_one_task and run.tasks):
        return None
    if isinstance(cause, causes.MembersFailed):
        # Members that an operator left out when running one by itself have no problem of their own.
        return ProblemKind.MISSED if run.not_run else None
    if run.state is State.BLOCKED and _is_kept_back_by_problems(board, run):
        return None
    return _OF_A_RESULT[run.state]


def _missed_its_file(run: Run) -> bool:
    return isinstance(run.cause, causes.OfFile) and run.undone is not None


def _is_kept_back_by_problems(board: Board, run: Run) -> bool:
    if (gate := upstreams.gate_of(board, run)) is None:
        return False
    blocking = (name for name in gate.lacking() if gate.seen[name].needs_repair)
    return all(
        (member and gate.seen[name].state in BAD and run.links[job].run_id)
        or _has_a_problem(board, job, run.links[job])
        for name in blocking
        for job, _, member in [name.partition("/")]
    )


def _is_blocked_by_a_problem(board: Board, task: TaskRun) -> bool:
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
        link = task.run.links.get(job) if is_sensor else None
        if seen.state is State.SKIPPED and seen.undone is Undone.DISABLED:
            return False
        if (
            link
            and seen.undone
            and not (seen.state in BAD and link.run_id)
            and not _has_a_problem(board, job, link)
        ):
            return False
    return True


def _has_an_earlier_problem(board: Board, task: TaskRun, needs: causes.NeedsPrevious) -> bool:
    """Only an open problem counts. Once it is acknowledged, each further run that it blocks is a new problem."""
    job, previous = task.run.job, board.history.get(needs.run_id)
    if job.self_healing or board.problems.get(ProblemKind.BLOCKED, task.full_name):
        return False
    is_further_back = previous is None or previous.tally[State.BLOCKED]
    return any(
        (each.run_id == needs.run_id or (is_further_back and each.due_at <= needs.at.timestamp()))
        and (not each.member or task.name in job.with_downstream([each.member]))
        for problem in board.problems.of_job(job.name)
        if problem.kind in _ONE_AT_A_TIME or problem.kind is ProblemKind.MISSED
        for each in problem.occurrences.values()
    )


def _has_a_problem(board: Board, name: str, link: Link) -> bool:
    """Whether the upstream of a link opened a problem, which is open or has been acknowledged."""
    run = board.history.get(link.goes_by)
    if run is None:
        upstream = board.jobs.get(link.via or name)
        if link.due_at is None or upstream is None or upstream.definition.self_healing:
            return False
        later = board.history.first(Search(upstream.name, due=(link.due_at, board.now)))
        return bool(
            later and isinstance(later.cause, _OF_TRIGGERS) and later.cause.first.timestamp() <= link.due_at
        )
    if run.job.self_healing or isinstance(run.cause, causes.Overlapped | causes.Replaced):
        known = (problem.occurrences.values() for problem in board.problems.of_job(run.job.name))
        return any(each.run_id == run.id for occurrences in known for each in occurrences)
    return run.state in BAD or isinstance(run.cause, _OF_TRIGGERS) or _missed_its_file(run)


def review_staleness(board: Board, run: Run) -> None:
    if cause := first_cause(run):
        known = board.problems.get(ProblemKind.STALE, run.job.name)
        if not (known and run.id in known.occurrences):
            problems.report(board, ProblemKind.STALE, run, cause, alerts=False, is_for_a_trigger=True)
    else:
        problems.withdraw(board, ProblemKind.STALE, run.job.name, run.id)


def _fix(board: Board, node: Run | TaskRun, name: str) -> None:
    run = node.run if isinstance(node, TaskRun) else node
    if run.is_record or (node is run and run.origin is Origin.ALONE):
        return
    if node is run and run.outranks_triggers:
        _report_those_left_blocked(board, run)
    for problem in board.problems.of_job(name) if node is run else board.problems.of_name(name):
        if problem.kind is ProblemKind.UNREACHABLE or (problem.kind is ProblemKind.STALE and node is not run):
            continue
        if problem.kind is ProblemKind.MISSED and node is run:
            _count_down(board, problem)
        if problem.ended_at is not None:
            continue
        fixes_earlier_runs = (
            node.state is State.SUCCESS
            and run.origin is not Origin.ALONE
            and not run.is_extra
            and (
                problem.kind is ProblemKind.OVERLAPPED
                or (board.job_of(run).definition.self_healing and problem.kind is not ProblemKind.STALE)
            )
        )
        fixed = [
            each
            for each in problem.occurrences.values()
            if _does_the_work_of(run, problem, each)
            or (
                fixes_earlier_runs
                and each.due_at <= run.due_at
                and each.run_id < run.id
                and not _blocked_by(board, each.run_id)
                and _has_the_params_of(board, run, each)
            )
        ]
        if fixes_earlier_runs and problem.older:
            problem.older = 0
            board.changes.problems[problem.id] = problem
        problems.remove(board, problem, fixed)


def _report_those_left_blocked(board: Board, repair: Run) -> None:
    """Their cause is fixed, and they have not resumed, as after a backfill that opens no other group."""
    for replaced in board.history.find(Search(repair.job.name, due=(repair.due_at, repair.due_at))):
        for run in _blocked_by(board, replaced.id):
            problems.report(board, ProblemKind.BLOCKED, run, run.cause, alerts=False)


def _has_the_params_of(board: Board, run: Run, each: Occurrence) -> bool:
    """A run for one region does not fix the failure of a run for another."""
    earlier = board.history.get(each.run_id) if run.params else None
    return earlier is None or earlier.is_record or earlier.params == run.params


def _does_the_work_of(run: Run, problem: Problem, each: Occurrence) -> bool:
    if each.run_id == run.id and isinstance(each.cause, causes.TooQuick):  # its success is the problem
        return each.cause not in _node_of(run, each).warnings
    if problem.kind is ProblemKind.FILE:  # only if every task started after the file changed
        starts = [task.started_at for task in run.tasks.values() if task.started_at is not None]
        return each.due_at == run.due_at and min(starts, default=0) > problem.last_at
    if each.run_id == run.id:
        return problem.kind is not ProblemKind.STALE or not run.is_stale
    if each.run_id > run.id or isinstance(each.cause, _OF_TRIGGERS):
        return False
    if run.origin is Origin.ALONE:
        return each.is_alone and each.run_date == run.run_date
    if problem.kind is ProblemKind.LATE and not isinstance(each.cause, causes.TooQuick):
        return each.run_date == run.run_date and not run.is_extra
    return each.due_at == run.due_at and (each.is_for_a_trigger or run.origin is Origin.MADE_UP)


def _node_of(run: Run, each: Occurrence) -> Run | TaskRun:
    member = run.tasks.get(each.member or "")
    if member is None or member.id == each.id:
        return member or run
    return next((item for item in member.listed() if item.id == each.id), member)


def _count_down(board: Board, problem: Problem) -> None:
    """One record stands for many triggers. It is fixed from the first on, as each is run or marked."""
    for each in [each for each in problem.occurrences.values() if isinstance(each.cause, _OF_TRIGGERS)]:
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
    job, run = board.jobs[name].definition, board.history.last(Search(name, due=(each.due_at, each.due_at)))
    if run and not run.is_record:
        return run.state is State.SUCCESS or was_not_due(run)
    return bool(why_excluded(job.calendars, each.due_at, job.days.date_of(each.due_at), job.days.zone))


def _blocked_by(board: Board, run_id: int) -> list[Run]:
    """The runs that this run blocks, directly or by keeping a group with no schedule from opening."""
    return [
        run
        for run in board.history.going_by(run_id)
        if (run.state is State.BLOCKED or run.tally[State.BLOCKED])
        and any(link.goes_by == run_id and link.seen.needs_repair for link in run.links.values())
    ]
