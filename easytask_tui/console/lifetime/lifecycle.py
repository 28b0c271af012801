"""A console's own scheduler: starting it, and handing over before the console quits or is suspended."""

import asyncio
from collections.abc import Callable, Sequence
from enum import Enum
from functools import partial
from typing import Protocol

from rich.text import Text

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.base_app import BaseApp
from easytask_tui.console.dialogs.dialog import Choice, Dialog
from easytask_tui.console.lifetime.embedding import Embedding
from easytask_tui.console.lifetime.terminal import Driver, stop_job
from easytask_tui.console.notices import Notice


class ExitChoice(Enum):
    HANDED_OVER = "The scheduler goes on in the background. `easytask` attaches; `easytask stop` stops it."
    STOPPED = "The scheduler has stopped. Jobs that were running go on."


class LifecycleApp(BaseApp, Protocol):
    @property
    def is_running(self) -> bool: ...

    def explain(self, title: str, message: str) -> None: ...

    def exit(self, result: ExitChoice | None = None) -> None: ...


class SchedulerLifecycle:
    def __init__(self, app: LifecycleApp, embedding: Embedding | None) -> None:
        self._app, self._embedding = app, embedding
        self._changing = False  # a scheduler is being started, or handed over to

    def run(self) -> None:
        """If it fails, its log has the cause, and the banner says that it has gone."""
        if self._embedding and self._embedding.is_open:
            work = partial(self._schedule, self._embedding, asyncio.get_running_loop())
            self._app.run_worker(work, "scheduler", thread=True, exit_on_error=False)

    def _schedule(self, embedding: Embedding, loop: asyncio.AbstractEventLoop) -> None:
        embedding.run()
        try:
            embedding.check_ending()
        except WorkspaceError:  # the state that the console shows is gone; `open_console` says so
            loop.call_soon_threadsafe(self._app.exit)

    def start(self) -> None:
        if self._embedding and not self._changing:
            self._changing = True
            self._app.run_worker(self._start(self._embedding))

    async def _start(self, embedding: Embedding) -> None:
        try:
            await asyncio.to_thread(embedding.open)
        except WorkspaceError as error:
            self._app.explain("The scheduler cannot start", str(error))
        else:
            self.run()
            await self._app.live.read_presence()
        finally:
            self._changing = False

    async def quit(self) -> None:
        app = self._app
        if self._changing or app.screen.id == "quit":
            return
        if not (self._embedding and self._embedding.has_work):
            app.exit()
            return
        choices = [
            Choice("enter", "enter", "keep scheduling in the background", self._keep_scheduling),
            Choice("s", "s", "stop", self._stop_scheduling),
            Choice("escape", "esc", "stay"),
        ]
        body = Text(
            "The scheduler runs in this console. If it stops, no trigger fires and nothing new starts. "
            "Jobs that are running go on either way."
        )
        await app.push_screen(Dialog(app.look, "Quit, and keep scheduling?", body, choices, id="quit"))

    async def _stop_scheduling(self) -> None:
        self._app.exit(ExitChoice.STOPPED)

    async def _keep_scheduling(self) -> None:
        self._app.run_worker(self._hand_over_and_quit())

    async def _hand_over_and_quit(self) -> None:
        if await self._hand_over():
            self._app.exit(ExitChoice.HANDED_OVER)

    async def suspend(self, driver: Driver, stop: Callable[[], None]) -> None:
        if self._changing or not await self._hand_over():
            return
        driver.suspend_application_mode()
        self._stop_between_reads(stop)
        await driver.resume_in_foreground()

    def _stop_between_reads(self, stop: Callable[[], None]) -> None:
        with self._app.live.between_reads():
            stop()
        self._app.live.mark_unconfirmed()  # what it knew may be hours old

    async def lend_terminal(self, driver: Driver, command: Sequence[str]) -> int:
        """Scheduling goes on here meanwhile. If the program is suspended, so is the console."""
        from easytask_tui.console.lifetime.lending import lend_terminal

        async def suspend_too() -> None:
            if not self._changing and await self._hand_over():
                self._stop_between_reads(stop_job)

        driver.suspend_application_mode()
        try:
            return await lend_terminal(command, suspend_too)
        finally:
            if self._app.is_running:
                await driver.resume_in_foreground()

    async def _hand_over(self) -> bool:
        """Whether scheduling will go on without this process."""
        if not self._embedding or not self._embedding.is_open or self._embedding.throwaway:
            return True
        self._changing = True
        self._app.tell(Notice("Handing over to a background scheduler…", holds=lambda: self._changing))
        try:
            await asyncio.to_thread(self._embedding.hand_over)
        except WorkspaceError as error:
            self._app.explain("No background scheduler could start", str(error))
            return False
        finally:
            self._changing = False
        return True
