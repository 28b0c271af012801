"""What a dependency says, once parsed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class InState:
    """`S:fetch`. The letter is upper case."""

    letter: str
    name: str


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Expression"


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple["Expression", ...]


Atom: TypeAlias = InState
Expression: TypeAlias = Atom | Not | And | Or


def atoms(expression: Expression) -> Iterator[Atom]:
    match expression:
        case Not(operand):
            yield from atoms(operand)
        case And(operands) | Or(operands):
            for operand in operands:
                yield from atoms(operand)
        case _:
            yield expression


def names(expression: Expression | None) -> list[str]:
    """Everything that the expression refers to, once each, in the order written."""
    return list(dict.fromkeys(atom.name for atom in atoms(expression))) if expression else []


def show(expression: Expression) -> str:
    """The text that parses back to this expression."""
    match expression:
        case InState(letter, name):
            return f"({letter}:{name})"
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
        case InState(letter, name):
            return InState(letter, new_names.get(name, name))
        case Not(operand):
            return Not(renamed(operand, new_names))
        case And(operands) | Or(operands):
            return type(expression)(tuple(renamed(operand, new_names) for operand in operands))
