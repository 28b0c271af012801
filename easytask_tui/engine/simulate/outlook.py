"""What a simulation expects of one open run, and of the time to come. Its work is bounded in both."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice
from typing import NamedTuple

from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import HELD, Origin, Phase, Run
from easytask_tui.engine.simulate.simulation import Simulation
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY

FURTHEST_END = 7 * DAY
_MOST_RUNS_AWAITED = 3000
_TASK_RUNS_SHARED = 10_000  # among the jobs
_RUNS_OF_A_JOB = range(2, 601)
_FOLLOWED_ON = 2 * DAY  # past the end, for the runs that are open then
_JUST_AFTER = 0.001
_CLOSE_TOGETHER = DAY / 6


def play_out(simulation: Simulation, job: str, run_id: int) -> Run | None:
    """An open run as it would end, or as it would still be in a week. None if that cannot be told."""
    jobs = simulation.engine.board.jobs
    known = [*jobs[job].open_runs(), *jobs[job].alone.values()] if job in jobs else []
    if (run := next((each for each in known if each.id == run_id), None)) is None:
        return None
    awaited = list(run.job.upstreams)
    for name in awaited:
        awaited += (
            [each for each in jobs[name].definition.upstreams if each not in awaited] if name in jobs else []
        )
    for name in jobs.keys() - set(awaited):
        _silence(jobs[name])
    for _ in simulation.play(simulation.now + FURTHEST_END):
        if run.phase is Phase.CLOSED:
            break
        if len(simulation.runs) > _MOST_RUNS_AWAITED + len(jobs):
            return None
    return run


def _silence(job: JobState) -> None:
    """Its next trigger does not fire, and so sets no other."""
    job.next_at = None


@dataclass(slots=True)
class Streak:
    """Runs of one job that come close together and end alike. Most are of one run."""

    runs: list[Run]
    at_risk: bool  # they would not have succeeded by their deadline
    waits: str  # why the first would not start at once
    is_open: bool  # it is in the store already
    goes_on: bool = False  # there were too many to follow further

    @property
    def first(self) -> Run:
        return self.runs[0]


class Later(NamedTuple):
    """The next trigger of a job that has none within an outlook."""

    at: Instant
    job: str
    run_date: date


class Outlook(NamedTuple):
    since: Instant
    until: Instant  # earlier than was asked for, if there was too much
    streaks: list[Streak]  # in the order of their triggers
    beyond: list[Later]


@dataclass(slots=True)
class _Watch:
    """Gives each job a share of the work, so that one that fires every second does not crowd out the rest."""

    simulation: Simulation
    waits: dict[Run, str] = field(default_factory=dict)
    spent: Counter[str] = field(default_factory=Counter)
    silenced: set[str] = field(default_factory=set)
    task_runs: int = 0

    def look(self, needed: set[str]) -> list[Run]:
        """At the runs that have opened since it last did. A job that others need is never cut short."""
        runs, jobs = self.simulation.runs, self.simulation.engine.board.jobs
        opened = list(islice(reversed(runs), len(runs) - len(self.waits)))
        for run in opened:
            job, size = jobs[run.job.name], len(run.job.tasks) or 1
            self.waits[run] = _why_it_waits(run)
            self.spent[job.name] += 1
            self.task_runs += size
            share = _TASK_RUNS_SHARED // (len(jobs) * size)
            spent = self.spent[job.name] >= min(max(share, _RUNS_OF_A_JOB[0]), _RUNS_OF_A_JOB[-1])
            if spent and job.name not in needed and job.next_at is not None:
                self.silenced.add(job.name)
                _silence(job)
        return opened


def _why_it_waits(run: Run) -> str:
    if run.started_at is not None or run.phase is Phase.CLOSED:
        return ""
    ready = (task.reason for task in run.tasks.values() if task.is_busy)
    return next(ready, "") or run.reason


def look_ahead(simulation: Simulation, until: Instant, give_up: Callable[[], bool] = bool) -> Outlook:
    since, jobs = simulation.now, simulation.engine.board.jobs
    already = {run for job in jobs.values() for run in _of_the_present(job, since)}
    simulation.held |= {run: copy(run) for run in already if run.state in HELD}
    simulation.runs |= {run: [] for run in already - simulation.runs.keys()}
    needed = {name for job in jobs.values() for name in job.definition.upstreams}
    most = _TASK_RUNS_SHARED + 3 * sum(len(job.definition.tasks) for job in jobs.values())
    triggers = [
        Later(at, job.name, job.definition.days.date_of(at))
        for job in jobs.values()
        if (at := job.next_run_at)
    ]
    watch, followed_until = _Watch(simulation), until + _FOLLOWED_ON
    unfinished: list[Run] = []
    for moment in simulation.play(followed_until):
        opened = watch.look(needed)
        unfinished += opened if moment < until else []
        while unfinished and unfinished[-1].phase is Phase.CLOSED:
            unfinished.pop()
        if (moment >= until and not unfinished) or watch.task_runs > most or give_up():
            followed_until, until = moment, min(until, moment + _JUST_AFTER)
            break
    coming = [run for run in watch.waits if run in already or since <= run.opened_at < until]
    streaks = _streaks(coming, already, watch, followed_until)
    for name, last in {streak.first.job.name: streak for streak in sorted(streaks, key=_last_at)}.items():
        last.goes_on = name in watch.silenced and (jobs[name].next_run_at or until) < until
    for (name, deadline), why in simulation.unopened.items():
        if since < deadline < until:
            streaks.append(Streak([_unopened(jobs[name].definition, deadline, why)], True, "", False))
    streaks.sort(key=lambda streak: streak.first.scheduled_at)
    listed = {run.job.name for run in coming if run not in already}
    return Outlook(
        since,
        until,
        streaks,
        sorted(each for each in triggers if each.at >= until and each.job not in listed),
    )


def _unopened(job: Job, deadline: Instant, why: str) -> Run:
    """A stand-in, at its deadline, for the run of a group that its upstreams would not have opened by then."""
    return Run(
        id=0,
        job=replace(job, must_finish_by=None),
        origin=Origin.UPSTREAM,
        scheduled_at=deadline,
        run_date=job.days.date_of(deadline),
        opened_at=deadline,
        finished_at=deadline,
        phase=Phase.CLOSED,
        reason=why,
    )


def _of_the_present(job: JobState, now: Instant) -> Iterator[Run]:
    """A run that has ended badly still has a future, while there is time to mend it."""
    yield from job.open_runs()
    if (run := job.current) and run.needs_attention and (run.deadline or now) > now:
        yield run


def _last_at(streak: Streak) -> Instant:
    return streak.runs[-1].scheduled_at


def _streaks(runs: Iterable[Run], already: set[Run], watch: _Watch, until: Instant) -> list[Streak]:
    streaks: list[Streak] = []
    latest: dict[object, Streak] = {}
    for played in sorted(runs, key=lambda run: (run.scheduled_at, run.id)):
        run, waits = watch.simulation.held.get(played, played), watch.waits[played]
        at_risk, is_open = _is_at_risk(run, until), played in already
        # One that is still at work when the simulation stops goes with those that succeeded.
        state = run.state if run.phase is Phase.CLOSED or run.started_at is None else State.SUCCESS
        alike = run.job.name, run.origin, state, at_risk, is_open, bool(waits)
        streak = latest.get(alike)
        if streak and not is_open and run.scheduled_at - _last_at(streak) <= _CLOSE_TOGETHER:
            streak.runs.append(run)
        else:
            latest[alike] = Streak([run], at_risk, waits, is_open)
            streaks.append(latest[alike])
    return streaks


def _is_at_risk(run: Run, until: Instant) -> bool:
    deadline = run.deadline
    return deadline is not None and (run.phase is Phase.CLOSED or deadline < until) and not run.met(deadline)
