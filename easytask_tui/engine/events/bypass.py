"""BYPASS_TASK: skip a step, and let what follows go. It waits for its turn, runs nothing, and succeeds."""

from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.events.rerun import make_way
from easytask_tui.engine.events.target import Target, by, owed_trigger, run_name, run_to_change
from easytask_tui.engine.explain.marks import covered_by
from easytask_tui.engine.explain.phrases import clock
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Cause
from easytask_tui.engine.model.events import CURRENT, Answer, BypassStep, Refused
from easytask_tui.engine.model.jobs import Bypass
from easytask_tui.engine.model.runs import HELD, Origin, Run, Stage, TaskRun
from easytask_tui.engine.rules import runs, task_runs, upstreams


def bypass(board: Board, event: BypassStep, target: Target) -> Answer:
    is_named = target.which != CURRENT
    if (event.next and (event.always or is_named)) or (event.always and is_named):
        raise Refused("a bypass is for one named run, the next run or always; give only one of these")
    if event.undo:
        return _undo(board, event, target)
    if target.job.removed:
        raise Refused(f"{target.name} is not in the definitions")
    cause = by(event, Action.BYPASSED)
    if event.always:
        return _always(board, target, cause)
    if not event.next and covers_a_run(board, target):
        run = _in_its_run(board, target, cause)
        return target.accept(
            f"bypassed in the {run_name(run)}; it runs nothing, and succeeds in its turn", run
        )
    day, trigger = target.which.run_date, target.trigger
    if is_named and day and day < target.today and not trigger:
        target.existing_run()
    new = Bypass(cause, run_date=day, due_at=trigger and trigger.at)
    _keep(board, target, new)
    return target.accept(f"bypassed in {covered_by(new, target.job)}{'' if is_named else _when(target)}")


def covers_a_run(board: Board, target: Target) -> bool:
    run = target.run
    if target.which != CURRENT:
        return run is not None or owed_trigger(board, target) is not None
    if run is None or run.is_record:
        # Other groups are blocked because it did not run, which a bypass of the next run would not change.
        is_blocking = target.job.name in board.dependents and (run is None or run.undone is not None)
        return is_blocking and owed_trigger(board, target) is not None
    is_open_or_failed = run.is_open or run.state in BAD or run.state in HELD
    return is_open_or_failed and (not run.tasks or bool(_yet_to_succeed(target, run)))


def _yet_to_succeed(target: Target, run: Run | None) -> list[TaskRun]:
    return [task for task in target.tasks_in(run) if task.state is not State.SUCCESS]


def _in_its_run(board: Board, target: Target, cause: Cause) -> Run:
    if target.run and target.run.tasks:
        if target.run.is_alone:
            raise Refused(f"nothing follows from a run of {target.name} alone; mark it instead")
        if not _yet_to_succeed(target, target.existing_run()):
            raise Refused(
                f"{target.name} has already succeeded in the {run_name(target.run)}; bypass the next run"
            )
    make_way(board, _yet_to_succeed(target, target.run), cause)
    run = run_to_change(board, target, cause)
    if target.run is None and not run.is_admitted:  # the new run does not wait for other groups
        upstreams.let_in(board, run)
    runs.reopen(board, run)
    for task in _yet_to_succeed(target, run):
        _bypass(board, task, cause)
    if not run.is_admitted:
        runs.send_back(board, run)
    target.forget_runs_alone(board)
    return run


def _bypass(board: Board, task: TaskRun, cause: Cause | None) -> None:
    task.bypassed, task.frozen, task.forced = cause, None, False
    task_runs.clear(board, task, cause)


def _always(board: Board, target: Target, cause: Cause) -> Answer:
    _keep(board, target, Bypass(cause, always=True))
    for each in target.job.open_runs():
        for task in filter(task_runs.is_waiting, target.tasks_in(each)):
            _bypass(board, task, cause)
    run = target.run
    left = [task for task in _yet_to_succeed(target, run) if not task.bypassed]
    if left and covers_a_run(board, target) and all(task.state in FINISHED for task in left):
        _in_its_run(board, target, cause)
    covered = run if run and any(task.bypassed is cause for task in target.tasks_in(run)) else None
    start = f", from the {run_name(covered)}" if covered else _when(target)
    return target.accept(f"bypassed in every run until that is undone{start}", covered)


def _keep(board: Board, target: Target, new: Bypass) -> None:
    flags = target.job.edit_flags(target.name)
    others = (
        each for each in flags.bypasses if each != Bypass(each.by, new.always, new.run_date, new.due_at)
    )
    flags.bypasses = (*others, new)
    board.touch_flags(target.job, target.member)


def _when(target: Target) -> str:
    job = target.job
    if job.why_disabled():
        return f"; {job.name} is disabled, and has no next run until it is enabled"
    if job.next_run_at is None:
        return "; its next run is the next that is " + ("opened or forced" if job.is_follower else "forced")
    return f"; its next run is of {clock(job.next_run_at, job.definition.days.zone)}"


def _undo(board: Board, event: BypassStep, target: Target) -> Answer:
    job, which = target.job, target.which
    standing = job.flags_of(target.name).bypasses
    due_at = target.trigger and target.trigger.at

    def is_meant(each: Bypass) -> bool:
        if which != CURRENT:
            return not target.run and (each.run_date, each.due_at) == (which.run_date, due_at)
        return each.always if event.always else not (event.next and each.always)

    in_runs: list[Run | None] = []
    if not event.next:
        in_runs += job.open_runs() if which == CURRENT else [target.run]
    waiting = [
        task
        for run in in_runs
        for task in target.tasks_in(run)
        if task.bypassed and task.state is not State.SUCCESS
    ]
    if which == CURRENT and not event.next and target.run and not target.run.is_open:
        waiting += (task for task in _yet_to_succeed(target, target.run) if task.bypassed)
    if not waiting and not any(map(is_meant, standing)):
        raise Refused(
            f"{target.name} has no bypass that is still to take effect; to run a bypassed step, rerun it"
        )
    job.edit_flags(target.name).bypasses = tuple(each for each in standing if not is_meant(each))
    board.touch_flags(job, target.member)
    for task in waiting:
        task.bypassed = None
        board.touch(task)
        if task_runs.is_waiting(task):
            task_runs.wait(board, task, task.wait)
    for run in dict.fromkeys(task.run for task in waiting):
        is_unstarted = run.stage in (Stage.QUEUED, Stage.READY) and not run.is_running
        if is_unstarted and run.origin is Origin.MADE_UP and not run.forced:
            runs.send_back(board, run)  # the bypass may have let it past other jobs
    return target.accept("the bypass is undone; it runs as usual")
