"""What an event is aimed at, and the run that it acts on."""

from dataclasses import dataclass, replace
from datetime import date

from easytask_tui.definitions.names import UnknownName
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Event, Refused, Verb
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Phase, Run, TaskRun
from easytask_tui.engine.rules import lifecycle, members


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    job: JobState
    member: str | None  # None for a group or a single task
    today: date
    run: Run | None
    run_date: date | None  # if the event named one

    def existing_run(self) -> Run:
        if self.run and (self.member is None or self.member in self.run.job.tasks):
            return self.run
        if self.run or self.run_date:
            day = self.run.run_date if self.run else self.run_date
            raise Refused(f"{self.name} is in no run of {day}")
        last = self.job.latest
        hint = f"; name an earlier one by its run date, such as {last.run_date:%Y%m%d}" if last else ""
        raise Refused(f"{self.name} has no run that is open, bad or today's{hint}")

    def forget_runs_alone(self) -> None:
        """The operator has turned to the group's run, so that is what the rows should show."""
        for run in self.runs_alone():
            if not run.busy:
                del self.job.alone[next(iter(run.tasks))]

    def tasks_in(self, run: Run | None) -> list[TaskRun]:
        if run is None:
            return []
        if self.member is None:
            return list(run.tasks.values())
        return [run.tasks[self.member]] if self.member in run.tasks else []

    def runs_alone(self) -> list[Run]:
        return [run for name, run in self.job.alone.items() if self.member in (None, name)]

    def accept(self, reason: str, run: Run | None = None, offer: Verb | None = None) -> Answer:
        return Answer(
            accepted=True, reason=reason, target=self.name, run_id=run.id if run else None, offer=offer
        )


def resolved(board: Board, event: Event) -> Event:
    """The event with the full name of its target."""
    try:
        return replace(event, target=event.target and board.names.resolve(event.target))
    except UnknownName as unknown:
        raise Refused(str(unknown)) from None


def find(board: Board, event: Event) -> Target:
    if event.target is None:
        raise Refused(f"{event.verb} needs a target: the name or id of a task or a group")
    name = event.target
    job_name, _, member = name.partition("/")
    job = board.jobs[job_name]
    today = job.definition.days.date_of(board.now)
    if event.run_date:
        run = job.run_on(event.run_date)
    else:
        run = job.current
        if run and not (run.needs_attention or run.busy or run.run_date >= today):
            run = None
    return Target(name, job, member or None, today, run, event.run_date)


def refuse_if_another_is_at_work(target: Target, run: Run | None) -> None:
    working = target.job.working
    if working and working is not run:
        raise Refused(
            f"the run of {working.run_date} of {target.job.name} is at work; "
            "let it finish, or terminate it, before you touch another"
        )


def fill_in(board: Board, run: Run) -> None:
    """Gives task runs to a skipped trigger or a queued backfill, so that an operator can work on it."""
    if run.tasks:
        return
    lifecycle.populate(board, run, run.reason)
    if run.phase is Phase.CLOSED:
        for task in run.tasks.values():
            members.finish(board, task, run.state, run.reason, provisional=run.provisional)
        run.admitted = run.admitted or run.is_record


def reopen(board: Board, run: Run) -> None:
    """Makes a run follow its members again after an operator's change to one of them."""
    run.terminated = None
    if run.admitted and run.phase is Phase.CLOSED:
        run.outranks_triggers, run.forced = True, False
        board.job_of(run).lapse = None
        lifecycle.begin(board, run)
    board.changes.runs[run.id] = run
