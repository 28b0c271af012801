"""The scheduler that a console may run in its own process."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.service.presence import Mode
from easytask_tui.service.starting.detach import start_detached

if TYPE_CHECKING:
    from easytask_tui.service.scheduler import Scheduler
    from easytask_tui.service.starting.scheduler_thread import SchedulerThread


class Embedding:
    """Every method may block. A console that is given no Embedding can start no scheduler."""

    def __init__(
        self, workspace: Workspace, *, throwaway: bool = False, on_ready: Callable[[], None] | None = None
    ) -> None:
        self._workspace, self.throwaway, self._on_ready = workspace, throwaway, on_ready
        self._host: SchedulerThread | None = None
        self._scheduler: Scheduler | None = None
        self._leaving = threading.Lock()
        self._ready_thread: threading.Thread | None = None
        self._claim = threading.Lock()  # held by whichever thread runs the host

    @property
    def is_open(self) -> bool:
        return self._host is not None and not self._host.done.is_set()

    @property
    def is_starting(self) -> bool:
        return self._host is not None and not self._host.ready.is_set()

    @property
    def has_work(self) -> bool:
        """Whether it should go on when the console has gone. It asks the engine, as the screen may have crashed."""
        return self.is_open and not self.throwaway and bool(self._scheduler and self._scheduler.engine.jobs)

    def open(self) -> None:
        """Takes the workspace's lock and loads the files, or raises WorkspaceError."""
        # A console that only attaches should not wait for these imports.
        from easytask_tui.service.starting.scheduler_thread import SchedulerThread
        from easytask_tui.service.starting.startup import open_scheduler

        self._scheduler = open_scheduler(self._workspace, Mode.EMBEDDED)
        self._host, self._claim = SchedulerThread(self._scheduler), threading.Lock()

    def run(self) -> None:
        """Schedules until it is stopped, or another scheduler takes over."""
        if self._host and self._claim.acquire(blocking=False):
            self._call_when_ready(self._host)
            self._host.run()

    def check_ending(self) -> None:
        if self._host:
            self._host.check_ending()

    def hand_over(self) -> None:
        """Returns once a background scheduler has taken over. Otherwise raises WorkspaceError."""
        with self._leaving:
            if self._host and self.is_open:
                # The console may have ended before it ran the scheduler, and only a running one can hand over.
                threading.Thread(target=self.run).start()
                self._host.ready.wait()
                try:
                    start_detached(self._workspace, ["--take-over"])
                except OSError as error:
                    raise WorkspaceError(str(error)) from None
                self._host.done.wait()

    def stop(self) -> None:
        if self._ready_thread:
            self._ready_thread.join()
        with self._leaving:
            if self._host:
                self._on_ready = None
                self._host.stop("stopped with its console")
                self.run()  # in case it never ran: only running releases the lock
                self._host.done.wait()

    def _call_when_ready(self, host: "SchedulerThread") -> None:
        def when_ready() -> None:
            host.ready.wait()
            if self._on_ready and not host.done.is_set():
                self._on_ready()

        thread = threading.Thread(target=when_ready, daemon=True)
        thread.start()
        self._ready_thread = thread
