"""Calendars: the days (holidays) and stretches of time (blackouts) on which triggers are skipped."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property, partial
from itertools import accumulate
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar
from zoneinfo import ZoneInfo

from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.public_holidays import BuiltIn


class Holiday(NamedTuple):
    start: date
    end: date  # included
    reason: str = ""


class Blackout(NamedTuple):
    """Both ends have an offset, or both are what the clock shows in the schedule's zone."""

    start: datetime
    end: datetime  # not included
    reason: str = ""


_Span = TypeVar("_Span", Holiday, Blackout)


class _Spans(Generic[_Span]):
    def __init__(self, spans: Iterable[_Span]) -> None:
        ordered = sorted(spans)
        self._starts: list[date] = [span.start for span in ordered]
        self._furthest: list[_Span] = list(accumulate(ordered, partial(max, key=attrgetter("end"))))

    def last_to_end(self, begun_by: date) -> _Span | None:
        """Of the spans that have begun, the last to end. If any span covers the moment, this one does."""
        begun = bisect_right(self._starts, begun_by)
        return self._furthest[begun - 1] if begun else None


@dataclass(frozen=True)
class Calendar:
    name: str
    built_in: BuiltIn | None = None
    holidays: tuple[Holiday, ...] = field(default=(), hash=False, repr=False)
    blackouts: tuple[Blackout, ...] = field(default=(), hash=False, repr=False)

    def excludes(self, at: Instant, run_date: date, zone: ZoneInfo) -> str | None:
        """Why a trigger is skipped, if it is."""
        if (holiday := self.holiday_on(run_date)) is not None:
            return f"holiday in calendar {self.name}" + (f": {holiday}" if holiday else "")
        if blackout := self._blackout_at(datetime.fromtimestamp(at, zone)):
            until = blackout.end.isoformat(" ", "seconds" if blackout.end.second else "minutes")
            reason = f": {blackout.reason}" if blackout.reason else ""
            return f"blackout in calendar {self.name} until {until}{reason}"
        return None

    def holiday_on(self, day: date) -> str | None:
        """The holiday's name, which may be empty."""
        if (holiday := self._days.last_to_end(day)) and day <= holiday.end:
            return holiday.reason
        return self.built_in.holiday_on(day) if self.built_in else None

    def lists(self, day: date) -> bool:
        """For `run_calendar`. A row with a time counts for the date on which it starts."""
        return self.holiday_on(day) is not None or day in self._timed_days

    @cached_property
    def bounds(self) -> tuple[date, date]:
        """The first and the last date that it may list."""
        if self.built_in:
            return date.min, date.max
        days = [*self._timed_days, *(day for each in self.holidays for day in (each.start, each.end))]
        return min(days, default=date.max), max(days, default=date.min)

    @cached_property
    def _timed_days(self) -> frozenset[date]:
        return frozenset(blackout.start.date() for blackout in self.blackouts)

    def _blackout_at(self, local: datetime) -> Blackout | None:
        for spans, moment in ((self._by_the_clock, local.replace(tzinfo=None)), (self._by_offset, local)):
            if (blackout := spans.last_to_end(moment)) and moment < blackout.end:
                return blackout
        return None

    @cached_property
    def _days(self) -> _Spans[Holiday]:
        return _Spans(self.holidays)

    @cached_property
    def _by_the_clock(self) -> _Spans[Blackout]:
        return _Spans(blackout for blackout in self.blackouts if not blackout.start.tzinfo)

    @cached_property
    def _by_offset(self) -> _Spans[Blackout]:
        return _Spans(blackout for blackout in self.blackouts if blackout.start.tzinfo)


def why_excluded(
    calendars: Iterable[Calendar], firing_at: Instant, run_date: date, zone: ZoneInfo
) -> str | None:
    return next(filter(None, (calendar.excludes(firing_at, run_date, zone) for calendar in calendars)), None)
