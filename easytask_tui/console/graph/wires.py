"""Routes as box-drawing characters. Lines that meet make a junction; one that only crosses passes under."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from textual.geometry import Offset

ARROW = "►"
_UP, _RIGHT, _DOWN, _LEFT = 8, 4, 2, 1
_UPRIGHT, _LEVEL = _UP | _DOWN, _LEFT | _RIGHT
# By the weight of each arm (none, light, heavy), read as a number in base 3: up, right, down, left.
_GLYPHS = " ╴╸╷╮┑╻┒┓╶─╾╭┬┭┎┰┱╺╼━┍┮┯┏┲┳╵╯┙│┤┥╽┧┪╰┴┵├┼┽┟╁╅┕┶┷┝┾┿┢╆╈╹┚┛╿┦┩┃┨┫┖┸┹┞╀╃┠╂╉┗┺┻┡╄╇┣╊╋"
_WEIGHT = [int(f"{arms:b}", 3) for arms in range(16)]


class Wires:
    def __init__(self, routes: Iterable[Sequence[Offset]] = ()) -> None:
        self.arms: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))  # by line, then by cell
        self._corners: set[tuple[int, int]] = set()
        self._ends: set[tuple[int, int]] = set()
        stretches: set[tuple[Offset, Offset]] = set()
        for route in routes:
            self._corners.update(route[1:-1])
            self._ends.add(route[-1])
            stretches.update(pairwise(route))
        for start, end in stretches:
            for x in range(start.x, end.x):
                self.arms[start.y][x] |= _RIGHT
                self.arms[start.y][x + 1] |= _LEFT
            for y in range(min(start.y, end.y), max(start.y, end.y)):
                self.arms[y][start.x] |= _DOWN
                self.arms[y + 1][start.x] |= _UP

    def at(self, x: int, y: int) -> int:
        return self.arms[y].get(x, 0)

    def glyph(self, x: int, y: int, lit: "Wires") -> str:
        """Those of its lines that are also in `lit` are heavy, and lie on top."""
        arms, heavy = self.at(x, y), lit.at(x, y)
        if (x, y) in self._ends:
            return ARROW
        if arms == _UPRIGHT | _LEVEL and (x, y) not in self._corners:
            arms = _LEVEL if heavy == _LEVEL else _UPRIGHT
        return _GLYPHS[_WEIGHT[arms] + _WEIGHT[heavy & arms]]
