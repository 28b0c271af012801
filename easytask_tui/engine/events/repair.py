"""MODIFY_TASK_STATUS and RERUN_TASK: changing the results in a run."""

from collections.abc import Collection

from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.states import BAD, FINISHED, LIVE, State
from easytask_tui.engine.events import force_file
from easytask_tui.engine.events.target import Target, by, owed_trigger, run_name, run_to_change
from easytask_tui.engine.explain.phrases import counted, file_name, some
from easytask_tui.engine.explain.wording import reason_of
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Cause, NotLoaded, Undone
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.events import CURRENT, Answer, ModifyStatus, Refused, Remedy, Rerun, Verb
from easytask_tui.engine.model.files import RunFile
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Run, Stage, TaskRun
from easytask_tui.engine.model.steps import has_another_shape
from easytask_tui.engine.rules import (
    attempts,
    before_loading,
    durations,
    reruns,
    runs,
    staleness,
    task_runs,
    work,
)
from easytask_tui.engine.rules.pairing import pair
from easytask_tui.engine.rules.seeing import dependency_of, seen_among

MARKS = (State.SUCCESS, State.FAILED, State.SKIPPED, State.ACTIVE)


def modify_status(board: Board, event: ModifyStatus, target: Target) -> Answer:
    status = event.status
    if status is None or status not in MARKS:
        raise Refused("the status must be SUCCESS, FAILED, SKIPPED or ACTIVE")
    if status is State.ACTIVE:
        chosen = [target.member] if target.member else list(_job_of(board, target).tasks)
        return _run_again(board, target, chosen, by(event, Action.CLEARED), only=True)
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
    run, condition = task.run, task_runs.condition_of(task)
    ahead = (
        [name for name in condition.lacking() if run.tasks[name].state not in FINISHED] if condition else []
    )
    after = [
        name
        for name in run.job.dependents.get(task.name, ())
        if ahead and task_runs.is_waiting(run.tasks[name])
    ]
    return (
        f"{some(after)} may now start before {some(ahead)} ends; a bypass waits for its turn"
        if after
        else None
    )


def _mark_whole(board: Board, run: Run, status: State, cause: Cause) -> None:
    """A group's mark is its result. Members that ended well keep theirs, and none is blamed for a FAILED."""
    if status is not State.FAILED:
        staleness.accept_run_inputs(board, run)
    for task in run.tasks.values():
        if run.is_of_one_task or (
            (task.counts_as in BAD or task.id in run.members.not_run) and status is not State.FAILED
        ):
            task_runs.mark(board, task, status, cause)
        elif task.state not in FINISHED:
            task_runs.mark(board, task, State.SKIPPED if status is State.FAILED else status, cause)
    for task in run.tasks.values() if status is not State.FAILED else ():
        staleness.refresh(board)
        if task.stale:
            staleness.accept_inputs(board, task)
    run.terminated = None
    durations.forget(run)
    if run is (job := board.job_of(run)).latest:
        job.notice = None
    runs.close(board, run, *(runs.result(run) if run.is_of_one_task else (status, cause)))


def rerun(board: Board, event: Rerun, target: Target) -> Answer:
    cause, run = by(event, Action.RERUN), target.run
    if event.stale:
        return _rerun_stale(board, event, target, cause)
    job = _job_of(board, target)
    if target.member or job.kind == "task":
        chosen = [target.member or target.name]
    elif run is None or run.is_record or (not run.tasks and not run.is_open):
        chosen = list(job.tasks)
    else:
        chosen = [task.name for task in run.tasks.values() if _needs_a_rerun(board, task)]
    if run and event.downstream:
        chosen = list(dict.fromkeys([*chosen, *(task.name for task in run.members.stale.values())]))
    if event.file and not (run and run.file):
        raise Refused(f"that run of {target.job.name} is for no file, so it takes none")
    if chosen:
        answer = _run_again(board, target, chosen, cause, file=event.file)
        run = board.history.get(answer.run_id)
    assert run
    followed = follow(board, [run], cause) if event.downstream else ""
    if chosen:
        return target.accept(answer.reason + (followed and f"; {followed}"), run)
    if followed:
        return target.accept(f"nothing of its own {run_name(run)} needs a rerun; {followed}", run)
    nor = ", nor is anything downstream" if event.downstream else ""
    raise Refused(
        f"no member of {target.name} has failed or is stale in the {run_name(run)}{nor}; "
        "rerun a member, or force the group"
    )


def _rerun_stale(board: Board, event: Rerun, target: Target, cause: Cause) -> Answer:
    if event.file or target.job.removed:
        raise Refused(
            "a file is for one run; name that" if event.file else f"{target.name} is not in the definitions"
        )
    problem = board.problems.get(ProblemKind.STALE, target.job.name) if target.which == CURRENT else None
    named = [board.history.get(each.run_id) for each in problem.occurrences.values()] if problem else []
    found = {run for run in (target.run, *named) if run and board.history.counts(run)}
    stale = [run for run in found if any(task.stale for task in target.tasks_in(run))]
    chosen = sorted((run for run in stale if not work.later_delivery(board, run)), key=lambda run: run.order)
    if stale and not chosen:
        force_file.refuse_if_replaced(board, stale[0])
    if not chosen:
        raise Refused(f"nothing of {target.name} is stale")
    # Under `depends_on_past`, the run that made them stale has left its own followers stale too.
    changed = [staleness.first_to_go_stale(board, task)[1] for task in chosen[0].members.stale.values()]
    roots = list(
        dict.fromkeys([*(run for run in changed if run and run.job.name == target.job.name), *chosen])
    )
    for run in chosen:
        reruns.redo(board, run, cause, downstream=event.downstream)
    dates = some(list(dict.fromkeys(str(run.run_date) for run in chosen)))
    told = f"reruns what is stale in {counted(len(chosen), 'run')}, of {dates}"
    if len(stale) > len(chosen):
        told += (
            f"; {counted(len(stale) - len(chosen), 'run')} stay stale, as later files have replaced theirs"
        )
    followed = follow(board, roots, cause) if event.downstream else ""
    return target.accept(told + (followed and f"; {followed}"), chosen[-1])


def _job_of(board: Board, target: Target) -> Job:
    """The definition that the run has, or will get."""
    return target.job.definition if owed_trigger(board, target) else target.existing_run().job


def _needs_a_rerun(board: Board, task: TaskRun) -> bool:
    if task.undone is Undone.DISABLED and task.state is State.SKIPPED:
        job = board.job_of(task.run)
        return not job.why_disabled(board.definition_of(task))
    return task.counts_as in BAD or task.undone is not None or task.stale is not None


def follow(board: Board, roots: list[Run], cause: Cause) -> str:
    cleared, later, left = reruns.follow_downstream(board, roots, cause)
    frozen = [run for run in cleared if any(task.frozen for task in run.tasks.values())]
    told = [
        f"downstream, {counted(len(cleared), 'run')} will follow: {_jobs(cleared)}" if cleared else "",
        f"{_jobs(frozen)} is frozen, and will have to be forced" if frozen else "",
        f"{_jobs(later)} will run again after it ends" if later else "",
        f"{_jobs(left)} stays stale, as it is disabled or removed, or its file was replaced"
        if left and (cleared or later or roots[0].is_open)
        else "",
    ]
    return "; ".join(filter(None, told))


def _jobs(some_runs: list[Run]) -> str:
    return some(dict.fromkeys(run.job.name for run in some_runs))


def _run_again(
    board: Board,
    target: Target,
    chosen: Collection[str],
    cause: Cause,
    *,
    only: bool = False,
    file: str | None = None,
) -> Answer:
    if target.job.removed:
        raise Refused(f"{target.name} is not in the definitions")
    if (run := target.run) and not run.is_record:
        target.existing_run()
        _refuse_if_blocked_upstream(board, run)
        if file is None:
            force_file.refuse_if_replaced(board, run)
        cleared = chosen if only else reruns.with_what_follows(run, chosen)[0]
        make_way(board, [run.tasks[name] for name in cleared if name in run.tasks], cause)
    run = run_to_change(board, target, cause, keeps_its_needs=True)
    if file and run.file and (file != run.file.path or work.later_delivery(board, run)):
        run.file = RunFile(file)
    for name in chosen if target.member or run.is_of_one_task else ():
        # To rerun a step by name is to have it run, unless it is bypassed for good.
        if not any(each.always for each in target.job.flags_of(target.name).bypasses):
            run.tasks[name].bypassed = None
    run.opens_followers = True
    cleared = reruns.run_again(board, run, chosen, cause, only=only)
    if run.is_alone:
        target.job.alone[cleared[0]] = run
    else:
        target.forget_runs_alone(board)
    is_behind = target.job.in_the_way(run) and not run.is_alone
    told = [
        f"cleared {some(cleared)} to run again{' when its turn comes' if is_behind else ''}, in the {run_name(run)}",
        f"with the file {file_name(file)}" if file else "",
        "it is frozen" if any(run.tasks[name].state is State.FREEZE for name in cleared) else "",
        "it runs although it is disabled" if target.job.why_disabled() else "",
        _about_bypasses(run, cleared),
        _about_old_members(target, run),
        _about_other_triggers(target),
    ]
    return target.accept("; ".join(filter(None, told)), run)


def _refuse_if_blocked_upstream(board: Board, run: Run) -> None:
    if run.stage not in (Stage.NEEDS, Stage.UNMET) or run.job.dependency is None:
        return
    links = {name: pair(board, run, name) for name in run.job.needed}
    verdict = Condition(dependency_of(run), lambda name: seen_among(board, links, name)).verdict()
    if verdict.state in FINISHED or (run.is_open and run.started_at is None):
        raise Refused(
            f"the {run_name(run)} never got past its dependency on other groups ({reason_of(run)}); "
            f"fix that, or force {run.job.name}"
        )


def _about_bypasses(run: Run, cleared: list[str]) -> str:
    bypassed = [name for name in cleared if run.tasks[name].bypassed]
    return f"{some(bypassed)} is bypassed, and runs nothing" if bypassed else ""


def _about_old_members(target: Target, run: Run) -> str:
    then, now = run.job, target.job.definition
    if run.is_of_one_task or not has_another_shape(then, now):
        return ""
    added = [name for name in now.tasks if name not in then.tasks]
    without = f", without {some(added)}" if added else ""
    return f"this run keeps its old members and dependencies{without}; force {now.name} for a run with the new ones"


def _about_other_triggers(target: Target) -> str:
    if target.run is None or not target.run.is_record or target.run.count == 1:
        return ""
    return f"that is the last of {target.run.count:,} missed triggers; name another by its time, or backfill them"


def make_way(board: Board, tasks: list[TaskRun], cause: Cause, *, settling: bool = False) -> None:
    """Refuses if a command is running. It stops sensors and, with `settling`, ends unreachable attempts."""
    live = [task for task in tasks if task.state in LIVE]
    unseen = [task for task in live if settling and task in board.unreachable]
    if running := [task.full_name for task in live if not task.is_sensing and task not in unseen]:
        raise Refused(f"still running: {some(sorted(running))}; wait, or terminate first")
    for task in live:
        (attempts.stop if task.is_sensing else attempts.give_up_on)(board, task, cause)
