"""The keys of a field that is written as a small object."""

from collections.abc import Callable, Mapping
from typing import Any

from easytask_tui.config.validation import values
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import quoted


def read_keys(
    given: Mapping[str, object], readers: Mapping[str, Callable[[object], Any]], forms: str
) -> dict[str, Any]:
    """The first key of `readers` is required."""
    filled = {key: item for key, item in given.items() if not values.is_blank(item)}
    if unknown := sorted(filled.keys() - readers.keys()):
        raise BadValue(f"has the unknown key {quoted(unknown[0])}", forms)
    if (required := next(iter(readers))) not in filled:
        raise BadValue(f'has no "{required}"', forms)
    fields = {}
    for key, item in filled.items():
        try:
            fields[key] = readers[key](item)
        except BadValue as bad:
            raise BadValue(f"has in its {quoted(key)} a value that {bad.fault}", bad.remedy) from None
    return fields
