"""The one evaluator of dependencies, in three values: true, false and not yet known.

Negations are pushed down to the leaves, and every gate counts its operands' truths. A change of one
name therefore costs the depth of the expression, not its width.

An expression that does not hold gets its verdict only when all that it names has finished. It is BLOCKED if a repair
would make it true, and otherwise SKIPPED. So `S:a` is BLOCKED when `a` fails, and `F:a` is SKIPPED when `a` succeeds.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from easytask_tui.definitions.expression import And, Compare, Expression, Not, Or, Rule
from easytask_tui.definitions.states import BAD, FINISHED, State, Truth
from easytask_tui.engine.model.atoms import EndedIn, Question, Seen, answer, fault, finding
from easytask_tui.engine.model.causes import (
    NAMES_KEPT,
    Blocked,
    Cause,
    NotNeeded,
    Some,
    Undone,
    undone_by_all,
)
from easytask_tui.engine.model.run_if import RULES
from easytask_tui.engine.model.waits import DEPENDENCY, ForDependency


class Verdict(NamedTuple):
    state: State  # TRIGGER to go, ACTIVE to wait, or the state to finish in
    cause: Cause | None = None
    wait: ForDependency = DEPENDENCY


GO = Verdict(State.TRIGGER)
_REPAIRED = Seen(State.SUCCESS, exit_code=0)


@dataclass(slots=True, eq=False)
class Gate:
    decisive: bool  # the truth that settles it alone: False for `and`, True for `or`
    parent: "Gate | None"
    operands: "list[Gate | Leaf]" = field(default_factory=list)
    counts: dict[Truth, int] = field(default_factory={True: 0, False: 0, None: 0}.copy)
    last_lacking: int = 0  # the operand at which `support` last stopped

    @property
    def truth(self) -> Truth:
        if self.counts[self.decisive]:
            return self.decisive
        return None if self.counts[None] else not self.decisive

    def add(self, operand: "Gate | Leaf") -> None:
        self.operands.append(operand)
        self.counts[None] += 1


@dataclass(slots=True, eq=False)
class Leaf:
    atom: Question
    negated: bool
    parent: Gate
    truth: Truth = None

    def read(self, seen: Seen) -> Truth:
        truth = answer(self.atom, seen)
        return truth if truth is None else truth != self.negated

    @property
    def may_hold_after_a_success(self) -> bool:
        is_any_value = isinstance(self.atom, Compare) and not self.atom.is_of_the_exit_code
        return is_any_value or bool(self.read(_REPAIRED))


class Condition:
    """An expression, kept up to date as the things that it names change.

    The names in `after` must finish before there is any verdict, which keeps a rerun in order even past an
    `or`. If the expression does not name one of them, such as a setup, that one must also not fail.
    """

    def __init__(
        self, expression: Expression | None, look: Callable[[str], Seen], after: Iterable[str] = ()
    ) -> None:
        self.seen: dict[str, Seen] = {}
        self.rule = expression.rule if isinstance(expression, Rule) else None
        self.root = Gate(decisive=False, parent=None)
        self.unfinished: dict[str, None] = {}
        self._leaves: dict[str, list[Leaf]] = {}
        self._after = dict.fromkeys(after)
        self._awaited: dict[str, None] = {}
        if expression:
            self._build(expression, self.root, negated=False)
        self.unnamed = [name for name in self._after if name not in self._leaves]
        for name in (*self._leaves, *self.unnamed):
            self.update(name, look(name))

    def _build(self, expression: Expression | EndedIn, parent: Gate, *, negated: bool) -> None:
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
                leaf = Leaf(expression, negated, parent)
                self._leaves.setdefault(expression.name, []).append(leaf)
                parent.add(leaf)

    def _build_gate(
        self, operands: Iterable[Expression | EndedIn], parent: Gate, *, decisive: bool, negated: bool = False
    ) -> None:
        gate = Gate(decisive, parent)
        parent.add(gate)
        for operand in operands:
            self._build(operand, gate, negated=negated)

    @property
    def truth(self) -> Truth:
        return self.root.truth

    def update(self, name: str, seen: Seen) -> bool:
        """Says whether the verdict may have changed. Most steps between waiting and a result do not change it."""
        self.seen[name] = seen
        is_finished = seen.state in FINISHED
        matters = is_finished or name not in self.unfinished
        if is_finished:
            self.unfinished.pop(name, None)
            self._awaited.pop(name, None)
        else:
            self.unfinished[name] = None
            if name in self._after:
                self._awaited[name] = None
        for leaf in self._leaves.get(name, ()):
            old, new = leaf.truth, leaf.read(seen)
            leaf.truth, matters = new, matters or old != new
            gate: Gate | None = leaf.parent
            while gate and old != new:
                before = gate.truth
                gate.counts[old] -= 1
                gate.counts[new] += 1
                old, new, gate = before, gate.truth, gate.parent
        return matters

    def support(self, name: str, look: Callable[[str], Seen]) -> list[str]:
        """The names that make the expression true together with this one. Empty if it has no part in that.

        It looks at as few names as it can, and does not use what `update` was told.
        """
        for leaf in self._leaves.get(name, ()):
            found = _holding(leaf, look)
            below: Gate | Leaf = leaf
            while found and (gate := below.parent):
                if not gate.decisive:
                    beside = _all_holding(gate, look, but=below)
                    found = [] if beside is None else found + beside
                below = gate
            if found:
                return list(dict.fromkeys(found))
        return []

    def would_use(self, name: str) -> bool:
        """Whether its success would count towards the expression. A failure handler's does not."""
        leaves = self._leaves.get(name, ())
        has_succeeded = name in self.seen and self.seen[name].state is State.SUCCESS
        return any(
            leaf.may_hold_after_a_success or (has_succeeded and isinstance(leaf.atom, Compare))
            for leaf in leaves
        )

    def lacking(self) -> list[str]:
        """The names that keep its verdict from being GO."""
        unnamed = (name for name in self.unnamed if self.seen[name].state in BAD)
        named = (leaf.atom.name for leaf in _leaves(self.root, holding=False))
        return list(dict.fromkeys([*self._awaited, *unnamed, *named]))

    def verdict(self) -> Verdict:
        if self._awaited:
            return Verdict(State.ACTIVE, wait=ForDependency(Some.of(self._awaited)))
        if self.unnamed and (failed := [name for name in self.unnamed if self.seen[name].state in BAD]):
            return self._blocked_by(failed)
        if self.truth:
            return GO
        if self.unfinished:
            return Verdict(State.ACTIVE, wait=ForDependency(Some.of(self.unfinished)))
        lacking = {leaf.atom.name: leaf for leaf in _leaves(self.root, holding=False)}
        if self._holds_but_for_faults(self.root):
            faults = (self._fault(leaf) for leaf in _leaves(self.root, holding=False))
            return Verdict(State.REJECTED, next(filter(None, faults)))
        if self._is_blocked():
            return self._blocked_by([name for name in lacking if self.seen[name].needs_repair])
        findings = (finding(leaf.atom, self.seen[name]) for name, leaf in islice(lacking.items(), NAMES_KEPT))
        return Verdict(State.SKIPPED, NotNeeded(tuple(findings), len(lacking)))

    def _blocked_by(self, names: list[str]) -> Verdict:
        undone = undone_by_all({self.seen[name].undone for name in names})
        return Verdict(State.BLOCKED, Blocked(Some.of(names), undone))

    def _is_blocked(self) -> bool:
        if self.rule is None:
            return self._holds_once_repaired(self.root)
        # A failure blocks as the rule's table says. Without one, it is as for an expression.
        states = {seen.state for seen in self.seen.values()}
        if states <= RULES[self.rule].blocks_among and not states.isdisjoint(BAD):
            return True
        return any(seen.undone for seen in self.seen.values()) and self._holds_once_repaired(self.root)

    def _holds_once_repaired(self, node: Gate | Leaf) -> bool:
        if isinstance(node, Leaf):
            seen = self.seen[node.atom.name]
            if seen.state in BAD or (seen.undone and not node.truth):
                return node.may_hold_after_a_success
            return bool(node.truth or self._fault(node))
        if not node.decisive:
            return all(map(self._holds_once_repaired, node.operands))
        # In an `or`, what is disabled counts as not due, unless all of it is.
        enabled = [operand for operand in node.operands if not self._is_disabled(operand)]
        return any(map(self._holds_once_repaired, enabled or node.operands))

    def _is_disabled(self, node: Gate | Leaf) -> bool:
        lacking = [self.seen[leaf.atom.name] for leaf in _leaves(node, holding=False)]
        return bool(lacking) and all(
            seen.undone is Undone.DISABLED and seen.state is State.SKIPPED for seen in lacking
        )

    def _holds_but_for_faults(self, node: Gate | Leaf) -> bool:
        if isinstance(node, Leaf):
            return bool(node.truth or self._fault(node))
        return (any if node.decisive else all)(map(self._holds_but_for_faults, node.operands))

    def _fault(self, leaf: Leaf) -> Cause | None:
        return fault(leaf.atom, self.seen[leaf.atom.name])


def _holding(node: Gate | Leaf, look: Callable[[str], Seen]) -> list[str]:
    """The names that make a node true now. Empty if it is not."""
    if isinstance(node, Leaf):
        return [node.atom.name] if node.read(look(node.atom.name)) else []
    if node.decisive:
        return [name for operand in node.operands for name in _holding(operand, look)]
    return _all_holding(node, look) or []


def _all_holding(gate: Gate, look: Callable[[str], Seen], but: Gate | Leaf | None = None) -> list[str] | None:
    """For an `and`. It goes on from the operand that was lacking last time, so a wide one costs its width once."""
    found: dict[int, list[str]] = {}
    for step in range(len(gate.operands)):
        place = (gate.last_lacking + step) % len(gate.operands)
        if (operand := gate.operands[place]) is not but:
            found[place] = _holding(operand, look)
            if not found[place]:
                gate.last_lacking = place
                return None
    return [name for place in sorted(found) for name in found[place]]


def _leaves(node: Gate | Leaf, *, holding: bool) -> Iterator[Leaf]:
    """Those that make a node true, or those that keep it from being true."""
    if bool(node.truth) != holding:
        return
    if isinstance(node, Leaf):
        yield node
    else:
        for operand in node.operands:
            yield from _leaves(operand, holding=holding)
