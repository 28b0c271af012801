"""Checks a job's schedule fields against each other, and makes its `Schedule`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from zoneinfo import ZoneInfo

from easytask_tui.config.validation.problems import Problem
from easytask_tui.definitions.checking.drafts import Draft
from easytask_tui.schedule.calendars import Calendar
from easytask_tui.schedule.days import Days
from easytask_tui.schedule.ordinals import BUSINESS_DAY, OrdinalDay
from easytask_tui.schedule.series import DAY
from easytask_tui.schedule.triggers import EVERY_DAY, MONDAY_TO_FRIDAY, Schedule, Trigger, Weekdays, Window

_TRIGGER_KEYS = ("trigger_times", "run_frequency", "cron", "every")
_CHOOSE_DAYS = 'Choose days that exist and that "day_of_week" allows. To pause it, set "active": false.'
# Schedules are checked from this fixed moment, so that loading needs no clock.
START_OF_2025 = 1_735_689_600


def schedule_problems(job: Draft, usual: Days) -> Iterator[Problem]:
    keys = [key for key in job.written if key in _TRIGGER_KEYS]
    mask = job.values.get("day_of_week")
    if len(keys) > 1:
        given = " and ".join(f'"{key}"' for key in keys)
        yield job.problem(
            keys[1], f"{job.title} has {given}", "A schedule has one trigger. Keep one of them."
        )
    elif job.values.get("run_day_of_week") and mask and not mask <= MONDAY_TO_FRIDAY:
        fault = f'{job.title} is ambiguous: "run_day_of_week" means Monday to Friday, but "day_of_week" has'
        yield job.problem("run_day_of_week", f"{fault} weekend days", "Remove one of the two.")
    elif "ordinal_day" in job.values and mask is not None:
        fault = f'{job.title} has "ordinal_day" and "day_of_week"'
        yield job.problem("ordinal_day", fault, "Each chooses the days. Keep one of them.")
    elif schedule := schedule_of(job, days_of(job, usual), calendars=()):
        if not _ever_fires(schedule):
            key = keys[0] if schedule.weekdays else "day_of_week"
            yield job.problem(key, f"{job.title} has a schedule that never fires", _CHOOSE_DAYS)
        elif isinstance(window := schedule.trigger, Window) and not window.length and window.step < DAY:
            fault = f'{job.title} runs once a day: its "run_frequency" ends when it starts'
            yield job.problem(
                keys[0], fault, 'For the whole day, start at "00:00" and end at "23:59".', "warning"
            )
    elif "dependency" in job.values:
        if not weekdays_of(job):
            yield job.problem("day_of_week", f"{job.title} has no day on which it runs", _CHOOSE_DAYS)
    elif (weekdays_of(job) != EVERY_DAY or "ordinal_day" in job.values) and not job.faulty:
        key = next(key for key in ("ordinal_day", "day_of_week", "run_day_of_week") if key in job.values)
        remedy = 'Add "trigger_times", "run_frequency", "cron" or "every".'
        yield job.problem(key, f'{job.title} has no trigger, so "{key}" has no effect', remedy, "warning")


def days_of(job: Draft, usual: Days) -> Days:
    zone = ZoneInfo(job.values["timezone"]) if "timezone" in job.values else usual.zone
    return Days(zone, job.values.get("day_starts", usual.starts))


def weekdays_of(job: Draft) -> Weekdays:
    usual = MONDAY_TO_FRIDAY if job.values.get("run_day_of_week") else EVERY_DAY
    weekdays: Weekdays = job.values.get("day_of_week", usual)
    return weekdays


def ordinal_day_of(job: Draft, calendars: tuple[Calendar, ...]) -> OrdinalDay | None:
    ordinal: OrdinalDay | None = job.values.get("ordinal_day")
    return replace(ordinal, calendars=calendars) if ordinal and ordinal.kind == BUSINESS_DAY else ordinal


def schedule_of(job: Draft, days: Days, calendars: tuple[Calendar, ...]) -> Schedule | None:
    trigger = next((job.values[key] for key in _TRIGGER_KEYS if key in job.values), None)
    if trigger is None:
        return None
    return _shared_schedule(trigger, days, weekdays_of(job), ordinal_day_of(job, calendars))


@lru_cache(maxsize=4096)
def _shared_schedule(
    trigger: Trigger, days: Days, weekdays: Weekdays, ordinal: OrdinalDay | None
) -> Schedule:
    return Schedule(trigger, days, weekdays, ordinal)


@lru_cache(maxsize=4096)
def _ever_fires(schedule: Schedule) -> bool:
    return bool(schedule.weekdays) and schedule.next_after(START_OF_2025) is not None
