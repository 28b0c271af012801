"""Business days: Monday to Friday, less the holidays of some calendars."""

from collections.abc import Sequence
from datetime import date

from easytask_tui.schedule.calendars import Calendar
from easytask_tui.schedule.days import ONE_DAY


def is_business_day(day: date, calendars: Sequence[Calendar]) -> bool:
    return day.weekday() < 5 and all(each.holiday_on(day) is None for each in calendars)


def business_days_from(day: date, count: int, calendars: Sequence[Calendar], *, back: bool = False) -> date:
    """The day itself is not counted. A count of 0 gives the day itself or the next business day that way."""
    step = -ONE_DAY if back else ONE_DAY
    while count or not is_business_day(day, calendars):
        day += step
        if count and is_business_day(day, calendars):
            count -= 1
    return day
