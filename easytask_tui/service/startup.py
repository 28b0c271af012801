"""From a workspace to a scheduler that holds its lock and has its definitions."""

import os
import time
from contextlib import ExitStack, closing, suppress

from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.loader import read_workspace
from easytask_tui.definitions.problems import InvalidDefinitions
from easytask_tui.definitions.settings import Settings
from easytask_tui.definitions.workspace import Workspace, WorkspaceError
from easytask_tui.engine.changes import Changes
from easytask_tui.runners.processes import boot_id
from easytask_tui.service import state_folder
from easytask_tui.service.client import Sender
from easytask_tui.service.lock import Lock
from easytask_tui.service.presence import Mode, Status, settled
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.service.transport import NoAnswer, NoScheduler
from easytask_tui.store.database import FORMATS, NoStore
from easytask_tui.store.reader import Reader
from easytask_tui.store.writer import Extras, Writer


class AlreadyRunning(WorkspaceError):
    pass


def open_scheduler(workspace: Workspace, mode: Mode, *, take_over: bool = False) -> Scheduler:
    """With `take_over`, it relieves a console's scheduler and keeps the definitions that were loaded."""
    state_folder.prepare(workspace)
    with ExitStack() as on_failure:
        lock = _take_lock(workspace, mode, take_over=take_over)
        on_failure.callback(lock.release)
        files, invalid = None, None
        if not take_over:
            try:
                files = read_files(workspace)
            except InvalidDefinitions as problems:
                invalid = problems
                if not workspace.database.exists():
                    raise
        writer = Writer(workspace.database, boot_id())
        on_failure.callback(writer.close)

        settings = _stored_settings(workspace)
        if settings is None and files is None:
            raise invalid or NoStore("there are no loaded definitions to take over")
        started = {"started_at": time.time(), "stopped_at": None}
        writer.commit(Changes(), Extras(scheduler=started), time.time())

        scheduler = Scheduler(workspace, mode, lock, writer, settings or Settings())
        scheduler.restore(files[0] if files and files[1] == settings else None)
        if writer.migrated_from not in (None, FORMATS[-1]):
            scheduler.record_admin(
                "MIGRATION", f"the store went from format {writer.migrated_from} to {FORMATS[-1]}"
            )
        if files:
            scheduler.load(*files)
        elif invalid:
            scheduler.problems = [str(problem) for problem in invalid.problems]
        on_failure.pop_all()
    return scheduler


def read_files(workspace: Workspace) -> tuple[Catalogue, Settings]:
    loaded, settings = read_workspace(workspace)
    if loaded.catalogue is None:
        raise InvalidDefinitions(loaded.problems)
    return loaded.catalogue, settings


def _stored_settings(workspace: Workspace) -> Settings | None:
    with suppress(NoStore), closing(Reader(workspace.database)) as reader:
        if (stored := reader.scheduler().settings) is not None:
            return Settings.model_validate(stored)
    return None


def _take_lock(workspace: Workspace, mode: Mode, *, take_over: bool) -> Lock:
    while (lock := Lock.take(workspace)) is None:
        holder = settled(workspace)
        if holder.status is Status.STOPPED:
            continue
        gives_way = holder.mode is Mode.ONE_SHOT and mode is not Mode.ONE_SHOT
        if not gives_way and not (take_over and holder.mode is Mode.EMBEDDED and holder.pid != os.getpid()):
            which = f"process {holder.pid}" if holder.pid else "it is not answering"
            raise AlreadyRunning(
                f"a scheduler is already running in {workspace.root} ({which}).\n"
                "  Attach to it with `easytask`, or stop it with `easytask stop`."
            )
        with suppress(NoScheduler, NoAnswer):
            Sender(workspace, "cli").stop_scheduler(handing_over=True)
    return lock
