"""RERUN_TASK for one run, and clearing a result so that it is made again."""

from collections.abc import Collection
from dataclasses import replace

from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.events import force_file, repeat_options
from easytask_tui.engine.events.batching import batch_of
from easytask_tui.engine.events.target import Target, by, owed_trigger, run_name, run_to_change
from easytask_tui.engine.explain.phrases import counted, file_name, some
from easytask_tui.engine.explain.wording import reason_of
from easytask_tui.engine.model.batches import Batch
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Cause
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.events import Answer, Refused, Rerun
from easytask_tui.engine.model.files import RunFile
from easytask_tui.engine.model.runs import Run, Stage, TaskRun
from easytask_tui.engine.model.steps import has_another_shape
from easytask_tui.engine.rules import attempts, redefining, repeats, reruns, task_runs, turns, work
from easytask_tui.engine.rules.link_views import dependency_of, seen_among
from easytask_tui.engine.rules.pairing import pair


def rerun(board: Board, event: Rerun, target: Target) -> Answer:
    cause, run, batch = by(event, Action.RERUN), target.run, batch_of(board, event, 1)
    refuse_if_it_cannot(board, event, target)
    if _takes_loaded(event, target) or _chosen(board, event, target):
        run, told = clear(board, event, target, batch)
        followed = follow(board, [run], cause, batch) if event.downstream else ""
        return target.accept(f"{told}; {followed}" if followed else told, run)
    assert run
    if event.downstream and (followed := follow(board, [run], cause, batch)):
        turns.join(board, run, batch)
        return target.accept(f"nothing of its own {run_name(run)} needs a rerun; {followed}", run)
    nor = ", nor is anything downstream" if event.downstream else ""
    nor += ", and it has the loaded definition" if event.latest_definition else ""
    raise Refused(
        f"no member of {target.name} has failed or is stale in the {run_name(run)}{nor}; "
        "rerun a member, or force the group"
    )


def _takes_loaded(event: Rerun, target: Target) -> bool:
    run = target.run
    is_older = run is not None and not run.is_record and run.job.version != target.job.definition.version
    return event.latest_definition and is_older


def _chosen(board: Board, event: Rerun, target: Target) -> list[str]:
    """The members to run again, besides what follows them."""
    run = target.run
    job = target.job.definition if _takes_loaded(event, target) else job_of(board, target)
    if target.member or job.kind == "task":
        chosen = [target.member or target.name]
    elif run is None or run.is_record or (not run.tasks and not run.is_open) or _is_for_everything(event):
        chosen = list(job.tasks)
    else:
        chosen = [task.name for task in run.tasks.values() if reruns.needs_a_rerun(board, task)]
    if run and event.downstream:
        chosen += (task.name for task in run.members.stale.values())
    if run and _takes_loaded(event, target):
        chosen += redefining.new_or_changed(run, job)
    return [name for name in dict.fromkeys(chosen) if name in job.tasks]


def _is_for_everything(event: Rerun) -> bool:
    return event.first is not None and not event.problems


def refuse_if_it_cannot(board: Board, event: Rerun, target: Target) -> None:
    run, loaded = target.run, target.job.definition
    if event.file and not (run and run.file and not run.file.is_line):
        raise Refused(f"that run of {target.job.name} is for no file, so it takes none")
    if target.job.removed or (
        target.member and owed_trigger(board, target) and target.member not in loaded.tasks
    ):
        raise Refused(f"{target.name} is not in the definitions")
    if run is None or not _takes_loaded(event, target):
        if chosen := _chosen(board, event, target):
            refuse_to_clear(board, target, chosen, file=event.file)
            _refuse_to_repeat(board, event, target, chosen)
        return
    if run.is_alone or run.job.kind != loaded.kind or (target.member and target.member not in loaded.tasks):
        raise Refused(
            f"that run of {target.name} cannot take the loaded definition; force {loaded.name} instead"
        )
    if event.file is None:
        force_file.refuse_if_replaced(board, run)
    _refuse_if_running(list(run.tasks.values()))
    _refuse_to_repeat(board, event, target, _chosen(board, event, target))


def _refuse_to_repeat(board: Board, event: Rerun, target: Target, chosen: list[str]) -> None:
    """What is only stale is reached from upstream, and so spared, unless there is nothing else to do."""
    run = target.run
    if run is None:
        return
    named = [target.member] if target.member else chosen
    if not (target.member or _is_for_everything(event) or run.is_of_one_task):
        others = {
            name
            for name in chosen
            if name not in run.tasks or not repeats.has_started(board, run.tasks[name])
        }
        has_more_to_do = others - reruns.behind_what_is_spared(
            board, run, run.tasks.keys() & chosen, by(event, Action.RERUN)
        )
        stale = {task.name for task in run.members.stale.values() if task.counts_as is State.SUCCESS}
        named = [name for name in chosen if not (has_more_to_do and name in stale)]
    repeat_options.refuse(board, event, [run], named)


def clear(board: Board, event: Rerun, target: Target, batch: Batch) -> tuple[Run, str]:
    """Once nothing is left to refuse. Returns the run, and what was done in words."""
    cause, chosen, told = by(event, Action.RERUN), _chosen(board, event, target), []
    if (run := target.run) and _takes_loaded(event, target):
        gone = [name for name in run.tasks if name not in target.job.definition.tasks]
        told = ["gave it the loaded definition" + (f", without {some(gone)}" if gone else "")]
        make_way(board, list(run.tasks.values()), cause)
        redefining.take_loaded(board, run, cause)
    if run and _is_for_everything(event):
        for task in filter(None, map(run.tasks.get, chosen)):
            if not repeats.is_spared(board, task, cause):
                _forget_its_parts(board, task)
    run, cleared = run_again(board, target, chosen, cause, batch, file=event.file)
    return run, "; ".join(filter(None, [*told, cleared]))


def _forget_its_parts(board: Board, task: TaskRun) -> None:
    """So that every item runs, and all of a called job, and not only what has failed."""
    for step in (task, *task.listed()):
        if step.call:
            step.call = replace(step.call, asked="")
    task_runs.unlist(board, task.listed())


def job_of(board: Board, target: Target) -> Job:
    """The definition that the run has, or will get."""
    return target.job.definition if owed_trigger(board, target) else target.existing_run().job


def follow(board: Board, roots: list[Run], cause: Cause, batch: Batch | None = None) -> str:
    cleared, later, left, of_others = reruns.follow_downstream(
        board, roots, cause, batch and batch.for_what_follows()
    )
    frozen = [run for run in cleared if any(task.frozen for task in run.tasks.values())]
    told = [
        f"downstream, {counted(len(cleared), 'run')} will follow: {_jobs(cleared)}" if cleared else "",
        f"{_jobs(frozen)} is frozen, and will have to be forced" if frozen else "",
        f"{_jobs(later)} will run again after it ends" if later else "",
        f"{_jobs(of_others)} stays stale, as it is another team's work; they are told" if of_others else "",
        f"{_jobs(left)} stays stale, as it is disabled or removed, or its file was replaced"
        if left and (cleared or later or roots[0].is_open)
        else "",
    ]
    return "; ".join(filter(None, told))


def _jobs(some_runs: list[Run]) -> str:
    return some(dict.fromkeys(run.job.name for run in some_runs))


def refuse_to_clear(
    board: Board, target: Target, chosen: Collection[str], *, only: bool = False, file: str | None = None
) -> None:
    if target.job.removed:
        raise Refused(f"{target.name} is not in the definitions")
    if (run := target.run) and not run.is_record:
        target.existing_run()
        _refuse_if_blocked_upstream(board, run)
        if file is None:
            force_file.refuse_if_replaced(board, run)
        _refuse_if_running(_to_clear(run, chosen, only=only))


def _to_clear(run: Run, chosen: Collection[str], *, only: bool) -> list[TaskRun]:
    cleared = chosen if only else reruns.with_what_follows(run, chosen)[0]
    return [run.tasks[name] for name in cleared if name in run.tasks]


def run_again(
    board: Board,
    target: Target,
    chosen: Collection[str],
    cause: Cause,
    batch: Batch | None = None,
    *,
    only: bool = False,
    file: str | None = None,
) -> tuple[Run, str]:
    if (run := target.run) and not run.is_record:
        make_way(board, _to_clear(run, chosen, only=only), cause)
    run = run_to_change(board, target, cause, keeps_its_needs=True)
    turns.join(board, run, batch)
    if file and run.file and (file != run.file.path or work.later_delivery(board, run)):
        run.file = RunFile(file)
    # To rerun a step by name is to have it run, unless it is bypassed for good.
    is_bypassed_for_good = any(each.always for each in target.job.flags_of(target.name).bypasses)
    if (target.member or run.is_of_one_task) and not is_bypassed_for_good:
        run.tasks[target.member or target.name].bypassed = None
    run.opens_followers = True
    if not only:
        behind = reruns.behind_what_is_spared(board, run, chosen, cause)
        chosen = [name for name in chosen if name == target.member or name not in behind]
    cleared = reruns.run_again(board, run, chosen, cause, only=only)
    if run.is_alone:
        target.job.alone[next(iter(run.tasks))] = run
    else:
        target.forget_runs_alone(board)
    is_behind = target.job.in_the_way(run) and not run.is_alone
    told = [
        f"cleared {some(cleared)} to run again{' when its turn comes' if is_behind else ''}, in the {run_name(run)}"
        if cleared
        else f"nothing has to run again in the {run_name(run)}",
        f"with the file {file_name(file)}" if file else "",
        "it is frozen" if any(run.tasks[name].state is State.FREEZE for name in cleared) else "",
        "it runs although it is disabled" if target.job.why_disabled() else "",
        _about_bypasses(run, cleared),
        _about_old_members(target, run),
        _about_other_triggers(target),
    ]
    return run, "; ".join(filter(None, told))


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
    return (
        f"this run keeps its old members and dependencies{without}; --latest-definition gives it the new ones"
    )


def _about_other_triggers(target: Target) -> str:
    if target.run is None or not target.run.is_record or target.run.count == 1:
        return ""
    return f"that is the last of {target.run.count:,} missed triggers; name another by its time, or backfill them"


def make_way(board: Board, tasks: list[TaskRun], cause: Cause, *, settling: bool = False) -> None:
    """Refuses if a command is running. It stops sensors and, with `settling`, ends unreachable attempts."""
    _refuse_if_running([task for task in tasks if not (settling and task in board.unreachable)])
    for task in [task for task in tasks if task.state in LIVE]:
        if task.is_sensing:
            attempts.stop(board, task, cause)
        else:
            attempts.give_up_on(board, task, cause)


def _refuse_if_running(tasks: list[TaskRun]) -> None:
    if running := [task.full_name for task in tasks if task.state in LIVE and not task.is_sensing]:
        raise Refused(f"still running: {some(sorted(running))}; wait, or terminate first")
