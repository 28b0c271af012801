"""`GET /differences`. Reading is slow, so it happens in a thread, and again only once something has changed."""

import asyncio

from easytask_tui.definitions.catalogue import Catalogue
from easytask_tui.definitions.differences import compare
from easytask_tui.definitions.fingerprint import fingerprint
from easytask_tui.definitions.incremental_load import read_again
from easytask_tui.service.api.reload_plan import setting_details
from easytask_tui.service.on_disk import OnDisk
from easytask_tui.service.scheduler import Scheduler

_LINES_OF_DETAIL = 2000


class FileComparison:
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
            loaded, settings = read_again(scheduler.workspace, scheduler.settings, catalogue, catalogue.files)
            if loaded.catalogue is None:
                self._on_disk = OnDisk(stamp, problems=list(map(str, loaded.errors)))
            else:
                found = compare(catalogue, loaded.catalogue)
                details = setting_details(scheduler.settings, settings)
                subjects = [""] * len(details) + found.subjects(_LINES_OF_DETAIL)
                details += found.details(_LINES_OF_DETAIL)
                self._on_disk = OnDisk(
                    stamp, found.added, found.changed, found.removed, details, subjects=subjects
                )
            self._compared_with = catalogue
        return self._on_disk
