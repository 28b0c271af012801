"""The last step: makes a `Job` from a draft that has passed every check."""

import hashlib
import json
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from easytask_tui.definitions.calendars.lookup import Calendars
from easytask_tui.definitions.catalogue import Document, Job, Task, by_job, expression_in
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.graph import upstream_first
from easytask_tui.definitions.checking.inheriting import COMMAND_KEYS, NOT_FOR_A_CALL, OF_A_GROUP
from easytask_tui.definitions.checking.schedules import days_of, run_days_of, schedule_of
from easytask_tui.definitions.checking.watchers import watcher_of
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.fields.models import DefaultFields
from easytask_tui.schedule.days import Days
from easytask_tui.schedule.run_days import ALL_DAYS

# `Task` and `Job` have a field of the same name for each of these.
_TASK_KEYS = {
    *(DefaultFields.model_fields.keys() - {"calendar", "run_if"}),
    *("tid", "call", "wait_for", "teardown_of", "approval", "for_each", "max_parallel", "renamed_from"),
    "repeatable",
}
_JOB_KEYS = (
    *("params", "description", "active", "team", "instance", "renamed_from"),
    *("max_parallel", "catchup", "max_runs", "on_overlap", "lookback", "lookback_runs"),
    *("success_when", "alert", "self_healing", "must_start_by", "must_finish_by"),
)
_GROUP_KEYS = ("max_run_time", "warn_after", "warn_under")
_EMPTY: Mapping[str, Any] = {}  # shared by tasks, to save memory
_NESTING_KEYS = ("defaults", "tasks", "task_group")


class JobContext(NamedTuple):
    """What a job takes from outside its own definition."""

    days: Days
    pools: Mapping[str, int]
    calendars: Calendars
    notifiers: Collection[str] = ()
    secret_variables: Collection[str] = ()  # of the settings
    roles: Collection[str] = ()  # likewise


def build(job: Draft, context: JobContext, stored: Document | None = None) -> Job:
    """A document that was stored stays as it is, and so keeps its version."""
    document = stored or _as_plain_json(document_of(job))
    days, calendars = days_of(job, context.days), context.calendars.all_of(job.values.get("calendar", ()))
    tasks = _members(job, context) if job.role == "group" else {job.values["name"]: _task(job, {}, context)}
    dependency = job.values.get("after") or job.values.get("dependency")
    waits = (expression_in(task.wait_for) for task in tasks.values() if task.wait_for)
    return Job(
        name=job.values["name"],
        kind="group" if job.role == "group" else "task",
        source=job.source,
        document=document,
        version=version_of(document),
        days=days,
        tasks=tasks,
        id=job.id,
        schedule=schedule_of(job, days, context.calendars),
        run_days=run_days_of(job, context.calendars),
        pool=job.values.get("pool", _EMPTY) if job.role == "group" else _EMPTY,
        calendars=calendars,
        weekend=job.values.get("weekend", context.calendars.weekend),
        dependency=dependency,
        watcher=watcher_of(job),
        upstreams=tuple(dict.fromkeys(name for each in (dependency, *waits) for name in by_job(each))),
        **{key: job.values[key] for key in _JOB_KEYS if key in job.values},
        **{key: job.values[key] for key in _GROUP_KEYS if key in job.values and job.role == "group"},
    )


def _as_plain_json(value: Any) -> Any:
    """A copy without the file's positions. It shares its texts with the tasks, which saves a tenth of the memory."""
    if type(value) is str:
        return value
    if isinstance(value, dict) and all(type(key) is str for key in value):
        return {key: _as_plain_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_plain_json(each) for each in value]
    return json.loads(json.dumps(value))


def version_of(document: Document) -> str:
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:16]


def document_of(draft: Draft) -> Document:
    document = {key: value for key, value in draft.written.items() if key not in _NESTING_KEYS}
    if draft.defaults and draft.defaults.written:
        document["defaults"] = draft.defaults.written
    if draft.members:
        document["tasks"] = [document_of(member) for member in draft.members]
    return document


def _members(group: Draft, context: JobContext) -> dict[str, Task]:
    defaults = {key: group.values[key] for key in OF_A_GROUP if key in group.values}
    defaults |= group.defaults.values if group.defaults else {}
    tasks = {member.values["name"]: _task(member, defaults, context) for member in group.members}
    order = upstream_first({name: names(task.condition) for name, task in tasks.items()})
    return {name: tasks[name] for name in order}


def _task(draft: Draft, defaults: dict[str, Any], context: JobContext) -> Task:
    variables = {"env": draft.env or _EMPTY, "secrets": draft.secrets or _EMPTY}
    given: dict[str, Any] = defaults | draft.values | variables
    fields = {key: value for key, value in given.items() if key in _TASK_KEYS}
    if draft.is_sensor:
        fields = {key: value for key, value in fields.items() if key not in COMMAND_KEYS} | {"cmd": ""}
    if "call" in fields:
        fields = {key: value for key, value in fields.items() if key not in NOT_FOR_A_CALL}
        fields |= {"cmd": f"call {fields['call']}", "env": variables["env"]}
    if fields.get("repeatable") is False and "retry_attempts" not in draft.values:
        fields.pop("retry_attempts", None)
    fields.setdefault("cmd", "")
    return Task(
        name=given["name"],
        full_name=f"{draft.group.name}/{given['name']}" if draft.group else given["name"],
        source=draft.source,
        condition=given.get("dependency"),
        calendars=context.calendars.all_of(given.get("calendar", ())) if draft.group else (),
        run_days=run_days_of(draft, context.calendars) if draft.group else ALL_DAYS,
        **fields,
    )
