"""The forecast: what a simulation expects of one open run, and of the time to come. Both are bounded."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from typing import NamedTuple

from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.wording import reason_of
from easytask_tui.engine.model.causes import Cause
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import HELD, Origin, Run, Stage
from easytask_tui.engine.simulate.simulation import Simulation
from easytask_tui.schedule.days import JUST, Instant
from easytask_tui.schedule.series import DAY

FURTHEST_END = 7 * DAY
_MOST_RUNS_AWAITED = 3000
_TASK_RUNS_SHARED = 10_000  # among the jobs
_RUNS_OF_A_JOB = range(2, 601)
_FOLLOWED_ON = 2 * DAY  # past the end, for the runs that are open then
_CLOSE_TOGETHER = DAY / 6


def play_out(simulation: Simulation, job: str, run_id: int) -> Run | None:
    """An open run as it would end, or as it would still be in a week. None if that cannot be told."""
    jobs = simulation.engine.jobs
    known = [*jobs[job].open_runs(), *jobs[job].alone.values()] if job in jobs else []
    if (run := next((each for each in known if each.id == run_id), None)) is None:
        return None
    awaited = reachable(
        run.job.upstreams, lambda name: jobs[name].definition.upstreams if name in jobs else ()
    )
    for name in jobs.keys() - awaited:
        simulation.stop_triggers(name)
    for _ in simulation.play(simulation.now + FURTHEST_END):
        if not run.is_open:
            break
        if len(simulation.runs) > _MOST_RUNS_AWAITED + len(jobs):
            return None
    return run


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
    definition: Job


class Outlook(NamedTuple):
    since: Instant
    until: Instant  # earlier than was asked for, if there was too much
    followed_until: Instant  # for the ends of the runs that are open at `until`
    runs: list[Run]  # those that are open now and those to come, in the order of their triggers
    streaks: list[Streak]  # the same runs, and the deadlines of groups that would have none
    beyond: list[Later]


class _Budget:
    """Limits the work to `most_runs`. Without that, each job gets a share, so a frequent job cannot use it all."""

    def __init__(self, simulation: Simulation, most_runs: int | None) -> None:
        jobs = simulation.engine.jobs
        self.stopped: set[str] = set()
        self._simulation, self._jobs, self._most_runs = simulation, jobs, most_runs
        self._needed = {name for job in jobs.values() for name in job.definition.upstreams}
        self._runs = Counter[str]()
        shared = _TASK_RUNS_SHARED + 3 * sum(_size(job.definition) for job in jobs.values())
        self._left = shared if most_runs is None else most_runs

    @property
    def is_spent(self) -> bool:
        return self._left < 0

    def spend(self, run: Run, *, is_to_come: bool) -> None:
        if self._most_runs is not None:
            self._left -= is_to_come
            return
        job, size = self._jobs[run.job.name], _size(run.job) or 1
        self._left -= size
        self._runs[job.name] += 1
        share = min(max(_TASK_RUNS_SHARED // (len(self._jobs) * size), _RUNS_OF_A_JOB[0]), _RUNS_OF_A_JOB[-1])
        # A job that others need is never cut short.
        if self._runs[job.name] >= share and job.name not in self._needed and job.next_at is not None:
            self.stopped.add(job.name)
            self._simulation.stop_triggers(job.name)


def _size(job: Job) -> int:
    """In task runs, as far as its definition tells."""
    return sum(
        1 + len(set(task.for_each)) if isinstance(task.for_each, tuple) else 1 for task in job.tasks.values()
    )


def _why_it_waits(run: Run) -> str:
    if run.started_at is not None or not run.is_open:
        return ""
    ready = (reason_of(task) for task in run.tasks.values() if task.is_busy)
    return next(ready, "") or reason_of(run)


def look_ahead(
    simulation: Simulation,
    until: Instant,
    most_runs: int | None = None,
    give_up: Callable[[Instant], bool | None] = lambda _: False,
) -> Outlook:
    """With `most_runs` no run is left out, and it stops past that many. `give_up` is asked at each moment."""
    since, jobs = simulation.now, simulation.engine.jobs
    already = {run for job in jobs.values() for run in _present_runs(job, since)}
    for run in (run for run in already if run.state in HELD):
        simulation.keep_as_held(run)
    simulation.runs |= {run: [] for run in already - simulation.runs.keys()}
    budget, waits = _Budget(simulation, most_runs), dict[Run, str]()

    def play(end: Instant, is_done: Callable[[], bool] = lambda: False) -> Instant:
        """Returns how far it got."""
        for moment in simulation.play(end):
            for run in list(islice(reversed(simulation.runs), len(simulation.runs) - len(waits))):
                waits[run] = _why_it_waits(run)
                budget.spend(run, is_to_come=run.scheduled_at >= since)
            if budget.is_spent or is_done() or give_up(moment):
                return moment + JUST
        return end

    followed_until = until = min(until, play(until))
    coming = sorted(
        (run for run in waits if run in already or run.opened_at >= since),
        key=lambda run: (run.scheduled_at, run.id),
    )
    listed = {run.job.name for run in coming if run not in already and run.scheduled_at >= since}
    beyond = _next_triggers((job for job in jobs.values() if job.name not in listed), until)
    cut_short = {name for name in budget.stopped if (jobs[name].next_run_at or until) < until}
    unfinished = list(coming)

    def all_have_closed() -> bool:
        while unfinished and not unfinished[-1].is_open:
            unfinished.pop()
        return not unfinished

    if not (budget.is_spent or all_have_closed()):
        followed_until = max(until, play(until + _FOLLOWED_ON, all_have_closed))
    shown = {run: simulation.held.get(run, run) for run in coming}
    streaks = _streaks(shown, already, waits, followed_until)
    for name, last in {streak.first.job.name: streak for streak in sorted(streaks, key=_last_at)}.items():
        last.goes_on = name in cut_short
    for (name, deadline), why in simulation.unopened.items():
        if since < deadline < until:
            streaks.append(Streak([_unopened(jobs[name].definition, deadline, why)], True, "", False))
    streaks.sort(key=lambda streak: streak.first.scheduled_at)
    return Outlook(since, until, followed_until, list(shown.values()), streaks, beyond)


def _next_triggers(jobs: Iterable[JobState], until: Instant) -> list[Later]:
    found = (
        Later(at, job.name, job.definition.days.date_of(at), job.definition)
        for job in jobs
        if (at := job.next_run_at) is not None and at >= until
    )
    return sorted(found, key=lambda later: (later.at, later.job))


def _unopened(job: Job, deadline: Instant, why: Cause) -> Run:
    """A stand-in, at its deadline, for the run of a group that its upstreams would not have opened by then."""
    return Run(
        id=0,
        work=0,
        job=replace(job, must_finish_by=None),
        origin=Origin.UPSTREAM,
        scheduled_at=deadline,
        run_date=job.days.date_of(deadline),
        opened_at=deadline,
        finished_at=deadline,
        stage=Stage.DROPPED,
        cause=why,
        due_at=deadline,
    )


def _present_runs(job: JobState, now: Instant) -> Iterator[Run]:
    """Its open runs, and a failed run that can still be fixed before its deadline."""
    yield from job.open_runs()
    if (run := job.current) and run.needs_attention and (run.deadline or now) > now:
        yield run


def _last_at(streak: Streak) -> Instant:
    return streak.runs[-1].scheduled_at


def _streaks(
    shown: Mapping[Run, Run], already: set[Run], all_waits: Mapping[Run, str], until: Instant
) -> list[Streak]:
    streaks: list[Streak] = []
    latest: dict[object, Streak] = {}
    for played, run in shown.items():
        waits = all_waits[played]
        at_risk, is_open = _is_at_risk(run, until), played in already
        # One that is still running when the simulation stops goes with those that succeeded.
        state = run.state if not run.is_open or run.started_at is None else State.SUCCESS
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
    return deadline is not None and (not run.is_open or deadline < until) and not run.met(deadline)
