"""From the name of a calendar to the calendar: a file's, a built-in one, or the two together."""

from collections.abc import Iterable
from datetime import date, datetime

from easytask_tui.config.validation.wording import did_you_mean, printable
from easytask_tui.definitions.catalogue import CalendarData
from easytask_tui.schedule.calendars import Blackout, Calendar, Holiday
from easytask_tui.schedule.crowding import Crowd, days_listed_one_by_one, first_crowd
from easytask_tui.schedule.days import Weekdays
from easytask_tui.schedule.public_holidays import built_in, built_in_names


class Calendars:
    """Case is ignored, so that `nyse.csv` adds to `NYSE`."""

    def __init__(self, data: CalendarData, weekend: Weekdays | None = None) -> None:
        self.data = data
        self.weekend = weekend  # the setting
        self._file_names = {name.lower(): name for name in data}
        self._found: dict[str, Calendar | None] = {}
        self._remedies: dict[str, str] = {}
        self._crowds: dict[tuple[str, Weekdays], Crowd | None] = {}

    def find(self, name: str) -> Calendar | None:
        if name not in self._found:
            self._found[name] = self._build(name)
        return self._found[name]

    def all_of(self, names: Iterable[str]) -> tuple[Calendar, ...]:
        return tuple(filter(None, map(self.find, names)))

    def crowd_in(self, name: str, weekend: Weekdays) -> Crowd | None:
        if (name, weekend) not in self._crowds:
            calendar = self.find(name)
            days = days_listed_one_by_one(calendar) if calendar else []
            self._crowds[name, weekend] = first_crowd(days, weekend)
        return self._crowds[name, weekend]

    def working_day_column(self, name: str) -> str | None:
        """The heading of that column in its file. The calendar then holds the rows that say no there."""
        file_name = self._file_names.get(name.lower())
        headings = self.data[file_name].get("working_day_column") if file_name else None
        return headings[0][0] if headings else None

    def remedy_for(self, unknown: str) -> str:
        if unknown not in self._remedies:
            guess = did_you_mean(unknown, [*self.data, *built_in_names()])
            self._remedies[unknown] = (
                f"{guess} List its dates in calendars/{printable(unknown[:120])}.csv, or use a built-in one, "
                'such as "US_HOLIDAYS" or "NYSE".'
            ).lstrip()
        return self._remedies[unknown]

    def _build(self, name: str) -> Calendar | None:
        base, file_name = built_in(name), self._file_names.get(name.lower())
        if file_name is None:
            return Calendar(name, base) if base else None
        listed = self.data[file_name]
        day, moment = date.fromisoformat, datetime.fromisoformat
        return Calendar(
            name,
            base,
            tuple(Holiday(day(start), day(end), why) for start, end, why in listed["holidays"]),
            tuple(Blackout(moment(start), moment(end), why) for start, end, why in listed["blackouts"]),
        )
