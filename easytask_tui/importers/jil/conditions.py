"""AutoSys's conditions. `&` and `|` have equal rank, and are read from left to right."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

from lark import Lark, Token, Transformer, UnexpectedInput

from easytask_tui.config.validation.limits import MAX_NESTING

_GRAMMAR = r"""
?start: chain
chain: _operand ((AND | OR) _operand)*
_operand: test | "(" chain ")"
test: KIND "(" NAME ["," LOOKBACK] ")" [COMPARISON]

KIND: /success|failure|done|terminated|notrunning|exitcode|value|[sfdtnev]/i
NAME: /[^\s(),&|]+/
LOOKBACK: /[0-9]{1,4}(?:[.:][0-9]{1,2})?/
COMPARISON: /(?:[!<>]=|[=<>])\s*(?:"[^"]*"|[^\s()&|]+)/
AND: /&&?|and/i
OR: /\|\|?|or/i
%ignore /\s+/
"""


class BadCondition(ValueError):
    pass


@dataclass(frozen=True)
class Test:
    kind: str  # the first letter of its name
    name: str
    lookback: str | None  # None for any age
    comparison: str
    depth = 0


@dataclass(frozen=True)
class Joined:
    operator: Literal["AND", "OR"]
    parts: list["Condition"]
    depth: int


Condition: TypeAlias = Test | Joined


class _Builder(Transformer[Token, Condition]):
    def test(self, children: list[Token]) -> Test:
        kind, name, lookback, comparison = children
        if (kind[0].lower() in "ev") != bool(comparison):
            raise BadCondition("compares what is no exit code or value, or lacks a comparison")
        age = None if lookback in (None, "9999") else str(lookback)
        return Test(kind[0].lower(), name.strip('"'), age, re.sub(r"\s", "", comparison or ""))

    def chain(self, children: list[Condition | Token]) -> Condition:
        left, *operands = (each for each in children if not isinstance(each, Token))
        for word, right in zip((each for each in children if isinstance(each, Token)), operands, strict=True):
            if isinstance(left, Joined) and left.operator == word.type:
                left.parts.append(right)
                left = Joined(left.operator, left.parts, max(left.depth, right.depth + 1))
            else:
                left = Joined(
                    "AND" if word.type == "AND" else "OR", [left, right], max(left.depth, right.depth) + 1
                )
            if left.depth > MAX_NESTING:
                raise BadCondition(f"is nested deeper than the limit of {MAX_NESTING} levels")
        return left


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


def parse_condition(text: str) -> Condition:
    try:
        condition: object = _parser().parse(text)
    except UnexpectedInput as cause:
        raise BadCondition(f"cannot be read from column {cause.column}") from None
    assert isinstance(condition, Test | Joined)
    return condition


def required(condition: Condition) -> Iterator[Condition]:
    """The parts that must each hold."""
    if isinstance(condition, Joined) and condition.operator == "AND":
        for part in condition.parts:
            yield from required(part)
    else:
        yield condition


def tests(condition: Condition) -> Iterator[Test]:
    if isinstance(condition, Test):
        yield condition
    else:
        for part in condition.parts:
            yield from tests(part)
