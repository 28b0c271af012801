"""The holidays and blackouts of a CSV file."""

from datetime import date, datetime, timedelta

from easytask_tui.config.validation.problems import BadValue, FileProblem, InvalidDefinitions, error
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.calendars.dates import DATE_FORM, WrittenMoment, is_day_first, moment
from easytask_tui.definitions.calendars.holiday_column import (
    holiday_rows,
    refuse_unread_column,
    working_day_column,
)
from easytask_tui.definitions.calendars.leaving_out import LeaveOut
from easytask_tui.definitions.calendars.sheets import CalendarEntry, Sheet
from easytask_tui.schedule.calendars import Blackout, Holiday
from easytask_tui.schedule.days import ONE_DAY

_FAULTS_SHOWN = 20
_ROW_FORM = "A row is a date or a date and time, an optional end, and a reason."


def read_csv(file: str, text: str, leave_out: LeaveOut) -> tuple[set[Holiday | Blackout], str | None]:
    """Its entries, and the heading of its column of working days if it has one."""
    sheet = Sheet(file, text)
    spans: set[Holiday | Blackout] = set()
    problems: list[FileProblem] = []
    # A sheet that writes every day with 00:00 leaves open whether a range includes its last day.
    days_have_midnights, midnight_ranges = False, []
    day_first = is_day_first(cell for row in sheet.rows for cell in row.cells)
    rows = holiday_rows(sheet)
    for line, cells in rows:
        if leave_out.matches(cells):
            continue
        try:
            entry = sheet.entry(cells)
            start, end = _ends(entry, day_first)
            spans.add(_span(start, end, entry.reason))
        except BadValue as bad:
            problems.append(error(file, line, bad.fault, bad.remedy))
            if len(problems) == _FAULTS_SHOWN:
                break
        else:
            days_have_midnights |= _is_midnight(start) and end in (None, start)
            if _is_a_range_of_midnights(start, end):
                midnight_ranges.append(line)
    if days_have_midnights:
        fault = "this range is ambiguous: whole days are written with 00:00 here, so its last may be included"
        remedy = "Write whole days with no time, as in 2027-12-24,2027-12-26."
        problems += [error(file, line, fault, remedy) for line in midnight_ranges[:_FAULTS_SHOWN]]
    if problems:
        raise InvalidDefinitions(problems)
    if rows is sheet.rows:
        refuse_unread_column(sheet, spans)
    return spans, working_day_column(sheet)


def _ends(entry: CalendarEntry, day_first: bool | None) -> tuple[WrittenMoment, WrittenMoment | None]:
    """Joins each date to a time that has a cell of its own."""
    ends: list[WrittenMoment] = []
    for part in (moment(text, day_first) for text in entry.moments):
        if ends and part.day is None and ends[-1].clock is None:
            ends[-1] = WrittenMoment(ends[-1].day, part.clock)
        else:
            ends.append(part)
    if len(ends) > 2:
        raise BadValue("this row has more dates and times than a start and an end", _ROW_FORM)
    start, end = ends[0], ends[1] if len(ends) == 2 else None
    if end is None and len(entry.moments) == 2:
        raise BadValue(f"{quoted(entry.moments[1])} could be the start or the end", "Give both times.")
    return start, end


def _span(start: WrittenMoment, end: WrittenMoment | None, reason: str) -> Holiday | Blackout:
    if start.day is None:
        raise BadValue("this row starts with a time that has no date", DATE_FORM)
    span: Holiday | Blackout
    if end is None or end == start:
        if start.clock is None or _is_midnight(start):
            return Holiday(start.day, start.day, reason)
        begins = start.on(start.day)
        return Blackout(begins, begins + timedelta(seconds=60 - begins.second), reason)
    if start.clock is None and end.clock is None:
        span = Holiday(start.day, end.day or start.day, reason)
    else:
        span = Blackout(*_blackout_ends(start.day, start, end), reason)
    if span.end < span.start:
        raise BadValue("this row ends before it starts", _ROW_FORM)
    return span


def _blackout_ends(day: date, start: WrittenMoment, end: WrittenMoment) -> tuple[datetime, datetime]:
    begins, ends = start.on(day), end.on(day)
    # An offset that is given once holds for both ends.
    begins, ends = (
        begins.replace(tzinfo=begins.tzinfo or ends.tzinfo),
        ends.replace(tzinfo=ends.tzinfo or begins.tzinfo),
    )
    runs_into_next_day = end.clock is None or (end.day is None and ends <= begins)
    return begins, ends + ONE_DAY if runs_into_next_day else ends


def _is_a_range_of_midnights(start: WrittenMoment, end: WrittenMoment | None) -> bool:
    if end is None or end.day is None or end == start:
        return False
    return _is_midnight(start) and _is_midnight(end)


def _is_midnight(written: WrittenMoment) -> bool:
    return written.clock is not None and not written.clock.since_midnight
