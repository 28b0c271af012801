"""FORCE_RUN_TASK: start now, whatever stands in the way, unless it is already running."""

from easytask_tui.definitions.states import LIVE
from easytask_tui.engine.events.target import Target, fill_in, refuse_if_another_is_at_work, reopen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Event, Refused
from easytask_tui.engine.model.runs import HELD, Origin, Phase, Run, TaskRun
from easytask_tui.engine.rules import launching, lifecycle, members


def force(board: Board, event: Event, target: Target) -> Answer:
    job = target.job
    if job.removed or (target.member and target.member not in job.definition.tasks):
        raise Refused(f"{target.name} is not in the definitions")
    if target.member:
        return _force_member(board, event, target, target.member)
    if event.alone and job.definition.kind == "group":
        raise Refused(f"{target.name} is a group, and only a member can run alone")

    working = job.working
    if working and (
        working.is_running or (working.started_at is not None and job.definition.kind == "group")
    ):
        raise Refused(f"{target.name} is already running")
    run = target.run
    refuse_if_another_is_at_work(target, run)
    if run and (run.phase is not Phase.CLOSED or _can_resume(board, run)):
        reason = f"started its waiting run of {run.run_date}"
    else:
        run = _new(board, event, target, Origin.FORCED)
        lifecycle.open_run(board, run, event.signed("forced"))
        reason = f"started a new run for {run.run_date}"
    _release(board, event, run)
    return _accept(board, target, run, reason)


def _accept(board: Board, target: Target, run: Run, reason: str) -> Answer:
    holds = (hold for task in target.tasks_in(run) for hold in launching.holds_on(board, task))
    if hold := next(holds, None):
        reason += f"; it waits for a release, as it is {hold.reason}"
    return target.accept(reason, run)


def _new(board: Board, event: Event, target: Target, origin: Origin) -> Run:
    run = lifecycle.new_run(board, target.job, origin, board.now, event.run_date or target.today)
    run.forced = run.outranks_triggers = run.admitted = True
    return run


def _can_resume(board: Board, run: Run) -> bool:
    """Whether forcing a held run would start something. A member's own freeze would still hold."""
    if run.state not in HELD:
        return False
    job = board.job_of(run)
    today = job.definition.days.date_of(board.now)
    held = (task for task in run.tasks.values() if task.held_back)
    return run.job.kind == "task" or any(today not in job.flags_of(task.full_name).frozen for task in held)


def _release(board: Board, event: Event, run: Run) -> None:
    run.forced = run.outranks_triggers = run.admitted = True
    if run.phase is not Phase.WORKING:
        lifecycle.begin(board, run)
    board.changes.runs[run.id] = run
    for task in run.tasks.values():
        if run.job.kind == "task":
            _start_now(board, event, task)
        elif task.state in HELD:
            task.frozen = None
            members.clear(board, task, event.signed("forced"))


def _force_member(board: Board, event: Event, target: Target, member: str) -> Answer:
    runs = (*target.job.open_runs(), target.job.latest, *target.runs_alone())
    if any(task.state in LIVE for run in runs for task in target.tasks_in(run)):
        raise Refused(f"{target.name} is already running")
    if any(run.busy for run in target.runs_alone()):
        raise Refused(f"{target.name} is already running alone, and is between attempts or held")
    run = target.run
    if event.alone or run is None or member not in run.job.tasks:
        run = target.job.alone[member] = _new(board, event, target, Origin.ALONE)
        lifecycle.populate(board, run, event.signed("forced"), [member])
        lifecycle.begin(board, run)
        board.touch_job(target.job)
        reason = f"started it alone for {run.run_date}; nothing else follows from it"
    else:
        refuse_if_another_is_at_work(target, run)
        fill_in(board, run)
        reopen(board, run)
        reason = f"started it in the run of {run.run_date}, where its result will count"
    _start_now(board, event, run.tasks[member])
    return _accept(board, target, run, reason)


def _start_now(board: Board, event: Event, task: TaskRun) -> None:
    task.forced, task.frozen = True, None
    members.clear(board, task, event.signed("forced"))
    task.ready_at = board.now
    members.proceed(board, task)
