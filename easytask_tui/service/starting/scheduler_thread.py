"""Giving a scheduler a thread to run on."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from easytask_tui.config.settings import Settings
from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.engine.model.holds import ALL
from easytask_tui.service.api import routes
from easytask_tui.service.api.listeners import Listeners
from easytask_tui.service.log import log, logging_to
from easytask_tui.service.presence import Mode
from easytask_tui.service.scheduler import REPLACED, Scheduler
from easytask_tui.service.starting import result_reporter
from easytask_tui.service.starting.leader import Leader
from easytask_tui.store.database import StoreAway

_WHERE = {
    Mode.EMBEDDED: "in a console",
    Mode.SERVICE: "as a service",
    Mode.ONE_SHOT: "for one run, firing no triggers",
}


class SchedulerThread:
    """`run` blocks the thread that calls it. Any thread, or a signal handler, may call `stop`."""

    def __init__(self, scheduler: Scheduler, own: Settings | None = None) -> None:
        """`own` is for a standby: its machine's settings, which say where it listens."""
        self._scheduler = scheduler
        try:
            api = None if scheduler.mode is Mode.ONE_SHOT else (own or scheduler.settings).api
            self._listeners = Listeners(scheduler.workspace, api)
        except WorkspaceError:
            scheduler.close()
            raise
        self._loop = asyncio.new_event_loop()
        self.problems = scheduler.problems
        self.ready = threading.Event()  # it answers on its socket, or never will
        self.done = threading.Event()
        self.handed_over = False

    def run(self, on_ready: Callable[[], None] = lambda: None) -> None:
        try:
            with (
                logging_to(self._scheduler.workspace),
                asyncio.Runner(loop_factory=lambda: self._loop) as runner,
            ):
                try:
                    runner.run(self._serve(on_ready))
                except Exception:
                    log.exception(
                        "the scheduler has failed; its jobs go on, and the next one will adopt them"
                    )
                    raise
        finally:
            self._close()
            self.ready.set()
            self.done.set()

    def _close(self) -> None:
        scheduler, membership = self._scheduler, self._scheduler.membership
        self._listeners.close()
        if membership and scheduler.stopped_by == "STOP":
            with result_reporter.leaving(scheduler.workspace, membership):
                scheduler.close()
        else:
            scheduler.close()

    @property
    def was_replaced(self) -> bool:
        return self._scheduler.stopped_by == REPLACED

    def check_ending(self) -> None:
        """Raises if it stopped because its state was lost, or another scheduler has its store."""
        if self.was_replaced:
            raise WorkspaceError("the scheduler has stopped, because another has taken its store")
        if self._scheduler.state_lost:
            raise WorkspaceError(self._scheduler.state_lost)

    def greeting(self) -> list[str]:
        scheduler, lines = self._scheduler, list(self.problems)
        if lines:
            lines.append("The files have errors, so the old definitions stay active.")
        if scheduler.buffer.error:
            lines.append(f"Nothing will start yet: it {scheduler.buffer.error}.")
        if scheduler.recovery:
            lines.append(f"Recovery: {scheduler.recovery}.")
        if ALL in scheduler.engine.holds:
            lines.append("Everything is held; `easytask events release --all` lets it start.")
        return [*lines, f"The scheduler is running in {scheduler.workspace.root}."]

    def stop(self, reason: str) -> None:
        with suppress(RuntimeError):  # its loop has closed already
            self._loop.call_soon_threadsafe(self._scheduler.stop, "STOP", f"{reason}; jobs go on running")

    async def _serve(self, on_ready: Callable[[], None]) -> None:
        scheduler = self._scheduler
        # While a thread reads the files, the loop waits this long after each system call. The default is 5 ms.
        sys.setswitchinterval(0.0005)
        scheduler.set_debug(scheduler.debug)
        started = f"started {_WHERE[scheduler.mode]}, as process {os.getpid()}"
        scheduler.buffer.record_admin(
            "START", started, differences=scheduler.changed_at_start, reached=scheduler.reached_at_start
        )
        for problem in scheduler.problems:
            log.error("the files were not loaded: %s", problem)
        # A scheduler that serves one command fires no triggers, and so sends no heartbeat.
        fires_triggers = scheduler.mode is not Mode.ONE_SHOT
        scheduler.outbox.open(scheduler.reader, lambda: fires_triggers and not scheduler.error)
        if scheduler.taken_from:
            self._announce_the_takeover()
        await scheduler.catch_up(after_a_crash=scheduler.follows_a_crash)
        # Starting over from the store would drop what this start has loaded, and its hold.
        if scheduler.outage.is_under_way:
            scheduler.runners.close()
            raise StoreAway(f"the scheduler did not start, as it {scheduler.buffer.error}")
        async with self._listeners.serving(partial(routes.application, scheduler)):
            leading = None
            if scheduler.membership:
                leading = asyncio.create_task(Leader(scheduler, scheduler.membership).run())
            self.ready.set()
            on_ready()
            await scheduler.run()
            if leading:
                leading.cancel()
        scheduler.commit()
        scheduler.runners.close()
        # After a command's own scheduler there may be no other for hours. Any other has a successor waiting.
        is_last = not fires_triggers and scheduler.stopped_by != "HAND_OVER"
        await scheduler.outbox.close(is_last=is_last or bool(scheduler.state_lost))
        scheduler.commit()
        self.handed_over = scheduler.stopped_by == "HAND_OVER"

    def _announce_the_takeover(self) -> None:
        scheduler = self._scheduler
        told = (
            f"the scheduler in {scheduler.workspace.root} has taken over from that in {scheduler.taken_from}"
        )
        scheduler.buffer.record_admin("TAKEOVER", told)
        held = f" Everything is {hold.reason}." if (hold := scheduler.engine.holds.get(ALL)) else ""
        scheduler.outbox.post_to_everyone("TAKEOVER", "easytask runs on another machine", f"{told}.{held}")
