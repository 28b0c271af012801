"""The launch of a task that is tried by itself. What a run would give it has to be named instead."""

import datetime
import time
from collections.abc import Mapping
from typing import NamedTuple

from easytask_tui.config.placeholders import previous_values_named, values_named
from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.wording import quoted
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.catalogue import Catalogue, FileWait, Job, Task
from easytask_tui.definitions.dating import RunTime, lacks_a_previous_trigger, task_on
from easytask_tui.definitions.names import split_item
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.attempts import ITEM, LINE, Launch, UpstreamValues
from easytask_tui.engine.model.causes import Simple
from easytask_tui.engine.model.events import Refused, parse_time
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.parameters import checked
from easytask_tui.runners.foreground import KEY
from easytask_tui.schedule.series import DAY
from easytask_tui.service.engine_copy import policy_of


class Trial(NamedTuple):
    target: str
    run_date: datetime.date | None
    at: str | None
    params: Mapping[str, str]
    item: str | None
    values: Mapping[tuple[str, str], str]  # by task and key
    file: str | None
    line: str | None
    on_any_host: bool


def launch_for(trial: Trial, catalogue: Catalogue, settings: Settings) -> Launch:
    name, named_item = split_item(catalogue.names().resolve_with_item(trial.target))
    job = catalogue.jobs[name.partition("/")[0]]
    task = _task_in(job, name)
    if not (trial.on_any_host or policy_of(settings).is_here(task.run_on_host)):
        raise WorkspaceError(f"{name} runs on {task.run_on_host}. To try it on this machine, add --here.")
    _check_what_it_is_for(trial, job, task)
    try:
        params = checked(job, trial.params, {})
    except Refused as refused:
        raise WorkspaceError(str(refused)) from None
    now, published = time.time(), _published(job, task, trial.values)
    run_date = trial.run_date or job.days.date_of(now)
    run_time = _time_on(run_date, parse_time(trial.at) if trial.at else None, job, catalogue)
    if lacks_a_previous_trigger(task, run_time, job):
        raise WorkspaceError(f"{name} cannot start: {describe(Simple.NO_PREVIOUS_TRIGGER)}.")
    return Launch(
        key=KEY,
        task=task_on(task.part(has_waited=True), run_time, job),
        run_id=0,
        number=1,
        run_date=run_date,
        scheduled=job.days.local(run_time.scheduled_at),
        values=_for_env(job, task, trial.values),
        variables=params
        | ({LINE: trial.line} if trial.line else {})
        | _item_of(task, [each for each in (named_item, trial.item) if each is not None]),
        file=trial.file,
        upstream=tuple(
            UpstreamValues(member, own, is_collected=False)
            for member, own in published.items()
            if member in job.tasks
        ),
        not_secret=settings.not_secret,
    )


def _check_what_it_is_for(trial: Trial, job: Job, task: Task) -> None:
    watches_files = job.watcher and not job.listing_command
    if trial.file and not (watches_files or job.is_follower or isinstance(task.wait_for, FileWait)):
        raise WorkspaceError(f"{task.full_name} waits for no file, so it takes no --file.")
    if trial.line and not (job.listing_command or job.is_follower):
        raise WorkspaceError(f'{job.name} has no "on_output", so it takes no --line.')
    if watches_files and not trial.file:
        raise WorkspaceError(f"{job.name} runs once for each file. Give --file PATH.")
    if job.listing_command and not trial.line:
        raise WorkspaceError(f"{job.name} runs once for each line. Give --line TEXT.")


def _time_on(run_date: datetime.date, clock: datetime.time | None, job: Job, catalogue: Catalogue) -> RunTime:
    """By default, as for a force: now or, on another date, its last trigger."""
    above = reachable([job], lambda each: [catalogue.jobs[name] for name in each.needed if each.is_follower])
    triggered, now = next((each for each in above if each.schedule), job), time.time()
    if clock is not None:
        return RunTime(run_date, at := job.days.at(run_date, clock), at, triggered)
    is_today, end = run_date == job.days.date_of(now), job.days.end_of(run_date)
    last = triggered.schedule and triggered.schedule.last_on(run_date, now if is_today else end + DAY)
    if is_today:
        at = now
    elif last:
        at = last.at
    else:
        at = job.days.at(run_date, job.days.local(now).time())
    return RunTime(run_date, at, last.at if last else at, triggered)


def _task_in(job: Job, name: str) -> Task:
    member = name.partition("/")[2]
    if job.kind == "group" and not member:
        raise WorkspaceError(
            f"{name} is a group, and `try` takes one task: {some(job.tasks) or 'it has none'}.\n"
            f"  For the whole group, use `easytask run {name}`."
        )
    task = job.tasks[member or name]
    if task.call:
        raise WorkspaceError(
            f"{name} calls {task.call}, and has no command of its own. Try a task of that job."
        )
    if not task.cmd:
        raise WorkspaceError(f'{name} only waits, and has no "cmd" to try.')
    return task


def _item_of(task: Task, given: list[str]) -> dict[str, str]:
    if task.for_each is None and given:
        raise WorkspaceError(f'{task.full_name} has no "for_each", so it takes no item.')
    if task.for_each is not None and len(given) != 1:
        listed = (
            f", such as {quoted(task.for_each[0])}"
            if task.for_each and isinstance(task.for_each, tuple)
            else ""
        )
        raise WorkspaceError(f"{task.full_name} runs once for each item. Give one with --item{listed}.")
    return {ITEM: given[0]} if given else {}


def _published(job: Job, task: Task, given: Mapping[tuple[str, str], str]) -> dict[str, dict[str, str]]:
    """By member and key."""
    found: dict[str, dict[str, str]] = {}
    wanted = dict.fromkeys(each for text in task.env.values() for each in values_named(text))
    for (name, key), text in given.items():
        member = name.removeprefix(f"{job.name}/")
        if (member, key) in wanted or (member in job.tasks and member != task.name):
            found.setdefault(member, {})[key] = text
        elif (member, key) not in _watermarks_of(task):
            raise WorkspaceError(f"--value names {quoted(name)}, which is no other member of {job.name}.")
    # With no previous value, a command may load everything from the start, so that has to be asked for too.
    named = {(name.removeprefix(f"{job.name}/"), key) for name, key in given}
    if missing := [
        f"--value {name}.{key}=TEXT"
        for name, key in (*wanted, *_watermarks_of(task))
        if (name, key) not in named
    ]:
        raise WorkspaceError(
            f"{task.full_name} takes what other tasks or earlier runs publish. Give {' '.join(missing)}."
        )
    return found


def _watermarks_of(task: Task) -> list[tuple[str, str]]:
    return list(dict.fromkeys(each for text in task.env.values() for each in previous_values_named(text)))


def _for_env(job: Job, task: Task, given: Mapping[tuple[str, str], str]) -> dict[str, str]:
    named = {f"V:{name.removeprefix(f'{job.name}/')}.{key}": text for (name, key), text in given.items()}
    return named | {
        f"V:{name}.{key} previous": named[f"V:{name}.{key}"] for name, key in _watermarks_of(task)
    }
