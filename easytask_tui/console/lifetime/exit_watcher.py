"""Notices what ends a console from outside: a signal, or a terminal that has closed."""

import os
import select
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from easytask_tui.console.lifetime.terminal import drop_output

_SIGNALS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT)
_TERMINAL = 0


class ExitWatcher:
    """It has a thread of its own, so a console that is busy or stuck delays nothing."""

    def __init__(self, end: Callable[[], None]) -> None:
        self._end = end
        self.terminated = False  # by SIGTERM or SIGINT, and not only by a hang-up

    @contextmanager
    def watching(self) -> Iterator[None]:
        reading, writing = os.pipe()
        os.set_blocking(writing, False)

        def handle(number: int, _: object) -> None:
            self.terminated |= number != signal.SIGHUP
            with suppress(BlockingIOError):
                os.write(writing, b"!")

        before = {number: signal.signal(number, handle) for number in _SIGNALS}
        watcher = threading.Thread(target=self._watch, args=[reading], name="endings", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)
            os.close(writing)
            watcher.join()
            os.close(reading)
            _drop_output_if_hung_up()

    def _watch(self, signals: int) -> None:
        poll = select.poll()
        poll.register(_TERMINAL, select.POLLHUP)
        poll.register(signals, select.POLLIN)
        if _TERMINAL in dict(poll.poll()) or os.read(signals, 1):
            _drop_output_if_hung_up()
            self._end()


def _drop_output_if_hung_up() -> None:
    poll = select.poll()
    poll.register(_TERMINAL, select.POLLHUP)
    if poll.poll(0):
        drop_output()
