"""The part of a large or dense graph that is drawn: the nodes around the cursor."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from heapq import nsmallest

from easytask_tui.service.reading.dag import Dag, Node, Shape

_WHOLE_NODES, _WHOLE_EDGES, _WHOLE_LINES = 120, 400, 150  # up to here, all of it is drawn
_NODES, _LINES = 48, 60
_EACH_SIDE = 20


def neighbourhood(dag: Dag, centre: str, came_from: str | None, stands_out: Callable[[str], bool]) -> Dag:
    """Among the centre's own neighbours, those that stand out are kept first."""
    if len(dag.nodes) <= _WHOLE_NODES and dag.edge_count <= _WHOLE_EDGES and _lines(dag) <= _WHOLE_LINES:
        return dag
    places = dag.places

    def distance(name: str) -> int:
        return abs(places[name] - places[centre])

    def urgency(name: str) -> tuple[bool, int]:
        return not stands_out(name), distance(name)

    kept = _nearest(dag, centre, distance, urgency)
    part = _partial_graph(dag, {name: kept.intersection(dag.upstream[name]) for name in kept}, centre)
    return (
        part
        if _lines(part) <= _LINES
        else _partial_graph(dag, _direct_edges(dag, centre, came_from, urgency), centre)
    )


def _lines(dag: Dag) -> int:
    """How many lines are drawn. Nodes with the same upstream edges share theirs."""
    return sum(map(len, {frozenset(edges.items()) for edges in dag.upstream.values()}))


def _partial_graph(dag: Dag, upstream: Mapping[str, Collection[str]], centre: str) -> Dag:
    """A graph of these nodes and edges. Other edges are only counted, in the box's frame or in a "more" node."""
    part, names = Dag(), sorted(upstream, key=dag.places.__getitem__)
    users = Counter(each for name in names for each in upstream[name])
    for name in names:
        edges = {each: label for each, label in dag.upstream[name].items() if each in upstream[name]}
        before, after = len(dag.upstream[name]) - len(edges), len(dag.downstream[name]) - users[name]
        undrawn = []
        if before and edges and name != centre:
            undrawn.append(f"+{before:,} in")
        elif before:
            part.add(f"<{name}", Node(Shape.MORE, f"{before:,} more"))
            edges[f"<{name}"] = ""
        if after and users[name] and name != centre:
            undrawn.append(f"+{after:,} out")
        elif after:
            part.add(f">{name}", Node(Shape.MORE, f"{after:,} more"), {name: ""})
        part.add(name, dag.nodes[name]._replace(undrawn=" ".join(undrawn)), edges)
    return part


def _nearest(
    dag: Dag, centre: str, distance: Callable[[str], int], urgency: Callable[[str], tuple[bool, int]]
) -> set[str]:
    reached, kept = [centre], {centre}
    for name in reached:
        for side in (dag.upstream[name], dag.downstream[name]):
            room = min(_EACH_SIDE - sum(each in kept for each in side), _NODES - len(kept))
            fresh = (each for each in side if each not in kept)
            found = (
                nsmallest(room, fresh, key=urgency)
                if name == centre
                else nsmallest(room, fresh, key=distance)
            )
            reached += found
            kept.update(found)
    if len(kept) < _EACH_SIDE:  # few are connected, so add the nodes that are defined nearby
        kept.update(nsmallest(_EACH_SIDE, dag.nodes, key=distance))
    return kept


def _direct_edges(
    dag: Dag, centre: str, came_from: str | None, urgency: Callable[[str], tuple[bool, int]]
) -> dict[str, set[str]]:
    """Only the centre's own edges, and the others that the last step could have taken."""

    def best(names: Collection[str]) -> list[str]:
        return nsmallest(_EACH_SIDE, names, key=lambda name: (name != came_from, urgency(name)))

    before, after = best(dag.upstream[centre]), best(dag.downstream[centre])
    edges = [*((each, centre) for each in before), *((centre, each) for each in after)]
    own = {centre, *before, *after}
    if came_from and came_from in before:
        edges += [(came_from, each) for each in best(dag.downstream[came_from]) if each not in own]
    elif came_from and came_from in after:
        edges += [(each, came_from) for each in best(dag.upstream[came_from]) if each not in own]
    upstream: dict[str, set[str]] = {centre: set()}
    for start, end in edges:
        upstream.setdefault(start, set())
        upstream.setdefault(end, set()).add(start)
    return upstream
