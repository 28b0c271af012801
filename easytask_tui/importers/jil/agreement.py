"""Playing an estate through the model of AutoSys and through our simulator, and comparing each job's starts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from easytask_tui.importers.jil.model import Clock, Model, Start, TopRun, World, condition_in
from easytask_tui.schedule.days import Instant

_TOLERANCE = 5.0  # a task that only stands for a box's success takes a second
_A_WEEK, _FIVE_WEEKS = 7, 35


class Disagreement(NamedTuple):
    at: Instant
    night: date
    words: str


class Verdict(NamedTuple):
    agrees: bool | None = None  # None if it never starts
    first: Disagreement | None = None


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

    def of(self, jobs: Mapping[str, JilJob]) -> dict[JilJob, Verdict]:
        verdicts = dict.fromkeys(jobs.values(), Verdict())
        for tops in _linked_parts(jobs):
            # What waits for a job that was here before cannot be played: AutoSys's side of that is not known.
            names = {top.new_name for top in tops}
            if all(name in self._catalogue.jobs and not self._needs_others(name, names) for name in names):
                for stretch in self._stretches([job for top in tops for job in top.subtree]):
                    for job, verdict in self._compare(tops, stretch):
                        verdicts[job] = verdict if verdicts[job].first is None else verdicts[job]
        for box in (job for job in jobs.values() if job.is_box):
            verdicts[box] = _of_a_box([verdicts[task] for task in box.tasks])
        return verdicts

    def _needs_others(self, name: str, known: set[str]) -> bool:
        return not known.issuperset(self._catalogue.jobs[name].upstreams)

    def _stretches(self, jobs: Sequence[JilJob]) -> Iterator[_Stretch]:
        """Five weeks, and each rarer job's next date. Where every week or day is alike, fewer show as much."""
        clocks, today = [Clock(job, self._world) for job in jobs], self._today
        if (
            any(each.dates is not None or each.barred for each in clocks)
            or len({each.zone for each in clocks}) > 1
        ):
            before, days = _A_WEEK + 1, _FIVE_WEEKS
        elif any(len(each.weekdays) < _A_WEEK for each in clocks):
            before, days = _A_WEEK + 1, _A_WEEK + 1
        else:
            before, days = 2, 3
        yield _Stretch(today - timedelta(before), today, today + timedelta(days))
        upcoming = (min((day for day in each.dates or () if day >= today), default=today) for each in clocks)
        for day in sorted({day for day in upcoming if day >= today + timedelta(_FIVE_WEEKS - 1)}):
            yield _Stretch(day - timedelta(_A_WEEK + 2), day - timedelta(1), day + timedelta(3))

    def _compare(self, tops: Sequence[JilJob], stretch: _Stretch) -> Iterator[tuple[JilJob, Verdict]]:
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
                yield job, Verdict(first is None, first)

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


def _start_of(task: TaskRun) -> Instant | None:
    """Of its command, if it has one, and not of the wait before that."""
    return task.started_at if task.attempt and (task.attempt.cmd or not task.definition.cmd) else None


def _of_a_box(members: Iterable[Verdict]) -> Verdict:
    """It starts at the right times if any job in it does."""
    starting = [each for each in members if each.agrees is not None]
    firsts = [each.first for each in starting if each.first]
    if starting and len(firsts) == len(starting):
        return Verdict(False, min(firsts))
    return Verdict(True if starting else None)


def _linked_parts(jobs: Mapping[str, JilJob]) -> Iterator[list[JilJob]]:
    """The top jobs, in sets that have nothing to do with each other."""
    linked: dict[JilJob, list[JilJob]] = {job: [] for job in jobs.values() if not job.box}
    for job in jobs.values():
        condition = condition_in(job)
        for other in (
            jobs[test.name] for test in (tests(condition) if condition else ()) if test.name in jobs
        ):
            linked[job.top].append(other.top)
            linked[other.top].append(job.top)
    seen: set[JilJob] = set()
    for top in (each for each in linked if each not in seen):
        part = reachable([top], linked.__getitem__)
        seen.update(part)
        yield part
