"""`ordinal_day`: one day of each month."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date

from easytask_tui.schedule.calendars import Calendar

PLACES = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "last": -1}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
ANY_DAY, BUSINESS_DAY = "day", "business day"


@dataclass(frozen=True, slots=True)
class OrdinalDay:
    place: str  # a key of PLACES
    kind: str  # one of WEEKDAYS, ANY_DAY or BUSINESS_DAY
    calendars: tuple[Calendar, ...] = ()  # whose holidays are not business days

    def falls_on(self, day: date) -> bool:
        if not self._counts(day):
            return False
        index, length = PLACES[self.place], monthrange(day.year, day.month)[1]
        passed = range(day.day + 1, length + 1) if index < 0 else range(1, day.day)
        return sum(self._counts(day.replace(day=number)) for number in passed) == max(index, 0)

    def _counts(self, day: date) -> bool:
        if self.kind == BUSINESS_DAY:
            return day.weekday() < 5 and all(each.holiday_on(day) is None for each in self.calendars)
        return self.kind in (ANY_DAY, WEEKDAYS[day.weekday()])

    def describe(self) -> str:
        return f"the {self.place} {self.kind.title() if self.kind in WEEKDAYS else self.kind} of every month"
