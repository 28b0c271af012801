"""All that the console uses of Textual beyond its public interface. It is why Textual's version has an upper limit.

To raise that limit, check that each of these three is still needed, and run `tests/console/test_launch.py`.
"""

import codecs
from collections.abc import Callable
from typing import TypeVar

from textual.app import App
from textual.drivers import linux_driver
from textual.screen import Screen

_Result = TypeVar("_Result")


class AppThatHidesLocals(App[_Result]):
    """Textual's report of a crash prints local variables, which may hold secrets. No setting turns that off."""

    def _fatal_error(self) -> None:
        from rich.traceback import Traceback

        self.panic(Traceback(width=None))


class ScreenThatRestsUnderDialogs(Screen[None]):
    """Under a dialog, Textual keeps all that it has drawn marked as dirty, and sends it again each second."""

    def _compositor_refresh(self) -> None:
        super()._compositor_refresh()
        if not self.is_active:
            self._repaint_required = False
            self._exchange_repaint_regions()


def ignore_bytes_that_are_not_utf8() -> None:
    """Textual's decoder of keys is strict, so one byte of another encoding would end the console."""

    def lenient(encoding: str) -> Callable[[], codecs.IncrementalDecoder]:
        return lambda: codecs.getincrementaldecoder(encoding)("ignore")

    linux_driver.getincrementaldecoder = lenient  # type: ignore[attr-defined, assignment]
