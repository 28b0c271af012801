"""The second half of the layout: the place of each box, and the route of each edge."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise
from statistics import fmean

from rich.cells import cell_len
from textual.geometry import Offset, Region, Size

from easytask_tui.console.graph.columns import Column, Edge, Slot, arrange
from easytask_tui.console.text import one_line, shortened
from easytask_tui.definitions.checking.graph import upstream_first
from easytask_tui.service.reading.dag import Dag

_LONGEST_LABEL = 28
_TRACK_GAP = 2  # so that a line which passes under two others shows between them


@dataclass
class Layout:
    boxes: dict[str, Region] = field(default_factory=dict)
    routes: dict[Edge, list[Offset]] = field(default_factory=dict)  # both ends, and each corner
    labels: dict[Edge, tuple[Offset, str]] = field(default_factory=dict)
    size: Size = field(default_factory=Size)


def lay_out(dag: Dag, sizes: Mapping[str, Size]) -> Layout:
    """From left to right. Every height must be odd, for edges meet a box on its middle line."""
    columns, paths = arrange(dag, {name: size.height for name, size in sizes.items()})
    if not columns:
        return Layout()
    lefts: dict[Slot, int] = {}
    widths: dict[Slot, int] = {}
    turns: dict[Slot, int] = {}  # where the lines that leave a slot go up or down
    x = 0
    for place, column in enumerate(columns):
        if place:
            tracks = _clear_tracks(columns[place - 1], columns[place:])
            turns |= {slot: x + 1 + track * _TRACK_GAP for slot, track in tracks.items()}
            x += 1 + _TRACK_GAP * (max(tracks.values(), default=-1) + 1)
            if any(slot.node for slot in column):
                x += 1 if tracks else 2  # with the arrow
        width = max(sizes[slot.node].width if slot.node else cell_len(_label(slot)) for slot in column)
        lefts |= dict.fromkeys(column, x)
        widths |= {slot: width if slot.reach or not slot.node else sizes[slot.node].width for slot in column}
        x += width

    top = min(slot.y - slot.reach for slot in lefts)
    for slot in lefts:
        slot.y -= top
    layout = Layout(size=Size(x, max(slot.y + slot.reach for slot in lefts) + 1))
    for slot, left in lefts.items():
        if slot.node:
            layout.boxes[slot.node] = Region(left, slot.y - slot.reach, widths[slot], 2 * slot.reach + 1)
    for edge, path in paths.items():
        first, last = path[0], path[-1]
        ends = Offset(lefts[first] + widths[first] - 1, first.y), Offset(lefts[last] - 1, last.y)
        layout.routes[edge] = [ends[0], *_corners(path, turns), ends[1]]
        if path[-2].label:
            layout.labels[edge] = Offset(lefts[path[-2]], path[-2].y), _label(path[-2])
    return layout


def _label(slot: Slot) -> str:
    return f" {shortened(one_line(slot.label), _LONGEST_LABEL)} " if slot.label else ""


def _corners(path: Sequence[Slot], turns: Mapping[Slot, int]) -> Iterator[Offset]:
    for source, target in pairwise(path):
        if source.y != target.y:
            yield from (Offset(turns[source], source.y), Offset(turns[source], target.y))


def _clear_tracks(column: Column, later: Sequence[Column]) -> dict[Slot, int]:
    """Two bundles that swap lines would overlap. So everything to their right is shifted until none do."""
    steps = (step if step % 2 else -step for step in count(1))
    while (tracks := _tracks(column)) is None:
        step = next(steps)
        for each in later:
            for slot in each:
                slot.y += step
    return tracks


def _tracks(column: Column) -> dict[Slot, int] | None:
    """For each slot whose bundle bends, which of the upright tracks to the right of the column it takes."""
    bundles: dict[Slot, list[Slot]] = {}
    for slot in column:
        if slot.after:
            bundles.setdefault(min(slot.after, key=lambda each: each.y), []).append(slot)
    ordered = {str(place): sources for place, sources in enumerate(sorted(bundles.values(), key=_precedence))}
    leaving = {slot.y: name for name, sources in ordered.items() for slot in sources}
    # On a line that two bundles use, the one that comes from the left must turn off first.
    waits_for = {
        name: list({leaving[slot.y] for slot in sources[0].after if slot.y in leaving} - {name})
        for name, sources in ordered.items()
    }
    if len(order := upstream_first(waits_for)) < len(ordered):
        return None
    tracks: dict[Slot, int] = {}
    free: dict[int, int] = {}  # for each line, its first free track
    for sources in map(ordered.__getitem__, order):
        ends = [slot.y for slot in (*sources, *sources[0].after)]
        if len(lines := range(min(ends), max(ends) + 1)) > 1:
            track = max(free.get(y, 0) for y in lines)
            free |= dict.fromkeys(lines, track + 1)
            tracks |= dict.fromkeys(sources, track)
    return tracks


def _precedence(sources: Sequence[Slot]) -> tuple[bool, float]:
    """Among bundles that go the same way, the one in front turns first, so that they do not cross."""
    start, end = fmean(slot.y for slot in sources), fmean(slot.y for slot in sources[0].after)
    return (True, -start) if end > start else (False, start)
