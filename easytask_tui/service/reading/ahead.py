"""What is expected: of one open run, and of the time to come."""

from collections.abc import Mapping
from datetime import date
from itertools import islice
from typing import NamedTuple

from easytask_tui.engine.simulate.outlook import Streak, look_ahead, play_out
from easytask_tui.engine.simulate.simulation import Simulation
from easytask_tui.engine.simulate.timetable import TimetableLine, lines_to_come
from easytask_tui.schedule.days import Instant
from easytask_tui.service import engine_copy
from easytask_tui.service.loading import catalogue_in_the_files
from easytask_tui.service.reading.read import GiveUp, Local
from easytask_tui.service.reading.summaries import RunSummary, in_brief, in_full
from easytask_tui.store.reader import Reader

_MEMBERS_LISTED = 50


def _from_now(reader: Reader, now: Instant, around: list[str] | None) -> Simulation:
    engine = engine_copy.copy_of_engine(reader, now, around)
    return Simulation(engine, engine_copy.as_usual(reader, engine.jobs))


def estimate(reader: Reader, job: str, run_id: int, now: Instant) -> RunSummary | None:
    """An open run as it would end, or as it would still be in a week. None if that cannot be told."""
    ended = play_out(_from_now(reader, now, [job]), job, run_id)
    return in_full(ended) if ended else None


class Coming(NamedTuple):
    """Runs of one job that come close together and end alike. Most are of one run."""

    runs: list[RunSummary]  # only the first has members
    at_risk: bool  # they would not have succeeded by their deadline
    waits: str  # why the first would not start at once
    is_open: bool  # it is in the store already
    goes_on: bool  # there were too many to follow further
    is_todays: bool  # by its job's own day
    untimed: int  # tasks of the first that are to run, and have no usual time

    @property
    def first(self) -> RunSummary:
        return self.runs[0]

    @property
    def job(self) -> str:
        return self.first.full_name

    @property
    def at(self) -> Instant:
        return self.first.scheduled_at


class NextTrigger(NamedTuple):
    """Of a job that has none within a forecast."""

    at: Instant
    job: str
    run_date: date


class Forecast(NamedTuple):
    since: Instant
    until: Instant  # earlier than was asked for, if there was too much
    coming: list[Coming]
    beyond: list[NextTrigger]


def forecast(
    reader: Reader, now: Instant, until: Instant, around: str | None, *, give_up: GiveUp = lambda _: False
) -> Forecast:
    simulation = _from_now(reader, now, [around] if around else None)
    found = look_ahead(simulation, until, give_up=give_up)
    coming = [_coming(streak, found.since, simulation.assumptions.durations) for streak in found.streaks]
    return Forecast(found.since, found.until, coming, [NextTrigger(*each[:3]) for each in found.beyond])


def _coming(streak: Streak, now: Instant, usual: Mapping[str, float]) -> Coming:
    first, *others = streak.runs
    to_run = (task for task in first.tasks.values() if (task.finished_at or 0) >= now and task.attempt)
    return Coming(
        runs=[in_brief(first, islice(first.tasks.values(), _MEMBERS_LISTED)), *map(in_brief, others)],
        at_risk=streak.at_risk,
        waits=streak.waits,
        is_open=streak.is_open,
        goes_on=streak.goes_on,
        is_todays=first.run_date == first.job.days.date_of(now),
        untimed=sum(task.full_name not in usual for task in to_run),
    )


class Upcoming(NamedTuple):
    lines: list[TimetableLine]
    is_cut_short: bool


def upcoming(
    local: Local,
    now: Instant,
    until: Instant,
    limit: int,
    *,
    is_running: bool,
    give_up: GiveUp = lambda _: False,
) -> Upcoming:
    """From the running scheduler's state. With none, from the store and the files, as at a start."""
    simulation = _from_now(local, now, None) if is_running else _as_at_a_start(local, now)
    found = look_ahead(simulation, until, limit, give_up)
    lines = lines_to_come(found)
    return Upcoming(lines[:limit], found.until < until or len(lines) > limit)


def _as_at_a_start(local: Local, now: Instant) -> Simulation:
    catalogue, settings = catalogue_in_the_files(local.workspace)
    policy, assumptions = engine_copy.policy_of(settings), engine_copy.as_usual(local)
    if not local.workspace.has_a_store:
        return Simulation.of_files(catalogue, policy, now, assumptions)
    engine = engine_copy.copy_of_engine(local, now)
    engine.policy = policy
    engine.load(catalogue, now)
    return Simulation(engine, assumptions)
