"""A task as it is in one run: with the dates and times in its placeholders filled in."""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime
from typing import Any, NamedTuple

from easytask_tui.config.dates import date_form
from easytask_tui.config.placeholders import PREVIOUS_TRIGGER, SCHEDULED_AT, placeholders, replaced
from easytask_tui.definitions.catalogue import CommandWait, FileWait, Job, Task
from easytask_tui.schedule.business_days import BusinessDays
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import JUST, Instant

_TEMPLATES = ("cmd", "cwd", "profile", "stdout", "stderr", "env", "wait_for")
_SEARCHED = 100_000  # triggers in blackouts, and dates that are left out


class RunTime(NamedTuple):
    run_date: date
    scheduled_at: Instant
    due_at: Instant  # of the trigger that the run is for
    triggered: Job  # whose triggers it goes by: its own job, or one further up

    def previous_trigger(self, job: Job, task: Task | None) -> Instant | None:
        """The last earlier trigger that the days and calendars of `triggered`, the job and the task all allow."""
        schedule, until = self.triggered.schedule, self.due_at - JUST
        holders: list[Job | Task] = [self.triggered, job, task or job]
        calendars = [calendar for holder in holders for calendar in holder.calendars]
        for _ in range(_SEARCHED):
            if schedule is None or (firing := schedule.last_until(until)) is None:
                break
            at, day = firing
            is_a_run_day = all(day in each.run_days for each in holders)
            if not is_a_run_day or any(each.holiday_on(day) for each in calendars):
                until = schedule.first_on(day) - JUST
            elif why_excluded(calendars, at, day, job.days.zone):
                until = at - JUST
            else:
                return at
        return None


def text_on(text: str, time: RunTime, job: Job, task: Task | None) -> str:
    """Only the scheduler can fill these in, since only it has the calendars."""

    def text_for(placeholder: str) -> str | None:
        if form := date_form(placeholder):
            weekend = job.weekend if task is None or task.weekend is None else task.weekend
            business_days = BusinessDays(job.calendars + (task.calendars if task else ()), weekend)
            return form.text_for(time.run_date, job.days.local(time.scheduled_at), business_days)
        if placeholder == PREVIOUS_TRIGGER and (previous := time.previous_trigger(job, task)) is not None:
            return _in_full(job.days.local(previous))
        return _in_full(job.days.local(time.scheduled_at)) if placeholder == SCHEDULED_AT else None

    return replaced(text, text_for)


def _in_full(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds")


def task_on(task: Task, time: RunTime, job: Job) -> Task:
    def filled(value: Any) -> Any:
        if isinstance(value, str):
            return text_on(value, time, job, task) if "${" in value else value
        if isinstance(value, dict):
            return {key: filled(each) for key, each in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{each.name: filled(getattr(value, each.name)) for each in fields(value)})
        return value

    changed = {key: new for key in _TEMPLATES if (old := getattr(task, key)) and (new := filled(old)) != old}
    return task._replace(**changed) if changed else task


def placeholders_of(task: Task) -> Iterator[str]:
    """Those in the fields that say what it does, which leaves out the names of its output files."""
    texts = [task.cmd, task.cwd, task.profile, task.question, *task.env.values()]
    if isinstance(task.wait_for, FileWait):
        texts.append(task.wait_for.pattern)
    elif isinstance(task.wait_for, CommandWait):
        texts.append(task.wait_for.cmd)
    return (each for text in texts if text and "${" in text for each in placeholders(text))


def lacks_a_previous_trigger(task: Task, time: RunTime, job: Job) -> bool:
    needs_one = PREVIOUS_TRIGGER in placeholders_of(task) or PREVIOUS_TRIGGER in f"{task.stdout}{task.stderr}"
    return needs_one and time.previous_trigger(job, task) is None
