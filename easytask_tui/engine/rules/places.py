"""After a takeover. A run's local steps hand each other files, which the new scheduler's machine may not have."""

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.holds import HERE
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.slots import Limit
from easytask_tui.engine.model.waits import ForSlot, Resource
from easytask_tui.engine.rules import problems


def limits_on(board: Board, task: TaskRun) -> list[Limit]:
    """For a step that is about to run a command."""
    run = task.run
    began_elsewhere = board.place is not None and run.place not in (None, board.place)
    if not began_elsewhere or board.policy.shared_folders or task.forced:
        return []
    is_the_only_step = len(run.tasks) == 1 and task.item is None
    if is_the_only_step or not _goes_with_the_leader(board, task):
        return []
    return [Limit((Resource.PLACE, str(run.place)), 0)]


def _goes_with_the_leader(board: Board, task: TaskRun) -> bool:
    host = board.definition_of(task).run_on_host
    names_this_machine = host is not None and host.casefold() in board.policy.own_names - {HERE}
    return board.policy.is_here(host) and not names_this_machine


def note_local_start(board: Board, task: TaskRun) -> None:
    """If an operator has forced it here, the rest of its run follows."""
    run = task.run
    if run.place != board.place and (run.place is None or _goes_with_the_leader(board, task)):
        if run.place:
            board.slots.look_again((Resource.PLACE, run.place))
        run.place = board.place
        board.touch_run(run)


def waits(task: TaskRun) -> bool:
    return isinstance(task.wait, ForSlot) and task.wait.resource is Resource.PLACE


def end_problems_that_are_over(board: Board) -> None:
    found = [each for each in board.problems if each.kind is ProblemKind.ELSEWHERE]
    runs = map(board.history.get, {each.run_id for problem in found for each in problem.occurrences.values()})
    waiting = {task.id for run in runs if run for task in run.task_runs() if waits(task)}
    for problem in found:
        if over := [each for each in problem.occurrences.values() if each.id not in waiting]:
            problems.remove(board, problem, over)
