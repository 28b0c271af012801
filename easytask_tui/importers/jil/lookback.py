"""AutoSys reads a job's latest status. Here runs pair by date, so a chain across midnight needs a `lookback`."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from easytask_tui.importers.jil.conditions import Test
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.links import Waits
from easytask_tui.importers.jil.times import DAY, Timing

_SOON = 6 * 60  # an upstream that starts within so many minutes is waited for
_DAYS_PAST_HOLIDAYS, _DAYS_PAST_A_RUN_CALENDAR = 4, 35
_A_WINTER_DAY = datetime(2025, 1, 15)  # noqa: DTZ001


class Lookbacks:
    def __init__(
        self, timings: Mapping[JilJob, Timing], waits: Mapping[JilJob, Waits], zone: ZoneInfo
    ) -> None:
        self._timings, self._waits, self._zone = timings, waits, zone
        self._origins: dict[JilJob, Timing] = {}

    def of(self, top: JilJob, upstreams: Iterable[tuple[JilJob, Test]]) -> str | None:
        own = self._origin(top)
        if not own.starts:
            return None
        needed, nearest_unwanted = 0, None
        for job, test in upstreams:
            other = self._origin(job.top)
            if not other.starts:
                continue
            shift = self._offset(own) - self._offset(other)
            starts = sorted((start + shift) % DAY for start in other.starts)
            earlier = [start for start in starts if start <= own.starts[0]]
            age = (own.starts[0] - (earlier or starts)[-1]) % DAY
            if not earlier and starts[0] - own.starts[0] <= _SOON:
                nearest_unwanted = min(age, nearest_unwanted or age)
                continue
            days = _days_allowed(test, own, other, 0 if earlier else 1, age)
            if days or not earlier:
                needed = max(needed, age + days * DAY + 61)  # over an hour more, for when the clocks change
        if nearest_unwanted and needed >= nearest_unwanted:
            top.needs_hand(
                "It needs one job's run of an earlier day and another's of later today; a group has one lookback."
            )
        if not needed:
            return None
        hours = f"{-(-needed // 60)}h"
        top.differs(f"What it waits for may have run on an earlier date, so it has a lookback of {hours}.")
        return hours

    def _origin(self, top: JilJob) -> Timing:
        """The schedule of this job or, if it has none, of the nearest job upstream that has one."""
        chain: dict[JilJob, None] = {}
        while top not in self._origins and top not in chain and not self._timings[top].starts:
            chain[top] = None
            top = next((job.top for job, _ in self._waits[top].upstreams), top)
        origin = self._origins.get(top, self._timings[top])
        self._origins |= dict.fromkeys(chain, origin)
        return origin

    def _offset(self, timing: Timing) -> int:
        offset = (ZoneInfo(timing.zone) if timing.zone else self._zone).utcoffset(_A_WINTER_DAY)
        return (offset or timedelta()) // timedelta(minutes=1)


def _days_allowed(test: Test, own: Timing, other: Timing, back: int, age: int) -> int:
    """How many more days ago the upstream's last run may be, within what the condition accepts."""
    gaps = {
        day: next(gap for gap in range(7) if (day - back - gap) % 7 in other.weekdays) for day in own.weekdays
    }
    hours = None if test.lookback is None else float(test.lookback.replace(":", "."))
    if hours == 0:  # only a run since its own last one
        unused = (
            gap for day, gap in gaps.items() if all((day - n - 1) % 7 not in own.weekdays for n in range(gap))
        )
        return max(unused, default=0)
    days = max(gaps.values())
    if other.run_calendar and (back or other.run_calendar != own.run_calendar):
        days = _DAYS_PAST_A_RUN_CALENDAR
    elif other.exclude_calendar and (back or other.exclude_calendar != own.exclude_calendar):
        days += _DAYS_PAST_HOLIDAYS
    return days if hours is None else min(days, max(0, int(hours * 60 - age) // DAY))
