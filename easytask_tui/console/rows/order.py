"""The orders that the grid can be in. Members stay in their group, and in their section."""

from enum import Enum
from math import inf
from typing import Any

from easytask_tui.console.rows.tree import Tree, label_of
from easytask_tui.console.shown import IN_PROGRESS, URGENCY, shown


class SortOrder(Enum):
    FILE = "file order"
    NAME = "name"
    STATE = "state"
    NEXT = "next"
    DURATION = "duration"

    @property
    def following(self) -> "SortOrder":
        orders = list(SortOrder)
        return orders[(orders.index(self) + 1) % len(orders)]

    def value_of(self, tree: Tree, node: int) -> Any:
        """Lower comes first. Time alone never changes it, so only a row that has changed can move."""
        row = tree.nodes[node]
        match self:
            case SortOrder.FILE:
                return 0
            case SortOrder.NAME:
                return label_of(row).casefold()
            case SortOrder.STATE if node in tree.tallies:  # a member can fail with no effect on its group
                return min(URGENCY[state] for state in (shown(row), *+tree.tallies[node]))
            case SortOrder.STATE:
                return URGENCY[shown(row)]
            case SortOrder.NEXT:
                return row.next_at or inf
            case SortOrder.DURATION if node >= tree.size:
                return min(self.value_of(tree, member) for member in tree.children[node])
            case SortOrder.DURATION:
                if row.started_at and row.state in IN_PROGRESS:
                    return 0, row.started_at
                if row.started_at and row.finished_at:
                    return 1, row.started_at + row.waited - row.finished_at
                return 1, inf
