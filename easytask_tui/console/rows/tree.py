"""Every row, under its section and its group, with the counts of each.

A node is an index: first the rows, in the order of the files, and after them the headings of sections.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from easytask_tui.console.shown import BY_URGENCY, Shown, Success, shown
from easytask_tui.definitions.names import labelled
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.rows import Row, Sign

INDENT = 2
ROOT = -1


class Totals(NamedTuple):
    """True counts, to go with rows that are only the first of many."""

    tasks: Counter[Shown]
    last_job: Mapping[str | None, Counter[Shown]]  # its members, by section


def is_heading(row: Row) -> bool:
    """A section's heading is drawn as a row, but no event can name it."""
    return row.kind == "group" and row.is_member


def depth_of(row: Row) -> int:
    return row.is_member + (row.kind == "task" and bool(row.section)) + row.is_item


def label_of(row: Row) -> str:
    if row.is_item:
        return labelled(row.name).removeprefix(row.defined_as)
    if is_heading(row):
        return row.section or ""
    return row.bare_name


class Tree:
    """It shares nothing until it is built, so a thread may build it."""

    def __init__(self, rows: Sequence[Row] = (), totals: Totals | None = None) -> None:
        self.size = len(rows)
        self.nodes = list(rows)
        self.index = {row.name: node for node, row in enumerate(rows)}
        self.lower_names = [_searched_text(row.name).casefold() for row in rows]
        self.parents = [ROOT] * self.size
        self.children: dict[int, list[int]] = {ROOT: []}
        self.tallies: dict[int, Counter[Shown]] = {ROOT: Counter()}  # of the tasks or items under each
        self._letters = bytearray("".join(map(_letter, rows)), "ascii")
        for node, row in enumerate(rows):
            self._add_child(node, self._parent_for(row))
        self._count(ROOT)
        if totals:
            self._use_totals(totals)
        for heading in range(self.size, len(self.nodes)):
            self._sum_up(heading)
        self.widest_name = max(
            (cell_len(label_of(row)) + INDENT * depth_of(row) for row in self.nodes), default=0
        )

    def update(self, row: Row) -> int:
        """Takes a changed row, which has not moved. Returns its node."""
        node = self.index[row.name]
        before, self.nodes[node] = self.nodes[node], row
        self._letters[node] = ord(_letter(row))
        if row.kind == "task" and shown(row) is not shown(before):
            for parent in (self.parents[node],) if row.is_item else (*self.above(node), ROOT):
                self.tallies[parent][shown(before)] -= 1
                self.tallies[parent][shown(row)] += 1
                if parent >= self.size:
                    self._sum_up(parent)
        return node

    def above(self, node: int) -> Iterator[int]:
        """Its member if it is an item, its section, and then its group."""
        while (node := self.parents[node]) != ROOT:
            yield node

    def place_of(self, node: int) -> int:
        """A section stands where its first member is written."""
        return node if node < self.size else self.children[node][0]

    def first_task(self, parent: int, states: Iterable[Shown]) -> Row | None:
        """The first task under `parent` in the first of these states that any of them has."""
        tally = self.tallies[parent]
        if (state := next((state for state in states if tally[state]), None)) is None:
            return None
        if parent >= self.size or self.nodes[parent].kind == "task":
            members = map(self.nodes.__getitem__, self.children[parent])
            return next((row for row in members if shown(row) is state), None)
        node = self._letters.find(ord(state.value), parent + 1)
        return self.nodes[node] if node > 0 else None

    def _parent_for(self, row: Row) -> int:
        if not row.is_member:
            return ROOT
        if row.is_item:
            return self.index[row.defined_as]
        group = self.index[row.job]
        if not row.section:
            return group
        name = _heading_name(row.job, row.section)
        if name not in self.index:
            self.index[name] = len(self.nodes)
            place = row.place, row.member_place
            self.nodes.append(Row(name, row.job, "group", *place, None, row.state, "", section=row.section))
            self.parents.append(group)
            self._add_child(self.index[name], group)
        return self.index[name]

    def _add_child(self, node: int, parent: int) -> None:
        self.parents[node] = parent
        self.children.setdefault(parent, []).append(node)
        if self.nodes[node].kind == "group":
            self.children[node] = []

    def _count(self, parent: int) -> Counter[Shown]:
        children, nested = self.children[parent], self.children
        tally = self.tallies[parent] = Counter(
            shown(row) for row in map(self.nodes.__getitem__, children) if row.kind == "task"
        )
        for node in filter(nested.__contains__, children):
            under = self._count(node)
            if self.nodes[node].kind == "group":
                tally.update(under)
        return tally

    def _use_totals(self, totals: Totals) -> None:
        self.tallies[ROOT] = totals.tasks
        job = self.nodes[self.size - 1].job
        if self.index[job] in self.tallies:
            self.tallies[self.index[job]] = sum(totals.last_job.values(), Counter())
        for section, tally in totals.last_job.items():
            if section and (heading := self.index.get(_heading_name(job, section))):
                self.tallies[heading] = tally

    def _sum_up(self, heading: int) -> None:
        tally = self.tallies[heading]
        worst = next(state for state in BY_URGENCY if tally[state])
        self.nodes[heading] = self.nodes[heading]._replace(
            state=worst if isinstance(worst, State) else State.SUCCESS,
            signs=frozenset(() if isinstance(worst, State) else [Sign[worst.name]]),
            done=sum(tally[state] for state in (*FINISHED, *Success)),
            total=tally.total(),
        )


def _searched_text(name: str) -> str:
    """An item is found by its label, and by any of its text."""
    label = labelled(name)
    return name if label == name else f"{label} {name}"


def _letter(row: Row) -> str:
    """The row's letter in `_letters`, where `first_task` searches. Items have none, so it skips them."""
    return " " if row.is_item else shown(row).value


def _heading_name(group: str, section: str) -> str:
    """No task can have this name."""
    return f"{group}//{section}"
