"""Whether this workspace may write to a store: as its scheduler, or to move or restore it."""

from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from easytask_tui.config.settings import settings_from_store
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.model.holds import ALL, Hold
from easytask_tui.service.stores import (
    Identity,
    StoreNote,
    identity_of,
    in_the_settings,
    no_longer_named,
    place_of,
)
from easytask_tui.store import places
from easytask_tui.store.database import Location, StoreError
from easytask_tui.store.postgres.peers import PeerStage, forget_all, roster_in
from easytask_tui.store.tables import HOLD, SCHEDULER
from easytask_tui.store.writer import Writer


class Opened(NamedTuple):
    store: Location
    writer: Writer
    taken_from: str | None = None  # the place of the last scheduler, if that is another
    has_been_alone: bool = True  # so no other machine can have loaded newer files


def open_for_a_scheduler(workspace: Workspace, boot: str, *, as_standby: bool = False) -> Opened:
    """The caller holds the workspace's lock."""
    server, note = in_the_settings(workspace), StoreNote(workspace)
    if server is None:
        if note.read():
            raise no_longer_named()
        writer = Writer(workspace.database, boot)
        if (here := identity_of(workspace.database)) and here.is_moved:
            writer.close()
            raise no_longer_named()
        return Opened(workspace.database, writer)

    from easytask_tui.store.postgres.session import Earlier, PostgresSession

    expected, place = _expected_identity(workspace), place_of(workspace)

    def may_follow(connection: Connection, earlier: Earlier) -> None:
        there = connection.execute(select(*SCHEDULER.c["identity", "moved"])).first()
        _refuse_another_store(workspace, server, Identity(*there) if there else None, expected)
        if (noted := note.read()) and earlier.commits < noted[0]:
            lacking = noted[0] - earlier.commits
            raise StoreError(f"the store {server} has gone back, and lacks {lacking:,} commits.\n{GONE_BACK}")
        if not as_standby and earlier.has_standbys:
            raise OnlyForStandbys
        if not as_standby:
            refuse_if_running_elsewhere(connection, workspace)
        if earlier.has_failed_over and earlier.place != place and not _loses_no_commits(connection):
            _hold_everything(connection, earlier.place)

    session = PostgresSession(server, place, may_follow, note.count)
    last = session.earlier
    other = last.place if last.place not in ("", place) else None
    return Opened(server, Writer(session, boot), other, has_been_alone=not (other or last.has_standbys))


def _loses_no_commits(connection: Connection) -> bool:
    return settings_from_store(connection.scalar(select(SCHEDULER.c.settings))).synchronous_replication


def _hold_everything(connection: Connection, last_place: str) -> None:
    """With the lease, so that no start which fails half way can forget it."""
    reason = (
        f"held, as the database has failed over and may lack what the scheduler in {last_place} last started"
    )
    connection.execute(delete(HOLD).where(HOLD.c.scope == ALL, HOLD.c.since == 0))
    connection.execute(insert(HOLD), Hold(ALL, reason)._asdict())


class OnlyForStandbys(StoreError):
    def __init__(self) -> None:
        super().__init__(
            "a standby has joined this store, so no other kind of scheduler may lead it.\n"
            "  If this workspace is meant to, start it with `easytask serve --standby`."
        )


def _expected_identity(workspace: Workspace) -> str | None:
    here, noted = identity_of(workspace.database), StoreNote(workspace).read()
    if here and not here.is_moved:
        raise StoreError(
            "this workspace's history is in SQLite, and the settings name a `store` in PostgreSQL.\n"
            "  Move it there with `easytask move-store`, or remove that setting.\n"
            f"  If another copy of the workspace has moved it already, delete {workspace.state_dir}."
        )
    if noted:
        return noted[1]
    return here.name if here else None


def note_as_its_own(workspace: Workspace, server: Location) -> None:
    """From then on, its commands read that store. It raises if that is another workspace's."""
    found = identity_of(server)
    _refuse_another_store(workspace, server, found, _expected_identity(workspace))
    if found and not workspace.store_note.exists():
        StoreNote(workspace).write(found.name)


GONE_BACK = (
    "  Work that it does not know of may have run. To go on safely, run `easytask backup FILE`, "
    "and then `easytask restore FILE`."
)


def _refuse_another_store(
    workspace: Workspace, server: Location, found: Identity | None, expected: str | None
) -> None:
    if found and found.is_moved:
        raise StoreError(
            f"the store {server} has been moved to SQLite.\n"
            "  Start the workspace that has it, without the `store` setting."
        )
    if expected and expected != (found and found.name):
        raise StoreError(
            f"the store {server} is {'of another workspace' if found else 'empty'}, and this one has a history.\n"
            f"  Check the URL, or use `easytask restore FILE`. To start afresh, delete {workspace.state_dir}."
        )


def refuse_if_running_elsewhere(connection: Connection, workspace: Workspace) -> None:
    """Only that folder has their status files. From here they would look lost, and a rerun would start them twice."""
    if live := places.live_outside(connection, place_of(workspace)):
        raise StoreError(
            f"these may still be running in {some(set(live.values()))}: {some(list(live))}.\n"
            "  Start a scheduler there. If that is gone for good, "
            "run `easytask backup FILE` and `easytask restore FILE` here."
        )


def refuse_if_others_live(connection: Connection, workspace: Workspace) -> None:
    peers, place = roster_in(connection).peers.values(), place_of(workspace)
    others = [each for each in peers if each.is_alive and each.place != place]
    if finishing := [each.place for each in others if each.stage == PeerStage.FINISHING]:
        raise StoreError(f"commands are still running in {some(finishing)}.\n  Let them end, or end them.")
    if alive := [each.place for each in others]:
        raise StoreError(
            f"a scheduler is running in {some(alive)}.\n  Stop every one with `easytask stop --all`."
        )


def take_in(connection: Connection, copy: Path, workspace: Workspace) -> None:
    """Replaces all that is in PostgreSQL. This workspace is then its only one, until a standby joins."""
    from easytask_tui.store.postgres.copying import from_sqlite

    from_sqlite(copy, connection)
    places.fill_in(connection, place_of(workspace))
    forget_all(connection)
