"""Cron expressions, with the meaning that Debian's cron gives them.

croniter expands each field. The stepping is done here, because croniter's own fires a fixed time twice
when the clocks go back.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from easytask_tui.schedule.days import ONE_DAY, Days
from easytask_tui.schedule.series import Clocks, Series, fixed_times, real_times

_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_ORDER = "minute, hour, day of month, month and day of week"

# Narrower than croniter, which also takes L, W, #, ?, H and R from other dialects.
_VALUE = "[0-9]{1,4}|[a-z]{3}"
_TERM = re.compile(rf"(?:\*|(?P<low>{_VALUE})(?:-(?P<high>{_VALUE}))?)(?P<step>/[0-9]{{1,4}})?")


class _Field(NamedTuple):
    position: int
    name: str
    values: range
    allowed: str


_FIELDS = (
    _Field(0, "minute", range(60), "0 to 59"),
    _Field(1, "hour", range(24), "0 to 23"),
    _Field(2, "day of month", range(1, 32), "1 to 31"),
    _Field(3, "month", range(1, 13), "1 to 12 or jan to dec"),
    _WEEKDAY := _Field(4, "day of week", range(7), "0 to 7 or sun to sat"),
)


class BadCron(ValueError):
    def __init__(self, fault: str, remedy: str) -> None:
        super().__init__(f"{fault}. {remedy}")
        self.fault, self.remedy = fault, remedy


@dataclass(frozen=True, slots=True)
class Cron:
    text: str
    clocks: Clocks = field(compare=False, repr=False)
    month_days: frozenset[int] = field(compare=False, repr=False)
    months: frozenset[int] = field(compare=False, repr=False)
    weekdays: frozenset[int] = field(compare=False, repr=False)  # Sunday is 0
    # Debian decides both of these by whether a field begins with a star, whatever follows it.
    needs_both_days: bool = field(compare=False, repr=False)
    follows_real_time: bool = field(compare=False, repr=False)

    def series(self, days: Days, run_date: date) -> Iterable[Series]:
        if not (self.fires_on(run_date) or self.fires_on(run_date + ONE_DAY)):
            return ()
        times = real_times if self.follows_real_time else fixed_times
        return times(days, run_date, self.clocks, self.fires_on)

    def fires_on(self, day: date) -> bool:
        if day.month not in self.months:
            return False
        by_month, by_week = day.day in self.month_days, day.isoweekday() % 7 in self.weekdays
        return (by_month and by_week) if self.needs_both_days else (by_month or by_week)

    def describe(self) -> str:
        return f"cron {self.text}"


@lru_cache(maxsize=4096)
def parse_cron(text: str) -> Cron:
    text = " ".join(text.lower().split())
    parts = _NICKNAMES.get(text, text).split()
    if text.startswith("@") and text not in _NICKNAMES:
        raise BadCron("is not a schedule", f"Use five fields, or one of {', '.join(_NICKNAMES)}.")
    if len(parts) == 6:
        raise BadCron(
            "has six fields, and dialects put the seconds at different ends",
            f'Give five: {_ORDER}. For seconds, use "every": "15s".',
        )
    if len(parts) != 5:
        raise BadCron("does not have five fields", f'Give {_ORDER}, as in "30 2 * * 1-5".')
    minutes, hours, month_days, months, weekdays = map(_expand, _FIELDS, parts)
    starred = [part.startswith("*") for part in parts]
    return Cron(
        text,
        clocks=tuple(sorted(hour * 3600 + minute * 60 for hour in hours for minute in minutes)),
        month_days=month_days,
        months=months,
        weekdays=weekdays,
        needs_both_days=starred[2] or starred[4],
        follows_real_time=starred[0] or starred[1],
    )


@lru_cache(maxsize=4096)
def _expand(of: _Field, part: str) -> frozenset[int]:
    return frozenset(value for term in set(part.split(",")) for value in _expand_term(of, term))


def _expand_term(of: _Field, term: str) -> list[int]:
    if not (match := _TERM.fullmatch(term)):
        raise _bad_field(of)
    if not (match["low"] and (match["high"] or match["step"])):
        return _ask_croniter(of, term)
    last = "7" if of is _WEEKDAY else str(of.values[-1])
    low, high = _number(of, match["low"]), _number(of, match["high"] or last)
    if low > high:
        raise BadCron(
            f"has a range that runs backwards in its {of.name}",
            'Write the lower end first, or use a list. Sunday at the end of a range is 7, as in "5-7".',
        )
    # croniter reads 5-5 as the whole field; Debian reads it as 5.
    return _ask_croniter(of, str(low) if low == high else f"{low}-{high}{match['step'] or ''}")


def _number(of: _Field, value: str) -> int:
    return int(value) if value.isdigit() else _ask_croniter(of, value)[0]


def _ask_croniter(of: _Field, term: str) -> list[int]:
    from croniter import CroniterError, croniter  # slow to import

    expression = " ".join(term if other is of else "*" for other in _FIELDS)
    try:
        values = croniter.expand(expression)[0][of.position]
    except CroniterError:
        raise _bad_field(of) from None
    return list(of.values) if values == ["*"] else [int(value) for value in values]


def _bad_field(of: _Field) -> BadCron:
    return BadCron(f"has a bad {of.name}", f"Use *, values from {of.allowed}, ranges, lists and steps (*/2).")
