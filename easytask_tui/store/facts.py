"""Causes, waits and links as JSON. Each value says what it `is`, and leaves out the fields that have their default."""

import json
from collections.abc import Callable
from datetime import date, datetime, time
from enum import Enum
from functools import lru_cache
from typing import Any

from sqlalchemy import JSON, ColumnElement, Dialect, Integer, Text, TypeDecorator, type_coerce
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeEngine

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.causes import Action, Doubt, FileFate, Simple, Undone
from easytask_tui.engine.model.facts import Fact
from easytask_tui.engine.model.inputs import Input, Need
from easytask_tui.engine.model.rows import Sign
from easytask_tui.engine.model.waits import Resource

_ENUMS: dict[str, type[Enum]] = {
    kind.__name__: kind for kind in (State, Action, Doubt, FileFate, Simple, Undone, Resource, Sign)
}
_TIMES: dict[str, Any] = {kind.__name__: kind for kind in (date, datetime, time)}
_PLAIN = frozenset({str, int, float, bool, type(None)})
_REMEMBERED = 256  # values of each column


def encode(value: Any) -> Any:
    kind = type(value)
    if kind in _PLAIN:
        return value
    if isinstance(value, Fact):
        fields = {
            name: encode(each) for name, each in vars(value).items() if each != getattr(kind, name, kind)
        }
        return {"is": kind.__name__, **fields}
    if isinstance(value, Enum):
        return {"is": kind.__name__, "value": value.name}
    if isinstance(value, (tuple, frozenset)):
        return list(map(encode, value))
    return {"is": kind.__name__, "value": value.isoformat()} if isinstance(value, (date, time)) else value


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


class Json(TypeDecorator[Any]):
    """The text that `json.dumps` gives, so that queries can search it. PostgreSQL's own types would refuse some."""

    impl = JSON(none_as_null=True)
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[Any]:
        return Text() if dialect.name == "postgresql" else self.impl_instance

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str | None]:
        return lambda value: None if value is None else json.dumps(value)

    def result_processor(self, dialect: Dialect, coltype: Any) -> Callable[[Any], Any]:
        return lambda text: None if text is None else json.loads(text)


def has_text(column: ColumnElement[Any], part: ColumnElement[str] | str) -> ColumnElement[bool]:
    """Whether the column's JSON has this in it, in the same case. Inside a string, JSON escapes every quote."""
    return _PositionInText(type_coerce(column, Text), part) > 0


class _PositionInText(FunctionElement[int]):
    type, inherit_cache = Integer(), True


@compiles(_PositionInText)
def _place_in_sql(element: _PositionInText, compiler: SQLCompiler, **options: Any) -> str:
    function = "strpos" if compiler.dialect.name == "postgresql" else "instr"
    return f"{function}({compiler.process(element.clauses, **options)})"


class FactsColumn(Json):
    """What is read cannot change, so rows that hold the same text share one value."""

    cache_ok = True

    def __init__(self, build: Callable[[Any], Any] | None = None) -> None:
        """`build` makes the column's own type from a tuple."""
        super().__init__()
        self.build = build

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str | None]:
        def write(value: Any) -> str | None:
            return None if value is None else json.dumps(encode(value))

        # Not for facts, whose times can be equal and yet in different zones.
        return lru_cache(_REMEMBERED)(write) if self.build else write

    def result_processor(self, dialect: Dialect, coltype: Any) -> Callable[[str | None], Any]:
        @lru_cache(_REMEMBERED)
        def read(text: str | None) -> Any:
            value = None if text is None else decode(json.loads(text))
            return self.build(value) if self.build else value

        return read


class Inputs(Json):
    """Each is a plain list, since nearly every task run has some, and is stored several times."""

    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        @lru_cache(_REMEMBERED)
        def write(inputs: tuple[Input, ...]) -> str:
            plain = ((each.need.name, *each[1:4], each.state.name, *each[5:]) for each in inputs)
            return json.dumps([each[:-1] if each[-1] is None else each for each in plain])

        return write

    def result_processor(self, dialect: Dialect, coltype: Any) -> Callable[[str], tuple[Input, ...]]:
        @lru_cache(_REMEMBERED)
        def read(text: str) -> tuple[Input, ...]:
            return tuple(
                Input(Need[need], name, run_id, version, State[state], *rest)
                for need, name, run_id, version, state, *rest in json.loads(text)
            )

        return read
