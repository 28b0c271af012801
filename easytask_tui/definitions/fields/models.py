"""The fields that a group and a task may have. Their defaults are in `Task` and `Job`."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainValidator, create_model

from easytask_tui.config import calendar_settings
from easytask_tui.config.placeholders import VARIABLE_NAME, placeholders
from easytask_tui.config.validation import alerts, values
from easytask_tui.config.validation.fields import (
    Count,
    Duration,
    Fields,
    Flag,
    Label,
    Name,
    PositiveCount,
    PositiveDuration,
    Template,
    Text,
    TimeOfDay,
    VariableName,
    VariableValue,
    ZoneName,
)
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.fields import flow, items, ordinals, parameters, sensors, timing
from easytask_tui.definitions.parsing import parse

_Condition = Annotated[Any, PlainValidator(lambda value: parse(values.text(value)))]
_Flow = Annotated[Any, PlainValidator(flow.flow)]  # here, since the field hides the module's name
_PRIORITY = re.compile(r"[-+]?[0-9]{1,9}")
_SECRET_PATH = re.compile(r"[^\x00-\x1f\ud800-\udfff]+")


def _pool(value: object) -> dict[str, int]:
    """How much a task takes of each pool."""
    if not isinstance(value, dict):
        return dict.fromkeys(map(values.label, values.listed(value)), 1)
    return {values.label(name): _amount(name, amount) for name, amount in value.items()}


def _amount(name: str, amount: object) -> int:
    try:
        return values.positive_count(amount)
    except BadValue as cause:
        raise BadValue(f"takes {values.shown(amount)} of {quoted(name)}", cause.remedy) from None


def _priority(value: object) -> int:
    if not _PRIORITY.fullmatch(digits := values.number_text(value)):
        raise BadValue(
            f"is {values.shown(value)}", "Give a whole number. Higher goes first, and the default is 0."
        )
    return int(digits)


def _secret_source(value: object) -> str:
    """What was written is never repeated in an error, as it may be the secret itself."""
    kind, _, place = value.strip().partition(":") if isinstance(value, str) else ("", "", "")
    place = place.strip()
    if kind == "file" and any(placeholders(place)):
        raise BadValue("has a placeholder, which is not filled in here", "Write the whole path.")
    if (kind == "file" and _SECRET_PATH.fullmatch(place)) or (
        kind == "env" and VARIABLE_NAME.fullmatch(place)
    ):
        return f"{kind}:{place}"
    raise BadValue(
        "does not say where to read the secret",
        'Give "file:PATH" or "env:NAME", as in "file:/etc/easytask/db-password". The secret itself does not go here.',
    )


class _Described(Fields):
    description: Text | None = None
    active: Flag | None = None
    team: Label | None = None
    instance: Label | None = None
    priority: Annotated[Any, PlainValidator(_priority)] = None
    pool: Annotated[Any, PlainValidator(_pool)] = None
    alert: Annotated[Any, PlainValidator(alerts.alert)] = None
    calendar: Annotated[Any, PlainValidator(values.calendar_names)] = None
    weekend: Annotated[Any, PlainValidator(calendar_settings.weekend)] = None
    max_run_time: Annotated[float | None, BeforeValidator(values.time_limit)] = None
    warn_after: Annotated[float | None, BeforeValidator(values.time_limit)] = None
    warn_under: Annotated[float | None, BeforeValidator(values.time_limit)] = None
    must_start_by: Annotated[Any, PlainValidator(timing.deadline)] = None
    must_finish_by: Annotated[Any, PlainValidator(timing.deadline)] = None


class _Named(Fields):
    name: Name | None = None
    renamed_from: Annotated[Any, PlainValidator(values.former_names)] = None
    extends: Annotated[tuple[Label, ...], BeforeValidator(values.listed)] | None = None
    needs_hand: Text | None = None
    dependency: _Condition = None
    params: Annotated[Any, PlainValidator(parameters.params)] = None


class DayFields(Fields):
    """Which run dates a job or a member is due on."""

    day_of_week: Annotated[Any, PlainValidator(timing.day_of_week)] = None
    ordinal_day: Annotated[Any, PlainValidator(ordinals.ordinal_day)] = None
    run_calendar: Annotated[Any, PlainValidator(timing.run_calendar)] = None


class ScheduleFields(Fields):
    timezone: ZoneName | None = None
    trigger_times: Annotated[Any, PlainValidator(timing.trigger_times)] = None
    run_frequency: Annotated[Any, PlainValidator(timing.run_frequency)] = None
    cron: Annotated[Any, PlainValidator(timing.cron)] = None
    every: Annotated[Any, PlainValidator(timing.every)] = None
    on_file: Annotated[Any, PlainValidator(sensors.on_file)] = None
    on_output: Annotated[Any, PlainValidator(sensors.on_output)] = None
    after: Annotated[Any, PlainValidator(sensors.after)] = None
    day_starts: TimeOfDay | None = None
    catchup: Annotated[Any, PlainValidator(timing.catchup)] = None
    self_healing: Flag | None = None
    max_runs: PositiveCount | None = None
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
    secrets: dict[VariableName, Annotated[str, BeforeValidator(_secret_source)]] | None = None
    stdout: Template | None = None
    stderr: Template | None = None
    retry_attempts: Count | None = None
    retry_delay: Duration | None = None
    retry_backoff: Annotated[Any, PlainValidator(values.factor)] = None
    retry_max_delay: PositiveDuration | None = None
    retry_on: Annotated[Any, PlainValidator(values.failure_exit_codes)] = None
    ignore_failure: Flag | None = None
    task_accept_expiry_time: PositiveDuration | None = None
    run_if: Annotated[Any, PlainValidator(flow.run_if)] = None
    not_before: TimeOfDay | None = None
    depends_on_past: Flag | None = None
    skip_exit_code: Annotated[Any, PlainValidator(values.skip_exit_code)] = None
    success_exit_codes: Annotated[Any, PlainValidator(values.success_exit_codes)] = None
    section: Label | None = None


class _TaskFields(_Named, DayFields, ScheduleFields, DefaultFields):
    tid: Label | None = None
    task_group: Label | None = None
    depends_on: Annotated[Any, PlainValidator(flow.depends_on)] = None
    wait_for: Annotated[Any, PlainValidator(sensors.wait_for)] = None
    call: Label | None = None
    teardown_of: Label | None = None
    for_each: Annotated[Any, PlainValidator(items.for_each)] = None
    max_parallel: PositiveCount | None = None
    approval: Annotated[Any, PlainValidator(flow.approval)] = None
    repeatable: Flag | None = None


# A class cannot have a field that is named as a keyword.
_KEYWORDS: dict[str, Any] = {"with": (dict[VariableName, VariableValue] | None, None)}
TaskFields: type[Fields] = create_model("TaskFields", __base__=_TaskFields, **_KEYWORDS)


class GroupFields(_Named, DayFields, ScheduleFields, _Described):
    gid: Label | None = None
    run_day_of_week: Flag | None = None
    max_parallel: PositiveCount | None = None
    flow: _Flow = None
    success_when: _Condition = None
    lookback: PositiveDuration | None = None
    lookback_runs: Annotated[Any, PlainValidator(values.one_of("last", "all"))] = None
    # What these two hold is checked as definitions are, so that each fault has its own line.
    defaults: Annotated[Any, PlainValidator(values.an_object)] = None
    tasks: Annotated[Any, PlainValidator(values.a_list)] = None
