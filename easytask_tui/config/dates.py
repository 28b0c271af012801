"""The run date in a placeholder, in any order of its parts and with offsets: `${E:DD.MM.YYYY -1mo +2bd}`."""

import re
from calendar import monthrange
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from easytask_tui.schedule.business_days import BusinessDays

_PART = re.compile("YYYY|YY|MM|DD")
_OFFSET = re.compile(r" +([-+])([0-9]{1,4})(d|bd|w|mo|y)")
_DATE = re.compile(
    rf"E:((?:{_PART.pattern})(?:[-_./:]?(?:{_PART.pattern})){{0,2}})((?:{_OFFSET.pattern}){{0,4}})"
)
_MAX_OFFSET = {"d": 3660, "bd": 2620, "w": 530, "mo": 120, "y": 10}  # about ten years
FORM = (
    "Join YYYY or YY, MM and DD, as in ${E:YYYY-MM-DD}. An offset of up to ten years comes after a space, "
    "as in ${E:YYYYMMDD -1d}; its unit is d, bd (business days), w, mo or y. The time is ${E:HH:MM}."
)


class Offset(NamedTuple):
    back: bool
    amount: int
    unit: str

    def from_day(self, day: date, business_days: BusinessDays) -> date:
        signed = -self.amount if self.back else self.amount
        if self.unit == "bd":
            return business_days.counted_from(day, self.amount, back=self.back)
        if self.unit in ("d", "w"):
            return day + timedelta(signed * (7 if self.unit == "w" else 1))
        year, month = divmod(day.year * 12 + day.month - 1 + signed * (12 if self.unit == "y" else 1), 12)
        return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


class DateForm(NamedTuple):
    layout: str
    offsets: tuple[Offset, ...]

    def text_for(self, day: date, business_days: BusinessDays) -> str:
        for offset in self.offsets:
            day = offset.from_day(day, business_days)
        parts = {"YYYY": day.year, "YY": day.year % 100, "MM": day.month, "DD": day.day}
        return _PART.sub(lambda part: str(parts[part[0]]).zfill(len(part[0])), self.layout)


@lru_cache(maxsize=1024)
def date_form(placeholder: str) -> DateForm | None:
    if not (match := _DATE.fullmatch(placeholder)):
        return None
    units = [part[0] for part in _PART.findall(match[1])]
    offsets = tuple(
        Offset(sign == "-", int(amount), unit) for sign, amount, unit in _OFFSET.findall(match[2])
    )
    is_valid = len(set(units)) == len(units) and all(
        each.amount <= _MAX_OFFSET[each.unit] for each in offsets
    )
    return DateForm(match[1], offsets) if is_valid else None
