"""What the settings say of calendars: the weekend, which a job may also give, and `[calendars.NAME]`."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from easytask_tui.config.validation import values
from easytask_tui.config.validation.fields import Fields
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.schedule.days import Weekdays
from easytask_tui.schedule.run_days import EVERY_DAY, weekdays_named

_FORM = (
    'Name the days off, as in "fri, sat", or write "none". Seven digits, Monday first, work too: "0000110".'
)


def weekend(value: object) -> Weekdays:
    written = ", ".join(map(str, values.listed(value))).strip().lower()
    if written == "none":
        return frozenset()
    if re.fullmatch("[01]{7}", written):
        days = frozenset(day for day, digit in enumerate(written) if digit == "1")
    elif named := weekdays_named(written.replace(" and ", ",")):
        days = named
    else:
        raise BadValue(f"is {values.shown(value)}", _FORM)
    if days == EVERY_DAY:
        raise BadValue(f"is {values.shown(value)}, which leaves no business day", _FORM)
    return days


def _text_to_find(value: object) -> str:
    if not (text := " ".join(values.text(value).split())):
        raise BadValue("has an empty text, which every event would match", "Remove it.")
    return text


class CalendarSettings(Fields):
    leave_out: Annotated[
        tuple[Annotated[str, BeforeValidator(_text_to_find)], ...], BeforeValidator(values.one_or_more)
    ] = ()
