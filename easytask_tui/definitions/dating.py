"""A task as it is on one run date."""

from dataclasses import fields, is_dataclass, replace
from datetime import date
from functools import partial
from typing import Any

from easytask_tui.config.placeholders import with_dates
from easytask_tui.definitions.catalogue import Job, Task
from easytask_tui.schedule.business_days import BusinessDays

_TEMPLATES = ("cmd", "cwd", "profile", "stdout", "stderr", "env", "wait_for")


def text_on(text: str, run_date: date, job: Job, task: Task | None) -> str:
    calendars = job.calendars + (task.calendars if task else ())
    weekend = job.weekend if task is None or task.weekend is None else task.weekend
    return with_dates(text, run_date, BusinessDays(calendars, weekend))


def task_on(task: Task, run_date: date, job: Job) -> Task:
    """With every date in its placeholders filled in."""
    dated = partial(text_on, run_date=run_date, job=job, task=task)

    def filled(value: Any) -> Any:
        if isinstance(value, str):
            return dated(value) if "${E:" in value else value
        if isinstance(value, dict):
            return {key: filled(each) for key, each in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{each.name: filled(getattr(value, each.name)) for each in fields(value)})
        return value

    changed = {key: new for key in _TEMPLATES if (old := getattr(task, key)) and (new := filled(old)) != old}
    return task._replace(**changed) if changed else task
