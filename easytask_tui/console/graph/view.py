"""The window onto the picture. It keeps the cursor in sight, and sends only the lines that changed."""

from collections.abc import Callable
from itertools import zip_longest

from rich.text import Text
from textual import events
from textual.geometry import Offset, Region, Spacing, clamp
from textual.strip import Strip
from textual.widget import Widget

from easytask_tui.console.drawing import strip_of
from easytask_tui.console.frame.screen import WHEEL_LINES
from easytask_tui.console.graph.navigator import Navigator
from easytask_tui.console.graph.picture import Picture
from easytask_tui.console.look import Look


class GraphView(Widget):
    def __init__(
        self,
        navigator: Navigator,
        look: Look,
        failed_items: Callable[[str], int],
        on_change: Callable[[], None],
    ) -> None:
        """`on_change` is called after a click, a turn of the wheel or a resize."""
        super().__init__(id="graph")
        self.navigator, self._look, self._on_change = navigator, look, on_change
        self._failed_items = failed_items
        self.message = ""  # in place of a graph that has no nodes
        self._corner = Offset()  # the cell of the picture that is at the top left
        self._followed: tuple[Picture, str | None] | None = None
        self._strips: list[Strip] = []

    @property
    def _window(self) -> Region:
        return Region(*self._corner, *self.size)

    @property
    def hidden_sides(self) -> str:
        window, (width, height) = self._window, self.navigator.picture.layout.size
        beyond = (window.x > 0, window.y > 0, window.bottom < height, window.right < width)
        return " ".join(arrow for arrow, is_so in zip("←↑↓→", beyond, strict=True) if is_so)

    def redraw(self) -> None:
        if not self.size.area:
            return
        self._follow_cursor()
        self.navigator.picture.light(self.navigator.cursor)
        before, self._strips = self._strips, [self._strip(y) for y in range(self.size.height)]
        for y, (old, new) in enumerate(zip_longest(before, self._strips)):
            if old != new:
                self.refresh(Region(0, y, self.size.width, 1))

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else strip_of(self, Text())

    def _strip(self, y: int) -> Strip:
        if not self.navigator.dag.nodes:
            return strip_of(self, Text(f"  {self.message}" if y == 1 else "", self._look.muted))
        cells = self._window.column_range
        start, line = self.navigator.picture.line(
            self._corner.y + y, cells, self._look, self.navigator.state_of, self._failed_items
        )
        strip = Strip(line.render(self.app.console)).apply_style(self.rich_style)
        return strip.crop(cells.start - start, cells.stop - start)

    def _follow_cursor(self) -> None:
        """Only when it has moved, so that an update does not undo the wheel."""
        picture, cursor = self.navigator.picture, self.navigator.cursor
        followed, self._followed = self._followed, (picture, cursor)
        if cursor not in picture.layout.boxes or followed == self._followed:
            return
        box = picture.layout.boxes[cursor]
        if followed is None or followed[0] is not picture:
            self._corner = Offset(*map(int, box.center)) - Offset(self.size.width // 2, self.size.height // 2)
        # With room for its neighbours, if the window has that much.
        around = Spacing.unpack(
            (clamp((self.size.height - 3) // 2, 0, 4), clamp((self.size.width - box.width) // 2, 0, 30))
        )
        self._move(Region.get_scroll_to_visible(self._window, box.grow(around)))

    def _move(self, by: Offset) -> None:
        """A picture that fits is centred."""
        corner = (
            (extent - room) // 2 if extent <= room else clamp(start, -margin, extent - room + margin)
            for start, extent, room, margin in zip(
                self._corner + by, self.navigator.picture.layout.size, self.size, (1, 0), strict=True
            )
        )
        self._corner = Offset(*corner)

    def on_resize(self) -> None:
        self._followed = None
        self._on_change()

    def on_click(self, event: events.Click) -> None:
        self.navigator.go_to(
            self.navigator.picture.node_at(*(self._corner + event.offset)), keeping_the_picture=True
        )
        self._on_change()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(-WHEEL_LINES, event)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(WHEEL_LINES, event)

    def _wheel(self, lines: int, event: events.MouseEvent) -> None:
        event.stop()
        sideways = event.shift or event.ctrl or self.navigator.picture.layout.size.height <= self.size.height
        self._move(Offset(3 * lines, 0) if sideways else Offset(0, lines))
        self._on_change()
