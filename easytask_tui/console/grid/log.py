"""The end of the scheduler's own log, shown while debug is on."""

import asyncio
import re
from contextlib import suppress

from rich.text import Text

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.drawing import Hanging, Pane
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.service.tail import BYTES_READ, safe_lines
from easytask_tui.service.threads import abandonable

_ENTRY = re.compile(r"\S+T(\d\d:\d\d:\d\d)\S* (\w+) +(.*)")


class SchedulerLog(Pane):
    def __init__(self, live: Live, look: Look) -> None:
        super().__init__(look, id="log", from_end=True)
        self._live = live

    def on_mount(self) -> None:
        self.run_worker(self._follow())

    async def _follow(self) -> None:
        reads, shown = self._live.reads, None
        while True:
            with suppress(WorkspaceError, OSError):  # the banner reports a scheduler that cannot be read
                end = await abandonable(lambda: reads.scheduler_log(-BYTES_READ)) if self.display else shown
                if end is not None and end != shown:
                    shown, lines = end, safe_lines(end.data, cut=end.start > 0)
                    self.show(Text("scheduler log", self._look.strong), [*map(self._entry, lines)])
            await asyncio.sleep(self._live.pause * 2)

    def _entry(self, line: Text) -> Text:
        if not (entry := _ENTRY.fullmatch(line.plain)):
            return line
        time, level, message = entry.groups()
        style = {"WARNING": self._look.warning, "ERROR": self._look.bad}.get(level, "")
        label = Text.assemble(
            (f"{time} ", self._look.muted), (f"{level.lower():<8}", style or self._look.muted)
        )
        return Hanging(label, Text(message, style))
