"""Statements that every commit runs. SQLAlchemy writes their SQL once, and the driver alone runs it.

With `Connection.execute`, a fan-out is a tenth slower, and all the rows of a batch are held in memory.
"""

from collections.abc import Callable, Iterable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

from sqlalchemy import Delete, Dialect, Insert, Table, Update
from sqlalchemy.dialects import sqlite


class Compiled(NamedTuple):
    sql: str
    values_of: Callable[[Mapping[str, Any]], list[Any]]  # a row's, as the SQL takes them


class Prepared:
    def __init__(self, statement: Insert | Update | Delete, columns: Iterable[str] | None = None) -> None:
        """`columns` are those that it sets, if not all."""
        self._statement = statement
        self._columns = list(statement.table.columns.keys() if columns is None else columns)
        self._compiled: dict[str, Compiled] = {}

    def compiled(self, dialect: Dialect) -> Compiled:
        if dialect.name not in self._compiled:
            self._compiled[dialect.name] = self._compile(dialect)
        return self._compiled[dialect.name]

    def _statement_for(self, dialect: Dialect) -> Insert | Update | Delete:
        return self._statement

    def _compile(self, dialect: Dialect) -> Compiled:
        compiled = self._statement_for(dialect).compile(dialect=dialect, column_keys=self._columns)
        names = compiled.positiontup or []
        in_order = itemgetter(*names) if len(names) > 1 else lambda row: [row[name] for name in names]
        processors = (
            compiled.binds[name].type.dialect_impl(dialect).bind_processor(dialect) for name in names
        )
        converters = [(place, convert) for place, convert in enumerate(processors) if convert]

        def values_of(row: Mapping[str, Any]) -> list[Any]:
            values = list(in_order(row))
            for place, convert in converters:
                if values[place] is not None:
                    values[place] = convert(values[place])
            return values

        return Compiled(str(compiled), values_of)


class Upsert(Prepared):
    def __init__(self, table: Table, *fixed: str) -> None:
        """`fixed` columns are set only in a new row. Setting one rewrites its indexes, even to the same value."""
        super().__init__(table.insert())
        self._table = table
        self._changing = [
            each.name for each in table.columns if not each.primary_key and each.name not in fixed
        ]

    def _statement_for(self, dialect: Dialect) -> Insert:
        if dialect.name == "sqlite":
            into = sqlite.insert(self._table)
            updates = {name: into.excluded[name] for name in self._changing}
            return into.on_conflict_do_update(self._table.primary_key.columns, set_=updates)
        from sqlalchemy.dialects import postgresql

        into_server = postgresql.insert(self._table).inline()
        updates = {name: into_server.excluded[name] for name in self._changing}
        return into_server.on_conflict_do_update(f"{self._table.name}_pkey", set_=updates)


Batch: TypeAlias = tuple[Prepared, Iterable[Mapping[str, Any]]]
