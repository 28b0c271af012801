"""A condition laid out as a tree, with the truth of each part."""

from collections.abc import Iterator
from typing import NamedTuple

from easytask_tui.definitions.expression import USUAL_RULE, show
from easytask_tui.definitions.states import FINISHED, State, Truth
from easytask_tui.engine.explain.wording import describe, found
from easytask_tui.engine.model.atoms import EndedIn, Question, fault, finding
from easytask_tui.engine.model.conditions import Condition, Gate, Leaf

_OPERANDS_SHOWN = 12
_ENDINGS = {"succeeded": State.SUCCESS, "failed": State.FAILED, "was skipped": State.SKIPPED}


class Part(NamedTuple):
    depth: int
    text: str
    truth: Truth
    fact: str = ""


def parts_of(condition: Condition | None) -> list[Part]:
    if condition is None:
        return []
    depth = int(condition.rule not in (None, USUAL_RULE))  # the default goes without saying
    parts = [part for operand in condition.root.operands for part in _parts(condition, operand, depth)]
    return [Part(0, f"run_if {condition.rule}", condition.truth), *parts] if depth else parts


def _parts(condition: Condition, node: Gate | Leaf, depth: int) -> Iterator[Part]:
    if isinstance(node, Leaf):
        asked, seen = _asked(node.atom), condition.seen[node.atom.name]
        fact = describe(fault(node.atom, seen)) or found(finding(node.atom, seen))
        yield Part(depth, f"not {asked}" if node.negated else asked, node.truth, fact)
        return
    if len(node.operands) == 1:
        yield from _parts(condition, node.operands[0], depth)
        return
    yield Part(depth, "any of" if node.decisive else "all of", node.truth)
    operands = node.operands
    if len(operands) > _OPERANDS_SHOWN:  # those that settle it come first
        operands = sorted(operands, key=lambda each: (each.truth != node.decisive, each.truth is not None))
    for operand in operands[:_OPERANDS_SHOWN]:
        yield from _parts(condition, operand, depth + 1)
    if rest := operands[_OPERANDS_SHOWN:]:
        yield Part(depth + 1, f"and {len(rest):,} more", rest[0].truth)


def _asked(question: Question) -> str:
    if not isinstance(question, EndedIn):
        return show(question)
    wanted = [words for words, state in _ENDINGS.items() if state in question.states]
    return f"{question.name} {'finished' if question.states == FINISHED else ' or '.join(wanted)}"
