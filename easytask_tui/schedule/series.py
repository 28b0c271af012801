"""The instants at which a trigger fires within one working day.

They are kept as offsets from an origin, so that a day of 1,440 firings can be searched and counted
without being listed.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from datetime import date, time, timedelta
from typing import NamedTuple, TypeAlias

from easytask_tui.schedule.days import ONE_DAY, Days, Instant

DAY = 86_400
_EPOCH = date(1970, 1, 1)

# Times of day, as seconds after midnight, in order.
Clocks: TypeAlias = tuple[int, ...]


class Series(NamedTuple):
    origin: int
    offsets: Sequence[int]  # ascending

    def at(self, index: int) -> Instant:
        return float(self.origin + self.offsets[index])

    def count_until(self, instant: Instant) -> int:
        return bisect_right(self.offsets, instant - self.origin)


def time_of(clock: int) -> time:
    return time(clock // 3600, clock // 60 % 60, clock % 60)


def show_clock(clock: int) -> str:
    return time_of(clock).isoformat("seconds" if clock % 60 else "minutes")


def fixed_times(days: Days, run_date: date, clocks: Clocks, on: Callable[[date], bool]) -> Iterator[Series]:
    """Each time once, on the calendar days that `on` accepts, even if the clock skips or repeats it."""
    start, end = days.start_of(run_date), days.end_of(run_date)
    if _utc_offset(days, start - 1) == _utc_offset(days, end):
        return real_times(days, run_date, clocks, on)
    instants = {
        int(days.at(run_date, moment))
        for moment in map(time_of, clocks)
        if on(run_date if moment >= days.starts else run_date + ONE_DAY)
    }
    return iter([Series(0, sorted(instants))])


def real_times(days: Days, run_date: date, clocks: Clocks, on: Callable[[date], bool]) -> Iterator[Series]:
    """Whenever the clock shows one of the times: twice if it is repeated, never if it is skipped."""
    for start, end in _spans_of_one_offset(days, run_date):
        offset = _utc_offset(days, start)
        for day_number in range((start + offset) // DAY, (end - 1 + offset) // DAY + 1):
            if on(_EPOCH + timedelta(days=day_number)):
                midnight = day_number * DAY - offset
                first, last = bisect_left(clocks, start - midnight), bisect_left(clocks, end - midnight)
                yield Series(midnight, clocks[first:last])


def _spans_of_one_offset(days: Days, run_date: date) -> list[tuple[int, int]]:
    """The working day, cut in two where the clocks change."""
    start, end = int(days.start_of(run_date)), int(days.end_of(run_date))
    before = _utc_offset(days, start)
    if start == end or before == _utc_offset(days, end - 1):
        return [(start, end)]
    change = start + bisect_left(range(start, end), True, key=lambda at: _utc_offset(days, at) != before)
    return [(start, change), (change, end)]


def _utc_offset(days: Days, instant: Instant) -> int:
    return int((days.local(instant).utcoffset() or timedelta()).total_seconds())
