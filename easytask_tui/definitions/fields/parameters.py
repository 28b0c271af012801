"""The syntax of `params`, and of a value for one. Each function raises `BadValue`."""

import re
from collections.abc import Mapping
from dataclasses import replace

from easytask_tui.config.validation import values
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import did_you_mean, quoted
from easytask_tui.definitions.catalogue import Parameter

LONGEST_VALUE = 4000
TYPES = ("string", "integer", "number", "boolean")

_KEYS = ("type", "choices", "default", "description")
_DATE_LIKE = re.compile("(?:(?:YY|MM|DD|HH|SS)[_T]?)+", re.IGNORECASE)
_FORMS = (
    'Give a default, as in {"region": "eu"}, or an object with "type", "default", "choices" or "description".'
)
_NUMBERS = {
    "integer": (re.compile(r"[-+]?[0-9]{1,18}"), "a whole number"),
    "number": (re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?"), "a number"),
}
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), "true"),
    **dict.fromkeys(("false", "no", "off", "0"), "false"),
}


def params(value: object) -> dict[str, Parameter]:
    if not isinstance(value, dict):
        raise BadValue(f"is {values.shown(value)}, not an object", _FORMS)
    declared = {}
    for name, written in value.items():
        _check_name(name)
        try:
            declared[name] = _parameter(written if isinstance(written, dict) else {"default": written})
        except BadValue as bad:
            raise BadValue(f"has {quoted(name)}, whose {bad.fault}", bad.remedy) from None
    return declared


def _check_name(name: str) -> None:
    if values.variable_name(name).startswith("EASYTASK_"):
        raise BadValue(f"has {quoted(name)}", "Names that start with EASYTASK_ are taken. Choose another.")
    if _DATE_LIKE.fullmatch(name):
        raise BadValue(
            f"has {quoted(name)}", f"${{E:{name}}} is read as a date or a time. Choose another name."
        )


def _parameter(written: Mapping[str, object]) -> Parameter:
    parameter = Parameter()
    if unknown := sorted(written.keys() - _KEYS):
        raise BadValue(f"key {quoted(unknown[0])} is unknown", did_you_mean(unknown[0], _KEYS) or _FORMS)
    for key in _KEYS:  # in this order: the choices depend on the type, and the default on both
        if (given := written.get(key)) is None:
            continue
        try:
            parameter = _with(parameter, key, given)
        except BadValue as bad:
            raise BadValue(f"{quoted(key)} {bad.fault}", bad.remedy) from None
    return parameter


def _with(parameter: Parameter, key: str, given: object) -> Parameter:
    if key == "type":
        return replace(parameter, type=values.one_of(*TYPES)(given))
    if key == "description":
        return replace(parameter, description=values.text(given))
    if key == "default":
        return replace(parameter, default=value_for(parameter, given))
    if not isinstance(given, list) or not given:
        raise BadValue("lists nothing", 'Give the values that it may have, as in ["full", "delta"].')
    return replace(parameter, choices=tuple(dict.fromkeys(value_for(parameter, each) for each in given)))


def value_for(parameter: Parameter, given: object) -> str:
    """The value as text, as commands get it."""
    text = values.shown(given) if isinstance(given, int | float) else values.text(given)
    if isinstance(given, float) and parameter.type == "string":  # 3.10 would reach the command as 3.1
        raise BadValue(f"is {text}, not text", 'Put it in quotes, or give it "type": "number".')
    if len(text) > LONGEST_VALUE:
        raise BadValue(f"is past the limit of {LONGEST_VALUE:,} characters", "Pass the name of a file.")
    if parameter.type == "boolean":
        if text.strip().lower() not in _BOOLEANS:
            raise BadValue(f"is {quoted(text)}, not a boolean", "Give true or false.")
        text = _BOOLEANS[text.strip().lower()]
    elif parameter.type in _NUMBERS:
        pattern, what = _NUMBERS[parameter.type]
        if not pattern.fullmatch(text := text.strip()):
            raise BadValue(f"is {quoted(text)}, not of the type {parameter.type}", f"Give {what}.")
        if parameter.type == "integer":
            text = str(int(text))  # bash would read 010 as 8
    if parameter.choices and text not in parameter.choices:
        listed = ", ".join(map(quoted, parameter.choices))
        raise BadValue(f"is {quoted(text)}, not one of its choices", f"Give one of {listed}.")
    return text
