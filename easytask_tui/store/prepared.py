"""Statements that every commit runs. SQLAlchemy writes their SQL once, and the driver alone runs it.

`Connection.execute` takes several times as long as SQLite does, and holds all the rows of a batch in memory.
"""

import sqlite3
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Delete, Insert, Update
from sqlalchemy.dialects import sqlite

_DIALECT = sqlite.dialect()


class _Compiled(NamedTuple):
    sql: str
    in_order: Callable[[Mapping[str, Any]], Any]  # a row's values, as the SQL takes them
    converters: list[tuple[int, Callable[[Any], Any]]]  # by place among those


class Prepared:
    def __init__(self, statement: Insert | Update | Delete, columns: Iterable[str] | None = None) -> None:
        """`columns` are those that it sets, if not all."""
        self._statement = statement
        self._columns = list(statement.table.columns.keys() if columns is None else columns)

    @cached_property
    def _compiled(self) -> _Compiled:
        compiled = self._statement.compile(dialect=_DIALECT, column_keys=self._columns)
        names = compiled.positiontup or []
        converters = (
            compiled.binds[name].type.dialect_impl(_DIALECT).bind_processor(_DIALECT) for name in names
        )
        return _Compiled(
            str(compiled),
            itemgetter(*names) if len(names) > 1 else lambda row: [row[name] for name in names],
            [(place, _remembering(convert)) for place, convert in enumerate(converters) if convert],
        )

    def run(self, connection: sqlite3.Connection, rows: Iterable[Mapping[str, Any]]) -> None:
        sql, in_order, converters = self._compiled

        def values_of(row: Mapping[str, Any]) -> list[Any]:
            values = list(in_order(row))
            for place, convert in converters:
                if values[place] is not None:
                    values[place] = convert(values[place])
            return values

        connection.executemany(sql, map(values_of, rows))


def _remembering(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Most values are empty, or members of an enum. Each of those is converted once."""
    known: dict[object, Any] = {}

    def converted(value: Any) -> Any:
        if value and not isinstance(value, Enum):
            return convert(value)
        if (key := id(value) if isinstance(value, Enum) else type(value)) not in known:
            known[key] = convert(value)
        return known[key]

    return converted
