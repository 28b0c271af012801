"""Tasks with no command. A runner looks for files; tasks of other groups are watched here."""

from easytask_tui.config.placeholders import filled_so_far, run_facts
from easytask_tui.definitions.catalogue import FileWait, Task
from easytask_tui.definitions.expression import Expression, names, show
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.rules.pairing import pair
from easytask_tui.schedule.days import Instant

_A_DAY = 86_400
_LONGEST_SHOWN = 200


def definition_of(board: Board, task: TaskRun) -> Task:
    """As loaded now, unless a refresh has made a command of a sensor that is running."""
    loaded = board.job_of(task.run).definition_of(task)
    return task.run.job.tasks[task.name] if task.wake_at is not None and not loaded.wait_for else loaded


def deadline(board: Board, task: TaskRun) -> Instant:
    job = board.job_of(task.run)
    if limit := job.definition_of(task).max_run_time:
        return board.now + limit
    schedule = None if job.why_disabled() else job.definition.schedule
    firing = schedule.next_after(board.now) if schedule else None
    return firing.at if firing else board.now + _A_DAY


def what_it_waits_for(board: Board, task: TaskRun) -> str | None:
    definition, run = definition_of(board, task), task.run
    if isinstance(definition.wait_for, FileWait):
        facts = run_facts(definition.name, definition.tid, run.run_date, run.job.days.local(run.scheduled_at))
        return f"waits for {filled_so_far(definition.wait_for.pattern, facts)}"
    return f"waits for {show(definition.wait_for)[:_LONGEST_SHOWN]}" if definition.wait_for else None


def expression_of(board: Board, task: TaskRun) -> Expression | None:
    wait_for = definition_of(board, task).wait_for
    return None if isinstance(wait_for, FileWait) else wait_for


def watch(board: Board, task: TaskRun) -> None:
    for name in names(expression_of(board, task)):
        for key in (name, name.partition("/")[0]):
            board.sensors.setdefault(key, {})[task] = None
        board.stirred_sensors[task] = None


def unwatch(board: Board, task: TaskRun) -> None:
    for name in names(expression_of(board, task)):
        for key in (name, name.partition("/")[0]):
            board.sensors.get(key, {}).pop(task, None)


def condition_of(board: Board, task: TaskRun) -> Condition | None:
    def look(full_name: str) -> Seen:
        group, _, member = full_name.partition("/")
        paired = pair(board, task.run, board.jobs.get(group))
        if not isinstance(paired, Run):
            return paired.seen
        if member in paired.tasks:
            return paired.tasks[member].seen._replace(void=paired.void)
        return Seen(State.SKIPPED if paired.is_record else State.IDLE)

    expression = expression_of(board, task)
    return Condition(expression, look) if expression else None
