"""Orders names that depend on each other, and finds cycles. Nothing here is recursive."""

import heapq
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

# What each name depends on, once each. Every name that is mentioned is also a key.
Graph: TypeAlias = Mapping[str, Sequence[str]]


def upstream_first(graph: Graph) -> list[str]:
    """Each name after all that it depends on, else as given. Names in or after a cycle are left out."""
    names = list(graph)
    waiting_for = [len(graph[name]) for name in names]
    dependents: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        for upstream in graph[name]:
            dependents.setdefault(upstream, []).append(index)
    ready = [index for index, count in enumerate(waiting_for) if count == 0]
    order = []
    while ready:
        order.append(names[heapq.heappop(ready)])
        for index in dependents.get(order[-1], ()):
            waiting_for[index] -= 1
            if waiting_for[index] == 0:
                heapq.heappush(ready, index)
    return order


def reversed_graph(graph: Graph) -> dict[str, list[str]]:
    dependents: dict[str, list[str]] = {name: [] for name in graph}
    for name, upstreams in graph.items():
        for upstream in upstreams:
            dependents[upstream].append(name)
    return dependents


def reachable(graph: Graph, starts: Iterable[str], within: Container[str] | None = None) -> dict[str, None]:
    """The names that one or more steps lead to, nearest first."""
    found: dict[str, None] = {}
    frontier = list(starts)
    for name in frontier:
        for step in graph[name]:
            if step not in found and (within is None or step in within):
                found[step] = None
                frontier.append(step)
    return found


def cycles(graph: Graph) -> Iterator[list[str]]:
    """Cycles that share no name; at least one if there is any. In a cycle, each name depends on the next."""
    seen = set(upstream_first(graph))
    for root in graph:
        if root in seen:
            continue
        seen.add(root)
        path, depth_of, unvisited = [root], {root: 0}, [iter(graph[root])]
        reported_depth = 0  # the path above this depth may hold names of a cycle already given
        while path:
            upstream = next(unvisited[-1], None)
            if upstream is None:
                del depth_of[path.pop()], unvisited[-1]
                reported_depth = min(reported_depth, len(path))
            elif upstream not in seen:
                seen.add(upstream)
                depth_of[upstream] = len(path)
                path.append(upstream)
                unvisited.append(iter(graph[upstream]))
            elif depth_of.get(upstream, -1) >= reported_depth:
                yield path[depth_of[upstream] :]
                reported_depth = len(path)
