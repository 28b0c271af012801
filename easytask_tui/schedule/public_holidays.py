"""The built-in calendars: countries' and markets' holidays. The package that has them is imported on use."""

import warnings
from collections.abc import Mapping
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from easytask_tui.schedule.days import Weekdays

if TYPE_CHECKING:
    from holidays import HolidayBase

_SUFFIX = "_HOLIDAYS"
_A_COMPLETE_YEAR = 2025
# Later than any change of a weekend that the package knows of. It is fixed, so that loading needs no clock.
_A_LATE_MONDAY = date(2050, 1, 3)


class BuiltIn(NamedTuple):
    code: str
    region: str | None = None

    def holiday_on(self, day: date) -> str | None:
        return _holidays_in(self, day.year).get(day)

    def is_weekend(self, day: date) -> bool:
        return _rules_of(self).is_weekend(day)

    @property
    def weekend(self) -> Weekdays:
        return _present_weekend(self)

    def covers(self, year: int) -> bool:
        """Past the end of the package's tables a year has no holidays, or only those of fixed dates."""
        with warnings.catch_warnings(record=True, action="always") as raised:
            count = len(_look_up(self, year))
        is_incomplete = any(issubclass(each.category, UserWarning) for each in raised or ())
        return not is_incomplete and count * 3 >= len(_holidays_in(self, _A_COMPLETE_YEAR))


def built_in(name: str) -> BuiltIn | None:
    """`US_HOLIDAYS`, `GB_ENG_HOLIDAYS` or `NYSE`, in either case."""
    import holidays

    name = name.upper()
    if name in _codes():
        return BuiltIn(_codes()[name])
    country, _, region = name.removesuffix(_SUFFIX).partition("_")
    if name.endswith(_SUFFIX) and (code := _codes().get(country + _SUFFIX)):
        regions = {known.upper(): known for known in getattr(holidays, code).subdivisions}
        return BuiltIn(code, regions[region]) if region in regions else None
    return None


def built_in_names() -> list[str]:
    return list(_codes())


@cache  # a restart asks for each job that has a calendar
def _codes() -> dict[str, str]:
    # The package's own listing functions import every country, which takes most of a second.
    from holidays.registry import COUNTRIES, FINANCIAL

    markets = {code: code for codes in FINANCIAL.values() for code in codes if code.isupper()}
    countries = [code for codes in COUNTRIES.values() for code in codes if code.isupper()]
    return markets | {code + _SUFFIX: code for code in (*markets, *countries)}


@cache
def _rules_of(calendar: BuiltIn) -> "HolidayBase":
    """It works out no year's holidays."""
    import holidays

    rules: HolidayBase = getattr(holidays, calendar.code)(subdiv=calendar.region, expand=False)
    return rules


@cache
def _present_weekend(calendar: BuiltIn) -> Weekdays:
    return frozenset(day for day in range(7) if calendar.is_weekend(_A_LATE_MONDAY + timedelta(day)))


@lru_cache(maxsize=1024)
def _holidays_in(calendar: BuiltIn, year: int) -> Mapping[date, str]:
    # It warns on standard error, which may be the console's screen, of years whose lunar feasts it lacks.
    with warnings.catch_warnings(action="ignore"):
        return _look_up(calendar, year)


def _look_up(calendar: BuiltIn, year: int) -> Mapping[date, str]:
    import holidays

    return dict(getattr(holidays, calendar.code)(years=year, subdiv=calendar.region, language="en_US"))
