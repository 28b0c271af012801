"""The syntax of `wait_for`."""

from easytask_tui.config.validation import values
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions import grammar
from easytask_tui.definitions.catalogue import FileWait
from easytask_tui.definitions.expression import Expression, compares

_FORMS = 'Give "(S:other-group/task)", or {"file": "in/feed.csv"} with an optional "stable_for".'


def wait_for(value: object) -> Expression | FileWait:
    if isinstance(value, dict):
        return _file_wait({key: item for key, item in value.items() if not values.is_blank(item)})
    try:
        expression = grammar.parse(values.text(value))
    except BadValue as bad:
        raise BadValue(bad.fault, _FORMS) from None
    if compares(expression):
        raise BadValue("compares a value, and values stay within a group", _FORMS)
    return expression


def _file_wait(fields: dict[str, object]) -> FileWait:
    if unknown := sorted(fields.keys() - {"file", "stable_for"}):
        raise BadValue(f"has the unknown key {quoted(unknown[0])}", _FORMS)
    if "file" not in fields:
        raise BadValue('has no "file"', _FORMS)
    pattern = values.template(fields["file"])
    if "stable_for" not in fields:
        return FileWait(pattern)
    try:
        return FileWait(pattern, values.duration(fields["stable_for"]))
    except BadValue as bad:
        raise BadValue(f'has a "stable_for" that {bad.fault}', bad.remedy) from None
