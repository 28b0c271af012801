"""The `l` screen: the output of each attempt, whatever its size."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.events import Mount, Resize, Unmount

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.action import KeyAction
from easytask_tui.console.detail import source
from easytask_tui.console.drawing import Drawn, wrap
from easytask_tui.console.frame.full_screen import FullScreen
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.logs import lines
from easytask_tui.console.logs.finder import Finder
from easytask_tui.console.logs.pager import Pager, ScreenLine, as_typed
from easytask_tui.console.logs.selection import Selection
from easytask_tui.console.notices import Notice
from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.text import one_line, shortened, spread
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.rows import Row
from easytask_tui.service.tail import plain_text
from easytask_tui.service.threads import abandonable

_KEYS_CAN_WAIT = 0.3  # seconds, for a search
_MOST_COPIED = 64_000  # bytes; terminals silently drop a much longer OSC 52


class LogsScreen(FullScreen):
    CSS_PATH = "logs.tcss"

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self._selection = Selection(self._live.reads)
        self._finder = Finder()
        self._streams = Drawn(self._draw_streams, id="streams")
        self._page = Drawn(self._draw_page, id="page")
        self._finding: asyncio.Task[None] | None = None
        self._outdated = False
        self._fault = ""
        self._in_view: tuple[Pager | None, list[ScreenLine]] = None, []
        self._found: tuple[int, int] | None = None  # the place of the current match
        self._turning = asyncio.Lock()
        self._unfinished_turns = 0

    def compose_body(self) -> ComposeResult:
        yield self._streams
        yield self._page

    @on(Mount)
    async def _begin(self) -> None:
        self._outdated = True
        await self._turn(measures=True)  # before any key that was typed ahead
        self.run_worker(self._follow())

    @on(Unmount)
    def _end(self) -> None:
        self._finder.stop()

    @on(Resize)
    async def _fit(self) -> None:
        self.call_after_refresh(self._turn)

    async def _follow(self) -> None:
        while True:
            await asyncio.sleep(self._live.pause)
            await self._turn_in_order(None, measures=True)

    async def _turn(self, change: Callable[[], None] | None = None, *, measures: bool = False) -> None:
        """Keys that were typed ahead wait for a quick change of the page, but not for a slow connection."""
        self._unfinished_turns += 1
        turning = asyncio.create_task(self._turn_in_order(change, measures=measures))
        turning.add_done_callback(self._count_as_finished)
        self.run_worker(turning)
        await asyncio.wait([turning], timeout=_KEYS_CAN_WAIT)

    def _count_as_finished(self, _: object) -> None:
        self._unfinished_turns -= 1

    async def _turn_in_order(self, change: Callable[[], None] | None, *, measures: bool) -> None:
        """All reading is done here, in a thread. Drawing uses only the rows that this leaves."""
        selection = self._selection

        def read(pager: Pager | None) -> tuple[list[ScreenLine], tuple[int, int] | None]:
            return (pager.rows(), self._finder.place_in(pager)) if pager else ([], None)

        async with self._turning:
            try:
                if measures and self._outdated:
                    self._outdated = False
                    selection.take(await abandonable(partial(source.find, self._live.reads, self._wanted())))
                if change:
                    await abandonable(change)
                if measures:
                    await abandonable(selection.measure)
                rows, self._found = await abandonable(partial(read, pager := self._pager))
                self._in_view = pager, rows
                self._fault = ""
            except (WorkspaceError, OSError) as error:
                self._fault = (
                    f"This cannot be read: {error.strerror}."
                    if isinstance(error, OSError)
                    else one_line(str(error))
                )
                self._outdated = True  # what is in view stays
        self._show()

    def _wanted(self) -> Subject:
        """Once a task is shown it stays, and so does its run unless the newest is being followed."""
        opened, shown, row = self.opened_on, self._selection.source, self._row
        rows = [row] if row else []
        if shown and (opened.run_id or not row or not self._selection.follows_latest):
            return Subject(rows, run_id=shown.run.run_id)
        return Subject(rows, opened.run_id)

    @property
    def _row(self) -> Row | None:
        shown = self._selection.source
        name = shown.run.name if shown else self.opened_on.name
        return self._live.outline.row(name)

    def show_rows(self, rows: Sequence[Row] | None) -> None:
        job = self._row and self._row.job
        self._outdated |= rows is None or any(row.job == job for row in rows)

    def subject(self) -> Subject:
        row, shown = self._row, self._selection.source
        if row is None:
            return Subject()
        if shown is None:
            return Subject([row], self.opened_on.run_id)
        if self.opened_on.run_id or row.run_id not in (None, shown.run.run_id):
            return Subject([row], shown.run.run_id)
        return Subject([row._replace(run_id=shown.run.run_id)])  # between runs, its last one is shown

    def after_sending(self) -> None:
        """Goes to the latest output, to show the event's effect."""
        self._selection.catch_up()

    @property
    def is_reading(self) -> bool:
        return self._finder.search is not None or self._unfinished_turns > 0

    # What is shown

    @property
    def _pager(self) -> Pager | None:
        if (pager := self._selection.pager) and self._page.size:
            width = self._page.size.width - 1 - lines.margin_width(self._selection)
            pager.width, pager.height = max(width, 2), self._page.size.height
        return pager

    @property
    def _rows(self) -> list[ScreenLine]:
        """One attempt's output is never shown under the name of another, while that is being read."""
        pager, rows = self._in_view
        return rows if pager is self._selection.pager else []

    def _show(self) -> None:
        self._streams.redraw()
        self._page.redraw()
        self.show_bars()

    def draw_title(self, width: int) -> Text:
        look, selection, pager = self._look, self._selection, self._pager
        if selection.source is None:
            return Text(
                f" {shortened(labelled(self._row.name), width - 2) if self._row else 'Logs'}", look.strong
            )
        where = (
            lines.position(pager, self._rows, selection.attempt, look)
            if pager and selection.attempt
            else Text()
        )
        if self._fault and self._rows:
            where = Text("not live ", look.warning)
        news = Text(f"{self._finder.news}  " if self._finder.news else "", look.warning)
        return spread(lines.title(selection.source, look, width), Text.assemble(news, where), width)

    def _draw_streams(self, width: int) -> list[Text]:
        return [lines.streams(self._selection, self._live.clock, self._look, width)]

    def _draw_page(self, width: int) -> list[Text]:
        if rows := self._rows:
            found = self._found
            look, clock, query = self._look, self._live.clock, self._finder.query
            return [
                lines.margin(row, self._selection, clock, look) + lines.row(row, query, found, look)
                for row in rows
            ]
        words = "Loading…" if self._unfinished_turns else self._fault or lines.why_empty(self._selection)
        why_empty = Text(words, self._look.muted)
        return [Text(), *(Text.assemble("  ", line) for line in wrap(self, why_empty, width - 4))]

    @property
    def filter_text(self) -> str:
        return self._finder.query

    def footer_actions(self) -> list[KeyAction]:
        """Reading comes first here, so the other keys are the first to go."""
        selection, idle = self._selection, {"logs", "debug"}
        attempts = selection.source.attempts if selection.source else ()
        idle |= {"logs_search"} if self._finder.query else {"logs_next", "logs_previous"}
        idle |= {"logs_follow"} if selection.pager is None or selection.pager.is_following else set()
        idle |= {"logs_earlier"} if selection.attempt in (None, *attempts[:1]) else set()
        idle |= {"logs_later"} if selection.attempt in (None, *attempts[-1:]) else set()
        return [
            each
            if each.id.startswith(("logs", "rerun")) or each.footer < 2
            else replace(each, footer=each.footer + 2)
            for each in super().footer_actions()
            if each.id not in idle
        ]

    # Moving

    async def _move(self, move: Callable[[Pager], None]) -> None:
        if pager := self._pager:
            await self._turn(partial(move, pager))

    async def do_up(self) -> None:
        await self._move(lambda pager: pager.scroll(-1))

    async def do_down(self) -> None:
        await self._move(lambda pager: pager.scroll(1))

    async def do_page_up(self) -> None:
        await self._move(lambda pager: pager.scroll(-pager.height))

    async def do_page_down(self) -> None:
        await self._move(lambda pager: pager.scroll(pager.height))

    async def do_first(self) -> None:
        await self._move(Pager.rewind)

    async def do_last(self) -> None:
        await self._move(Pager.follow)

    async def do_logs_follow(self) -> None:
        await self._move(lambda pager: pager.stay() if pager.is_following else pager.follow())

    async def _choose(self, choose: Callable[[], None]) -> None:
        self._finder.stop()
        choose()
        await self._turn(measures=True)

    async def do_logs_stream(self) -> None:
        await self._choose(self._selection.switch_stream)

    async def do_logs_times(self) -> None:
        await self._choose(self._selection.switch_times)

    async def do_logs_earlier(self) -> None:
        await self._choose(lambda: self._selection.step(-1))

    async def do_logs_later(self) -> None:
        await self._choose(lambda: self._selection.step(1))

    # Searching

    def filter_by(self, query: str) -> None:
        self._finder.ask(query)
        self._found = None
        self._show()

    def do_logs_search(self) -> None:
        self.open_filter()

    async def do_logs_find(self) -> None:
        """From the end of a long output, the latest match is the one that is wanted."""
        was_typing, self.prompt = self.prompt is not None, None
        pager = self._pager
        at_the_end = pager and pager.is_following and any(row.place != (0, 0) for row in self._rows[:1])
        await self._find(backwards=was_typing and bool(at_the_end))

    async def do_logs_next(self) -> None:
        await self._find(backwards=False)

    async def do_logs_previous(self) -> None:
        await self._find(backwards=True)

    async def _find(self, *, backwards: bool) -> None:
        """Keys that were typed ahead wait for a quick search, but not for a long one."""
        if (pager := self._pager) and self._finder.query:
            self._finding = asyncio.create_task(self._search(pager, backwards=backwards))
            await asyncio.wait([self._finding], timeout=_KEYS_CAN_WAIT)
        self._show()

    async def _search(self, pager: Pager, *, backwards: bool) -> None:
        try:
            await self._finder.find(pager, self._rows, backwards=backwards)
        except WorkspaceError as error:
            self._finder.stop()
            self._app.refuse(str(error))
        await self._turn_in_order(None, measures=False)

    # Copying

    def do_logs_copy(self) -> None:
        self._copy(as_typed(self._rows))

    async def do_logs_copy_all(self) -> None:
        file = self._pager and self._pager.file
        try:
            end = await abandonable(partial(file.last_lines, _MOST_COPIED)) if file else b""
        except WorkspaceError as error:
            self._app.refuse(str(error))
            return
        self._copy(plain_text(end), "the last " if file and file.size > _MOST_COPIED else "")

    def _copy(self, text: str, which: str = "") -> None:
        if not text:
            self._app.refuse("There is nothing to copy.", lambda: not self._rows)
            return
        self.app.copy_to_clipboard(text)
        count = counted(text.count("\n") + 1, "line")
        self._app.tell(Notice(f"Sent {which}{count} to the terminal's clipboard."))
