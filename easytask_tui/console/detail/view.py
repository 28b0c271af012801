"""The detail of the row at the cursor: three panes side by side, or one at a time when room is short."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.detail import sections
from easytask_tui.console.detail.facts import FactReader, RowFacts
from easytask_tui.console.detail.source import OUTPUT_ORDER
from easytask_tui.console.drawing import Drawn, Pane, rule, wrap
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.text import shortened
from easytask_tui.definitions.names import labelled
from easytask_tui.definitions.states import LIVE
from easytask_tui.engine.model.rows import Row
from easytask_tui.service.threads import abandonable

_WIDE = 150
_PAUSE = 0.05  # between reads, so that a held key spends its time on the grid
_QUIET_POLL = 2.0  # a command's background children can still write after it has ended


class DetailPanes(Vertical):
    def __init__(self, live: Live, look: Look, about: Callable[[], Subject], *, has_summary: bool) -> None:
        """`about` gives the row, and the run that keys act on."""
        super().__init__()
        self._about, self._has_summary = about, has_summary
        self._live, self._look = live, look
        self._fact_reader = FactReader(live.reads)
        self._summary = Drawn(self._draw_summary, id="summary")
        self._panes = [
            Pane(look, id="output", from_end=True),
            Pane(look, id="attempts"),
            Pane(look, id="definition"),
        ]
        self._chosen = 0
        self._subject = Subject()
        self._shown_task: Row | None = None  # in the run that the row shows
        self._facts_are_for: object = None
        self._moved = asyncio.Event()
        self.facts: RowFacts | None = None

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
        before = self._subject, self._shown_task
        self._subject = subject = self._about()
        self._shown_task = self._task_with_output(subject.rows[0]) if subject.rows else None
        if (subject, self._shown_task) != before or not subject.is_current:
            self._moved.set()
        if self.facts and self._facts_are_for != _identity(subject):
            self.facts = None  # output must never be shown under the name of another task or run
            for pane in self._panes:
                pane.rewind()
            self._show_facts()
        self._show_summary()

    def _task_with_output(self, row: Row) -> Row | None:
        outline = self._live.outline
        task = outline.first_member(row.name, OUTPUT_ORDER) if row.kind == "group" else row
        if task and outline.has_items(task.name):
            return outline.first_member(task.name, OUTPUT_ORDER) or task
        return task

    @property
    def is_reading(self) -> bool:
        return bool(self._subject.rows) and self.facts is None

    def next_pane(self) -> None:
        self._chosen = (self._chosen + 1) % len(self._panes)
        self._summary.redraw()
        self._show_facts()

    def slide(self, lines: int) -> None:
        self._panes[self._chosen].slide(lines)

    async def _follow(self) -> None:
        while True:
            shown_task = self.facts.shown_task if self.facts else self._shown_task
            is_live = shown_task is not None and shown_task.state in LIVE
            with suppress(TimeoutError):
                async with asyncio.timeout(self._live.pause if is_live else _QUIET_POLL):
                    await self._moved.wait()
            self._moved.clear()
            if (subject := self._subject).rows:
                with suppress(WorkspaceError):  # the banner reports a store that cannot be read
                    facts = await abandonable(partial(self._read, self.facts, subject, self._shown_task))
                    if facts != self.facts and _identity(subject) == _identity(self._subject):
                        self.facts, self._facts_are_for = facts, _identity(subject)
                        self._summary.redraw()
                        self._show_facts()
            await asyncio.sleep(_PAUSE)

    def _read(self, known: RowFacts | None, subject: Subject, shown_task: Row | None) -> RowFacts:
        if not subject.is_current:
            return self._fact_reader.facts_in_other_run(subject)
        if known is None or (known.row, known.shown_task) != (subject.rows[0], shown_task):
            return self._fact_reader.facts(subject.rows[0], shown_task)
        return self._fact_reader.renewed(known)

    def _show_summary(self) -> None:
        self._summary.styles.height = max(len(self._draw_summary(self.size.width)), 1 + self._has_summary)
        self._summary.redraw()

    def _draw_summary(self, width: int) -> list[Text]:
        look, row = self._look, next(iter(self._subject.rows), None)
        if row is None or not width:
            return [Text("─" * width, look.faint)]
        tabs = Text() if self.has_class("wide") else Text.assemble(" ", self._tabs(), (" ─", look.faint))
        which = Text()
        if run := self.facts and self.facts.other_run:
            which = Text(
                f"  run of {run.run_date} {self._live.clock.local(run.scheduled_at):%H:%M}", look.warning
            )
        name = shortened(labelled(row.name), max(width - tabs.cell_len - which.cell_len - 4, 8))
        heading = rule(Text.assemble((name, look.strong), which), width - tabs.cell_len, look) + tabs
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


def _identity(subject: Subject) -> object:
    """It stays the same while the cursor stays, also when the row moves on to its next run."""
    return subject.name, None if subject.is_current else (subject.run_id, subject.run_date)


class DetailKeys:
    """The actions of a screen that shows a `DetailPanes`."""

    _detail: DetailPanes

    def do_next_pane(self) -> None:
        self._detail.next_pane()

    def do_pane_up(self) -> None:
        self._detail.slide(-1)

    def do_pane_down(self) -> None:
        self._detail.slide(1)
