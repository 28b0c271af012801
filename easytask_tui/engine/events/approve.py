"""APPROVE_TASK and REJECT_TASK: the answer to a task's `approval`."""

from easytask_tui.definitions.states import State
from easytask_tui.engine.events import four_eyes
from easytask_tui.engine.events.target import Target, by, run_name
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.explain.wording import describe, reason_of
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Approved
from easytask_tui.engine.model.events import CURRENT, Answer, Event, Refused, Remedy, Verb
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.waits import DEPENDENCY, ForApproval
from easytask_tui.engine.rules import approvals, task_runs


def approve(board: Board, event: Event, target: Target) -> Answer:
    task, wait = _asking(board, target)
    four_eyes.require(board, event, board.whole_definition_of(task), [task.run])
    if approvals.asks_an_old_question(board, task):
        return _ask_again(board, target, task)
    task.approved = Approved(by(event, Action.APPROVED), wait.since, board.now, wait.digest)
    task_runs.wait(board, task, wait, task.approved.by)
    task_runs.proceed(board, task)
    frozen = "; it is frozen, and starts only if it is forced" if task.frozen else ""
    return target.accept(
        f"approved {task.name} in the {run_name(task.run)}: {wait.question}{frozen}", task.run
    )


def _ask_again(board: Board, target: Target, task: TaskRun) -> Answer:
    task_runs.wait(board, task, DEPENDENCY)
    task_runs.proceed(board, task)
    told = f"not approved, as a refresh has changed the question or the command of {task.name}"
    if not isinstance(task.wait, ForApproval):
        return target.accept(
            f"a refresh has taken the approval off {task.name}, so it goes on without one", task.run
        )
    command = f" (to run `{cmd}`)" if (cmd := board.definition_of(task).cmd) else ""
    offer = Remedy(Verb.APPROVE_TASK, task.full_name, "approve that", {"run_id": task.id})
    return target.accept(f"{told}; it asks again: {task.wait.question}{command}", task.run, offer)


def reject(board: Board, event: Event, target: Target) -> Answer:
    task, wait = _asking(board, target)
    four_eyes.require(board, event, board.whole_definition_of(task), [task.run])
    task_runs.finish(board, task, State.TERMINATED, by(event, Action.REJECTED))
    return target.accept(f"rejected {task.name} in the {run_name(task.run)}: {wait.question}", task.run)


def _asking(board: Board, target: Target) -> tuple[TaskRun, ForApproval]:
    """A group stands for the one member of it that asks."""
    runs = [*target.runs_alone(), target.run] if target.which == CURRENT else [target.run]
    tasks = [task for run in runs for task in target.tasks_in(run)]
    asking = [(task, task.wait) for task in tasks if isinstance(task.wait, ForApproval)]
    if len(asking) == 1:
        return asking[0]
    if asking:
        listed = some([f"{task.name} (run {task.id})" for task, _ in asking])
        raise Refused(f"several wait for approval: {listed}; name one")
    gated = [task for task in tasks if task.approved or board.definition_of(task).approval]
    if len(gated) != 1:
        raise Refused(f"nothing of {target.name} waits for approval")
    (task,) = gated
    if task.approved:
        raise Refused(f"{task.full_name} is already {describe(task.approved.by)}")
    state = ": ".join(filter(None, [task.state.name, reason_of(task)]))
    raise Refused(f"{task.full_name} does not wait for approval now; it is {state}")
