"""The grid. It draws only the lines on screen, so nothing here grows with the number of rows."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from easytask_tui.console.drawing import changed_cells, strip_of, wrap
from easytask_tui.console.frame.screen import WHEEL_LINES
from easytask_tui.console.grid import cells
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.rows.order import SortOrder
from easytask_tui.console.rows.tree import is_heading
from easytask_tui.console.table import Room, SizedTable
from easytask_tui.console.text import one_line
from easytask_tui.engine.model.rows import Row


class Grid(ScrollView, can_focus=False):
    """Its first line is the heading, which stays put."""

    class Rearranged(Message):
        """By the mouse."""

    def __init__(self, live: Live, look: Look) -> None:
        super().__init__(id="grid")
        self._live, self._outline, self._look = live, live.outline, look
        self._arrangement: object = None  # the one that is drawn
        self._strips: dict[int, Strip] = {}  # what is drawn, by line on screen
        self._window: object = None  # the scroll and size that those are for

    @property
    def page(self) -> int:
        return max(self.size.height - 1, 1)

    @property
    def _width(self) -> int:
        return self.size.width - 1  # the scrollbar's, whether or not it shows

    @property
    def _table(self) -> SizedTable:
        return cells.TABLE.fit(Room(self._width, self._outline.widest_name), self._look)

    @property
    def _drawn(self) -> dict[int, Strip]:
        if self._window != (window := (self.scroll_offset.y, self.size)):
            self._window, self._strips = window, {}
        return self._strips

    def render_line(self, y: int) -> Strip:
        if y not in (drawn := self._drawn):
            drawn[y] = self._paint(y)
        return drawn[y]

    def _paint(self, y: int) -> Strip:
        outline, table, top = self._outline, self._table, self.scroll_offset.y
        if y == 0:
            first = outline.at(top)
            inside = first.job if first and first.is_member else None
            line = cells.heading(table, outline.order, inside, self._look)
        elif row := outline.at(top + y - 1):
            line = table.line(
                cells.cells_of(row, table, self._live, self._look),
                at_cursor=row.name == outline.focus,
                is_dimmed=self._live.is_outdated,
            )
        elif outline.query and not len(outline):
            lines = self._why_empty()
            line = lines[y - 1] if y <= len(lines) else Text()
        else:
            line = Text()
        return strip_of(self, line)

    def _why_empty(self) -> list[Text]:
        query, look = one_line(self._outline.query), self._look
        nothing = f"Nothing matches “{query}” just now." if ":" in query else f"No name has “{query}” in it."
        words = Text(self._outline.fault, look.warning) if self._outline.fault else Text(nothing, look.muted)
        lines = [Text.assemble("    ", line) for line in wrap(self, words, self._width - 4)]
        return [Text(), *lines] if len(lines) < self.page else lines

    def on_resize(self) -> None:
        self.show_cursor()

    def on_click(self, click: events.Click) -> None:
        outline, table = self._outline, self._table
        if click.widget is not self or click.button != 1:
            return
        if click.y == 0 and (column := table.column_at(click.x)) in cells.SORTS:
            order = cells.SORTS[column]
            outline.sort(SortOrder.FILE if order is outline.order else order)
        elif click.y and (row := outline.at(line := self.scroll_offset.y + click.y - 1)):
            outline.move_to(line)
            if cells.is_on_fold(row, click.x, table) or click.chain == 2:
                outline.fold(row.name, not outline.is_folded(row.name))
        self.post_message(self.Rearranged())

    def on_mouse_scroll_up(self, turn: events.MouseScrollUp) -> None:
        self._roll(turn, -WHEEL_LINES)

    def on_mouse_scroll_down(self, turn: events.MouseScrollDown) -> None:
        self._roll(turn, WHEEL_LINES)

    def _roll(self, turn: events.MouseEvent, lines: int) -> None:
        """The cursor moves too, so that no key acts on a row out of sight."""
        turn.stop()
        turn.prevent_default()
        self.scroll_relative(y=lines, animate=False, immediate=True)
        self._outline.move_to(self._outline.cursor_line + lines)
        self.post_message(self.Rearranged())

    def redraw(self) -> None:
        self._arrangement = self._outline.arrangement
        self.virtual_size = Size(0, len(self._outline) + 1)
        self.show_cursor()
        self._repaint(range(self.size.height))

    def redraw_where(self, changed: Callable[[Row], bool]) -> None:
        top = self.scroll_offset.y
        rows = ((y, self._outline.at(top + y - 1)) for y in range(1, self.page + 1))
        self._repaint(y for y, row in rows if row and changed(row))

    def _repaint(self, lines: Iterable[int]) -> None:
        """Only the cells that differ go to the terminal, which may be at the end of a slow link."""
        if not (drawn := self._drawn) or not self.screen.is_current:
            drawn.clear()
            self.refresh()
            return
        for y in filter(drawn.__contains__, lines):
            before, drawn[y] = drawn[y], self._paint(y)
            if changed := changed_cells(before, drawn[y]):
                self.refresh(Region(changed.start, y, len(changed), 1))

    def redraw_rows(self, names: Iterable[str | None]) -> None:
        if self._arrangement != self._outline.arrangement:
            self.redraw()
        else:
            wanted = set(names)
            self.redraw_where(lambda row: row.name in wanted or (is_heading(row) and row.job in wanted))

    def show_cursor(self) -> None:
        line, last_top = self._outline.cursor_line, max(len(self._outline) - self.page, 0)
        top = min(max(self.scroll_offset.y, line - self.page + 1), line, last_top)
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, force=True)
