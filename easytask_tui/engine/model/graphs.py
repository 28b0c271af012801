"""Following edges without recursion, as a chain can be thousands long."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)


def reachable(starts: Iterable[_Node], neighbours: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """The starts and all that they lead to, once each, nearest first."""
    reached = list(dict.fromkeys(starts))
    known = set(reached)
    for node in reached:
        for each in neighbours(node):
            if each not in known:
                known.add(each)
                reached.append(each)
    return reached
