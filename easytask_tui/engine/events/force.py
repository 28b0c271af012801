"""FORCE_RUN_TASK: start now, whatever it waits for, unless it is already running."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

from easytask_tui.definitions.states import FINISHED
from easytask_tui.engine.events import force_file, repeat_options
from easytask_tui.engine.events.target import (
    Target,
    by,
    last_due_on,
    last_with,
    now_on,
    owed_trigger,
    run_name,
    run_to_change,
    run_to_force,
)
from easytask_tui.engine.explain.phrases import file_name, some
from easytask_tui.engine.explain.wording import assignments
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Cause
from easytask_tui.engine.model.events import Answer, Force, Refused
from easytask_tui.engine.model.files import RunFile
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.parameters import checked
from easytask_tui.engine.model.runs import HELD, Origin, Run, Stage, TaskRun
from easytask_tui.engine.model.waits import ForApproval
from easytask_tui.engine.rules import (
    approvals,
    attempts,
    endings,
    line_listings,
    pairing,
    parameters,
    runs,
    staleness,
    task_runs,
    upstreams,
)
from easytask_tui.engine.rules.by_time import SoFar
from easytask_tui.engine.rules.limits import holds_on


def force(board: Board, event: Force, target: Target) -> Answer:
    job, cause = target.job, by(event, Action.FORCED)
    if job.removed or (target.member and target.member not in job.definition.tasks):
        raise Refused(f"{target.name} is not in the definitions")
    if target.trigger and not owed_trigger(board, target):
        raise Refused(f"that trigger of {job.name} is still to come; force it without a time for a run now")
    is_one_step = target.member or job.definition.kind == "task"
    asks_for_other_work = event.alone or event.params or event.file or event.line
    if is_one_step and not asks_for_other_work:
        for task in target.tasks_in(target.run):
            if endings.waits_to_run(board, task):
                attempts.cut_wait_short(board, task)
                return _accept(board, target, task.run, f"ended its wait in the {run_name(task.run)}")
    if event.alone and not target.member and job.definition.kind == "group":
        raise Refused(f"{target.name} is a group, and only a member can run alone")
    if target.names_a_run and target.run and target.run.is_alone:
        event = replace(event, alone=True)
    if target.member or event.alone:
        return _force_member(board, target, target.member or job.name, cause, event)

    usual = _usual_params(board, target)
    params = checked(job.definition, event.params, usual)
    is_usual = all(
        usual.get(name, job.definition.params[name].default) == value for name, value in params.items()
    )

    path = force_file.path_of(board, event, target)
    run = run_to_force(board, target, params, path, is_usual=is_usual)
    in_the_way = [run] if run and run.has_turn else job.in_the_way(run)
    for working in in_the_way:
        if target.means(working, params, is_usual=is_usual):
            _refuse_if_running(target, run, working)
    if run and (run.is_open or _can_resume(board, run)):
        repeat_options.refuse(board, event, [run], _unfinished(run))
        told = f"started its waiting {run_name(run)}"
    else:
        if path:
            run = force_file.new_run(board, target, path, params, run)
        else:
            run = _new_run(board, target, params, is_usual=is_usual)
        run.params, run.forced = params, True
        repeat_options.refuse(board, event, [run])
        if run.opener and target.run:
            for name, link in target.run.links.items():
                board.link(run, name, link)
        runs.open_run(board, run, cause)
        line_listings.note_as_forced(board, job, run)
        told = f"started a new {run_name(run)}"
    if path:
        told += f", for {file_name(path)}"
    if run.params:
        told += f", with {assignments(run.params, board.policy.not_secret)}"
    if run.has_custom_params and job.definition.opens_by_itself:
        told += "; it takes no trigger's place, as its parameters differ"
    _release(board, run, cause)
    if job.in_the_way(run):
        told += "; it waits for the run that is running"
    if bypassed := [task.name for task in run.members.bypassed.values()]:
        told += f"; {some(bypassed)} is bypassed, and runs nothing"
    if awaited := [each.name for each in run.inputs if staleness.is_under_way(board, run, each)]:
        told += f"; {some(awaited)} has yet to end, and will leave it stale"
    return _accept(board, target, run, told)


def _usual_params(board: Board, target: Target) -> dict[str, str]:
    """Those of the run that is named, else those that a trigger gives."""
    if target.names_a_run and target.run and not target.run.is_record:
        return target.run.params
    return parameters.usual(board, target.job, target.day)


def _unfinished(run: Run) -> list[str]:
    return [name for name in run.job.tasks if name not in run.tasks or run.tasks[name].state not in FINISHED]


def _refuse_if_running(target: Target, run: Run | None, working: Run) -> None:
    has_started = working.is_running or (working.started_at is not None and not working.is_of_one_task)
    if has_started and (run is working or not target.names_a_run):
        raise Refused(f"{target.name} is already running")
    if not target.names_a_run:
        _refuse_if_another_is_running(target, run)


def _refuse_if_another_is_running(target: Target, run: Run | None) -> None:
    if working := next(iter(target.job.in_the_way(run)), None):
        raise Refused(
            f"the {run_name(working)} of {target.job.name} is running; "
            "let it finish or terminate it, or send a rerun, which waits for its turn"
        )


def _accept(board: Board, target: Target, run: Run, told: str) -> Answer:
    if hold := next((hold for task in target.tasks_in(run) for hold in holds_on(board, task)), None):
        told += f"; it waits for a release, as it is {hold.reason}"
    if asking := [task.name for task in target.tasks_in(run) if approvals.question_for(board, task)]:
        told += f"; {some(asking)} still needs approval"
    return target.accept(told, run)


def _new_run(board: Board, target: Target, params: dict[str, str], *, is_usual: bool) -> Run:
    """It takes the place of the run that is named, with that run's time; else of the last of its date."""
    job, named = target.job, target.run if target.names_a_run else None
    if params and not (is_usual and (named or job.definition.opens_by_itself)):
        return _new_run_with(board, job, target.day, params)
    if named and named.caller and (newest := board.history.newest_of(named)) is not named:
        raise Refused(f"run {newest.id} has taken the place of run {named.id}; force that one")
    if named:
        run = runs.new_run_in_place_of(board, named, Origin.MADE_UP, named.scheduled_at)
        if named.job.dependency == run.job.dependency:  # it follows the same upstream work
            run.opener = named.opener
        return run
    if target.trigger:
        return runs.new_run_for_trigger(board, job, Origin.MADE_UP, *target.trigger)
    day = target.which.run_date or target.today
    return runs.new_run_for_trigger(
        board, job, Origin.FORCED, board.now, day, last_due_on(board, target, day)
    )


def _new_run_with(board: Board, job: JobState, day: date, params: Mapping[str, str]) -> Run:
    """It takes no trigger's place: only that of a run of that date with the same values."""
    if same := last_with(board, job, day, params):
        return runs.new_run_in_place_of(board, same, Origin.FORCED, board.now)
    run = runs.new_run(board, job, Origin.FORCED, board.now, day, now_on(board, job, day))
    run.has_custom_params = job.definition.opens_by_itself or any(
        params[name] != default for name, default in job.definition.default_params.items()
    )
    return run


def _can_resume(board: Board, run: Run) -> bool:
    """Whether forcing a held run would start something. A member's own freeze would still hold."""
    if run.state not in HELD:
        return False
    job = board.job_of(run)
    held = (task for task in run.tasks.values() if task.needs_a_force)
    return run.job.kind == "task" or any(
        board.today(job) not in job.flags_of(task.full_name).frozen for task in held
    )


def _release(board: Board, run: Run, cause: Cause) -> None:
    runs.reopen(board, run)
    run.forced = run.outranks_triggers = True
    if run.stage is Stage.NEEDS:
        # Its dependency is waived. It still uses whatever has succeeded upstream that day.
        if not run.opener:
            for name in run.job.needed:
                board.link(run, name, _latest(board, run, name))
        staleness.take_run_inputs(board, run)
        upstreams.let_in(board, run)
    if run.stage is Stage.QUEUED and not board.job_of(run).in_the_way(run):
        runs.begin(board, run)
    elif run.stage is Stage.QUEUED:
        board.to_admit[run] = None
    for task in run.tasks.values():
        if run.job.kind == "task" and run.has_turn:
            _start_now(board, task, cause)
        elif task.state in HELD:
            task.frozen = None
            _clear(board, task, cause)


def _latest(board: Board, run: Run, name: str) -> Link:
    link = pairing.pair(board, run, name)
    if link.run_id or link.pinned is not None or run.job.window:
        return link
    so_far = pairing.choose(board, name, SoFar(run.run_date), run)
    return so_far if so_far.run_id else link


def _force_member(board: Board, target: Target, member: str, cause: Cause, event: Force) -> Answer:
    job, run = target.job, target.run
    running = (*board.live.values(), *(run.members.fanned_out.values() if run else ()))
    running_in = {task.run for task in running if task.whole.full_name == target.name}
    lane = run.lane if run and run.is_open and not event.alone else None
    is_full = sum(each.lane == lane for each in running_in) >= job.turns_in(lane)
    if is_full or (run and any(each.work == run.work for each in running_in)):
        raise Refused(f"{target.name} is already running")
    if any(each.members.busy for each in target.runs_alone()):
        raise Refused(f"{target.name} is already running alone, and is between attempts or held")
    is_outside = run is None or run.is_alone or (member not in run.job.tasks and not target.names_a_run)
    base = run.params if run and not run.is_record else _usual_params(board, target)
    if event.alone or (is_outside and not target.trigger):
        params = checked(job.definition, event.params, base)
        path = force_file.path_of(board, event, target)
        if run and target.names_a_run:
            at, day = run.scheduled_at, run.run_date
        else:
            at, day = board.now, target.which.run_date or target.today
        if target.trigger:
            at = target.trigger.at
        due_at = at if at != board.now or day == target.today else last_due_on(board, target, day)
        run = runs.new_run(board, job, Origin.ALONE, at, day, due_at)
        repeat_options.refuse(board, event, [run], [member])
        job.alone[member] = run
        run.params, run.file = params, RunFile.of(job.definition, path) if path else None
        run.forced, run.stage = True, Stage.QUEUED
        runs.open_run(board, run, cause, with_members=False)
        runs.populate(board, run, cause, [member])
        told = f"started it alone for {run.run_date}; nothing else follows from it"
    else:
        _refuse_if_another_is_running(target, run)
        if event.params and checked(job.definition, event.params, base) != base:
            raise Refused(
                f"a run keeps its parameters; force {job.name} with these, or {member} with --alone"
            )
        if (given := event.file or event.line) and not (run and run.file and run.file.path == given):
            noun = "file" if event.file else "line"
            raise Refused(f"a run keeps its {noun}; force {job.name} with this one, or {member} with --alone")
        if run:
            force_file.refuse_if_replaced(board, run)
            repeat_options.refuse(board, event, [run], [member])
        run = run_to_change(board, target, cause)
        runs.reopen_for(board, run.tasks[member])
        told = f"started it in the {run_name(run)}, where its result will count"
    run.tasks[member].bypassed = None
    _start_now(board, run.tasks[member], cause)
    return _accept(board, target, run, told)


def _start_now(board: Board, task: TaskRun, cause: Cause) -> None:
    task.forced, task.frozen, task.is_repeat = True, None, False
    if isinstance(task.wait, ForApproval):
        task_runs.wait(board, task, task.wait)
    else:
        _clear(board, task, cause)
        task_runs.proceed(board, task)


def _clear(board: Board, task: TaskRun, cause: Cause) -> None:
    """An approval stands until the task run has a result."""
    approved = None if task.state in FINISHED else task.approved
    task_runs.clear(board, task, cause)
    task.approved = approved
