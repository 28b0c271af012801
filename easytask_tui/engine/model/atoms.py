"""The smallest questions that a dependency asks of one name."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.expression import OPERATORS, Atom, Compare, InState
from easytask_tui.definitions.states import FINISHED, State, Truth, letter_truth

# Stricter than Decimal, which would also take NaN, Infinity and 1_000.
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,6})?")


class Seen(NamedTuple):
    """A task run or a run, as those that depend on it see it."""

    state: State
    values: Mapping[str, str] = {}
    void: bool = False  # it was overtaken while held or waiting, and releases nothing
    really: str | None = None  # what is so, where the state is only what that counts as


class EndedIn(NamedTuple):
    """What a `run_if` rule asks of each upstream task."""

    name: str
    states: frozenset[State]

    @property
    def words(self) -> str:
        kinds = {"succeeded": State.SUCCESS, "ended badly": State.FAILED, "was skipped": State.SKIPPED}
        wanted = [words for words, state in kinds.items() if state in self.states]
        return f"{self.name} {'finished' if self.states == FINISHED else ' or '.join(wanted)}"


Question: TypeAlias = Atom | EndedIn


def answer(question: Question, seen: Seen) -> Truth:
    if seen.void:
        return None
    match question:
        case InState(letter):
            return letter_truth(letter, seen.state)
        case EndedIn(_, states):
            return seen.state in states if seen.state in FINISHED else None
        case Compare():
            if seen.state is not State.SUCCESS or fault(question, seen):
                return None
            text = seen.values[question.key]
            value = text if isinstance(question.literal, str) else Decimal(text)
            return bool(OPERATORS[question.operator](value, question.literal))


def fault(question: Question, seen: Seen) -> str | None:
    """Why a comparison has no answer although its task succeeded."""
    if not isinstance(question, Compare) or seen.state is not State.SUCCESS:
        return None
    text = seen.values.get(question.key)
    if text is None:
        return f"{question.name} published no value {quoted(question.key)}"
    if not isinstance(question.literal, str) and not _NUMBER.fullmatch(text.strip()):
        return f"the value {question.name}.{question.key} is {quoted(text)}, which is not a number"
    return None
