"""The syntax of `flow`, `depends_on`, `run_if` and `approval`. Each function raises `BadValue`."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from easytask_tui.config.role_settings import BUILT_IN
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.values import (
    is_blank,
    label,
    listed,
    positive_duration,
    shown,
    template,
    text,
)
from easytask_tui.config.validation.wording import did_you_mean, quoted
from easytask_tui.definitions.catalogue import Approval
from easytask_tui.definitions.expression import RULES
from easytask_tui.definitions.fields.objects import read_keys

_ARROW = re.compile("(>>|<<)")
_NOT_IN_NAMES = re.compile(r"[\[\],<>]")
_FORM = 'Join names, or lists of them, with >> or <<, as in "a >> [b, c] >> d".'
_DATABRICKS_RULES = {"at_least_one_success": "one_success", "at_least_one_failed": "one_failed"}


class FlowStep(NamedTuple):
    """Everything in `later` depends on everything in `earlier`."""

    earlier: tuple[str, ...]
    later: tuple[str, ...]


def flow(value: object) -> tuple[FlowStep, ...]:
    lines = [line for item in listed(value) for line in text(item).splitlines() if line.strip()]
    return tuple(link for line in lines for link in _links(line))


def _links(line: str) -> list[FlowStep]:
    parts = _ARROW.split(line)
    stages = [_stage(part.strip(), line) for part in parts[::2]]
    if len(stages) == 1:
        return [FlowStep(stages[0], ())]
    return [
        FlowStep(left, right) if arrow == ">>" else FlowStep(right, left)
        for arrow, (left, right) in zip(parts[1::2], pairwise(stages), strict=True)
    ]


def _stage(written: str, line: str) -> tuple[str, ...]:
    is_list = written.startswith("[") and written.endswith("]")
    items = written[1:-1].strip().removesuffix(",").split(",") if is_list else [written]
    names = tuple(item.strip() for item in items)
    if not all(names):
        raise BadValue(f"lacks a name in {quoted(line.strip())}", _FORM)
    if any(map(_NOT_IN_NAMES.search, names)):
        raise BadValue(f"has {quoted(written)}, which is neither a name nor a list of names", _FORM)
    return names


def without_names(line: str, is_gone: Callable[[str], bool]) -> str:
    """An empty step is removed. Its neighbours are joined if the arrows on both sides point the same way."""
    if not line.strip():
        return ""
    parts, kept = _ARROW.split(line), ""
    arrows: set[str] = set()  # since the last step that was kept
    for arrow, written in zip([">>", *parts[1::2]], parts[::2], strict=True):
        arrows.add(arrow)
        if names := [name for name in _stage(written.strip(), line) if not is_gone(name)]:
            if kept:
                kept += "\n" if len(arrows) > 1 else f" {arrow} "
            kept += f"[{', '.join(names)}]" if len(names) > 1 else names[0]
            arrows.clear()
    return kept


def depends_on(value: object) -> tuple[str, ...]:
    names = [name.strip() for item in listed(value) for name in label(item).split(",")]
    if not all(names):
        raise BadValue("has an empty name", 'List the tasks that it needs, as in ["fetch", "audit"].')
    return tuple(dict.fromkeys(names))


def run_if(value: object) -> str:
    written = text(value).strip().lower()
    if (rule := _DATABRICKS_RULES.get(written, written)) in RULES:
        return rule
    remedy = f"{did_you_mean(written, RULES)} The rules are {', '.join(RULES)}.".lstrip()
    raise BadValue(f"is {shown(value)}, an unknown rule", remedy)


def approval(value: object) -> Approval:
    if not isinstance(value, dict):
        return Approval(_question(value))
    form = 'Give the question, or {"question": "Release the file?", "by": "payments", "expires": "2h"}.'
    for key in ("by", "expires"):
        if key in value and is_blank(value[key]):  # read as left out, it would let anyone answer
            raise BadValue(f'has an empty "{key}"', "Fill it in, or leave it out.")
    return Approval(
        **read_keys(value, {"question": _question, "by": _role, "expires": positive_duration}, form)
    )


def _role(value: object) -> str:
    name = label(value)
    return name.lower() if name.lower() in BUILT_IN else name


def _question(value: object) -> str:
    if not isinstance(value, str) or value.strip().lower() in ("true", "false"):
        remedy = 'Give the question to ask, as in "Release the payment file?", or leave it out.'
        raise BadValue(f"is {shown(value)}, not a question", remedy)
    return template(value).strip()
