"""Widgets that draw lines of Rich text, and send the terminal only the lines that changed."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile, zip_longest

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from easytask_tui.console.look import Look
from easytask_tui.console.text import fitted, spread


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


class Block:
    """Lines that wrap beside a margin."""

    def __init__(self, lines: Sequence[Text], margin: Text | None = None) -> None:
        self.lines, self.margin = lines, margin or Text()


class Pane(Drawn):
    """Blocks that share the room, so that none pushes another out, under a rule if it has a title."""

    def __init__(self, look: Look, *, id: str, from_end: bool = False) -> None:
        super().__init__(self._lay_out, id=id)
        self._look, self._from_end = look, from_end
        self._title: Text | None = None
        self._blocks: Sequence[Block] = ()
        self._skipped = 0

    def show(self, title: Text | None, blocks: Sequence[Block]) -> None:
        self._title, self._blocks = title, blocks
        self.redraw()

    def rewind(self) -> None:
        self._skipped = 0

    def slide(self, lines: int) -> None:
        longest = max((len(block.lines) for block in self._blocks), default=0)
        self._skipped = max(0, min(self._skipped + (-lines if self._from_end else lines), longest - 1))
        self.redraw()

    def _lay_out(self, width: int) -> list[Text]:
        room = max(self.size.height - (self._title is not None), 0)
        wrapped = [list(islice(self._wrapped(block, width - 2), room + 1)) for block in self._blocks]
        shares = share(room, [len(lines) for lines in wrapped])
        body = [
            line
            for lines, count in zip(wrapped, shares, strict=True)
            for line in (lines[:count][::-1] if self._from_end else lines[:count])
        ]
        if body and (self._skipped if self._from_end else sum(map(len, wrapped)) > room):
            body[-1] = spread(body[-1], Text("↓", self._look.accent), width)
        if self._title is None:
            return body
        return [rule(self._title, width, self._look), *body]

    def _wrapped(self, block: Block, width: int) -> Iterable[Text]:
        """From the end that is shown, and lazily: most of a block is never seen."""
        order = -1 if self._from_end else 1
        for line in block.lines[::order][min(self._skipped, max(len(block.lines) - 1, 0)) :]:
            parts = wrap(self, line, width - block.margin.cell_len)
            yield from (Text.assemble(" ", block.margin, part) for part in parts[::order])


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


def share(room: int, wants: Sequence[int]) -> list[int]:
    """Equal parts, and what one does not want goes to the others."""
    shares = [0] * len(wants)
    for served, index in enumerate(sorted(range(len(wants)), key=wants.__getitem__)):
        shares[index] = min(wants[index], room // (len(wants) - served))
        room -= shares[index]
    return shares
