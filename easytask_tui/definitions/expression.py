"""What a dependency says, once parsed."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TypeAlias

from easytask_tui.config.validation.problems import BadValue

EXIT_CODE = "exit_code"  # a key that every task has, unless it publishes its own

RULES = (
    *("all_success", "all_failed", "all_done", "all_done_min_one_success", "all_skipped"),
    *("one_success", "one_failed", "one_done"),
    *("none_failed", "none_failed_min_one_success", "none_skipped"),
)
USUAL_RULE, TEARDOWN_RULE = "all_success", "all_done"

OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


@dataclass(frozen=True, slots=True)
class InState:
    """`S:fetch`. The letter is upper case."""

    letter: str
    name: str


@dataclass(frozen=True, slots=True)
class Compare:
    """`V:count.rows > 1000`. A literal that is text comes only with `==` and `!=`."""

    name: str
    key: str
    operator: str
    literal: Decimal | str

    @property
    def is_of_the_exit_code(self) -> bool:
        """Then it has an answer after a failure too."""
        return self.key == EXIT_CODE


@dataclass(frozen=True, slots=True)
class Rule:
    """`depends_on` with its `run_if`. It is always a whole condition, and has no atoms."""

    rule: str  # one of RULES
    names: tuple[str, ...]  # once each


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple["Expression", ...]


Atom: TypeAlias = InState | Compare
Expression: TypeAlias = Atom | Not | And | Or | Rule


class BadExpression(BadValue):
    def __init__(self, fault: str, offset: int, remedy: str) -> None:
        self.column = offset + 1
        super().__init__(f"{fault}, at column {self.column}", remedy)


def atoms(expression: Expression) -> Iterator[Atom]:
    match expression:
        case Not(operand):
            yield from atoms(operand)
        case And(operands) | Or(operands):
            for operand in operands:
                yield from atoms(operand)
        case InState() | Compare():
            yield expression


def names(expression: Expression | None) -> list[str]:
    """Everything that the expression refers to, once each, in the order written."""
    if isinstance(expression, Rule):
        return list(expression.names)
    if isinstance(expression, InState):
        return [expression.name]
    return list(dict.fromkeys(atom.name for atom in atoms(expression))) if expression else []


def compares(expression: Expression) -> bool:
    return any(isinstance(atom, Compare) for atom in atoms(expression))


def show(expression: Expression) -> str:
    """The text that parses back to this expression; for a rule, its name and what it is over."""
    match expression:
        case InState(letter, name):
            return f"({letter}:{name})"
        case Compare(name, key, operator, literal):
            quote = "" if isinstance(literal, Decimal) else "'" if '"' in literal else '"'
            return f"(V:{name}.{key} {operator} {quote}{literal}{quote})"
        case Rule(rule, upstream):
            return f"{rule} of {', '.join(upstream)}"
        case Not(operand):
            return f"not {_bracketed(operand)}"
        case And(operands):
            return " and ".join(map(_bracketed, operands))
        case Or(operands):
            return " or ".join(map(_bracketed, operands))


def _bracketed(operand: Expression) -> str:
    return f"({show(operand)})" if isinstance(operand, And | Or) else show(operand)


def renamed(expression: Expression, new_names: Mapping[str, str]) -> Expression:
    match expression:
        case InState(name=name) | Compare(name=name):
            return replace(expression, name=new_names.get(name, name))
        case Rule(rule, upstream):
            return Rule(rule, tuple(dict.fromkeys(new_names.get(name, name) for name in upstream)))
        case Not(operand):
            return Not(renamed(operand, new_names))
        case And(operands) | Or(operands):
            return type(expression)(tuple(renamed(operand, new_names) for operand in operands))
