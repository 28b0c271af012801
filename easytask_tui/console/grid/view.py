"""The grid. It draws only the lines on screen, so nothing here grows with the number of rows."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from easytask_tui.console.drawing import strip_of
from easytask_tui.console.grid.cells import Painter, columns_for
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.text import one_line
from easytask_tui.engine.changes import Row


class Grid(ScrollView, can_focus=False):
    """Its first line is the heading, which stays put."""

    def __init__(self, live: Live, look: Look) -> None:
        super().__init__(id="grid")
        self._outline, self._look = live.outline, look
        self._painter = Painter(live, look)

    @property
    def page(self) -> int:
        return max(self.size.height - 1, 1)

    def render_line(self, y: int) -> Strip:
        outline, top = self._outline, self.scroll_offset.y
        width = self.size.width - 1  # the scrollbar's, whether or not it shows
        columns = columns_for(width, outline.widest_name)
        if y == 0:
            first = outline.at(top)
            line = self._painter.heading(columns, first.job if first and first.is_member else None)
        elif row := outline.at(top + y - 1):
            line = self._painter.line(row, columns, width)
        elif y == 2 and outline.query and not len(outline):
            line = Text(f"    No name has “{one_line(outline.query)}” in it.", self._look.muted)
        else:
            line = Text()
        return strip_of(self, line)

    def on_resize(self) -> None:
        self.show_cursor()

    def redraw(self) -> None:
        self.virtual_size = Size(0, len(self._outline) + 1)
        self.show_cursor()
        self.refresh()

    def redraw_where(self, changed: Callable[[Row], bool]) -> None:
        for line in range(self.scroll_offset.y, self.scroll_offset.y + self.page):
            if (row := self._outline.at(line)) and changed(row):
                self.refresh_line(line + 1)

    def redraw_rows(self, names: Iterable[str | None]) -> None:
        wanted = set(names)
        self.redraw_where(lambda row: row.name in wanted)

    def show_cursor(self) -> None:
        line, last_top = self._outline.cursor_line, max(len(self._outline) - self.page, 0)
        top = min(max(self.scroll_offset.y, line - self.page + 1), line, last_top)
        if top != self.scroll_offset.y:
            self.scroll_to(y=top, animate=False, force=True)
