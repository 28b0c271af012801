"""The events that read the files. Reading is slow, so it happens in a thread while the loop goes on."""

import asyncio

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.definitions import refreshing
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.differences import compare, fingerprint
from easytask_tui.definitions.loader import Loaded, read_workspace
from easytask_tui.definitions.names import Names, UnknownName
from easytask_tui.engine.model.events import Answer, Event, Refused, Verb
from easytask_tui.service import state_folder
from easytask_tui.service.on_disk import OnDisk
from easytask_tui.service.scheduler import Scheduler

VERBS = frozenset(
    {
        Verb.REFRESH_GRAPH,
        Verb.REFRESH_CALENDAR,
        Verb.REFRESH_TASK_DEFINITION,
        Verb.REFRESH_TASK_GROUP_DEFINITION,
        Verb.ENABLE_TASK,
    }
)
_LINES_OF_DETAIL = 2000


class Refresher:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._on_disk = OnDisk()
        self._compared_with: Catalogue | None = None
        self._comparing = asyncio.Lock()

    async def on_disk(self) -> OnDisk:
        async with self._comparing:
            return await asyncio.to_thread(self._compare)

    def _compare(self) -> OnDisk:
        scheduler = self._scheduler
        catalogue, stamp = scheduler.catalogue, fingerprint(scheduler.workspace, scheduler.settings)
        if stamp == scheduler.loaded_fingerprint:
            return OnDisk(stamp)
        if stamp != self._on_disk.fingerprint or catalogue is not self._compared_with:
            loaded, settings = read_workspace(scheduler.workspace)
            if loaded.catalogue is None:
                self._on_disk = OnDisk(stamp, problems=_errors(loaded))
            else:
                found = compare(catalogue, loaded.catalogue)
                details = [f"setting {name} changes" for name in _differing(scheduler.settings, settings)]
                details += found.details(_LINES_OF_DETAIL)
                self._on_disk = OnDisk(stamp, found.added, found.changed, found.removed, details)
            self._compared_with = catalogue
        return self._on_disk

    async def refresh(self, event: Event, expected: str | None) -> Answer:
        """The caller lets one run at a time. `expected` is the fingerprint that the operator was shown."""
        scheduler = self._scheduler
        stamp = await asyncio.to_thread(fingerprint, scheduler.workspace, scheduler.settings)
        if expected not in (None, stamp):
            raise Refused("the files have changed again since you saw the differences; nothing was loaded")
        name = name_to_refresh(event.verb, event.target, scheduler.engine.names)
        in_force = scheduler.workspace, scheduler.settings, scheduler.catalogue
        catalogue, settings = await asyncio.to_thread(read_for, event.verb, name, *in_force)
        found = await asyncio.to_thread(compare, scheduler.catalogue, catalogue)
        if event.verb is Verb.ENABLE_TASK and name in found.removed:
            raise Refused(f"{name} is no longer in the files")
        changed_settings = _differing(scheduler.settings, settings)
        if "share_with" in changed_settings:
            try:
                state_folder.share(scheduler.workspace, settings.share_with)
            except WorkspaceError as error:
                state_folder.share(scheduler.workspace, scheduler.settings.share_with)
                raise Refused(str(error)) from None

        needs_a_restart = _fixed_at_start(scheduler.settings) != _fixed_at_start(settings)
        # Triggers that came while the files were being read belong to the schedules that were in force.
        scheduler.step()
        scheduler.load(catalogue, settings, stamp if event.verb is Verb.REFRESH_GRAPH else None)
        told = [found.summary()] if found or not changed_settings else []
        if changed_settings:
            told.append(f"settings changed: {', '.join(changed_settings)}")
        if needs_a_restart:
            told.append("a new address, certificate or state_dir takes effect at the next start")
        return Answer(accepted=True, reason="; ".join(told), target=name)


def name_to_refresh(verb: Verb, target: str | None, loaded: Names) -> str | None:
    if verb in (Verb.REFRESH_GRAPH, Verb.REFRESH_CALENDAR):
        return None
    if target is None:
        raise Refused(f"{verb} needs a target: the name or id of a task or a group")
    try:
        return loaded.resolve(target)
    except UnknownName as unknown:
        if verb is Verb.ENABLE_TASK:
            raise Refused(str(unknown)) from None
        return target  # it may be new in the files


def read_for(
    verb: Verb, name: str | None, workspace: Workspace, settings: Settings, catalogue: Catalogue
) -> tuple[Catalogue, Settings]:
    """What would be in force after this event."""
    try:
        if verb is Verb.REFRESH_GRAPH:
            loaded, settings = read_workspace(workspace)
        elif name is None:
            loaded = refreshing.refresh_calendars(workspace, settings, catalogue)
        else:
            loaded = refreshing.refresh_one(workspace, settings, catalogue, name)
    except UnknownName as unknown:
        raise Refused(str(unknown)) from None
    if loaded.catalogue is None:
        raise Refused("\n".join(["nothing was loaded, because of these errors:", *_errors(loaded)]))
    return loaded.catalogue, settings


def _errors(loaded: Loaded) -> list[str]:
    return list(map(str, loaded.errors))


def _fixed_at_start(settings: Settings) -> object:
    return settings.state_dir, settings.api and settings.api.model_dump(exclude={"tokens"})


def _differing(old: Settings, new: Settings) -> list[str]:
    return [name for name in Settings.model_fields if getattr(old, name) != getattr(new, name)]
