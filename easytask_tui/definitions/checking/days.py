"""Warns of run days that never come, and of run days that `day_starts` moves."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from functools import lru_cache
from math import inf

from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.schedule.run_days import ALL_DAYS, RunDays
from easytask_tui.schedule.triggers import Schedule

_FIRST_SAMPLED = date(2025, 1, 1)
_DAYS_SAMPLED = 28 * 366  # after which weekdays and leap years repeat


def day_warnings(catalogue: Catalogue, drafts: Mapping[str, Draft]) -> Iterator[FileProblem]:
    for job in catalogue.jobs.values():
        group = drafts[job.name]
        limited = [
            (group, job.run_days),
            *((each, job.tasks[each.values["name"]].run_days) for each in group.members),
        ]
        for draft, run_days in limited:
            # What a job's own fields rule out, whatever its calendars list, is an error already.
            if run_days is ALL_DAYS or (draft is group and run_days.is_weekly):
                continue
            key = next(key for key in ("run_calendar", "ordinal_day", "day_of_week") if key in draft.values)
            day = _first_due(run_days, job.run_days, job.schedule)
            if day is None:
                remedy = f"It is due only {run_days.describe()}. Choose days on which {group.title} can run."
                yield draft.problem(key, f"{draft.title} is never due", remedy, "warning")
            elif run_days.ordinals and job.schedule:
                yield from _moved(draft, job.schedule, day)


def _moved(draft: Draft, schedule: Schedule, day: date) -> Iterator[FileProblem]:
    first = schedule.days.local(schedule.first_on(day))
    if first.date() > day:
        fault = (
            f'{draft.title} runs the morning after its "ordinal_day", since "day_starts" is '
            f"{schedule.days.starts:%H:%M}: the run of {day} is at {first:%H:%M} on {first:%Y-%m-%d}"
        )
        remedy = f'To run on the day itself, give the job a "day_starts" of "{first:%H:%M}" or earlier.'
        yield draft.problem("ordinal_day", fault, remedy, "warning")


@lru_cache(maxsize=4096)
def _first_due(own: RunDays, of_job: RunDays, schedule: Schedule | None) -> date | None:
    first, last = own.bounds
    first = _FIRST_SAMPLED if first == date.min else first
    for number in range(min(_DAYS_SAMPLED, (last - first).days + 1)):
        day = first + timedelta(number)
        if day in own and day in of_job and (schedule is None or schedule.last_on(day, inf)):
            return day
    return None
