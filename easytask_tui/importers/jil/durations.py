"""The CSV of real run times.

The names are in the first column, and the times in the second. Titles and headings may come before them. A heading may
name another column for the times, and their unit: under `name,runs,avg_minutes`, the row `LOAD,20,30` is 1,800 seconds.
"""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from easytask_tui.config.validation.problems import InvalidDefinitions, error
from easytask_tui.config.validation.wording import quoted

_NUMBER = re.compile(r"[0-9]{1,10}(\.[0-9]*)?")
_MEANT_AS_A_NUMBER = re.compile(r"[-+]?\d[\d\s.,:eE+-]*[a-z]*")
_CLOCK = re.compile(r"([0-9]{1,3}):([0-5][0-9]):([0-5][0-9])")
_MOST_SECONDS = 10_000_000
_UNITS = {
    **dict.fromkeys(("seconds", "second", "secs", "sec"), 1),
    **dict.fromkeys(("milliseconds", "millis", "msec", "ms"), 0.001),
    **dict.fromkeys(("hours", "hour", "hrs", "hr"), 3600),
    **dict.fromkeys(("minutes", "minute", "mins", "min"), 60),  # last, since "min" may also mean minimum
}
_OF_A_TIME = {*_UNITS, "duration", "runtime", "elapsed"}
_FORM = (
    "Write a job's name first and then its seconds, as in LOAD,1800 or LOAD,12.5, with no comma in the number. "
    "With more columns, give one the heading `seconds`."
)


class Duration(NamedTuple):
    line: int
    name: str
    seconds: float


def read_durations(file: str, text: str) -> Iterator[Duration]:
    rows = _rows_of(text)
    headings: list[str] = []
    while len(rows) > 1 and _is_a_heading(rows[0][1]):
        # After a title, any heading may come. After a heading, only one that names the times.
        if len(headings) > 1 and not _column_of_times(rows[0][1]):
            break
        _, headings = rows.pop(0)
    column, unit, width = 1, 1.0, 2
    if found := _column_of_times(headings):
        (column, unit), width = found, len(headings)
    for line, cells in rows:
        # A cell too many may be the end of a number, as in LOAD,1,800.
        seconds = _seconds_in(cells[column], unit) if column < len(cells) <= width else None
        if seconds is None or seconds > _MOST_SECONDS:
            raise InvalidDefinitions([error(file, line, f"{quoted(','.join(cells))} is no run time", _FORM)])
        yield Duration(line, cells[0], max(seconds, 1))


def _is_a_heading(cells: list[str]) -> bool:
    """Or a title. A row with a bad number, such as `LOAD;12,5`, is neither, and must not be passed over."""
    return not any(_MEANT_AS_A_NUMBER.fullmatch(cell) for cell in cells[1:])


def _column_of_times(headings: list[str]) -> tuple[int, float] | None:
    """Its place and its unit in seconds, if just one heading is of a time."""
    words = [set(re.findall(r"[a-z]+", heading.lower())) for heading in headings]
    places = [place for place in range(1, len(words)) if words[place] & _OF_A_TIME]
    if len(places) != 1:
        return None
    return places[0], next((unit for word, unit in _UNITS.items() if word in words[places[0]]), 1)


def _rows_of(text: str) -> list[tuple[int, list[str]]]:
    """Those that are not blank, with their line numbers."""
    delimiter = next((each for each in "\t;" if each in text), ",")
    rows = []
    for number, whole in enumerate(text.splitlines(), 1):
        if line := whole.strip(" ,;\t"):
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            rows.append((number, [cell.strip() for cell in cells]))
    return rows


def _seconds_in(cell: str, unit: float) -> float | None:
    if clock := _CLOCK.fullmatch(cell):
        hours, minutes, seconds = map(int, clock.groups())
        return 3600 * hours + 60 * minutes + seconds
    return float(cell) * unit if _NUMBER.fullmatch(cell) else None
