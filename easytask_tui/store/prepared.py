"""Statements that every commit runs. SQLAlchemy writes their SQL once, and the driver alone runs it.

Going through `Connection.execute` each time took several times as long as SQLite did, and held all the rows of a
first start in memory at once.
"""

import sqlite3
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from sqlalchemy import Delete, Insert
from sqlalchemy.dialects import sqlite

_DIALECT = sqlite.dialect()


class Prepared:
    def __init__(self, statement: Insert | Delete, *, without: str | None = None) -> None:
        """`without` names a column that SQLite fills."""
        keys = [column.name for column in statement.table.columns if column.name != without]
        compiled = statement.compile(dialect=_DIALECT, column_keys=keys)
        self._sql, self._names = str(compiled), compiled.positiontup or []
        types = (compiled.binds[name].type.dialect_impl(_DIALECT) for name in self._names)
        self._converters = [
            (place, convert) for place, each in enumerate(types) if (convert := each.bind_processor(_DIALECT))
        ]
        self._of_empty: dict[tuple[int, type], Any] = {}  # most JSON columns hold {} or []

    def run(self, connection: sqlite3.Connection, rows: Iterable[Mapping[str, Any]]) -> None:
        rows = iter(rows)
        if (first := next(rows, None)) is not None:
            connection.executemany(self._sql, map(self._values, chain([first], rows)))

    def _values(self, row: Mapping[str, Any]) -> list[Any]:
        values = list(map(row.__getitem__, self._names))
        for place, convert in self._converters:
            if value := values[place]:
                values[place] = convert(value)
            elif value is not None:
                if (key := (place, type(value))) not in self._of_empty:
                    self._of_empty[key] = convert(value)
                values[place] = self._of_empty[key]
        return values
