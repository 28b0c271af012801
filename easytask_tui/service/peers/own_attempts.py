"""The commands that began on this machine, while another scheduler leads. That one asks how they are going."""

import asyncio
import time
from contextlib import closing, suppress

from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Report
from easytask_tui.engine.model.policy import Policy
from easytask_tui.runners.local_runner import LocalRunner
from easytask_tui.runners.router import RunnerRouter
from easytask_tui.service import recovery, stores
from easytask_tui.service.peers.other_machine import PROGRESS, TO_STOP, AttemptProgress
from easytask_tui.service.threads import abandonable
from easytask_tui.store import places
from easytask_tui.store.archive import Archive, loaded_settings
from easytask_tui.store.database import DatabaseServer, NoStore, StoreError
from easytask_tui.store.reader import Reader

_LOOK_EVERY = 1.0


class OwnAttempts:
    def __init__(self, workspace: Workspace, server: DatabaseServer) -> None:
        self._workspace, self._server, self._place = workspace, server, stores.place_of(workspace)
        self._progress: dict[str, AttemptProgress] = {}  # of those whose ends are not stored
        self._runners: RunnerRouter | None = None
        self._loop = asyncio.get_running_loop()
        self._is_ready = asyncio.Event()

    @property
    def have_all_ended(self) -> bool:
        return self._is_ready.is_set() and all(each.ended for each in self._progress.values())

    async def follow(self) -> None:
        """Until the end of each is stored."""
        try:
            while not self._is_ready.is_set():
                with suppress(StoreError, NoStore):
                    await self._adopt()
                if not self._is_ready.is_set():
                    await asyncio.sleep(_LOOK_EVERY)
            while self._progress and self._runners:
                await asyncio.sleep(_LOOK_EVERY)
                with suppress(StoreError):
                    for key in self._progress.keys() - await abandonable(self._live):
                        self._runners.forget(key)
                        del self._progress[key]
        finally:
            if self._runners:
                self._runners.close()

    def _live(self) -> set[str]:
        with closing(Reader(self._server)) as reader:
            return places.live_in(reader, self._place)

    async def _adopt(self) -> None:
        with closing(Reader(self._server)) as reader:
            settings, keys = loaded_settings(reader), places.live_in(reader, self._place)
            if self._runners:  # from a try that the store cut short
                self._runners.close()
            self._runners = RunnerRouter([LocalRunner(self._workspace, settings, self._note)], self._note)
            recovery.stop_given_up(reader, self._runners, self._place)
            if keys:
                archive = Archive(reader, settings)
                engine = archive.engine(Policy(only=frozenset()), time.time(), around=())
                self._progress = {key: AttemptProgress() for key in keys}
                await recovery.adopt(engine, archive, self._runners, self._place, keys)
        self._is_ready.set()

    def _note(self, report: Report) -> None:
        progress = self._progress.get(report.key, AttemptProgress())
        match report:
            case Accepted():
                progress.accepted = report
            case Began():
                progress.began = report
            case Ended():
                progress.ended = report

    def answer(self, question: bytes) -> bytes:
        """For any other thread."""
        return asyncio.run_coroutine_threadsafe(self._answer(question), self._loop).result()

    async def _answer(self, question: bytes) -> bytes:
        await self._is_ready.wait()
        for key in self._progress.keys() & TO_STOP.validate_json(question):
            assert self._runners
            self._runners.stop(key)
        return PROGRESS.dump_json(self._progress)
