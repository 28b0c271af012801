"""What the next shift needs to know, from the store alone."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from easytask_tui.definitions.names import bare
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain.marks import covered_by
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.explain.wording import describe, reason_of
from easytask_tui.engine.model.causes import Late
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.holds import target_of
from easytask_tui.engine.model.jobs import Flags, JobState
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.waits import ForApproval
from easytask_tui.engine.simulate.outlook import look_ahead
from easytask_tui.engine.simulate.simulation import Simulation
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY
from easytask_tui.service import engine_copy
from easytask_tui.store import audit, problems
from easytask_tui.store.reader import Reader

_NOT_WORTH_TELLING = (Verb.ENABLE_DEBUG, Verb.DISABLE_DEBUG, Verb.TEST_ALERT)
_MOST_LISTED_APART = 5  # of like events in a row


class Item(NamedTuple):
    name: str
    text: str
    at: Instant | None = None


class Handover(NamedTuple):
    problems: list[Item]
    approvals: list[Item]
    at_risk: list[Item]
    holds: list[Item]
    freezes: list[Item]
    bypasses: list[Item]
    disabled: list[Item]
    not_saved: list[Item]
    repairs: list[Item]
    closed_problems: list[Item]


def gather(reader: Reader, since: Instant, now: Instant) -> Handover:
    """`since` limits what was done. What is still in force is listed however old it is."""
    engine = engine_copy.copy_of_engine(reader, now)
    jobs = [job for job in engine.jobs.values() if not job.removed or job.working]
    tasks = [task for job in jobs for task in _task_runs(job)]
    flags = [(job, name, each) for job in jobs for name, each in job.flags.items()]
    return Handover(
        problems=[
            Item(each.name, f"problem {each.id}, {each.kind.value}: {each.summary}", each.since)
            for each in problems.open_problems(reader)
            if each.kind is not ProblemKind.APPROVAL
        ],
        approvals=[
            Item(task.full_name, f"{_run_of(task)}: {task.wait.question}", task.wait.since)
            for task in tasks
            if isinstance(task.wait, ForApproval)
        ],
        holds=[Item(target_of(hold.scope) or hold.scope, hold.reason) for hold in engine.holds_set],
        freezes=[
            *(
                Item(name, f"on {day}: {describe(cause)}")
                for job, name, each in flags
                for day, cause in sorted(each.frozen.items())
                if day >= job.definition.days.date_of(now)
            ),
            *(
                Item(task.full_name, f"{_run_of(task)}: {describe(task.frozen)}")
                for task in tasks
                if task.frozen
                and task.state not in FINISHED
                and not _is_frozen_today(engine.jobs[task.run.job.name], task, now)
            ),
        ],
        bypasses=[
            *(
                Item(name, f"{covered_by(bypass, job)}: {describe(bypass.by)}")
                for job, name, each in flags
                for bypass in each.bypasses
            ),
            *(
                Item(task.full_name, f"{_run_of(task)}: {describe(task.bypassed)}", task.finished_at)
                for task in tasks
                if task.bypassed and (task.finished_at or now) >= since
            ),
        ],
        disabled=[Item(name, describe(each.disabled)) for _, name, each in flags if each.disabled],
        not_saved=[
            Item(name, words) for job, name, each in flags if (words := _unlike_its_file(job, name, each))
        ],
        repairs=list(_repairs(reader, since)),
        closed_problems=[
            Item(each.name, f"{each.kind.value}, {each.outcome}: {each.summary}", each.ended_at)
            for each in problems.ended_since(reader, since)
        ],
        at_risk=list(_at_risk(reader, engine, now)),  # last, since the forecast changes the copy
    )


def _unlike_its_file(job: JobState, name: str, flags: Flags) -> str | None:
    definition = job.definition.tasks.get(bare(name)) if "/" in name else job.definition
    if definition and flags.enabled and not definition.active:
        return "enabled, but `active` is false"
    return "disabled, but `active` is true" if definition and flags.disabled and definition.active else None


def _task_runs(job: JobState) -> Iterator[TaskRun]:
    for run in dict.fromkeys([*job.open_runs(), *job.alone.values(), job.latest]):
        yield from run.tasks.values() if run else ()


def _is_frozen_today(job: JobState, task: TaskRun, now: Instant) -> bool:
    today = job.definition.days.date_of(now)
    return any(today in job.flags_of(name).frozen for name in (job.name, task.full_name))


def _run_of(task: TaskRun) -> str:
    return f"run {task.run.id} of {task.run.run_date}"


def _repairs(reader: Reader, since: Instant) -> Iterator[Item]:
    done = (
        each
        for each in audit.events(reader, since=since)
        if each.accepted and each.origin != "scheduler" and each.event not in _NOT_WORTH_TELLING
    )
    for (event, actor, note), alike in groupby(done, lambda each: (each.event, each.actor, each.note)):
        events, noted = list(alike), f" (note: {note})" if note else ""
        if len(events) > _MOST_LISTED_APART:
            names = some(dict.fromkeys(each.target for each in events if each.target) or ["everything"])
            yield Item(names, f"{event} by {actor}, {len(events):,} times{noted}", events[0].at)
        else:
            yield from (
                Item(each.target or "", f"{event} by {actor}: {each.reason}{noted}", each.at)
                for each in events
            )


def _at_risk(reader: Reader, engine: Engine, now: Instant) -> Iterator[Item]:
    if all(not job.definition.deadlines for job in engine.jobs.values()):
        return
    simulation = Simulation(engine, engine_copy.as_usual(reader))
    outlook = look_ahead(simulation, now + DAY)
    for streak in (each for each in outlook.streaks if each.at_risk):
        run = streak.first
        if run.deadline and run.deadline <= now:
            why = "it is already late"
        elif run.state is State.SUCCESS and run.finished_at:
            why = f"expected to end at {run.job.days.local(run.finished_at):%H:%M}"
        else:
            why = streak.waits or reason_of(run) or ("not expected to end" if run.is_open else run.state.name)
        yield Item(run.job.name, f"run of {run.run_date}: {why}", run.deadline or run.scheduled_at)
    yield from _starts_and_members_at_risk(simulation.runs, now)
    if outlook.until < now + DAY:
        yield Item(
            "", "deadlines after this time were not checked, as there are too many runs", outlook.until
        )


def _starts_and_members_at_risk(played: Iterable[Run], now: Instant) -> Iterable[Item]:
    """For each such deadline, the first run that would miss it."""
    found: dict[tuple[str, bool], Item] = {}
    for run in played:
        for limit, to_start, member in run.job.deadlines:
            node, at = run.tasks.get(member or "", run), run.deadline_for(run.job, limit)
            missed = ((each.to_start, each.member) for each in node.warnings if isinstance(each, Late))
            if at and now < at <= now + DAY and (to_start, member if node is run else None) in missed:
                name = f"{run.job.name}/{member}" if member else run.job.name
                text = f"run of {run.run_date}: not expected to {'start' if to_start else 'end'} by then"
                if to_start or member:
                    found.setdefault((name, to_start), Item(name, text, at))
    return found.values()
