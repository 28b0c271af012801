"""Schedules: the kinds of trigger, and the search for their firings, one run date at a time.

A trigger only says when it fires within one run date. A `Schedule` adds the zone and the dates that count, and searches
date by date. With `day_starts` at 12:00, the run date 4 January of `trigger_times` 01:00 fires at 01:00 on 5 January.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple, Protocol

from easytask_tui.schedule.days import ONE_DAY, Days, Instant
from easytask_tui.schedule.run_days import ALL_DAYS, RunDays
from easytask_tui.schedule.series import DAY, Clocks, Series, fixed_times, show_clock, time_of

# The rarest date that can be asked for, 29 February on a given weekday, comes within forty years.
_HORIZON_DAYS = 41 * 366
# A run date can fire two calendar days later: its day may start late, and a window may cross midnight.
_MAX_FIRING_DELAY = timedelta(days=2)


class Firing(NamedTuple):
    at: Instant
    run_date: date


class Trigger(Protocol):
    def series(self, days: Days, run_date: date) -> Iterable[Series]:
        """The firings of one run date, in order. None comes after the first of the next run date."""

    def describe(self) -> str: ...


@dataclass(frozen=True, slots=True)
class Times:
    """`trigger_times`."""

    clocks: Clocks

    def series(self, days: Days, run_date: date) -> Iterable[Series]:
        return fixed_times(days, run_date, self.clocks, on=lambda _: True)

    def describe(self) -> str:
        return "at " + ", ".join(map(show_clock, self.clocks))


@dataclass(frozen=True, slots=True)
class Window:
    """`run_frequency`: steps of real time between two fixed times of day. All three are seconds."""

    opens: int
    closes: int
    step: int

    @property
    def length(self) -> int:
        return (self.closes - self.opens) % DAY

    def series(self, days: Days, run_date: date) -> Iterable[Series]:
        opens, closes = time_of(self.opens), time_of(self.closes)
        first = int(days.at(run_date, opens))
        if self.length < self.step:
            return [Series(first, [0])]
        ends_next_day = (closes < days.starts, closes) < (opens < days.starts, opens)
        last = int(days.at(run_date + ONE_DAY if ends_next_day else run_date, closes))
        if self.length % self.step:
            return [Series(0, range(first, last + 1, self.step))]
        # The closing run stays at its time even when a change of the clocks shifts the steps before it.
        return [Series(0, range(first, last, self.step)), Series(last, [0])]

    def describe(self) -> str:
        if self.length < self.step:
            return f"at {show_clock(self.opens)}"
        return f"every {_show_step(self.step)} from {show_clock(self.opens)} to {show_clock(self.closes)}"


@dataclass(frozen=True, slots=True)
class Every:
    """`every`: the multiples of a step since the epoch, so that no restart can shift them."""

    step: int

    def series(self, days: Days, run_date: date) -> Iterable[Series]:
        start, end = int(days.start_of(run_date)), int(days.end_of(run_date))
        return [Series(0, range(start + -start % self.step, end, self.step))]

    def describe(self) -> str:
        return f"every {_show_step(self.step)}"


@dataclass(frozen=True, slots=True)
class AnyOf:
    """A list of `cron` expressions. Those that land on one instant fire once."""

    triggers: tuple[Trigger, ...]

    def series(self, days: Days, run_date: date) -> Iterable[Series]:
        every = (series for trigger in self.triggers for series in trigger.series(days, run_date))
        return [Series(0, sorted({series.origin + offset for series in every for offset in series.offsets}))]

    def describe(self) -> str:
        return " and ".join(trigger.describe() for trigger in self.triggers)


def parts_of(trigger: Trigger) -> tuple[Trigger, ...]:
    return trigger.triggers if isinstance(trigger, AnyOf) else (trigger,)


@dataclass(frozen=True, slots=True)
class Schedule:
    trigger: Trigger
    days: Days
    run_days: RunDays = ALL_DAYS

    def next_after(self, instant: Instant) -> Firing | None:
        for run_date in _dates(self, self.days.local(instant).date() - _MAX_FIRING_DELAY, ONE_DAY):
            for series in _series_of(self, run_date):
                if (passed := series.count_until(instant)) < len(series.offsets):
                    return Firing(series.at(passed), run_date)
        return None

    def last_until(self, instant: Instant) -> Firing | None:
        for run_date in _dates(self, self.days.local(instant).date() + ONE_DAY, -ONE_DAY):
            for series in reversed(_series_of(self, run_date)):
                if (passed := series.count_until(instant)) > 1:
                    return Firing(series.at(passed - 1), run_date)
                if passed:
                    # When the clocks go forward, the day before may fire at this instant too. It is then that day's.
                    return self.next_after(series.at(0) - 1)
        return None

    def first_on(self, run_date: date) -> Instant:
        """The first firing of a run date. For a date with none, the time of day of the next date's first."""
        if series := _series_of(self, run_date):
            return series[0].at(0)
        later = (each for day in _dates(self, run_date, ONE_DAY) for each in _series_of(self, day))
        if (first := next(later, None)) is None:
            return self.days.start_of(run_date)
        return self.days.at(run_date, self.days.local(first.at(0)).time())

    def last_on(self, run_date: date, until: Instant) -> Firing | None:
        for series in reversed(_series_of(self, run_date)):
            if passed := series.count_until(until):
                return Firing(series.at(passed - 1), run_date)
        return None

    def count(self, after: Instant, until: Instant) -> int:
        """How many firings come after the one instant, up to and including the other."""
        total = 0
        run_date = self.days.local(after).date() - _MAX_FIRING_DELAY
        last_date = self.days.local(until).date() + ONE_DAY
        while after < until and run_date <= last_date:
            for series in _series_of(self, run_date):
                total += max(0, series.count_until(until) - series.count_until(after))
                after = max(after, series.at(-1))  # two run dates that share an instant fire once
            run_date += ONE_DAY
        return total

    def describe(self) -> str:
        on_days = f" {self.run_days.describe()}".rstrip()
        in_any_zone = isinstance(self.trigger, Every) and not on_days
        return self.trigger.describe() + on_days + ("" if in_any_zone else f" ({self.days.zone})")


@lru_cache(maxsize=2048)
def _series_of(schedule: Schedule, run_date: date) -> tuple[Series, ...]:
    if run_date not in schedule.run_days:
        return ()
    return tuple(series for series in schedule.trigger.series(schedule.days, run_date) if series.offsets)


def _dates(schedule: Schedule, day: date, step: timedelta) -> Iterator[date]:
    first, last = schedule.run_days.bounds
    day = max(day, first) if step.days > 0 else min(day, last)
    for _ in range(_HORIZON_DAYS):
        if not first <= day <= last:
            return
        yield day
        day += step


def _show_step(seconds: int) -> str:
    units = (("d", DAY), ("h", 3600), ("m", 60), ("s", 1))
    return next(f"{seconds // size}{unit}" for unit, size in units if seconds % size == 0)
