"""What the jobs need beside their definitions: globals, calendars and pools, and what must already exist."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.calendars.folder import plain
from easytask_tui.definitions.catalogue import CalendarData
from easytask_tui.definitions.names import numbered
from easytask_tui.importers.jil.estate import Estate
from easytask_tui.importers.jil.jobs import JilJob
from easytask_tui.importers.naming import valid_name
from easytask_tui.importers.writing import NewFile
from easytask_tui.schedule.business_days import SATURDAY_AND_SUNDAY
from easytask_tui.schedule.calendars import Holiday
from easytask_tui.schedule.crowding import first_crowd
from easytask_tui.schedule.days import ONE_DAY
from easytask_tui.schedule.public_holidays import built_in

KINDS = ("hosts", "users", "profiles", "calendars", "globals", "variables")
# As variables these would change every command, or be taken for a date.
_RESERVED = re.compile(
    "PATH|HOME|USER|LOGNAME|LANG|SHELL|IFS|ENV|TZ|PWD|TMPDIR|HOSTNAME|RANDOM|SECONDS|E?UID|(LD_|LC_|BASH|EASYTASK).*"
    r"|(?i:(YY|MM|DD|HH|SS)_?)+|\d.*"
)


class EstateNeeds:
    def __init__(self, estate: Estate, settings: Settings, calendars: CalendarData) -> None:
        self.estate, self._settings = estate, settings
        self.listed: defaultdict[str, set[str]] = defaultdict(set)  # by kind
        self.env: dict[str, str] = {}  # these three are added to the settings
        self.pools: dict[str, int] = {}
        self.hosts: dict[str, dict[str, list[str]]] = {}
        self.calendars = dict(calendars)
        self.files: list[NewFile] = []
        self._calendar_names: dict[tuple[str, int], str] = {}

    def global_variable(self, job: JilJob, name: str) -> tuple[str, str | None]:
        """The variable that stands for a global, and its value if that is known."""
        variable = re.sub(r"\W", "_", name, flags=re.ASCII)
        if variable != name or _RESERVED.fullmatch(name):
            variable = f"GLOBAL_{variable}"
            job.differs(f"The global {quoted(name)} is the variable {variable}.")
        self.listed["globals"].add(name)
        given = self.estate.globals.get(name)
        value = self._settings.env.get(variable, self.env.get(variable, given))
        if value is None:
            job.needs_hand(
                f"The global {quoted(name)} has no value: give --globals, or set {variable} under [env]."
            )
        elif given not in (None, value):
            job.needs_hand(f"The global {quoted(name)} already has another value, as {variable} under [env].")
        elif "\0" in value or re.search("[\ud800-\udfff]|\\$\\{[A-Z]:", value):
            job.needs_hand(f"The value of the global {quoted(name)} cannot be kept under [env].")
        elif variable not in self._settings.env:
            self.env[variable] = value
        return variable, value

    def pool(self, wanted: str, size: int | None) -> str | None:
        """The pool's name, or None if its size is unknown. A pool that is in the settings keeps its size."""
        name = valid_name(wanted)
        if name not in self._settings.pools:
            if not size or size > 999_999_999:
                return None
            self.pools.setdefault(name, size)
        return name

    def host(self, wanted: str, machines: Sequence[str]) -> str | None:
        """One name for several machines. None if they cannot be given to ssh."""
        name = valid_name(wanted[:60])
        if name.casefold() not in map(str.casefold, self._settings.hosts):
            if not all(re.fullmatch(r"\w[\w.-]*", each, re.ASCII) for each in machines):
                return None
            self.hosts.setdefault(name, {"ssh": list(dict.fromkeys(machines))})
        self.listed["hosts"].update(machines)
        return name

    def calendar(self, job: JilJob, name: str, days_earlier: int) -> str | None:
        self.listed["calendars"].add(name)
        if name in self.estate.calendars:
            if (name, days_earlier) not in self._calendar_names:
                self._calendar_names[name, days_earlier] = self._add_calendar(name, days_earlier)
            return self._calendar_names[name, days_earlier]
        if valid_name(name).lower() in map(str.lower, self.calendars):
            if days_earlier:
                job.needs_hand(
                    f"It starts after midnight, so the dates of {quoted(name)} must move: give --calendars."
                )
            return valid_name(name)
        if name in self.estate.extended_calendars:
            job.needs_hand(
                f"{quoted(name)} is an extended calendar: list its dates in calendars/, or use ordinal_day."
            )
        else:
            job.needs_hand(f"The dates of the calendar {quoted(name)} are not known: give --calendars.")
        return None

    def _add_calendar(self, wanted: str, days_earlier: int) -> str:
        """Returns its name, which is never that of a built-in calendar: a file would add to that."""
        days = sorted({moment.date() - days_earlier * ONE_DAY for moment in self.estate.calendars[wanted]})
        # Listed day by day, a calendar that stops most working days would be refused.
        spans = (
            _as_ranges(days)
            if first_crowd(days, SATURDAY_AND_SUNDAY)
            else [Holiday(day, day) for day in days]
        )
        data = plain(spans)
        known = {name.lower(): dates for name, dates in self.calendars.items()}
        moved = {0: "", 1: "-day-before"}.get(days_earlier, f"-{days_earlier}-days-before")
        names = numbered((valid_name(wanted[:60]).lstrip("-") or "calendar") + moved)
        name = next(each for each in names if not built_in(each) and known.get(each.lower(), data) == data)
        if name.lower() not in known:
            self.calendars[name] = data
            self.files.append(NewFile(f"calendars/{name}.csv", _csv_of(spans), 0o644))
        return name


def _as_ranges(days: list[date]) -> list[Holiday]:
    spans: list[Holiday] = []
    for day in days:
        goes_on = bool(spans) and spans[-1].end + ONE_DAY == day
        spans.append(Holiday(spans.pop().start if goes_on else day, day))
    return spans


def _csv_of(spans: list[Holiday]) -> str:
    if all(each.start == each.end for each in spans):
        return "date\n" + "".join(f"{each.start}\n" for each in spans)
    return "date,end\n" + "".join(f"{each.start},{each.end}\n" for each in spans)
