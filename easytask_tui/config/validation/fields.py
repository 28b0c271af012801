"""The kinds of field that settings and definitions share, and checking a model one field at a time."""

from collections.abc import Mapping, Sequence
from datetime import time
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from easytask_tui.config.validation import values
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import quoted

Name = Annotated[str, BeforeValidator(values.name)]
Text = Annotated[str, BeforeValidator(values.text)]
Label = Annotated[str, BeforeValidator(values.label)]
Template = Annotated[str, BeforeValidator(values.template)]
Flag = Annotated[bool, BeforeValidator(values.flag)]
Count = Annotated[int, BeforeValidator(values.count)]
PositiveCount = Annotated[int, BeforeValidator(values.positive_count)]
Duration = Annotated[float, BeforeValidator(values.duration)]
PositiveDuration = Annotated[float, BeforeValidator(values.positive_duration)]
ZoneName = Annotated[str, BeforeValidator(values.zone_name)]
TimeOfDay = Annotated[time, BeforeValidator(values.time_of_day)]
VariableName = Annotated[str, BeforeValidator(values.variable_name)]
VariableValue = Annotated[str, BeforeValidator(values.variable_value)]


class Fields(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class FieldFault(NamedTuple):
    key: str
    inner_key: str | None  # within `env`
    fault: str
    remedy: str


def validate(model: type[Fields], written: Mapping[str, Any]) -> tuple[dict[str, Any], list[FieldFault]]:
    """The parsed value of each valid field, and the faults of the others. Every key must be a field."""
    try:
        parsed = vars(model.model_validate(written))
    except ValidationError as invalid:
        faults = [_fault(detail) for detail in invalid.errors(include_url=False)]
        bad = {fault.key for fault in faults}
        return validate(model, {key: value for key, value in written.items() if key not in bad})[0], faults
    return {key: parsed[key] for key in written}, []


def _fault(detail: Mapping[str, Any]) -> FieldFault:
    key, *within = detail["loc"]
    inner_key = within[0] if within and isinstance(within[0], str) else None
    subject = _subject([key] if "[key]" in within else detail["loc"])
    cause = detail.get("ctx", {}).get("error")
    if isinstance(cause, BadValue):
        return FieldFault(key, inner_key, f"{subject} {cause.fault}", cause.remedy)
    if detail["type"] == "missing":
        return FieldFault(key, inner_key, f"{subject} is missing", "Add it.")
    if detail["type"] == "extra_forbidden":
        return FieldFault(
            key, inner_key, f"{subject} is an unknown key", "Fix its spelling, move it or remove it."
        )
    remedy = _SHAPES.get(detail["type"], f"{detail['msg']}.")
    # A bad value in these places may be a secret, so it is not shown.
    given = (
        "of the wrong kind"
        if "tokens" in within or key in ("notifiers", "secrets")
        else values.shown(detail["input"])
    )
    return FieldFault(key, inner_key, f"{subject} is {given}", remedy)


def _subject(path: Sequence[str | int]) -> str:
    """`"role" in item 2 in "tokens" in "api"`. A bad item of a plain list shows itself."""
    steps = path[:-1] if isinstance(path[-1], int) else path
    return " in ".join(quoted(step) if isinstance(step, str) else f"item {step + 1}" for step in steps[::-1])


_SHAPES = {
    "dict_type": 'Give an object, as in {"NAME": "value"}.',
    "model_type": "Give its keys under a heading in square brackets.",
    "tuple_type": 'Give a list, as in ["one", "two"].',
}
