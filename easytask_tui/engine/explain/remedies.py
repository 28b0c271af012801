"""The event that would fix a run or a task run."""

from datetime import date

from easytask_tui.definitions.states import BAD, LIVE, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import NeedsPrevious, NotANumber, NoValue, Undone
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.events import Remedy, Verb
from easytask_tui.engine.model.holds import host_of, target_of
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import Run, Stage, TaskRun
from easytask_tui.engine.model.waits import ForApproval, Queued
from easytask_tui.engine.rules import before_loading, staleness, task_runs, work
from easytask_tui.engine.rules.limits import holds_on


def remedy_for_task(board: Board, task: TaskRun) -> Remedy | None:
    if task.item is not None and (for_all := remedy_for_task(board, task.whole)):
        return for_all
    name, job = task.full_name, board.job_of(task.run)
    on: dict[str, str | int | bool] = {"run_id": task.id}
    if task.state not in LIVE and (
        task.frozen or (task.state is State.FREEZE and task_runs.why_delayed(board, task))
    ):
        whole = board.today(job) in job.flags_of(job.name).frozen
        return Remedy(
            Verb.UNFREEZE_TASK,
            job.name if whole else task.whole.full_name,
            "lift the freeze",
            on if task.frozen and task.run is not job.current else {},
        )
    if isinstance(task.wait, ForApproval):
        return Remedy(Verb.APPROVE_TASK, name, "approve it", on)
    if isinstance(previous := task.cause, NeedsPrevious) and previous.run_id is None:
        at = {"run_date": f"{previous.run_date:%Y%m%d}", "at": f"{previous.at:%H:%M:%S}"}
        return Remedy(Verb.RERUN_TASK, job.name, "run the trigger that it missed", {**at})
    if task.needs_a_force:
        return Remedy(Verb.FORCE_RUN_TASK, name, "start it now", on)
    if isinstance(task.wait, Queued) and (holds := holds_on(board, task)):
        if target := target_of(holds[0].scope):
            return Remedy(Verb.RELEASE, target, "lift the hold")
        host = host_of(holds[0].scope)
        return Remedy(Verb.RELEASE, None, "lift the hold", {"host": host} if host else {"all": True})
    is_disabled = task.run.job.kind == "group" and job.why_disabled(board.definition_of(task))
    if is_disabled and task.undone is Undone.DISABLED and not task.may_resume and task.run.needs_attention:
        return Remedy(Verb.BYPASS_TASK, name, "skip it, and let what follows go", on)
    if is_disabled and task.started_at is None and not task.bypassed:
        return Remedy(Verb.ENABLE_TASK, task.whole.full_name, "enable it")
    if (task.stale or task.counts_as in BAD) and work.later_delivery(board, task.run):
        words = "give it up, as a later file has replaced its own; or rerun it with --file PATH"
        return Remedy(Verb.MODIFY_TASK_STATUS, job.name, words, {"status": "SKIPPED", "run_id": task.run.id})
    if isinstance(task.cause, NoValue | NotANumber) and not task.run.is_alone:
        if (publisher := task.run.tasks.get(task.cause.name)) is None:  # it was defined after the run opened
            words = f"run {job.name} again, with {task.cause.name}"
            return Remedy(Verb.FORCE_RUN_TASK, job.name, words, {"run_id": task.run.id})
        words = f"run {publisher.name} again, which is to publish that"
        return Remedy(Verb.RERUN_TASK, publisher.full_name, words, {"run_id": publisher.id})
    if task.stale and task.counts_as not in BAD:
        return _for_stale(board, task)
    if (task.counts_as in BAD or task.undone) and not task.may_resume:
        if task.run.is_alone:
            return Remedy(Verb.FORCE_RUN_TASK, name, "run it alone again", {"alone": True} | on)
        return Remedy(Verb.RERUN_TASK, name, "run it again, with all that follows it", on)
    if task.is_busy and task.state not in LIVE:
        return Remedy(Verb.FORCE_RUN_TASK, name, "start it now", on)
    return None


def _for_stale(board: Board, task: TaskRun) -> Remedy | None:
    """From the top of the chain, so that each step runs once."""
    if (newest := board.history.newest_of(task.run)) is not task.run:
        return remedy_for_run(board, newest)
    top, source = staleness.first_to_go_stale(board, task)
    if board.job_of(top.run).why_disabled():
        return Remedy(
            Verb.ENABLE_TASK,
            top.run.job.name,
            f"enable {top.run.job.name}, which is stale and has to run first",
        )
    problem = board.problems.get(ProblemKind.STALE, top.run.job.name)
    if problem and len(problem.occurrences) > 1 and top.run.id in problem.occurrences:
        words = f"rerun the {len(problem.occurrences):,} stale runs of {problem.name}, and what followed them"
        return Remedy(Verb.RERUN_TASK, problem.name, words, {"stale": True, "downstream": True})
    # A rerun of a single task would run that again, and it is not stale.
    is_better_start = source and source.job.kind == "group" and source.tasks and source.is_admitted
    is_better_start = is_better_start and board.history.counts(top.run)  # or `downstream` would pass it by
    run = source if source and is_better_start and not board.job_of(source).removed else top.run
    return Remedy(
        Verb.RERUN_TASK, run.job.name, "rerun all that is stale", {"run_id": run.id, "downstream": True}
    )


def remedy_for_run(board: Board, run: Run) -> Remedy | None:
    name = run.job.name
    on: dict[str, str | int | bool] = {"run_id": run.id}
    if run.state in BAD and run.is_admitted:
        if any(task.counts_as in BAD or task.undone for task in run.tasks.values()):
            return Remedy(Verb.RERUN_TASK, name, "run what failed again", on)
        return Remedy(Verb.FORCE_RUN_TASK, name, "run it again", on)
    if run.is_stale:
        return _for_stale(board, run.stale_tasks[min(run.stale_tasks)])
    if run.undone and run.stage is not Stage.UNMET:
        return Remedy(Verb.RERUN_TASK, name, "run it now, with its own time", on)
    if run.state is not State.SUCCESS and (run.is_record or (not run.is_admitted and run.job.dependency)):
        return Remedy(Verb.FORCE_RUN_TASK, name, "run it anyway", on)
    return None


def other_remedy_for_run(run: Run) -> Remedy | None:
    if not before_loading.is_such_a_record(run):
        return None
    words = "count every trigger from before it was loaded as done"
    return Remedy(Verb.MODIFY_TASK_STATUS, run.job.name, words, {"status": "SUCCESS", "run_id": run.id})


def remedy_for_link(board: Board, name: str, link: Link) -> Remedy:
    """For a job that was due, and has no run."""
    on: dict[str, str | int | bool] = {"run_date": f"{link.run_date:%Y%m%d}"} if link.run_date else {}
    job = board.jobs[name].definition
    last = job.schedule.last_on(link.run_date, board.now) if job.schedule and link.run_date else None
    if last and link.due_at is not None and link.due_at < last.at:  # a date alone means its last trigger
        on["at"] = f"{job.days.local(link.due_at):%H:%M:%S}"
    return Remedy(Verb.FORCE_RUN_TASK, name, "run it", on)


def for_a_new_member(board: Board, run: Run, condition: Condition | None) -> Remedy | None:
    """It needs a member of another job, whose run opened before that member was defined."""
    for name in condition.lacking() if condition else ():
        job, _, member = name.partition("/")
        upstream = board.history.get(run.links[job].run_id) if member and job in run.links else None
        if upstream and upstream.tasks and not upstream.is_open and member not in upstream.tasks:
            return Remedy(
                Verb.FORCE_RUN_TASK, job, f"run {job} again, with {member}", {"run_id": upstream.id}
            )
    return None


def remedy_without_a_run(job: JobState, row: Row, today: date) -> Remedy | None:
    if row.disabled:
        return Remedy(Verb.ENABLE_TASK, job.name if job.why_disabled() else row.name, "enable it")
    if row.frozen:
        whole = today in job.flags_of(job.name).frozen
        return Remedy(Verb.UNFREEZE_TASK, job.name if whole else row.name, "lift the freeze")
    return None if job.definition.on_file else Remedy(Verb.FORCE_RUN_TASK, job.name, "start it now")
