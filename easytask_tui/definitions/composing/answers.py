"""From one answer in the form for a new definition to the fields that it sets."""

import json
import re
import shlex
from collections.abc import Collection
from typing import Any

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.calendars.lookup import Calendars
from easytask_tui.definitions.fields.glossary import typed
from easytask_tui.schedule.ordinals import LONGEST
from easytask_tui.schedule.run_days import mask_of, weekdays_named

# The form's answers are loaded without the other files, so these fields could not be checked.
_NAMING_OTHERS = {
    *("after", "dependency", "depends_on", "flow", "success_when"),
    *("task_group", "tasks", "teardown_of", "wait_for"),
}
_DAYS_FORM = (
    'Write "mon-fri", "sat, sun", a mask such as 1111100, "last friday of every month", or a calendar.'
)


def fields_of(
    question: str, answer: str, questions: Collection[str], calendars: Calendars
) -> list[tuple[str, Any]]:
    """Raises `BadValue`, whose fault is a whole sentence. `questions` are all those of the form."""
    match question:
        case "when":
            return [("cron", _parts(answer)) if ";" in answer else (_trigger_key(answer), answer)]
        case "days":
            return [_days(answer, calendars)]
        case "more":
            return [_other_field(word, questions) for word in _words(answer)]
        case "for_each" if not answer.startswith("${"):
            return [(question, _words(answer))]
        case "params":
            pairs = (word.partition("=") for word in _words(answer))
            return [(question, {name: default if equals else None for name, equals, default in pairs})]
        case "calendar" if "," in answer:
            return [(question, [name.strip() for name in answer.split(",") if name.strip()])]
    return [(question, answer)]


def _days(answer: str, calendars: Calendars) -> tuple[str, Any]:
    if answer.isdigit():
        return "day_of_week", answer
    if (weekdays := weekdays_named(answer)) is not None:
        return "day_of_week", mask_of(weekdays)
    if calendars.find(answer):
        return "run_calendar", answer
    if LONGEST.keys().isdisjoint(answer.lower().split()):
        raise BadValue(f"{quoted(answer)} names no days", _DAYS_FORM)
    return "ordinal_day", _parts(answer) if ";" in answer else answer


def _other_field(word: str, questions: Collection[str]) -> tuple[str, Any]:
    field, _, text = word.partition("=")
    if not text or field in questions:
        fault = "has a line of its own" if text else "has no value"
        raise BadValue(f"{quoted(field)} {fault}", "Write others as FIELD=VALUE.")
    if field in _NAMING_OTHERS:
        raise BadValue(f"{quoted(field)} cannot be given here", "Save it, and then edit it.")
    if not text.startswith(("{", "[")):
        return field, typed(field, text)
    try:
        return field, json.loads(text)
    except (ValueError, RecursionError):
        remedy = """Put it in single quotes, as in pool='{"db": 2}'."""
        raise BadValue(f"The value of {quoted(field)} is not JSON", remedy) from None


def _words(answer: str) -> list[str]:
    try:
        return shlex.split(answer)
    except ValueError:
        raise BadValue("A quote is not closed", "Close it, or put \\ before it.") from None


def _parts(answer: str) -> list[str]:
    return [part.strip() for part in answer.split(";") if part.strip()] or [answer]


def _trigger_key(answer: str) -> str:
    """The form of the answer shows which kind of trigger it is."""
    if re.match(r"(not\b|[\s(])*[A-Za-z]:", answer):
        return "after"
    is_one_word, has_a_time = len(answer.split()) == 1, ":" in answer.partition("${")[0]
    if is_one_word and not has_a_time and re.search(r"[/*]|\.[A-Za-z]", answer):
        return "on_file"
    if ":" in answer:
        return "run_frequency" if "-" in answer else "trigger_times"
    return "every" if re.fullmatch(r"[0-9.]+ ?[a-zA-Z]+", answer) else "cron"
