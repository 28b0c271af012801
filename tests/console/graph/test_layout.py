"""The layout is judged as an operator would judge it: by following the lines of the drawn picture."""

import unicodedata
from itertools import combinations, pairwise
from random import Random

from easytask_tui.console.graph.columns import arrange, crossings
from easytask_tui.console.graph.picture import Picture
from easytask_tui.console.graph.wires import ARROW
from easytask_tui.console.look import NO_COLOUR
from easytask_tui.definitions.states import State
from easytask_tui.service.reading.dag import Dag, Node, Shape
from tests.support.seeds import seeded

RIGHT, UP, DOWN = (1, 0), (0, -1), (0, 1)
WORDS = {RIGHT: ("RIGHT", "HORIZONTAL"), UP: ("UP", "VERTICAL"), DOWN: ("DOWN", "VERTICAL")}


def dag_of(edges, count):
    dag = Dag()
    for node in range(count):
        labels = {f"n{start}": label for (start, end), label in edges.items() if end == node}
        dag.add(f"n{node}", Node(Shape.TASK, f"n{node}"), labels)
    return dag


def random_dag(seed):
    chance = Random(seed)
    count, density = chance.randint(2, 22), chance.choice((0.08, 0.15, 0.3, 0.6))
    pairs = (pair for pair in combinations(range(count), 2) if chance.random() < density)
    return dag_of({pair: chance.choice(["", "", "", "", "F", "not F"]) for pair in pairs}, count)


def drawn(picture):
    width, height = picture.layout.size
    lines = (picture.line(y, range(width), NO_COLOUR, lambda _: State.IDLE)[1] for y in range(height))
    return [line.plain for line in lines]


def ways_on(glyph, heading):
    """Never to the left: such an arm is another line that joins this one."""
    if glyph in "│┃─━":
        return [heading]  # straight on, and under it if it lies across the way
    words = unicodedata.name(glyph).split()
    back = (-heading[0], -heading[1])
    ways = [way for way, names in WORDS.items() if way != back and set(names) & set(words)]
    assert ways or (heading != RIGHT and "LEFT" in words), "a line leads nowhere"
    return ways


def followed(lines, boxes, name):
    """Each box that a line from this one leads to, and the words on the way there."""
    box, found = boxes[name], set()
    walkers = [(box.right, box.y + 1, RIGHT, "")] if lines[box.y + 1][box.right - 1] in "├┣" else []
    while walkers:
        x, y, heading, words = walkers.pop()
        glyph = lines[y][x]
        if glyph == ARROW:
            (end,) = (other for other, region in boxes.items() if region.contains(x + 1, y))
            found.add((end, words.strip()))
        elif glyph.isascii():
            assert heading == RIGHT and not words.endswith("  "), "a line ends in mid-air"
            walkers.append((x + 1, y, RIGHT, words + glyph))
        else:
            walkers += [(x + way[0], y + way[1], way, words) for way in ways_on(glyph, heading)]
    return found


@seeded(120)
def test_the_lines_lead_along_every_edge_past_its_label_and_nowhere_else(seed):
    dag = random_dag(seed)
    picture = Picture(dag)
    picture.light(f"n{seed % len(dag.nodes)}")
    lines, boxes = drawn(picture), picture.layout.boxes
    for name in dag.nodes:
        assert followed(lines, boxes, name) == {
            (end, dag.upstream[end][name]) for end in dag.downstream[name]
        }


@seeded(40)
def test_no_box_overlaps_another_or_a_line(seed):
    layout = Picture(random_dag(seed)).layout
    assert not any(one.overlaps(other) for one, other in combinations(layout.boxes.values(), 2))
    for (start, _), route in layout.routes.items():
        for (left, y), (right, next_y) in pairwise(route):
            assert left <= right and (left == right or y == next_y)
            cells = [
                (x, line)
                for x in range(left, right + 1)
                for line in range(min(y, next_y), max(y, next_y) + 1)
            ]
            hit = {name for name, box in layout.boxes.items() for cell in cells[1:] if box.contains(*cell)}
            assert not hit, f"an edge of {start} goes through {hit}"


@seeded(30)
def test_a_tree_has_no_crossings_in_whatever_order_it_is_written(seed):
    chance = Random(seed)
    number = chance.sample(range(25), 25)
    dag = dag_of({(number[chance.randrange(node)], number[node]): "" for node in range(1, 25)}, 25)
    assert crossings(arrange(dag, dict.fromkeys(dag.nodes, 3))[0]) == 0


def test_a_chain_is_one_straight_line_and_only_the_cursors_edges_are_heavy():
    picture = Picture(dag_of({(0, 1): "", (1, 2): "", (2, 3): "F"}, 4))
    picture.light("n1")
    _, middle, _ = drawn(picture)
    assert "".join(middle.split()) == "│In0├━━►┃In1┣━━►│In2├─F──►│In3│"


def test_any_window_shows_that_part_of_the_whole():
    picture = Picture(random_dag(5))
    for y, whole in enumerate(drawn(picture)):
        for left in range(0, len(whole) - 20, 7):
            start, line = picture.line(y, range(left, left + 20), NO_COLOUR, lambda _: State.IDLE)
            assert line.plain[left - start :][:20] == whole[left : left + 20]
