"""Members that wait for a person's approval before they start."""

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.steps import approval_digest
from easytask_tui.engine.model.waits import ForApproval
from easytask_tui.engine.rules.work import shown_text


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
    return shown_text(board, task, definition.approval, params)


def asks_an_old_question(board: Board, task: TaskRun) -> bool:
    """A refresh does not withdraw the question, since an answer to it may be on its way."""
    return isinstance(task.wait, ForApproval) and task.wait.digest != approval_digest(
        board.definition_of(task)
    )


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
