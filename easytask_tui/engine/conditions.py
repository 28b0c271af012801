"""The one evaluator of dependencies, in Kleene's three values.

Negations are pushed down to the leaves, and every gate counts its operands' truths. A change of one
name therefore costs the depth of the expression, not its width.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from easytask_tui.definitions.expression import And, Atom, Expression, Not, Or
from easytask_tui.definitions.states import BAD, FINISHED, State, Truth, letter_truth
from easytask_tui.engine.wording import NAMES_SHOWN, some


class Seen(NamedTuple):
    """A task run or a run, as those that depend on it see it."""

    state: State
    values: Mapping[str, str] = {}
    void: bool = False  # it was overtaken while held or waiting, and releases nothing


class Verdict(NamedTuple):
    state: State  # TRIGGER to go, ACTIVE to wait, or the state to finish in
    reason: str


GO = Verdict(State.TRIGGER, "")


@dataclass(slots=True, eq=False)
class _Gate:
    decisive: bool  # the truth that settles it alone: False for `and`, True for `or`
    parent: "_Gate | None"
    operands: "list[_Gate | _Leaf]" = field(default_factory=list)
    counts: Counter[Truth] = field(default_factory=Counter)

    @property
    def truth(self) -> Truth:
        if self.counts[self.decisive]:
            return self.decisive
        return None if self.counts[None] else not self.decisive


@dataclass(slots=True, eq=False)
class _Leaf:
    atom: Atom
    negated: bool
    parent: _Gate
    truth: Truth = None

    def read(self, seen: Seen) -> Truth:
        truth = None if seen.void else letter_truth(self.atom.letter, seen.state)
        return truth if truth is None else truth != self.negated


class Condition:
    """An expression, kept up to date as the things that it names change."""

    def __init__(self, expression: Expression, look: Callable[[str], Seen]) -> None:
        self.seen: dict[str, Seen] = {}
        self._unfinished: dict[str, None] = {}
        self._leaves: defaultdict[str, list[_Leaf]] = defaultdict(list)
        self._root = _Gate(decisive=False, parent=None)
        self._build(expression, self._root, negated=False)
        for name in self._leaves:
            self.update(name, look(name))

    def _build(self, expression: Expression, parent: _Gate, *, negated: bool) -> None:
        node: _Gate | _Leaf
        match expression:
            case Not(operand):
                return self._build(operand, parent, negated=not negated)
            case And(operands) | Or(operands):
                node = _Gate(isinstance(expression, Or) != negated, parent)
                for operand in operands:
                    self._build(operand, node, negated=negated)
            case _:
                node = _Leaf(expression, negated, parent)
                self._leaves[expression.name].append(node)
        parent.operands.append(node)
        parent.counts[None] += 1
        return None

    @property
    def truth(self) -> Truth:
        return self._root.truth

    def update(self, name: str, seen: Seen) -> None:
        self.seen[name] = seen
        if seen.state in FINISHED:
            self._unfinished.pop(name, None)
        else:
            self._unfinished[name] = None
        for leaf in self._leaves[name]:
            old, new = leaf.truth, leaf.read(seen)
            leaf.truth = new
            gate: _Gate | None = leaf.parent
            while gate and old != new:
                before = gate.truth
                gate.counts[old] -= 1
                gate.counts[new] += 1
                old, new, gate = before, gate.truth, gate.parent

    def holds_because_of(self, name: str) -> bool:
        """Whether this name is one of the reasons that the expression is true."""
        return any(leaf.truth and _true_to_the_root(leaf.parent) for leaf in self._leaves[name])

    def verdict(self) -> Verdict:
        if self.truth:
            return GO
        if self._unfinished:
            return Verdict(State.ACTIVE, f"waits for {some(self._unfinished)}")
        lacking = dict.fromkeys(leaf.atom.name for leaf in _lacking(self._root))
        if _could_hold(self._root, self._true_once_mended):
            bad = [name for name in lacking or self.seen if self.seen[name].state in BAD]
            return Verdict(State.BLOCKED, f"needs {some(bad)}")
        facts = [f"{name} is {self.seen[name].state.name}" for name in islice(lacking, NAMES_SHOWN)]
        return Verdict(State.SKIPPED, f"not needed: {some(facts, len(lacking))}")

    def _true_once_mended(self, leaf: _Leaf) -> bool:
        if self.seen[leaf.atom.name].state in BAD:
            return bool(leaf.read(Seen(State.SUCCESS)))
        return bool(leaf.truth)


def _true_to_the_root(gate: _Gate | None) -> bool:
    return gate is None or (bool(gate.truth) and _true_to_the_root(gate.parent))


def _lacking(node: _Gate | _Leaf) -> Iterator[_Leaf]:
    """The leaves that keep a node from being true."""
    if node.truth:
        return
    if isinstance(node, _Leaf):
        yield node
    else:
        for operand in node.operands:
            yield from _lacking(operand)


def _could_hold(node: _Gate | _Leaf, suppose: Callable[[_Leaf], bool]) -> bool:
    if isinstance(node, _Leaf):
        return suppose(node)
    combine = any if node.decisive else all
    return combine(_could_hold(operand, suppose) for operand in node.operands)
