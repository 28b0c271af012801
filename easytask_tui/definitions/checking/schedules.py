"""Checks a job's schedule fields against each other, and makes its `Schedule`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from zoneinfo import ZoneInfo

from easytask_tui.config.validation.problems import FileProblem
from easytask_tui.definitions.calendars.lookup import Calendars
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.watchers import WATCHING_KEYS
from easytask_tui.schedule.business_days import BusinessDays
from easytask_tui.schedule.days import Days
from easytask_tui.schedule.ordinals import BUSINESS_DAY
from easytask_tui.schedule.run_days import ALL_DAYS, EVERY_DAY, MONDAY_TO_FRIDAY, RunDays, show_weekdays
from easytask_tui.schedule.series import DAY
from easytask_tui.schedule.triggers import Schedule, Trigger, Window, parts_of

TRIGGER_KEYS = ("trigger_times", "run_frequency", "cron", "every")
_DAY_KEYS = ("run_calendar", "ordinal_day", "day_of_week", "run_day_of_week")
_EVENT_KEYS = ("after", *WATCHING_KEYS)  # triggers that are not times
_CHOOSE_DAYS = 'Choose days that exist and that "day_of_week" allows. To pause it, set "active": false.'
# Schedules are checked from this fixed moment, so that loading needs no clock.
START_OF_2025 = 1_735_689_600


def schedule_problems(job: Draft, usual: Days) -> Iterator[FileProblem]:
    keys = [key for key in job.written if key in (*TRIGGER_KEYS, *_EVENT_KEYS)]
    run_days = run_days_of(job, None)
    if job.values.get("run_day_of_week") and not run_days.weekdays <= MONDAY_TO_FRIDAY:
        fault = f'{job.title} runs on {show_weekdays(run_days.weekdays)}, as its "day_of_week" says'
        remedy = 'Remove "run_day_of_week", which by itself means Monday to Friday.'
        yield job.problem("run_day_of_week", fault, remedy, "warning")
    conflicts = [*_trigger_conflicts(job, keys), *day_problems(job)]
    yield from conflicts
    if conflicts:
        return
    if schedule := schedule_of(job, days_of(job, usual), calendars=None):
        if not all(_ever_fires(replace(schedule, trigger=each)) for each in parts_of(schedule.trigger)):
            yield job.problem(keys[0], f"{job.title} has a schedule that never fires", _CHOOSE_DAYS)
        elif isinstance(window := schedule.trigger, Window) and not window.length and window.step < DAY:
            fault = f'{job.title} runs once a day: its "run_frequency" ends when it starts'
            yield job.problem(
                keys[0], fault, 'For the whole day, start at "00:00" and end at "23:59".', "warning"
            )
    elif not job.values.keys().isdisjoint(("dependency", *_EVENT_KEYS)):
        return  # its days limit the run dates on which it follows other jobs
    elif _limits_its_days(job, run_days) and not job.faulty:
        key = next(key for key in _DAY_KEYS if key in job.values)
        remedy = 'Add "trigger_times", "run_frequency", "cron" or "every".'
        yield job.problem(key, f'{job.title} has no trigger, so "{key}" has no effect', remedy, "warning")


def _limits_its_days(job: Draft, run_days: RunDays) -> bool:
    """`run_days` was made without calendars, so it may not show the fields that need them."""
    return run_days != ALL_DAYS or "run_calendar" in job.values or "ordinal_day" in job.values


def _trigger_conflicts(job: Draft, keys: list[str]) -> Iterator[FileProblem]:
    if len(keys) > 1:
        given = " and ".join(f'"{key}"' for key in keys)
        yield job.problem(
            keys[1], f"{job.title} has {given}", "A schedule has one trigger. Keep one of them."
        )
    elif job.role == "group" and {"after", "dependency"} <= job.written.keys():
        remedy = 'Join the two with "and", in "after".'
        yield job.problem("after", f'{job.title} has "after" and "dependency"', remedy)


def day_problems(draft: Draft) -> Iterator[FileProblem]:
    if {"ordinal_day", "day_of_week"} <= draft.written.keys():
        fault = f'{draft.title} has "ordinal_day" and "day_of_week"'
        yield draft.problem("ordinal_day", fault, "Each chooses the days. Keep one of them.")
    elif draft.values.get("day_of_week") == frozenset():
        fault = f'{draft.title} never fires: its "day_of_week" has no day'
        yield draft.problem("day_of_week", fault, 'To pause it, "active": false is clearer.', "warning")


def days_of(job: Draft, usual: Days) -> Days:
    zone = ZoneInfo(job.values["timezone"]) if "timezone" in job.values else usual.zone
    return Days(zone, job.values.get("day_starts", usual.starts))


def run_days_of(draft: Draft, calendars: Calendars | None) -> RunDays:
    """With `calendars` None, no calendar limits the days."""
    if draft.values.keys().isdisjoint(("run_day_of_week", "day_of_week", "ordinal_day", "run_calendar")):
        return ALL_DAYS
    usual = MONDAY_TO_FRIDAY if draft.values.get("run_day_of_week") else EVERY_DAY
    run_days = RunDays(draft.values.get("day_of_week", usual), draft.values.get("ordinal_day", ()))
    if has_business_day_ordinal(draft):
        if calendars:
            run_days = replace(run_days, business_days=business_days_of(draft, calendars))
        else:
            run_days = replace(run_days, ordinals=())  # any day of the week may be one
    if calendars and "run_calendar" in draft.values:
        run_days = replace(run_days, listed=calendars.all_of(draft.values["run_calendar"]))
    return ALL_DAYS if run_days == ALL_DAYS else run_days


def has_business_day_ordinal(draft: Draft) -> bool:
    return any(each.kind == BUSINESS_DAY for each in draft.values.get("ordinal_day", ()))


def business_days_of(draft: Draft, calendars: Calendars) -> BusinessDays:
    of_its_group = draft.group.values if draft.group else {}
    names = (*of_its_group.get("calendar", ()), *(draft.value_or_default("calendar") or ()))
    weekend = draft.value_or_default("weekend")
    if weekend is None:
        weekend = of_its_group.get("weekend", calendars.weekend)
    return BusinessDays(calendars.all_of(names), weekend)


def schedule_of(job: Draft, days: Days, calendars: Calendars | None) -> Schedule | None:
    trigger = next((job.values[key] for key in TRIGGER_KEYS if key in job.values), None)
    return None if trigger is None else _shared_schedule(trigger, days, run_days_of(job, calendars))


@lru_cache(maxsize=4096)
def _shared_schedule(trigger: Trigger, days: Days, run_days: RunDays) -> Schedule:
    return Schedule(trigger, days, run_days)


@lru_cache(maxsize=4096)
def _ever_fires(schedule: Schedule) -> bool:
    return schedule.next_after(START_OF_2025) is not None
