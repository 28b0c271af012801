"""Finds the entries of a calendar in a CSV file, however a spreadsheet or a person laid it out."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from easytask_tui.config.validation.limits import MAX_CALENDAR_ROWS
from easytask_tui.config.validation.problems import BadValue, InvalidDefinitions, error
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.calendars.dates import DATE_FORM, is_date, is_serial, is_time

# On a tie the earlier one wins, so a single column of "May 1, 2027" is not cut at its commas.
_DELIMITERS = "\t;|,"
_ROWS_SAMPLED, _SAMPLED_OF_A_ROW = 100, 10_000
_START, _END = "(?:start|starts|begin|begins|from|first)", "(?:end|ends|until|to|through|last)"
_WHEN = "(?:date|day|datetime|timestamp)"
_HEADINGS = {
    "start": re.compile(f"(?:holiday|blackout)?(?:dates?|datetime|{_START}{_WHEN}?|{_WHEN}{_START})"),
    "start time": re.compile(f"{_START}?time"),
    "end": re.compile(f"{_END}{_WHEN}?|{_WHEN}{_END}"),
    "end time": re.compile(f"{_END}time"),
    "reason": re.compile("reason|(?:holiday|event)?(?:name)?|description|title|notes?|comments?"),
    "another day": re.compile("(?:pre|prior|next|created|updated|modified).*(?:date|day|at)"),
}
_MOMENTS = ("start", "start time", "end", "end time")
_NOT_IN_HEADINGS = re.compile(r"\(.*\)|[\W_]")
_MEANT_AS_DATE = re.compile(
    r"[0-9]+[-/.][0-9]+[-/.][0-9]|[0-9]{4}[-/.][0-9]{1,2}\b|[0-9]{6,8}$|[0-9]{1,2}:[0-9]"
    r"|[0-9]{1,2}[-/. ]+(?:de )?[^\W\d]+[-/., ]+(?:de )?[0-9]{4}$"
)
# A first row like these is a date that cannot be read, and not a title.
_NOT_A_TITLE = re.compile(
    r"[0-9]{1,2}(?:st|nd|rd|th|\.)? [^\W\d]+|[^\W\d]+\.? [0-9]{1,2}(?:st|nd|rd|th)?(?:,? [0-9]{4})?"
)
_DAY_AND_MONTH = re.compile(r"[0-9]{1,2}[-/. ](?:[0-9]{1,2}\.?|[A-Za-z]{3})|[A-Za-z]{3}[- ][0-9]{1,2}")
_EMPTY_CELLS = {"", "-", "—", "n/a", "na", "null", "none", "nan", "nat"}


class SheetRow(NamedTuple):
    line: int
    cells: list[str]


class CalendarEntry(NamedTuple):
    moments: list[str]  # the dates and times, the start first
    reason: str


class Sheet:
    def __init__(self, file: str, text: str) -> None:
        self._file = file
        rows = self._read(text, max(_DELIMITERS, key=lambda delimiter: _rows_understood(text, delimiter)))
        header = next((row for row in rows if _is_header(row.cells)), None)
        self.titles = header.cells if header else []
        self._headings = list(map(_heading, self.titles))
        if header:
            self._refuse_dates_above(header, rows)
            self.rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        else:
            # What comes before the first date is a title, or a header in words that are not known here.
            first = next((at for at, row in enumerate(rows) if _starts_the_table(row.cells)), 0)
            self.titles = _unknown_header(rows[:first])
            self.rows = [row for row in rows[first:] if row.cells != self.titles]

    def find_the_date_column(self) -> None:
        """For a sheet with a row for each day. Under unknown headings, a second date must not become an end."""
        if self._headings:
            return
        self._headings = list(map(_heading, self.titles))
        dated = [
            place
            for place, cell in enumerate(self.rows[0].cells[: len(self.titles)] if self.rows else ())
            if _is_moment(cell) and not is_time(cell) and self._headings[place] in (None, "reason")
        ]
        if len(dated) == 1:
            self._headings[dated[0]] = "start"
        elif self.rows:
            fault = "it is not clear which column has each row's date"
            raise self.refusal(self.rows[0].line, fault, 'Head that column "date".')

    def entry(self, cells: Sequence[str]) -> CalendarEntry:
        return self._by_heading(cells) if self._headings else _by_content(cells)

    def _by_heading(self, cells: Sequence[str]) -> CalendarEntry:
        if len(cells) < len(self._headings) and _lacks_only_its_end(cells):
            return CalendarEntry([cells[0]], cells[1])
        headings = [*self._headings, *["reason"] * (len(cells) - len(self._headings))]
        under: dict[str | None, list[str]] = {}
        for heading, cell in zip(headings, cells, strict=False):
            if cell.lower() not in _EMPTY_CELLS:
                under.setdefault(heading, []).append(cell)
        if "start" not in under:
            raise _no_date()
        other_moments = [
            cell for cell in under.get(None, []) + under.get("reason", []) if is_date(cell) or is_time(cell)
        ]
        if other_moments and {"end", "end time"}.isdisjoint(self._headings):
            remedy = 'Head its column "end" if that is what it is. If not, add an empty column "end".'
            raise BadValue(f"{quoted(other_moments[0])} may or may not be the end", remedy)
        moments = [cell for heading in _MOMENTS for cell in under.get(heading, ())]
        return CalendarEntry(moments, ", ".join(under.get("reason") or under.get(None, ())))

    def _read(self, text: str, delimiter: str) -> list[SheetRow]:
        rows: list[SheetRow] = []
        try:
            rows.extend(islice(_rows(text, delimiter), MAX_CALENDAR_ROWS + 1))
        except _BadQuotes as stop:
            remedy = 'Close each quote, and write a quote inside a quoted cell twice: "".'
            raise self.refusal(stop.line, f"this row is not valid CSV: {stop.__cause__}", remedy) from None
        if len(rows) > MAX_CALENDAR_ROWS:
            fault = f"this calendar is longer than the limit of {MAX_CALENDAR_ROWS:,} rows"
            raise self.refusal(rows[-1].line, fault, "Remove the years that have passed.")
        return rows

    def _refuse_dates_above(self, header: SheetRow, rows: Sequence[SheetRow]) -> None:
        for row in rows[: rows.index(header)]:
            if is_date(row.cells[0]):
                fault = f"{quoted(row.cells[0])} is above the header on line {header.line}"
                raise self.refusal(row.line, fault, 'Move it below, or start the line with "#".')

    def refusal(self, line: int, fault: str, remedy: str) -> InvalidDefinitions:
        return InvalidDefinitions([error(self._file, line, fault, remedy)])


class _BadQuotes(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def _rows(text: str, delimiter: str) -> Iterator[SheetRow]:
    """Without blank rows, comments and the empty cells that pad a row."""
    lines = (line.lstrip("\ufeff") for line in io.StringIO(text, newline=None))
    uncommented = ("\n" if line.startswith("# ") else line for line in lines)
    reader = csv.reader(uncommented, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for written in reader:
            cells = [" ".join(cell.split()) for cell in written]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not _is_comment(cells):
                yield SheetRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as cause:
        raise _BadQuotes(line) from cause


def _is_comment(cells: Sequence[str]) -> bool:
    """A spreadsheet shows a date that does not fit as ####, and may head a column of row numbers with #."""
    return (
        cells[0].startswith("#")
        and not re.fullmatch(r"#{4,}|#[A-Z/0]+[!?]|#N/A", cells[0])
        and not _is_header(cells)
    )


def _rows_understood(text: str, delimiter: str) -> int:
    lines = (line.lstrip("\ufeff") for line in islice(io.StringIO(text, newline=None), _ROWS_SAMPLED))
    # Each line alone, so that an open quote spoils only its own.
    written = (
        next(csv.reader([line[:_SAMPLED_OF_A_ROW]], delimiter=delimiter, skipinitialspace=True))
        for line in lines
    )
    rows = ([cell.strip() for cell in cells] for cells in written)
    return sum(
        any(is_date(cell) or is_serial(cell) or _heading(cell) == "start" for cell in cells) for cells in rows
    )


def _heading(cell: str) -> str | None:
    word = _NOT_IN_HEADINGS.sub("", cell[:100].lower())
    return next((heading for heading, form in _HEADINGS.items() if word and form.fullmatch(word)), None)


def _is_header(cells: Sequence[str]) -> bool:
    return "start" in map(_heading, cells) and not any(map(_is_moment, cells))


def _unknown_header(above_the_table: Sequence[SheetRow]) -> list[str]:
    """The last row that has words in several cells. A title has one cell, and a line of dashes no words."""
    rows = (row.cells for row in reversed(above_the_table))
    return next((cells for cells in rows if len(cells) > 1 and any(map(str.isalpha, "".join(cells)))), [])


def _is_moment(cell: str) -> bool:
    return bool(_MEANT_AS_DATE.match(cell)) or is_date(cell) or is_time(cell) or is_serial(cell)


def _starts_the_table(cells: Sequence[str]) -> bool:
    return _has_a_moment(cells) or (len(cells) > 1 and bool(_NOT_A_TITLE.fullmatch(cells[0])))


def _has_a_moment(cells: Sequence[str]) -> bool:
    return any(map(_is_moment, cells)) or bool(_DAY_AND_MONTH.fullmatch(cells[0]))


def _lacks_only_its_end(cells: Sequence[str]) -> bool:
    """A date and a reason, typed under the header of date, end and reason."""
    return len(cells) == 2 and is_date(cells[0]) and not _has_a_moment(cells[1:])


def _by_content(cells: Sequence[str]) -> CalendarEntry:
    given = [cell for cell in cells if cell.lower() not in _EMPTY_CELLS]
    # "2027-05-01, May 1" names a holiday, while "2027-05-01, May 3, works" has an end with no year.
    is_moment = [_is_moment(cell) or bool(_DAY_AND_MONTH.fullmatch(cell)) for cell in given[:-1]]
    is_moment += map(_is_moment, given[-1:])
    if not any(is_moment):
        raise _no_date()
    words = [cell for cell, taken in zip(given, is_moment, strict=True) if not taken and not cell.isdigit()]
    return CalendarEntry(
        [cell for cell, taken in zip(given, is_moment, strict=True) if taken], ", ".join(words)
    )


def _no_date() -> BadValue:
    return BadValue("this row has no date", f'{DATE_FORM} A comment starts with "#".')
