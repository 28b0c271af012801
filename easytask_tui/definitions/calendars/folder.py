"""Reads `calendars/` into the plain form in which calendars are loaded and stored."""

import re
from collections.abc import Collection
from pathlib import Path

from easytask_tui.config.settings import Settings
from easytask_tui.config.validation.problems import FileProblem, InvalidDefinitions, error, with_remedy
from easytask_tui.config.validation.wording import printable, quoted
from easytask_tui.config.workspace import SETTINGS_FILE, Workspace
from easytask_tui.definitions.calendars.leaving_out import LeaveOut
from easytask_tui.definitions.catalogue import CalendarData
from easytask_tui.definitions.reading.files import Files, is_blank
from easytask_tui.schedule.calendars import Blackout, Holiday

_LONGEST_REASON = 200
_FOLD = re.compile(rb"\r?\n[ \t]")
_FOLDS_IN_A_CHARACTER = re.compile(rb"(?:\r?\n[ \t][\x80-\xbf]+)+")
_REFILL = (
    "Put its dates back. If it is meant to have none, make it a .csv file with only the header date,reason."
)


def read_calendars(
    workspace: Workspace,
    settings: Settings,
    problems: list[FileProblem],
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
        if path.suffix.lower() not in (".csv", ".ics"):
            remedy = "A calendar is a .csv or an .ics file. Save it as one, or move it out of calendars/."
            problems.append(_warning(file, "this file is not read", remedy))
            continue
        if (first := paths.setdefault(name.lower(), path)) is not path:
            fault = f"the calendar {quoted(name)} is also defined by {files.name_of(first)}"
            problems.append(error(file, None, fault, "Merge the two, or rename one."))
            continue
        leave_out = LeaveOut(
            text
            for key, each in settings.calendars.items()
            if key.lower() == name.lower()
            for text in each.leave_out
        )
        try:
            spans, working_day_column = _read(
                files, path, leave_out, problems, is_in_use=name.lower() in in_use
            )
        except InvalidDefinitions as refusal:
            problems += refusal.problems
            spans, working_day_column = set(), None
        else:
            if not spans:
                fault = f"the calendar {quoted(name)} lists no dates"
                problems.append(_warning(file, fault, "Add some, or remove it."))
            for text in leave_out.unused:
                fault = f'"leave_out" has {quoted(text)}, which nothing in {file} has'
                problems.append(_warning(SETTINGS_FILE, fault, "Fix its spelling, or remove it."))
        calendars[name] = plain(spans)
        if working_day_column:
            calendars[name]["working_day_column"] = [[_shortened(working_day_column)]]
    if only is not None:
        return calendars
    for name in settings.calendars:
        if name.lower() not in paths:
            fault = f'"calendars" has {quoted(name)}, which is not a file in calendars/'
            problems.append(error(SETTINGS_FILE, None, fault, "Name a file without its .csv or .ics."))
    return calendars


def _read(
    files: Files, path: Path, leave_out: LeaveOut, problems: list[FileProblem], *, is_in_use: bool
) -> tuple[set[Holiday | Blackout], str | None]:
    """Its entries, and the heading of its column of working days if it has one."""
    file, data, is_ics = files.name_of(path), files.read_bytes(path), path.suffix.lower() == ".ics"
    text = files.decoded(path, _with_whole_characters(data) if is_ics else data)
    if is_blank(text):
        if is_in_use:
            fault = (
                f"this file is empty, so the jobs that use {quoted(path.stem)} would run on the wrong days"
            )
            raise InvalidDefinitions([error(file, None, fault, _REFILL)])
        return set(), None
    # The readers are imported on use, since they are slow to import and most workspaces have no calendar files.
    if is_ics:
        from easytask_tui.definitions.calendars.ics_files import read_ics

        return read_ics(file, text, leave_out, problems), None
    from easytask_tui.definitions.calendars.csv_files import read_csv

    return read_csv(file, text, leave_out)


def _with_whole_characters(ics: bytes) -> bytes:
    """Moves each fold that is inside a character to just after it. The library decodes before it unfolds."""
    return _FOLDS_IN_A_CHARACTER.sub(
        lambda found: b"".join(_FOLD.split(found[0]) + _FOLD.findall(found[0])), ics
    )


def _warning(file: str, fault: str, remedy: str) -> FileProblem:
    return FileProblem("warning", file, None, with_remedy(fault, remedy))


def plain(spans: Collection[Holiday | Blackout]) -> dict[str, list[list[str]]]:
    return {
        key: sorted(
            [span.start.isoformat(), span.end.isoformat(), _shortened(span.reason)]
            for span in spans
            if type(span) is kind
        )
        for key, kind in (("holidays", Holiday), ("blackouts", Blackout))
    }


def _shortened(reason: str) -> str:
    return printable(reason if len(reason) <= _LONGEST_REASON else reason[:_LONGEST_REASON] + "…")
