"""The `a` screen: the events, newest first, with the one at the cursor in full."""

import asyncio
from collections.abc import Awaitable
from contextlib import closing, suppress
from datetime import date

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.events import Mount

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.action import KeyAction
from easytask_tui.console.audit import lines
from easytask_tui.console.audit.window import NEWEST, OLDEST, REACH, EventWindow
from easytask_tui.console.drawing import Drawn, Pane
from easytask_tui.console.frame.full_screen import FullScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.table import Room
from easytask_tui.console.text import one_line, spread
from easytask_tui.store.records import EventRecord


class AuditScreen(FullScreen):
    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._reads = self._live.own_reads()  # its own: a long search must not stall the rows
        self.window = EventWindow(self._reads)
        self._list = Drawn(self._draw_list, id="events")
        self._in_full = Pane(self._look, id="event")
        self._shown: EventRecord | None = None
        self._cursor_y = 0  # how many events are on screen above the cursor

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self._in_full

    @on(Mount)
    async def _begin(self) -> None:
        await self._catch_up()  # before any key that was typed ahead
        self.run_worker(self._follow())

    async def _follow(self) -> None:
        with closing(self._reads):
            while True:
                await asyncio.sleep(self._live.pause)
                await self._catch_up()

    async def _catch_up(self) -> None:
        at_the_top = not self._top
        with suppress(WorkspaceError):  # the banner reports a store that cannot be read
            # On a read-only console no key acts on the event at the cursor, so it follows the newest.
            if await self.window.catch_up(follow=not self._app.can_send):
                if at_the_top:  # new events push the cursor down, as far as the last line
                    self._cursor_y = self.window.line
                self._show()

    def subject(self) -> Subject:
        event = self.window.current if self.window.is_read else None
        if event is None or (row := self._live.outline.row(event.target)) is None:
            return Subject()
        if event.run_id:
            return Subject([row], event.run_id)
        day = event.options.get("run_date")
        return Subject([row], run_date=date.fromisoformat(day) if day else None)

    # What is shown

    @property
    def _page(self) -> int:
        return min(max(self._list.size.height - 1, 1), REACH // 2)

    def show_time(self, *, new_minute: bool) -> None:
        if new_minute:
            self._list.redraw()

    def _show(self) -> None:
        event, look = self.window.current, self._look
        if event != self._shown:
            self._shown = event
            self._in_full.rewind()
            in_full = lines.in_full(event, self._live.clock, look) if event else []
            self._in_full.show(event and lines.title(event, look), in_full)
        self._list.redraw()
        self.show_bars()

    def draw_title(self, width: int) -> Text:
        window, look = self.window, self._look
        title = Text.assemble((" Events", look.strong))
        if window.is_read:
            title.append(f"   {window.total:,} in all, newest first", look.muted)
        return spread(title, Text("↑ newer ones above " if self._top else "", look.warning), width)

    @property
    def _top(self) -> int:
        window = self.window
        return max(min(window.line - min(self._cursor_y, self._page - 1), len(window.events) - self._page), 0)

    def _draw_list(self, width: int) -> list[Text]:
        window, look, top = self.window, self._look, self._top
        table = lines.TABLE.fit(Room(width), look)
        drawn = [
            table.line(lines.cells_of(event, table, self._live.clock, look), at_cursor=number == window.line)
            for number, event in enumerate(window.events[top : top + self._page], top)
        ]
        nothing = f"No event has “{one_line(window.query)}” in it." if window.query else "No events yet."
        nothing = nothing if window.is_read else "The events have not been read yet."
        return [table.heading(), *(drawn or [Text(), Text(f"  {nothing}", look.muted)])]

    @property
    def filter_text(self) -> str:
        return self.window.query

    def footer_actions(self) -> list[KeyAction]:
        actions = [each for each in super().footer_actions() if each.id != "debug"]
        if self.subject().rows:
            return actions
        return [each for each in actions if not each.sends and each.id != "show_in_grid"]

    def prompt_hint(self) -> str:
        count = len(self.window.events)
        return f"{count:,} found" if count < REACH else f"{REACH} or more"

    # Actions

    async def _go(self, moving: Awaitable[None], cursor_y: int) -> None:
        with suppress(WorkspaceError):
            await moving
        self._cursor_y = max(0, min(cursor_y, self._page - 1))
        self._show()

    async def _move(self, lines: int) -> None:
        await self._go(self.window.move(lines), self.window.line - self._top + lines)

    async def do_up(self) -> None:
        await self._move(-1)

    async def do_down(self) -> None:
        await self._move(1)

    async def do_page_up(self) -> None:
        await self._move(-self._page)

    async def do_page_down(self) -> None:
        await self._move(self._page)

    async def do_first(self) -> None:
        await self._go(self.window.jump(NEWEST), 0)

    async def do_last(self) -> None:
        await self._go(self.window.jump(OLDEST), self._page)

    def do_pane_up(self) -> None:
        self._in_full.slide(-1)

    def do_pane_down(self) -> None:
        self._in_full.slide(1)

    def filter_by(self, query: str) -> None:
        self.window.query = query
        self.show_bars()

    def do_filter(self) -> None:
        self.open_filter()

    async def do_show_in_grid(self) -> None:
        if self.prompt:
            self.prompt = None
            await self._catch_up()
            self.show_bars()
        elif rows := self.subject().rows:
            self._app.show_in_grid(rows[0].name)
        else:
            self._app.refuse("This event has no target in the grid.", lambda: not self.subject().rows)
