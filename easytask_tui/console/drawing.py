"""Widgets that draw lines of Rich text, and send the terminal only the lines that changed."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile, zip_longest

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from easytask_tui.console.look import Look
from easytask_tui.console.shown import Shown, worst_first
from easytask_tui.console.text import fitted, one_line, spread


def strip_of(widget: Widget, line: Text) -> Strip:
    segments = fitted(line, widget.size.width).render(widget.app.console)
    return Strip(segments).apply_style(widget.rich_style)


def changed_cells(before: Strip, after: Strip) -> range:
    """From the first segment that differs to the last, in lines of one width."""

    def alike(pairs: Iterable[tuple[Segment, Segment]]) -> int:
        return sum(old.cell_length for old, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    from_end = alike(zip(reversed(before), reversed(after), strict=False))
    return range(alike(zip(before, after, strict=False)), after.cell_length - from_end)


def rule(title: Text, width: int, look: Look) -> Text:
    return Text.assemble(("─ ", look.faint), title, (f" {'─' * (width - title.cell_len - 3)}", look.faint))


def state_counts(counts: Counter[Shown], look: Look) -> list[Text]:
    """`2 failed`, `5 success` and so on."""
    return [Text(f"{count:,} {state.name.lower()}", look.ink(state)) for state, count in worst_first(counts)]


class Drawn(Widget):
    def __init__(self, draw: Callable[[int], Sequence[Text]], *, id: str) -> None:
        """`draw` is given the width."""
        super().__init__(id=id)
        self._draw = draw
        self._lines: Sequence[Text] = ()

    def redraw(self) -> None:
        lines = self._draw(self.size.width) if self.size.width else ()
        # Rich compares texts by their spans, so each line's own style is made one.
        before, self._lines = self._lines, [Text.assemble(line) for line in lines]
        for y, (old, new) in enumerate(zip_longest(before, self._lines)):
            if old != new:
                self.refresh(Region(0, y, self.size.width, 1))

    def on_resize(self) -> None:
        self.redraw()

    def render_line(self, y: int) -> Strip:
        return strip_of(self, self._lines[y] if y < len(self._lines) else Text())


class Pane(Drawn):
    """Lines that wrap and scroll, under a rule if it has a title."""

    def __init__(self, look: Look, *, id: str, from_end: bool = False) -> None:
        super().__init__(self._lay_out, id=id)
        self._look, self._from_end = look, from_end
        self._title: Text | None = None
        self._content: Sequence[Text] = ()
        self._skipped = 0

    def show(self, title: Text | None, lines: Sequence[Text]) -> None:
        self._title, self._content = title, lines
        self.redraw()

    def rewind(self) -> None:
        self._skipped = 0

    def slide(self, lines: int) -> None:
        skipped = self._skipped + (-lines if self._from_end else lines)
        self._skipped = max(0, min(skipped, len(self._content) - 1))
        self.redraw()

    def _lay_out(self, width: int) -> list[Text]:
        room = max(self.size.height - (self._title is not None), 0)
        wrapped = list(islice(self._wrapped(width - 2), room + 1))
        body = wrapped[:room][::-1] if self._from_end else wrapped[:room]
        has_more_below = self._skipped > 0 if self._from_end else len(wrapped) > room
        if body and has_more_below:
            body[-1] = spread(body[-1], Text("↓", self._look.accent), width)
        if self._title is None:
            return body
        return [rule(self._title, width, self._look), *body]

    def _wrapped(self, width: int) -> Iterable[Text]:
        """Starts at the end that is shown. It is lazy, because most lines are never seen."""
        order = -1 if self._from_end else 1
        for line in self._content[::order][min(self._skipped, max(len(self._content) - 1, 0)) :]:
            yield from (Text.assemble(" ", part) for part in wrap(self, line, width)[::order])


class Hanging(Text):
    """A line whose first cells are a label. It wraps under its value."""

    def __init__(self, label: Text, value: Text) -> None:
        super().__init__()
        self.append_text(label).append_text(value)
        self.label, self.value = label, value


def wrap(widget: Widget, line: Text, width: int) -> list[Text]:
    if line.cell_len <= width:
        return [line]
    if isinstance(line, Hanging) and (indent := line.label.cell_len) < width - 8:
        first, *rest = wrap(widget, line.value, width - indent)
        return [Text.assemble(line.label, first), *(Text.assemble(" " * indent, part) for part in rest)]
    return list(line.wrap(widget.app.console, max(width, 2)))


def fact_lines(facts: Iterable[tuple[str, str | None, str]], width: int, look: Look) -> list[Text]:
    """A line for each label, value and style, unless the value is empty. `width` is that of the labels."""
    return [
        Hanging(Text(label.ljust(width), look.muted), Text(one_line(value), style))
        for label, value, style in facts
        if value
    ]
