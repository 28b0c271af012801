"""BACKFILL: a run for each trigger of some past run dates."""

from datetime import date
from itertools import islice, takewhile

from easytask_tui.engine.events.target import Target
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Event, Refused
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin
from easytask_tui.engine.rules import history, lifecycle, triggering
from easytask_tui.schedule.triggers import Firing

MOST_RUNS = 10_000


def backfill(board: Board, event: Event, target: Target) -> Answer:
    first, last = _dates(event, target)
    jobs = history.with_downstream(board, target.job) if event.downstream else [target.job]
    due = {job: _triggers(job, first, last) for job in jobs if not job.why_disabled()}
    if sum(map(len, due.values())) > MOST_RUNS:
        raise Refused(f"that is past the limit of {MOST_RUNS:,} runs; backfill fewer dates at a time")
    wanted = {job: [each for each in due[job] if not triggering.excluded(job, each)] for job in due}
    if not wanted[target.job]:
        raise Refused(f"{target.name} has no trigger from {first} to {last} that its calendars allow")
    for job in wanted:
        if busy := next((run for run in job.open_runs() if first <= run.run_date <= last), None):
            raise Refused(
                f"the run of {busy.run_date} of {job.name} is still open; let it end, or terminate it"
            )

    for job, firings in wanted.items():
        for firing in firings:
            run = lifecycle.new_run(board, job, Origin.BACKFILL, firing.at, firing.run_date)
            run.outranks_triggers, run.quiet = True, not event.downstream
            lifecycle.open_run(board, run, event.signed("backfilled"))
    told = f"queued {counted(len(wanted[target.job]), 'run')}, from {first} to {last}"
    if left_out := len(due[target.job]) - len(wanted[target.job]):
        told += f"; its calendars exclude {left_out} more"
    if followers := [job.name for job in wanted if job is not target.job]:
        told += f"; {some(followers)} will follow"
    return target.accept(told, target.job.waiting[-1])


def _dates(event: Event, target: Target) -> tuple[date, date]:
    job = target.job
    if target.member:
        raise Refused(f"only a group or a single task has triggers; backfill {job.name}")
    if job.removed or job.definition.schedule is None:
        raise Refused(
            f"{job.name} has no schedule; force it for a date, or backfill its upstream with downstream"
        )
    if disabled := job.why_disabled():
        raise Refused(f"{job.name} is {disabled}")
    if event.first is None or event.last is None or event.first > event.last:
        raise Refused("BACKFILL needs the dates `from` and `to`, in that order")
    if event.last >= target.today:
        raise Refused(f"{event.last} is not over yet; only past run dates can be backfilled")
    return event.first, event.last


def _triggers(job: JobState, first: date, last: date) -> list[Firing]:
    # A window that crosses midnight has the run date of its start, so dates decide, not instants.
    firings = triggering.firings(job, job.definition.days.start_of(first) - 1)
    in_range = (
        each for each in takewhile(lambda each: each.run_date <= last, firings) if each.run_date >= first
    )
    return list(islice(in_range, MOST_RUNS + 1))
