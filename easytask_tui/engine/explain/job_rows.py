"""What the rows of one job show."""

from collections.abc import Mapping
from datetime import date
from math import inf

from easytask_tui.definitions.catalogue import Job, Task
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.explain import files, marks, results
from easytask_tui.engine.explain.marks import Mark
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.explain.results import RowResult
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause
from easytask_tui.engine.model.holds import on_target
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.rows import NO_RECORD, NO_SIGNS, Row
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.engine.rules import limits, triggers, work
from easytask_tui.schedule.days import JUST, Instant

_IDLE = RowResult(State.IDLE, "")


def shown_run(board: Board, job: JobState) -> Run | None:
    """A missed trigger stays on its row, though no event means it unasked."""
    run = job.current
    return run if run and run.origin is Origin.MISSED and run.undone else work.current_run(board, job)


class JobRows:
    """The rows of one job at one moment."""

    def __init__(self, board: Board, job: JobState) -> None:
        self.board, self.job, self.today = board, job, board.today(job)
        self.run = shown_run(board, job)
        self._flags, self._disabled = job.flags_of(job.name), job.why_disabled()
        self._frozen = self._flags.frozen.get(self.today)

    def all_rows(self) -> list[Row]:
        job, run = self.job, self.run
        running = [each for each in (run, *job.alone.values()) if each and each.members.busy]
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
        is_of_an_old_version = run and run.members.busy and run.job.version != definition.version
        needs_extra_rows = bool(
            run and is_of_an_old_version and not run.tasks.keys() <= definition.tasks.keys()
        )
        return (
            needs_extra_rows == (len(before) > len(definition.tasks) + 1)
            and members <= definition.tasks.keys()
        )

    def some_rows(self, members: set[str], before: Mapping[str, Row]) -> list[Row]:
        rows = [self._group_row()]
        for name in sorted(members):
            task = self.job.definition.tasks[name]
            rows.append(self._task_row(task, before[task.full_name].member_place))
        return rows

    def _group_row(self) -> Row:
        job, run = self.job.definition, self.run
        if run is None:
            return self._row(job, 0, None, [])
        return self._row(job, 0, results.of_group(self.board, run), [*marks.of_run(self.board, run)])

    def _task_row(self, task: Task, place: int) -> Row:
        run = self.job.alone.get(task.name) or self.run
        if run and (task_run := run.tasks.get(task.name)):
            return self._row(
                task, place, results.of_task_run(task_run), [*marks.of_task_run(self.board, task_run)]
            )
        if run and not run.tasks:
            return self._row(
                task, place, results.of_run(run), [] if place else [*marks.of_run(self.board, run)]
            )
        return self._row(task, place, None, [])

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

    def _row(self, definition: Job | Task, place: int, result: RowResult | None, found: list[Mark]) -> Row:
        """With no result from a run, the flags give the state. `found` has the marks that the run gives."""
        job, task = self.job, definition if isinstance(definition, Task) else None
        name, member = task.full_name if task else definition.name, task if place else None
        own, frozen, disabled = job.flags_of(name), self._frozen, self._disabled
        frozen_on: tuple[date, ...] = ()
        if member:
            disabled = job.why_disabled(member) or disabled
        if own.frozen:
            frozen = own.frozen.get(self.today) or frozen
            frozen_on = tuple(day for day in sorted(own.frozen) if day > self.today)
        if result is None:
            result = self._without_a_run(disabled, frozen, own.unfrozen or self._flags.unfrozen, member)
        if disabled and result.state is not State.PASSIVE:
            found.insert(0, (None, describe(disabled)))
        if frozen and result.state is not State.FREEZE:
            found.insert(0, (None, describe(frozen)))
        if member is None:
            found += marks.of_job(self.board, job, self.run)
        hold = self.board.holds.get(on_target(name)) if self.board.holds else None
        if hold or frozen_on or own.bypasses:
            found += marks.of_flags(job, own, hold, frozen_on)
        next_start = None if member else self._next_start(task)
        windows = limits.windows_ahead(self.board, job, task) if self.board.holds_set else ()
        for window in windows:
            defers_it = next_start is not None and window.since <= next_start < (window.until or inf)
            if defers_it or window.scope == on_target(name):
                found.append((None, f"to be {window.reason}"))
            next_start = window.until if defers_it else next_start
        # By position, which takes a third of the time that keywords do.
        return Row(
            name,
            job.definition.name,
            "task" if task else "group",
            job.place,
            place,
            task.tid if task else job.definition.id,
            result.state,
            result.reason,
            marks.words_beside(result.reason, found) if found else (),
            result.run_id,
            result.run_date,
            result.started_at,
            result.finished_at,
            result.attempt,
            result.attempt_key,
            result.exit_code,
            result.done,
            result.total if task or self.run else len(job.definition.tasks),
            next_start,
            result.frozen or frozen is not None,
            disabled is not None,
            hold is not None,
            result.ignored,
            member.section if member else None,
            task.run_on_host if task else None,
            definition.team,
            definition.instance,
            self.board.records.get(name, NO_RECORD),
            marks.signs_of(found) if found else NO_SIGNS,
            frozen_on,
            0,  # item_place
            result.waited,
        )

    def _next_start(self, task: Task | None) -> Instant | None:
        """The next trigger at which something will start: not one on a frozen day, nor under a hold."""
        job, at = self.job, self.job.next_run_at
        days, frozen = job.definition.days, self._flags.frozen
        while frozen and at is not None and days.date_of(at) in frozen:
            at = triggers.next_runnable(job, days.end_of(days.date_of(at)) - JUST)
        for hold in limits.holds_on_job(self.board, job, task):
            if at is None or hold.until is None or hold.until > at:
                return None
        return at

    def _without_a_run(
        self, disabled: Cause | None, frozen: Cause | None, unfrozen: Cause | None, member: Task | None
    ) -> RowResult:
        job = self.job.definition
        if disabled:
            return RowResult(State.PASSIVE, describe(disabled))
        if frozen:
            return RowResult(State.FREEZE, describe(frozen))
        if unfrozen:
            return RowResult(State.UNFREEZE, describe(unfrozen))
        if job.watcher and not member:
            return RowResult(State.IDLE, files.watches_for(self.job))
        if member or job.schedule:
            return _IDLE
        return RowResult(
            State.IDLE, f"runs after {some(names(job.dependency))}" if job.dependency else "runs when forced"
        )
