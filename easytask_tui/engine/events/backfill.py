"""BACKFILL: a run for each trigger of some past run dates, and for those of today that have none."""

from collections.abc import Iterator
from datetime import date
from itertools import islice, product, takewhile

from easytask_tui.engine.events.target import Target, by, run_name
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Undone
from easytask_tui.engine.model.events import Answer, Backfill, Refused, Remedy, Verb
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.runs import HELD, Origin, Run
from easytask_tui.engine.rules import before_loading, runs, triggers, upstreams, work
from easytask_tui.engine.rules.by_time import AtTime, SoFar
from easytask_tui.engine.rules.pairing import choose, pair
from easytask_tui.schedule.days import ONE_DAY
from easytask_tui.schedule.triggers import Firing


def backfill(board: Board, event: Backfill, target: Target) -> Answer:
    first, last = _dates(event, target)
    jobs = upstreams.with_downstream(board, target.job) if event.downstream else [target.job]
    due = {job: _triggers(board, job, first, last) for job in jobs if not job.why_disabled()}
    if sum(map(len, due.values())) > triggers.MOST_QUEUED:
        raise Refused(
            f"that is past the limit of {triggers.MOST_QUEUED:,} runs; backfill fewer dates at a time"
        )
    wanted = {job: [each for each in due[job] if not triggers.excluded(job, each)] for job in due}
    if not wanted[target.job]:
        nor = ", and that has passed without a run" if last == target.today else ""
        nor = ", and that it is not about to catch up with" if triggers.is_behind(board, target.job) else nor
        raise Refused(f"{target.name} has no trigger from {first} to {last} that its calendars allow{nor}")
    for job in wanted:
        if busy := next(
            (
                run
                for run in job.open_runs()
                if first <= run.run_date <= min(last, board.today(job) - ONE_DAY)
            ),
            None,
        ):
            raise Refused(f"the {run_name(busy)} of {job.name} is still open; let it end, or terminate it")

    queued = []
    repairs = {
        (job, firing) for job, firings in wanted.items() for firing in firings if _repairs(board, job, firing)
    }
    for job, firings in wanted.items():
        for firing in firings:
            queued.append(run := runs.new_run_for_trigger(board, job, Origin.BACKFILL, *firing))
            run.opens_followers = event.downstream or (job, firing) in repairs
            runs.open_run(board, run, by(event, Action.BACKFILLED), with_members=False)
    told = f"queued {counted(len(wanted[target.job]), 'run')}, from {first} to {last}"
    if left_out := len(due[target.job]) - len(wanted[target.job]):
        told += f"; its calendars exclude {left_out} more"
    if followers := [job.name for job in wanted if job is not target.job]:
        told += f"; {some(followers)} will follow"
    dates = sorted({run.run_date for run in queued})
    following = [job for job in wanted if job.is_follower]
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
    return target.accept(told, next(reversed(target.job.waiting)), offer)


def _repairs(board: Board, job: JobState, firing: Firing) -> bool:
    """Then its followers are owed a run, as after any other repair."""
    link = choose(board, job.name, AtTime(firing.at, firing.at, firing.at))
    return (link.seen.needs_repair or link.state in HELD) and not before_loading.has_no_record(link)


def _lacking(
    board: Board, queued: list[Run], followers: list[JobState], dates: list[date]
) -> dict[str, set[date]]:
    """The upstream jobs that have failed or have no run, with the dates."""

    def links() -> Iterator[tuple[str, Link]]:
        for run in queued:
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
    if job.definition.on_file:
        raise Refused(f"{job.name} runs once for each file; force it with --file PATH")
    if job.removed or job.definition.schedule is None:
        raise Refused(
            f"{job.name} has no schedule; force it for a date, or backfill its upstream with downstream"
        )
    if disabled := job.why_disabled():
        raise Refused(f"{job.name} is {describe(disabled)}")
    if event.first is None or event.last is None or event.first > event.last:
        raise Refused("BACKFILL needs the dates `from` and `to`, in that order")
    if event.last > target.today:
        raise Refused(f"{event.last} has not come yet; only triggers that have passed can be backfilled")
    return event.first, event.last


def _triggers(board: Board, job: JobState, first: date, last: date) -> list[Firing]:
    # A window that crosses midnight has the run date of its start, so dates decide, not instants.
    firings = triggers.firings(job, job.definition.days.start_of(first) - 1)
    in_range = (
        each for each in takewhile(lambda each: each.run_date <= last, firings) if each.run_date >= first
    )
    today = board.today(job)
    passed = takewhile(lambda each: each.at <= min(board.now, job.cursor), in_range)
    wanted = (each for each in passed if each.run_date < today or not _has_a_run(board, job, each))
    return list(islice(wanted, triggers.MOST_QUEUED + 1))


def _has_a_run(board: Board, job: JobState, firing: Firing) -> bool:
    run = work.run_for_trigger(board, job.name, firing.at)
    return run is not None and not run.is_record and run.undone is not Undone.DROPPED
