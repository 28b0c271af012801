"""The cells. When a task changes, the terminal is sent its one cell."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from easytask_tui.console.drawing import strip_of
from easytask_tui.console.look import Look
from easytask_tui.console.shown import Shown, shown
from easytask_tui.console.text import shortened
from easytask_tui.console.wall.plan import BADGE, NAMED, SPACED, Plan, WallLine, plan_for
from easytask_tui.console.wall.tasks import Tasks, band_of
from easytask_tui.definitions.names import bare, labelled
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.rows import Row

# States that need no attention are shapes, so that a letter stands out even with no colour.
SHAPES: dict[Shown, str] = {State.SUCCESS: "■", State.IDLE: "·", State.ACTIVE: "□"}


def glyph(state: Shown, look: Look) -> tuple[str, str]:
    if state in SHAPES:
        return SHAPES[state], look.muted if state is State.IDLE else look.ink(state)
    return state.value, look.badges[state].letter


class _Spot(NamedTuple):
    line: WallLine
    cell: int

    @property
    def tasks(self) -> range:
        return self.line.cells[self.cell]


class Cells(Widget):
    def __init__(self, look: Look, on_change: Callable[[], None]) -> None:
        """`on_change` is called when the cursor has moved, or the plan has changed."""
        super().__init__(id="cells")
        self._look, self._on_change = look, on_change
        self.tasks, self.plan = Tasks(), Plan()
        self.cursor: str | None = None  # a task, or a group that is itself a problem
        self._spots: list[_Spot] = []  # in the order of their tasks
        self._lines_at: dict[int, list[WallLine]] = {}
        self._marked: _Spot | None = None

    def show(self, tasks: Tasks) -> None:
        self.tasks, self.plan = tasks, plan_for(tasks.bands, *self.size)
        self._spots = [
            _Spot(line, cell) for line in self.plan.lines for cell, held in enumerate(line.cells) if held
        ]
        self._lines_at = defaultdict(list)
        for line in self.plan.lines:
            self._lines_at[line.y].append(line)
        self.refresh()
        self.go_to(self.cursor)

    def on_resize(self) -> None:
        self.show(self.tasks)

    def update(self, rows: Iterable[Row]) -> None:
        changed = self.tasks.update(rows)
        if self._spots:
            self._refresh_spots(map(self._spots.__getitem__, {self._index_of(place) for place in changed}))

    def _refresh_spots(self, spots: Iterable[_Spot]) -> None:
        for line, cell in spots:
            self.refresh(Region(self.plan.x_of(line, cell), line.y, self.plan.cell_width, 1))
            if self.plan.runs_on:
                self._refresh_label(line)

    def _refresh_label(self, line: WallLine) -> None:
        self.refresh(Region(line.x, line.y, self.plan.label_width + 1, 1))

    # The cursor

    def _index_of(self, place: int) -> int:
        return bisect_right(self._spots, place, key=lambda spot: spot.tasks.start) - 1

    @property
    def cursor_x(self) -> int | None:
        return self.plan.x_of(*self._marked) + (self.plan.cell_width >= BADGE) if self._marked else None

    def go_to(self, name: str | None) -> None:
        place = self.tasks.place_of(name)
        before, self.cursor = self._marked, name
        self._marked = self._spots[self._index_of(place)] if place is not None and self._spots else None
        for spot in filter(None, (before, self._marked)):
            self._refresh_spots([spot])
            self._refresh_label(spot.line)
        self._on_change()

    def _go_to_spot(self, spot: _Spot) -> None:
        self.go_to(self.tasks.worst(spot.tasks).name)

    def move_along(self, cells: int) -> None:
        if self._spots:
            here = self._index_of(self._marked.tasks.start) if self._marked else -1
            self._go_to_spot(self._spots[max(0, min(here + cells, len(self._spots) - 1))])

    def move_down(self, lines: int) -> None:
        if not self._marked:
            return self.move_along(0)
        every = self.plan.lines
        line = every[max(0, min(every.index(self._marked.line) + lines, len(every) - 1))]
        held = (cell for cell, tasks in enumerate(line.cells) if tasks)
        here = self._marked.cell
        return self._go_to_spot(_Spot(line, min(held, key=lambda cell: abs(cell - here))))

    def on_click(self, event: events.Click) -> None:
        for line in self._lines_at.get(event.y, ()):
            cell = (event.x - self.plan.x_of(line, 0)) // self.plan.cell_width
            if 0 <= cell < len(line.cells) and line.cells[cell]:
                self._go_to_spot(_Spot(line, cell))

    # Drawing

    def render_line(self, y: int) -> Strip:
        text = Text()
        for line in self._lines_at.get(y, ()):
            text.pad_right(line.x - text.cell_len)
            runs = groupby(self._pieces(line), lambda piece: piece[1])
            text.append_tokens(("".join(words for words, _ in run), style) for style, run in runs)
        return strip_of(self, text)

    def _pieces(self, line: WallLine) -> Iterator[tuple[str, str]]:
        look, plan = self._look, self.plan
        marked = self._marked.cell if self._marked and self._marked.line is line else None
        label = shortened(self._label(line, marked), plan.label_width)
        yield " " if marked is None else "▌", look.accent
        yield set_cell_size(label, plan.label_width) + " ", look.muted if marked is None else look.strong
        for cell, tasks in enumerate(line.cells):
            if tasks:
                yield from self._cell(self.tasks.worst(tasks), at_cursor=cell == marked)
            else:
                yield " ", ""

    def _label(self, line: WallLine, marked: int | None) -> str:
        if not self.plan.runs_on:
            return "" if line.continues and line.y else line.label
        held = [tasks for tasks in line.cells if tasks] if marked is None else [line.cells[marked]]
        return band_of(self.tasks.worst(range(held[0].start, held[-1].stop)))

    def _cell(self, row: Row, *, at_cursor: bool) -> Iterator[tuple[str, str]]:
        look, width, state = self._look, self.plan.cell_width, shown(row)
        sign, style = (state.value, look.badges[state].letter) if width >= BADGE else glyph(state, look)
        if at_cursor and width != NAMED:
            style = f"{look.strong} reverse underline"
        yield f" {sign} " if width >= BADGE else sign, style
        if width == NAMED:
            name = shortened(bare(labelled(row.name)), NAMED - 5)
            yield from ((" ", ""), (name, look.cursor_name if at_cursor else ""))
            yield " " * (NAMED - 4 - cell_len(name)), ""
        elif width >= SPACED:
            yield " ", style if state in SHAPES and width == SPACED and not at_cursor else ""
