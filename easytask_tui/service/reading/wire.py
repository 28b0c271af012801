"""A read's arguments, result and errors as JSON. Both ends go by the function's own types, and build nothing else."""

import inspect
import json
from collections.abc import Iterator
from functools import cache
from typing import Any, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, create_model

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.definitions.names import NoSuchName, UnknownName
from easytask_tui.engine.model.events import Refused
from easytask_tui.service.reading.read import Read
from easytask_tui.service.transport import BadRequest
from easytask_tui.store.database import NoStore, StoreError

# A long list goes in parts, a line each. Parsing it in one go would keep a console's keys waiting.
_ITEMS_IN_A_LINE = 500
_NOT_SENT = "give_up"
_AS_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

# What a read may raise for its caller to handle, each before its base.
ERRORS = (NoStore, StoreError, NoSuchName, UnknownName, WorkspaceError, Refused, BadRequest, OSError)


@cache
def _parameters(read: Read[..., Any]) -> type[BaseModel]:
    types = get_type_hints(read.function, include_extras=True)
    _, *own = inspect.signature(read.function).parameters.values()
    fields: dict[str, Any] = {
        each.name: (types[each.name], ... if each.default is each.empty else each.default)
        for each in own
        if each.name != _NOT_SENT
    }
    return create_model(read.name, __config__=ConfigDict(extra="forbid"), **fields)


@cache
def _result(read: Read[..., Any]) -> tuple[TypeAdapter[Any], bool]:
    """Also says whether it is a list. The tuple is there to carry the configuration."""
    kind = get_type_hints(read.function, include_extras=True)["return"]
    return TypeAdapter(tuple[kind], config=_AS_JSON), get_origin(kind) is list  # type: ignore[valid-type]


def of_arguments(read: Read[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    model = _parameters(read)
    given = dict(zip(model.model_fields, args, strict=False)) | kwargs
    return model.model_construct(**given).model_dump(mode="json", warnings=False)


def to_arguments(read: Read[..., Any], body: bytes) -> dict[str, Any]:
    """Raises `ValueError`."""
    return dict(_parameters(read).model_validate(json.loads(body or b"{}")))


def of_result(read: Read[..., Any], result: Any) -> Iterator[bytes]:
    adapter, is_a_list = _result(read)
    starts = range(0, len(result), _ITEMS_IN_A_LINE) if is_a_list else ()
    for part in [result[start : start + _ITEMS_IN_A_LINE] for start in starts] or [result]:
        # Not Pydantic's own JSON, which cannot hold a file's name that is not UTF-8.
        yield json.dumps(adapter.dump_python((part,), mode="json", warnings=False)).encode() + b"\n"


def to_result(read: Read[..., Any], body: bytes) -> Any:
    """Raises `ValueError`."""
    adapter, is_a_list = _result(read)
    first, *others = (adapter.validate_python(json.loads(line))[0] for line in body.splitlines())
    return [item for part in (first, *others) for item in part] if is_a_list else first


def of_error(error: Exception) -> dict[str, Any]:
    kind = next(each for each in ERRORS if isinstance(error, each))
    told: dict[str, Any] = {"accepted": False, "reason": str(error), "error": kind.__name__}
    if isinstance(error, OSError):
        told["arguments"] = [error.errno, error.strerror, error.filename]
    elif isinstance(error, NoSuchName):
        told["arguments"] = [error.text, error.suggestion]
    return told


def to_error(told: dict[str, Any]) -> Exception:
    kind = next((each for each in ERRORS if each.__name__ == told.get("error")), WorkspaceError)
    return kind(*told.get("arguments", [told["reason"]]))
