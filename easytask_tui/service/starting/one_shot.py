"""The scheduler that a command runs for itself when there is no other."""

import threading
import time
from contextlib import suppress

from easytask_tui.config.workspace import Workspace
from easytask_tui.service import lock
from easytask_tui.service.presence import Mode, settled
from easytask_tui.service.starting.scheduler_thread import SchedulerThread
from easytask_tui.service.starting.startup import AlreadyRunning, open_scheduler
from easytask_tui.service.transport import NoScheduler

# Long enough that a gap between one scheduler and the next does not look like no scheduler.
_ABSENCE = 1.0


class OneShotScheduler:
    """It fires no triggers, starts only the jobs that it is asked for, and gives way to a real scheduler."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._host: SchedulerThread | None = None
        self._last_seen = time.monotonic()

    def start(self, *jobs: str, load_files: bool = True) -> list[str]:
        """Does nothing if a scheduler is running. Returns what kept the files from loading."""
        if settled(self._workspace).is_alive:
            return []
        with suppress(AlreadyRunning):
            scheduler = open_scheduler(self._workspace, Mode.ONE_SHOT, take_over=not load_files)
            for job in jobs:
                scheduler.engine.serve_also(job)
            self._host = SchedulerThread(scheduler)
            threading.Thread(target=self._host.run, name="scheduler").start()
            self._host.ready.wait()
            return self._host.problems
        return []

    def keep_serving(self, job: str) -> None:
        """Starts again if the scheduler that was serving a job has gone, unless it was told to stop."""
        if self._host and self._host.done.is_set() and not self._host.handed_over:
            self._host.check_ending()
            raise NoScheduler(
                "the scheduler has stopped. What is running goes on, and the next one adopts it."
            )
        if lock.is_held(self._workspace):
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > _ABSENCE:
            self.start(job, load_files=False)

    def close(self) -> None:
        if self._host:
            self._host.stop("the command that it ran for has ended")
            self._host.done.wait()
