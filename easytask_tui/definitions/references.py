"""Changes the names by which a definition refers to others, and leaves the rest of each field as written."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from easytask_tui.config.placeholders import renamed_values

NewName: TypeAlias = Callable[[str], str]  # from a name as it is written

_ATOM = re.compile(
    r"""(?P<comparison>[Vv]\s*:\s*)(?P<task>[^\s():<>=!]+)(?=\.)(?P<rest>\.[^\s.<>=!]+\s*[<>=!]+\s*(?:"[^"]*"|'[^']*'|[^\s()]+))"""
    r"""|(?P<letter>[A-Za-z]+\s*:\s*)(?P<name>[^\s():;,&|!<>="']+)"""
)
# A section's label may have spaces in it.
_LISTED = re.compile(r"[^\s\[\],<>](?:[^\n\[\],<>]*[^\s\[\],<>])?")
_LISTS = ("depends_on", "teardown_of", "flow")
_HOLDING_VALUES = ("env", "with", "for_each", "alert", "defaults")


def renamed_references(
    fields: Mapping[str, Any],
    *,
    is_member: bool,
    is_own: Callable[[str], object],
    within: NewName,
    across: NewName,
) -> dict[str, Any]:
    """The fields that change. `within` is for the tasks of its own job, and `across` for other jobs and theirs."""
    in_expressions = {
        "dependency": within if is_member else across,
        "success_when": within,
        "after": across,
        "wait_for": across,
    }
    renamed = {}
    for key, value in fields.items():
        if key in in_expressions and isinstance(value, str):
            renamed[key] = in_expression(value, in_expressions[key])
        elif key == "call" and across(str(value)) != str(value):
            renamed[key] = across(str(value))
        elif key in _LISTS:
            renamed[key] = _in_lists(value, within)
        elif key in _HOLDING_VALUES:
            renamed[key] = _in_placeholders(
                value, lambda name: within(name) if is_own(name) else across(name)
            )
    return {key: value for key, value in renamed.items() if value != fields[key]}


def in_expression(text: str, new_name: NewName) -> str:
    def renamed(atom: re.Match[str]) -> str:
        if atom["comparison"]:
            return atom["comparison"] + new_name(atom["task"]) + atom["rest"]
        return atom["letter"] + new_name(atom["name"])

    return _ATOM.sub(renamed, text)


def _in_lists(value: Any, new_name: NewName) -> Any:
    if isinstance(value, list):
        return [_in_lists(each, new_name) for each in value]
    renamed = _LISTED.sub(lambda name: new_name(name[0]), str(value))
    return value if renamed == str(value) else renamed  # a name may have been written as a number


def _in_placeholders(value: Any, new_name: NewName) -> Any:
    if isinstance(value, dict):
        return {key: _in_placeholders(each, new_name) for key, each in value.items()}
    if isinstance(value, list):
        return [_in_placeholders(each, new_name) for each in value]
    if isinstance(value, str) and "${V:" in value:
        return renamed_values(value, new_name)
    return value
