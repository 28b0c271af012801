"""From a workspace to a scheduler that holds its lock and has its definitions."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from easytask_tui.config.settings import Settings, read_settings, with_secrets
from easytask_tui.config.validation.problems import InvalidDefinitions, Problem
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.cache import CatalogueCache
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.differences import compare
from easytask_tui.definitions.fingerprint import fingerprint
from easytask_tui.engine.model.changes import Changes
from easytask_tui.engine.model.events import PutOnHold, Refused
from easytask_tui.runners.processes import boot_id
from easytask_tui.service import state_folder, stores
from easytask_tui.service.api.refreshing import LINES_STORED, setting_details
from easytask_tui.service.client import Sender
from easytask_tui.service.loading import read_files
from easytask_tui.service.lock import Lock
from easytask_tui.service.presence import Mode, Status, settled
from easytask_tui.service.renaming import UnstatedRename
from easytask_tui.service.roles import user_name
from easytask_tui.service.scheduler import Scheduler
from easytask_tui.service.transport import NoAnswer, NoScheduler
from easytask_tui.store.archive import stored_settings
from easytask_tui.store.database import FORMATS, Location, NoStore
from easytask_tui.store.reader import Reader
from easytask_tui.store.writer import Extras


class AlreadyRunning(WorkspaceError):
    pass


def open_scheduler(
    workspace: Workspace, mode: Mode, *, take_over: bool = False, held: bool = False
) -> Scheduler:
    """With `take_over`, it replaces a console's scheduler and keeps the definitions that were loaded."""
    state_folder.prepare(workspace, None if take_over else _state_dir_setting(workspace))
    with ExitStack() as on_failure:
        lock = _take_lock(workspace, mode, take_over=take_over)
        on_failure.callback(lock.release)
        cache = CatalogueCache(workspace)
        files = None if take_over else _Files.read(workspace, cache)
        if files and files.catalogue is None and not workspace.has_a_store:
            raise InvalidDefinitions(files.errors)
        store, writer = stores.open_for_a_scheduler(workspace, boot_id())
        on_failure.callback(writer.close)

        stored, crashed = _last_scheduler(workspace, store)
        settings = files.settings if files and files.catalogue else stored
        if settings is None:
            raise InvalidDefinitions(files.errors) if files else NoStore("no definitions are loaded")
        state_folder.share(workspace, settings.share_with)
        started = Extras(scheduler={"started_at": time.time(), "stopped_at": None})
        if not take_over:  # a take-over has no way back, so it goes on even while nothing can be stored
            writer.commit(Changes(), started, time.time())

        scheduler = Scheduler(workspace, mode, lock, Reader(store), writer, stored or settings, cache)
        on_failure.callback(scheduler.reader.close)
        if store != workspace.database and not workspace.store_note.exists():
            stores.Note(workspace).write(scheduler.reader.scheduler().identity)
        scheduler.follows_a_crash, scheduler.buffer.unstored = crashed, started
        scheduler.restore(files.catalogue if files and settings == stored else None)
        if writer.migrated_from not in (None, FORMATS[-1]):
            scheduler.buffer.record_admin("MIGRATION", f"from format {writer.migrated_from} to {FORMATS[-1]}")
        catalogue = _prepare_for(scheduler, files, stored) if files else None
        if held:
            hold = PutOnHold(actor=user_name(workspace.owner), all=True, note="serve --held")
            scheduler.buffer.record_admin(hold.verb, scheduler.submit(hold).reason)
        if files and catalogue:
            scheduler.load(catalogue, settings, files.fingerprint)
        on_failure.pop_all()
    return scheduler


@dataclass(frozen=True)
class _Files:
    catalogue: Catalogue | None
    settings: Settings
    errors: list[Problem]
    fingerprint: str | None

    @classmethod
    def read(cls, workspace: Workspace, cache: CatalogueCache) -> "_Files":
        # Taken first, so that an edit during the reading shows. It misses the folders that the settings
        # name, which costs only one needless comparison.
        before = fingerprint(workspace, Settings())
        loaded, settings = read_files(workspace, cache)
        if loaded.catalogue:
            cache.update(loaded.catalogue, settings)
        return cls(loaded.catalogue, settings, loaded.errors, before)


def _prepare_for(scheduler: Scheduler, files: _Files, stored: Settings | None) -> Catalogue | None:
    """The catalogue to load. With none, the scheduler goes on with what it had, and says why."""
    faults = list(map(str, files.errors))
    if files.catalogue:
        before = scheduler.catalogue
        try:
            scheduler.follow_renames(files.catalogue)
        except UnstatedRename as refusal:
            faults = refusal.faults
            state_folder.share(scheduler.workspace, scheduler.settings.share_with)
        except Refused as refusal:
            raise WorkspaceError(str(refusal)) from None
        else:
            if stored:
                found = compare(before, files.catalogue)
                changed, scheduler.reached_at_start = found.details(LINES_STORED), found.reached
                scheduler.changed_at_start = [*setting_details(stored, files.settings), *changed]
            else:
                scheduler.reached_at_start = [f"{name}/" for name in files.catalogue.jobs]
            return files.catalogue
    scheduler.problems = [*faults, *_unreadable(scheduler.catalogue)]
    return None


def _unreadable(loaded: Catalogue) -> Iterator[str]:
    for job in loaded.jobs.values():
        if (task := next(iter(job.tasks.values()), None)) and task.unreadable:
            yield f"{job.name} cannot run: {task.why_unreadable}"


def _state_dir_setting(workspace: Workspace) -> str | None:
    try:
        return read_settings(workspace).state_dir
    except InvalidDefinitions:
        if not workspace.state_dir.exists():  # it is not known where the state belongs, so make none
            raise InvalidDefinitions(read_files(workspace)[0].errors) from None
        return None


def _last_scheduler(workspace: Workspace, store: Location) -> tuple[Settings | None, bool]:
    """Its settings, and whether it ended without stopping."""
    with suppress(NoStore), closing(Reader(store)) as reader:
        stored = stored_settings(reader)
        return stored and with_secrets(stored, workspace), reader.scheduler().stopped_at is None
    return None, False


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
