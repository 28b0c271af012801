"""A machine's own copy of the workspace's files. They may be older or newer than what is loaded."""

import hashlib
import json
import threading
from collections.abc import Callable
from typing import NamedTuple

from easytask_tui.config.settings import Settings, with_secrets
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.fingerprint import fingerprint
from easytask_tui.service.loading import read_files
from easytask_tui.service.peers.supplies import NeededSupplies, Supplies
from easytask_tui.service.threads import abandonable

_OF_EACH_MACHINE = {"local_hosts", "state_dir", "embed", "store", "api", "zone_found"}


def digest_of(catalogue: Catalogue, settings: Settings) -> str:
    """Of all that the machines must agree on."""
    shared = settings.model_dump(mode="json", exclude=_OF_EACH_MACHINE)
    tokens = [each.model_dump(mode="json") for each in settings.api.tokens] if settings.api else []
    versions = {name: job.version for name, job in catalogue.jobs.items()}
    whole = json.dumps([shared, tokens, versions, catalogue.calendars], sort_keys=True, default=str)
    return hashlib.sha256(whole.encode()).hexdigest()


def for_this_machine(stored: Settings, own: Settings, workspace: Workspace) -> Settings:
    """Roles and tokens are the store's, so that old files bring back none that was revoked."""
    tokens = stored.api.tokens if stored.api else ()
    api = own.api.model_copy(update={"tokens": tokens}) if own.api else stored.api
    kept = {name: getattr(own, name) for name in _OF_EACH_MACHINE - {"zone_found"}}
    return with_secrets(stored, workspace).model_copy(update=kept | {"api": api})


class FilesSeen(NamedTuple):
    digest: str | None  # None if they have errors
    supplies: Supplies


class OwnFiles:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._settings = workspace, Settings()
        self._stamp: str | None = None
        self._looking = threading.Lock()

    def look(self) -> FilesSeen:
        """It blocks, for long if they have changed."""
        with self._looking:
            if (stamp := fingerprint(self._workspace, self._settings)) != self._stamp:
                loaded, self._settings = read_files(self._workspace)
                self._stamp = stamp
                self._digest = digest_of(loaded.catalogue, self._settings) if loaded.catalogue else None
                self._needs = NeededSupplies.of(loaded.catalogue or Catalogue({}), self._settings)
            return FilesSeen(self._digest, self._needs.found_in(self._workspace.root))


class LeaderFiles:
    """The leader's own files, beside what it has loaded. `loaded` gives that as it is now."""

    def __init__(self, own: OwnFiles, loaded: Callable[[], tuple[Catalogue, Settings]]) -> None:
        self.own, self._loaded = own, loaded
        self.may_be_older = False  # from a takeover until they match what is loaded, or are accepted
        self._digested: tuple[Catalogue, Settings, str] | None = None

    async def compare(self) -> None:
        """Once the files have matched what is loaded, any later change of them is meant."""
        if self.may_be_older:
            seen = await abandonable(self.own.look)
            if seen.digest == self.loaded_digest():
                self.may_be_older = False

    def loaded_digest(self) -> str:
        """It is kept, since it is asked for twice a second and takes a pass over every job."""
        catalogue, settings = self._loaded()
        if not (self._digested and self._digested[0] is catalogue and self._digested[1] is settings):
            self._digested = catalogue, settings, digest_of(catalogue, settings)
        return self._digested[2]
