"""MODIFY_TASK_STATUS and RERUN_TASK: changing the results in a run."""

from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import BAD, FINISHED, LIVE, State
from easytask_tui.engine.events.target import Target, fill_in, refuse_if_another_is_at_work, reopen
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Event, Refused
from easytask_tui.engine.model.progress import Progress
from easytask_tui.engine.model.runs import Phase, Run, TaskRun
from easytask_tui.engine.rules import endings, lifecycle, members

MARKS = (State.SUCCESS, State.FAILED, State.SKIPPED, State.ACTIVE)


def modify_status(board: Board, event: Event, target: Target) -> Answer:
    status = event.status
    if status is None or status not in MARKS:
        raise Refused("the status must be SUCCESS, FAILED, SKIPPED or ACTIVE")
    run = target.existing_run()
    if status is State.ACTIVE:
        chosen = [target.member] if target.member else list(run.job.tasks)
        return _run_again(board, target, run, chosen, event.signed("cleared"))
    reason = event.signed(f"marked {status.name}")
    if target.member:
        refuse_if_another_is_at_work(target, run)
    _make_way(board, target.tasks_in(run), reason, settling=True)
    if target.member:
        fill_in(board, run)
        reopen(board, run)
        members.finish(board, run.tasks[target.member], status, reason)
    else:
        fill_in(board, run)
        _mark_whole(board, run, status, reason)
    target.forget_runs_alone()
    return target.accept(f"marked {status.name} in the run of {run.run_date}", run)


def _mark_whole(board: Board, run: Run, status: State, reason: str) -> None:
    """A group's mark is its result. Members that ended well keep theirs, and none is blamed for a FAILED."""
    board.progress.pop(run, None)
    for task in run.tasks.values():
        if run.job.kind == "task" or (task.counts_as in BAD and status is not State.FAILED):
            members.finish(board, task, status, reason)
        elif task.state not in FINISHED:
            members.finish(board, task, State.SKIPPED if status is State.FAILED else status, reason)
    run.admitted, run.provisional, run.void, run.terminated = True, False, False, None
    board.job_of(run).lapse = None
    lifecycle.close(board, run, *(lifecycle.result(run) if run.job.kind == "task" else (status, reason)))


def rerun(board: Board, event: Event, target: Target) -> Answer:
    run = target.existing_run()
    if target.member or run.job.kind == "task":
        chosen = {target.member or target.name}
    else:
        chosen = {task.name for task in run.tasks.values() if task.counts_as in BAD}
    if not chosen:
        raise Refused(
            f"no member of {target.name} ended badly on {run.run_date}; rerun a member, or force the group"
        )
    cleared = run.job.with_downstream(chosen)
    awaits = _setups_to_repeat(run, cleared)
    in_order = [name for name in run.job.tasks if name in cleared]
    answer = _run_again(board, target, run, in_order, event.signed("rerun"))
    for name in in_order:
        run.tasks[name].awaits = awaits.get(name, [])
    if awaits and run in board.progress:
        board.progress[run] = Progress(run)
    return answer


def _setups_to_repeat(run: Run, cleared: set[str]) -> dict[str, list[str]]:
    """Adds the setups around what is cleared, and says which members must wait for which of them."""
    pairs = [
        (
            task.teardown_of,
            task.name,
            run.job.with_downstream({task.teardown_of}) & set(names(task.condition)),
        )
        for task in run.job.teardowns
        if task.teardown_of
    ]
    awaits: dict[str, list[str]] = {}
    size = -1
    while size != len(cleared):  # a setup may itself lie between another and its teardown
        size = len(cleared)
        for setup, teardown, between in pairs:
            if not between.isdisjoint(cleared):
                cleared |= {setup} | run.job.with_downstream({teardown})
    for setup, _, between in pairs:
        for name in (between & cleared) - {setup}:
            # One that names the setup waits by its own rule, which may well be that the setup failed.
            if setup not in names(run.job.tasks[name].condition):
                awaits.setdefault(name, []).append(setup)
    return awaits


def _run_again(board: Board, target: Target, run: Run, chosen: list[str], reason: str) -> Answer:
    if target.job.removed:
        raise Refused(f"{target.name} is not in the definitions")
    if run.job.dependency and not run.admitted:
        raise Refused(
            f"the run of {run.run_date} never got past its dependency on other groups ({run.reason}); "
            f"mend that, or force {run.job.name}"
        )
    refuse_if_another_is_at_work(target, run)
    _make_way(board, [run.tasks[name] for name in chosen if name in run.tasks], reason)
    fill_in(board, run)
    run.admitted = True
    reopen(board, run)
    run.outranks_triggers = True
    for name in chosen:
        run.tasks[name].forced = False
        members.clear(board, run.tasks[name], reason)
    target.forget_runs_alone()
    turn = "" if run.phase is Phase.WORKING else " when its turn comes"
    return target.accept(f"cleared {some(chosen)} to run again{turn}, for {run.run_date}", run)


def _make_way(board: Board, tasks: list[TaskRun], reason: str, *, settling: bool = False) -> None:
    """A running command is in the way. A sensor runs nothing, and a mark settles what is unreachable."""
    live = [task for task in tasks if task.state in LIVE]
    unseen = [task for task in live if settling and endings.is_unreachable(task)]
    if running := [task.full_name for task in live if not endings.is_sensing(task) and task not in unseen]:
        raise Refused(f"still running: {some(running)}; wait, or terminate first")
    for task in live:
        if endings.is_sensing(task):
            endings.stop(board, task, reason)
        else:
            endings.give_up_on(board, task, reason)
