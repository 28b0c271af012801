"""From a workspace to a scheduler that holds its lock and has its definitions."""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from easytask_tui.config.settings import Settings, read_settings, with_secrets
from easytask_tui.config.validation.problems import FileProblem, InvalidDefinitions
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.differences import compare
from easytask_tui.definitions.fingerprint import fingerprint
from easytask_tui.engine.model.changes import Changes
from easytask_tui.engine.model.events import PutOnHold, Refused
from easytask_tui.runners.processes import boot_id
from easytask_tui.service import saved_outlines, state_folder, taking_the_store
from easytask_tui.service.api.reload_plan import LINES_STORED, setting_details
from easytask_tui.service.client import Sender
from easytask_tui.service.loading import read_files
from easytask_tui.service.lock import Lock
from easytask_tui.service.peers.membership import Membership
from easytask_tui.service.peers.own_files import OwnFiles, for_this_machine
from easytask_tui.service.presence import Mode, SchedulerStatus, settled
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


class AsStandby(NamedTuple):
    """What a standby brings when it comes to lead."""

    lock: Lock
    settings: Settings  # of its own files, when it started
    files: OwnFiles


def open_scheduler(
    workspace: Workspace,
    mode: Mode,
    *,
    take_over: bool = False,
    held: bool = False,
    standby: AsStandby | None = None,
) -> Scheduler:
    """With `take_over`, it replaces a console's scheduler. Then, or as a standby, it keeps what was loaded."""
    if not standby:
        state_folder.prepare(workspace, None if take_over else _state_dir_setting(workspace))
    with ExitStack() as on_failure:
        lock = standby.lock.shared() if standby else take_lock(workspace, mode, take_over=take_over)
        on_failure.callback(lock.release)
        files = None if take_over or standby else _Files.read(workspace)
        if files and files.catalogue is None and not workspace.has_a_store:
            raise InvalidDefinitions(files.errors)
        opened = taking_the_store.open_for_a_scheduler(workspace, boot_id(), as_standby=bool(standby))
        store, writer = opened.store, opened.writer
        on_failure.callback(writer.close)
        membership = None
        if not isinstance(store, Path):
            membership = Membership(workspace, store).join(as_standby=bool(standby))
            on_failure.callback(membership.close)

        stored, crashed = _last_scheduler(workspace, store)
        if standby and stored and not opened.has_been_alone:
            stored = for_this_machine(stored, standby.settings, workspace)
        elif standby:
            files = _Files.read(workspace)
        settings = files.settings if files and files.catalogue else stored
        if settings is None:
            raise InvalidDefinitions(files.errors) if files else NoStore("no definitions are loaded")
        state_folder.share(workspace, settings.share_with)
        place = membership.place if membership else None
        started = Extras(scheduler={"started_at": time.time(), "stopped_at": None, "place": place})
        if standby and stored and not files:
            started.scheduler["settings"] = stored.model_dump(mode="json")
        # A take-over from a console has no way back, so it goes on even with a full disk.
        if membership or not take_over:
            writer.commit(Changes(), started, time.time())

        scheduler = Scheduler(workspace, mode, lock, Reader(store), writer, stored or settings, membership)
        on_failure.callback(scheduler.reader.close)
        if membership:
            taking_the_store.note_as_its_own(workspace, store)
        scheduler.follows_a_crash, scheduler.buffer.unstored = crashed, started
        scheduler.taken_from = opened.taken_from if stored else None
        if standby:
            scheduler.own_files, scheduler.has_other_files = standby.files, files is None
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
    errors: list[FileProblem]
    fingerprint: str | None

    @classmethod
    def read(cls, workspace: Workspace) -> "_Files":
        # Taken first, so that an edit during the reading shows. It misses the folders that the settings
        # name, which costs only one needless comparison.
        before = fingerprint(workspace, Settings())
        loaded, settings = read_files(workspace, for_a_start=True)
        if loaded.catalogue:
            saved_outlines.save(workspace, loaded.catalogue, settings)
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


def take_lock(workspace: Workspace, mode: Mode, *, take_over: bool) -> Lock:
    while (lock := Lock.take(workspace)) is None:
        holder = settled(workspace)
        if holder.status is SchedulerStatus.STOPPED:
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
