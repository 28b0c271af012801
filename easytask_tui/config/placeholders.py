"""Finds, checks and fills in placeholders such as `${E:YYYYMMDD}`."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from easytask_tui.config.dates import date_form

# The shell's own `${E:-x}`, `${T:0:2}` and `${P:?}` have a sign or a digit after the colon, and do not match.
_PLACEHOLDER = re.compile(r"\$\{([A-Z]):([^\W\d][^{}]*|(?<=V:)\d[\w/-]*\.[\w.-]+(?: previous)?)\}")
_AFTER_A_BARE_NAME = re.compile(rf"(?<![\\$])\$([A-Za-z_][A-Za-z0-9_]*){_PLACEHOLDER.pattern}")
_VALUE = re.compile(r"V:([^\s:]+)\.([^\s:.]+)( previous)?")
VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
SCHEDULED_AT, PREVIOUS_TRIGGER = "T:scheduled_at", "T:previous_trigger"
OF_A_PROCESS = ("P:stdout", "P:stderr", "P:pid", "P:status", "P:duration")  # only in alerts
KNOWN = ("E:YYYYMMDD", "E:HH:MM", SCHEDULED_AT, PREVIOUS_TRIGGER, "T:task_name", "T:task_id")


class Variable(NamedTuple):
    """`${E:NAME}`, which only the running host can fill in."""

    name: str


def name_facts(name: str, tid: str | None) -> dict[str, str]:
    return {"T:task_name": name, "T:task_id": tid or name}


def placeholders(text: str) -> Iterator[str]:
    return (f"{match[1]}:{match[2]}" for match in _PLACEHOLDER.finditer(text))


def is_value(placeholder: str) -> bool:
    return _VALUE.fullmatch(placeholder) is not None


def values_named(text: str) -> Iterator[tuple[str, str]]:
    """The task and the key of each `${V:task.key}`."""
    return ((match[1], match[2]) for match in _values_in(text) if not match[3])


def previous_values_named(text: str) -> Iterator[tuple[str, str]]:
    """The same for each `${V:task.key previous}`."""
    return ((match[1], match[2]) for match in _values_in(text) if match[3])


def _values_in(text: str) -> Iterator[re.Match[str]]:
    return filter(None, map(_VALUE.fullmatch, placeholders(text) if "${V:" in text else ()))


def renamed_values(text: str, new_name: Callable[[str], str]) -> str:
    def renamed(match: re.Match[str]) -> str:
        value = _VALUE.fullmatch(match[0][2:-1])
        return f"${{V:{new_name(value[1])}.{value[2]}{value[3] or ''}}}" if value else match[0]

    return _PLACEHOLDER.sub(renamed, text)


def replaced(text: str, text_for: Callable[[str], str | None]) -> str:
    """A placeholder for which there is no text stays as it is."""
    return _PLACEHOLDER.sub(lambda match: text_for(match[0][2:-1]) or match[0], text)


def is_of_the_time(placeholder: str) -> bool:
    form = date_form(placeholder)
    return form.has_time if form else placeholder in (SCHEDULED_AT, PREVIOUS_TRIGGER)


def counts_business_days(text: str) -> bool:
    forms = filter(None, map(date_form, placeholders(text)))
    return any(offset.unit == "bd" for form in forms for offset in form.offsets)


def is_known(placeholder: str) -> bool:
    kind, _, name = placeholder.partition(":")
    return placeholder in KNOWN or (kind == "E" and VARIABLE_NAME.fullmatch(name) is not None)


def is_variable(placeholder: str) -> bool:
    return placeholder not in KNOWN and not date_form(placeholder) and is_known(placeholder)


def names_joined_to_placeholders(command: str) -> Iterator[tuple[str, str]]:
    """Each `$NAME` that a placeholder follows directly. The shell would read the two as one name."""
    for match in _AFTER_A_BARE_NAME.finditer(command):
        if not is_variable(placeholder := f"{match[2]}:{match[3]}"):
            yield match[1], f"${{{placeholder}}}"


def fill(text: str, facts: Mapping[str, str]) -> list[str | Variable]:
    """The text in pieces. What has been filled in is never searched for placeholders again."""
    pieces: list[str | Variable] = []
    position = 0
    for match in _PLACEHOLDER.finditer(text):
        fact = facts.get(f"{match[1]}:{match[2]}")
        pieces += [text[position : match.start()], Variable(match[2]) if fact is None else fact]
        position = match.end()
    return [*pieces, text[position:]]


def filled_so_far(text: str, facts: Mapping[str, str]) -> str:
    """For showing: what only the running host knows stays as it was written."""
    return "".join(
        f"${{E:{each.name}}}" if isinstance(each, Variable) else each for each in fill(text, facts)
    )
