"""Where each task's cell is. Every task has one, however small the screen: cells shrink, and then are shared."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import ceil
from typing import NamedTuple

from rich.cells import cell_len

NAMED, BADGE, SPACED, PACKED = 20, 4, 2, 1  # the widths of a cell
_LONGEST_LABEL, _SHORTEST_LABEL = 24, 12
_AROUND_LABEL = 2  # the cursor's mark before it, and a space after


class Band(NamedTuple):
    """A group's tasks, or the single tasks, as their places among all the tasks."""

    name: str
    tasks: range


class WallLine(NamedTuple):
    x: int
    y: int
    label: str
    continues: bool  # its label's tasks began on an earlier line
    cells: Sequence[range]  # an empty one is the gap between two groups


class Plan(NamedTuple):
    lines: Sequence[WallLine] = ()
    label_width: int = 0
    cell_width: int = PACKED
    sharing: int = 1  # the most tasks in a cell
    runs_on: bool = False  # groups follow each other along a line, which is then labelled by its worst task

    def x_of(self, line: WallLine, cell: int) -> int:
        return line.x + self.label_width + _AROUND_LABEL + cell * self.cell_width


def plan_for(bands: Sequence[Band], width: int, height: int) -> Plan:
    width -= 1  # a gap before the list of problems
    if not bands or height < 1 or width <= _AROUND_LABEL:
        return Plan()
    widest = max(cell_len(band.name) for band in bands)
    roomy, tight = min(widest, _LONGEST_LABEL, width // 4), min(widest, _SHORTEST_LABEL, width // 4)
    tight = min(tight, width - _AROUND_LABEL - 1)
    for cell_width in (NAMED, BADGE, SPACED, PACKED):
        for gap in (1, 0):
            if plan := _in_bands(bands, width, height, Plan((), roomy, cell_width), gap):
                return plan
    running_on = _running_on(bands, width, height, tight)
    # Prefer a line for each group, even if cells are then shared a little more.
    for sharing in range(running_on.sharing, running_on.sharing * 3 // 2 + 1):
        if plan := _in_bands(bands, width, height, Plan((), tight, PACKED, sharing), 0):
            return plan
    return running_on


def _cells(tasks: range, sharing: int) -> list[range]:
    return [tasks[first : first + sharing] for first in range(0, len(tasks), sharing)]


def _in_bands(bands: Sequence[Band], width: int, height: int, plan: Plan, gap: int) -> Plan | None:
    """Each group starts a line, with `gap` lines between. It takes as few columns as will do."""
    margin = plan.label_width + _AROUND_LABEL
    for columns in range(1, width // (margin + plan.cell_width) + 1):
        across = (width // columns - margin) // plan.cell_width
        needed = sum(ceil(len(band.tasks) / plan.sharing / across) + gap for band in bands)
        if needed <= height * columns:
            depth = ceil(needed / columns)
            return plan._replace(
                lines=list(_band_lines(bands, plan.sharing, across, depth, width // columns, gap))
            )
    return None


def _band_lines(
    bands: Sequence[Band], sharing: int, across: int, depth: int, step: int, gap: int
) -> Iterator[WallLine]:
    place = 0
    for band in bands:
        cells = _cells(band.tasks, sharing)
        for first in range(0, len(cells), across):
            column, y = divmod(place, depth)
            yield WallLine(column * step, y, band.name, first > 0, cells[first : first + across])
            place += 1
        place += gap


def _running_on(bands: Sequence[Band], width: int, height: int, label_width: int) -> Plan:
    across, total = width - label_width - _AROUND_LABEL, bands[-1].tasks.stop
    room = across * height
    parts = [band.tasks for band in bands]
    if 4 * len(bands) > room:  # gaps between groups would take too much room
        parts = [range(total)]

    def fits(sharing: int) -> bool:
        return sum(ceil(len(part) / sharing) + 1 for part in parts) - 1 <= room

    sharing = 1 + bisect_left(range(1, total + 1), True, key=fits)
    cells = [cell for part in parts for cell in (range(0), *_cells(part, sharing))][1:]
    chunks = (cells[first : first + across] for first in range(0, len(cells), across))
    lines = [WallLine(0, y, "", False, chunk) for y, chunk in enumerate(chunks) if any(chunk)]
    return Plan(lines, label_width, PACKED, sharing, runs_on=True)
