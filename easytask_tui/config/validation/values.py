"""Parses values as they were written. Each function raises `BadValue`."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import time
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from easytask_tui.config import dates, placeholders
from easytask_tui.config.validation.limits import MAX_DURATION_DAYS
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import did_you_mean, quoted
from easytask_tui.schedule.series import time_of

_UNUSABLE_CHARACTER = re.compile("[\0\ud800-\udfff]")
_NOT_IN_NAMES = re.compile(r"[^\w.-]")
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,9}(?:\.0*)?")
_FRACTION = re.compile(r"[0-9]{1,9}(?:\.[0-9]*)?")
_CLOCK = re.compile(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9]))?")
_AMOUNT = r"([0-9]+(?:\.[0-9]+)?) *"
_DURATION = re.compile(rf"(?:{_AMOUNT}[smhd] *)+")
_DURATION_PART = re.compile(rf"{_AMOUNT}([smhd])")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_DURATION_FORMS = 'Give seconds, or a duration such as "90s", "15m", "2h" or "7d".'
_VARIABLE_FORM = "A variable's name is ASCII letters, digits and _, and does not start with a digit."
_FLAGS = {"true": True, "false": False, "1": True, "0": False}
# Otherwise these would be taken for variables, and found to be unset only when the task runs.
_DATE_LIKE = re.compile(r"E:(?:(?:YY|MM|DD|HH|SS)[-_:./ T]?)+(?:[-+ ].*)?", re.IGNORECASE)


def shown(value: object) -> str:
    match value:
        case str():
            return quoted(value)
        case bool():
            return str(value).lower()
        case None:
            return "null"
        case dict():
            return "an object"
        case list():
            return "a list"
    return str(value)


def is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else value in (None, [], {})


def text(value: object) -> str:
    if not isinstance(value, str):
        raise BadValue(f"is {shown(value)}, not text", "Write it as one string, in double quotes.")
    if match := _UNUSABLE_CHARACTER.search(value):
        what = "a NUL" if match[0] == "\0" else "half of a surrogate pair"
        raise BadValue(f"holds {quoted(match[0])}, {what}", "Remove it: no command or file name can hold it.")
    return value


def label(value: object) -> str:
    """Text that may have been written as a whole number, as ids are. Exports often write 7 as 7.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value) if type(value) is int else text(value).strip()


def name(value: object) -> str:
    written = str(value) if type(value) is int else text(value)
    for character in _NOT_IN_NAMES.findall(written):
        # Many scripts write their vowels as combining marks, which \w leaves out.
        if not unicodedata.category(character).startswith("M"):
            raise BadValue(f"cannot hold {quoted(character)}", 'Use letters, digits, "_", "-" and ".".')
    if not written.strip("."):
        raise BadValue("is only dots", "Give it a letter or a digit.")
    return written


def former_names(value: object) -> tuple[str, ...]:
    for each in listed(value):
        if isinstance(each, str) and "/" in each:
            remedy = (
                "Give a member's old name without its group. History cannot move from one job to another."
            )
            raise BadValue(f"has the full name {quoted(each)}", remedy)
    return tuple(dict.fromkeys(map(name, listed(value))))


def flag(value: object) -> bool:
    if isinstance(value, str | int) and (meaning := _FLAGS.get(str(value).strip().lower())) is not None:
        return meaning
    raise BadValue(f"is {shown(value)}, not true or false", "Write true or false.")


def one_of(*choices: str) -> Callable[[object], str]:
    def choose(value: object) -> str:
        if isinstance(value, str) and (choice := value.strip().lower()) in choices:
            return choice
        listed = ", ".join(map(quoted, choices[:-1]))
        raise BadValue(f"is {shown(value)}", f"Use {listed} or {quoted(choices[-1])}.")

    return choose


def number_text(value: object) -> str:
    """The text to match a number's pattern against, whether or not the value was in quotes."""
    return value.strip() if isinstance(value, str) else shown(value)


def count(value: object, least: int = 0) -> int:
    digits = number_text(value)
    if _WHOLE_NUMBER.fullmatch(digits) and float(digits) >= least:
        return int(float(digits))
    raise BadValue(f"is {shown(value)}", f"Give a whole number from {least} to 999999999.")


def positive_count(value: object) -> int:
    return count(value, least=1)


def exit_code(value: object, least: int = 0) -> int:
    digits = number_text(value)
    if _WHOLE_NUMBER.fullmatch(digits) and least <= float(digits) <= 255:
        return int(float(digits))
    raise BadValue(f"has {shown(value)}", f"Give an exit code from {least} to 255.")


def skip_exit_code(value: object) -> int:
    return exit_code(value, least=1)


def success_exit_codes(value: object) -> frozenset[int]:
    return frozenset({0, *map(exit_code, _codes_in(value))})


def failure_exit_codes(value: object) -> frozenset[int]:
    return frozenset(exit_code(each, least=1) for each in _codes_in(value))


def _codes_in(value: object) -> Sequence[object]:
    return value.split(",") if isinstance(value, str) else listed(value)


def factor(value: object) -> float:
    digits = number_text(value)
    if _FRACTION.fullmatch(digits) and 1 <= float(digits) <= 1000:
        return float(digits)
    raise BadValue(f"is {shown(value)}", "Give a factor from 1 to 1000: with 2, each wait is twice the last.")


def calendar_names(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(label, listed(value)))))


def duration(value: object) -> float:
    seconds = _seconds(value.strip().lower()) if isinstance(value, str) else value
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or seconds != seconds:
        raise BadValue(f"is {shown(value)}, not a duration", _DURATION_FORMS)
    if seconds < 0:
        raise BadValue(f"is {shown(value)}, which is negative", _DURATION_FORMS)
    if seconds > MAX_DURATION_DAYS * _UNIT_SECONDS["d"]:
        raise BadValue(f"is {shown(value)}, past the limit of {MAX_DURATION_DAYS} days", _DURATION_FORMS)
    return float(seconds)


def _seconds(written: str) -> float | None:
    if _DURATION.fullmatch(written):
        return sum(float(amount) * _UNIT_SECONDS[unit] for amount, unit in _DURATION_PART.findall(written))
    try:
        return float(written)
    except ValueError:
        return None


def positive_duration(value: object) -> float:
    if seconds := duration(value):
        return seconds
    raise BadValue("is zero", "Give a duration above zero, or leave it out.")


def time_limit(value: object) -> float | None:
    return duration(value) or None


def time_of_day(value: object) -> time:
    # TOML has times of its own.
    return time_of(seconds_of_day(value.isoformat() if isinstance(value, time) else text(value).strip()))


def seconds_of_day(written: str) -> int:
    if not (match := _CLOCK.fullmatch(written)):
        remedy = 'Use the 24-hour clock, from "00:00" to "23:59". Seconds may follow, as in "09:00:30".'
        raise BadValue(f"has {shown(written)}, which is not a time of day", remedy)
    return int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3] or 0)


def zone_name(value: object) -> str:
    return _known_zone(label(value))


@lru_cache(maxsize=1024)  # ZoneInfo keeps only eight, and reads the others from disk again
def _known_zone(written: str) -> str:
    try:
        ZoneInfo(written)
    except (ZoneInfoNotFoundError, ValueError, OSError, TypeError):
        remedy = _zone_remedy(written)
        raise BadValue(f"is {quoted(written)}, an unknown time zone", remedy) from None
    return written


@lru_cache(maxsize=1024)
def _zone_remedy(written: str) -> str:
    return did_you_mean(written, available_timezones()) or 'Use an IANA name, such as "Europe/London".'


def template(value: object, *, may_read_values: bool = False) -> str:
    """Text whose placeholders are filled in when the task runs."""
    written = text(value)
    for placeholder in placeholders.placeholders(written):
        as_written = quoted(f"${{{placeholder}}}")
        if placeholder in placeholders.OF_A_PROCESS:
            raise BadValue(f"has {as_written}, which is known only in an alert", _known_placeholders())
        if placeholders.is_value(placeholder):
            if not may_read_values:
                remedy = f'Pass it as "env": {{"VALUE": {as_written}}}, and use "$VALUE" in the command.'
                raise BadValue(f'has {as_written}, but a published value is allowed only in "env"', remedy)
        elif placeholder in placeholders.KNOWN or dates.date_form(placeholder):
            continue
        elif _DATE_LIKE.fullmatch(placeholder):
            raise BadValue(f"has the unknown placeholder {as_written}", dates.FORM)
        elif not placeholders.is_known(placeholder):
            raise BadValue(f"has the unknown placeholder {as_written}", _known_placeholders())
    return written


def _known_placeholders() -> str:
    known = ", ".join(f"${{{placeholder}}}" for placeholder in placeholders.KNOWN)
    return f"Use {known}, ${{E:NAME}} for an environment variable, or ${{V:task.key}} in env."


def variable_name(value: object) -> str:
    written = text(value)
    if not (written.isascii() and written.isidentifier()):
        raise BadValue(f"has {quoted(written)}, which cannot name a variable", _VARIABLE_FORM)
    return written


def variable_value(value: object) -> str:
    # A fraction must be in quotes, since 3.10 would reach the command as 3.1.
    return shown(value) if isinstance(value, int) else template(value, may_read_values=True)


def shared_value(value: object) -> str:
    """A value in the `[env]` setting, which is the same for every run."""
    written = variable_value(value)
    for placeholder in placeholders.placeholders(written):
        if not placeholders.is_variable(placeholder):
            fault = f"has {quoted(f'${{{placeholder}}}')}, which differs from one run to another"
            raise BadValue(fault, 'Give it in the "env" of a task, or of a group\'s "defaults".')
    return written


def absolute_path(value: object) -> str:
    if not (path := text(value)).startswith(("/", "~")):
        raise BadValue(f"is {quoted(path)}, not an absolute path", 'Start it with "/" or "~/".')
    return path


def one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def an_object(value: object) -> object:
    if not isinstance(value, dict):
        raise BadValue(f"is {shown(value)}, not an object", "Put its fields between { and }.")
    return value


def a_list(value: object) -> object:
    if not isinstance(value, list):
        raise BadValue(f"is {shown(value)}, not a list", "Put its items between [ and ].")
    return value
