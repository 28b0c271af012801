"""The table that every list of the console is drawn with.

A screen declares its columns once, and supplies the cells of each line that is on screen. The heading, the
widths, the cursor's mark and what a click hits all follow from the columns:

    NAME = Column("NAME", lambda room: room.width // 4)
    TABLE = TableLayout([NAME, Column("TOOK", 7, align="right"), Column("NOTE")])

    sized = TABLE.fit(Room(width=80), look)
    sized.heading()
    sized.line([Name("etl/fetch"), Text("12s"), Text("exit 2")], at_cursor=True)

It holds no rows, so its cost does not depend on their number. Textual's DataTable keeps a copy of every cell.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from rich.text import Text

from easytask_tui.console.look import Look
from easytask_tui.console.shown import Shown
from easytask_tui.console.text import fitted, shortened
from easytask_tui.definitions.names import labelled

BADGE_WIDTH, LETTER_WIDTH = 14, 3  # of a state with its word, and without
_CURSOR_MARK = "▌"


class Room(NamedTuple):
    """What a width may depend on."""

    width: int  # of the screen
    widest_name: int = 0
    runs: int = 0  # that are shown side by side, as in history


WidthRule: TypeAlias = int | Callable[[Room], int]


def by_width(steps: Mapping[int, int]) -> Callable[[Room], int]:
    """`{0: 3, 130: 14}` is 3 cells, or 14 on a screen of at least 130."""
    return lambda room: steps[max(least for least in steps if least <= max(room.width, 0))]


def _cells(rule: WidthRule, room: Room) -> int:
    return rule if isinstance(rule, int) else rule(room)


@dataclass(frozen=True, eq=False)
class Column:
    title: str = ""
    width: WidthRule | None = None  # 0 leaves it out; with None, it has what is left of the line
    align: Literal["left", "right"] = "left"
    gap: WidthRule = 1  # after it
    short_title: str = ""  # for when the title does not fit

    def room_taken(self, room: Room) -> int:
        """With its gap."""
        width = _cells(self.width or 0, room)
        return width + _cells(self.gap, room) if width else 0


@dataclass(frozen=True)
class Name:
    """A cell that is cut in the middle, and has an item by its label. The first of a line shows the cursor."""

    text: str
    style: str = ""
    before: Text = field(default_factory=Text)  # this and the next are never cut
    after: str = ""


Cell: TypeAlias = Text | Name | Shown  # a state is drawn as its badge


@dataclass(frozen=True)
class TableLayout:
    columns: Sequence[Column]
    indent: int = 1  # blank cells after the cursor's mark
    spare: int = 1  # cells kept free on the right, where a list shows that it goes on

    def fit(self, room: Room, look: Look) -> "SizedTable":
        return SizedTable(self, room, look)

    def start_of(self, column: Column, room: Room) -> int:
        before = self.columns[: self.columns.index(column)]
        return len(_CURSOR_MARK) + self.indent + sum(each.room_taken(room) for each in before)


class SizedTable:
    """A table at one width."""

    def __init__(self, table: TableLayout, room: Room, look: Look) -> None:
        self.room, self._look = room, look
        self._line_width = room.width - table.spare
        self._places: dict[Column, range] = {}
        x = len(_CURSOR_MARK) + table.indent
        for column in table.columns:
            end = self._line_width if column.width is None else x + _cells(column.width, room)
            self._places[column] = range(x, end)
            x += column.room_taken(room)

    def start_of(self, column: Column) -> int:
        return self._places[column].start

    def width_of(self, column: Column) -> int:
        return len(self._places[column])

    def column_at(self, x: int) -> Column | None:
        return next((column for column, place in self._places.items() if x in place), None)

    def title_of(self, column: Column) -> str:
        fits = column.width is None or len(column.title) <= self.width_of(column)
        return column.title if fits else column.short_title

    def heading(self, titles: Mapping[Column, Text] | None = None) -> Text:
        """`titles` replace the usual ones. A title that is too wide hides those that it runs into."""
        line = Text(style=self._look.muted)
        for column, place in self._places.items():
            title = (titles or {}).get(column, Text(self.title_of(column)))
            start = place.stop - title.cell_len if column.align == "right" else place.start
            if place and title and start >= line.cell_len:
                line.append(" " * (start - line.cell_len)).append_text(title)
        return line

    def above(self, column: Column, text: Text) -> Text:
        """A further line of heading, which starts at this column."""
        return Text.assemble(" " * self.start_of(column), text)

    def line(self, cells: Sequence[Cell], *, at_cursor: bool = False, is_dimmed: bool = False) -> Text:
        """With fewer cells than columns, the last cell has the rest of the line."""
        look = self._look
        line = Text.assemble((_CURSOR_MARK if at_cursor else " ", look.accent))
        marked = next((cell for cell in cells if isinstance(cell, Name)), None) if at_cursor else None
        x = len(_CURSOR_MARK)
        for number, (cell, (column, place)) in enumerate(zip(cells, self._places.items(), strict=False), 1):
            if number == len(cells) < len(self._places):
                place = range(place.start, self._line_width)
            if place:
                text = self._text_of(cell, len(place), is_marked=cell is marked)
                if column.align == "right":
                    text = Text.assemble(" " * (len(place) - text.cell_len), text)
                line.append(" " * (place.start - x)).append_text(fitted(text, len(place)))
                x = place.stop
        line = fitted(line, self._line_width)
        if at_cursor:
            line.stylize_before(look.cursor_line)
        if is_dimmed:
            line.stylize("dim")
        return line

    def _text_of(self, cell: Cell, width: int, *, is_marked: bool) -> Text:
        if isinstance(cell, Text):
            return cell
        if isinstance(cell, Name):
            name = shortened(labelled(cell.text), width - cell.before.cell_len - len(cell.after))
            style = self._look.cursor_name if is_marked else cell.style
            return Text.assemble(cell.before, (name, style), cell.after)
        return self._look.badge(cell)[:width]
