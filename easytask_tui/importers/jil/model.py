"""AutoSys's own rules, played on a virtual clock. It reads the JIL for itself, and knows nothing of the conversion.

- A condition reads the latest status of each job, however old, unless it has a look-back.
- A top job with start times becomes due at each, unless it is running, and then starts as soon as its condition holds.
- A top job with none starts whenever a job that it names comes to the status that it asks for, and its condition holds.
- A box that starts resets all that is in it. Each member that is due then starts once, when its time has come and its
  condition holds. The box ends when all of them have, or when its `box_success` or `box_failure` says so.

One rule is not AutoSys's. A member that waits for a failure keeps its box RUNNING there on every good night, until
someone ends it. Here that is taken to happen at once, so that the nights after it can be compared.
"""

import heapq
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from enum import Enum, auto
from functools import partial
from itertools import count
from math import inf
from typing import NamedTuple
from zoneinfo import ZoneInfo

from easytask_tui.engine.model.graphs import reachable
from easytask_tui.importers.jil.conditions import BadCondition, Condition, Test, parse_condition, tests
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.schedule.days import Instant, first_instant
from easytask_tui.schedule.series import DAY

_WEEKDAYS = ("mo", "tu", "we", "th", "fr", "sa", "su")
_COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


class _Status(Enum):
    INACTIVE = auto()
    ACTIVATED = auto()  # its box has started
    RUNNING = auto()
    SUCCESS = auto()
    FAILURE = auto()
    TERMINATED = auto()


_DONE = (_Status.SUCCESS, _Status.FAILURE, _Status.TERMINATED)
_BAD = (_Status.FAILURE, _Status.TERMINATED)
_ASKED: dict[str, tuple[_Status, ...]] = {
    "s": (_Status.SUCCESS,),
    "f": (_Status.FAILURE,),
    "t": (_Status.TERMINATED,),
    "d": _DONE,
    "e": (_Status.SUCCESS, _Status.FAILURE),
}


@dataclass(eq=False)
class TopRun:
    first_start: Instant | None = None  # of a job in it that is no box


class Start(NamedTuple):
    at: Instant
    used: Mapping[JilJob, TopRun]  # of other top jobs


class World(NamedTuple):
    """What the JIL's names stand for."""

    zone_of: Callable[[JilJob], ZoneInfo]
    calendars: Mapping[str, Sequence[datetime]]
    failing: Collection[JilJob] = ()


class DateConditions:
    """A job's date conditions."""

    def __init__(self, job: JilJob, world: World) -> None:
        def given(key: str) -> str:
            return job[key] if job.is_on("date_conditions") else ""

        self.zone, days = world.zone_of(job), re.findall(r"[a-z]+", given("days_of_week").lower())
        self.weekdays = {_WEEKDAYS.index(each[:2]) for each in days if each[:2] in _WEEKDAYS} or set(range(7))
        rows, barred = (world.calendars.get(given(key)) for key in ("run_calendar", "exclude_calendar"))
        self.dates = None if rows is None else {row.date() for row in rows}
        self.barred = {row.date() for row in barred or ()}
        self.window = _times_in(given("run_window"))
        minutes = [int(each) for each in re.findall(r"\b[0-5]?[0-9]\b", given("start_mins"))]
        self.times = _times_in(given("start_times")) or [
            time(hour, each) for hour in range(24) for each in minutes
        ]
        if given("run_calendar") and not (self.times or job.box):
            self.times = list({row.time() for row in rows or ()} or {time()})
        self.times = sorted({each for each in self.times if self._is_in_the_window(each)})

    def date_at(self, moment: Instant) -> date:
        return datetime.fromtimestamp(moment, self.zone).date()

    def runs_on(self, day: date) -> bool:
        is_listed = self.dates is None or day in self.dates
        return is_listed and day.weekday() in self.weekdays and day not in self.barred

    def from_on(self, moment: Instant, times: Sequence[time]) -> Iterator[Instant]:
        """On every day, without end."""
        for day in (self.date_at(moment) + timedelta(days) for days in count()):
            instants = (first_instant(datetime.combine(day, each), self.zone) for each in times)
            yield from (each for each in instants if each >= moment)

    def opens_at(self, moment: Instant) -> Instant:
        """The first moment from that one on which is within its window."""
        if self._is_in_the_window(datetime.fromtimestamp(moment, self.zone).time()):
            return moment
        return next(self.from_on(moment, self.window[:1]))

    def _is_in_the_window(self, clock: time) -> bool:
        if len(self.window) != 2:
            return True
        opens, closes = self.window
        return opens <= clock <= closes if opens < closes else not closes < clock < opens


def _times_in(text: str) -> list[time]:
    found = re.findall(r"(?<![0-9:])([01]?[0-9]|2[0-3]):([0-5][0-9])", text)
    return [time(int(hour), int(minute)) for hour, minute in found]


def condition_in(job: JilJob, key: str = "condition") -> Condition | None:
    with suppress(BadCondition):
        return parse_condition(job[key]) if job[key] else None
    return None


def waits_for_trouble(condition: Condition) -> bool:
    return any(
        test.kind in "ft" or (test.kind == "e" and test.comparison != "=0") for test in tests(condition)
    )


def _number(job: JilJob, key: str) -> int:
    return int(job[key]) if job[key].isdecimal() and len(job[key]) < 10 else 0


@dataclass(eq=False)
class _Job:
    jil: JilJob
    clock: DateConditions
    condition: Condition | None
    status: _Status = _Status.INACTIVE
    changed_at: Instant = -inf
    ended_at: Instant = -inf
    started_at: Instant = -inf
    is_due: bool = False
    not_before: Instant = -inf
    unfinished: int = 0  # of a box: its members that are due and have not ended
    run: TopRun = field(default_factory=TopRun)
    used: dict[JilJob, TopRun] = field(default_factory=dict)

    @property
    def tests(self) -> list[Test]:
        return list(tests(self.condition)) if self.condition else []


class Model:
    """A name that is not among its jobs, and any global, counts as holding."""

    def __init__(self, jobs: Iterable[JilJob], world: World) -> None:
        self.starts: defaultdict[JilJob, list[Start]] = defaultdict(list)
        self._jobs = {job.name: _Job(job, DateConditions(job, world), condition_in(job)) for job in jobs}
        self._failing, self._now, self._order = world.failing, 0.0, count()
        self._events: list[tuple[Instant, int, int, Callable[[], None]]] = []
        self._watchers: defaultdict[str, list[tuple[_Job, Test]]] = defaultdict(list)
        for job in self._jobs.values():
            for test in job.tests:
                self._watchers[test.name].append((job, test))

    def play(self, start: Instant, end: Instant) -> None:
        self._first_day_ends = start + DAY
        scheduled = [each for each in self._jobs.values() if each.clock.times and not each.jil.box]
        for job in reachable(scheduled, self._started_by):
            job.status = _Status.SUCCESS  # long ago
        for job in scheduled:
            for moment in job.clock.from_on(start, job.clock.times):
                if moment >= end:
                    break
                if job.clock.runs_on(job.clock.date_at(moment)):
                    self._at(moment, partial(self._fall_due, job), bool(job.condition))
        while self._events and self._events[0][0] < end:
            self._now, _, _, happen = heapq.heappop(self._events)
            happen()

    def _started_by(self, job: _Job) -> Iterator[_Job]:
        yield from (self._jobs[each.name] for each in job.jil.children)
        yield from (
            each for each, test in self._watchers[job.jil.name] if test.kind in "sd" and not each.jil.box
        )

    def _at(self, moment: Instant, happen: Callable[[], None], turn: int = 2) -> None:
        """Within one moment, jobs that need nothing go first. In AutoSys that is a race."""
        heapq.heappush(self._events, (moment, turn, next(self._order), happen))

    # Conditions

    def _holds(self, condition: Condition | None, asker: _Job) -> bool:
        if isinstance(condition, Test):
            return self._passes(condition, asker)
        if condition is None:
            return True
        return (all if condition.operator == "AND" else any)(
            self._holds(each, asker) for each in condition.parts
        )

    def _passes(self, test: Test, asker: _Job) -> bool:
        if test.kind == "v" or (other := self._jobs.get(test.name)) is None:
            return True
        if test.kind == "n":
            return other.status is not _Status.RUNNING
        if other.status not in _ASKED[test.kind]:
            return False
        if found := re.fullmatch(r"([!<>=]+)(-?[0-9]{1,9})", test.comparison):
            code = int(other.status is _Status.FAILURE)
            if not _COMPARISONS[found[1]](code, int(found[2])):
                return False
        # On the first day, a job that is due takes the night before to have gone well.
        is_from_before = asker.is_due and other.changed_at == -inf and self._now < self._first_day_ends
        if test.lookback is None or is_from_before:
            return True
        hours, _, minutes = test.lookback.replace(":", ".").partition(".")
        seconds = int(hours) * 3600 + int(minutes or 0) * 60
        return other.changed_at >= self._now - seconds if seconds else other.changed_at > asker.ended_at

    def _set(self, job: _Job, status: _Status) -> None:
        job.status, job.changed_at = status, self._now
        for watcher, test in self._watchers[job.jil.name]:
            if status in _ASKED.get(test.kind, _DONE):
                self._at(self._now, partial(self._hear, watcher, test))

    # Starting

    def _hear(self, job: _Job, test: Test) -> None:
        if job.jil.box or job.clock.times:
            self._try(job)
        elif self._passes(test, job) and self._holds(job.condition, job):
            job.not_before = job.clock.opens_at(self._now)
            if job.clock.runs_on(job.clock.date_at(self._now)):
                self._at(job.not_before, partial(self._fall_due, job))

    def _fall_due(self, job: _Job) -> None:
        job.is_due = job.status is not _Status.RUNNING
        self._try(job)
        job.is_due &= bool(job.clock.times)

    def _try(self, job: _Job) -> None:
        box = job.jil.box and self._jobs[job.jil.box.name]
        may_start = job.is_due and self._now >= job.not_before and (not box or box.status is _Status.RUNNING)
        if not (may_start and self._holds(job.condition, job)):
            return
        job.is_due, job.started_at, job.run = False, self._now, box.run if box else TopRun()
        job.used = dict(box.used) if box else {}
        for test in job.tests:
            other = self._jobs.get(test.name)
            if other and other.jil.top is not job.jil.top and test.kind in _ASKED and self._passes(test, job):
                job.used[other.jil.top] = other.run
        self._set(job, _Status.RUNNING)
        if limit := 60 * _number(job.jil, "term_run_time"):
            self._at(self._now + limit, partial(self._end, job, _Status.TERMINATED, self._now))
        if job.jil.is_box:
            self._open(job)
        else:
            self._run(job)

    def _run(self, job: _Job) -> None:
        self.starts[job.jil].append(Start(self._now, job.used))
        job.run.first_start = job.run.first_start or self._now
        fails = job.jil in self._failing
        retries = _number(job.jil, "n_retrys") if fails else 0
        takes = job.jil.seconds * (1 + retries)
        self._at(
            self._now + takes,
            partial(self._end, job, _Status.FAILURE if fails else _Status.SUCCESS, self._now),
        )

    def _open(self, box: _Job) -> None:
        if not box.jil.box:  # a top box resets the inner ones too
            for job in (self._jobs[each.name] for each in box.jil.subtree[1:]):
                if job.status is not _Status.RUNNING:
                    self._activate(job)
        due = [job for each in box.jil.children if (job := self._jobs[each.name]).is_due]
        box.unfinished = len(due)
        for job in due:
            self._at(max(self._now, job.not_before), partial(self._try, job))
        self._judge(box)

    def _activate(self, job: _Job) -> None:
        assert job.jil.box
        clock, box = job.clock, self._jobs[job.jil.box.name]
        own_time = next(clock.from_on(self._now, clock.times)) if clock.times else None
        job.not_before = own_time or clock.opens_at(self._now)
        job.is_due = (box.is_due or not box.jil.box) and clock.runs_on(clock.date_at(own_time or self._now))
        self._set(job, _Status.ACTIVATED if job.is_due else _Status.INACTIVE)

    # Ending

    def _end(self, job: _Job, status: _Status, started_at: Instant) -> None:
        if job.status is not _Status.RUNNING or job.started_at != started_at:
            return
        job.ended_at = self._now
        self._set(job, status)
        for member in (self._jobs[each.name] for each in job.jil.subtree[1:]):
            if member.is_due:
                member.is_due = False
                self._set(member, _Status.INACTIVE)
            elif status is not _Status.SUCCESS and member.jil.is_on("job_terminator"):
                self._end(member, _Status.TERMINATED, member.started_at)
        if job.jil.box and (box := self._jobs[job.jil.box.name]).status is _Status.RUNNING:
            box.unfinished -= 1
            if status is not _Status.SUCCESS and job.jil.is_on("box_terminator"):
                self._end(box, _Status.TERMINATED, box.started_at)
            self._pass_over_handlers(job)
            self._judge(box)

    def _pass_over_handlers(self, ended: _Job, *, was_passed_over: bool = False) -> None:
        """Gives up the members that wait for a failure which can no longer come, and what follows them."""
        if self._failing:
            return
        for job, _ in self._watchers[ended.jil.name]:
            if not (job.is_due and job.condition and job.jil.box and job.jil.top is ended.jil.top):
                continue
            named = [self._jobs.get(test.name) for test in tests(job.condition)]
            is_decided = all(
                each and not each.is_due and each.status is not _Status.RUNNING for each in named
            )
            is_a_handler = was_passed_over or waits_for_trouble(job.condition)
            box = self._jobs[job.jil.box.name]
            may_be_passed_over = is_decided and is_a_handler and box.status is _Status.RUNNING
            if may_be_passed_over and not self._holds(job.condition, job):
                job.is_due, job.status = False, _Status.INACTIVE
                box.unfinished -= 1
                self._pass_over_handlers(job, was_passed_over=True)
                if box.status is _Status.RUNNING:
                    self._judge(box)

    def _judge(self, box: _Job) -> None:
        success, failure = (condition_in(box.jil, key) for key in ("box_success", "box_failure"))
        if failure and self._holds(failure, box):
            self._end(box, _Status.FAILURE, box.started_at)
        elif success and self._holds(success, box):
            self._end(box, _Status.SUCCESS, box.started_at)
        elif box.unfinished <= 0:
            has_failed = any(self._jobs[each.name].status in _BAD for each in box.jil.children)
            override = (
                failure if has_failed else success
            )  # with one that does not hold, the box stays RUNNING
            if not override:
                self._end(box, _Status.FAILURE if has_failed else _Status.SUCCESS, box.started_at)
