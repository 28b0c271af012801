"""Copying every row between a store in PostgreSQL and one in SQLite, of the present format."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from pathlib import Path
from typing import Any, cast

import psycopg
from sqlalchemy import Connection, Table

from easytask_tui.store.database import (
    FORMATS,
    DatabaseServer,
    StoreError,
    create,
    explained,
    looking_at,
    stored_format,
)
from easytask_tui.store.tables import JOURNAL, Stored


def _columns(table: Table) -> str:
    return ", ".join(f'"{column.name}"' for column in table.columns)


def _driver_of(connection: Connection) -> Any:
    return connection.connection.driver_connection


def from_sqlite(path: Path, target: Connection) -> None:
    """Replaces all that the target has, within its transaction."""
    with looking_at(path) as source, cast(psycopg.Connection[Any], _driver_of(target)).cursor() as cursor:
        source.begin()
        for table in Stored.metadata.tables.values():
            cursor.execute(f"DELETE FROM {table.name}")
            with cursor.copy(f"COPY {table.name} ({_columns(table)}) FROM STDIN") as copy:
                for row in _driver_of(source).execute(f"SELECT {_columns(table)} FROM {table.name}"):
                    copy.write_row(row)
            cursor.execute(f"ANALYZE {table.name}")
        journal = JOURNAL.name
        cursor.execute(f"SELECT setval(pg_get_serial_sequence('{journal}', 'id'), max(id)) FROM {journal}")


def to_sqlite(server: DatabaseServer, path: Path) -> None:
    """Into a new file, as it stood at one commit."""
    create(path)
    with (
        looking_at(server) as source,
        explained(path, "write to"),
        closing(sqlite3.connect(path)) as target,
        target,
    ):
        if stored_format(source, server) != FORMATS[-1]:
            raise StoreError(
                f"the store {server} has an older format; start the scheduler once to upgrade it"
            )
        for table in Stored.metadata.tables.values():
            adding = (
                f"INSERT INTO {table.name} ({_columns(table)}) VALUES ({','.join('?' * len(table.columns))})"
            )
            target.executemany(adding, _rows_of(_driver_of(source), table))


def _rows_of(source: psycopg.Connection[Any], table: Table) -> Iterator[list[Any]]:
    with source.cursor(f"copy_of_{table.name}") as cursor:
        cursor.itersize = 5000
        for row in cursor.execute(f"SELECT {_columns(table)} FROM {table.name}"):
            yield [each.isoformat() if isinstance(each, date) else each for each in row]
