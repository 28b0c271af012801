"""Which calendars in use are running out, looked at after each load and on each new day."""

import time
from collections.abc import Iterable
from datetime import date
from zoneinfo import ZoneInfo

from easytask_tui.definitions.catalogue import Catalogue, calendars_named_by
from easytask_tui.engine.model.problems import Problem, ProblemKind
from easytask_tui.schedule.calendars import Calendar
from easytask_tui.schedule.days import Days, Instant
from easytask_tui.schedule.running_out import year_it_lacks


class CalendarWatch:
    def __init__(self) -> None:
        self._catalogue: Catalogue | None = None
        self._day: tuple[Instant, Instant] = 0, 0  # of the last look
        self._names: list[str] = []

    def is_due(self, catalogue: Catalogue) -> bool:
        return catalogue is not self._catalogue or not self._day[0] <= time.time() < self._day[1]

    def look(
        self, catalogue: Catalogue, zone: ZoneInfo, problems: Iterable[Problem]
    ) -> dict[str, str | None]:
        """What is wrong with each calendar, or None."""
        days = Days(zone)
        today = days.date_of(time.time())
        in_use: dict[str, Calendar] = {}
        for named in (
            *map(calendars_named_by, catalogue.jobs.values()),
            *map(calendars_named_by, catalogue.tasks()),
        ):
            for calendar in named:
                in_use.setdefault(calendar.name.lower(), calendar)
        found = {calendar.name: _trouble(calendar, today) for calendar in in_use.values()}
        earlier = [*self._names, *(each.name for each in problems if each.kind is ProblemKind.CALENDAR)]
        self._catalogue, self._names = catalogue, list(found)
        self._day = days.start_of(today), days.end_of(today)
        return dict.fromkeys(earlier) | found


def _trouble(calendar: Calendar, today: date) -> str | None:
    if (year := year_it_lacks(calendar, today)) is None:
        return None
    upgrade = "upgrade the holidays package and restart, or " if calendar.built_in else ""
    return (
        f"it lacks the dates of {year}, so jobs that use it run on the wrong days that year; "
        f"{upgrade}add them to its file in calendars/ and run `easytask reload`"
    )
