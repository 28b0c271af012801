"""Two faults of Textual that its public interface cannot mend.

Neither remedy calls or reads anything private. If a later Textual has other names, they do nothing, and
`tests/console/test_launch.py` shows whether the faults are still there.
"""

import codecs
from collections.abc import Callable

from textual.drivers import linux_driver
from textual.screen import Screen


class ScreenThatRestsUnderDialogs(Screen[None]):
    """Under a dialog, Textual keeps all that it has drawn marked as dirty, and sends it again each second."""

    def _compositor_refresh(self) -> None:
        super()._compositor_refresh()
        if not self.is_active:
            self._repaint_required = False


def ignore_bytes_that_are_not_utf8() -> None:
    """Textual's decoder of keys is strict, so one byte of another encoding would end the console."""

    def lenient(encoding: str) -> Callable[[], codecs.IncrementalDecoder]:
        return lambda: codecs.getincrementaldecoder(encoding)("ignore")

    linux_driver.getincrementaldecoder = lenient  # type: ignore[attr-defined, assignment]
