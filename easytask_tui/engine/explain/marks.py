"""What a row shows beside its state."""

from collections.abc import Iterator
from datetime import date
from typing import TypeAlias

from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.explain import files
from easytask_tui.engine.explain.phrases import clock, counted, some, when
from easytask_tui.engine.explain.wording import assignments, describe
from easytask_tui.engine.model import causes
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.jobs import Bypass, Flags, JobState
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.rows import NO_SIGNS, Sign
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.engine.model.waits import ForApproval
from easytask_tui.engine.rules import approvals

Mark: TypeAlias = tuple[Sign | None, str]  # a sign for programs, and words for people

_NOTICES: dict[type, Sign] = {
    causes.Missed: Sign.MISSED,
    causes.SkippedByRestore: Sign.MISSED,
    causes.Overlapped: Sign.OVERLAPPED,
    causes.Replaced: Sign.REPLACED,
    causes.Late: Sign.LATE,
    causes.EarlierRun: Sign.EARLIER_RUN,
}


def words_beside(reason: str, marks: list[Mark]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(words for _, words in marks if words and words != reason))


def signs_of(marks: list[Mark]) -> frozenset[Sign]:
    return frozenset(sign for sign, _ in marks if sign) or NO_SIGNS


def of_job(board: Board, job: JobState, run: Run | None) -> Iterator[Mark]:
    """For the row of a group or a single task, which shows this run."""
    if run:
        yield from map(_of_warning, run.warnings)
    if run and run.caller:
        yield Sign.CALLED, ""
    if notice := job.notice:
        sign = _NOTICES.get(type(notice), Sign.MISSED if causes.undone_by(notice) else Sign.EARLIER_RUN)
        yield sign, ("late: " if isinstance(notice, causes.Late) else "") + describe(notice)
    if (stale := board.problems.get(ProblemKind.STALE, job.name)) and not (run and run.is_stale):
        yield Sign.EARLIER_STALE, "" if job.notice else f"{counted(stale.count, 'earlier run')} stale"
    counting = [(batch, runs) for batch, runs in job.batches.items() if batch.total > 1 and not batch.follows]
    for batch, runs in counting:
        kind, ended = "rerun" if batch.is_a_rerun else "backfill", max(batch.total - len(runs), 0)
        yield None, f"{kind}: {ended:,} of {batch.total:,} ended"
    if len(job.working) > 1:
        yield None, f"{counted(len(job.working), 'run')} running"
    latest = job.latest
    if run and run.has_turn and latest and latest.state in BAD and latest.opened_at > run.opened_at:
        yield Sign.EARLIER_RUN, f"its later run of {when(latest.local_time)} is {latest.state.name}"
    if job.working and len(job.waiting) > 1 and not (job.watch or counting):
        yield None, f"{counted(len(job.waiting), 'run')} queued"
    if job.watch:
        yield None, files.its_queue(job)
        if fault := files.its_fault(job):
            yield Sign.UNREACHABLE, fault


def of_flags(job: JobState, flags: Flags, hold: Hold | None, frozen_on: tuple[date, ...]) -> Iterator[Mark]:
    """What operators have set on one row."""
    if hold:
        yield None, hold.reason
    for day in frozen_on:
        yield None, f"frozen on {day}"
    for bypass in flags.bypasses:
        yield Sign.WILL_BYPASS, f"{covered_by(bypass, job)} is {describe(bypass.by)}"


def covered_by(bypass: Bypass, job: JobState) -> str:
    if bypass.due_at is not None:
        return f"its run of {clock(bypass.due_at, job.definition.days.zone)}"
    if bypass.run_date:
        return f"its run of {bypass.run_date}"
    return "every run" if bypass.always else "its next run"


def of_run(board: Board, run: Run) -> Iterator[Mark]:
    if run.is_stale:
        yield Sign.STALE, f"stale: {describe(run.first_stale)}"
    if bypassed := len(run.members.bypassed):
        is_done = run.members.bypassed[max(run.members.bypassed)].state is State.SUCCESS
        yield Sign.BYPASSED if is_done else Sign.WILL_BYPASS, f"{counted(bypassed, 'member')} bypassed"
    if run.members.asking:
        yield (
            Sign.AWAITS_APPROVAL,
            f"{some([task.name for task in run.members.asking.values()])} waits for approval",
        )
    if run.origin is Origin.MISSED and run.undone:
        yield Sign.MISSED, ""
    if run.note:
        yield None, run.note
    yield from _of_inputs(board, run)


def of_task_run(board: Board, task: TaskRun) -> Iterator[Mark]:
    if task.stale:
        yield Sign.STALE, f"stale: {describe(task.stale)}"
    if task.bypassed:
        yield Sign.BYPASSED if task.state is State.SUCCESS else Sign.WILL_BYPASS, describe(task.bypassed)
    if isinstance(task.wait, ForApproval):
        has_changed = approvals.asks_an_old_question(board, task)
        yield Sign.AWAITS_APPROVAL, "changed by a refresh since it asked" if has_changed else ""
    elif task.approved:
        yield None, describe(task.approved.by)
    for warning in task.warnings:
        yield _of_warning(warning)
    if task.ignored:
        yield None, "ignored: counts as a success"
    if task.note:
        yield None, task.note
    if task.run.is_of_one_task:
        yield from _of_inputs(board, task.run)
    if task.run.is_alone:
        yield None, "alone, outside its group's run" if task.run.job.kind == "group" else "alone"
    if task in board.unreachable:
        yield Sign.UNREACHABLE, ""


def _of_inputs(board: Board, run: Run) -> Iterator[Mark]:
    """Its file, and the parameters that are not the usual ones."""
    if run.file:
        yield None, files.its_file(run)
    if run.params:
        defaults = run.job.default_params
        unusual = {name: value for name, value in run.params.items() if defaults.get(name) != value}
        yield None, assignments(unusual, board.policy.not_secret)


def _of_warning(warning: Cause) -> Mark:
    if isinstance(warning, causes.Late) and not (warning.to_start or warning.member):
        return Sign.LATE, f"late: it was to finish by {warning.finish_by:%H:%M}"
    return Sign.LATE, ("early: " if isinstance(warning, causes.TooQuick) else "late: ") + describe(warning)
