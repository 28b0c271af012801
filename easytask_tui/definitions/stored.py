"""Builds a job from a document that was loaded once. This never fails: only files are checked.

The settings, the calendars, the machine and this program may all have changed since. So what the checks
find is not looked at. A field that is plain text is taken as it was written. Any other field that can no
longer be parsed is left out, and then the job's commands must not start, since they might start wrongly.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from zoneinfo import ZoneInfo

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import InvalidDefinitions
from easytask_tui.config.validation.values import shown
from easytask_tui.definitions.calendars.lookup import Calendars
from easytask_tui.definitions.catalogue import Approval, CalendarData, Document, Job, Source
from easytask_tui.definitions.checking import jobs
from easytask_tui.definitions.checking.directory import Directory
from easytask_tui.definitions.checking.draft import Draft
from easytask_tui.definitions.checking.scope import NameScope
from easytask_tui.definitions.loader import drafts_of
from easytask_tui.schedule.days import Days

_TEXT_KEYS = frozenset(
    {
        *("name", "tid", "gid", "description", "needs_hand", "team", "instance", "task_owner", "section"),
        *("cmd", "cwd", "profile", "stdout", "stderr", "run_on_host", "run_as_user"),
    }
)
_VARIABLE_KEYS = frozenset({"env", "secrets"})


def stored_job(
    document: Document, sources: Mapping[str, Source], settings: Settings, calendars: CalendarData
) -> Job:
    """`sources` says, by full name, where the job and its members were written."""
    drafts = drafts_of([(sources[str(document["name"])], document)], sources, problems=[])
    holders = [*drafts, *(draft.defaults for draft in drafts if draft.defaults)]
    unreadable = sorted({key for holder in holders for key in _left_out_of(holder)})
    directory = Directory(drafts, (), problems=[])
    if drafts[0].role == "group":
        NameScope(directory, problems=[]).set_conditions(drafts[0])
    context = jobs.JobContext(
        Days(_zone_of(settings), settings.day_starts),
        settings.pools,
        Calendars(calendars, settings.weekend_days),
    )
    job = jobs.build(drafts[0], context, document)
    drafts[0].let_go()
    return _kept_from_starting(job, unreadable) if unreadable else job


def _left_out_of(draft: Draft) -> list[str]:
    """The keys that cannot be read. Those that can be taken as written are put back."""
    left_out = []
    for key in draft.faulty - draft.values.keys():
        written = draft.written.get(key)
        if written is not None and key in _TEXT_KEYS:
            draft.values[key] = _as_text(written)
        elif key == "approval" and written is not None and not isinstance(written, dict):
            draft.values[key] = Approval(_as_text(written))
        elif isinstance(written, dict) and key in _VARIABLE_KEYS:
            draft.values[key] = {name: _as_text(value) for name, value in written.items()}
        elif key in draft.fields:  # `faulty` also has what an unknown key may have meant
            left_out.append(key)
    return left_out


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else shown(value)


def _zone_of(settings: Settings) -> ZoneInfo:
    with suppress(InvalidDefinitions):  # the machine's own cannot be told
        return settings.zone
    return ZoneInfo("UTC")


def _kept_from_starting(job: Job, keys: list[str]) -> Job:
    # A task with no command would succeed without going to a runner, which is what rejects it.
    tasks = {
        name: task._replace(unreadable=tuple(keys), cmd=task.cmd or "false")
        for name, task in job.tasks.items()
    }
    return replace(job, tasks=tasks)
