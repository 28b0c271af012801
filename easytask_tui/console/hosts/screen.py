"""The `W` screen: each host, worst first, with the tasks that it runs or keeps waiting."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.events import Mount

from easytask_tui.console.action import Action
from easytask_tui.console.drawing import Block, Drawn, Pane
from easytask_tui.console.frame.screen import FullScreen
from easytask_tui.console.hosts.lines import Painter
from easytask_tui.console.hosts.roster import Entry, Host, identity_of, read_hosts
from easytask_tui.console.operating.aims import Subject
from easytask_tui.console.text import one_line
from easytask_tui.definitions.workspace import WorkspaceError
from easytask_tui.engine.events import Verb
from easytask_tui.engine.why import Remedy

if TYPE_CHECKING:
    from easytask_tui.console.app import ConsoleApp

_READ_EVERY = 0.5


class HostsScreen(FullScreen):
    CSS_PATH = "hosts.tcss"

    def __init__(self, app: "ConsoleApp") -> None:
        super().__init__(app)
        self._painter = Painter(self._live, self._look)
        self._list = Drawn(self._draw_list, id="hosts")
        self._in_full = Pane(self._look, id="host")
        self._hosts: list[Host] = []
        self._lines: list[tuple[Host, Entry]] = []
        self._cursor = self._top = 0

    def compose_body(self) -> ComposeResult:
        yield self._list
        yield self._in_full

    @on(Mount)
    async def _begin(self) -> None:
        await self._read()  # before any key that was typed ahead
        self.run_worker(self._follow())

    async def _follow(self) -> None:
        while True:
            await asyncio.sleep(_READ_EVERY)
            await self._read()

    async def _read(self) -> None:
        with suppress(WorkspaceError):  # the banner tells of a store that cannot be read
            self._hosts = await asyncio.to_thread(read_hosts, self._live.reader, self._live.clock.now())
        # When its task ends, the cursor falls back to the host: never to a task that a key was not meant for.
        held = [identity_of(each) for each in self._lines[self._cursor][::-1]] if self._lines else []
        self._lines = [(host, entry) for host in self._hosts for entry in host.entries()]
        places = {identity_of(entry): place for place, (_, entry) in enumerate(self._lines)}
        self._go(next((places[each] for each in held if each in places), 0))

    @property
    def _current(self) -> Entry | None:
        return self._lines[self._cursor][1] if self._lines else None

    def subject(self) -> Subject:
        entry = self._current
        if entry is None or isinstance(entry, Host) or (row := self._live.outline.row(entry.name)) is None:
            return Subject()
        return Subject([row]) if row.run_id == entry.run_id else Subject([row], entry.run_date, entry.run_id)

    # What is shown

    @property
    def _page(self) -> int:
        return max(self._list.size.height - 1, 1)

    def _go(self, place: int) -> None:
        self._cursor = max(0, min(place, len(self._lines) - 1))
        if self._lines:
            host = self._lines[self._cursor][0]
            title = Text(one_line(", ".join(host.names)), self._look.strong)
            self._in_full.show(title, [Block(self._painter.in_full(host))])
        self._list.redraw()
        self.show_bars()

    def draw_title(self, width: int) -> Text:
        return self._painter.title(self._hosts)

    def _draw_list(self, width: int) -> list[Text]:
        page = self._page
        self._top = max(min(self._top, self._cursor, len(self._lines) - page), self._cursor - page + 1, 0)
        drawn = [
            self._painter.line(entry, width, at_cursor=place == self._cursor)
            for place, (_, entry) in enumerate(self._lines[self._top : self._top + page], self._top)
        ]
        nothing = [Text(), Text("  No scheduler has run here yet.", self._look.muted)]
        return [self._painter.heading(width), *(drawn or nothing)]

    def footer_actions(self) -> list[Action]:
        actions, entry = super().footer_actions(), self._current
        if self.subject().rows:
            first = ("terminate", "mark")
            return [
                replace(each, footer=2) if each.id in first else each
                for each in actions
                if each.id != "rerun"
            ]
        label = "release host" if isinstance(entry, Host) and entry.holds else "hold host"
        return [
            replace(each, footer=2, label=label) if each.id == "hold" else each
            for each in actions
            if each.id in ("start", "back", "hold", "palette", "help", "quit")
        ]

    # Actions

    async def action_perform(self, name: str) -> None:
        entry, operator = self._current, self._app.operator
        if name == "hold" and operator and self._app.can_send and isinstance(entry, Host):
            verb = Verb.RELEASE if entry.holds else Verb.HOLD
            await operator.take(Remedy(verb, None, "", {"host": next(iter(entry.holds or entry.names))}))
        else:
            await super().action_perform(name)

    def do_up(self) -> None:
        self._go(self._cursor - 1)

    def do_down(self) -> None:
        self._go(self._cursor + 1)

    def do_page_up(self) -> None:
        self._go(self._cursor - self._page)

    def do_page_down(self) -> None:
        self._go(self._cursor + self._page)

    def do_first(self) -> None:
        self._go(0)

    def do_last(self) -> None:
        self._go(len(self._lines))

    def do_show_in_grid(self) -> None:
        if rows := self.subject().rows:
            self._app.show_in_grid(rows[0].name)
