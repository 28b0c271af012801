"""Where a workspace's store is.

The settings say where it should be. The state folder says where it was: it has either the SQLite file, or a note of
which store in PostgreSQL it is and how far that had come. Starting on any other would forget what has run.
"""

import os
import socket
import tomllib
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from pydantic import SecretStr
from sqlalchemy import select, text

from easytask_tui.config.secrets import Unavailable, url_of, variable_of
from easytask_tui.config.validation.wording import printable
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions import disk
from easytask_tui.store.database import Location, StoreError, looking_at, present_format
from easytask_tui.store.tables import SCHEDULER

if TYPE_CHECKING:
    from easytask_tui.store.postgres.server import Postgres


def in_the_settings(workspace: Workspace) -> "Postgres | None":
    """Only this one setting is read, so that a mistake in another hides no history."""
    try:
        written = tomllib.loads(workspace.settings_file.read_text("utf-8-sig")).get("store")
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError):
        if workspace.store_note.exists():
            raise StoreError(
                "easytask.toml cannot be read, and it names the store; see `easytask check`"
            ) from None
        return None
    if not (isinstance(written, str) and written.strip()):
        return None
    try:
        return server_at(url_of(secret := SecretStr(written.strip())))
    except Unavailable:
        raise StoreError(
            f"${variable_of(secret)} is not set, and the `store` setting names it as the URL"
        ) from None


def server_at(url: str) -> "Postgres":
    try:
        from easytask_tui.store.postgres.server import Postgres
    except ImportError:
        raise StoreError(
            "a store in PostgreSQL needs psycopg.\n  Install easytask-tui with its extra `postgres`."
        ) from None
    return Postgres(url)


def in_use(workspace: Workspace) -> Location:
    """The one that its last scheduler had."""
    if not os.path.exists(workspace.store_note):
        return workspace.database
    if server := in_the_settings(workspace):
        return server
    raise no_longer_named()


def no_longer_named() -> StoreError:
    return StoreError(
        "this workspace's history is in PostgreSQL, and the settings have no `store`.\n"
        "  Put that back. To leave PostgreSQL, then run `easytask move-store --to-sqlite`."
    )


class Identity(NamedTuple):
    name: str
    is_moved: bool


def identity_of(store: Location) -> Identity | None:
    """None if no scheduler has run on it."""
    if (found := present_format(store)) is None:
        return None
    moved = SCHEDULER.c.moved if found >= "0004" else text("false")
    with looking_at(store) as connection:
        row = connection.execute(select(SCHEDULER.c.identity, moved)).first()
    return Identity(row[0], bool(row[1])) if row else None


def place_of(workspace: Workspace) -> str:
    return printable(f"{workspace.root} on {socket.gethostname()}".encode(errors="backslashreplace").decode())


class StoreNote:
    """The file `Workspace.store_note`: a count of commits, and the store's identity."""

    _WIDTH = 20

    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.store_note

    def read(self) -> tuple[int, str] | None:
        with suppress(FileNotFoundError):
            count, _, identity = self._path.read_text().partition(" ")
            return int(count) if count.isdecimal() else 0, identity
        return None

    def write(self, identity: str) -> None:
        draft = self._path.with_suffix(".new")
        draft.write_text(f"{0:0{self._WIDTH}} {identity}")
        draft.chmod(0o640)
        disk.sync(draft)
        draft.replace(self._path)
        disk.sync(self._path.parent)

    def count(self, commits: int) -> None:
        """It is not synced. A count that is too low only misses a fault that needs two machines to fail."""
        with suppress(OSError), self._path.open("r+b", buffering=0) as file:
            file.write(b"%0*d" % (self._WIDTH, commits))
