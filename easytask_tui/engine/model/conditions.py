"""The one evaluator of dependencies, in Kleene's three values.

Negations are pushed down to the leaves, and every gate counts its operands' truths. A change of one
name therefore costs the depth of the expression, not its width.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.expression import And, Compare, Expression, Not, Or, Rule, show
from easytask_tui.definitions.states import BAD, FINISHED, State, Truth
from easytask_tui.engine.explain.phrases import NAMES_SHOWN, some
from easytask_tui.engine.model.atoms import EndedIn, Question, Seen, answer, fault
from easytask_tui.engine.model.run_if import RULES


class Verdict(NamedTuple):
    state: State  # TRIGGER to go, ACTIVE to wait, or the state to finish in
    reason: str


class Part(NamedTuple):
    """A line of an expression laid out as a tree."""

    depth: int
    text: str
    truth: Truth
    fact: str = ""


_OPERANDS_SHOWN = 12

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

    def add(self, operand: "_Gate | _Leaf") -> None:
        self.operands.append(operand)
        self.counts[None] += 1


@dataclass(slots=True, eq=False)
class _Leaf:
    atom: Question
    negated: bool
    parent: _Gate
    truth: Truth = None

    def read(self, seen: Seen) -> Truth:
        truth = answer(self.atom, seen)
        return truth if truth is None else truth != self.negated


class Condition:
    """An expression, kept up to date as the things that it names change."""

    def __init__(self, expression: Expression, look: Callable[[str], Seen]) -> None:
        self.seen: dict[str, Seen] = {}
        self._unfinished: dict[str, None] = {}
        self._leaves: defaultdict[str, list[_Leaf]] = defaultdict(list)
        self._rule = expression.rule if isinstance(expression, Rule) else None
        self._root = _Gate(decisive=False, parent=None)
        self._build(expression, self._root, negated=False)
        for name in self._leaves:
            self.update(name, look(name))

    def _build(self, expression: Expression | EndedIn, parent: _Gate, *, negated: bool) -> None:
        match expression:
            case Not(operand):
                self._build(operand, parent, negated=not negated)
            case And(operands) | Or(operands):
                self._build_gate(
                    operands, parent, decisive=isinstance(expression, Or) != negated, negated=negated
                )
            case Rule(rule, names):
                for states, decisive in ((RULES[rule].every, False), (RULES[rule].some, True)):
                    if states:
                        self._build_gate([EndedIn(name, states) for name in names], parent, decisive=decisive)
            case _:
                leaf = _Leaf(expression, negated, parent)
                self._leaves[expression.name].append(leaf)
                parent.add(leaf)

    def _build_gate(
        self,
        operands: Iterable[Expression | EndedIn],
        parent: _Gate,
        *,
        decisive: bool,
        negated: bool = False,
    ) -> None:
        gate = _Gate(decisive, parent)
        parent.add(gate)
        for operand in operands:
            self._build(operand, gate, negated=negated)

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

    def lacking(self) -> list[str]:
        """The names that keep it from being true."""
        return list(dict.fromkeys(leaf.atom.name for leaf in _lacking(self._root)))

    def parts(self) -> list[Part]:
        if self._rule in (None, "all_success"):  # the default goes without saying
            return [part for operand in self._root.operands for part in self._parts(operand, 0)]
        demands = (part for operand in self._root.operands for part in self._parts(operand, 1))
        return [Part(0, f"run_if {self._rule}", self.truth), *demands]

    def _parts(self, node: _Gate | _Leaf, depth: int) -> Iterator[Part]:
        if isinstance(node, _Leaf):
            asked = node.atom.words if isinstance(node.atom, EndedIn) else show(node.atom)
            yield Part(
                depth,
                f"not {asked}" if node.negated else asked,
                node.truth,
                self._fault(node) or self._fact(node),
            )
            return
        if len(node.operands) == 1:
            yield from self._parts(node.operands[0], depth)
            return
        yield Part(depth, "any of" if node.decisive else "all of", node.truth)
        operands = node.operands
        if len(operands) > _OPERANDS_SHOWN:  # those that settle it come first
            operands = sorted(
                operands, key=lambda each: (each.truth != node.decisive, each.truth is not None)
            )
        for operand in operands[:_OPERANDS_SHOWN]:
            yield from self._parts(operand, depth + 1)
        if rest := operands[_OPERANDS_SHOWN:]:
            yield Part(depth + 1, f"and {len(rest):,} more", rest[0].truth)

    def verdict(self) -> Verdict:
        if self.truth:
            return GO
        if self._unfinished:
            return Verdict(State.ACTIVE, f"waits for {some(self._unfinished)}")
        lacking = {leaf.atom.name: leaf for leaf in _lacking(self._root)}
        if _could_hold(self._root, lambda leaf: bool(leaf.truth or self._fault(leaf))):
            faults = (self._fault(leaf) for leaf in _lacking(self._root))
            return Verdict(State.REJECTED, next(filter(None, faults)))
        if self._is_blocked():
            bad = [name for name in lacking if self.seen[name].state in BAD]
            return Verdict(State.BLOCKED, f"needs {some(bad)}")
        facts = [self._fact(leaf) for leaf in islice(lacking.values(), NAMES_SHOWN)]
        return Verdict(State.SKIPPED, f"not needed: {some(facts, len(lacking))}")

    def _is_blocked(self) -> bool:
        if self._rule is None:
            return _could_hold(self._root, self._true_once_mended)
        states = {seen.state for seen in self.seen.values()}
        return states <= RULES[self._rule].blocks_among and not states.isdisjoint(BAD)

    def _true_once_mended(self, leaf: _Leaf) -> bool:
        if self.seen[leaf.atom.name].state in BAD:
            return isinstance(leaf.atom, Compare) or bool(leaf.read(Seen(State.SUCCESS)))
        return bool(leaf.truth or self._fault(leaf))

    def _fault(self, leaf: _Leaf) -> str | None:
        return fault(leaf.atom, self.seen[leaf.atom.name])

    def _fact(self, leaf: _Leaf) -> str:
        atom, seen = leaf.atom, self.seen[leaf.atom.name]
        if isinstance(atom, Compare) and atom.key in seen.values:
            return f"{atom.name}.{atom.key} is {quoted(seen.values[atom.key])}"
        return f"{atom.name} {seen.really}" if seen.really else f"{atom.name} is {seen.state.name}"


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
