"""Causes, waits and links as JSON. Each value says what it `is`, and leaves out the fields that have their default."""

from datetime import date, datetime, time
from enum import Enum
from typing import Any

from sqlalchemy import JSON, Dialect, TypeDecorator

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.causes import Action, FileFate, Simple, Undone
from easytask_tui.engine.model.facts import Fact
from easytask_tui.engine.model.rows import Sign
from easytask_tui.engine.model.waits import Resource

_ENUMS: dict[str, type[Enum]] = {
    kind.__name__: kind for kind in (State, Action, FileFate, Simple, Undone, Resource, Sign)
}
_TIMES: dict[str, Any] = {kind.__name__: kind for kind in (date, datetime, time)}


def encode(value: Any) -> Any:
    kind = type(value)
    if isinstance(value, Fact):
        fields = {
            name: encode(each) for name, each in vars(value).items() if each != getattr(kind, name, kind)
        }
        return {"is": kind.__name__, **fields}
    if isinstance(value, Enum):
        return {"is": kind.__name__, "value": value.name}
    if isinstance(value, date | time):
        return {"is": kind.__name__, "value": value.isoformat()}
    return list(map(encode, value)) if isinstance(value, tuple | frozenset) else value


def decode(stored: Any) -> Any:
    if isinstance(stored, list):
        return tuple(map(decode, stored))
    if not isinstance(stored, dict):
        return stored
    if kind := _ENUMS.get(stored["is"]):
        return kind[stored["value"]]
    if stored["is"] in _TIMES:
        return _TIMES[stored["is"]].fromisoformat(stored["value"])
    return Fact.kinds[stored["is"]](**{name: decode(each) for name, each in stored.items() if name != "is"})


class Facts(TypeDecorator[Any]):
    impl = JSON(none_as_null=True)
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else encode(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return decode(value)
