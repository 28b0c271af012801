"""Drawing a section as one node."""

from collections.abc import Collection

from easytask_tui.definitions.checking.graph import cycles
from easytask_tui.service.reading.dag import Dag, Node, Shape


def section_node(section: str) -> str:
    """No full name starts with a slash."""
    return f"/{section}"


def folded(dag: Dag, sections: Collection[str]) -> Dag:
    """Makes each section one node. A section stays open if a path leaves it and comes back: that would be a cycle."""
    closing = set(sections) & dag.sections
    while closing:
        merged = _merged(dag, closing)
        found = [[merged.nodes[name] for name in cycle] for cycle in cycles(merged.graph)]
        if not found:
            return merged
        closing -= {next(node.section for node in cycle if node.shape is Shape.SECTION) for cycle in found}
    return dag


def _merged(dag: Dag, sections: Collection[str]) -> Dag:
    into = {
        name: section_node(node.section) if node.section and node.section in sections else name
        for name, node in dag.nodes.items()
    }
    members: dict[str, list[str]] = {}
    for name, whole in into.items():
        members.setdefault(whole, []).append(name)
    merged = Dag()
    for whole, inside in members.items():
        labels: dict[str, dict[str, None]] = {}
        for name in inside:
            for upstream, label in dag.upstream[name].items():
                if into[upstream] != whole:
                    labels.setdefault(into[upstream], {})[label] = None
        node = dag.nodes[inside[0]]
        if whole not in dag.nodes:
            node = Node(
                Shape.SECTION, f"▸ {node.section} ({len(inside):,})", tuple(inside), section=node.section
            )
        merged.add(whole, node, {name: _either(each) for name, each in labels.items()})
    return merged


def _either(labels: Collection[str]) -> str:
    return ", ".join(label or "S" for label in labels) if any(labels) else ""
