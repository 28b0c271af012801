"""BACKFILL: a run for each trigger of some past run dates, and for those of today that have none."""

from datetime import date
from itertools import islice, takewhile

from easytask_tui.engine.events.target import Target, by, run_name
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, Undone
from easytask_tui.engine.model.events import Answer, Event, Refused
from easytask_tui.engine.model.history import Search
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin
from easytask_tui.engine.rules import runs, triggers, upstreams
from easytask_tui.schedule.days import ONE_DAY
from easytask_tui.schedule.triggers import Firing


def backfill(board: Board, event: Event, target: Target) -> Answer:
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

    for job, firings in wanted.items():
        for firing in firings:
            run = runs.new_run(board, job, Origin.BACKFILL, *firing)
            run.sets_off_others = event.downstream
            runs.open_run(board, run, by(event, Action.BACKFILLED), with_members=False)
    told = f"queued {counted(len(wanted[target.job]), 'run')}, from {first} to {last}"
    if left_out := len(due[target.job]) - len(wanted[target.job]):
        told += f"; its calendars exclude {left_out} more"
    if followers := [job.name for job in wanted if job is not target.job]:
        told += f"; {some(followers)} will follow"
    return target.accept(told, next(reversed(target.job.waiting)))


def _dates(event: Event, target: Target) -> tuple[date, date]:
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
    passed = takewhile(lambda each: each.run_date < today or each.at <= min(board.now, job.cursor), in_range)
    wanted = (each for each in passed if each.run_date < today or not _has_a_run(board, job, each))
    return list(islice(wanted, triggers.MOST_QUEUED + 1))


def _has_a_run(board: Board, job: JobState, firing: Firing) -> bool:
    run = board.history.last(Search(job.name, due=(firing.at, firing.at)))
    return run is not None and not run.is_record and run.undone is not Undone.DROPPED
