"""Members that wait for a person's approval before they start."""

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, ByOperator, Cause, LastRan
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.steps import approval_digest
from easytask_tui.engine.model.waits import ForApproval
from easytask_tui.engine.rules import repeats, work

_ASKING = frozenset({Action.FORCED, Action.RERUN, Action.CLEARED, Action.MARKED, Action.BACKFILLED})


def index(board: Board) -> None:
    tasks = (task for job in board.jobs.values() for task in job.definition.tasks.values())
    board.has_approvers = any(task.approval and task.approval.by for task in tasks)


def question_for(board: Board, task: TaskRun) -> str | None:
    """What must be answered before it goes on. An item has its member's answer, and a bypass runs nothing."""
    if task.bypassed or task.item is not None:
        return None
    definition, run = board.definition_of(task), task.run
    if definition.approval is None:
        return None
    if task.approved and task.approved.digest in ("", approval_digest(definition)):
        return None
    params = {f"E:{name}": value for name, value in run.params.items()}
    return work.shown_text(board, task, definition.approval.question, params)


def wait_for(board: Board, task: TaskRun, question: str) -> ForApproval:
    definition = board.definition_of(task)
    expires = definition.approval.expires if definition.approval else None
    until = task.run.job.days.local(board.now + expires) if expires else None
    digest = approval_digest(definition)
    return ForApproval(board.now, question, digest, definition.approver, until, _last_ran(board, task))


def _last_ran(board: Board, task: TaskRun) -> LastRan | None:
    """For the same work. A step that is only a question stands for those that come next."""
    run = task.run
    names = [task.name] if board.whole_definition_of(task).cmd else run.job.dependents.get(task.name, [])
    starts = [(start[0], name) for name in names if (start := repeats.last_start(board, run, name))]
    if not starts:
        return None
    at, name = max(starts)
    return LastRan(name, run.job.days.local(at))


def asks_an_old_question(board: Board, task: TaskRun) -> bool:
    """A refresh does not withdraw the question, since an answer to it may be on its way."""
    return isinstance(task.wait, ForApproval) and task.wait.digest != approval_digest(
        board.definition_of(task)
    )


def note_asker(board: Board, run: Run, by: Cause | None) -> None:
    repeats.note_permits(board, run, by)
    if isinstance(by, ByOperator) and by.action in _ASKING and by.person not in run.asked_by:
        run.asked_by += (by.person,)
        board.changes.runs[run.id] = run


def asked_for_by(board: Board, run: Run, person: str) -> Run | None:
    """The nearest run that this person asked for, of this one and all that led to it."""
    return next((each for each in work.leading_to(board, run) if person in each.asked_by), None)


def is_bypassed_by_its_asker(board: Board, task: TaskRun) -> bool:
    """A bypass may be set before the run is asked for. It is an answer all the same."""
    if not (isinstance(task.bypassed, ByOperator) and board.whole_definition_of(task).approver):
        return False
    return asked_for_by(board, task.run, task.bypassed.person) is not None


def time_waited(run: Run) -> float:
    """How long a run that had started did nothing but wait for approvals."""
    tasks = run.tasks.values()
    waits = [(task.approved.asked_at, task.approved.at) for task in tasks if task.approved]
    if not waits or run.started_at is None:
        return 0
    work = [(task.started_at, task.finished_at) for task in tasks if task.started_at and task.finished_at]
    return _covered([*work, *waits], run.started_at) - _covered(work, run.started_at)


def _covered(spans: list[tuple[float, float]], since: float) -> float:
    total = 0.0
    for start, end in sorted(spans):
        total += max(end - max(start, since), 0)
        since = max(since, end)
    return total
