"""The detail of the row at the cursor: three panes side by side, or one at a time when room is short."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.detail import sections
from easytask_tui.console.detail.facts import NEEDS_A_LOOK_FIRST, FactReader, Facts
from easytask_tui.console.drawing import Drawn, Pane, rule, wrap
from easytask_tui.console.live import POLL, Live
from easytask_tui.console.look import Look
from easytask_tui.console.text import shortened
from easytask_tui.definitions.states import LIVE
from easytask_tui.engine.model.rows import Row

_WIDE = 150
_PAUSE = 0.05  # between reads, so that a held key spends its time on the grid
_QUIET_POLL = 2.0  # a command's background children can still write after it has ended


class Detail(Vertical):
    def __init__(self, live: Live, look: Look, about: Callable[[], Row | None] | None = None) -> None:
        """With `about`, it is of that row and not the grid's, and leaves the summary to its screen."""
        super().__init__()
        self._about, self._has_summary = about or (lambda: live.outline.current), about is None
        self._live, self._look = live, look
        self._fact_reader = FactReader(live.workspace, live.reader)
        self._summary = Drawn(self._draw_summary, id="summary")
        self._panes = [
            Pane(look, id="output", from_end=True),
            Pane(look, id="attempts"),
            Pane(look, id="definition"),
        ]
        self._chosen = 0
        self._subject: tuple[Row, Row | None] | None = None
        self._moved = asyncio.Event()
        self.facts: Facts | None = None

    def compose(self) -> ComposeResult:
        yield self._summary
        yield Horizontal(*self._panes, id="panes")

    def on_mount(self) -> None:
        self.run_worker(self._follow())

    def on_resize(self) -> None:
        self.set_class(self.size.width >= _WIDE, "wide")
        self._show_summary()
        self._show_facts()

    def show(self) -> None:
        """To be called when the cursor or its row may have changed."""
        outline = self._live.outline
        row, subject = self._about(), None
        if row:
            shown_task = outline.first_member(row.name, NEEDS_A_LOOK_FIRST) if row.kind == "group" else row
            if shown_task and outline.has_items(shown_task.name):
                shown_task = outline.first_member(shown_task.name, NEEDS_A_LOOK_FIRST) or shown_task
            subject = row, shown_task
        self._show_summary()
        if subject != self._subject:
            self._subject = subject
            self._moved.set()
        if self.facts and not self._is_wanted(self.facts):
            self.facts = None  # one task's output must never stand under another's name
            for pane in self._panes:
                pane.rewind()
            self._show_facts()

    def _is_wanted(self, facts: Facts) -> bool:
        return self._subject is not None and facts.row.name == self._subject[0].name

    @property
    def is_reading(self) -> bool:
        return self._subject is not None and self.facts is None

    def next_pane(self) -> None:
        self._chosen = (self._chosen + 1) % len(self._panes)
        self._summary.redraw()
        self._show_facts()

    def slide(self, lines: int) -> None:
        self._panes[self._chosen].slide(lines)

    async def _follow(self) -> None:
        while True:
            shown_task = self._subject[1] if self._subject else None
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL if shown_task and shown_task.state in LIVE else _QUIET_POLL):
                    await self._moved.wait()
            self._moved.clear()
            if subject := self._subject:
                with suppress(WorkspaceError):  # the banner tells of a store that cannot be read
                    facts = await asyncio.to_thread(self._read, self.facts, *subject)
                    if facts != self.facts and self._is_wanted(facts):
                        self.facts = facts
                        self._show_facts()
            await asyncio.sleep(_PAUSE)

    def _read(self, known: Facts | None, row: Row, shown_task: Row | None) -> Facts:
        if known is None or (known.row, known.shown_task) != (row, shown_task):
            return self._fact_reader.facts(row, shown_task)
        return self._fact_reader.renewed(known)

    def _show_summary(self) -> None:
        self._summary.styles.height = max(len(self._draw_summary(self.size.width)), 1 + self._has_summary)
        self._summary.redraw()

    def _draw_summary(self, width: int) -> list[Text]:
        look, row = self._look, self._about()
        if row is None or not width:
            return [Text("─" * width, look.faint)]
        tabs = Text() if self.has_class("wide") else Text.assemble(" ", self._tabs(), (" ─", look.faint))
        name = shortened(row.name, max(width - tabs.cell_len - 4, 8))
        heading = rule(Text(name, look.strong), width - tabs.cell_len, look) + tabs
        lines = wrap(self, sections.summary(row, self._live, look), width - 2) if self._has_summary else []
        return [heading, *(Text.assemble(" ", line) for line in lines[:3])]

    def _tabs(self) -> Text:
        return self._look.joined(map(self._tab, self._panes))

    def _tab(self, pane: Pane) -> Text:
        chosen = pane is self._panes[self._chosen]
        return Text(str(pane.id), f"bold underline {self._look.accent}" if chosen else self._look.muted)

    def _show_facts(self) -> None:
        facts, look, wide = self.facts, self._look, self.has_class("wide")
        for number, pane in enumerate(self._panes):
            pane.display = wide or number == self._chosen
            lines = []
            if facts and pane.display:
                match pane.id:
                    case "output":
                        lines = sections.output(facts, look)
                    case "attempts":
                        lines = sections.attempts(facts, self._live.clock, look)
                    case _:
                        lines = sections.definition(facts, look)
            pane.show(self._tab(pane) if wide else None, lines)


class DetailKeys:
    """The actions of a screen that shows a `Detail`."""

    _detail: Detail

    def do_next_pane(self) -> None:
        self._detail.next_pane()

    def do_pane_up(self) -> None:
        self._detail.slide(-1)

    def do_pane_down(self) -> None:
        self._detail.slide(1)
