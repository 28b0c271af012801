"""The syntax of `wait_for`, `after`, `on_file` and `on_output`. Each function raises `BadValue`."""

from collections.abc import Callable, Mapping
from typing import Any

from easytask_tui.config.validation import values
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.definitions.catalogue import CommandWait, FileWait, WaitFor
from easytask_tui.definitions.expression import Expression, compares
from easytask_tui.definitions.fields.objects import read_keys
from easytask_tui.definitions.parsing import parse

_FILE_FORM = '{"file": "in/feed.csv"} with an optional "stable_for" and "min_size"'
_FORMS = f'Give "(S:other-group/task)"; or {_FILE_FORM}; or {{"cmd": "pg_isready", "every": "30s"}}.'
_OF_A_COMMAND: dict[str, Callable[[object], Any]] = {
    "cmd": values.template,
    "every": values.positive_duration,
}
_AFTER_FORM = 'Name how a group or a task must end, as in "S:backup" or "S:eod/post".'


def wait_for(value: object) -> WaitFor:
    if not isinstance(value, dict):
        return _states(value, _FORMS)
    if "cmd" in value:
        return CommandWait(**read_keys(value, _OF_A_COMMAND, _FORMS))
    return _file_wait(value, _FORMS)


def on_file(value: object) -> FileWait:
    return _file_wait(value if isinstance(value, dict) else {"file": value}, f"Give {_FILE_FORM}.")


def on_output(value: object) -> CommandWait:
    given = value if isinstance(value, dict) else {"cmd": value}
    fields = read_keys(given, _OF_A_COMMAND, 'Give {"cmd": "./list-exports", "every": "1m"}.')
    return CommandWait(fields["cmd"], fields.get("every", 60))


def after(value: object) -> Expression:
    return _states(value, _AFTER_FORM)


def _states(value: object, forms: str) -> Expression:
    try:
        expression = parse(values.text(value))
    except BadValue as bad:
        raise BadValue(bad.fault, forms) from None
    if compares(expression):
        raise BadValue("compares a value, which only a member of the same group can", forms)
    return expression


def _file_wait(given: Mapping[str, object], forms: str) -> FileWait:
    fields = read_keys(
        given, {"file": values.template, "stable_for": values.duration, "min_size": _size}, forms
    )
    return FileWait(fields.pop("file"), **fields)


def _size(value: object) -> int:
    digits = str(value).strip()
    if not (digits.isascii() and digits.isdigit() and len(digits) < 19):
        raise BadValue(f"is {values.shown(value)}", "Give a whole number of bytes, such as 1.")
    return int(digits)
