"""The schedule fields, as they are written. Each function raises `BadValue`."""

import re
from datetime import time, timedelta

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.values import (
    calendar_names,
    listed,
    one_of,
    positive_duration,
    seconds_of_day,
    shown,
    text,
    time_of_day,
)
from easytask_tui.schedule.cron import BadCron, Cron, parse_cron
from easytask_tui.schedule.days import Weekdays
from easytask_tui.schedule.triggers import AnyOf, Every, Times, Window

_WINDOW = re.compile(r"([0-9:]+) *- *([0-9:]+) *- *([0-9]{1,6})")
_MASK = re.compile("[01]{7}")


def day_of_week(value: object) -> Weekdays:
    if not isinstance(value, str | int) or not _MASK.fullmatch(mask := str(value).strip()):
        remedy = 'Give seven digits, 0 or 1, Monday first: "1111100" is Monday to Friday.'
        raise BadValue(f"is {shown(value)}", remedy)
    return frozenset(day for day, digit in enumerate(mask) if digit == "1")


def run_calendar(value: object) -> tuple[str, ...]:
    if not (names := calendar_names(value)):
        raise BadValue("names no calendar", "Name one, or leave the field out.")
    return names


def trigger_times(value: object) -> Times:
    parts = [part.strip() for item in listed(value) for part in text(item).strip().strip("()").split(",")]
    return Times(tuple(sorted({seconds_of_day(part) for part in [*filter(None, parts)] or parts})))


def run_frequency(value: object) -> Window:
    match = _WINDOW.fullmatch(text(value).strip())
    if not match or int(match[3]) == 0:
        remedy = 'Give a start, an end and the minutes between runs (1 or more), as in "09:00-17:00-30".'
        raise BadValue(f"is {shown(value)}", remedy)
    return Window(seconds_of_day(match[1]), seconds_of_day(match[2]), int(match[3]) * 60)


def cron(value: object) -> Cron | AnyOf:
    each = tuple(dict.fromkeys(map(_one_cron, listed(value))))
    return each[0] if len(each) == 1 else AnyOf(each)


def _one_cron(value: object) -> Cron:
    try:
        return parse_cron(text(value))
    except BadCron as cause:
        raise BadValue(f"is {shown(value)}, which {cause.fault}", cause.remedy) from None


def every(value: object) -> Every:
    seconds = round(positive_duration(value), 6)  # 1.1h is not quite 3960 in floating point
    if seconds < 1 or not seconds.is_integer():
        raise BadValue(f"is {shown(value)}", 'Give a whole number of seconds, such as "15s" or "2h".')
    return Every(int(seconds))


def deadline(value: object) -> time | timedelta:
    """A time of day, or with a plus sign a time after the trigger."""
    if isinstance(value, str) and (written := value.strip()).startswith("+"):
        if not written[-1].isalpha():
            raise BadValue(f"is {shown(value)}, which has no unit", 'Give one, as in "+30m" or "+2h".')
        return timedelta(seconds=positive_duration(written[1:]))
    return time_of_day(value)


def catchup(value: object) -> str:
    as_flag = {"true": "all", "false": "none"}.get(str(value).strip().lower())
    return as_flag or one_of("none", "latest", "all")(value)
