"""The last step: checks the fields of a draft against each other, and makes a `Job` of one that passed."""

import hashlib
import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from easytask_tui.definitions.catalogue import Document, Job, Task
from easytask_tui.definitions.drafts import Draft
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.fields import CommandFields, ScheduleFields
from easytask_tui.definitions.graph import upstream_first
from easytask_tui.definitions.problems import Problem
from easytask_tui.schedule.days import Days
from easytask_tui.schedule.series import DAY
from easytask_tui.schedule.triggers import EVERY_DAY, MONDAY_TO_FRIDAY, Schedule, Trigger, Weekdays, Window

_TRIGGER_KEYS = ("trigger_times", "run_frequency", "cron", "every")
_SCHEDULE_KEYS = frozenset(ScheduleFields.model_fields)
_TASK_KEYS = frozenset({*CommandFields.model_fields, "tid"})
_JOB_KEYS = ("description", "active", "team", "instance", "dependency", "max_parallel")
_NESTING_KEYS = ("defaults", "tasks", "task_group")
_INHERITED_KEYS = ("team", "instance")
# Whether a schedule ever fires does not hang on when that is asked, so loading needs no clock.
_START_OF_2025 = 1_735_689_600


def problems_of(draft: Draft, default_zone: ZoneInfo) -> Iterator[Problem]:
    if draft.role == "task" and not _has_command(draft):
        yield draft.problem("cmd", f'{draft.title} has no "cmd"', 'Add the command, as in "cmd": "echo hi".')
    if draft.group is None and not draft.mentions("task_group"):
        yield from _schedule_problems(draft, default_zone)
    elif draft.group is not None:
        for key in sorted(_SCHEDULE_KEYS.intersection(draft.values)):
            fault = f'{draft.title} has "{key}", but a member of a group has no schedule of its own'
            yield draft.problem(key, fault, f"Move it to {draft.group.title}, or make this a single task.")


def _has_command(task: Draft) -> bool:
    if task.mentions("cmd") or task.mentions("wait_for"):
        return True
    if task.group is None:
        return False
    return task.group.defaults.mentions("cmd") if task.group.defaults else task.group.mentions("defaults")


def _schedule_problems(job: Draft, default_zone: ZoneInfo) -> Iterator[Problem]:
    keys = [key for key in job.written if key in _TRIGGER_KEYS]
    mask = job.values.get("day_of_week")
    if len(keys) > 1:
        given = " and ".join(f'"{key}"' for key in keys)
        yield job.problem(
            keys[1], f"{job.title} has {given}", "A schedule has one trigger. Keep one of them."
        )
    elif job.values.get("run_day_of_week") and mask and not mask <= MONDAY_TO_FRIDAY:
        fault = f'{job.title} is ambiguous: "run_day_of_week" means Monday to Friday, but "day_of_week" has'
        yield job.problem("run_day_of_week", f"{fault} weekend days", "Remove one of the two.")
    elif schedule := _schedule(job, _days(job, default_zone)):
        if not _ever_fires(schedule):
            key = keys[0] if schedule.weekdays else "day_of_week"
            remedy = 'Choose days that exist and that "day_of_week" allows. To pause it, set "active": false.'
            yield job.problem(key, f"{job.title} has a schedule that never fires", remedy)
        elif isinstance(window := schedule.trigger, Window) and not window.length and window.step < DAY:
            fault = f'{job.title} runs once a day: its "run_frequency" ends when it starts'
            yield job.problem(
                keys[0], fault, 'For the whole day, start at "00:00" and end at "23:59".', "warning"
            )
    elif _weekdays(job) != EVERY_DAY and not job.faulty:
        key = "run_day_of_week" if mask is None else "day_of_week"
        remedy = 'Add "trigger_times", "run_frequency", "cron" or "every".'
        yield job.problem(key, f'{job.title} has no trigger, so "{key}" has no effect', remedy, "warning")


def build(job: Draft, default_zone: ZoneInfo) -> Job:
    document = json.loads(json.dumps(_document(job)))  # a plain copy, with no hold on the file's positions
    days = _days(job, default_zone)
    return Job(
        name=job.values["name"],
        kind="group" if job.role == "group" else "task",
        source=job.source,
        document=document,
        version=hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:16],
        days=days,
        tasks=_members(job) if job.role == "group" else {job.values["name"]: _task(job, "", {})},
        id=job.id,
        schedule=_schedule(job, days),
        **{key: job.values[key] for key in _JOB_KEYS if key in job.values},
    )


def _document(draft: Draft) -> Document:
    document = {key: value for key, value in draft.written.items() if key not in _NESTING_KEYS}
    if draft.defaults and draft.defaults.written:
        document["defaults"] = draft.defaults.written
    if draft.members:
        document["tasks"] = [_document(member) for member in draft.members]
    return document


def _members(group: Draft) -> dict[str, Task]:
    defaults = {key: group.values[key] for key in _INHERITED_KEYS if key in group.values}
    defaults |= group.defaults.values if group.defaults else {}
    tasks = {member.values["name"]: _task(member, f"{group.name}/", defaults) for member in group.members}
    order = upstream_first({name: names(task.condition) for name, task in tasks.items()})
    return {name: tasks[name] for name in order}


def _task(draft: Draft, prefix: str, defaults: dict[str, Any]) -> Task:
    fields = defaults | {key: value for key, value in draft.values.items() if key in _TASK_KEYS}
    if "env" in defaults and "env" in draft.values:
        fields["env"] = defaults["env"] | draft.values["env"]
    name = draft.values["name"]
    condition = draft.values.get("dependency")
    return Task(name=name, full_name=prefix + name, source=draft.source, condition=condition, **fields)


def _days(job: Draft, default_zone: ZoneInfo) -> Days:
    return Days(ZoneInfo(job.values["timezone"]) if "timezone" in job.values else default_zone)


def _weekdays(job: Draft) -> Weekdays:
    usual = MONDAY_TO_FRIDAY if job.values.get("run_day_of_week") else EVERY_DAY
    weekdays: Weekdays = job.values.get("day_of_week", usual)
    return weekdays


def _schedule(job: Draft, days: Days) -> Schedule | None:
    trigger = next((job.values[key] for key in _TRIGGER_KEYS if key in job.values), None)
    return None if trigger is None else _shared_schedule(trigger, days, _weekdays(job))


@lru_cache(maxsize=4096)
def _shared_schedule(trigger: Trigger, days: Days, weekdays: Weekdays) -> Schedule:
    return Schedule(trigger, days, weekdays)


@lru_cache(maxsize=4096)
def _ever_fires(schedule: Schedule) -> bool:
    return bool(schedule.weekdays) and schedule.next_after(_START_OF_2025) is not None
