"""The smallest questions that a dependency asks of one name."""

import re
from collections.abc import Collection, Mapping
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from easytask_tui.definitions.expression import OPERATORS, Atom, Compare, InState
from easytask_tui.definitions.states import BAD, FINISHED, State, Truth, letter_truth
from easytask_tui.engine.model.causes import (
    STARTS_NO_HANDLER,
    Finding,
    MaskedValue,
    NotANumber,
    NoValue,
    Undone,
)

# Stricter than Decimal, which would also take NaN, Infinity and 1_000.
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,6})?")


class Seen(NamedTuple):
    """A task run or a run, as those that depend on it see it."""

    state: State
    values: Mapping[str, str] = {}
    undone: Undone | None = None
    ignored: bool = False  # it failed, and counts as a success
    has_run: bool = True
    masked: Collection[str] = ()  # the keys of the values that hold a secret

    @property
    def needs_repair(self) -> bool:
        return self.state in BAD or self.undone is not None


class EndedIn(NamedTuple):
    """What a `run_if` rule asks of each upstream task."""

    name: str
    states: frozenset[State]


Question: TypeAlias = Atom | EndedIn


def answer(question: Question, seen: Seen) -> Truth:
    if seen.undone is Undone.DROPPED:
        return None
    match question:
        case InState(letter):
            return letter_truth(letter, seen.state)
        case EndedIn(_, states):
            if states == BAD and seen.undone in STARTS_NO_HANDLER:
                return False
            return seen.state in states if seen.state in FINISHED else None
        case Compare():
            if seen.state is not State.SUCCESS or fault(question, seen):
                return None
            text = seen.values[question.key]
            value = text if isinstance(question.literal, str) else Decimal(text)
            return bool(OPERATORS[question.operator](value, question.literal))


def fault(question: Question, seen: Seen) -> NoValue | MaskedValue | NotANumber | None:
    """Why a comparison has no answer although its task succeeded."""
    if not isinstance(question, Compare) or seen.state is not State.SUCCESS:
        return None
    text = seen.values.get(question.key)
    if text is None:
        return NoValue(question.name, question.key)
    if question.key in seen.masked:
        return MaskedValue(question.name, question.key)
    if not isinstance(question.literal, str) and not _NUMBER.fullmatch(text.strip()):
        return NotANumber(question.name, question.key, text)
    return None


def finding(question: Question, seen: Seen) -> Finding:
    if isinstance(question, Compare) and question.key in seen.values:
        return Finding(question.name, seen.state, key=question.key, value=seen.values[question.key])
    return Finding(question.name, seen.state, seen.undone, seen.ignored, seen.has_run)
