"""Playing an estate through the model of AutoSys and through our simulator, and comparing each job's starts.

Both sides play the same days, with the same run times. A job agrees if it starts at the same moments on both, and on
the same runs of the jobs that it needs. If AutoSys starts REPORT at 01:00 on Friday's LOAD, and we would start it then
on Thursday's, it disagrees, and needs a hand.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import zip_longest
from sys import maxsize
from typing import NamedTuple

from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.simulate.simulation import Assumptions, Simulation
from easytask_tui.importers.jil.conditions import tests
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.jil.model import DateConditions, Model, Start, TopRun, World, condition_in
from easytask_tui.schedule.days import ONE_DAY, Instant

_TOLERANCE = 5.0  # a task that only stands for a box's success takes a second
_A_WEEK, _FIVE_WEEKS, _A_YEAR = 7, 35, timedelta(366)


class Disagreement(NamedTuple):
    at: Instant
    night: date
    words: str


class Agreement(NamedTuple):
    agrees: bool | None = None  # None if it never starts
    first: Disagreement | None = None
    was_played: bool = True


class _Stretch(NamedTuple):
    """Both sides start from nothing, so the first days are not compared."""

    played_from: date
    compared_from: date
    end: date


class Comparison:
    def __init__(self, catalogue: Catalogue, policy: Policy, world: World, today: date) -> None:
        """`policy` has only the pools that stand for `notrunning`, since the model knows no other limit."""
        self._catalogue, self._world, self._today = catalogue, world, today
        self._policy = replace(policy, max_parallel=maxsize, host_slots={})

    def of(self, jobs: Mapping[str, JilJob]) -> dict[JilJob, Agreement]:
        verdicts, links = dict.fromkeys(jobs.values(), Agreement()), _Links(jobs)
        # AutoSys's side of a job that was here before is not known, so what waits for one cannot be played.
        unplayed = set(links.downstream(top for top in links.tops if self._needs_an_earlier_job(top)))
        verdicts |= {job: Agreement(was_played=False) for top in unplayed for job in top.subtree}
        for part in links.parts(without=unplayed):
            for tops, stretch in self._stretches(part, links):
                for job, verdict in self._compare([top for top in tops if top not in unplayed], stretch):
                    if verdicts[job].first is None:  # keep the first disagreement
                        verdicts[job] = verdict
        for box in (job for job in jobs.values() if job.is_box and job.top not in unplayed):
            verdicts[box] = _of_a_box([verdicts[task] for task in box.tasks])
        return verdicts

    def _needs_an_earlier_job(self, top: JilJob) -> bool:
        new = self._catalogue.jobs
        return top.new_name not in new or not new.keys() >= set(new[top.new_name].upstreams)

    def _stretches(self, tops: list[JilJob], links: "_Links") -> Iterator[tuple[list[JilJob], _Stretch]]:
        """Five weeks, and the calendars' later dates. Where every week or day is alike, fewer show as much."""
        clocks = {job: DateConditions(job, self._world) for top in tops for job in top.subtree}
        today = self._today
        has_calendars = any(each.dates is not None or each.barred for each in clocks.values())
        if has_calendars or len({each.zone for each in clocks.values()}) > 1:
            before, days = _A_WEEK + 1, _FIVE_WEEKS
        elif any(len(each.weekdays) < _A_WEEK for each in clocks.values()):
            before, days = _A_WEEK + 1, _A_WEEK + 1
        else:
            before, days = 2, 3
        yield tops, _Stretch(today - timedelta(before), today, today + timedelta(days))
        rare: defaultdict[date, list[JilJob]] = defaultdict(list)
        users: defaultdict[frozenset[date], list[JilJob]] = defaultdict(list)
        for job, clock in clocks.items():
            for dates in filter(None, (clock.dates, clock.barred)):
                users[frozenset(dates)].append(job.top)
        for calendar, its_users in users.items():
            for day in _later_dates_to_play(calendar, users, today):
                rare[day] += its_users
        for day in sorted(rare):
            stretch = _Stretch(day - timedelta(_A_WEEK + 2), day - timedelta(1), day + timedelta(3))
            yield links.upstream(links.downstream(rare[day])), stretch

    def _compare(self, tops: Sequence[JilJob], stretch: _Stretch) -> Iterator[tuple[JilJob, Agreement]]:
        start, compared_from, end = map(self._catalogue.jobs[tops[0].new_name].days.start_of, stretch)
        model = Model((job for top in tops for job in top.subtree), self._world)
        model.play(start, end + _TOLERANCE)
        ours = self._our_starts(tops, start, end + _TOLERANCE)
        for job in (job for top in tops for job in top.tasks):
            # Half a minute off the hour, so that neither end falls between two starts that agree.
            theirs, mine = (
                [each for each in side[job] if compared_from - 30 <= each.at < end - 30]
                for side in (model.starts, ours)
            )
            if theirs or mine:
                first = next(
                    filter(None, (self._difference(job, *pair) for pair in zip_longest(theirs, mine))), None
                )
                yield job, Agreement(first is None, first)

    def _our_starts(
        self, tops: Sequence[JilJob], start: Instant, end: Instant
    ) -> defaultdict[JilJob, list[Start]]:
        jobs = {top.new_name: self._catalogue.jobs[top.new_name] for top in tops}
        by_name = {job.new_name: job for top in tops for job in top.tasks}
        tasks = {
            task.full_name: by_name[name]
            for job in jobs.values()
            for name, task in job.tasks.items()
            if name in by_name
        }
        assumptions = Assumptions(
            {name: job.seconds for name, job in tasks.items()},
            frozenset(name for name, job in tasks.items() if job in self._world.failing),
        )
        simulation = Simulation.of_files(
            Catalogue(jobs, self._catalogue.calendars), self._policy, start, assumptions
        )
        for _ in simulation.play(end):
            simulation.launches.clear()
        started = [
            (at, task)
            for members in simulation.runs.values()
            for task in members
            if task.full_name in tasks and (at := _start_of(task))
        ]
        started.sort(key=lambda each: each[0])
        runs: dict[int | None, TopRun] = {}
        for at, task in started:
            runs.setdefault(task.run.id, TopRun(at))
        top_named, starts = {top.new_name: top for top in tops}, defaultdict(list)
        for at, task in started:
            inputs = (each for each in task.inputs if each.run_id in runs and each.job != task.run.job.name)
            starts[tasks[task.full_name]].append(
                Start(at, {top_named[each.job]: runs[each.run_id] for each in inputs})
            )
        return starts

    def _difference(self, job: JilJob, theirs: Start | None, ours: Start | None) -> Disagreement | None:
        days = self._catalogue.jobs[job.top.new_name].days

        def shown(moment: Instant) -> str:
            return f"{days.local(moment):%a %Y-%m-%d %H:%M}"

        at = min(each.at for each in (theirs, ours) if each)
        if not (theirs and ours) or abs(theirs.at - ours.at) > _TOLERANCE:
            there, here = (f"at {shown(each.at)}" if each else "no more" for each in (theirs, ours))
            return Disagreement(at, days.date_of(at), f"AutoSys next starts it {there}, and easytask {here}")
        for top in theirs.used.keys() & ours.used.keys():
            their_run, our_run = theirs.used[top].first_start, ours.used[top].first_start
            if their_run and our_run and abs(their_run - our_run) > _TOLERANCE:
                words = f"AutoSys starts it on {top.name} of {shown(their_run)}, "
                words += f"and easytask on that of {shown(our_run)}"
                return Disagreement(at, days.date_of(at), words)
        return None


def _later_dates_to_play(
    dates: frozenset[date], calendars: Collection[frozenset[date]], today: date
) -> Iterator[date]:
    """Of a year's, one of each kind: by its weekday, and by which calendars have it and the days beside it."""
    ahead, kinds = sorted(each for each in dates if each >= today), set()
    for day in (each for each in ahead if each < ahead[0] + _A_YEAR):
        beside = [day - ONE_DAY, day, day + ONE_DAY]
        kind = day.weekday(), *(each in calendar for calendar in calendars for each in beside)
        if kind not in kinds and day >= today + timedelta(_FIVE_WEEKS - 1):
            yield day
        kinds.add(kind)


def _start_of(task: TaskRun) -> Instant | None:
    """Of its command, if it has one, and not of the wait before that."""
    return task.started_at if task.attempt and (task.attempt.cmd or not task.definition.cmd) else None


def _of_a_box(members: Iterable[Agreement]) -> Agreement:
    """It starts at the right times if any job in it does."""
    starting = [each for each in members if each.agrees is not None]
    firsts = [each.first for each in starting if each.first]
    if starting and len(firsts) == len(starting):
        return Agreement(False, min(firsts))
    return Agreement(True if starting else None)


class _Links:
    """Between top jobs. Each method's answer includes those that it is given."""

    def __init__(self, jobs: Mapping[str, JilJob]) -> None:
        self.tops = [job for job in jobs.values() if not job.box]
        self._above: defaultdict[JilJob, list[JilJob]] = defaultdict(list)
        self._below: defaultdict[JilJob, list[JilJob]] = defaultdict(list)
        for job in jobs.values():
            if not (condition := condition_in(job)):
                continue
            for test in tests(condition):
                if other := jobs.get(test.name):
                    self._above[job.top].append(other.top)
                    self._below[other.top].append(job.top)

    def upstream(self, tops: Iterable[JilJob]) -> list[JilJob]:
        return reachable(tops, self._above.__getitem__)

    def downstream(self, tops: Iterable[JilJob]) -> list[JilJob]:
        return reachable(tops, self._below.__getitem__)

    def parts(self, without: set[JilJob]) -> Iterator[list[JilJob]]:
        """Sets that have nothing to do with each other."""
        seen = set(without)
        for top in (each for each in self.tops if each not in seen):
            part = reachable(
                [top], lambda each: (it for it in self._above[each] + self._below[each] if it not in without)
            )
            seen.update(part)
            yield part
