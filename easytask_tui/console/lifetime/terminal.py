"""A terminal that may stop reading, go away, or be taken back by the shell."""

import asyncio
import os
import signal
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from easytask_tui.console.textual_internals import ignore_bytes_that_are_not_utf8

_MOST_BEHIND = 128 << 10  # bytes
_LAST_OUTPUT_WAIT = 3.0  # seconds for a terminal to read the codes that restore it
_FOREGROUND_POLL = 0.1
# Textual asks the terminal for every move of the pointer. Buttons, drags and the wheel are enough.
_MODES_INSTEAD = {
    "\x1b[?1003h": "\x1b[?1002h",
    "\x1b[?1003l": "\x1b[?1002l\x1b[?1016l",  # it never turns off positions in pixels
    "\x1b[?1015h": "",
}


class SuspendAsked(Message):
    """SIGTSTP has come."""


class HasTerminal:
    """For an app that needs its driver."""

    terminal_driver: "Driver | None" = None  # None under test


class _TerminalWriter:
    """Writes on a thread of its own, so that nothing else ever waits for the terminal."""

    def __init__(self, on_drained: Callable[[], None]) -> None:
        self.backlog = 0
        self._on_drained = on_drained
        self._chunks: deque[bytes] = deque()
        self._changed = threading.Condition()
        threading.Thread(target=self._write_out, name="terminal", daemon=True).start()

    def write(self, text: str) -> None:
        with self._changed:
            self._chunks.append(chunk := text.encode(errors="replace"))
            self.backlog += len(chunk)
            self._changed.notify_all()

    def drain(self, patience: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self.backlog, patience)

    def _write_out(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._chunks)
                data = b"".join(self._chunks)
                self._chunks.clear()
            rest = memoryview(data)
            with suppress(OSError):  # it has hung up, which ends the console
                while rest:
                    rest = rest[os.write(1, rest) :]
            with self._changed:
                self.backlog -= len(data)
                self._changed.notify_all()
            if not self.backlog:
                self._on_drained()


class Driver(LinuxDriver):
    """Textual's own blocks the app behind a stalled terminal, and suspends it with no warning.

    This one skips frames while the terminal is behind, and draws afresh when it has caught up.
    """

    def __init__(self, app: App[Any], **options: Any) -> None:
        self._output = _TerminalWriter(self._catch_up)
        self._has_terminal = False  # it is in application mode
        self._switching = False  # what is being written changes modes, and must not be skipped
        self._skipping = False
        self._console, self._event_loop = app, asyncio.get_running_loop()
        super().__init__(app, **options)
        signal.signal(signal.SIGTSTP, self._ask_to_suspend)  # these two replace Textual's handlers
        signal.signal(signal.SIGCONT, self._after_a_stop)
        if isinstance(app, HasTerminal):
            app.terminal_driver = self

    def write(self, data: str) -> None:
        data = _MODES_INSTEAD.get(data, data)
        if self._switching:
            self._output.write(data)
        elif self._has_terminal:
            self._skipping = self._skipping or self._output.backlog > _MOST_BEHIND
            if not self._skipping:
                self._output.write(data)
            elif not self._output.backlog:
                self._catch_up()

    def _catch_up(self) -> None:
        if self._skipping:
            with suppress(RuntimeError):  # the loop has closed
                self._event_loop.call_soon_threadsafe(self._repaint)

    def _repaint(self) -> None:
        self._skipping = False
        if self._has_terminal:
            self._console.refresh(layout=True)

    def start_application_mode(self) -> None:
        self._has_terminal = self._switching = True
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self._switching = False

    def stop_application_mode(self) -> None:
        if self._has_terminal:
            self._switching = True
            super().stop_application_mode()
            super().close()
            self._has_terminal = self._switching = False

    def disable_input(self) -> None:
        if self._has_terminal:  # touching it from the background would stop the process
            super().disable_input()

    def close(self) -> None:
        if not self._output.drain(_LAST_OUTPUT_WAIT) and not self._console.is_running:
            drop_output()

    def run_input_thread(self) -> None:
        ignore_bytes_that_are_not_utf8()
        with suppress(OSError):  # it has hung up
            super().run_input_thread()

    async def resume_in_foreground(self) -> None:
        """After `bg`, it draws and reads nothing until `fg`."""
        await until_in_foreground()
        if not self._has_terminal:
            self.resume_application_mode()
            self._repaint()

    def _ask_to_suspend(self, *_: object) -> None:
        if self._has_terminal:
            self._event_loop.call_soon_threadsafe(self._console.post_message, SuspendAsked())

    def _after_a_stop(self, *_: object) -> None:
        if self._has_terminal:
            self._event_loop.call_soon_threadsafe(self._take_back)

    def _take_back(self) -> None:
        """After a SIGSTOP, which gives no warning, the shell has had the terminal."""
        if self._has_terminal:
            self.stop_application_mode()
            self.start_application_mode()
            self._repaint()


def stop_job() -> None:
    """As Ctrl-Z does to any program: the whole job stops, unless there is no shell to continue it."""
    handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    os.killpg(0, signal.SIGTSTP)
    signal.signal(signal.SIGTSTP, handler)


def stop_process() -> None:
    signal.raise_signal(signal.SIGSTOP)


async def until_in_foreground() -> None:
    while _is_in_background():
        await asyncio.sleep(_FOREGROUND_POLL)


def _is_in_background() -> bool:
    with suppress(OSError):  # it is not this process's controlling terminal
        return os.tcgetpgrp(0) != os.getpgrp()
    return False


def drop_output() -> None:
    """Printing to a terminal that has hung up raises an error, and to a stalled one never returns."""
    with open(os.devnull, "w") as nowhere:
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)
