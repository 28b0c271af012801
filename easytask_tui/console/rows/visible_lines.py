"""Which nodes of a tree have a line, and in what order.

Each node has a path that sorts as the lines do. So a line is found by bisection, what is under a node is a
slice, and a change costs about the same however many rows there are.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from typing import Any

from easytask_tui.console.rows.order import SortOrder
from easytask_tui.console.rows.query import Query
from easytask_tui.console.rows.tree import ROOT, Tree


class VisibleLines:
    def __init__(self, tree: Tree, query: Query, order: SortOrder, is_folded: Callable[[str], bool]) -> None:
        self._tree, self._query, self._order, self._is_folded = tree, query, order, is_folded
        self._values: list[Any] = [0] * len(tree.nodes)
        if order is not SortOrder.FILE:
            self._values = [order.value_of(tree, node) for node in range(len(tree.nodes))]
        self.matches = set(query.among(range(tree.size))) if query else None
        self._matches_under = Counter(map(tree.parents.__getitem__, self.matches or ()))
        for parent, count in list(self._matches_under.items()):
            if parent != ROOT:
                for further in tree.above(parent):
                    self._matches_under[further] += count
        self._kept: tuple[int, ...] = ()
        self.moves = 0  # how often lines have come, gone or moved
        self.lines = self._under(ROOT)

    def line_of(self, node: int) -> int | None:
        line = self._line_for(node)
        return line if self.lines[line : line + 1] == [node] else None

    def passes(self, node: int) -> bool:
        """Whether the filter lets this node have a line."""
        return (
            self.matches is None
            or node in self.matches
            or self._matches_under[node] > 0
            or node in self._kept
        )

    def keep(self, node: int | None) -> None:
        """Keeps this node's line even if it no longer matches, until another node is kept."""
        if self.matches is not None:
            before, self._kept = self._kept, () if node is None else (node, *self._tree.above(node))
            for each in (*before, *self._kept):
                self._show_or_hide(each)

    def refold(self, parent: int = ROOT) -> None:
        if parent == ROOT:
            self.lines = self._under(ROOT)
        elif (line := self.line_of(parent)) is not None:
            self.lines[line : self._end_of(parent)] = self._block(parent)
        self.moves += 1

    def follow(self, node: int) -> None:
        """Moves, shows or hides a node whose row has changed."""
        with_parents = (node, *self._tree.above(node))
        if self._order is not SortOrder.FILE:
            for each in with_parents:
                self._reorder(each)
        if self.matches is not None and bool(self._query.among([node])) != (node in self.matches):
            self.matches ^= {node}
            for parent in with_parents[1:]:
                self._matches_under[parent] += 1 if node in self.matches else -1
            for each in with_parents:
                self._show_or_hide(each)

    def _reorder(self, node: int) -> None:
        value = self._order.value_of(self._tree, node)
        if value == self._values[node]:
            return
        block = self._take_out(node)
        self._values[node] = value
        self._put_in(block)

    def _show_or_hide(self, node: int) -> None:
        parent = self._tree.parents[node]
        if not self.passes(node):
            self._take_out(node)
        elif self.line_of(node) is None and (parent == ROOT or self._is_open(parent)):
            self._put_in(self._block(node))

    def _is_open(self, parent: int) -> bool:
        return self.line_of(parent) is not None and not self._is_folded(self._tree.nodes[parent].name)

    def _take_out(self, node: int) -> list[int]:
        if (line := self.line_of(node)) is None:
            return []
        span = slice(line, self._end_of(node))
        block = self.lines[span]
        del self.lines[span]
        self.moves += 1
        return block

    def _put_in(self, block: list[int]) -> None:
        if block:
            line = self._line_for(block[0])
            self.lines[line:line] = block
            self.moves += 1

    def _block(self, node: int) -> list[int]:
        """Its own line, and those under it."""
        is_open = node in self._tree.children and not self._is_folded(self._tree.nodes[node].name)
        return [node, *self._under(node)] if is_open else [node]

    def _under(self, parent: int) -> list[int]:
        nested = self._tree.children
        children = nested[parent] if self.matches is None else filter(self.passes, nested[parent])
        if self._order is not SortOrder.FILE:
            children = sorted(children, key=self._values.__getitem__)
        lines = []
        for node in children:
            if node in nested:
                lines += self._block(node)
            else:
                lines.append(node)
        return lines

    def path_of(self, node: int) -> tuple[Any, ...]:
        parent, own = self._tree.parents[node], (self._values[node], self._tree.place_of(node))
        return own if parent == ROOT else self.path_of(parent) + own

    def _line_for(self, node: int) -> int:
        return bisect_left(self.lines, self.path_of(node), key=self.path_of)

    def _end_of(self, node: int) -> int:
        *path, place = self.path_of(node)
        return bisect_left(self.lines, (*path, place + 1), key=self.path_of)
