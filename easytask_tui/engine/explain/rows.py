"""What each line of the grid shows. The engine decides it, so that every reader agrees."""

from datetime import date

from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.changes import JournalEntry, Row, TrackRecord
from easytask_tui.engine.model.holds import on_target
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Phase, Run, TaskRun
from easytask_tui.engine.model.timers import Due

_ALONE = "alone, outside its group's run"


def refresh(board: Board) -> None:
    for job, stale in board.stale_rows.items() if board.draws_rows else ():
        _refresh_job(board, job, stale)
    board.stale_rows.clear()
    board.last_entries.clear()


def end_day(board: Board, job: JobState) -> None:
    today = job.definition.days.date_of(board.now)
    job.day_ends_at = None
    for flags in job.flags.values():
        flags.frozen = {day: reason for day, reason in flags.frozen.items() if day >= today}
        flags.unfrozen = None
    board.touch_job(job)


def shown_run(job: JobState, today: date) -> Run | None:
    """The current run, unless it ended well on a day that is over."""
    run = job.current
    if run and (run.needs_attention or run.run_date >= today or run.origin is Origin.MISSED or run.busy):
        return run
    return None


def _refresh_job(board: Board, job: JobState, stale: set[str] | None) -> None:
    view = _View(board, job)
    job.alone = {name: run for name, run in job.alone.items() if view.still_shows(run)}
    before = board.rows.setdefault(job.name, {})
    if stale is None:
        rows = view.all_rows()
        for name in before.keys() - {row.name for row in rows}:
            del before[name]
            board.changes.rows[name], board.changes.rearranged = None, True
            board.changes.journal.append(JournalEntry(board.now, name, None, None, "removed", shown=True))
    else:
        rows = view.some_rows(stale, before)
    for row in rows:
        _publish(board, before.get(row.name), row)
        before[row.name] = row
    if (view.run or job.flags or job.alone) and (job.day_ends_at is None or job.day_ends_at <= board.now):
        job.day_ends_at = job.definition.days.end_of(view.today)
        board.timers.add(job.day_ends_at, Due.DAY_END, job)


def _publish(board: Board, old: Row | None, new: Row) -> None:
    if new == old:
        return
    board.changes.rows[new.name] = new
    if old is None or (old.place, old.member_place, old.kind) != (new.place, new.member_place, new.kind):
        board.changes.rearranged = True
    if old is None or (old.state, old.reason, old.run_id) != (new.state, new.reason, new.run_id):
        entry = board.last_entries.get(new.name)
        if entry and (entry.state, entry.reason, entry.run_id) == (new.state, new.reason, new.run_id):
            entry.shown = True
        else:
            board.changes.journal.append(
                JournalEntry(board.now, new.name, new.run_id, new.state, new.reason, True)
            )


class _View:
    """The rows of one job at one moment."""

    def __init__(self, board: Board, job: JobState) -> None:
        self.board, self.job = board, job
        self.today = job.definition.days.date_of(board.now)
        self.run = shown_run(job, self.today)

    def all_rows(self) -> list[Row]:
        job, run = self.job, self.run
        at_work = [each for each in (run, *job.alone.values()) if each and each.busy]
        if job.removed and not at_work and not (job.adhoc and run and run.run_date >= self.today):
            return []
        if job.definition.kind == "task":
            return [self._task_row(job.definition.tasks[job.name], 0)]
        # A member that has left the files keeps its row while a run still holds it.
        members = dict(job.definition.tasks)
        for each in at_work:
            if each.job is not job.definition and each.job.kind == "group":
                members |= {name: each.job.tasks[name] for name in each.tasks if name not in members}
        rows = (self._task_row(task, place) for place, task in enumerate(members.values(), 1))
        return [self._group_row(), *rows]

    def some_rows(self, stale: set[str], before: dict[str, Row]) -> list[Row]:
        job = self.job.definition
        if job.kind == "task" or self.job.removed or not stale <= job.tasks.keys():
            return self.all_rows()
        tasks = (job.tasks[name] for name in sorted(stale))
        return [
            self._group_row(),
            *(self._task_row(task, before[task.full_name].member_place) for task in tasks),
        ]

    def _group_row(self) -> Row:
        job, run = self.job.definition, self.run
        row = self._blank(job.name, job.id, 0, None)._replace(kind="group", total=len(job.tasks))
        if run is None:
            return row
        row = self._with_run(row, run)._replace(
            marks=(run.note or "",),
            done=sum(run.tally[state] for state in FINISHED),
            total=len(run.tasks) or row.total,
        )
        if run.phase is Phase.WORKING and not run.reason:
            row = row._replace(reason=_trouble_so_far(self.board, run))
        return self._marked(row, None)

    def _task_row(self, definition: Task, place: int) -> Row:
        row = self._blank(definition.full_name, definition.tid, place, definition if place else None)
        if task := self._shown_task(definition.name):
            attempt = task.attempt
            row = row._replace(
                state=task.state,
                reason=task.reason,
                run_id=task.id,
                run_date=task.run.run_date,
                started_at=task.started_at,
                finished_at=task.finished_at,
                attempt=attempt.number if attempt else 0,
                attempt_key=attempt.key if attempt else None,
                exit_code=attempt.exit_code if attempt else None,
                frozen=row.frozen or bool(task.frozen),
                ignored=task.ignored,
                marks=(task.note or "", _ALONE if task.run.origin is Origin.ALONE else ""),
            )
        elif self.run and not self.run.tasks:
            row = self._with_run(row, self.run)
        else:
            return row
        return self._marked(row, definition if place else None)

    def _shown_task(self, name: str) -> TaskRun | None:
        run = self.job.alone.get(name) or self.run
        return run.tasks.get(name) if run else None

    def still_shows(self, alone: Run) -> bool:
        """A member that ran alone gives its row back to the group's run, unless that would hide a failure."""
        (lone,) = alone.tasks.values()
        task = self.run.tasks.get(lone.name) if self.run else None
        if lone.state not in FINISHED:
            return lone.is_busy or task is None or task.id < lone.id
        if task is None:
            return lone.state in BAD or alone.run_date >= self.today
        return lone.state in BAD and task.id < lone.id and (task.ready_at or 0) <= alone.opened_at

    def _with_run(self, row: Row, run: Run) -> Row:
        return row._replace(
            state=run.state,
            reason=run.reason,
            run_id=run.id,
            run_date=run.run_date,
            started_at=run.started_at,
            finished_at=run.finished_at,
            frozen=row.frozen or (run.state is State.FREEZE and self._holds_every_member(run)),
        )

    def _holds_every_member(self, run: Run) -> bool:
        return all(task.frozen for task in run.tasks.values() if task.state not in FINISHED)

    def _blank(self, name: str, known_id: str | None, place: int, member: Task | None) -> Row:
        """A row with no run to show."""
        job = self.job
        task = member or (job.definition.tasks[name] if job.definition.kind == "task" else None)
        frozen, disabled = self._why_frozen(name), self._why_disabled(member)
        unfrozen = job.flags_of(name).unfrozen or job.flags_of(job.name).unfrozen
        if disabled:
            state, reason = State.PASSIVE, disabled
        elif frozen:
            state, reason = State.FREEZE, frozen
        elif unfrozen:
            state, reason = State.UNFREEZE, unfrozen
        else:
            state, reason = State.IDLE, "" if member else self._why_idle()
        return Row(
            name=name,
            job=job.name,
            kind="task",
            place=job.place,
            member_place=place,
            id=known_id,
            state=state,
            reason=reason,
            marks=self._standing_marks(name, member),
            next_at=None if member else job.next_run_at,
            frozen=bool(frozen),
            disabled=bool(disabled),
            held=on_target(name) in self.board.holds,
            section=member.section if member else None,
            host=task.run_on_host if task else None,
            team=(task or job.definition).team,
            instance=(task or job.definition).instance,
            record=self.board.records.get(name, TrackRecord()),
        )

    def _marked(self, row: Row, member: Task | None) -> Row:
        """Adds the flags that a result leaves no room for."""
        frozen = self._why_frozen(row.name) if row.state is not State.FREEZE else None
        disabled = self._why_disabled(member) if row.state is not State.PASSIVE else None
        ignored = "ignored: counts as a success" if row.ignored else None
        marks = (frozen, disabled, ignored, *row.marks, *self._standing_marks(row.name, member))
        return row._replace(marks=tuple(dict.fromkeys(mark for mark in marks if mark and mark != row.reason)))

    def _standing_marks(self, name: str, member: Task | None) -> tuple[str, ...]:
        coming = (day for day in sorted(self.job.flags_of(name).frozen) if day > self.today)
        lapse = [self.job.lapse] if self.job.lapse and member is None else []
        if member is None and self.run and self.run.late:
            lapse.insert(0, f"late: it was to finish by {self.run.job.must_finish_by:%H:%M}")
        hold = self.board.holds.get(on_target(name))
        return (*lapse, *([hold.reason] if hold else []), *(f"frozen on {day}" for day in coming))

    def _why_frozen(self, name: str) -> str | None:
        job = self.job
        return job.flags_of(name).frozen.get(self.today) or job.flags_of(job.name).frozen.get(self.today)

    def _why_disabled(self, member: Task | None) -> str | None:
        return (member and self.job.why_disabled(member)) or self.job.why_disabled()

    def _why_idle(self) -> str:
        job = self.job.definition
        if job.schedule:
            return ""
        return f"runs after {some(names(job.dependency))}" if job.dependency else "runs when forced"


def _trouble_so_far(board: Board, run: Run) -> str:
    """A group that is still running must not hide a failure, even when it is folded."""
    counts = {state.name: run.tally[state] for state in (State.FAILED, State.REJECTED, State.TERMINATED)}
    counts["unreachable"] = sum(task.run is run for task in board.unheard)
    return ", ".join(f"{count} {word.lower()}" for word, count in counts.items() if count)
