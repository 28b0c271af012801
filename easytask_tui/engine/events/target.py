"""What an event is aimed at. This is the one place where a run is chosen."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from math import nextafter

from easytask_tui.definitions.names import UnknownName, split_item
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.events.repeat_options import names_in
from easytask_tui.engine.explain.phrases import clock, file_name, some, when
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, ByOperator, Cause, Simple, Undone
from easytask_tui.engine.model.events import CURRENT, Answer, Event, Refused, Remedy, Verb, Which
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.runs import RECORDS, Origin, Run, TaskRun
from easytask_tui.engine.rules import parameters, runs, task_runs, triggers, turns, upstreams, windows, work
from easytask_tui.engine.rules.by_time import AtTime, SoFar
from easytask_tui.engine.rules.pairing import choose
from easytask_tui.schedule.days import JUST, ONE_DAY, Instant
from easytask_tui.schedule.triggers import Firing

_FAILED_RUNS_SEARCHED = 20
# These are orders for what is to come, so they never mean last night's good run.
MEAN_TODAY = frozenset({Verb.FREEZE_TASK, Verb.UNFREEZE_TASK, Verb.FORCE_RUN_TASK, Verb.BYPASS_TASK})


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    job: JobState
    member: str | None  # None for a group or a single task
    today: date
    which: Which
    run: Run | None
    trigger: Firing | None = None  # one that was named by its time, and has no run
    item: str | None = None  # of the member

    def of_member(self) -> "Target":
        return replace(self, name=split_item(self.name)[0], item=None)

    @property
    def names_a_run(self) -> bool:
        return self.which.run_id is not None or self.which.at is not None

    @property
    def day(self) -> date:
        named = self.trigger or (self.run if self.names_a_run else None)
        return named.run_date if named else self.which.run_date or self.today

    def means(self, run: Run, params: Mapping[str, str], *, is_usual: bool) -> bool:
        """Whether a force with these values is for the same work as this run. A file's run goes by its file."""
        if run.caller and not self.names_a_run:
            return False
        if is_usual and self.job.definition.opens_by_itself and not self.names_a_run:
            return not (run.file or run.has_custom_params)
        return run.file is None and _has(self.job, run, params)

    def existing_run(self) -> Run:
        if self.run and (self.member is None or self.member in self.run.job.tasks):
            return self.run
        if self.run:
            raise Refused(
                f"{self.name} is not in the {run_name(self.run)}, which opened before it was defined"
            )
        if self.trigger:
            raise Refused(
                f"{self.job.name} has no run of {clock(self.trigger.at, self.job.definition.days.zone)}"
            )
        if self.which.run_date:
            raise Refused(f"{self.name} is in no run of {self.which.run_date}")
        last = self.job.latest
        hint = f"; name an earlier one by its run date, such as {last.run_date:%Y%m%d}" if last else ""
        raise Refused(f"{self.name} has no run that is open, failed or today's{hint}")

    def forget_runs_alone(self, board: Board) -> None:
        """The operator has turned to the group's run, so that is what the rows should show."""
        for name, run in list(self.job.alone.items()):
            if self.member in (None, name) and not run.is_open:
                del self.job.alone[name]
                board.touch_flags(self.job, None if name == self.job.name else name)

    def tasks_in(self, run: Run | None) -> list[TaskRun]:
        if run is None:
            return []
        if self.member is None:
            return list(run.tasks.values())
        return [run.tasks[self.member]] if self.member in run.tasks else []

    def runs_alone(self) -> list[Run]:
        return [run for name, run in self.job.alone.items() if self.member in (None, name)]

    def accept(self, reason: str, run: Run | None = None, offer: Remedy | None = None) -> Answer:
        return Answer(
            accepted=True, reason=reason, target=self.name, run_id=run.id if run else None, offer=offer
        )


def by(event: Event, action: Action, state: State | None = None) -> ByOperator:
    holder = event.rights.person if event.rights.person != event.actor else None
    return ByOperator(action, event.actor, event.note, state, event.rights.teams, holder, *names_in(event))


def run_name(run: Run) -> str:
    local = run.local_time
    return (
        f"run of {when(local)}" if local.date() == run.run_date else f"run of {run.run_date} ({when(local)})"
    )


def resolved(board: Board, event: Event) -> Event:
    """The event with the full name of its target. An id is enough to tell it."""
    if event.target is None and (any_id := event.which.run_id) is not None:
        meant = _by_id(board, any_id)
        named = (task.full_name for task in meant.task_runs() if task.id == any_id or meant.is_of_one_task)
        event = replace(event, target=next(named, meant.job.name))
    # What has left the files can still be named in a run that holds it, and while it has a row.
    name, run = split_item(event.target or "")[0], board.history.get(event.which.run_id)
    if run and name in (run.job.name, *(task.full_name for task in run.job.tasks.values())):
        return event
    if "/" in name and name in board.rows.get(name.partition("/")[0], ()):
        return event
    try:
        return replace(event, target=event.target and board.names.resolve_with_item(event.target))
    except UnknownName as unknown:
        raise Refused(str(unknown)) from None


def find(board: Board, name: str, which: Which, *, means_today: bool = False) -> Target:
    """By id, else by date and time, else the current run."""
    defined_as, item = split_item(name)
    job_name, _, member = defined_as.partition("/")
    job = board.jobs[job_name]
    today, trigger = board.today(job), None
    run: Run | None
    if which.run_id is not None:
        run = _by_id(board, which.run_id)
        if run.job.name != job_name or (run.is_alone and (member or job_name) not in run.tasks):
            owner = next(iter(run.tasks.values())).full_name if run.is_alone else run.job.name
            raise Refused(f"run {which.run_id} is of {owner}, not of {name}")
    elif which.at is not None:
        run, trigger = _by_time(board, job, which.run_date or today, which.at)
    elif which.run_date:
        run = work.run_on(board, job, which.run_date)
    else:
        run = work.current_run(board, job, means_today=means_today)
    if run and run.is_record:  # it may have been run since
        run = board.history.newest_of(run)
    return Target(name, job, member or None, today, which, run, trigger, item)


def _by_id(board: Board, any_id: int) -> Run:
    if (run := board.history.get(any_id)) is None:
        raise Refused(f"there is no run {any_id}; `easytask history` lists them")
    return run


def _by_time(board: Board, job: JobState, day: date, at: time) -> tuple[Run | None, Firing | None]:
    """A time with no seconds also finds what is alone in that minute."""
    days = job.definition.days
    # A run date can reach into the next day, a time can come twice, and a run may be forced on a later day.
    walls = (datetime.combine(each, at, days.zone) for each in (day, day + ONE_DAY))
    instants = {days.at(day, at), *(wall.replace(fold=fold).timestamp() for wall in walls for fold in (0, 1))}
    found: dict[Instant, Run | None] = {}
    for start in instants:
        end = nextafter(start + (1 if at.second else 60), 0)
        for firing in _due_between(board, job, start, end):
            if firing.run_date == day:
                found.setdefault(firing.at, None)
        matches = board.history.find(RunSearch(job.name, dates=(day, day), scheduled=(start, end)))
        if found:  # a trigger is meant, even if only other work has a run at its time
            matches = [run for run in matches if not run.has_custom_params]
        matches = [run for run in matches if not run.caller] or matches
        for run in sorted(matches, key=lambda run: (not run.has_custom_params, run.id)):
            other = found.get(run.scheduled_at)
            if other and other.work != run.work and (other.caller or not other.has_custom_params):
                raise Refused(
                    f"{job.name} has several runs at that time, as {other.id} and {run.id}; give the run's id"
                )
            found[run.scheduled_at] = run
    with_runs = [each for each, its_run in found.items() if its_run]
    meant = [each for each in found if each in instants] or with_runs or list(found)
    if len(meant) == 1:
        return found[meant[0]], None if found[meant[0]] else Firing(meant[0], day)
    shown = at.isoformat("seconds" if at.second else "minutes")
    if not meant:
        raise Refused(f"{job.name} has no run or trigger at {shown} on {day}; name another date with -d")
    choices = [
        clock(each, days.zone) + (f" (run {its_run.id})" if (its_run := found[each]) else "")
        for each in sorted(meant)
    ]
    raise Refused(
        f"{job.name} has several runs at {shown}: {some(choices)}; give the seconds, or the run's id"
    )


def _due_between(board: Board, job: JobState, start: Instant, end: Instant) -> Iterator[Firing]:
    """Its triggers. For a follower, the upstream work that should have opened a run, and never will."""
    yield from triggers.between(board, job, start, end)
    if not job.is_follower:
        return
    for link in windows.unopened(board, job, (start, end)):
        if link.undone and not link.via and link.due_at is not None and link.run_date:
            yield Firing(link.due_at, link.run_date)


def owed_trigger(board: Board, target: Target) -> Firing | None:
    """The trigger that an event means, if that opened nothing: named, recorded, or blocking other groups."""
    job, run = target.job, target.run
    if run:
        return Firing(run.scheduled_at, run.run_date) if run.is_record else None
    if target.trigger:
        return target.trigger if target.trigger.at <= _dealt_with_until(board, job) else None
    day = target.which.run_date or target.today
    link = _last_owed(board, job, day)
    is_undone = link.undone not in (None, Undone.NOT_LOADED) and link.run_id is None
    if is_undone and (link.due_at or 0) <= board.now and job.name in board.dependents:
        return Firing(now_on(board, job, day) if link.due_at is None else link.due_at, link.run_date or day)
    return None


def _last_owed(board: Board, job: JobState, day: date) -> Link:
    """A follower is owed a run for the last upstream work of that date, whether or not it has one."""
    rule = AtTime.of(job.definition, day, now_on(board, job, day)) if job.is_follower else SoFar(day)
    return choose(board, job.name, rule)


def now_on(board: Board, job: JobState, day: date) -> Instant:
    """The moment of that day that is nearest to now."""
    days = job.definition.days
    return min(max(board.now, days.start_of(day)), days.end_of(day) - JUST)


def last_due_on(board: Board, target: Target, day: date) -> Instant:
    """When the work that a force takes the place of was due. With no such work, the present time on that date."""
    last, owed = choose(board, target.job.name, SoFar(day)), _last_owed(board, target.job, day)
    is_later_and_undone = owed.undone and (owed.due_at or 0) >= (last.due_at or 0)
    if owed.run_date == day and (owed.via_run_id or is_later_and_undone):
        last = owed
    if last.due_at is not None and (last.run_id or last.due_at <= board.now):
        return last.due_at
    return now_on(board, target.job, day)


def _dealt_with_until(board: Board, job: JobState) -> Instant:
    """A later trigger is still to get a run of its own."""
    return board.now if job.why_disabled() or job.is_follower else min(board.now, max(job.cursor, job.since))


def run_to_change(board: Board, target: Target, cause: Cause, *, keeps_its_needs: bool = False) -> Run:
    """The run that is meant, with its members. A trigger that opened nothing gets a run, with its own time.

    That is a change, so nothing may be refused after it.
    """
    if (trigger := owed_trigger(board, target)) is None:
        run = target.existing_run()
        if not run.is_open:
            turns.join(board, run, None)
        if not run.tasks:
            runs.populate(board, run, run.cause)
            if not run.is_open:
                for task in run.tasks.values():
                    task_runs.finish(board, task, run.state, run.cause, wait=run.wait)
        return run
    if target.job.removed or (target.member and target.member not in target.job.definition.tasks):
        raise Refused(f"{target.name} is not in the definitions")
    if target.run:
        run = runs.new_run_in_place_of(board, target.run, Origin.MADE_UP, trigger.at)
    else:
        run = runs.new_run_for_trigger(board, target.job, Origin.MADE_UP, *trigger)
    run.file = target.run.file if target.run else None
    run.params = parameters.usual(board, target.job, run.run_date)
    runs.open_run(board, run, cause)
    if target.member:  # the operator has asked for this one alone, so the rest stay as they were
        if not keeps_its_needs:
            upstreams.let_in(board, run)
        for task in run.tasks.values():
            task_runs.finish(board, task, State.SKIPPED, target.run.cause if target.run else Simple.NOT_RUN)
    return run


def about_other_runs(board: Board, target: Target, run: Run | None) -> str:
    """Warns an operator who named no run that an earlier run of the same date is still failed."""
    if run is None or target.names_a_run or run.is_alone:
        return ""
    search = RunSearch(run.job.name, dates=(run.run_date, run.run_date), before=run, states=BAD)
    earlier = board.history.find(search, newest_first=True, limit=_FAILED_RUNS_SEARCHED)
    failed = [each for each in earlier if each.state in BAD and board.history.newest_of(each) is each]
    if not failed:
        return ""
    listed = [f"{when(each.local_time).partition(' ')[2]} (run {each.id})" for each in failed]
    if len(failed) == 1:
        return f"; the earlier run of {listed[0]} is still {failed[0].state.name}"
    more = "at least " if len(earlier) == _FAILED_RUNS_SEARCHED else ""
    return f"; {more}{len(failed)} earlier runs of that date are still failed: {some(listed)}"


def run_to_force(
    board: Board, target: Target, params: Mapping[str, str], path: str | None, *, is_usual: bool
) -> Run | None:
    """The run with these values and this file, which a force of its job starts or takes the place of."""
    if path:
        return _run_with_file(board, target, path, params)
    if target.run is None or target.means(target.run, params, is_usual=is_usual):
        return target.run
    run = last_with(board, target.job, target.day, params)
    return run if run and target.means(run, params, is_usual=is_usual) else None


def last_with(board: Board, job: JobState, day: date, params: Mapping[str, str]) -> Run | None:
    found = board.history.find(RunSearch(job.name, dates=(day, day), without=RECORDS), newest_first=True)
    return next((run for run in found if _has(job, run, params) and not run.caller), None)


def _has(job: JobState, run: Run, params: Mapping[str, str]) -> bool:
    own = job.definition.default_params | run.params
    return all(own.get(name) == value for name, value in params.items())


def _run_with_file(board: Board, target: Target, path: str, params: Mapping[str, str]) -> Run | None:
    """One of another date that ended well is left alone: a name may be used again each day."""
    job, named = target.job, target.run if target.names_a_run else None
    found = board.history.find(RunSearch(job.name, file=path), newest_first=True, limit=100)
    if named and named.file and (named.file.path == path or work.later_delivery(board, named)):
        found.insert(0, named)
    run = next((each for each in found if _has(job, each, params)), None)
    if run and run.is_open and run.started_at is not None:
        raise Refused(f"{job.name} is already running for {file_name(path)}")
    is_meant = run and (run is named or run.needs_attention or run.undone or run.run_date == target.day)
    return run if is_meant else None


def runs_to_stop(target: Target) -> list[Run]:
    if target.which != CURRENT:
        return [target.run] if target.run else []
    alone = [run for run in target.runs_alone() if run.is_open]
    if target.member:
        # With a member running alone, that is what the operator sees and means.
        return alone or ([target.run] if target.run else [])
    queued = [run for run in target.job.waiting if run.origin is Origin.BACKFILL or run.is_one_of_many]
    return list(dict.fromkeys(filter(None, [*alone, *queued, target.run])))
