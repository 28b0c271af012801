"""Dates and times as people and spreadsheets spell them. What could be read two ways is refused."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, tzinfo
from typing import NamedTuple

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import quoted
from easytask_tui.schedule.ordinals import WEEKDAYS

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH_NUMBERS = {name[:length]: number for number, name in enumerate(_MONTHS, 1) for length in (3, 4, 9)}
_MONTH = f"(?P<month>{'|'.join(_MONTH_NUMBERS)})\\.?"
_DAY = "(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\\.)?"
_GAP = "(?:, ?|[-/. ])"
_FORMS = (
    f"(?P<year>[0-9]{{4}}){_GAP}(?P<month>[0-9]{{1,2}}){_GAP}(?P<day>[0-9]{{1,2}})",
    "(?P<year>[0-9]{4})(?P<month>[0-9]{2})(?P<day>[0-9]{2})",
    "(?P<year>[0-9]{4})年(?P<month>[0-9]{1,2})月(?P<day>[0-9]{1,2})日",
    "(?P<either>[0-9]{1,2})[-/.] ?(?P<other>[0-9]{1,2})[-/.] ?(?P<year>[0-9]{4}|[0-9]{2})",
    f"{_DAY}(?: of |{_GAP})?{_MONTH}{_GAP}?(?P<year>[0-9]{{4}}|[0-9]{{2}})",
    f"{_MONTH}{_GAP}{_DAY}{_GAP}(?P<year>[0-9]{{4}})",
    f"(?P<year>[0-9]{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}",
)
_CLOCK = (
    r"(?P<hour>[0-9]{1,2})(?=:| ?[ap])(?::(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2})(?:[.,][0-9]+)?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?P<offset>z|utc|gmt|[-+][0-9]{2}(?::?[0-9]{2})?))?"
)
_WEEKDAY = r"(?:(?P<weekday>mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? )?"
_DATES = [re.compile(rf"{_WEEKDAY}{form}(?:(?:t|,? (?:at )?){_CLOCK})?") for form in _FORMS]
_EITHER_WAY = next(form for form in _DATES if "either" in form.groupindex)
_TIME = re.compile(_CLOCK)
_SERIAL = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")
_YEARS = range(1900, 3000)
DATE_FORM = "Write the year first, as in 2027-04-03, or 2027-04-03 22:00 with a time."


class WrittenTime(NamedTuple):
    since_midnight: timedelta  # 24:00 is a whole day
    offset: tzinfo | None


class WrittenMoment(NamedTuple):
    """A date, a time of day, or both."""

    day: date | None
    clock: WrittenTime | None

    def on(self, day: date) -> datetime:
        since_midnight, offset = self.clock or (timedelta(), None)
        return datetime.combine(self.day or day, time(), offset) + since_midnight


def is_date(text: str) -> bool:
    """Whether the text looks like a date. The date need not exist."""
    return any(form.fullmatch(text.lower()) for form in _DATES)


def is_time(text: str) -> bool:
    return _TIME.fullmatch(text.lower()) is not None


def is_serial(text: str) -> bool:
    """The count of days that a spreadsheet keeps for a date. Which day it counts from is not saved."""
    return _SERIAL.fullmatch(text) is not None


def is_day_first(cells: Iterable[str]) -> bool | None:
    """The order in dates such as 25/12/2027, which have only one reading. None if absent or mixed."""
    found = (_EITHER_WAY.fullmatch(cell.lower()) for cell in cells)
    pairs = [(int(each["either"]), int(each["other"])) for each in found if each and len(each["year"]) == 4]
    orders = {first > second for first, second in pairs if min(first, second) <= 12 < max(first, second)}
    return orders.pop() if len(orders) == 1 else None


def moment(text: str, day_first: bool | None) -> WrittenMoment:
    match = next(filter(None, (form.fullmatch(text.lower()) for form in (*_DATES, _TIME))), None)
    if not match and is_serial(text):
        remedy = "Format the column as a date, such as 2027-04-03, and save it again."
        raise BadValue(f"{quoted(text)} is a spreadsheet's serial number, not a date", remedy)
    if not match:
        raise BadValue(f"{quoted(text)} is not a date", DATE_FORM)
    parts = {key: part for key, part in match.groupdict().items() if part}
    try:
        found = WrittenMoment(
            _day(text, parts, day_first) if "year" in parts else None,
            _clock(parts) if "hour" in parts else None,
        )
    except BadValue:
        raise
    except ValueError:
        raise BadValue(f"{quoted(text)} is not a date or time that exists", DATE_FORM) from None
    if found.day and not (weekday := WEEKDAYS[found.day.weekday()]).startswith(parts.get("weekday", "")):
        fault = f"{quoted(text)} has the wrong weekday: {found.day} is a {weekday.title()}"
        raise BadValue(fault, "Correct the date or the weekday.")
    return found


def _day(text: str, parts: dict[str, str], day_first: bool | None) -> date:
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    if year not in _YEARS:
        raise BadValue(f"{quoted(text)} is outside the years {_YEARS[0]} to {_YEARS[-1]}", DATE_FORM)
    if "month" in parts:
        return date(year, _MONTH_NUMBERS.get(parts["month"]) or int(parts["month"]), int(parts["day"]))
    if len(parts["year"]) == 2:
        raise BadValue(f"{quoted(text)} is ambiguous: its year could be at either end", DATE_FORM)
    first, second = int(parts["either"]), int(parts["other"])
    if day_first is not None:
        return date(year, second, first) if day_first else date(year, first, second)
    low, high = sorted((first, second))
    if 0 < low < high <= 12:
        readings = f"{high} {_MONTHS[low - 1].title()} or {low} {_MONTHS[high - 1].title()}"
        raise BadValue(f"{quoted(text)} is ambiguous: it could be {readings}", DATE_FORM)
    return date(year, low, high)


def _clock(parts: dict[str, str]) -> WrittenTime:
    hour, minute, second = (int(parts.get(key, 0)) for key in ("hour", "minute", "second"))
    if "half" in parts and hour <= 12:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    if (hour, minute, second) != (24, 0, 0):
        time(hour, minute, second)  # raises if there is no such time
    offset = re.sub("[a-z]+", "Z", parts.get("offset", ""))
    return WrittenTime(
        timedelta(hours=hour, minutes=minute, seconds=second), time.fromisoformat(f"00{offset}").tzinfo
    )
