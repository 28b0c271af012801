"""Some calendars have a row for every day, and a column that says which rows are holidays."""

import re
from collections import Counter
from collections.abc import Collection

from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.calendars.sheets import Row, Sheet
from easytask_tui.schedule.calendars import Blackout, Holiday

_OFF = re.compile(
    r"(is)?((public|bank)?holiday|dayoff|offday|closed|nonworking(day)?)(flag|ind|yn)?|是否放假"
)
_ON = re.compile(r"(is)?((work|working|business|trading)day|open)(flag|ind|yn)?")
_ANSWERS = {
    **dict.fromkeys(("1", "true", "t", "yes", "y", "x", "是"), True),
    **dict.fromkeys(("0", "false", "f", "no", "n", "否"), False),
}
_DAYS_IN_A_ROW = 28  # so many days in a row are seldom all holidays


def holiday_rows(sheet: Sheet) -> list[Row]:
    """The rows that such a column marks as holidays, or `sheet.rows` itself if there is no such column."""
    columns = [
        (place, is_off)
        for place, title in enumerate(sheet.titles)
        for form, is_off in ((_OFF, True), (_ON, False))
        if form.fullmatch(word := re.sub(r"[\W_]", "", title.lower()))
        # A column headed "Holiday" more often has names.
        and (word.startswith("is") or any(_cell(row, place) in _ANSWERS for row in sheet.rows))
    ]
    if not columns:
        return sheet.rows
    place, is_off = max(columns, key=lambda column: column[1])
    rows = []
    for row in sheet.rows:
        answer = _ANSWERS.get(_cell(row, place) or ("no" if is_off else ""))
        if answer is None:
            fault = f"the column {quoted(sheet.titles[place])} has {quoted(_cell(row, place))}"
            raise sheet.refusal(row.line, fault, "Write yes or no in it, or remove the column.")
        if answer is is_off:
            rows.append(Row(row.line, ["" if at == place else cell for at, cell in enumerate(row.cells)]))
    return rows


def refuse_unread_column(sheet: Sheet, spans: Collection[Holiday | Blackout]) -> None:
    """If there is a row for every day, a column with few distinct values may say which are holidays."""
    days = sorted({span.start.toordinal() for span in spans if span.start == span.end})
    if not any(
        last - first == _DAYS_IN_A_ROW - 1
        for first, last in zip(days, days[_DAYS_IN_A_ROW - 1 :], strict=False)
    ):
        return
    for place in range(max(len(row.cells) for row in sheet.rows)):
        kinds = Counter(_cell(row, place) for row in sheet.rows)
        if len(kinds) > 1 and (len(kinds) <= 4 or kinds[""] > len(sheet.rows) / 2):
            name = quoted(sheet.titles[place]) if place < len(sheet.titles) else place + 1
            fault = f"there is a row for every day, and the column {name} may say which are holidays"
            remedy = (
                'Keep only the holidays\' rows, or add a column "is_holiday" of yes and no beside "date".'
            )
            raise sheet.refusal(sheet.rows[0].line, fault, remedy)


def _cell(row: Row, place: int) -> str:
    return row.cells[place].lower() if place < len(row.cells) else ""
