"""Writing to a store in SQLite. The workspace's lock keeps any other writer out."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

from sqlalchemy import Connection

from easytask_tui.store.database import (
    FORMATS,
    StoreError,
    create,
    explained,
    format_of,
    migrate,
    open_database,
    stored_format,
    undo_unfinished_write,
)
from easytask_tui.store.prepared import Batch


class SqliteSession:
    def __init__(self, path: Path) -> None:
        self._path = path
        undo_unfinished_write(path)
        self.migrated_from = format_of(path) if path.exists() else None
        if self.migrated_from is None:
            create(path)
        self._database = open_database(path, writable=True)
        with explained(path, "open"):
            self._connection = self._database.connect()
            self._driver = cast(sqlite3.Connection, self._connection.connection.driver_connection)
            if self.migrated_from not in (None, FORMATS[-1]):
                with self._connection.begin():
                    migrate(self._connection)

    def check(self) -> None:
        """A file cannot be away."""

    def reconnect(self) -> None:
        pass

    def give_way_if_stuck(self) -> None:
        """A file has no standby."""

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with explained(self._path, "write to"), self._connection.begin():
            yield self._connection

    def commit(self, batches: Iterable[Batch]) -> None:
        with explained(self._path, "write to"), self._driver:
            self._driver.execute("BEGIN IMMEDIATE")
            for statement, rows in batches:
                sql, values_of = statement.compiled(self._database.dialect)
                self._driver.executemany(sql, map(values_of, rows))

    def close(self) -> None:
        """Other Unix users can read the store only while its -wal and -shm files exist.

        SQLite removes them when the last connection closes, unless that one is read-only.
        """
        last = open_database(self._path, writable=False)
        with suppress(StoreError), explained(self._path, "close"):  # as on a full disk
            with last.connect() as connection:
                stored_format(connection, self._path)
            self._driver.execute("PRAGMA wal_checkpoint(PASSIVE)")
        self._connection.close()
        self._database.dispose()
        last.dispose()
