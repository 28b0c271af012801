"""`ordinal_day`: one day of each week, month, quarter or year."""

from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from easytask_tui.schedule.business_days import BusinessDays

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
ANY_DAY, BUSINESS_DAY = "day", "business day"
PLACES = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"),
    *("eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth"),
    *("eighteenth", "nineteenth", "twentieth"),
)
LONGEST = {"week": 7, "month": 31, "quarter": 92, "year": 366}  # each period, in days
_MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True, slots=True)
class OrdinalDay:
    place: int  # 1 is the first, and -1 the last
    kind: str  # one of WEEKDAYS, ANY_DAY or BUSINESS_DAY
    period: str  # a key of LONGEST

    def most(self, business_days_a_week: int = 7) -> int:
        """How many days of its kind a period can have."""
        weeks, rest = divmod(LONGEST[self.period], 7)
        a_week = {ANY_DAY: 7, BUSINESS_DAY: business_days_a_week}.get(self.kind, 1)
        return weeks * a_week + min(rest, a_week)

    def falls_on(self, day: date, business_days: BusinessDays) -> bool:
        first_weekday = business_days.first_weekday if self.kind == BUSINESS_DAY else 0
        days = _days_of_kind(self.kind, *_period_of(day, self.period, first_weekday), business_days)
        index = self.place - 1 if self.place > 0 else self.place
        return abs(self.place) <= len(days) and days[index] == day

    def describe(self) -> str:
        if self.place > 0:
            place = _nth(self.place)
        elif self.place == -1:
            place = "last"
        else:
            place = f"{_nth(-self.place)} last"
        kind = self.kind.title() if self.kind in WEEKDAYS else self.kind
        return f"the {place} {kind} of every {self.period}"


def _period_of(day: date, period: str, first_weekday: int) -> tuple[date, int]:
    """Its first day, and its length."""
    if period == "week":
        return day - timedelta((day.weekday() - first_weekday) % 7), 7
    first = day.month - (day.month - 1) % _MONTHS[period]
    length = sum(monthrange(day.year, month)[1] for month in range(first, first + _MONTHS[period]))
    return date(day.year, first, 1), length


@lru_cache(maxsize=1024)
def _days_of_kind(kind: str, first: date, length: int, business_days: BusinessDays) -> tuple[date, ...]:
    days = (first + timedelta(number) for number in range(length))
    if kind == BUSINESS_DAY:
        return tuple(day for day in days if day in business_days)
    return tuple(day for day in days if kind in (ANY_DAY, WEEKDAYS[day.weekday()]))


def _nth(number: int) -> str:
    if number <= 5:
        return PLACES[number - 1]
    if 11 <= number % 100 <= 13:
        return f"{number}th"
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
