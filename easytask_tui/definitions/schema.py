"""A JSON Schema of definition files, for editors. It knows keys and kinds of value; `check` knows the rest."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from easytask_tui.definitions.checking.draft_reader import SCHEMA, WRAPPER
from easytask_tui.definitions.fields.glossary import GLOSSARY, FieldForm
from easytask_tui.definitions.fields.models import DefaultFields, GroupFields, TaskFields
from easytask_tui.definitions.fields.parameters import TYPES

Schema: TypeAlias = dict[str, Any]

_VARIABLES: Schema = {"propertyNames": {"pattern": "^[A-Za-z_][A-Za-z0-9_]*$"}}
_TYPES = {
    FieldForm.BOOLEAN: "boolean",
    FieldForm.NUMBER: "number",
    FieldForm.LIST: "array",
    FieldForm.OBJECT: "object",
}
# An editor's YAML parser takes `name: 7`, `day_of_week: 1111100` and `cmd: true` for numbers and booleans.
_ALSO = {
    **dict.fromkeys(("name", "day_of_week", "team", "instance", "section", "pool", "task_owner"), "number"),
    "renamed_from": "number",
    "extends": "number",
    "cmd": "boolean",
}


def json_schema() -> Schema:
    definition = {"anyOf": [_see("task"), _see("group")]}
    template = {"anyOf": [_object(_fields(each.model_fields)) for each in (TaskFields, GroupFields)]}
    templates = {"type": ["array", "object", "null"], "items": template, "additionalProperties": template}
    lists = {
        "groups": _list_of("group"),
        "tasks": _list_of("task"),
        "templates": templates,
        SCHEMA: {"type": "string"},
    }
    return {
        SCHEMA: "http://json-schema.org/draft-07/schema#",
        "title": "easytask definitions",
        "allowComments": True,
        "allowTrailingCommas": True,
        "anyOf": [
            definition,
            {"type": "array", "items": definition},
            _object(lists) | {"patternProperties": {"^x-": {}}},
        ],
        "definitions": {
            "task": _definition(TaskFields.model_fields),
            "group": _definition(GroupFields.model_fields),
        },
    }


def _definition(keys: Iterable[str]) -> Schema:
    fields = _fields([*keys, "id"])
    named = [{"required": ["name"]}, {"required": [WRAPPER]}]
    wrapper = _object(fields) | {"type": ["object", "null"]}
    return _object(fields | {WRAPPER: wrapper, SCHEMA: {"type": "string"}}) | {"anyOf": named}


def _fields(keys: Iterable[str]) -> dict[str, Schema]:
    return {key: _field(key) for key in keys}


def _field(key: str) -> Schema:
    entry = GLOSSARY[key]
    # Numbers and booleans may be in quotes, and null is the same as leaving a field out.
    types = [*(_TYPES[form] for form in entry.form), "string"]
    if key in _ALSO:
        types.append(_ALSO[key])
    types.append("null")
    examples = {"examples": list(entry.examples)} if entry.examples else {}
    return _contents(key) | {"description": entry.meaning, "type": types, **examples}


def _contents(key: str) -> Schema:
    match key:
        case "tasks":
            return _list_of("task")
        case "defaults":
            return _object(_fields(DefaultFields.model_fields))
        case "on_file":
            return _object(_file_fields())
        case "on_output":
            return _object(_command_fields())
        case "wait_for":
            return _object(_file_fields() | _command_fields())
        case "env" | "with":
            return _VARIABLES
        case "secrets":
            return _VARIABLES | {"additionalProperties": {"type": "string", "pattern": "^ *(file|env):."}}
        case "params":
            value = {"type": ["string", "number", "boolean", "null"]}
            keys: dict[str, Schema] = {
                "type": {"enum": list(TYPES)},
                "default": value,
                "choices": {"type": "array", "items": value},
                "description": {"type": "string"},
            }
            return _VARIABLES | {"additionalProperties": {"anyOf": [value, _object(keys)]}}
    return {}


def _file_fields() -> dict[str, Schema]:
    pattern = {"description": "A path or a glob.", "type": "string"}
    return {"file": pattern, **_fields(["stable_for", "min_size"])}


def _command_fields() -> dict[str, Schema]:
    return _fields(["cmd"]) | {
        "every": _field("every") | {"description": "The pause between tries of the command."}
    }


def _object(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False}


def _list_of(kind: str) -> Schema:
    return {"type": ["array", "null"], "items": _see(kind)}


def _see(kind: str) -> Schema:
    return {"$ref": f"#/definitions/{kind}"}
