"""Working days: which run date an instant has, and when a time of that date comes."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import TypeAlias
from zoneinfo import ZoneInfo

# Seconds since the epoch. Aware datetimes that differ only in `fold` compare equal; numbers do not.
Instant: TypeAlias = float
# Monday is 0.
Weekdays: TypeAlias = frozenset[int]

ONE_DAY = timedelta(days=1)
JUST = 0.001  # seconds: just before or after an instant, and never as far as the next trigger


@dataclass(frozen=True, slots=True)
class Days:
    zone: ZoneInfo
    starts: time = time(0)

    def local(self, instant: Instant) -> datetime:
        return datetime.fromtimestamp(instant, self.zone)

    def date_of(self, instant: Instant) -> date:
        day = self.local(instant).date() + ONE_DAY
        while instant < self.start_of(day):
            day -= ONE_DAY
        return day

    def start_of(self, run_date: date) -> Instant:
        return _start_of(self.zone, self.starts, run_date)

    def end_of(self, run_date: date) -> Instant:
        return self.start_of(run_date + ONE_DAY)

    def first_after(self, instant: Instant, clock: time) -> Instant:
        day = self.date_of(instant)
        return next(
            at for each in (day, day + ONE_DAY, day + 2 * ONE_DAY) if (at := self.at(each, clock)) > instant
        )

    def at(self, run_date: date, clock: time) -> Instant:
        """When the clock first shows this time within the working day."""
        return first_instant(self.wall(run_date, clock), self.zone)

    def wall(self, run_date: date, clock: time) -> datetime:
        """This time of the working day on the calendar, with no zone."""
        return datetime.combine(run_date if clock >= self.starts else run_date + ONE_DAY, clock)


@lru_cache(maxsize=4096)
def _start_of(zone: ZoneInfo, starts: time, run_date: date) -> Instant:
    return first_instant(datetime.combine(run_date, starts), zone)


def first_instant(wall: datetime, zone: ZoneInfo) -> Instant:
    """A wall-clock time that is repeated comes the first time; one that is skipped, when the gap ends."""
    late = wall.replace(tzinfo=zone, fold=0).timestamp()
    early = wall.replace(tzinfo=zone, fold=1).timestamp()
    while late - early > 1:  # only inside a gap, whose end is between the two instants
        middle = (early + late) // 2
        if datetime.fromtimestamp(middle, zone).replace(tzinfo=None) < wall:
            early = middle
        else:
            late = middle
    return late
