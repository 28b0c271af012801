"""The base of a screen that lists what it reads from the store in a thread, with a cursor on one line."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Generic, TypeVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.drawing import Drawn, wrap
from easytask_tui.console.frame.full_screen import FullScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.table import Cell, Room, SizedTable, TableLayout
from easytask_tui.console.text import one_line, spread
from easytask_tui.service.threads import abandonable
from easytask_tui.service.transport import NoAnswer, NoScheduler

_Found = TypeVar("_Found")


class ListScreen(FullScreen, Generic[_Found]):
    """Only the lines on screen are drawn, so nothing here grows with their number."""

    table: TableLayout
    keys_can_wait = 2.0  # the most seconds that a read may hold up the keys
    pause_factor = 5  # the pause between reads, as a multiple of their time; it leaves time for keys
    least_below = 3  # lines kept for `draw_below`

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self.reads = self._live.own_reads()  # its own, so that the rows are not held up
        self.outdated = asyncio.Event()
        self.superseded = threading.Event()  # set when the running read is no longer wanted
        self.top = self._cursor = 0
        self.widest_name = 0  # for the widths of the columns
        self.sheet = Drawn(self._draw_sheet, id="sheet")
        self.sheet.styles.height = "1fr"
        self._reading = asyncio.Lock()
        self._is_waiting = True
        self._last_read_took = 0.0
        self._error = ""
        self._first_line = 0
        self.page = 1

    # What a screen fills in

    def prepare_read(self) -> Callable[[], _Found]:
        """Returns the function that a thread will call. That must change nothing in the screen."""
        raise NotImplementedError

    def use_result(self, found: _Found) -> None:
        raise NotImplementedError

    @property
    def count(self) -> int:
        raise NotImplementedError

    def why_empty(self) -> str:
        raise NotImplementedError

    def draw_above(self, table: SizedTable) -> list[Text]:
        return [table.heading()]

    def cells_of(self, index: int, table: SizedTable) -> Sequence[Cell]:
        raise NotImplementedError

    @property
    def is_dimmed(self) -> bool:
        return False

    def draw_below(self, width: int, room: int) -> Sequence[Text]:
        raise NotImplementedError

    # Reading

    def compose_body(self) -> ComposeResult:
        yield self.sheet

    @on(events.Mount)
    async def _begin(self) -> None:
        await self.read_now()  # before any key that was typed ahead
        self.run_worker(self._follow())

    @on(events.Unmount)
    def _end(self) -> None:
        self.superseded.set()

    @on(events.ScreenResume)
    def _resume(self) -> None:
        self.show()

    @property
    def is_reading(self) -> bool:
        return self._is_waiting

    async def read_now(self) -> None:
        """Reads at once, because something else is now wanted. Any running read is dropped."""
        self.superseded.set()
        self.superseded, self._is_waiting = threading.Event(), True
        reading = asyncio.create_task(self.read())
        self.run_worker(reading)
        await asyncio.wait([reading], timeout=self.keys_can_wait)
        self.show()

    async def _follow(self) -> None:
        while True:
            await asyncio.sleep(self._live.pause + self.pause_factor * self._last_read_took)
            await self.outdated.wait()
            if self._app.front is self and not self._is_waiting:
                await self.read()

    async def read(self) -> None:
        async with self._reading:
            self.outdated.clear()
            superseded, prepared, began = self.superseded, self.prepare_read(), time.monotonic()

            def read_and_close() -> _Found:
                with closing(self.reads):  # each read opens it anew, as the store may have been replaced
                    return prepared()

            try:
                found = await abandonable(read_and_close)
                if superseded.is_set():
                    return
                self._error = ""
                self.use_result(found)
            except WorkspaceError as error:
                if superseded.is_set():
                    return
                # The banner tells of a lost connection. What was read stays, unless something else is wanted.
                is_cut_off = isinstance(error, NoScheduler | NoAnswer)
                has_lines_to_keep = not (self._is_waiting or self._error)
                self._error = "" if is_cut_off and has_lines_to_keep else one_line(str(error))
                self.outdated.set()
            self._is_waiting, self._last_read_took = superseded.is_set(), time.monotonic() - began
            self.show()

    # Drawing

    def show(self) -> None:
        self.sheet.redraw()
        self.show_bars()

    def wrapped(self, words: Text, width: int) -> list[Text]:
        return [Text.assemble(" ", line) for line in wrap(self, words, width - 2)]

    def sized_table(self, width: int) -> SizedTable:
        return self.table.fit(Room(width, self.widest_name), self._look)

    def _draw_sheet(self, width: int) -> list[Text]:
        look, height = self._look, self.sheet.size.height
        if self._error or not self.count:
            words = self._error or ("Loading…" if self._is_waiting else self.why_empty())
            return [Text(), *self.wrapped(Text(words, look.muted), width)]
        table = self.sized_table(width)
        above = self.draw_above(table)[-max(height - 2, 1) :]
        self._first_line, self.page = len(above), max(height - len(above) - self.least_below, 1)
        cursor = self.cursor
        self.top = max(min(max(self.top, cursor - self.page + 1), cursor, self.count - self.page), 0)
        lines = [
            table.line(self.cells_of(index, table), at_cursor=index == cursor, is_dimmed=self.is_dimmed)
            for index in range(self.top, self.count)[: self.page]
        ]
        for line, hidden, sign in ((0, self.top, "↑"), (-1, self.top + self.page < self.count, "↓")):
            if hidden:
                lines[line] = spread(lines[line][: width - 1], Text(sign, look.accent), width)
        return [*above, *lines, *self.draw_below(width, max(height - len(above) - len(lines), 0))]

    # The cursor

    @property
    def cursor(self) -> int:
        return max(min(self._cursor, self.count - 1), 0)

    def put_cursor(self, index: int) -> None:
        self._cursor = index

    async def move_to(self, index: int) -> None:
        self.put_cursor(max(min(index, self.count - 1), 0))
        self.show()

    async def click_at(self, index: int, x: int) -> None:
        await self.move_to(index)

    @on(events.Click, "#sheet")
    async def _click(self, click: events.Click) -> None:
        if click.button == 1 and 0 <= (line := click.y - self._first_line) < min(self.page, self.count):
            await self.click_at(self.top + line, click.x)

    async def do_up(self) -> None:
        await self.move_to(self.cursor - 1)

    async def do_down(self) -> None:
        await self.move_to(self.cursor + 1)

    async def do_page_up(self) -> None:
        await self.move_to(self.cursor - self.page)

    async def do_page_down(self) -> None:
        await self.move_to(self.cursor + self.page)

    async def do_first(self) -> None:
        await self.move_to(0)

    async def do_last(self) -> None:
        await self.move_to(self.count - 1)
