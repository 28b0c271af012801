"""`pool` and `priority`, as they are written. Each function raises `BadValue`."""

import re

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.values import label, listed, number_text, positive_count, shown
from easytask_tui.config.validation.wording import quoted

_PRIORITY = re.compile(r"[-+]?[0-9]{1,9}")


def pool(value: object) -> dict[str, int]:
    """How much a task takes of each pool."""
    if not isinstance(value, dict):
        return dict.fromkeys(map(label, listed(value)), 1)
    return {label(name): _amount(name, amount) for name, amount in value.items()}


def _amount(name: str, amount: object) -> int:
    try:
        return positive_count(amount)
    except BadValue as cause:
        raise BadValue(f"takes {shown(amount)} of {quoted(name)}", cause.remedy) from None


def priority(value: object) -> int:
    if not _PRIORITY.fullmatch(digits := number_text(value)):
        raise BadValue(f"is {shown(value)}", "Give a whole number. Higher goes first, and the default is 0.")
    return int(digits)
