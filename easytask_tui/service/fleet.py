"""Sends each attempt to the local runner or, if it has a queue, to the remote one."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from easytask_tui.config.settings import Settings, broker_of
from easytask_tui.engine.model.attempts import Launch, Report
from easytask_tui.runners.local import LocalRunner

if TYPE_CHECKING:
    from easytask_tui.runners.remote.runner import RemoteRunner
    from easytask_tui.service.scheduler import Scheduler


class Fleet:
    def __init__(self, scheduler: "Scheduler", hear: Callable[[Report], None]) -> None:
        self._scheduler = scheduler
        self._local = LocalRunner(scheduler.workspace, scheduler.settings, hear)
        self._remote: RemoteRunner | None = None
        self._is_open = False

    @property
    def broker_error(self) -> str | None:
        return self._remote.error if self._remote else None

    def configure(self, settings: Settings) -> None:
        self._local.settings = settings
        if self._is_open and (self._remote or broker_of(settings)):
            self._remote_runner().configure(settings)

    def open(self) -> None:
        self._local.open()
        self._is_open = True
        self.configure(self._local.settings)

    def close(self) -> None:
        self._local.close()
        if self._remote:
            self._remote.close()
        self._is_open, self._remote = False, None

    def launch(self, launch: Launch) -> None:
        (self._remote_runner() if launch.queue else self._local).launch(launch)

    def adopt(self, launch: Launch, *, rebooted: bool) -> str:
        if launch.queue:
            self._remote_runner().launch(launch)
            return "elsewhere"
        return self._local.adopt(launch, rebooted=rebooted)

    def stop(self, key: str) -> None:
        """The remote runner needs no telling: it goes by what the engine holds."""
        self._local.stop(key)

    def _remote_runner(self) -> "RemoteRunner":
        """Made on first use, so that a single machine never pays for it."""
        if self._remote is None:
            from easytask_tui.runners.remote.runner import RemoteRunner, SchedulerAccess

            scheduler = self._scheduler
            access = SchedulerAccess(
                live=lambda key: scheduler.engine.live.get(key),
                knows=lambda key: bool(scheduler.reader.known_attempts([key])),
                hear=scheduler.hear_now,
                note=scheduler.note_worker,
            )
            identity, workers = scheduler.reader.scheduler().identity, scheduler.reader.workers()
            self._remote = RemoteRunner(scheduler.workspace, identity, access, workers)
        return self._remote
