"""A graph that has been laid out, drawn a line at a time with the states of the moment."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby

from rich.cells import cell_len
from rich.text import Text
from textual.geometry import Region, Size

from easytask_tui.console.graph.layout import lay_out
from easytask_tui.console.graph.wires import Wires
from easytask_tui.console.look import Look
from easytask_tui.console.shown import Shown, Success
from easytask_tui.console.text import fitted, one_line, shortened
from easytask_tui.definitions.states import BAD, LIVE, State
from easytask_tui.service.reading.dag import Dag, Node, Shape

_LONGEST_NAME = 30
_NARROWEST = max(len(state.name) for state in State) + 4
_OUTLINED = {*BAD, *LIVE, Success.STALE}
# The four corners, the level line, the side, and the side with an edge leaving it.
_PLAIN, _FOREIGN, _SECTION, _CURSOR = "╭╮╰╯─│├", "╭╮╰╯╌╎├", "╔╗╚╝═║╟", "┏┓┗┛━┃┣"
_FRAMES = {Shape.FOREIGN: _FOREIGN, Shape.SECTION: _SECTION}


def _title(node: Node) -> str:
    return shortened(one_line(node.title), _LONGEST_NAME)


def _heading(node: Node) -> str:
    section = shortened(one_line(node.section), 16) if node.section and node.shape is Shape.TASK else ""
    words = " · ".join(filter(None, (section and f"▾ {section}", node.rule, node.undrawn)))
    return words and f" {words} "


def _size(node: Node) -> Size:
    if node.shape is Shape.MORE:
        return Size(len(node.title) + 2, 1)
    return Size(max(cell_len(_title(node)) + 7, cell_len(_heading(node)) + 2, _NARROWEST), 3)


class Picture:
    def __init__(self, dag: Dag) -> None:
        self.dag = dag
        self.layout = lay_out(dag, {name: _size(node) for name, node in dag.nodes.items()})
        self._wires = Wires(self.layout.routes.values())
        self._boxes_on: dict[int, list[str]] = defaultdict(list)
        for name, box in self.layout.boxes.items():
            for y in box.line_range:
                self._boxes_on[y].append(name)
        self._labels_on: dict[int, dict[int, str]] = defaultdict(dict)
        for place, label in self.layout.labels.values():
            self._labels_on[place.y][place.x] = label
        self._cursor: str | None = None
        self._lit = Wires()

    def light(self, cursor: str | None) -> None:
        if cursor != self._cursor:
            self._cursor = cursor
            self._lit = Wires(route for edge, route in self.layout.routes.items() if cursor in edge)

    def node_at(self, x: int, y: int) -> str | None:
        names = (name for name in self._boxes_on[y] if self.layout.boxes[name].contains(x, y))
        return next((name for name in names if self.dag.nodes[name].shape is not Shape.MORE), None)

    def line(
        self,
        y: int,
        cells: range,
        look: Look,
        state_of: Callable[[Node], Shown | None],
        failed_items: Callable[[str], int] = lambda _: 0,
    ) -> tuple[int, Text]:
        """Returns where the text starts, and the text. It may be wider than `cells`, as boxes are never cut."""
        pieces = {x: self._label(x, y, label, look) for x, label in self._labels_on[y].items()}
        for name in self._boxes_on[y]:
            box = self.layout.boxes[name]
            if box.right > cells.start and box.x < cells.stop:
                pieces[box.x] = self._box_line(
                    name, box, y, look, state_of(self.dag.nodes[name]), failed_items(name)
                )
        start = min(
            (x for x, piece in pieces.items() if x + piece.cell_len > cells.start), default=cells.start
        )
        line = Text()
        x = start = min(start, cells.start)
        for left in sorted(left for left in pieces if start <= left < cells.stop):
            line.append_tokens(self._wire(range(x, left), y, look)).append_text(pieces[left])
            x = left + pieces[left].cell_len
        return start, line.append_tokens(self._wire(range(x, cells.stop), y, look))

    def _wire(self, cells: range, y: int, look: Look) -> Iterator[tuple[str, str]]:
        for is_lit, run in groupby(cells, lambda x: bool(self._lit.at(x, y))):
            glyphs = "".join(self._wires.glyph(x, y, self._lit) for x in run)
            yield glyphs, f"bold {look.accent}" if is_lit else look.muted

    def _label(self, x: int, y: int, label: str, look: Look) -> Text:
        return Text.assemble((label, f"bold {look.warning}" if self._lit.at(x, y) else look.warning))

    def _box_line(
        self, name: str, box: Region, y: int, look: Look, state: Shown | None, failed_items: int
    ) -> Text:
        node, at_cursor = self.dag.nodes[name], name == self._cursor
        if node.shape is Shape.MORE:
            return Text.assemble((f" {node.title} ", look.muted))
        frame = _CURSOR if at_cursor else _FRAMES.get(node.shape, _PLAIN)
        ink = look.ink(state) if state and state in _OUTLINED else look.faint
        ink = f"bold {look.accent}" if at_cursor else ink
        if y == box.y + 1:
            letter = (f" {state.value} ", look.badges[state].letter) if state else (" ? ", look.muted)
            usual = look.muted if node.shape is Shape.FOREIGN else ""
            style = look.cursor_name if at_cursor else usual
            inside = fitted(Text.assemble(letter, " ", (_title(node), style)), box.width - 2)
            return Text.assemble((frame[5], ink), inside, (frame[6 if self.dag.downstream[name] else 5], ink))
        if y == box.y:
            corners, words = frame[:2], (_heading(node), look.warning if node.rule else look.muted)
        elif failed_items:
            count = f" {failed_items} FAILED "
            corners, words = (
                frame[2:4],
                (count if len(count) <= box.width - 2 else count.strip(), look.badges[State.FAILED].word),
            )
        else:
            corners = frame[2:4]
            words = (f" {state.name} ", look.badges[state].word) if state else (" removed ", look.muted)
        rest = frame[4] * (box.width - 2 - cell_len(words[0]))
        return Text.assemble((corners[0], ink), words, (rest + corners[1], ink))
