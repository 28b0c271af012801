"""Surviving a terminal that goes away."""

import io
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from textual.drivers.linux_driver import LinuxDriver

_ENDINGS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT)


class _Unfailing(io.FileIO):
    def write(self, data: Any, /) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


class Driver(LinuxDriver):
    """Textual's writer thread dies of a closed terminal, and the app then waits for it for ever."""

    def start_application_mode(self) -> None:
        self._file = io.TextIOWrapper(
            io.BufferedWriter(_Unfailing(2, "w", closefd=False)), "utf-8", "replace"
        )
        super().start_application_mode()  # type: ignore[no-untyped-call]


@contextmanager
def ending_on_signals(end: Callable[[], object]) -> Iterator[None]:
    def handle(number: int, _: object) -> None:
        if number == signal.SIGHUP:
            _drop_output()
        end()

    before = {number: signal.signal(number, handle) for number in _ENDINGS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _drop_output() -> None:
    """Whatever is printed to a terminal that has hung up raises an error."""
    with open(os.devnull, "w") as nowhere:
        for descriptor in (1, 2):
            if not os.isatty(descriptor):
                os.dup2(nowhere.fileno(), descriptor)
