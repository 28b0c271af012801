"""AutoSys reads a job's latest status. Here runs pair by date, so each night's work has to fall on one run date.

This estimates when each job starts and ends, and from that chooses the hour at which the day turns (`day_starts`) and
each job's `lookback`. If LOAD starts at 23:00 and REPORT needs it at 01:00, a day that turns at midnight would part
them. One that turns at noon does not, but REPORT's days then move back by one: its Tuesday is Monday's run date.

Times are minutes. Those of the day are in the workspace's zone, unless they are given to a job.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple
from zoneinfo import ZoneInfo

from easytask_tui.importers.jil.conditions import Test
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.links import Waits
from easytask_tui.importers.jil.times import DAY, Timing

_WEEK, _NOON = 7 * DAY, DAY // 2
_PAST_HOLIDAYS, _PAST_A_RUN_CALENDAR = 4 * DAY, 35 * DAY
_FOR_A_CHANGE_OF_CLOCKS = 61
_MOST_STARTS_TRIED = 24
_A_WINTER_DAY = datetime(2025, 1, 15)  # noqa: DTZ001


class _Origin(NamedTuple):
    """The schedule that a top job's runs come from, and how long after its trigger the job starts."""

    timing: Timing
    delay: float = 0


class _Span(NamedTuple):
    """A part of the day within which the day should not turn."""

    start: float
    length: float
    is_needed: bool  # else a `lookback` can reach across

    def holds(self, turn: int) -> bool:
        return 0 < (turn - self.start) % DAY <= self.length


class Nights:
    def __init__(
        self,
        timings: Mapping[JilJob, Timing],
        waits: Mapping[JilJob, Waits],
        zone: ZoneInfo,
        turn: int | None,
    ) -> None:
        self._timings, self._waits, self._zone = timings, waits, zone
        self._origins: dict[JilJob, _Origin] = {}
        self._begins: dict[JilJob, float] = {}  # these two count from the trigger of its origin
        self._ends: dict[JilJob, float] = {}
        self._spans: list[_Span] = []
        tops = [job for job in timings if not job.box]
        for top in self._upstream_first(tops):
            self._origins[top] = self._origin_of(top)
            self._estimate(top)
        self.turn = self._find_the_turn(tops) if turn is None else turn

    # When things happen, roughly

    def _upstream_first(self, tops: Iterable[JilJob]) -> Iterator[JilJob]:
        seen: set[JilJob] = set()
        stack = [(top, False) for top in reversed(list(tops))]
        while stack:
            top, is_ready = stack.pop()
            if is_ready:
                yield top
            elif top not in seen:
                seen.add(top)
                stack += [(top, True), *((job.top, False) for job, _ in self._waits[top].upstreams)]

    def _starts(self, timing: Timing) -> list[int]:
        return [start - self._ahead(timing) for start in timing.starts]

    def _ahead(self, timing: Timing) -> int:
        """How far its zone is ahead of the workspace's."""
        own, usual = (
            each.utcoffset(_A_WINTER_DAY) or timedelta()
            for each in (ZoneInfo(timing.zone) if timing.zone else self._zone, self._zone)
        )
        return (own - usual) // timedelta(minutes=1)

    def _origin_of(self, top: JilJob) -> _Origin:
        """A follower's is that of the upstream job which ends last in the night."""
        timed = [
            job
            for job, _ in self._waits[top].upstreams
            if job in self._ends and self._origins[job.top].timing.starts
        ]
        if self._timings[top].starts or not timed:
            return _Origin(self._timings[top])
        ends = {
            job: (self._starts(self._origins[job.top].timing)[0] + self._ends[job]) % DAY for job in timed
        }
        in_order = sorted(ends, key=ends.__getitem__)
        gaps = {
            job: (ends[following] - ends[job]) % DAY
            for job, following in zip(in_order, [*in_order[1:], in_order[0]], strict=True)
        }
        last = max(reversed(in_order), key=gaps.__getitem__)
        # The triggers, as minutes from the last end.
        triggers = [
            -((ends[last] - ends[job]) % DAY) - self._ends[job]
            for job in timed
            if len(self._origins[job.top].timing.starts) == 1
        ]
        if triggers:
            self._spans.append(
                _Span(round(ends[last] + min(triggers)), round(max(triggers) - min(triggers)), is_needed=True)
            )
        return _Origin(self._origins[last.top].timing, self._ends[last])

    def _estimate(self, top: JilJob) -> None:
        """A member that is named before it is defined counts as taking no time."""
        for job in top.subtree:
            after = [self._ends.get(each, 0) for each in self._waits[job].members]
            after += [self._begins[job.box], self._own_time(job)] if job.box else [self._origins[top].delay]
            self._begins[job] = max(after)
            for each in (job, *job.boxes):
                self._ends[each] = max(
                    self._ends.get(each, 0), self._begins[job] + (0 if job.is_box else job.seconds / 60)
                )

    def _own_time(self, member: JilJob) -> float:
        """Its first start time after its top box has started; or if it has none, when that does."""
        timing, delay = self._origins[member.top]
        opening = next(iter(self._starts(timing)), 0) + delay
        return delay + min(
            ((start - opening) % DAY for start in self._starts(self._timings[member])), default=0
        )

    # The day's turn

    def _find_the_turn(self, tops: Iterable[JilJob]) -> int:
        """The hour that parts the fewest runs from what they need. Midnight if that will do, else nearest to noon."""
        for top in (each for each in tops if len(self._origins[each].timing.starts) == 1):
            for asker, other, test in self._needs_of(top):
                if len(self._origins[other.top].timing.starts) == 1:
                    (own,), (theirs,) = (
                        self._starts(self._origins[each].timing) for each in (top, other.top)
                    )
                    age = (own - theirs) % DAY
                    next_comes_too_late = DAY - age > self._begins[asker]
                    if next_comes_too_late and self._accepts(test, asker, other, age, since_own=DAY):
                        self._spans.append(_Span(theirs, age, is_needed=False))
                    else:
                        self._spans.append(_Span(own, -age % DAY, is_needed=True))
        spans = set(self._spans)

        def cost(turn: int) -> tuple[int, int, bool, int]:
            parted = [each.is_needed for each in spans if each.holds(turn)]
            return sum(parted), len(parted), turn != 0, abs(turn - _NOON)

        return min(range(0, DAY, 60), key=cost)

    def turn_of(self, top: JilJob) -> int:
        """In its own zone. Days of the week cannot be moved for only some of a job's start times."""
        timing = self._origins[top].timing
        turn = (self.turn + self._ahead(timing)) % DAY if self.turn else 0
        is_split = len({start < turn for start in timing.starts}) > 1
        return 0 if is_split and timing.limits_days else turn

    def days_later(self, job: JilJob) -> int:
        """How far the date on which AutoSys judges its days is after its run date."""
        timing, delay = self._origins[job.top]
        if not timing.starts:
            return 0
        turn = self.turn_of(job.top)
        return int(
            (turn + (timing.starts[0] - turn) % DAY + (self._own_time(job) if job.box else delay)) // DAY
        )

    def opening_of(self, top: JilJob) -> int:
        """The time of its first trigger, in its own zone."""
        return next(iter(self._origins[top].timing.starts), 0)

    # How far back a run looks

    def _needs_of(self, top: JilJob) -> Iterator[tuple[JilJob, JilJob, Test]]:
        """The asker, the other job and the test. A follower's own condition chooses no run by time."""
        askers = top.subtree if self._timings[top].starts else top.subtree[1:]
        for asker in askers:
            yield from ((asker, other, test) for other, test in self._waits[asker].upstreams)

    def _accepts(self, test: Test, asker: JilJob, other: JilJob, age: float, since_own: float) -> bool:
        """Whether the test accepts a run of `other` that was triggered `age` minutes before the asker's."""
        since_its_end = age + self._begins[asker] - self._ends[other]
        if (limit := _minutes_of(test)) is None:
            return True
        return since_its_end <= limit if limit else since_its_end < since_own

    def _week_of(self, top: JilJob) -> list[int]:
        """Its triggers, as minutes from the start of a Monday."""
        timing = self._origins[top].timing
        days = timing.weekdays
        if timing is not self._timings[top]:  # a follower's own days limit them further
            later = self.days_later(top) - (timing.starts[0] < self.turn_of(top)) if timing.starts else 0
            days = frozenset(day for day in days if (day + later) % 7 in self._timings[top].weekdays)
        return sorted(
            day * DAY + start for day in days for start in self._starts(timing)[:_MOST_STARTS_TRIED]
        )

    def lookback_of(self, top: JilJob) -> int | None:
        """Long enough for each run that AutoSys would take, and too short for each that it would not."""
        needs = list(self._needs_of(top))
        own = self._week_of(top) if needs else []
        turn = self.turn_of(top) - self._ahead(self._origins[top].timing)
        least, most, wanted, is_needed = 0, 100 * _WEEK, list[float](), False
        for asker, other, test in needs:
            theirs = self._week_of(other.top)
            for place, start in enumerate(own if theirs else ()):
                age = min((start - each) % _WEEK for each in theirs)  # of their last trigger
                ahead = min((each - start - 1) % _WEEK + 1 for each in theirs)  # until their next
                is_of_today = age <= (start - turn) % DAY
                since_own = (start - own[place - 1] - 1) % _WEEK + 1
                if ahead > self._begins[asker] and self._accepts(test, asker, other, age, since_own):
                    least, is_needed = max(least, age), is_needed or not is_of_today
                else:
                    most, is_needed = min(most, age - 1), is_needed or is_of_today
            if limit := _minutes_of(test):
                wanted.append(limit)
            elif limit is None and (further := self._past_calendars(top, other.top)):
                wanted.append(least + further)
        if not (own and (is_needed or wanted)):
            return None
        by_the_hour = ceil((least + _FOR_A_CHANGE_OF_CLOCKS) / 60) * 60
        return max(1, least, min(int(min(wanted, default=by_the_hour)), most))

    def _past_calendars(self, top: JilJob, other: JilJob) -> int:
        own, theirs = self._origins[top].timing, self._origins[other].timing
        if theirs.run_calendar:
            return _PAST_A_RUN_CALENDAR
        return _PAST_HOLIDAYS if theirs.exclude_calendar and own is not theirs else 0


def _minutes_of(test: Test) -> int | None:
    """0 is for a run since the asker's own last one."""
    if test.lookback is None:
        return None
    hours, _, minutes = test.lookback.replace(":", ".").partition(".")
    return 60 * int(hours) + int(minutes or 0)
