"""A run's date or time in a placeholder, with offsets: `${E:DD.MM.YYYY -1mo +2bd}`, `${E:YYYYMMDDHH -1h}`."""

import re
from calendar import monthrange
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from easytask_tui.schedule.business_days import BusinessDays

_PART = re.compile("YYYY|YY|MM|DD|HH|SS")
_OFFSET = re.compile(r" +([-+])([0-9]{1,4})(d|bd|w|mo|y|h|m)")
_DATE = re.compile(
    rf"E:((?:{_PART.pattern})(?:[-_./:T ]?(?:{_PART.pattern})){{0,5}})((?:{_OFFSET.pattern}){{0,4}})"
)
_CODES = {"YYYY": "%Y", "YY": "%y", "MM": "%m", "DD": "%d", "HH": "%H", "SS": "%S"}
_MINUTES_IN = {"h": 60, "m": 1}
_MAX_OFFSET = {"d": 3660, "bd": 2620, "w": 530, "mo": 120, "y": 10}  # about ten years
FORM = (
    "Join YYYY or YY, MM and DD, as in ${E:YYYY-MM-DD}. An offset of up to ten years comes after a space, "
    "as in ${E:YYYYMMDD -1d}; its unit is d, bd (business days), w, mo or y. "
    "With HH it is the scheduled time, and only then takes h and m too, as in ${E:YYYYMMDDHH -1h} or ${E:HH:MM -10m}."
)


class Offset(NamedTuple):
    back: bool
    amount: int
    unit: str

    def from_moment(self, moment: datetime, business_days: BusinessDays) -> datetime:
        """Hours and minutes are real time. The other units keep the time on the clock."""
        signed = -self.amount if self.back else self.amount
        if self.unit in _MINUTES_IN:
            moved = moment.astimezone(UTC) + timedelta(minutes=signed * _MINUTES_IN[self.unit])
            return moved.astimezone(moment.tzinfo)
        return datetime.combine(self._from_day(moment.date(), signed, business_days), moment.timetz())

    def _from_day(self, day: date, signed: int, business_days: BusinessDays) -> date:
        if self.unit == "bd":
            return business_days.counted_from(day, self.amount, back=self.back)
        if self.unit in ("d", "w"):
            return day + timedelta(signed * (7 if self.unit == "w" else 1))
        year, month = divmod(day.year * 12 + day.month - 1 + signed * (12 if self.unit == "y" else 1), 12)
        return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


class DateForm(NamedTuple):
    layout: str  # for `strftime`
    offsets: tuple[Offset, ...]

    @property
    def has_time(self) -> bool:
        return "%H" in self.layout

    def text_for(self, run_date: date, scheduled: datetime, business_days: BusinessDays) -> str:
        moment = scheduled if self.has_time else datetime.combine(run_date, time())
        for offset in self.offsets:
            moment = offset.from_moment(moment, business_days)
        return format(moment, self.layout)


@lru_cache(maxsize=1024)
def date_form(placeholder: str) -> DateForm | None:
    if not (match := _DATE.fullmatch(placeholder)):
        return None
    # MM is the minutes if it comes next after HH.
    layout = re.sub("(%H.?)%m", r"\1%M", _PART.sub(lambda part: _CODES[part[0]], match[1]))
    offsets = (Offset(sign == "-", int(amount), unit) for sign, amount, unit in _OFFSET.findall(match[2]))
    form, codes = DateForm(layout, tuple(offsets)), re.findall("%(.)", layout.replace("%y", "%Y"))
    is_only_for_times = re.search("[T ]|%S", layout) or any(each.unit in _MINUTES_IN for each in form.offsets)
    is_too_far = any(each.amount > _MAX_OFFSET.get(each.unit, each.amount) for each in form.offsets)
    has_a_repeat = len(set(codes)) < len(codes)
    return None if has_a_repeat or is_too_far or (is_only_for_times and not form.has_time) else form
