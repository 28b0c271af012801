"""Some calendars have a row for every day, and a column that says which rows are holidays."""

import re
from collections import Counter
from collections.abc import Collection

from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.calendars.dates import is_date, is_serial
from easytask_tui.definitions.calendars.sheets import Sheet, SheetRow
from easytask_tui.schedule.business_days import SATURDAY_AND_SUNDAY
from easytask_tui.schedule.calendars import Blackout, Holiday
from easytask_tui.schedule.crowding import first_crowd

_WHOSE = "(public|bank|market|exchange|trading|national|federal|legal|company)?"
_WORKING = "(work|working|business|trade|trading)(day)?"
_SUFFIX = "(flag|flg|ind|indicator|yn)?"
_OFF = re.compile(f"(is)?({_WHOSE}(holiday|closed)|dayoff|off(day)?|restday|non{_WORKING}){_SUFFIX}|是否放假")
_ON = re.compile(
    f"(is)?((work|working|business|trade|trading)day|{_WHOSE}open){_SUFFIX}|is{_WORKING}|是否交易"
)
_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "x", "是"), True),
    **dict.fromkeys(("false", "f", "no", "n", "否"), False),
}
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?(e[-+]?\d+)?")
_DAYS_IN_A_ROW = 28  # so many days in a row are seldom all holidays


def holiday_rows(sheet: Sheet) -> list[SheetRow]:
    """The rows that such a column marks as holidays, or `sheet.rows` itself if there is no such column."""
    off, on = _columns(sheet, _OFF), _columns(sheet, _ON)
    if not off and not on:
        return sheet.rows
    sheet.find_the_date_column()
    rows = []
    for row in sheet.rows:
        # A column of holidays decides if there is one, since a column of working days also says no on weekends.
        if off:
            is_holiday = True in [_answer_in(sheet, row, place, if_empty=False) for place in off]
        else:
            is_holiday = False in [_answer_in(sheet, row, place, if_empty=None) for place in on]
        if is_holiday:
            rows.append(
                SheetRow(row.line, ["" if at in off + on else cell for at, cell in enumerate(row.cells)])
            )
        elif not any(is_date(cell) or is_serial(cell) for cell in row.cells):
            remedy = 'Separate its cells as in the other rows, or start the line with "#".'
            raise sheet.refusal(row.line, "this row has no date", remedy)
    return rows


def working_day_column(sheet: Sheet) -> str | None:
    """The heading of a column that says which rows are working days, if there is one."""
    return next((sheet.titles[place] for place in _columns(sheet, _ON)), None)


def _columns(sheet: Sheet, heading: re.Pattern[str]) -> list[int]:
    return [
        place
        for place, title in enumerate(sheet.titles)
        if heading.fullmatch(word := re.sub(r"\(.*\)|[\W_]", "", title.lower()))
        # A column headed "Holiday" more often has names, and one headed "Trading day" may have the dates.
        and (word.startswith("is") or any(_answer(_cell(row, place)) is not None for row in sheet.rows))
    ]


def _answer(cell: str) -> bool | None:
    if _NUMBER.fullmatch(cell) and not is_date(cell):
        return float(cell.replace(",", ".")) != 0
    return _WORDS.get(cell)


def _answer_in(sheet: Sheet, row: SheetRow, place: int, if_empty: bool | None) -> bool:
    cell = _cell(row, place)
    if (answer := _answer(cell) if cell else if_empty) is None:
        fault = f"the column {quoted(sheet.titles[place])} has {quoted(cell)}"
        raise sheet.refusal(row.line, fault, "Write yes or no in it, or remove the column.")
    return answer


def refuse_unread_column(sheet: Sheet, spans: Collection[Holiday | Blackout]) -> None:
    """If there is a row for most days, a column with few distinct values may say which are holidays."""
    days = sorted({span.start for span in spans if isinstance(span, Holiday) and span.start == span.end})
    if not first_crowd(days, SATURDAY_AND_SUNDAY):
        return
    has_every_day = any(
        (last - first).days == _DAYS_IN_A_ROW - 1
        for first, last in zip(days, days[_DAYS_IN_A_ROW - 1 :], strict=False)
    )
    for place in range(max(len(row.cells) for row in sheet.rows)):
        kinds = Counter("" if is_date(cell := _cell(row, place)) else cell for row in sheet.rows)
        has_few_kinds = 1 < len(kinds) <= 4
        is_mostly_empty = len(kinds) > 1 and kinds[""] > len(sheet.rows) / 2
        is_yes_and_no = has_few_kinds and {_answer(kind or "no") for kind in kinds} == {True, False}
        if is_yes_and_no or (has_every_day and (has_few_kinds or is_mostly_empty)):
            name = quoted(sheet.titles[place]) if place < len(sheet.titles) else place + 1
            fault = f"there is a row for most days, and the column {name} may say which are holidays"
            remedy = (
                'Keep only the holidays\' rows, or have a column of yes and no that is headed "is_holiday".'
            )
            raise sheet.refusal(sheet.rows[0].line, fault, remedy)


def _cell(row: SheetRow, place: int) -> str:
    return row.cells[place].lower() if place < len(row.cells) else ""
