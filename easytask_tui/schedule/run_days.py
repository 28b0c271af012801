"""The run dates that a job or a member is due on: `day_of_week`, `ordinal_day` and `run_calendar` together."""

import re
from collections.abc import Container
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from easytask_tui.schedule.business_days import BusinessDays
from easytask_tui.schedule.calendars import Calendar
from easytask_tui.schedule.days import Weekdays
from easytask_tui.schedule.ordinals import WEEKDAYS, OrdinalDay

EVERY_DAY: Weekdays = frozenset(range(7))
MONDAY_TO_FRIDAY: Weekdays = frozenset(range(5))
_DAY_NAMES = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


@dataclass(frozen=True, slots=True)
class RunDays:
    weekdays: Weekdays = EVERY_DAY
    ordinals: tuple[OrdinalDay, ...] = ()  # any of them
    business_days: BusinessDays = BusinessDays()  # noqa: RUF009 - it is frozen
    listed: tuple[Calendar, ...] | None = None  # any of them; empty if they have all gone

    def __contains__(self, day: date) -> bool:
        return (
            day.weekday() in self.weekdays
            and (self.listed is None or any(each.lists(day) for each in self.listed))
            and (not self.ordinals or any(each.falls_on(day, self.business_days) for each in self.ordinals))
        )

    @property
    def is_weekly(self) -> bool:
        return not self.ordinals and self.listed is None

    @property
    def bounds(self) -> tuple[date, date]:
        """The first and the last date that it may have."""
        if self.listed is None:
            return date.min, date.max
        firsts, lasts = zip((date.max, date.min), *(each.bounds for each in self.listed), strict=True)
        return min(firsts), max(lasts)

    def describe(self) -> str:
        """Empty for every day."""
        names = " or ".join(each.name for each in self.listed or ()) or "a calendar that has gone"
        limits = (
            "" if self.weekdays == EVERY_DAY else show_weekdays(self.weekdays),
            " and ".join(each.describe() for each in self.ordinals),
            "" if self.listed is None else f"the dates of {names}",
        )
        return ", and only ".join(f"on {limit}" for limit in limits if limit)


ALL_DAYS = RunDays()


def mask_of(weekdays: Container[int]) -> str:
    """As `day_of_week` is written."""
    return "".join("1" if day in weekdays else "0" for day in range(7))


def weekdays_named(text: str) -> Weekdays | None:
    """From `mon-fri` or `sat, sun`. A range may run past Sunday. None if a word is not a day."""
    days: set[int] = set()
    for part in re.sub(r"\s*(-|\bto\b)\s*", "-", text.lower()).replace(",", " ").split():
        ends = [_day_named(word) for word in part.split("-")]
        if len(ends) > 2 or ends[0] is None or ends[-1] is None:
            return None
        days.update((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
    return frozenset(days)


def _day_named(word: str) -> int | None:
    return next((day for day, name in enumerate(WEEKDAYS) if len(word) > 1 and name.startswith(word)), None)


def show_weekdays(weekdays: Weekdays) -> str:
    parts: list[str] = []
    for chosen, days in groupby(range(7), weekdays.__contains__):
        if chosen:
            names = [_DAY_NAMES[day] for day in days]
            parts += [f"{names[0]} to {names[-1]}"] if len(names) > 2 else names
    return ", ".join(parts) or "no day"
