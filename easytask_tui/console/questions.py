"""What a confirmation says: each target, and the run that the event will act on."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.text import one_line, shortened
from easytask_tui.definitions.names import printable
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.definitions.values import is_blank, zone_name
from easytask_tui.engine.changes import Row
from easytask_tui.engine.events import Verb
from easytask_tui.schedule.days import Days

_WORDS = {
    Verb.FORCE_RUN_TASK: ("force run", "Starts now, whatever the schedule, dependency or freeze."),
    Verb.TERMINATE_TASK: ("terminate", "Stops what runs and cancels what waits. Nothing is retried."),
    Verb.FREEZE_TASK: ("freeze", "Nothing starts for the rest of the day. What runs goes on."),
    Verb.UNFREEZE_TASK: ("unfreeze", "What was held back still waits to be forced or triggered."),
}


class Aim(NamedTuple):
    row: Row
    run_date: date | None
    run: str


class Question(NamedTuple):
    title: str
    body: RenderableType
    deed: str


def days_of(live: Live, names: Sequence[str]) -> dict[str, Days]:
    """By job: one with a time zone of its own may be on another date than the console."""
    days = {}
    for job in {name.partition("/")[0] for name in names}:
        definition = live.reader.definition(job)
        zone = definition.document.get("timezone") if definition else None
        days[job] = Days(live.clock.zone if not zone or is_blank(zone) else ZoneInfo(zone_name(zone)))
    return days


def aims(live: Live, verb: Verb, names: Sequence[str], days: Mapping[str, Days]) -> list[Aim]:
    rows = filter(None, map(live.outline.row, names))
    return [
        _aim(verb, row, live.outline.row(row.job) or row, days[row.job].date_of(live.clock.now()))
        for row in rows
    ]


def _aim(verb: Verb, row: Row, job: Row, today: date) -> Aim:
    if verb is Verb.TERMINATE_TASK:
        return Aim(row, row.run_date, f"run of {row.run_date}" if row.run_date else f"no run on {today}")
    if verb is not Verb.FORCE_RUN_TASK:
        return Aim(row, today, f"on {today}")
    if not row.is_member:
        if row.run_date and row.state not in FINISHED:
            return Aim(row, row.run_date, f"run of {row.run_date}")
        return Aim(row, today, f"new run for {today}")
    if job.run_date and (job.run_date >= today or job.state not in (State.SUCCESS, State.SKIPPED)):
        return Aim(row, job.run_date, f"in the run of {job.run_date}")
    return Aim(row, today, f"alone, for {today}")


def question(look: Look, verb: Verb, aims: Sequence[Aim], preface: str) -> Question:
    deed, consequence = _WORDS[verb]
    table = Table.grid(padding=(0, 2))
    table.add_column(overflow="fold")
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True)
    for row, _, run in aims:
        table.add_row(Text(printable(row.name), look.strong), look.badge(row.state), Text(run))
    opening = [Text(one_line(preface), look.warning), Text()] if preface else []
    subject = shortened(aims[0].row.name, 50) if len(aims) == 1 else f"these {len(aims):,}"
    body = Group(*opening, table, Text(), Text(consequence, look.muted))
    return Question(f"{deed.capitalize()} {subject}?", body, deed)
