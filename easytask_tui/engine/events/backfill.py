"""BACKFILL: a run for each trigger of some past run dates, and for those of today that have none."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from itertools import islice, product, takewhile

from easytask_tui.definitions.states import State
from easytask_tui.engine.events import repeat_options
from easytask_tui.engine.events.batching import batch_of, dates_of
from easytask_tui.engine.events.force_file import how_to_name_one
from easytask_tui.engine.events.target import Target, by, run_name
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.explain.wording import assignments, describe
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Undone
from easytask_tui.engine.model.events import Answer, Backfill, Refused, Remedy, Verb
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import NOT_DUE, Link
from easytask_tui.engine.model.parameters import checked
from easytask_tui.engine.model.runs import HELD, Origin, Run
from easytask_tui.engine.rules import before_loading, runs, staleness, teams, triggers, upstreams, work
from easytask_tui.engine.rules.by_time import AtTime, SoFar
from easytask_tui.engine.rules.link_views import link_to
from easytask_tui.engine.rules.pairing import choose, pair
from easytask_tui.schedule.days import ONE_DAY
from easytask_tui.schedule.triggers import Firing


def backfill(board: Board, event: Backfill, target: Target) -> Answer:
    first, last = _dates(event, target)
    batch = batch_of(board, event, 0)
    values = _custom_values(event, target.job)
    jobs = upstreams.with_downstream(board, target.job) if event.downstream else [target.job]
    jobs = [job for job in jobs if job.name not in event.excepted]
    cause = by(event, Action.BACKFILLED)
    of_others = [
        job
        for job in jobs
        if not (job.is_follower or teams.are_within_reach(cause, teams.of_job(job.definition)))
    ]
    parts = [
        _Part(board, job, values, first, last) for job in jobs if not (job.why_disabled() or job in of_others)
    ]
    # With other values, only the jobs that take any of them have other work to do.
    own, *others = [part for part in parts if part.params or part.job.is_follower or not values]
    if sum(len(part.due) for part in (own, *others)) > triggers.MOST_QUEUED:
        raise Refused(
            f"that is past the limit of {triggers.MOST_QUEUED:,} runs; backfill fewer dates at a time"
        )
    if not own.allowed:
        nor = ""
        if triggers.is_behind(board, target.job):
            nor = ", and that it is not about to catch up with"
        elif last == target.today:
            nor = ", and that has passed without a run"
        raise Refused(f"{target.name} has no trigger from {first} to {last} that its calendars allow{nor}")
    if not event.missing:
        for part in (own, *others):
            part.refuse_if_open()
    wanted = {part: part.missing() if event.missing else part.allowed for part in (own, *others)}
    already = _about_successes(own, are_left_out=event.missing)
    if not any(wanted.values()):
        return target.accept(f"nothing is missing from {first} to {last}{already}")

    repairs = {(part, each) for part in wanted for each in wanted[part] if part.is_a_repair(each)}
    queued = []
    for part, firings in wanted.items():
        its_batch = replace(batch, total=len(firings), ignores_upstream=event.ignore_upstream and part is own)
        for firing in firings:
            queued.append(run := part.new_run(firing))
            run.batch, run.opens_followers = its_batch, event.downstream or (part, firing) in repairs
    repeat_options.refuse(board, event, (run for run in queued if run.job.name == target.job.name))
    for run in queued:
        runs.open_run(board, run, cause, with_members=False)

    told = f"queued {counted(len(wanted[own]), 'run')}, from {first} to {last}"
    told += f", with {assignments(values, board.policy.not_secret)}" if values else ""
    told += (f", {event.parallel:,} at once" if event.parallel else "") + already
    if left_out := len(own.due) - len(own.allowed):
        told += f"; its calendars exclude {left_out} more"
    if others:
        told += f"; {some([part.job.name for part in others])} will follow"
    if of_others:
        told += f"; {some([job.name for job in of_others])} is left out, as it is another team's work"
        _tell_other_teams(board, queued, of_others)
    dates = sorted({run.run_date for run in queued})
    following = [part.job for part in others if part.job.is_follower and not values]
    for job, day in product(following, dates):
        if job.definition.runs_on(day):
            before_loading.record_for_follower(board, job, SoFar(day))
    lacking, offer = _lacking(board, queued, following, dates), None
    if lacking:
        name, days = next(iter(lacking.items()))
        names = some([f"{each} ({counted(len(its_days), 'date')})" for each, its_days in lacking.items()])
        told += f"; there is no good run of {names}, so what needs that is BLOCKED, or does not open, until there is"
        if board.jobs[name].definition.schedule:
            span: dict[str, str | int | bool] = {"from": f"{min(days):%Y%m%d}", "to": f"{max(days):%Y%m%d}"}
            offer = Remedy(Verb.BACKFILL, name, f"backfill {name} too", span)
    return target.accept(told, next(reversed(target.job.waiting), queued[-1]), offer)


def _tell_other_teams(board: Board, queued: list[Run], jobs: list[JobState]) -> None:
    staleness.refresh(board)
    for user in dict.fromkeys(each for run in queued for each in staleness.runs_using(board, run)):
        if board.job_of(user) in jobs and board.history.counts(user):
            teams.leave_stale(board, user)


def _custom_values(event: Backfill, job: JobState) -> dict[str, str]:
    """Those that are given, if they make other work than its triggers do."""
    params = checked(job.definition, event.params, {})
    return {} if params == job.definition.default_params else {name: params[name] for name in event.params}


def _about_successes(part: "_Part", *, are_left_out: bool) -> str:
    done = {each for each in part.allowed if part.has_succeeded(each)}
    dates = {each.run_date for each in done} - {each.run_date for each in part.allowed if each not in done}
    in_all = f" ({counted(len(done), 'trigger')} in all)" if len(done) != len(dates) else ""
    fate = "left out" if are_left_out else "included"
    return f"; {counted(len(dates), 'date')} had already succeeded{in_all}: {fate}" if done else ""


def _lacking(
    board: Board, queued: list[Run], followers: list[JobState], dates: list[date]
) -> dict[str, set[date]]:
    """The upstream jobs that have failed or have no run, with the dates."""

    def links() -> Iterator[tuple[str, Link]]:
        for run in (run for run in queued if not run.ignores_upstream):
            yield from ((name, pair(board, run, name)) for name in run.job.upstreams)
        for job, day in product(followers, dates):
            needed = job.definition.needed if job.definition.runs_on(day) else ()
            yield from ((name, choose(board, name, SoFar(day))) for name in needed)

    found: dict[str, set[date]] = {}
    for name, link in links():
        if link.seen.needs_repair and link.run_date:
            found.setdefault(link.via or name, set()).add(link.run_date)
    return found


def _dates(event: Backfill, target: Target) -> tuple[date, date]:
    job = target.job
    if target.member:
        raise Refused(f"only a group or a single task has triggers; backfill {job.name}")
    if job.definition.watcher:
        raise Refused(f"{how_to_name_one(job.definition)} to force-run")
    if job.removed or job.definition.schedule is None:
        raise Refused(
            f"{job.name} has no schedule; force it for a date, or backfill its upstream with downstream"
        )
    if disabled := job.why_disabled():
        raise Refused(f"{job.name} is {describe(disabled)}")
    first, last = dates_of(event)
    if last > target.today:
        raise Refused(f"{last} has not come yet; only triggers that have passed can be backfilled")
    return first, last


class _Part:
    """One job's triggers in a backfill."""

    def __init__(
        self, board: Board, job: JobState, values: Mapping[str, str], first: date, last: date
    ) -> None:
        self._board, self.job, self._first, self._last = board, job, first, last
        given = {name: value for name, value in values.items() if name in job.definition.params}
        self.params = job.definition.default_params | given if given else {}  # only if they are custom
        self.due = self._triggers()
        self.allowed = [each for each in self.due if not triggers.excluded(job, each)]

    def _triggers(self) -> list[Firing]:
        board, job = self._board, self.job
        # A window that crosses midnight has the run date of its start, so dates decide, not instants.
        firings = triggers.firings(job, job.definition.days.start_of(self._first) - 1)
        until_the_last = takewhile(lambda each: each.run_date <= self._last, firings)
        passed = takewhile(lambda each: each.at <= min(board.now, job.cursor), until_the_last)
        in_range, today = (each for each in passed if each.run_date >= self._first), board.today(job)
        wanted = (each for each in in_range if each.run_date < today or not self._has_a_run(each))
        return list(islice(wanted, triggers.MOST_QUEUED + 1))

    def _run_for(self, firing: Firing) -> Run | None:
        if not self.params:
            return work.run_for_trigger(self._board, self.job.name, firing.at)
        found = self._board.history.find(
            RunSearch(self.job.name, due=(firing.at, firing.at)), newest_first=True
        )
        return next(filter(self._has_its_values, found), None)

    def _has_its_values(self, run: Run) -> bool:
        if run.caller:
            return False
        if self.params:
            return run.has_custom_params and run.params == self.params
        return not run.has_custom_params

    def _has_a_run(self, firing: Firing) -> bool:
        run = self._run_for(firing)
        return run is not None and not run.is_record and run.undone is not Undone.DROPPED

    def _link(self, firing: Firing) -> Link:
        if self.params:
            return link_to(run) if (run := self._run_for(firing)) else NOT_DUE
        return choose(self._board, self.job.name, AtTime(firing.at, firing.at, firing.at))

    def has_succeeded(self, firing: Firing) -> bool:
        """Without custom values, also if a mark or an overlapping run has done its work."""
        return self._link(firing).state is State.SUCCESS

    def missing(self) -> list[Firing]:
        unsuccessful = (each for each in self.allowed if not self.has_succeeded(each))
        return [each for each in unsuccessful if not ((run := self._run_for(each)) and run.is_open)]

    def is_a_repair(self, firing: Firing) -> bool:
        """Then its followers are owed a run, as after any other repair."""
        link = self._link(firing)
        return (link.seen.needs_repair or link.state in HELD) and not before_loading.has_no_record(link)

    def refuse_if_open(self) -> None:
        last = min(self._last, self._board.today(self.job) - ONE_DAY)
        for run in self.job.open_runs():
            if self._first <= run.run_date <= last and self._has_its_values(run):
                raise Refused(
                    f"the {run_name(run)} of {self.job.name} is still open; let it end, or terminate it"
                )

    def new_run(self, firing: Firing) -> Run:
        if not self.params:
            return runs.new_run_for_trigger(self._board, self.job, Origin.BACKFILL, *firing)
        earlier, run = self._run_for(firing), runs.new_run(self._board, self.job, Origin.BACKFILL, *firing)
        run.params, run.has_custom_params, run.work = dict(self.params), True, (earlier or run).work
        return run
