"""A condition in plain words. `not` is worked into the words, since "not failed" is easily misread."""

from decimal import Decimal
from typing import NamedTuple

from easytask_tui.definitions.expression import And, Compare, Expression, InState, Not, Or, Rule
from easytask_tui.definitions.states import State

_NAMES_SHOWN = 8
_ENDINGS = {  # what follows "has", when the letter is true and when it is false
    "S": ("succeeded", "ended without success"),
    "F": ("failed", "succeeded or been skipped"),
    "T": ("been terminated", "ended without being terminated"),
    "E": ("been rejected", "ended without being rejected"),
    "K": ("been skipped", "ended without being skipped"),
}
_RELATIONS = {
    "<": ("below", "at least"),
    "<=": ("at most", "above"),
    ">": ("above", "at most"),
    ">=": ("at least", "below"),
    "==": ("equal to", "other than"),
    "!=": ("other than", "equal to"),
}
_RULES = {  # whether it is about all of them, what follows "has", and any proviso
    "all_success": (True, "succeeded", ""),
    "all_failed": (True, "failed", ""),
    "all_done": (True, "ended, in any way", ""),
    "all_done_min_one_success": (True, "ended", ", none was skipped, and at least one succeeded"),
    "all_skipped": (True, "been skipped", ""),
    "one_success": (False, "succeeded", ""),
    "one_failed": (False, "failed", ""),
    "one_done": (False, "succeeded or failed", ""),
    "none_failed": (True, "succeeded or been skipped", ""),
    "none_failed_min_one_success": (True, "succeeded or been skipped", ", and at least one succeeded"),
    "none_skipped": (True, "ended without being skipped", ""),
}


class IndentedLine(NamedTuple):
    depth: int
    words: str


class _Fact(NamedTuple):
    name: str
    verb: str  # "has" or "is"
    rest: str


class _Several(NamedTuple):
    needs_all: bool
    parts: list["_Fact | _Several"]


def in_english(condition: Expression) -> list[IndentedLine]:
    """What follows "Starts when": one clause, or an outline where a sentence could be read in two ways."""
    if isinstance(condition, Rule):
        needs_all, rest, suffix = _RULES[condition.rule]
        return [IndentedLine(0, _clause(list(condition.names), "has", rest, needs_all) + suffix)]
    return _outline(_without_not(condition, True), 0)


def _without_not(expression: Expression, truth: bool) -> _Fact | _Several:
    match expression:
        case InState(letter, name) if letter in _ENDINGS:
            return _Fact(name, "has", _ENDINGS[letter][not truth])
        case InState(letter, name):
            return _Fact(name, "is", ("" if truth else "not ") + State(letter).name)
        case Compare(name, key, operator, literal):
            value = literal if isinstance(literal, Decimal) else f'"{literal}"'
            return _Fact(name, "has", f"succeeded with its {key} {_RELATIONS[operator][not truth]} {value}")
        case Not(operand):
            return _without_not(operand, not truth)
    assert isinstance(expression, And | Or)  # a rule is never a part
    whole = _Several(isinstance(expression, And) == truth, [])
    for operand in expression.operands:
        part = _without_not(operand, truth)
        if isinstance(part, _Several) and part.needs_all == whole.needs_all:
            whole.parts.extend(part.parts)
        else:
            whole.parts.append(part)
    return whole


def _outline(node: _Fact | _Several, depth: int) -> list[IndentedLine]:
    if isinstance(node, _Fact):
        return [IndentedLine(depth, " ".join(node))]
    alike: dict[tuple[str, str], list[str]] = {}
    for part in node.parts:
        if isinstance(part, _Fact):
            alike.setdefault((part.verb, part.rest), []).append(part.name)
    lines = [IndentedLine(depth + 1, _clause(names, *said, node.needs_all)) for said, names in alike.items()]
    lines += [line for part in node.parts if isinstance(part, _Several) for line in _outline(part, depth + 1)]
    if len(lines) == 1:
        return [IndentedLine(depth, lines[0].words)]
    return [IndentedLine(depth, "all of these hold:" if node.needs_all else "any of these holds:"), *lines]


def _clause(names: list[str], verb: str, rest: str, needs_all: bool) -> str:
    names = list(dict.fromkeys(names))
    if len(names) == 1:
        return f"{names[0]} {verb} {rest}"
    is_long = len(names) > _NAMES_SHOWN + 1
    *leading, last = [*names[:_NAMES_SHOWN], f"{len(names) - _NAMES_SHOWN:,} more"] if is_long else names
    if not needs_all:
        return f"{', '.join(leading)} or {last} {verb} {rest}"
    each = "both" if len(names) == 2 else "all"
    return f"{', '.join(leading)} and {last} {'have' if verb == 'has' else 'are'} {each} {rest}"
