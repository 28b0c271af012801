"""Gives each attempt to the first runner that serves its host, and rejects it if there is none."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Sequence

from easytask_tui.config.settings import Settings
from easytask_tui.engine.model.attempts import Ended, Ending, Launch, Report
from easytask_tui.runners.runner import EarlierAttempt, Found, Runner, no_runner_for


class RunnerRouter:
    def __init__(self, runners: Sequence[Runner], report: Callable[[Report], None]) -> None:
        self._runners, self._report = runners, report
        self._runner_of: dict[str, Runner] = {}  # by key

    def configure(self, settings: Settings) -> None:
        for runner in self._runners:
            runner.configure(settings)

    def open(self) -> None:
        for runner in self._runners:
            runner.open()

    def close(self) -> None:
        self._runner_of.clear()
        for runner in self._runners:
            runner.close()

    def launch(self, launch: Launch) -> None:
        if runner := self._assign(launch):
            runner.launch(launch)

    def adopt(self, launch: Launch, stored: EarlierAttempt) -> Found:
        runner = self._assign(launch, stored)
        return runner.adopt(launch, stored) if runner else Found.REJECTED

    def stop(self, key: str) -> None:
        """An attempt that was never adopted may be with any runner."""
        for runner in [self._runner_of[key]] if key in self._runner_of else self._runners:
            runner.stop(key)

    def forget(self, key: str) -> None:
        if runner := self._runner_of.pop(key, None):
            runner.forget(key)

    def _assign(self, launch: Launch, stored: EarlierAttempt | None = None) -> Runner | None:
        for runner in self._runners:
            if runner.serves(launch, stored):
                return self._runner_of.setdefault(launch.key, runner)
        rejected = Ended(launch.key, time.time(), Ending.REJECTED, detail=no_runner_for(launch.queue))
        asyncio.get_running_loop().call_soon(self._report, rejected)
        return None
