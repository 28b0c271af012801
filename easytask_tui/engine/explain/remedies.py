"""The event that would mend a run or a task run."""

from dataclasses import dataclass, field
from datetime import date

from easytask_tui.definitions.states import BAD, LIVE
from easytask_tui.engine.explain import rows
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.changes import Row
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.holds import host_of, target_of
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.engine.rules import launching


@dataclass(frozen=True, slots=True)
class Remedy:
    verb: Verb
    target: str | None
    words: str  # what it would do
    options: dict[str, str | bool] = field(default_factory=dict)  # as `POST /events` takes them


def remedy_for_task(board: Board, task: TaskRun) -> Remedy | None:
    name, job, on = task.full_name, board.job_of(task.run), _dated(board, task.run)
    is_reachable = _is_reachable(board, task.run)
    if task.frozen and task.state not in LIVE:
        whole = job.definition.days.date_of(board.now) in job.flags_of(job.name).frozen
        return Remedy(Verb.UNFREEZE_TASK, job.name if whole else name, "lift the freeze")
    if task.held_back and is_reachable:
        return Remedy(Verb.FORCE_RUN_TASK, name, "start it now", on)
    if task.ticket is not None and (holds := launching.holds_on(board, task)):
        if target := target_of(holds[0].scope):
            return Remedy(Verb.RELEASE, target, "lift the hold")
        host = host_of(holds[0].scope)
        return Remedy(Verb.RELEASE, None, "lift the hold", {"host": host} if host else {"all": True})
    if task.run.job.kind == "group" and job.why_disabled(job.definition_of(task)) and task.started_at is None:
        return Remedy(Verb.ENABLE_TASK, name, "enable it")
    if not is_reachable:
        return None
    if task.counts_as in BAD and not task.provisional:
        if task.run.origin is Origin.ALONE:
            return Remedy(Verb.FORCE_RUN_TASK, name, "run it alone again", {"alone": True})
        return Remedy(Verb.RERUN_TASK, name, "run it again, with all that follows it", on)
    if task.is_busy and task.state not in LIVE:
        return Remedy(Verb.FORCE_RUN_TASK, name, "start it now", on)
    return None


def remedy_for_run(board: Board, run: Run) -> Remedy | None:
    name, on = run.job.name, _dated(board, run)
    if run.state in BAD and run.admitted:
        if not _is_reachable(board, run):
            return None
        if any(task.counts_as in BAD for task in run.tasks.values()):
            return Remedy(Verb.RERUN_TASK, name, "run what ended badly again", on)
        return Remedy(Verb.FORCE_RUN_TASK, name, "run it again", on)
    if run.is_record or (not run.admitted and run.job.dependency):
        return Remedy(
            Verb.FORCE_RUN_TASK, name, "run it all the same", {"run_date": f"{run.run_date:%Y%m%d}"}
        )
    return None


def remedy_without_a_run(job: JobState, row: Row, today: date) -> Remedy:
    if row.disabled:
        return Remedy(Verb.ENABLE_TASK, job.name if job.why_disabled() else row.name, "enable it")
    if row.frozen:
        whole = today in job.flags_of(job.name).frozen
        return Remedy(Verb.UNFREEZE_TASK, job.name if whole else row.name, "lift the freeze")
    return Remedy(Verb.FORCE_RUN_TASK, job.name, "start it now")


def _is_reachable(board: Board, run: Run) -> bool:
    """An event names a run by its date, so one meant for an earlier run of that date would act on a later."""
    job = board.job_of(run)
    return run.origin is Origin.ALONE or run is job.current or run is job.run_on(run.run_date)


def _dated(board: Board, run: Run) -> dict[str, str | bool]:
    job = board.job_of(run)
    current = run is rows.shown_run(job, job.definition.days.date_of(board.now))
    return {} if current else {"run_date": f"{run.run_date:%Y%m%d}"}
