"""Members that wait for a person's approval before they start."""

from collections.abc import Iterator

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, ByOperator, Cause, LastRan
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.history import of_work
from easytask_tui.engine.model.inputs import Need
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.steps import approval_digest
from easytask_tui.engine.model.waits import ForApproval
from easytask_tui.engine.rules.work import shown_text

_ASKING = frozenset({Action.FORCED, Action.RERUN, Action.CLEARED, Action.MARKED, Action.BACKFILLED})


def index(board: Board) -> None:
    tasks = (task for job in board.jobs.values() for task in job.definition.tasks.values())
    board.has_approvers = any(task.approval and task.approval.by for task in tasks)


def question_for(board: Board, task: TaskRun) -> str | None:
    """What must be answered before it goes on. An item has its member's answer, and a bypass runs nothing."""
    if task.bypassed or task.item is not None:
        return None
    definition, run = board.definition_of(task), task.run
    if definition.approval is None or (
        task.approved and task.approved.digest in ("", approval_digest(definition))
    ):
        return None
    params = {f"E:{name}": value for name, value in run.params.items()}
    return shown_text(board, task, definition.approval.question, params)


def wait_for(board: Board, task: TaskRun, question: str) -> ForApproval:
    definition = board.definition_of(task)
    expires = definition.approval.expires if definition.approval else None
    until = task.run.job.days.local(board.now + expires) if expires else None
    digest = approval_digest(definition)
    return ForApproval(board.now, question, digest, definition.approver, until, _last_ran(board, task))


def _last_ran(board: Board, task: TaskRun) -> LastRan | None:
    """For the same work. A step that is only a question stands for those that come next."""
    run = task.run
    names = [task.name] if task.definition.cmd else run.job.dependents.get(task.name, [])
    earlier = board.history.find(of_work(run)) if run.work != run.id else ()
    members = (it.tasks[name] for it in (*earlier, run) for name in names if name in it.tasks)
    starts = [
        (each.attempt.started_at, member.name)
        for member in members
        for each in (member, *(member.items.all() if member.items else ()))
        if each.attempt and each.attempt.started_at and each.attempt.cmd
    ]
    return LastRan(max(starts)[1], run.job.days.local(max(starts)[0])) if starts else None


def asks_an_old_question(board: Board, task: TaskRun) -> bool:
    """A refresh does not withdraw the question, since an answer to it may be on its way."""
    return isinstance(task.wait, ForApproval) and task.wait.digest != approval_digest(
        board.definition_of(task)
    )


def note_asker(board: Board, run: Run, by: Cause | None) -> None:
    if isinstance(by, ByOperator) and by.action in _ASKING and by.person not in run.asked_by:
        run.asked_by += (by.person,)
        board.changes.runs[run.id] = run


def asked_for_by(board: Board, run: Run, person: str) -> Run | None:
    """The nearest run that this person asked for, of this one and all that led to it."""
    led_to_it = reachable([run], lambda each: _runs_before(board, each))
    return next((each for each in led_to_it if person in each.asked_by), None)


def _runs_before(board: Board, run: Run) -> Iterator[Run]:
    """Not its job's earlier runs, or one rerun would count for ever."""
    inputs = [*run.inputs, *(each for task in run.tasks.values() for each in task.inputs)]
    ids = [
        *(link.run_id for link in run.links.values()),
        *(each.run_id for each in inputs if each.need in (Need.JOB, Need.SENSOR)),
        *(step.call.run_id for step in run.members.calling.values() if step.call),
        run.caller.run_id if run.caller else None,
    ]
    for found in filter(None, map(board.history.get, dict.fromkeys(ids))):
        yield from (found, board.history.newest_of(found))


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
