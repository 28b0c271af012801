"""The part of a large graph that is worth drawing: what lies round the cursor."""

from collections.abc import Callable
from heapq import nsmallest

from easytask_tui.console.graph.dag import Dag, Node, Shape

WHOLE_NODES, WHOLE_EDGES = 120, 400  # up to here, all of it is drawn
_NODES = 48
_EACH_SIDE = 20


def neighbourhood(dag: Dag, centre: str, stands_out: Callable[[str], bool]) -> Dag:
    """Of the centre's own neighbours, those that stand out are the first to be kept."""
    if len(dag.nodes) <= WHOLE_NODES and dag.edge_count <= WHOLE_EDGES:
        return dag
    kept = _nearest(dag, centre, stands_out)
    part = Dag()
    for name in sorted(kept, key=dag.places.__getitem__):
        part.add(
            name, dag.nodes[name], {each: label for each, label in dag.upstream[name].items() if each in kept}
        )
    for name in list(part.nodes):
        if before := sum(each not in kept for each in dag.upstream[name]):
            part.add(f"<{name}", Node(Shape.MORE, f"{before:,} more"))
            part.upstream[name][f"<{name}"] = ""
        if after := sum(each not in kept for each in dag.downstream[name]):
            part.add(f">{name}", Node(Shape.MORE, f"{after:,} more"), {name: ""})
    return part


def _nearest(dag: Dag, centre: str, stands_out: Callable[[str], bool]) -> set[str]:
    places, here = dag.places, dag.places[centre]

    def distance(name: str) -> int:
        return abs(places[name] - here)

    def urgency(name: str) -> tuple[bool, int]:
        return not stands_out(name), distance(name)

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
    if len(kept) < _EACH_SIDE:  # a small island: show what is written beside it
        kept.update(nsmallest(_EACH_SIDE, dag.nodes, key=distance))
    return kept
