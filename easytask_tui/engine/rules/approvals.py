"""Members that wait for a person's approval before they start."""

from easytask_tui.config.placeholders import filled_so_far, run_facts
from easytask_tui.definitions.dating import text_on
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.runs import Run, TaskRun


def question_for(board: Board, task: TaskRun) -> str | None:
    """What must be answered before it goes on. A retry or an item has its answer, and a bypass runs nothing."""
    if task.approved or task.failures or task.bypassed or task.item is not None:
        return None
    definition, run = board.definition_of(task), task.run
    if definition.approval is None:
        return None
    facts = run_facts(definition.name, definition.tid, run.run_date, run.local_time)
    facts |= {f"E:{name}": value for name, value in run.params.items()}
    return filled_so_far(
        text_on(definition.approval, run.run_date, board.job_of(run).definition, definition), facts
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
