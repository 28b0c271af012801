"""The fields that a group and a task may have. One that is left out has the default of `Task` or `Job`."""

from collections.abc import Mapping, Sequence
from datetime import time
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, ValidationError

from easytask_tui.definitions import grammar
from easytask_tui.definitions.fields import alerts, flow, sensors, timing, values
from easytask_tui.definitions.names import quoted
from easytask_tui.definitions.problems import BadValue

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
TimeOfDay = Annotated[time, BeforeValidator(timing.time_of_day)]
Condition = Annotated[Any, PlainValidator(lambda value: grammar.parse(values.text(value)))]
VariableName = Annotated[str, BeforeValidator(values.variable_name)]
VariableValue = Annotated[str, BeforeValidator(values.variable_value)]
_Flow = Annotated[Any, PlainValidator(flow.flow)]


class Fields(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class _Described(Fields):
    description: Text | None = None
    active: Flag | None = None
    team: Label | None = None
    instance: Label | None = None
    alert: Annotated[Any, PlainValidator(alerts.alert)] = None
    calendar: Annotated[Any, PlainValidator(values.calendar_names)] = None


class _Named(Fields):
    name: Name | None = None
    dependency: Condition = None


class ScheduleFields(Fields):
    timezone: ZoneName | None = None
    day_of_week: Annotated[Any, PlainValidator(timing.day_of_week)] = None
    trigger_times: Annotated[Any, PlainValidator(timing.trigger_times)] = None
    run_frequency: Annotated[Any, PlainValidator(timing.run_frequency)] = None
    cron: Annotated[Any, PlainValidator(timing.cron)] = None
    every: Annotated[Any, PlainValidator(timing.every)] = None
    ordinal_day: Annotated[Any, PlainValidator(timing.ordinal_day)] = None
    day_starts: TimeOfDay | None = None
    must_finish_by: TimeOfDay | None = None
    catchup: Annotated[Any, PlainValidator(timing.catchup)] = None
    on_overlap: Annotated[Any, PlainValidator(values.one_of("skip", "queue"))] = None


class DefaultFields(_Described):
    """What a group's `defaults` may hold."""

    cmd: Template | None = None
    task_owner: Label | None = None
    run_on_host: Label | None = None
    run_as_user: Label | None = None
    profile: Template | None = None
    cwd: Template | None = None
    env: dict[VariableName, VariableValue] | None = None
    stdout: Template | None = None
    stderr: Template | None = None
    max_run_time: Annotated[float | None, BeforeValidator(values.time_limit)] = None
    retry_attempts: Count | None = None
    retry_delay: Duration | None = None
    ignore_failure: Flag | None = None
    task_accept_expiry_time: PositiveDuration | None = None
    run_if: Annotated[Any, PlainValidator(flow.run_if)] = None
    not_before: TimeOfDay | None = None
    skip_exit_code: Annotated[Any, PlainValidator(values.skip_exit_code)] = None
    success_exit_codes: Annotated[Any, PlainValidator(values.success_exit_codes)] = None
    pool: Label | None = None
    section: Label | None = None


class TaskFields(_Named, ScheduleFields, DefaultFields):
    tid: Label | None = None
    task_group: Label | None = None
    depends_on: Annotated[Any, PlainValidator(flow.depends_on)] = None
    wait_for: Annotated[Any, PlainValidator(sensors.wait_for)] = None
    teardown_of: Label | None = None


class GroupFields(_Named, ScheduleFields, _Described):
    gid: Label | None = None
    run_day_of_week: Flag | None = None
    max_parallel: PositiveCount | None = None
    flow: _Flow = None
    success_when: Condition = None
    lookback: PositiveDuration | None = None
    # What these two hold is checked as definitions are, so that each fault has its own line.
    defaults: Annotated[Any, PlainValidator(values.an_object)] = None
    tasks: Annotated[Any, PlainValidator(values.a_list)] = None


class Fault(NamedTuple):
    key: str
    inner_key: str | None  # within `env`
    fault: str
    remedy: str


def validate(model: type[Fields], written: Mapping[str, Any]) -> tuple[dict[str, Any], list[Fault]]:
    """The meaning of each good field, and what is wrong with the others. The keys must be the model's."""
    try:
        meanings = vars(model.model_validate(written))
    except ValidationError as invalid:
        faults = [_fault(detail) for detail in invalid.errors(include_url=False)]
        bad = {fault.key for fault in faults}
        return validate(model, {key: value for key, value in written.items() if key not in bad})[0], faults
    return {key: meanings[key] for key in written}, []


def _fault(detail: Mapping[str, Any]) -> Fault:
    key, *within = detail["loc"]
    inner_key = within[0] if within and isinstance(within[0], str) else None
    subject = _subject([key] if "[key]" in within else detail["loc"])
    cause = detail.get("ctx", {}).get("error")
    if isinstance(cause, BadValue):
        return Fault(key, inner_key, f"{subject} {cause.fault}", cause.remedy)
    if detail["type"] == "missing":
        return Fault(key, inner_key, f"{subject} is missing", "Add it.")
    if detail["type"] == "extra_forbidden":
        return Fault(
            key, inner_key, f"{subject} is an unknown key", "Mend its spelling, move it or remove it."
        )
    remedy = _SHAPES.get(detail["type"], f"{detail['msg']}.")
    # What stands where the tokens belong may be a token, and is not repeated.
    given = "of the wrong kind" if "tokens" in within or key == "notifiers" else values.shown(detail["input"])
    return Fault(key, inner_key, f"{subject} is {given}", remedy)


def _subject(path: Sequence[str | int]) -> str:
    """`"role" in item 2 in "tokens" in "api"`. A bad item of a plain list shows itself."""
    steps = path[:-1] if isinstance(path[-1], int) else path
    return " in ".join(quoted(step) if isinstance(step, str) else f"item {step + 1}" for step in steps[::-1])


_SHAPES = {
    "dict_type": 'Give an object, as in {"NAME": "value"}.',
    "model_type": "Give its keys under a heading in square brackets.",
    "tuple_type": 'Give a list, as in ["one", "two"].',
}
