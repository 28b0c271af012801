"""What each line of the grid shows. The engine decides it, so that every reader agrees."""

from collections.abc import Iterator, Mapping
from datetime import date
from operator import attrgetter
from typing import Any, TypeAlias

from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.explain import files, journal
from easytask_tui.engine.explain.phrases import clock, counted, some
from easytask_tui.engine.explain.wording import assignments, describe, reason_of
from easytask_tui.engine.model import causes
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.engine.model.holds import on_target
from easytask_tui.engine.model.jobs import Bypass, JobState
from easytask_tui.engine.model.rows import NO_SIGNS, ItemRows, Row, Sign, TrackRecord
from easytask_tui.engine.model.runs import Origin, Phase, Run, TaskRun
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import ForApproval
from easytask_tui.engine.rules import limits, triggers
from easytask_tui.engine.rules.staleness import first_cause
from easytask_tui.schedule.days import JUST, Instant

Mark: TypeAlias = tuple[Sign | None, str]  # what stands beside a state: for programs, and in words

_NO_RECORD = TrackRecord()
_PLACE = attrgetter("place", "member_place", "item_place", "kind")
_SHARED_WITH_ITEMS = (
    "name",
    "job",
    "kind",
    "place",
    "member_place",
    "run_id",
    "section",
    "host",
    "team",
    "instance",
)
_NOTICES: dict[type, Sign] = {
    causes.Missed: Sign.MISSED,
    causes.SkippedByRestore: Sign.MISSED,
    causes.Overlapped: Sign.OVERLAPPED,
    causes.Replaced: Sign.REPLACED,
    causes.Late: Sign.LATE,
    causes.EarlierRun: Sign.EARLIER_RUN,
}


def draw(board: Board) -> None:
    """Every job that has just changed state, and as many others as there is room for. The rest wait."""
    last_entries = journal.write_moves(board)
    waiting, room = board.rows_to_draw, board.rows_at_once
    if not board.draws_rows:
        waiting.clear()
    chosen: list[JobState] = []
    for job, members in waiting.items():
        if room <= 0:
            chosen += filter(None, (board.jobs.get(name.partition("/")[0]) for name in last_entries))
            break
        chosen.append(job)
        room -= 1 + len(job.definition.tasks if members is None else members)
    for job in chosen:
        if job in waiting:
            _draw_job(board, job, waiting.pop(job), last_entries)


def shown_run(job: JobState, today: date) -> Run | None:
    """The current run, unless it ended well on a day that is over."""
    run = job.current
    if run and (run.needs_attention or run.run_date >= today or run.origin is Origin.MISSED or run.busy):
        return run
    return None


def _draw_job(
    board: Board, job: JobState, members: set[str] | None, last: Mapping[str, JournalEntry]
) -> None:
    view, before = _View(board, job), board.rows.setdefault(job.name, {})
    if ended := [name for name, run in job.alone.items() if not view.still_shows(run)]:
        job.alone = {name: run for name, run in job.alone.items() if name not in ended}
        members = members if members is None else {*members, *ended}
    if members is not None and view.can_draw_only(members, before):
        rows = view.some_rows(members, before)
    else:
        rows = view.all_rows()
        for name in before.keys() - {row.name for row in rows}:
            for gone in (name, *board.item_rows.pop(name, ItemRows()).rows):
                _remove(board, gone)
            del before[name]
    for row in rows:
        _publish(board, before.get(row.name), row, last.get(row.name))
        before[row.name] = row
        if (row.total or row.name in board.item_rows) and row.kind == "task":
            _draw_items(board, row, view.task_run_of(row.bare_name), last)
    if (view.run or job.flags or job.alone) and (job.day_ends_at is None or job.day_ends_at <= board.now):
        job.day_ends_at = job.definition.days.end_of(view.today)
        board.timers.add(job.day_ends_at, Due.DAY_END, job)


def _draw_items(board: Board, own: Row, member: TaskRun | None, last: Mapping[str, JournalEntry]) -> None:
    """Those that have changed, or all if what they take from the member's row has."""
    drawn = board.item_rows.setdefault(own.name, ItemRows())
    shared = Row(
        **{name: getattr(own, name) for name in _SHARED_WITH_ITEMS},
        id=None,
        state=State.IDLE,
        reason="",
        signs=own.signs & {Sign.STALE},
    )
    items = member.items if member else None
    changed = list(items.changed if shared == drawn.shared else items.all()) if items else []
    gone = {item.full_name for item in changed if not item.is_listed}
    if shared != drawn.shared:
        gone |= drawn.rows.keys() - {item.full_name for item in changed}
    for name in sorted(name for name in gone if name in drawn.rows):
        del drawn.rows[name]
        _remove(board, name)
    for item in (item for item in changed if item.is_listed):
        marks = list(_marks_of_task_run(board, item))
        row = shared._replace(
            name=item.full_name,
            item_place=item.id,
            marks=tuple(words for _, words in marks if words),
            signs=shared.signs | {sign for sign, _ in marks if sign},
            **_of_task_run(item),
        )
        _publish(board, drawn.rows.get(row.name), row, last.get(row.name))
        drawn.rows[row.name] = row
    drawn.shared = shared
    if items:
        items.changed.clear()
    if not drawn.rows:
        del board.item_rows[own.name]


def _remove(board: Board, name: str) -> None:
    board.changes.rows[name], board.changes.rearranged = None, True
    board.changes.journal.append(JournalEntry(board.now, name, None, None, "removed", shown=True))


def _publish(board: Board, old: Row | None, new: Row, entry: JournalEntry | None) -> None:
    if new == old:
        return
    board.changes.rows[new.name] = new
    if old is None or _PLACE(old) != _PLACE(new):
        board.changes.rearranged = True
    if old is None or _journalled(old) != _journalled(new):
        if entry is None or (entry.run_id, entry.state, entry.reason) != (new.run_id, new.state, new.reason):
            entry = JournalEntry(board.now, new.name, new.run_id, new.state, new.reason)
            board.changes.journal.append(entry)
        entry.shown, entry.stale, entry.bypassed = True, new.stale, new.bypassed and new.started_at is None


def _journalled(row: Row) -> tuple[object, ...]:
    return row.state, row.reason, row.run_id, row.stale


class _View:
    """The rows of one job at one moment."""

    def __init__(self, board: Board, job: JobState) -> None:
        self.board, self.job, self.today = board, job, board.today(job)
        self.run = shown_run(job, self.today)

    def all_rows(self) -> list[Row]:
        job, run = self.job, self.run
        running = [each for each in (run, *job.alone.values()) if each and each.busy]
        if job.removed and not running and not (job.adhoc and run and run.run_date >= self.today):
            return []
        if job.definition.kind == "task":
            return [self._task_row(job.definition.tasks[job.name], 0)]
        # A member that has left the files keeps its row while a run still holds it.
        members = dict(job.definition.tasks)
        for each in running:
            if each.job is not job.definition and each.job.kind == "group":
                members |= {name: each.job.tasks[name] for name in each.tasks if name not in members}
        rows = (self._task_row(task, place) for place, task in enumerate(members.values(), 1))
        return [self._group_row(), *rows]

    def can_draw_only(self, members: set[str], before: Mapping[str, Row]) -> bool:
        """Whether the other members' rows stand as they are: they are of the same run, and none may go."""
        definition, own, run = self.job.definition, before.get(self.job.name), self.run
        if own is None or definition.kind == "task" or self.job.removed or own.run_id != (run and run.id):
            return False
        is_of_an_old_version = run and run.busy and run.job.version != definition.version
        needs_extra_rows = bool(
            run and is_of_an_old_version and not run.tasks.keys() <= definition.tasks.keys()
        )
        return (
            needs_extra_rows == (len(before) > len(definition.tasks) + 1)
            and members <= definition.tasks.keys()
        )

    def some_rows(self, members: set[str], before: Mapping[str, Row]) -> list[Row]:
        tasks = (self.job.definition.tasks[name] for name in sorted(members))
        return [
            self._group_row(),
            *(self._task_row(task, before[task.full_name].member_place) for task in tasks),
        ]

    def _group_row(self) -> Row:
        job, run = self.job.definition, self.run
        fields: dict[str, Any] = {"kind": "group", "total": len(job.tasks)}
        if run:
            fields |= _of_run(run)
            fields |= {
                "done": sum(run.tally[state] for state in FINISHED),
                "total": len(run.tasks or job.tasks),
            }
            if run.phase is Phase.WORKING and not fields["reason"]:
                fields["reason"] = _trouble_so_far(self.board, run)
        return self._row(job.name, job.id, None, 0, fields, list(_marks_of_run(run)) if run else [])

    def _task_row(self, definition: Task, place: int) -> Row:
        run = self.job.alone.get(definition.name) or self.run
        fields: dict[str, Any] = {}
        marks: list[Mark] = []
        if run and (task := run.tasks.get(definition.name)):
            fields, marks = _of_task_run(task), list(_marks_of_task_run(self.board, task))
        elif run and not run.tasks:
            fields, marks = _of_run(run), [] if place else list(_marks_of_run(run))
        return self._row(definition.full_name, definition.tid, definition, place, fields, marks)

    def task_run_of(self, member: str) -> TaskRun | None:
        run = self.job.alone.get(member) or self.run
        return run.tasks.get(member) if run else None

    def still_shows(self, alone: Run) -> bool:
        """A member that ran alone gives its row back to the group's run, unless that would hide a failure."""
        (lone,) = alone.tasks.values()
        task = self.run.tasks.get(lone.name) if self.run else None
        if lone.state not in FINISHED:
            return lone.is_busy or task is None or task.id < lone.id
        if task is None:
            return lone.state in BAD or alone.run_date >= self.today
        return lone.state in BAD and task.id < lone.id and (task.started_at or 0) <= alone.opened_at

    def _row(
        self,
        name: str,
        known_id: str | None,
        task: Task | None,
        place: int,
        shown: dict[str, Any],
        marks: list[Mark],
    ) -> Row:
        """`shown` has the fields that a run gives. With none, the flags give the state."""
        job, member = self.job, task if place else None
        own, whole = job.flags_of(name), job.flags_of(job.name)
        frozen = own.frozen.get(self.today) or whole.frozen.get(self.today)
        disabled = (member and job.why_disabled(member)) or job.why_disabled()
        fields: dict[str, Any] = {"kind": "task", "frozen": False} | shown
        if "state" not in shown:
            fields["state"], fields["reason"] = self._state_by_flags(
                disabled, frozen, own.unfrozen or whole.unfrozen, member
            )
        flags = ((frozen, State.FREEZE), (disabled, State.PASSIVE))
        marks = [
            (None, describe(cause)) for cause, state in flags if cause and fields["state"] is not state
        ] + marks
        frozen_on = tuple(day for day in sorted(own.frozen) if day > self.today)
        marks += self._standing_marks(name, member, frozen_on)
        fields["frozen"] = bool(fields["frozen"] or frozen)
        return Row(
            name=name,
            job=job.name,
            place=job.place,
            member_place=place,
            id=known_id,
            marks=tuple(dict.fromkeys(words for _, words in marks if words and words != fields["reason"])),
            signs=frozenset(sign for sign, _ in marks if sign) or NO_SIGNS,
            next_at=None if member else self._next_start(task),
            frozen_on=frozen_on,
            disabled=bool(disabled),
            held=on_target(name) in self.board.holds,
            section=member.section if member else None,
            host=task.run_on_host if task else None,
            team=(task or job.definition).team,
            instance=(task or job.definition).instance,
            record=self.board.records.get(name, _NO_RECORD),
            **fields,
        )

    def _next_start(self, task: Task | None) -> Instant | None:
        """The next trigger at which something will start: not one on a frozen day, nor under a hold."""
        job, at = self.job, self.job.next_run_at
        days, frozen = job.definition.days, job.flags_of(job.name).frozen
        while at is not None and days.date_of(at) in frozen:
            at = triggers.next_runnable(job, days.end_of(days.date_of(at)) - JUST)
        holds = limits.holds_on_job(self.board, job, task)
        return None if at is None or any(each.until is None or each.until > at for each in holds) else at

    def _state_by_flags(
        self, disabled: Cause | None, frozen: Cause | None, unfrozen: Cause | None, member: Task | None
    ) -> tuple[State, str]:
        for cause, state in ((disabled, State.PASSIVE), (frozen, State.FREEZE), (unfrozen, State.UNFREEZE)):
            if cause:
                return state, describe(cause)
        job = self.job.definition
        if job.on_file and not member:
            return State.IDLE, files.watches_for(self.job)
        if member or job.schedule:
            return State.IDLE, ""
        return (
            State.IDLE,
            f"runs after {some(names(job.dependency))}" if job.dependency else "runs when forced",
        )

    def _standing_marks(self, name: str, member: Task | None, frozen_on: tuple[date, ...]) -> Iterator[Mark]:
        run, notice = self.run, self.job.notice
        if member is None and run and run.late and (deadline := run.deadline):
            yield Sign.LATE, f"late: it was to finish by {run.job.days.local(deadline):%H:%M}"
        if member is None and run:
            yield from _warnings(run)
        if member is None and notice:
            sign = _NOTICES.get(type(notice), Sign.MISSED if causes.undone_by(notice) else Sign.EARLIER_RUN)
            yield sign, ("late: " if isinstance(notice, causes.Late) else "") + describe(notice)
        if member is None and self.job.watch:
            yield None, files.its_queue(self.job)
            if fault := files.its_fault(self.job):
                yield Sign.UNREACHABLE, fault
        if hold := self.board.holds.get(on_target(name)):
            yield None, hold.reason
        for day in frozen_on:
            yield None, f"frozen on {day}"
        for bypass in self.job.flags_of(name).bypasses:
            yield Sign.WILL_BYPASS, f"{covered_by(bypass, self.job)} is {describe(bypass.by)}"


def covered_by(bypass: Bypass, job: JobState) -> str:
    if bypass.due_at is not None:
        return f"its run of {clock(bypass.due_at, job.definition.days.zone)}"
    if bypass.run_date:
        return f"its run of {bypass.run_date}"
    return "every run" if bypass.always else "its next run"


def _of_run(run: Run) -> dict[str, Any]:
    holds_every_member = run.state is State.FREEZE and all(
        task.frozen for task in run.tasks.values() if task.state not in FINISHED
    )
    return {
        "state": run.state,
        "reason": reason_of(run),
        "run_id": run.id,
        "run_date": run.run_date,
        "started_at": run.started_at,
        "finished_at": run.finished_at,
        "waited": run.waited,
        "frozen": holds_every_member,
    }


def _of_task_run(task: TaskRun) -> dict[str, Any]:
    attempt = task.attempt
    return {
        "state": task.state,
        "reason": reason_of(task),
        "run_id": task.id,
        "run_date": task.run.run_date,
        "started_at": task.started_at,
        "finished_at": task.finished_at,
        "waited": task.waited,
        "attempt": attempt.number if attempt else 0,
        "attempt_key": attempt.key if attempt else None,
        "exit_code": attempt.exit_code if attempt else None,
        "frozen": bool(task.frozen),
        "ignored": task.ignored,
    } | _of_items(task)


def _of_items(member: TaskRun) -> dict[str, Any]:
    if member.items is None:
        return {}
    tally = member.items.tally
    fields = {"done": sum(tally[state] for state in FINISHED), "total": tally.total() - tally[None]}
    if member.state is State.RUNNING and (failed := _failed_items(member)):
        return fields | {"reason": f"{reason_of(member)}, {failed:,} failed"}
    return fields


def _failed_items(member: TaskRun) -> int:
    return sum(member.items.tally[state] for state in BAD) if member.items else 0


def _marks_of_run(run: Run) -> Iterator[Mark]:
    if run.is_stale:
        yield Sign.STALE, describe(first_cause(run))
    if bypassed := len(run.bypassed):
        is_done = run.bypassed[max(run.bypassed)].state is State.SUCCESS
        yield Sign.BYPASSED if is_done else Sign.WILL_BYPASS, f"{counted(bypassed, 'member')} bypassed"
    if run.asking:
        yield Sign.AWAITS_APPROVAL, f"{some([task.name for task in run.asking.values()])} waits for approval"
    if run.origin is Origin.MISSED:
        yield Sign.MISSED, ""
    yield None, run.note or ""
    yield None, files.its_file(run)
    yield None, _unusual_params(run)


def _marks_of_task_run(board: Board, task: TaskRun) -> Iterator[Mark]:
    if task.stale:
        yield Sign.STALE, describe(task.stale)
    if task.bypassed:
        yield Sign.BYPASSED if task.state is State.SUCCESS else Sign.WILL_BYPASS, describe(task.bypassed)
    if isinstance(task.wait, ForApproval):
        yield Sign.AWAITS_APPROVAL, ""
    elif task.approved:
        yield None, describe(task.approved.by)
    yield from _warnings(task)
    if task.ignored:
        yield None, "ignored: counts as a success"
    if task.note:
        yield None, task.note
    if task.run.is_of_one_task:
        yield None, files.its_file(task.run)
        yield None, _unusual_params(task.run)
    if task.run.origin is Origin.ALONE:
        yield None, "alone, outside its group's run"
    if task in board.unreachable:
        yield Sign.UNREACHABLE, ""


def _unusual_params(run: Run) -> str:
    defaults = run.job.default_params
    return assignments({name: value for name, value in run.params.items() if defaults.get(name) != value})


def _warnings(node: Run | TaskRun) -> Iterator[Mark]:
    for each in node.warnings:
        yield Sign.LATE, ("early: " if isinstance(each, causes.TooQuick) else "late: ") + describe(each)


def _trouble_so_far(board: Board, run: Run) -> str:
    """A group that is still running must not hide a failure, even when it is folded."""
    counts = {state.name: run.tally[state] for state in (State.FAILED, State.REJECTED, State.TERMINATED)}
    counts["unreachable"] = sum(task.run is run for task in board.unreachable)
    told = [f"{count} {word.lower()}" for word, count in counts.items() if count]
    if failed := sum(map(_failed_items, run.fanned_out.values())):
        told.append(f"{counted(failed, 'item')} failed")
    return ", ".join(told)
