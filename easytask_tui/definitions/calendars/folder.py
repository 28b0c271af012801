"""Reads `calendars/` into the plain form in which calendars are loaded and stored."""

from collections.abc import Collection
from pathlib import Path

from easytask_tui.config.validation.problems import InvalidDefinitions, Problem, error, with_remedy
from easytask_tui.config.validation.wording import printable, quoted
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import CalendarData
from easytask_tui.definitions.reading.files import Files, is_blank
from easytask_tui.schedule.calendars import Blackout, Holiday

_LONGEST_REASON = 200
_REFILL = (
    "Put its dates back. If it is meant to have none, make it a .csv file with only the header date,reason."
)


def read_calendars(
    workspace: Workspace,
    problems: list[Problem],
    in_use: Collection[str] = (),
    only: Collection[str] | None = None,
) -> CalendarData:
    """Names are in lower case. A faulty file gives an empty calendar, so that its jobs show no error."""
    files = Files(workspace, problems)
    calendars: CalendarData = {}
    paths: dict[str, Path] = {}
    for path in files.calendars():
        name, file = printable(path.stem), files.name_of(path)
        if only is not None and name.lower() not in only:
            continue
        if not (read := _READERS.get(path.suffix.lower())):
            remedy = "A calendar is a .csv or an .ics file. Save it as one, or move it out of calendars/."
            problems.append(Problem("warning", file, None, with_remedy("this file is not read", remedy)))
            continue
        if (first := paths.setdefault(name.lower(), path)) is not path:
            fault = f"the calendar {quoted(name)} is also defined by {files.name_of(first)}"
            problems.append(error(file, None, fault, "Merge the two, or rename one."))
            continue
        try:
            blank = is_blank(text := files.read(path))
            if blank and name.lower() in in_use:
                fault = f"this file is empty, so the jobs that use {quoted(name)} would run on the wrong days"
                raise InvalidDefinitions([error(file, None, fault, _REFILL)])
            spans = set() if blank else read(file, text)
        except InvalidDefinitions as refusal:
            problems += refusal.problems
            spans = set()
        else:
            if not spans:
                message = with_remedy(
                    f"the calendar {quoted(name)} lists no dates", "Add some, or remove it."
                )
                problems.append(Problem("warning", file, None, message))
        calendars[name] = plain(spans)
    return calendars


def plain(spans: Collection[Holiday | Blackout]) -> dict[str, list[list[str]]]:
    return {
        key: sorted(
            [span.start.isoformat(), span.end.isoformat(), printable(span.reason[:_LONGEST_REASON])]
            for span in spans
            if type(span) is kind
        )
        for key, kind in (("holidays", Holiday), ("blackouts", Blackout))
    }


# The readers are imported on use, since they are slow to import and most workspaces have no calendar files.
def _read_csv(file: str, text: str) -> set[Holiday | Blackout]:
    from easytask_tui.definitions.calendars.csv_files import read_csv

    return read_csv(file, text)


def _read_ics(file: str, text: str) -> set[Holiday | Blackout]:
    from easytask_tui.definitions.calendars.ics_files import read_ics

    return read_ics(file, text)


_READERS = {".csv": _read_csv, ".ics": _read_ics}
