"""What the graph shows: nodes, and the edges between them with their labels. It knows no states."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from easytask_tui.definitions.catalogue import CommandWait, FileWait, Job, Task, WaitFor, expression_in
from easytask_tui.definitions.checking.graph import Graph, cycles, reversed_graph, upstream_first
from easytask_tui.definitions.expression import And, Compare, Expression, InState, Not, Or, Rule, names, show
from easytask_tui.engine.explain.phrases import some

_LONGEST = 600  # characters of a condition


class Shape(Enum):
    TASK = auto()
    JOB = auto()
    FOREIGN = auto()  # of another group, and watched by a sensor in this one
    SECTION = auto()  # folded
    MORE = auto()  # it stands for neighbours that are not drawn


class Node(NamedTuple):
    shape: Shape
    title: str
    rows: tuple[str, ...] = ()  # the full names that it stands for
    rule: str = ""  # how its edges combine, unless it simply needs them all
    section: str | None = None
    needs: str = ""  # in words
    undrawn: str = ""  # how many of its edges a partial picture leaves out


@dataclass
class Dag:
    nodes: dict[str, Node] = field(default_factory=dict)
    upstream: dict[str, dict[str, str]] = field(default_factory=dict)  # for each node, its edges' labels

    def add(self, name: str, node: Node, edges: Mapping[str, str] | None = None) -> None:
        self.nodes[name], self.upstream[name] = node, dict(edges or {})

    @cached_property
    def graph(self) -> Graph:
        return {name: list(edges) for name, edges in self.upstream.items()}

    @cached_property
    def downstream(self) -> Graph:
        return reversed_graph(self.graph)

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.nodes)}

    @cached_property
    def edge_count(self) -> int:
        return sum(map(len, self.upstream.values()))

    @cached_property
    def sections(self) -> set[str]:
        return {node.section for node in self.nodes.values() if node.section}

    @cached_property
    def layers(self) -> dict[str, int]:
        """The column of each node: after all that it needs or, if it needs nothing, just before its first user."""
        layers: dict[str, int] = {}
        for name in upstream_first(self.graph):
            layers[name] = max((layers[each] + 1 for each in self.upstream[name]), default=0)
        for name, users in self.downstream.items():
            if users and not self.upstream[name]:
                layers[name] = min(map(layers.__getitem__, users)) - 1
        return layers


def of_members(job: Job) -> Dag:
    dag = Dag()
    for task in job.tasks.values():
        edges = {f"{job.name}/{name}": label for name, label in _edges(task, job).items()}
        for name, label in _watched(task).items():
            dag.add(name, Node(Shape.FOREIGN, name, (name,)))
            edges[name] = f"sensor {label}".strip()
        node = Node(
            Shape.TASK,
            task.name,
            (task.full_name,),
            _rule_of_member(task),
            task.section,
            _in_words(task.wait_for or task.condition),
        )
        dag.add(task.full_name, node, edges)
    return dag


def _rule_of_member(task: Task) -> str:
    waiting = "waits" if task.cmd else "sensor"
    words = (
        _rule(task.condition),
        waiting if task.wait_for else "",
        task.question and "approval",
        task.call and f"calls {task.call}",
        "" if task.for_each is None else "for each",
        "some days" if task.run_days.describe() else "",
        "needs past" if task.depends_on_past else "",
    )
    return " ".join(filter(None, words))


def of_jobs(shown: Iterable[str], linked: Mapping[str, Job]) -> Dag:
    """`linked` has the definition of each that depends on another."""
    dag = Dag()
    for name in shown:
        job = linked.get(name)
        needs = job.dependency if job else None
        file = job.watcher.wait_for if job and job.watcher else None
        rule = _rule(needs)
        if isinstance(file, CommandWait):
            rule = "on output"
        elif file is not None:
            rule = f"{rule} on file".strip()
        dag.add(
            name,
            Node(Shape.JOB, name, (name,), rule, needs=_in_words(needs or file)),
            _links(job) if job else {},
        )
    for name in [each for edges in dag.upstream.values() for each in edges if each not in dag.nodes]:
        dag.add(name, Node(Shape.JOB, name, (name,)))
    # Runs that opened under different definitions can depend on each other in a cycle.
    while found := list(cycles(dag.graph)):
        for cycle in found:
            del dag.upstream[cycle[-1]][cycle[0]]
        dag = Dag(dag.nodes, dag.upstream)
    return dag


def _links(job: Job) -> dict[str, str]:
    labels, links = _labels(job.dependency), {}
    for group, named in job.needed.items():
        parts = (f"{name.partition('/')[2] or 'it'} {labels[name]}".strip() for name in named)
        links[group] = f"after {some(list(parts))}" if job.needs_members_of(group) else labels[group]
    watched: dict[str, list[str]] = {}
    for task in job.tasks.values():
        for name, label in _watched(task).items():
            group, _, member = name.partition("/")
            watched.setdefault(group, []).append(f"{member or 'it'} {label}".strip())
    for group, members in watched.items():
        sensor = f"sensor on {some(dict.fromkeys(members))}"
        links[group] = f"{links[group] or 'S'}, {sensor}" if group in links else sensor
    for called in job.calls:
        links[called] = f"{links[called] or 'S'}, called" if called in links else "called"
    return links


def _watched(task: Task) -> dict[str, str]:
    return _labels(expression_in(task.wait_for))


def _edges(task: Task, job: Job) -> dict[str, str]:
    edges = _labels(task.condition)
    if task.teardown_of:
        # It waits for every task that uses its setup. Edges from the last of those are enough.
        earlier = {each for name in edges for each in names(job.tasks[name].condition)}
        return {name: "" for name in edges if name not in earlier} | {task.teardown_of: "teardown"}
    return edges


def _labels(expression: Expression | None) -> dict[str, str]:
    """The label for each name in the expression. Plain success has none."""
    asked: dict[str, dict[str, None]] = {name: {} for name in names(expression)}
    for name, words in _asked(expression, negated=False):
        asked[name][words] = None
    return {name: "" if list(words) == ["S"] else ", ".join(words) for name, words in asked.items()}


def _asked(expression: Expression | None, *, negated: bool) -> Iterator[tuple[str, str]]:
    sign = "not " if negated else ""
    match expression:
        case InState(letter, name):
            yield name, sign + letter
        case Compare(name=name):
            yield name, sign + show(expression)[len(f"(V:{name}.") : -1]
        case Not(operand):
            yield from _asked(operand, negated=not negated)
        case And(operands) | Or(operands):
            for operand in operands:
                yield from _asked(operand, negated=negated)


def _rule(expression: Expression | None) -> str:
    if isinstance(expression, Rule):
        return "" if expression.rule == "all_success" else expression.rule
    operators = set(_operators(expression, negated=False))
    if len(operators) > 1:
        return "and/or"
    return "any of" if "or" in operators else ""


def _operators(expression: Expression | None, *, negated: bool) -> Iterator[str]:
    """Each "and" and "or", as it would be with every `not` moved onto the edges."""
    if isinstance(expression, Not):
        yield from _operators(expression.operand, negated=not negated)
    elif isinstance(expression, And | Or):
        yield "or" if isinstance(expression, Or) != negated else "and"
        for operand in expression.operands:
            yield from _operators(operand, negated=negated)


def _in_words(needs: WaitFor | None) -> str:
    match needs:
        case None:
            return ""
        case FileWait(pattern):
            return f"the file {pattern}"
        case CommandWait(cmd):
            return f"the success of `{cmd[:_LONGEST]}`"
        case Rule(rule, upstream):
            return f"{'the success' if rule == 'all_success' else rule} of {some(upstream)}"
    written = show(needs)
    return f"{written[:_LONGEST]}…" if len(written) > _LONGEST else written
