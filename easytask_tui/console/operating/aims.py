"""What an event is aimed at: each target, and the run that it will act on."""

import asyncio
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.values import is_blank, time_of_day, zone_name
from easytask_tui.console.live import Live
from easytask_tui.console.operating.draft import Draft
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.rows import Row
from easytask_tui.schedule.days import Days


class Subject(NamedTuple):
    """What is under a screen's cursor, or selected."""

    rows: Sequence[Row] = ()
    run_date: date | None = None  # if it is one particular run of them
    run_id: int | None = None  # if it is one particular run or task run, among several of that date

    @property
    def name(self) -> str | None:
        """Of its first row."""
        return self.rows[0].name if self.rows else None

    @property
    def job(self) -> str | None:
        return self.rows[0].job if self.rows else None

    @property
    def is_current(self) -> bool:
        """Whether it is of the run that the grid shows."""
        return not self.run_date and all(self.run_id in (None, row.run_id) for row in self.rows)

    def undoing(self) -> dict[str, str]:
        """The actions that would now undo themselves, with their word for it."""
        flags = (
            ("freeze", "frozen", "unfreeze"),
            ("disable", "disabled", "enable"),
            ("hold", "held", "release"),
        )
        return {
            action: word
            for action, flag, word in flags
            if self.rows and all(getattr(row, flag) for row in self.rows)
        }

    def draft(self, verb: Verb) -> Draft:
        run_date = self.run_date and self.run_date.isoformat()
        return Draft(verb, [row.name for row in self.rows]).given(run_date=run_date)


class Aim(NamedTuple):
    row: Row
    state: State | None  # in that run
    run_date: date | None
    run: str


async def aims(live: Live, draft: Draft) -> list[Aim]:
    """Targets that have left the grid are left out."""
    rows = [row for row in map(live.outline.row, draft.names) if row]
    if day := draft.run_date:
        return await asyncio.to_thread(lambda: [_on_a_date(live, draft, row, day) for row in rows])
    todays = await asyncio.to_thread(_todays, live, {row.job for row in rows})
    return [
        Aim(row, row.state, *_now(draft, row, live.outline.row(row.job) or row, todays[row.job]))
        for row in rows
    ]


def _todays(live: Live, jobs: set[str]) -> dict[str, date]:
    """A job with a time zone or a day of its own may be on another date than the console."""
    if not jobs:
        return {}
    settings, todays = Settings.model_validate(live.reader.scheduler().settings or {}), {}
    for job in jobs:
        definition = live.reader.definition(job)
        written = definition.document if definition else {}
        own = {key: written[key] for key in ("timezone", "day_starts") if not is_blank(written.get(key))}
        zone = ZoneInfo(zone_name(own["timezone"])) if "timezone" in own else settings.zone
        starts = time_of_day(own["day_starts"]) if "day_starts" in own else settings.day_starts
        todays[job] = Days(zone, starts).date_of(live.clock.now())
    return todays


def _now(draft: Draft, row: Row, job: Row, today: date) -> tuple[date | None, str]:
    """The run's date, and the words for it."""
    is_over = job.run_date and job.run_date < today and job.state in (State.SUCCESS, State.SKIPPED)
    current = None if is_over else job.run_date
    match draft.verb:
        case Verb.TERMINATE_TASK | Verb.NOTE:
            return row.run_date, f"run of {row.run_date}" if row.run_date else f"no run on {today}"
        case Verb.RERUN_TASK | Verb.MODIFY_TASK_STATUS:
            return current, f"run of {current}" if current else f"no run on {today}"
        case Verb.FREEZE_TASK | Verb.UNFREEZE_TASK:
            return today, f"on {today}"
        case Verb.BACKFILL:
            return today, f"dates before {today}"
        case Verb.FORCE_RUN_TASK if row.is_member:
            if current and "alone" not in draft.options:
                return current, f"in the run of {current}"
            return today, f"alone, for {today}"
        case Verb.FORCE_RUN_TASK:
            if row.run_date and row.state not in FINISHED:
                return row.run_date, f"run of {row.run_date}"
            return today, f"new run for {today}"
    return today, f"from {today}"


def _on_a_date(live: Live, draft: Draft, row: Row, day: date) -> Aim:
    runs = [run for run in live.reader.runs(row.name, run_date=day) if run.name == row.name]
    # A trigger that was skipped does not stand for a date on which there was work to do.
    worked = [run for run in runs if run.started_at or run.state is not State.SKIPPED] or runs
    state = worked[-1].state if worked else None
    if draft.verb in (Verb.FREEZE_TASK, Verb.UNFREEZE_TASK):
        words = f"on {day}"
    elif draft.verb is not Verb.FORCE_RUN_TASK:
        words = f"run of {day}" if state else f"no run on {day}"
    elif row.is_member:
        words = f"in the run of {day}" if state and "alone" not in draft.options else f"alone, for {day}"
    else:
        words = f"run of {day}" if state and state not in FINISHED else f"new run for {day}"
    return Aim(row, state, day, words)
