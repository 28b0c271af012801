"""Moving a stopped workspace's store between SQLite and PostgreSQL.

The copy is marked as moved until the source is. So however this ends, at most one of the two can be started, and
the same command finishes the work.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from sqlalchemy import Connection, update

from easytask_tui.config.settings import read_settings
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service import state_folder, stores, taking_the_store
from easytask_tui.service.backups import stopped, swap_in
from easytask_tui.service.stores import Identity, StoreNote, identity_of
from easytask_tui.store import copying
from easytask_tui.store.sqlite_session import SqliteSession
from easytask_tui.store.tables import SCHEDULER
from easytask_tui.store.writer import Session

if TYPE_CHECKING:
    from easytask_tui.store.postgres.server import Postgres


def to_postgres(workspace: Workspace) -> str:
    """Returns where it now is."""
    with _both(workspace) as (server, there):
        here = _source(identity_of(workspace.database), identity_of(server), "SQLite", "PostgreSQL")
        with closing(SqliteSession(workspace.database)) as source:
            with there.transaction() as connection:
                taking_the_store.take_in(connection, workspace.database, workspace)
                connection.execute(update(SCHEDULER).values(moved=True))
            _mark(source, moved=True)
        StoreNote(workspace).write(here.name)
        _mark(there, moved=False)
    return str(server)


def to_sqlite(workspace: Workspace) -> None:
    with _both(workspace) as (server, there):
        _source(identity_of(server), identity_of(workspace.database), "PostgreSQL", "SQLite")
        with copying.copy_of(server, workspace.state_dir) as copy:
            with closing(SqliteSession(copy)) as draft:
                _mark(draft, moved=True)
            swap_in(workspace, copy)
        _mark(there, moved=True)
        workspace.store_note.unlink(missing_ok=True)
        with closing(SqliteSession(workspace.database)) as target:
            _mark(target, moved=False)


@contextmanager
def _both(workspace: Workspace) -> Iterator[tuple["Postgres", Session]]:
    settings = read_settings(workspace)
    if (server := stores.in_the_settings(workspace)) is None:
        raise WorkspaceError(
            'the settings name no store in PostgreSQL.\n  Give it in easytask.toml, as in store = "$EASYTASK_STORE".'
        )
    from easytask_tui.store.postgres.session import PostgresSession

    def may_follow(connection: Connection, _: object) -> None:
        taking_the_store.refuse_if_others_live(connection, workspace)
        taking_the_store.refuse_if_running_elsewhere(connection, workspace)

    with stopped(workspace, settings):
        with closing(PostgresSession(server, stores.place_of(workspace), may_follow)) as session:
            yield server, session
        state_folder.share(workspace, settings.share_with)


def _source(source: Identity | None, target: Identity | None, source_kind: str, target_kind: str) -> Identity:
    if target and not target.is_moved:
        is_done = source is None or source == target._replace(is_moved=True)
        raise WorkspaceError(
            f"the store is in {target_kind} already."
            if is_done
            else f"{target_kind} has a history of its own, which this would replace.\n  Nothing was moved."
        )
    if source is None or (source.is_moved and source != target):
        raise WorkspaceError(f"there is no store in {source_kind} to move.")
    return source


def _mark(session: Session, *, moved: bool) -> None:
    with session.transaction() as connection:
        connection.execute(update(SCHEDULER).values(moved=moved, place=None))
