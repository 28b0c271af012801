"""From a workspace to a scheduler that holds its lock and has its definitions.

A start takes the lock, opens the store, restores what is stored, and then loads the files over that. The files are left
alone when it takes over from a console, or from another machine, whose files may have been newer.
"""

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
    workspace: Workspace, mode: Mode, *, take_over: bool = False, held: bool = False
) -> Scheduler:
    """With `take_over`, it replaces a console's scheduler, and keeps what was loaded."""
    state_folder.prepare(workspace, None if take_over else _state_dir_setting(workspace))
    with ExitStack() as on_failure:
        lock = take_lock(workspace, mode, take_over=take_over)
        on_failure.callback(lock.release)
        files = None if take_over else _Files.read(workspace)
        if files and files.catalogue is None and not workspace.has_a_store:
            raise InvalidDefinitions(files.errors)
        start = _Start(workspace, on_failure, as_standby=False)
        # A take-over from a console has no way back, so it goes on even with a full disk.
        must_commit = not take_over or start.membership is not None
        scheduler = start.new_scheduler(mode, lock, files, must_commit=must_commit)
        start.load(scheduler, files, held=held)
        on_failure.pop_all()
    return scheduler


def open_as_standby(workspace: Workspace, standby: AsStandby, *, held: bool) -> Scheduler:
    """For a standby that comes to lead. Raises `LeaseHeld` while another does."""
    with ExitStack() as on_failure:
        lock = standby.lock.shared()
        on_failure.callback(lock.release)
        start = _Start(workspace, on_failure, as_standby=True)
        if start.stored and not start.opened.has_been_alone:
            files = None
            start.stored = for_this_machine(start.stored, standby.settings, workspace)
            start.also_stored["settings"] = start.stored.model_dump(mode="json")
        else:
            files = _Files.read(workspace)
        scheduler = start.new_scheduler(Mode.SERVICE, lock, files, must_commit=True)
        scheduler.files.own, scheduler.files.may_be_older = standby.files, files is None
        start.load(scheduler, files, held=held)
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


class _Start:
    """The steps that every start has. Making one opens the store."""

    def __init__(self, workspace: Workspace, on_failure: ExitStack, *, as_standby: bool) -> None:
        self._workspace, self._on_failure = workspace, on_failure
        self.opened = taking_the_store.open_for_a_scheduler(workspace, boot_id(), as_standby=as_standby)
        on_failure.callback(self.opened.writer.close)
        self.membership: Membership | None = None
        if not isinstance(self.opened.store, Path):
            self.membership = Membership(workspace, self.opened.store).join(as_standby=as_standby)
            on_failure.callback(self.membership.close)
        self.stored, self._has_crashed = _last_scheduler(workspace, self.opened.store)
        self.also_stored: dict[str, object] = {}  # in the scheduler's row, with the start

    def new_scheduler(self, mode: Mode, lock: Lock, files: _Files | None, *, must_commit: bool) -> Scheduler:
        workspace, membership = self._workspace, self.membership
        store, writer = self.opened.store, self.opened.writer
        settings = files.settings if files and files.catalogue else self.stored
        if settings is None:
            raise InvalidDefinitions(files.errors) if files else NoStore("no definitions are loaded")
        state_folder.share(workspace, settings.share_with)
        place = membership.place if membership else None
        started = Extras(
            scheduler={"started_at": time.time(), "stopped_at": None, "place": place, **self.also_stored}
        )
        if must_commit:
            writer.commit(Changes(), started, time.time())

        scheduler = Scheduler(
            workspace, mode, lock, Reader(store), writer, self.stored or settings, membership
        )
        self._on_failure.callback(scheduler.reader.close)
        if membership:
            taking_the_store.note_as_its_own(workspace, store)
        scheduler.follows_a_crash, scheduler.buffer.unstored = self._has_crashed, started
        scheduler.taken_from = self.opened.taken_from if self.stored else None
        return scheduler

    def load(self, scheduler: Scheduler, files: _Files | None, *, held: bool) -> None:
        scheduler.restore(files.catalogue if files and files.settings == self.stored else None)
        migrated_from = self.opened.writer.migrated_from
        if migrated_from not in (None, FORMATS[-1]):
            scheduler.buffer.record_admin("MIGRATION", f"from format {migrated_from} to {FORMATS[-1]}")
        catalogue = _prepare_for(scheduler, files, self.stored) if files else None
        if held:
            hold = PutOnHold(actor=user_name(self._workspace.owner), all=True, note="serve --held")
            scheduler.buffer.record_admin(hold.verb, scheduler.submit(hold).reason)
        if files and catalogue:
            scheduler.load(catalogue, files.settings, files.fingerprint)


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
        is_another_console = holder.mode is Mode.EMBEDDED and holder.pid != os.getpid()
        if not (gives_way or (take_over and is_another_console)):
            which = f"process {holder.pid}" if holder.pid else "it is not answering"
            raise AlreadyRunning(
                f"a scheduler is already running in {workspace.root} ({which}).\n"
                "  Attach to it with `easytask`, or stop it with `easytask stop`."
            )
        with suppress(NoScheduler, NoAnswer):
            Sender(workspace, "cli").stop_scheduler(handing_over=True)
    return lock
