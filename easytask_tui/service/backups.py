"""Taking a backup of the store, and going back to one."""

import asyncio
import logging
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, NamedTuple

import psutil
from sqlalchemy import Connection

from easytask_tui.config.settings import Settings, read_settings
from easytask_tui.config.validation.wording import printable
from easytask_tui.config.workspace import STORE_FILE, Workspace, WorkspaceError
from easytask_tui.definitions import disk
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.explain.phrases import clock, counted, file_name, some
from easytask_tui.engine.model.attempts import Ended
from easytask_tui.engine.model.changes import WrittenOff
from easytask_tui.engine.model.policy import Policy
from easytask_tui.runners import logs_folder, processes, status
from easytask_tui.runners.files import STATUS, AttemptFiles, is_a_look
from easytask_tui.runners.local_runner import report_of
from easytask_tui.runners.remote.survey import Survey, ask_hosts
from easytask_tui.service import local_files, state_folder, stores, taking_the_store
from easytask_tui.service.lock import Lock
from easytask_tui.service.roles import user_name
from easytask_tui.store import copying
from easytask_tui.store.archive import Archive, loaded_settings
from easytask_tui.store.copying import Extent, WorkSince
from easytask_tui.store.database import Location, NoStore, StoreError, present_format
from easytask_tui.store.hosts import recent_workers
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import EventRecord
from easytask_tui.store.writer import Extras, Writer

if TYPE_CHECKING:
    from easytask_tui.store.postgres.server import Postgres

_PARTS = ("", "-wal", "-shm")  # of a store, by how their names end


class Restored(NamedTuple):
    as_of: str
    written_off: WrittenOff
    aside: Path | None  # the store that was there
    # Since the backup, if that store can be read and is of the same workspace.
    work_since: WorkSince | None
    unknown_files: list[str]  # of file triggers, a line for each
    on_hosts: dict[str, str]  # by key: the tasks that were running there, and are left to their hosts
    survey: Survey  # of the hosts, since the backup


def back_up(workspace: Workspace, target: Path, *, replace: bool) -> None:
    store = stores.in_use(workspace) if workspace.has_a_store else stores.in_the_settings(workspace)
    if store is None or present_format(store) is None:
        raise NoStore("no scheduler has run in this workspace yet, so there is nothing to back up")
    _check_target(workspace, target, replace=replace)
    try:
        with copying.copy_of(store, target.parent) as copy:
            disk.sync(copy)
            target.touch(0o600, exist_ok=replace)  # in case it has appeared meanwhile
            copy.replace(target)
        disk.sync(target.parent)
    except OSError as error:
        raise WorkspaceError(f"cannot write {target}: {error.strerror}") from None


def _check_target(workspace: Workspace, target: Path, *, replace: bool) -> None:
    if target.is_dir():
        raise WorkspaceError(f"{target} is a folder.\n  Name a file, such as {target / 'backup.db'}.")
    if target.is_relative_to(workspace.state_dir.resolve()):
        raise WorkspaceError(f"{target} is among the state that it is to protect.\n  Put it elsewhere.")
    if not target.exists():
        return
    # A store that is in use has a write-ahead log beside it, and a backup has none.
    if not target.is_file() or os.path.exists(f"{target}-wal") or not copying.is_a_store(target):
        raise WorkspaceError(f"{target} exists, and is not a backup.\n  Choose another name.")
    if not replace:
        raise WorkspaceError(f"{target} exists.\n  Choose another name, or replace it with --force.")


def restore(workspace: Workspace, backup: Path) -> Restored:
    if not backup.is_file():
        raise WorkspaceError(f"{backup} is not a file.\n  Name one that `easytask backup` wrote.")
    settings = read_settings(workspace)
    server = stores.in_the_settings(workspace)
    with stopped(workspace, settings):
        if pids := [str(pid) for pid in _running_commands(workspace)]:
            raise WorkspaceError(
                f"commands of this workspace are still running, as the processes {', '.join(pids)}.\n"
                "  The restored store could start a second copy. Let them end, or end them."
            )
        with copying.copy_of(backup, workspace.state_dir) as copy:
            restored = (
                _into_postgres(workspace, server, copy, backup)
                if server
                else _into_sqlite(workspace, copy, backup)
            )
        state_folder.share(workspace, settings.share_with)
    return restored


@contextmanager
def stopped(workspace: Workspace, settings: Settings) -> Iterator[None]:
    """Keeps any scheduler of this folder from starting meanwhile."""
    state_folder.prepare(workspace, settings.state_dir)
    if (lock := Lock.take(workspace)) is None:
        raise WorkspaceError(f"a scheduler is running in {workspace.root}.\n  Stop it with `easytask stop`.")
    try:
        yield
    finally:
        lock.release()


def _into_sqlite(workspace: Workspace, copy: Path, backup: Path) -> Restored:
    restored = _make_safe(workspace, workspace.database, copy, backup)
    aside = swap_in(workspace, copy)
    workspace.store_note.unlink(missing_ok=True)
    Writer(workspace.database, processes.boot_id()).close()  # leaves the files that readers need
    return restored._replace(aside=aside)


def _into_postgres(workspace: Workspace, server: "Postgres", copy: Path, backup: Path) -> Restored:
    from easytask_tui.store.postgres.session import PostgresSession

    def may_follow(connection: Connection, _: object) -> None:
        taking_the_store.refuse_if_others_live(connection, workspace)

    with closing(PostgresSession(server, stores.place_of(workspace), may_follow)) as session:
        has_history = stores.identity_of(server) is not None
        restored = _make_safe(workspace, server if has_history else workspace.database, copy, backup)
        aside = _move_aside(workspace)
        if has_history:
            aside = _folder_aside(workspace) / STORE_FILE
            with copying.copy_of(server, workspace.state_dir) as replaced:
                disk.sync(replaced)
                replaced.rename(aside)
        with session.transaction() as connection:
            taking_the_store.take_in(connection, copy, workspace)
        stores.StoreNote(workspace).write(copying.extent_of(copy).identity)
    return restored._replace(aside=aside)


def _running_commands(workspace: Workspace) -> Iterator[int]:
    """From the status files, as the store may be unreadable."""
    boot_day = logs_folder.day_of(psutil.boot_time())
    for day in (day for day in logs_folder.days_in(workspace.logs) if day >= boot_day):
        for key in (file.key for file in logs_folder.files_of(workspace.logs, day) if file.suffix == STATUS):
            if is_a_look(key):
                continue
            known = status.read(AttemptFiles(workspace.logs, key))
            claimants = () if "end" in known else (known.get("command"), known.get("supervisor"))
            if alive := next((each for each in claimants if each and processes.is_alive(each)), None):
                yield processes.pid_of(alive)


def _make_safe(workspace: Workspace, replaced: Location, copy: Path, backup: Path) -> Restored:
    """Changes the copy so that nothing which may have happened since the backup happens again."""
    with closing(Writer(copy, processes.boot_id())) as writer, closing(Reader(copy)) as reader:
        then, now = copying.extent_of(copy), time.time()
        latest, work_since = _replaced(replaced, then)
        settings = loaded_settings(reader)
        engine = Archive(reader, settings).engine(Policy(only=frozenset()), now)
        ids_used = max(then.last_run_id, latest.last_run_id, _last_id_logged(workspace))
        written_off = engine.write_off(dict(_ends(workspace, list(engine.live))), ids_used)

        unknown = list(_unknown_files(engine, Archive(reader, settings), workspace, settings))
        as_of = clock(then.last_change_at, settings.zone)
        reason = f"from {printable(str(backup))}, as of {as_of}"
        if written_off.runs:
            reason += (
                f"; terminated the unfinished runs of {some({run.job.name for run in written_off.runs})}"
            )
        if skipped := sum(written_off.triggers.values()):
            reason += f"; skipped {counted(skipped, 'trigger')}"
        event_id, owner = max(then.last_event_id, latest.last_event_id) + 1, user_name(workspace.owner)
        extras = Extras(
            events=[EventRecord(event_id, "RESTORE", None, owner, "scheduler", now, True, reason)],
            scheduler={
                "stopped_at": now,
                "ids_used": ids_used,
                "restored_at": now,
                "moved": False,
                "place": None,
            },
            deliveries={
                each.id: each._replace(
                    due_at=None, error="a backup was restored; it may have been sent since"
                )
                for each in reader.deliveries(undelivered=True)
            },
        )
        writer.commit(engine.take_changes(), extras, now)
        workers = [each.id for each in recent_workers(reader, now) if each.reachable and not each.ssh]
    logging.getLogger("easytask_tui").addHandler(logging.NullHandler())  # or each fault is printed twice
    survey = asyncio.run(
        ask_hosts(workspace.root, read_settings(workspace), then.identity, then.last_change_at, workers)
    )
    on_hosts = {key: task.full_name for key, task in engine.live.items()}
    return Restored(as_of, written_off, None, work_since, unknown, on_hosts, survey)


def _unknown_files(
    engine: Engine, archive: Archive, workspace: Workspace, settings: Settings
) -> Iterator[str]:
    for job in engine.jobs.values():
        if job.watch:
            job.watch.known = archive.known_files(job.name)
            paths = local_files.unknown_files(job, workspace, settings)
            later = ["those that its watcher finds will be in `easytask problems`"]
            yield from (f"{job.name}: {file_name(path)}" for path in (later if paths is None else paths))


def _replaced(store: Location, then: Extent) -> tuple[Extent, WorkSince | None]:
    """How far the store that is to be replaced has come, and what it has that the backup lacks."""
    with suppress(StoreError):
        latest = copying.extent_of(store)
        is_same_workspace = latest.identity == then.identity
        return latest, copying.work_since(store, then) if is_same_workspace else None
    return then, None


def _last_id_logged(workspace: Workspace) -> int:
    days = logs_folder.days_in(workspace.logs)
    files = (file for day in days for file in logs_folder.files_of(workspace.logs, day))
    return max((file.task_run_id for file in files), default=0)


def _ends(workspace: Workspace, keys: list[str]) -> Iterator[tuple[str, Ended]]:
    for key in keys:
        if end := status.read(AttemptFiles(workspace.logs, key)).get("end"):
            yield key, report_of(key, end)


def swap_in(workspace: Workspace, copy: Path) -> Path | None:
    """The database leaves first and comes last, so it is never found beside another's log, or without its own."""
    aside = _move_aside(workspace)
    for part in reversed(_PARTS):
        os.chmod(f"{copy}{part}", 0o640)
        os.rename(f"{copy}{part}", f"{workspace.database}{part}")
    disk.sync(workspace.state_dir)
    return aside


def _move_aside(workspace: Workspace) -> Path | None:
    if not (present := [path for part in _PARTS if (path := Path(f"{workspace.database}{part}")).exists()]):
        return None
    folder = _folder_aside(workspace)
    for path in present:
        path.rename(folder / path.name)
    return folder / STORE_FILE


def _folder_aside(workspace: Workspace) -> Path:
    return Path(mkdtemp(prefix=f"replaced-{datetime.now(UTC):%Y%m%dT%H%M%SZ}-", dir=workspace.state_dir))
