"""One flag for each field of a definition, made from the models."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import typer
from typer.core import TyperOption

from easytask_tui.config.validation.wording import did_you_mean, quoted
from easytask_tui.definitions.catalogue import Kind
from easytask_tui.definitions.fields.glossary import GLOSSARY, VARIABLE_MAPS, FieldForm, typed
from easytask_tui.definitions.fields.models import GroupFields, TaskFields
from easytask_tui.definitions.reading.json_reader import read_json

_FIELDS = {"task": set(TaskFields.model_fields), "group": set(GroupFields.model_fields) - {"tasks"}}
# EasyTask's flags, where they differ from the field's name.
_NAMES = {
    "name": ["-n", "--name"],
    "cmd": ["-c", "--cmd"],
    "description": ["-d", "--description"],
    "timezone": ["-z", "--timezone"],
    "active": ["--active/--inactive"],
    "task_group": ["-g", "--group-id", "--group", "--task-group"],
    "run_on_host": ["--host", "--run-on-host"],
}
_METAVARS = {"env": "NAME=VALUE", "secrets": "NAME=SOURCE", "defaults": "JSON"}
_GIVEN = "fields given by flags"


def options(kind: Kind) -> Iterator[TyperOption]:
    for field, entry in GLOSSARY.items():
        if field not in _FIELDS[kind] and field != "profile":
            continue
        dashed, is_switch = field.replace("_", "-"), entry.form is FieldForm.BOOLEAN and not entry.examples
        usual = f"--{dashed}/--no-{dashed}" if is_switch else f"--{dashed}"
        like = f" Such as {quoted(entry.examples[0])}." if entry.examples else ""
        yield TyperOption(
            param_decls=[field, *_NAMES.get(field, [usual])],
            is_flag=is_switch or None,
            multiple=not is_switch,
            metavar=None if is_switch else _METAVARS.get(field, "TEXT"),
            help=entry.meaning + like,
            expose_value=False,
            callback=partial(_remember, field),
        )


def any_given(context: typer.Context) -> bool:
    return _GIVEN in context.meta


def fields_given(
    context: typer.Context, kind: Kind, unset: list[str], before: Mapping[str, Any]
) -> dict[str, Any]:
    """The new values, with None for those to remove. `env`, `secrets` and `defaults` change key by key."""
    fields = dict(context.meta.get(_GIVEN, {}))
    if kind == "group" and "profile" in fields:
        fields["defaults"] = (fields.get("defaults") or {}) | {"profile": fields.pop("profile")}
    for written in unset:
        field, _, inner = written.partition(".")
        field = field.replace("-", "_")
        if field not in _FIELDS[kind] or (inner and field not in (*VARIABLE_MAPS, "defaults")):
            fault = f"a {kind} has no field {quoted(written)}. {did_you_mean(field, _FIELDS[kind])}"
            raise typer.BadParameter(fault.rstrip(), param_hint="--unset")
        if inner:
            fields[field] = (fields.get(field) or {}) | {inner: None}
        else:
            fields[field] = None
    for field in (*VARIABLE_MAPS, "defaults"):
        if fields.get(field):
            merged = (before[field] if isinstance(before.get(field), dict) else {}) | fields[field]
            fields[field] = {key: value for key, value in merged.items() if value is not None} or None
    return fields


def _remember(field: str, context: Any, _: object, given: bool | tuple[str, ...] | None) -> None:
    if isinstance(given, bool):
        context.meta.setdefault(_GIVEN, {})[field] = given
    elif given:
        context.meta.setdefault(_GIVEN, {})[field] = _value(field, given)


def _value(field: str, texts: tuple[str, ...]) -> Any:
    form, (text, *others) = GLOSSARY[field].form, texts
    if not text.strip() and not others:
        return None
    if field in VARIABLE_MAPS:
        if not all("=" in each for each in texts):
            raise typer.BadParameter(
                "give NAME=file:PATH or NAME=env:NAME" if field == "secrets" else "give NAME=VALUE"
            )
        return dict(each.split("=", 1) for each in texts)
    if others:
        if FieldForm.LIST not in form:
            raise typer.BadParameter("it is given twice")
        return [typed(field, each) for each in texts]
    if FieldForm.OBJECT in form and (text.lstrip().startswith("{") or field == "defaults"):
        match read_json(f"--{field.replace('_', '-')}", text):
            case [dict() as value]:
                return value
        raise typer.BadParameter('give one JSON object, as in {"key": "value"}')
    return typed(field, text)
