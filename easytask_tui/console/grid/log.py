"""The end of the scheduler's own log, shown while debug is on."""

import asyncio
import re

from rich.text import Text

from easytask_tui.console.drawing import Hanging, Pane
from easytask_tui.console.live import POLL, Live
from easytask_tui.console.look import Look
from easytask_tui.service.tail import Tail

_ENTRY = re.compile(r"\S+T(\d\d:\d\d:\d\d)\S* (\w+) +(.*)")


class SchedulerLog(Pane):
    def __init__(self, live: Live, look: Look) -> None:
        super().__init__(look, id="log", from_end=True)
        self._tail = Tail(live.workspace.scheduler_log)

    def on_mount(self) -> None:
        self.run_worker(self._follow())

    async def _follow(self) -> None:
        shown = None
        while True:
            if self.display and (lines := await asyncio.to_thread(self._tail.lines)) is not shown:
                shown = lines
                self.show(Text("scheduler log", self._look.strong), [*map(self._entry, lines)])
            await asyncio.sleep(POLL * 2)

    def _entry(self, line: Text) -> Text:
        if not (entry := _ENTRY.fullmatch(line.plain)):
            return line
        time, level, message = entry.groups()
        style = {"WARNING": self._look.warning, "ERROR": self._look.bad}.get(level, "")
        label = Text.assemble(
            (f"{time} ", self._look.muted), (f"{level.lower():<8}", style or self._look.muted)
        )
        return Hanging(label, Text(message, style))
