"""MODIFY_TASK_STATUS: setting the results in a run."""

from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.events import repeat_options
from easytask_tui.engine.events.rerun import job_of, make_way, refuse_to_clear, run_again
from easytask_tui.engine.events.target import Target, by, run_name, run_to_change
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Cause, NotLoaded
from easytask_tui.engine.model.events import Answer, ModifyStatus, Refused, Remedy, Verb
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.rules import before_loading, durations, runs, staleness, task_runs

MARKS = (State.SUCCESS, State.FAILED, State.SKIPPED, State.ACTIVE)


def modify_status(board: Board, event: ModifyStatus, target: Target) -> Answer:
    status = event.status
    if status is None or status not in MARKS:
        raise Refused("the status must be SUCCESS, FAILED, SKIPPED or ACTIVE")
    if status is State.ACTIVE:
        chosen = [target.member] if target.member else list(job_of(board, target).tasks)
        refuse_to_clear(board, target, chosen, only=True)
        repeat_options.refuse(board, event, filter(None, [target.run]), chosen)
        run, told = run_again(board, target, chosen, by(event, Action.CLEARED), only=True)
        return target.accept(told, run)
    cause = by(event, Action.MARKED, status)
    if status is not State.FAILED and _means_all_before_loading(board, target):
        needed = before_loading.mark_all(board, target.job, status, cause)
        return target.accept(
            f"marked {status.name}: every trigger from before it was loaded, of which {needed:,} were needed"
        )
    make_way(board, target.tasks_in(target.run), cause, settling=True)
    run = run_to_change(board, target, cause)
    told, offer = f"marked {status.name} in the {run_name(run)}", None
    if target.member:
        task = run.tasks[target.member]
        if status is State.SUCCESS and (warning := _out_of_turn(task)):
            told += f"; {warning}"
            offer = Remedy(
                Verb.BYPASS_TASK, target.name, "bypass it, which keeps the order", {"run_id": task.id}
            )
        runs.reopen_for(board, task)
        task_runs.mark(board, task, status, cause)
    else:
        _mark_whole(board, run, status, cause)
    target.forget_runs_alone(board)
    return target.accept(told, run, offer)


def _means_all_before_loading(board: Board, target: Target) -> bool:
    if target.member or target.which.run_date or target.which.at:
        return False
    if target.run and (target.names_a_run or target.run.needs_attention or target.run.undone):
        return before_loading.is_such_a_record(target.run)
    problem = board.problems.get(ProblemKind.MISSED, target.name)
    return problem is not None and any(
        isinstance(each.cause, NotLoaded) for each in problem.occurrences.values()
    )


def _out_of_turn(task: TaskRun) -> str | None:
    """A warning, if marking it lets what follows start before what it waits for has ended."""
    run = task.run
    if (condition := task_runs.condition_of(task)) is None:
        return None
    ahead = [name for name in condition.lacking() if run.tasks[name].state not in FINISHED]
    if not ahead:
        return None
    after = [name for name in run.job.dependents.get(task.name, ()) if task_runs.is_waiting(run.tasks[name])]
    if not after:
        return None
    return f"{some(after)} may now start before {some(ahead)} ends; a bypass waits for its turn"


def _mark_whole(board: Board, run: Run, status: State, cause: Cause) -> None:
    """A group's mark is its result. Members that ended well keep theirs, and none is blamed for a FAILED."""
    if status is not State.FAILED:
        staleness.accept_run_inputs(board, run)
    for task in run.tasks.values():
        went_wrong = task.counts_as in BAD or task.id in run.members.not_run
        if run.is_of_one_task or (went_wrong and status is not State.FAILED):
            task_runs.mark(board, task, status, cause)
        elif task.state not in FINISHED:
            task_runs.mark(board, task, State.SKIPPED if status is State.FAILED else status, cause)
    if status is not State.FAILED:
        for task in run.tasks.values():
            staleness.refresh(board)
            if task.stale:
                staleness.accept_inputs(board, task)
    run.terminated = None
    durations.forget(run)
    if run is (job := board.job_of(run)).latest:
        job.notice = None
    runs.close(board, run, *(runs.result(run) if run.is_of_one_task else (status, cause)))
