"""The inputs of each result, and making the result stale when an input is replaced."""

from dataclasses import replace

from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, Simple, Stale
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.history import Search
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.engine.rules.pairing import seen_among


def take_run_inputs(board: Board, run: Run) -> None:
    """Notes which runs of other groups let a run start."""
    run.stale = None
    for name in run.job.needed:
        if link := run.links.get(name):
            successes = _successes(board, run, name)
            upstream = board.history.get(link.run_id) if successes else None
            pinned = upstream is not None or name == run.opener
            board.link(run, name, replace(link, pinned=pinned, is_input=upstream is not None))
            for each in successes if upstream else ():
                run.stale = run.stale or staleness_of(upstream, each)


def _successes(board: Board, run: Run, job: str) -> list[str]:
    named = run.job.needed.get(job, [job])
    return [name for name in named if seen_among(board, run.links, name).state is State.SUCCESS]


def inputs_hold(board: Board, run: Run) -> bool:
    """Whether each job whose success let it start is still a success."""
    return all(_successes(board, run, name) for name, link in run.links.items() if link.is_input)


def staleness_of(run: Run | None, full_name: str) -> Stale | None:
    """Of a whole run, or of one member."""
    task = run.tasks.get(full_name.partition("/")[2]) if run else None
    return task.stale if task else first_cause(run) if run else None


def first_cause(run: Run) -> Stale | None:
    return run.stale_tasks[min(run.stale_tasks)].stale if run.is_stale else None


def take_inputs(task: TaskRun) -> None:
    """Notes which members' successes a task run starts on. If one is stale, so is the task run."""
    run, expression = task.run, task.definition.condition
    if run.origin is Origin.ALONE or task.item is not None:
        return
    if expression is None and not task.inputs:
        task.stale = run.stale
        return
    named = names(expression)
    inputs = [name for name in named if run.tasks[name].counts_as is State.SUCCESS]
    inherited = next(filter(None, (run.tasks[name].stale for name in inputs)), None)
    gone = [
        name for name in task.inputs if name in run.tasks and run.tasks[name].counts_as is not State.SUCCESS
    ]
    if gone and not Condition(expression, lambda name: run.tasks[name].seen).truth:
        # It was forced, or is retried, while what it needs is being done again.
        inputs += (name for name in gone if name in named)
        inherited = inherited or Stale(run.tasks[gone[0]].full_name, run.id)
    sensed = [name for name in task.inputs if "/" in name]
    task.inputs = (*inputs, *sensed)
    task.stale = run.stale or inherited or (task.stale if sensed and task.has_waited else None)


def sensed_inputs(task: TaskRun) -> list[str]:
    """By full name."""
    return [name.removesuffix("/") for name in task.inputs if "/" in name]


def as_input(full_name: str) -> str:
    """The slash keeps a whole job apart from a member of the same name."""
    return full_name if "/" in full_name else f"{full_name}/"


def replace_result(board: Board, task: TaskRun, by: Cause | None) -> None:
    """For a task run that is about to lose its result. Repairing a failure makes nothing stale."""
    if task.state is State.SUCCESS and task.run.origin is not Origin.ALONE:
        _spread(board, [task], Stale(task.full_name, task.run.id, by))


def replace_results(board: Board, run: Run, tasks: list[TaskRun], cause: Stale) -> None:
    """Like `replace_result`, for many task runs in one pass."""
    if successes := [task for task in tasks if task.state is State.SUCCESS]:
        _spread(board, successes, cause)


def take_the_place(board: Board, new: Run, by: Cause | None) -> None:
    """A run that an operator has added replaces the earlier ones for its trigger."""
    if new.job.name in board.dependents:
        for old in board.history.find(Search(new.job.name, due=(new.due_at, new.due_at))):
            if old.id < new.id:
                replace_for_other_groups(
                    board, old, list(old.tasks.values()), Stale(new.job.name, new.id, by)
                )


def replace_for_other_groups(board: Board, run: Run, tasks: list[TaskRun], cause: Stale) -> None:
    """A run's own result is replaced, and with it that of these members."""
    _spread(board, _mark(board, _users_elsewhere(board, run, tasks, cause), cause), cause)


def _spread(board: Board, replaced: list[TaskRun], cause: Stale) -> None:
    while replaced:
        by_run: dict[Run, list[TaskRun]] = {}
        for task in replaced:
            by_run.setdefault(task.run, []).append(task)
        replaced = []
        for run, tasks in by_run.items():
            reached = [*tasks, *_mark_members_after(board, run, tasks, cause)]
            replaced += _mark(board, _users_elsewhere(board, run, reached, cause), cause)


def _mark_members_after(board: Board, run: Run, tasks: list[TaskRun], cause: Stale) -> list[TaskRun]:
    reached = list(tasks)
    for task in reached:
        dependents = (run.tasks[name] for name in run.job.dependents.get(task.name, ()))
        reached += _mark(
            board, [each for each in dependents if not each.stale and task.name in each.inputs], cause
        )
    return reached[len(tasks) :]


def _users_elsewhere(board: Board, run: Run, tasks: list[TaskRun], cause: Stale) -> list[TaskRun]:
    """The task runs of other groups that used this run as a whole, or whose sensors saw these tasks."""
    users: list[TaskRun] = []
    full_names = {as_input(run.job.name), *(task.full_name for task in tasks if run.job.kind == "group")}
    for dependent in board.history.linked_to(run) if run.job.name in board.dependents else ():
        named = map(as_input, dependent.job.needed.get(run.job.name, [run.job.name]))
        if dependent.links[run.job.name].is_input and not full_names.isdisjoint(named):
            dependent.stale = dependent.stale or cause
            board.touch_run(dependent)
            users += dependent.tasks.values()
        else:
            users += (task for task in dependent.sensors() if not full_names.isdisjoint(task.inputs))
    return users


def _mark(board: Board, tasks: list[TaskRun], cause: Stale) -> list[TaskRun]:
    """Returns those that were not stale before."""
    marked = [task for task in tasks if not task.stale and task.has_used_its_inputs]
    for task in tasks:
        if task.items and not task.has_used_its_inputs:  # it is to run again, and now with every item
            unlist(board, task.listed())
    for task in marked:
        task.stale = cause
        board.touch(task)
    for run in dict.fromkeys(task.run for task in marked):
        board.note_if_hidden(run)
    return marked


def unlist(board: Board, items: list[TaskRun]) -> None:
    """These items no longer count. They keep their attempts, and run again if a later list has them."""
    for item in items:
        item.finished_at, item.frozen, item.ignored, item.forced = board.now, None, False, False
        board.move(item, State.SKIPPED, Simple.UNLISTED)
