"""The first half of the layout: what stands in each column, in what order, and on which line.

Edges share lines, and yet no line may suggest an edge that is not there. So between two columns the slots
fall into bundles, in which every slot on the left feeds every slot on the right, and each slot is in one
bundle a side. Where the edges do not fall so, or have labels, a column of relays is put in between.
A relay is a slot with no box, where lines regroup or carry a label.
"""

from bisect import bisect_right, insort
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from statistics import fmean, median_high
from typing import TypeAlias

from easytask_tui.definitions.checking.graph import reachable
from easytask_tui.service.reading.dag import Dag

_SWEEPS = 4
_BOX_WEIGHT = 3


@dataclass(eq=False, slots=True)
class Slot:
    """A node's box, or the one line on which edges pass through a column."""

    node: str | None = None
    label: str = ""
    reach: int = 0  # lines above its own, and below
    y: int = 0
    before: list["Slot"] = field(default_factory=list)
    after: list["Slot"] = field(default_factory=list)


Edge: TypeAlias = tuple[str, str]  # from upstream to downstream
Column: TypeAlias = list[Slot]
_Side: TypeAlias = Callable[[Slot], list[Slot]]
_Feeds: TypeAlias = dict[Slot, dict[Slot, str]]  # for each slot, the labels of what comes into it


def arrange(dag: Dag, heights: Mapping[str, int]) -> tuple[list[Column], dict[Edge, list[Slot]]]:
    """The columns, and the slots that each edge goes through."""
    layers = dag.layers
    feeds: list[_Feeds] = [{} for _ in range(max(layers.values(), default=-1) + 1)]
    # For each node: its box, and then its line through each later column that it must pass.
    lanes: dict[str, list[Slot]] = {}
    for name in _by_component(dag):
        last = max((layers[user] - 1 for user in dag.downstream[name]), default=layers[name])
        lane = lanes[name] = [Slot(name, reach=heights[name] // 2)]
        feeds[layers[name]][lane[0]] = {}
        for layer in range(layers[name] + 1, last + 1):
            lane.append(Slot())
            feeds[layer][lane[-1]] = {lane[-2]: ""}
    paths = {}
    for name, edges in dag.upstream.items():
        for upstream, label in edges.items():
            path = paths[upstream, name] = [
                *lanes[upstream][: layers[name] - layers[upstream]],
                lanes[name][0],
            ]
            feeds[layers[name]][path[-1]][path[-2]] = label

    columns: list[Column] = []
    relays: dict[tuple[Slot, Slot], Slot] = {}
    for fed in feeds:
        between = _join(fed)
        relays |= between
        columns += filter(None, (list(dict.fromkeys(between.values())), list(fed)))
    _reduce_crossings(columns)
    _straighten(columns)
    return columns, {edge: list(_relayed(path, relays)) for edge, path in paths.items()}


def _by_component(dag: Dag) -> list[str]:
    """Connected nodes stay together, and nodes with no edge come last."""
    both_ways = {name: [*dag.upstream[name], *dag.downstream[name]] for name in dag.nodes}
    component: dict[str, int] = {}
    for place, name in enumerate(dag.nodes):
        if name not in component:
            component |= dict.fromkeys(reachable(both_ways, [name]), place)
    return sorted(dag.nodes, key=lambda name: component.get(name, len(dag.nodes)))


def _join(fed: _Feeds) -> dict[tuple[Slot, Slot], Slot]:
    """Links a column to the one before. Returns the relay between each pair, if relays are needed."""
    alike: dict[frozenset[tuple[Slot, str]], list[Slot]] = {}
    for slot, sources in fed.items():
        alike.setdefault(frozenset(sources.items()), []).append(slot)
    uses = Counter(source for sources in alike for source, _ in sources)
    is_plain = all(uses[source] == 1 and not label for sources in alike for source, label in sources)
    relays: dict[tuple[Slot, Slot], Slot] = {}
    for targets in alike.values():
        shared: dict[tuple[Slot | None, str], Slot] = {}
        for source, label in fed[targets[0]].items():
            if is_plain:
                _link(source, targets)
                continue
            key = (source if uses[source] > 1 else None, label)
            if key not in shared:
                shared[key] = Slot(label=label)
                _link(shared[key], targets)
            _link(source, [shared[key]])
            relays |= {(source, target): shared[key] for target in targets}
    return relays


def _link(source: Slot, targets: Sequence[Slot]) -> None:
    source.after += targets
    for target in targets:
        target.before.append(source)


def _relayed(path: Sequence[Slot], relays: Mapping[tuple[Slot, Slot], Slot]) -> Iterator[Slot]:
    yield path[0]
    for hop in pairwise(path):
        if hop in relays:
            yield relays[hop]
        yield hop[1]


def _sweeps(columns: Sequence[Column]) -> Iterator[tuple[Sequence[Column], _Side]]:
    for _ in range(_SWEEPS):
        yield columns[::-1], lambda slot: slot.after
        yield columns, lambda slot: slot.before


def _reduce_crossings(columns: list[Column]) -> None:
    """Sorts each column by where its neighbours are, back and forth, and keeps the order that crosses least."""
    for column in columns:
        _number(column)
    best, fewest = [list(column) for column in columns], crossings(columns)
    for sweep, side in _sweeps(columns):
        for column in sweep:
            tied = iter(sorted(filter(side, column), key=lambda slot: fmean(each.y for each in side(slot))))
            column[:] = [next(tied) if side(slot) else slot for slot in column]
            _number(column)
        if (count := crossings(columns)) < fewest:
            best, fewest = [list(column) for column in columns], count
    columns[:] = best


def _number(column: Column) -> None:
    for place, slot in enumerate(column):
        slot.y = place


def crossings(columns: Sequence[Column]) -> int:
    count = 0
    for column in columns:
        ends: list[int] = []
        for slot in column:
            for end in sorted(each.y for each in slot.after):
                count += len(ends) - bisect_right(ends, end)
                insort(ends, end)
    return count


def _straighten(columns: Sequence[Column]) -> None:
    for column in columns:
        for slot, offset in zip(column, _offsets(column), strict=True):
            slot.y = offset
    for sweep, side in _sweeps(columns):
        for column in sweep:
            _place(column, side)
    for column in reversed(columns):
        _place(column, lambda slot: slot.before + slot.after)
    for column in (*columns, *columns):
        _place(column, _level_with)


def _level_with(slot: Slot) -> list[Slot]:
    """The neighbours that a slot should be level with, so that lines bend only where they fork or merge."""
    neighbours = slot.before + slot.after
    if slot.reach:
        return (slot.before if len(slot.before) == 1 else neighbours) * _BOX_WEIGHT
    if len(slot.before) == 1 and len(slot.before[0].after) == 1:
        return slot.before * 2
    if len(slot.after) == 1 and len(slot.after[0].before) == 1:
        return slot.after
    return slot.before or slot.after


def _place(column: Column, side: _Side) -> None:
    """Puts each slot as level with its neighbours as it can be. Slots that would overlap move as one block."""
    offsets = _offsets(column)
    # For each block: its first slot, and the start of the column that would suit each of its slots.
    blocks: list[tuple[int, list[int]]] = []
    for place, slot in enumerate(column):
        first, starts = place, [each.y - offsets[place] for each in side(slot) or slot.before + slot.after]
        while blocks and (not starts or _middle(starts) < _middle(blocks[-1][1])):
            first, earlier = blocks.pop()
            starts += earlier
        blocks.append((first, starts))
    for (first, starts), (end, _) in pairwise([*blocks, (len(column), [])]):
        start = _middle(starts)
        for place in range(first, end):
            column[place].y = start + offsets[place]


def _offsets(column: Column) -> list[int]:
    return [0, *accumulate(above.reach + 1 + below.reach for above, below in pairwise(column))]


def _middle(starts: Sequence[int]) -> int:
    return median_high(starts) if starts else 0
