"""Opening the database, and knowing its format."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import (
    Column,
    Connection,
    Engine,
    MetaData,
    StaticPool,
    String,
    Table,
    create_engine,
    event,
    insert,
    inspect,
    select,
)
from sqlalchemy.exc import DBAPIError

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.store.tables import Stored

# The migrations, oldest first. Listed here so that opening a current store does not import Alembic.
FORMATS = ("0001", "0002")
_VERSION = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))

# Short, because the scheduler's loop waits here. It keeps what it could not store, and tries again.
_LOCK_PATIENCE = 0.25
# The write-ahead log grows during a long read, such as a backup, and is then cut back to this.
_LARGEST_IDLE_WAL = 16 << 20


class StoreError(WorkspaceError):
    """The store cannot be read or written just now."""


class NoStore(WorkspaceError):
    """No scheduler has run in this workspace yet."""


def open_database(path: Path, *, writable: bool) -> Engine:
    def connect() -> sqlite3.Connection:
        uri = f"{path.as_uri()}?mode={'rwc' if writable else 'ro'}"
        patience = _LOCK_PATIENCE if writable else 5
        connection = sqlite3.connect(uri, patience, uri=True, isolation_level=None, check_same_thread=False)
        if writable:
            connection.execute("PRAGMA journal_mode=WAL")
            connection.execute("PRAGMA synchronous=FULL")
            connection.execute(f"PRAGMA journal_size_limit={_LARGEST_IDLE_WAL}")
        return connection

    database = create_engine("sqlite://", creator=connect, poolclass=StaticPool)

    # The driver by itself would begin no transaction for a query or for a migration.
    @event.listens_for(database, "begin")
    def begin(connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writable else "BEGIN")

    return database


@contextmanager
def explained(path: Path, doing: str) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise StoreError(f"cannot {doing} the store {path}: {error.orig}") from error


@contextmanager
def looking_at(path: Path, doing: str = "read") -> Iterator[Connection]:
    """A read-only connection, which leaves a newer version's store untouched and needs no write lock."""
    database = open_database(path, writable=False)
    try:
        with explained(path, doing), database.connect() as connection:
            yield connection
    finally:
        database.dispose()


def stored_format(connection: Connection, path: Path) -> str | None:
    if not inspect(connection).has_table(_VERSION.name):
        return None
    found: str | None = connection.scalar(select(_VERSION.c.version_num))
    if found is not None and found not in FORMATS:
        raise StoreError(
            f"{path} was written by a newer version of easytask (format {found}; this one reads up to "
            f"{FORMATS[-1]}).\n  It has not been touched. Upgrade easytask-tui to open it."
        )
    return found


def create(connection: Connection) -> None:
    """What the migrations would make. Alembic would stay in the scheduler's memory, 11 MiB of it."""
    Stored.metadata.create_all(connection)
    _VERSION.create(connection)
    connection.execute(insert(_VERSION), {"version_num": FORMATS[-1]})


def migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "easytask_tui.store:migrations")
    command.upgrade(config, "head")
