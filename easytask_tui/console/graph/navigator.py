"""The operator's place in a graph: the cursor, the folds, and the part that is drawn around them."""

from collections.abc import Callable, Iterable, Sequence

from easytask_tui.console.graph.folding import folded, section_node
from easytask_tui.console.graph.neighbourhood import neighbourhood
from easytask_tui.console.graph.picture import Picture
from easytask_tui.console.shown import URGENCY, URGENT, Shown, Success, shown
from easytask_tui.console.text import has_every_word
from easytask_tui.engine.model.rows import Row
from easytask_tui.service.reading.dag import Dag, Node, Shape
from easytask_tui.store.problems import ProblemRecord

_NOTABLE = {*URGENT, Success.STALE}


class Navigator:
    """The cursor and the folds are kept by name, so they survive a change of the graph."""

    def __init__(self, row_of: Callable[[str], Row | None], cursor: str | None) -> None:
        self._row_of = row_of
        self.cursor = cursor
        self.whole = self.dag = Dag()  # before folding, and after
        self.picture = Picture(self.dag)
        self._folds: set[str] = set()
        self._came_from: str | None = None

    def show(self, whole: Dag) -> None:
        self.whole, self.dag = whole, folded(whole, self._folds)
        self._folds = {node.section or "" for node in self.dag.nodes.values() if node.shape is Shape.SECTION}
        self.cursor = self._node_showing(self.cursor) or min(self.dag.nodes, key=self._urgency, default=None)
        self._centre()

    @property
    def node(self) -> Node | None:
        return self.dag.nodes.get(self.cursor or "")

    @property
    def is_partial(self) -> bool:
        return self.picture.dag is not self.dag

    def rows_of(self, node: Node) -> list[Row]:
        return [row for row in map(self._row_of, node.rows) if row]

    def state_of(self, node: Node) -> Shown | None:
        """Of a section, the worst."""
        return min(set(map(shown, self.rows_of(node))), key=URGENCY.__getitem__, default=None)

    def _urgency(self, name: str) -> int:
        state = self.state_of(self.dag.nodes.get(name) or self.whole.nodes[name])
        return URGENCY[state] if state and state in _NOTABLE else len(URGENCY)

    def _node_showing(self, name: str | None) -> str | None:
        if name in self.dag.nodes:
            return name
        node = self.whole.nodes.get(name or "")
        return section_node(node.section) if node and node.section else None

    def _centre(self) -> None:
        part = self.dag
        if self.cursor:
            part = neighbourhood(
                self.dag, self.cursor, self._came_from, lambda name: self._urgency(name) < len(URGENCY)
            )
        if part is not self.picture.dag:
            self.picture = Picture(part)

    # Moving

    def go_to(self, name: str | None, *, keeping_the_picture: bool = False) -> None:
        """Unfolds its section if need be."""
        if name and name in self.dag.nodes:
            self.cursor = name
            is_drawn = name in self.picture.dag.nodes if keeping_the_picture else self._is_drawn_in_full(name)
            if not is_drawn:
                self._centre()
        elif node := self.whole.nodes.get(name or ""):
            self.cursor = name
            self._folds.discard(node.section or "")
            self.show(self.whole)

    def follow(self, *, downstream: bool) -> None:
        """Prefers the node that it came from, then a failed or running one, then the nearest."""
        here, boxes = self.cursor, self.picture.layout.boxes
        if here is None or not (ends := (self.dag.downstream if downstream else self.dag.graph).get(here)):
            return

        def preference(name: str) -> tuple[bool, int, bool, int, int]:
            gap = boxes[name].offset - boxes[here].offset if name in boxes else None
            across, along = (abs(gap.y), abs(gap.x)) if gap is not None else (0, 0)
            return name != self._came_from, self._urgency(name), gap is None, along, across

        self._came_from, onward = here, min(ends, key=preference)
        self.go_to(onward)

    def _is_drawn_in_full(self, name: str) -> bool:
        """Whether the node, its neighbours and all their edges are drawn."""
        drawn = self.picture.dag
        if name not in drawn.nodes:
            return False
        near = [name, *drawn.upstream[name], *drawn.downstream[name]]
        further = (each for one in near for each in (*drawn.upstream[one], *drawn.downstream[one]))
        return not any(drawn.nodes[each].undrawn for each in near) and all(
            drawn.nodes[each].shape is not Shape.MORE for each in further
        )

    def step(self, boxes: int) -> None:
        """Moves up or down the column, also to nodes that are not drawn yet."""
        way = 1 if boxes > 0 else -1
        for _ in range(abs(boxes) if self.node else 0):
            onward = self._next_drawn(way) or self._next_undrawn(way) or self._next_aside(way)
            self.go_to(onward, keeping_the_picture=True)

    def _beyond(self, way: int) -> Sequence[tuple[int, int, str]]:
        """The boxes further up or down, each as its distance sideways, its distance along, and its name."""
        boxes = self.picture.layout.boxes
        here = boxes[self.cursor or ""]
        return [
            (abs(box.x - here.x), abs(box.y - here.y), name)
            for name, box in boxes.items()
            if (box.y - here.y) * way >= here.height and name in self.dag.nodes
        ]

    def _next_drawn(self, way: int) -> str | None:
        return min((each for each in self._beyond(way) if not each[0]), default=(0, 0, None))[2]

    def _next_aside(self, way: int) -> str | None:
        return min(self._beyond(way), default=(0, 0, None))[2]

    def _next_undrawn(self, way: int) -> str | None:
        here, layers, drawn = self.cursor or "", self.dag.layers, self.picture.dag.nodes
        onward = list(self.dag.nodes)[self.dag.places[here] :: way]
        return next((name for name in onward if layers[name] == layers[here] and name not in drawn), None)

    def nodes_of(self, problems: Iterable[ProblemRecord]) -> list[str]:
        """Each problem's node, or its group's, if that is in this graph."""
        nodes = self.whole.nodes
        names = (each.name if each.name in nodes else each.job for each in problems if each.job)
        return list(dict.fromkeys(name for name in names if name in nodes))

    def next_of(self, problems: Iterable[ProblemRecord]) -> bool:
        """Goes to the next problem. Returns whether any is in this graph."""
        if stops := self.nodes_of(problems):
            here = stops.index(self.cursor) if self.cursor and self.cursor in stops else -1
            self.go_to(stops[(here + 1) % len(stops)])
        return bool(stops)

    def find(self, words: str) -> int:
        """Goes to the shortest name that has every word. Returns how many have."""
        nodes = self.whole.nodes
        found = [name for name, node in nodes.items() if has_every_word(node.title, words)]
        if words.strip():
            self.go_to(min(found, key=lambda name: len(nodes[name].title), default=None))
        return len(found)

    # Folding

    def toggle_fold(self) -> bool:
        """Folds or unfolds the section at the cursor. Returns False if it cannot be folded."""
        section = self.node.section if self.node else None
        return self._refold(self._folds ^ {section}) if section else True

    def toggle_every_fold(self) -> bool:
        return self._refold(set() if self._folds else set(self.whole.sections))

    def _refold(self, folds: set[str]) -> bool:
        if (node := self.node) and node.shape is Shape.SECTION:
            self.cursor = min(node.rows, key=self._urgency)
        self._folds = folds
        self.show(self.whole)
        return self._folds == folds
