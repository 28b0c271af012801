"""Opening the database, and knowing its format."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Protocol, TypeAlias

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

from easytask_tui.config.workspace import STORE_FILE, WorkspaceError
from easytask_tui.definitions import disk
from easytask_tui.store.tables import Stored

# The migrations, oldest first. Listed here so that opening a current store does not import Alembic.
FORMATS = ("0001", "0002", "0003", "0004", "0005")
VERSION = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))

# Short, because the scheduler's loop waits here. It keeps what it could not store, and tries again.
_LOCK_PATIENCE = 0.25
# The write-ahead log grows during a long read, such as a backup, and is then cut back to this.
_LARGEST_IDLE_WAL = 16 << 20


class StoreError(WorkspaceError):
    """The store cannot be read or written just now."""


class StoreAway(StoreError):
    """A database server has failed. What was last sent to it may or may not have been stored."""


class StoreLost(StoreError):
    """It is no longer what this scheduler wrote, or no longer this scheduler's to write."""


class LeaseLost(StoreLost):
    """Another scheduler leads."""


class LeaseHeld(StoreError):
    def __init__(self, place: str) -> None:
        super().__init__(
            f"a scheduler is running on this store, in {place}.\n  Stop it there with `easytask stop`."
        )


class DatabaseServer(Protocol):
    """A database server. As text, it is its name for messages."""

    url: str

    def open(self, *, writable: bool = False) -> Engine: ...

    def explained(self, doing: str) -> AbstractContextManager[None]: ...


Location: TypeAlias = Path | DatabaseServer


class NoStore(WorkspaceError):
    """No scheduler has run in this workspace yet."""


def open_to_read(store: Location) -> Engine:
    return open_database(store, writable=False) if isinstance(store, Path) else store.open()


def explained(store: Location, doing: str) -> AbstractContextManager[None]:
    """Turns the driver's errors into ours."""
    return _explained(store, doing) if isinstance(store, Path) else store.explained(doing)


def open_database(path: Path, *, writable: bool) -> Engine:
    def connect() -> sqlite3.Connection:
        uri = f"{path.as_uri()}?mode={'rwc' if writable else 'ro'}"
        patience = _LOCK_PATIENCE if writable else 5
        connection = sqlite3.connect(
            uri, timeout=patience, uri=True, isolation_level=None, check_same_thread=False
        )
        if writable:
            connection.execute("PRAGMA journal_mode=WAL")
            connection.execute("PRAGMA synchronous=FULL")
            connection.execute(f"PRAGMA journal_size_limit={_LARGEST_IDLE_WAL}")
        return connection

    database = create_engine("sqlite://", creator=connect, poolclass=StaticPool)

    # The driver by itself would begin no transaction for a query or for a migration.
    @event.listens_for(database, "begin")
    def begin(connection: Connection) -> None:
        connection.connection.cursor().execute("BEGIN IMMEDIATE" if writable else "BEGIN")

    return database


@contextmanager
def _explained(path: Path, doing: str) -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sqlite3.Error) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
        remedy = _remedy(path) if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) else ""
        raise StoreError(f"cannot {doing} the store {path}: {cause}{remedy}") from error


def _remedy(path: Path) -> str:
    if path.name != STORE_FILE:  # it is a backup
        return ""
    return (
        ".\n  Go back to a backup with `easytask restore FILE`."
        f"\n  To start afresh, with no history and nothing disabled, frozen or held, delete {path}."
    )


def present_format(store: Location) -> str | None:
    """None if there is no store there yet."""
    if not isinstance(store, Path):
        with looking_at(store) as connection:
            return stored_format(connection, store)
    try:
        store.stat()
    except FileNotFoundError:
        return None
    except PermissionError:
        raise StoreError(
            f"you may not read {store.parent}.\n  Its owner can share it with the `share_with` setting."
        ) from None
    return format_of(store)


def format_of(path: Path) -> str:
    """Of a file that exists. A store gets its name only when it is whole, so an empty one has been damaged."""
    if path.stat().st_size:  # SQLite would delete an empty file's write-ahead log
        with looking_at(path) as connection:
            if found := stored_format(connection, path):
                return found
    raise StoreError(f"the store {path} is empty, though a scheduler had made it{_remedy(path)}")


@contextmanager
def looking_at(path: Location, doing: str = "read") -> Iterator[Connection]:
    """A read-only connection, which leaves a newer version's store untouched and needs no write lock."""
    database = open_to_read(path)
    try:
        with explained(path, doing), database.connect() as connection:
            yield connection
    finally:
        database.dispose()


def stored_format(connection: Connection, path: Location) -> str | None:
    if not inspect(connection).has_table(VERSION.name):
        return None
    found: str | None = connection.scalar(select(VERSION.c.version_num))
    if found is not None and found not in FORMATS:
        raise StoreError(
            f"{path} was written by a newer version of easytask (format {found}; this one reads up to "
            f"{FORMATS[-1]}).\n  It has not been touched. Upgrade easytask-tui to open it."
        )
    return found


def create(path: Path) -> None:
    """What the migrations would make. Alembic would stay in the scheduler's memory, 11 MiB of it."""
    draft = path.with_suffix(".new")
    for left_over in (f"{each}{part}" for each in (path, draft) for part in ("", "-wal", "-shm", "-journal")):
        Path(left_over).unlink(missing_ok=True)
    draft.touch(0o640)
    # With no write-ahead log yet, the one file has all of it.
    database = create_engine("sqlite://", creator=lambda: sqlite3.connect(draft))
    try:
        with explained(path, "open"), database.begin() as connection:
            connection.exec_driver_sql("BEGIN")
            Stored.metadata.create_all(connection)
            VERSION.create(connection)
            connection.execute(insert(VERSION), {"version_num": FORMATS[-1]})
    finally:
        database.dispose()
    draft.rename(path)
    disk.sync(path.parent)


def undo_unfinished_write(path: Path) -> None:
    """A start that was killed as it turned on the write-ahead log leaves a journal, which no reader gets past."""
    if Path(f"{path}-journal").exists() and path.exists():
        with explained(path, "open"), closing(sqlite3.connect(path)) as connection:
            connection.execute("PRAGMA schema_version")


def migrate(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "easytask_tui.store:migrations")
    command.upgrade(config, "head")
