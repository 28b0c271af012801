"""Finds a calendar that lists most working days. It is more likely a list of working days than of holidays."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from easytask_tui.schedule.calendars import Calendar
from easytask_tui.schedule.days import Weekdays

WEEKS = 6  # so that a break of three weeks may be listed day by day
_LONG_RANGE = timedelta(days=6)
_WHOLE_DAY = timedelta(hours=23, minutes=59)


class Crowd(NamedTuple):
    first: date
    last: date


def first_crowd(days: Iterable[date], weekend: Weekdays) -> Crowd | None:
    """The first stretch of `WEEKS` weeks in which these are more than half of the working days."""
    working = sorted({day for day in days if day.weekday() not in weekend})
    half = WEEKS * (7 - len(weekend)) // 2
    for first, last in zip(working, working[half:], strict=False):
        if last - first < timedelta(weeks=WEEKS):
            return Crowd(first, last)
    return None


def days_listed_one_by_one(calendar: Calendar) -> list[date]:
    """A range counts as its first day. What is inside a range of a week or more does not count."""
    ranges = Calendar(
        "", None, tuple(each for each in calendar.holidays if each.end - each.start >= _LONG_RANGE)
    )
    starts = [each.start for each in calendar.holidays]
    starts += (each.start.date() for each in calendar.blackouts if each.end - each.start >= _WHOLE_DAY)
    return [day for day in starts if ranges.holiday_on(day) is None]
