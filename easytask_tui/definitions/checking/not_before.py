"""Warns of a `not_before` that has always passed by the time its group triggers."""

from collections.abc import Iterator, Mapping
from datetime import date, time
from functools import lru_cache

from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.definitions.catalogue import Catalogue, Job
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.graph import upstream_first
from easytask_tui.definitions.checking.schedules import START_OF_2025
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY
from easytask_tui.schedule.triggers import Schedule

# A day's first trigger can move: with `every`, from day to day, and against another zone, with the season.
_DAYS_SAMPLED = 8
_STARTS_OF_SAMPLES: list[Instant] = [START_OF_2025 + days * DAY for days in (0, 70, 181)]


def not_before_warnings(catalogue: Catalogue, drafts: Mapping[str, Draft]) -> Iterator[FileProblem]:
    timed = [job for job in catalogue.jobs.values() if any(task.not_before for task in job.tasks.values())]
    schedules = _opening_schedules(catalogue) if timed else {}
    for job in timed:
        group = drafts[job.name]
        given = {
            draft: draft.values["not_before"]
            for draft in (group.defaults, *group.members)
            if draft and draft.values.get("not_before")
        }
        useless = {clock for clock in set(given.values()) if not _can_delay(job, clock, schedules[job.name])}
        for draft in (draft for draft, clock in given.items() if clock in useless):
            trigger = "its group's first trigger" if job.schedule else "the trigger that opens its group"
            fault = f'the "not_before" of {draft.title} has no effect: it is never later than {trigger}'
            remedy = 'Give a later time, or remove it. If the next day is meant, set "day_starts" after it.'
            yield draft.problem("not_before", fault, remedy, "warning")


def _opening_schedules(catalogue: Catalogue) -> dict[str, set[Schedule | None]]:
    """For each job, the schedules that its runs can come from. None stands for a run started by hand."""
    openers = {name: list(job.needed) if job.is_follower else [] for name, job in catalogue.jobs.items()}
    by_job: dict[str, set[Schedule | None]] = {}
    for name in upstream_first(openers):
        inherited = {schedule for opener in openers[name] for schedule in by_job[opener]}
        by_job[name] = inherited or {catalogue.jobs[name].schedule}
    return by_job


def _can_delay(job: Job, not_before: time, schedules: set[Schedule | None]) -> bool:
    return any(
        schedule is None
        or any(
            job.earliest_start(day, not_before, schedule) > schedule.first_on(day)
            for day in _sample(schedule)
        )
        for schedule in schedules
    )


@lru_cache(maxsize=4096)
def _sample(schedule: Schedule) -> list[date]:
    dates = []
    for moment in _STARTS_OF_SAMPLES:
        for _ in range(_DAYS_SAMPLED):
            if firing := schedule.next_after(moment):
                dates.append(firing.run_date)
                moment = schedule.days.end_of(firing.run_date) - 1
    return dates
