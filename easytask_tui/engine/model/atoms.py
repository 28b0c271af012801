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
    exit_code: int | None = None

    def value_for(self, question: Compare) -> str | None:
        if question.is_of_the_exit_code and self.exit_code is not None:
            return self.values.get(question.key, str(self.exit_code))
        return self.values.get(question.key) if self.state is State.SUCCESS else None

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
            if (text := seen.value_for(question)) is None or fault(question, seen):
                return None
            value = text if isinstance(question.literal, str) else Decimal(text)
            return bool(OPERATORS[question.operator](value, question.literal))


def fault(question: Question, seen: Seen) -> NoValue | MaskedValue | NotANumber | None:
    """Why a comparison has no answer although its task has a result."""
    if not isinstance(question, Compare):
        return None
    if (text := seen.value_for(question)) is None:
        return NoValue(question.name, question.key) if seen.state is State.SUCCESS else None
    if question.key in seen.masked:
        return MaskedValue(question.name, question.key)
    if not isinstance(question.literal, str) and not _NUMBER.fullmatch(text.strip()):
        return NotANumber(question.name, question.key, text)
    return None


def finding(question: Question, seen: Seen) -> Finding:
    if (
        isinstance(question, Compare)
        and (value := seen.value_for(question) or seen.values.get(question.key)) is not None
    ):
        return Finding(question.name, seen.state, key=question.key, value=value)
    return Finding(question.name, seen.state, seen.undone, seen.ignored, seen.has_run)
