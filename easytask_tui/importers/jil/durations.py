"""The CSV of real run times."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

from easytask_tui.config.validation.problems import InvalidDefinitions, error
from easytask_tui.config.validation.wording import quoted

_NUMBER = re.compile(r"[0-9]{1,7}(\.[0-9]*)?")
_CLOCK = re.compile(r"([0-9]{1,3}):([0-5][0-9]):([0-5][0-9])")
_UNITS = {"seconds": 1, "secs": 1, "sec": 1, "minutes": 60, "mins": 60, "min": 60, "hours": 3600, "ms": 0.001}
_OF_A_TIME = {*_UNITS, "duration", "runtime", "elapsed"}
_FORM = (
    "Write a job's name and its seconds, as in LOAD,1800. With more columns, give one the heading `seconds`."
)


class Duration(NamedTuple):
    line: int
    name: str
    seconds: float


def read_durations(file: str, text: str) -> Iterator[Duration]:
    """The names are in the first column. A heading, if there is one, may say which has the times, and their unit."""
    rows = _rows_of(text)
    column, unit = None, 1.0
    while len(rows) > 1 and not any(_seconds_in(cell, 1) is not None for cell in rows[0][1][1:]):
        headings = [set(re.findall(r"[a-z]+", cell.lower())) for cell in rows.pop(0)[1]]
        of_times = [place for place, words in enumerate(headings) if place and words & _OF_A_TIME]
        if len(of_times) == 1:
            column = of_times[0]
            unit = next((_UNITS[word] for word in _UNITS if word in headings[column]), 1)
        if len(headings) > 1:  # or else it was a title
            break
    for line, cells in rows:
        times = cells[1:] if column is None else cells[column : column + 1]
        if len(times) != 1 or (seconds := _seconds_in(times[0], unit)) is None:
            raise InvalidDefinitions([error(file, line, f"{quoted(','.join(cells))} is no run time", _FORM)])
        yield Duration(line, cells[0], max(seconds, 1))


def _rows_of(text: str) -> list[tuple[int, list[str]]]:
    """Those that are not blank, with their line numbers."""
    lines = [(number, line.strip(" ,;\t")) for number, line in enumerate(text.splitlines(), 1)]
    delimiter = next((each for each in "\t;" if each in text), ",")
    return [
        (
            number,
            [
                cell.strip()
                for cell in next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            ],
        )
        for number, line in lines
        if line
    ]


def _seconds_in(cell: str, unit: float) -> float | None:
    if clock := _CLOCK.fullmatch(cell):
        hours, minutes, seconds = map(int, clock.groups())
        return 3600 * hours + 60 * minutes + seconds
    return float(cell) * unit if _NUMBER.fullmatch(cell) else None
