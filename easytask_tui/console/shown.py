"""The state as it is drawn. A success that is stale or bypassed has a letter, word and colour of its own."""

from collections import Counter
from enum import Enum
from typing import Protocol, TypeAlias

from easytask_tui.definitions import states
from easytask_tui.definitions.states import State
from easytask_tui.engine.model import rows


class Success(Enum):
    STALE = rows.STALE
    BYPASSED = rows.BYPASSED


Shown: TypeAlias = State | Success

BY_LETTER: dict[str, Shown] = {each.value: each for kind in (State, Success) for each in kind}
BY_URGENCY = tuple(BY_LETTER[letter] for letter in "FETB!GRDZAOU>SKIP")
URGENCY = {state: rank for rank, state in enumerate(BY_URGENCY)}
CAUSES = (State.FAILED, State.REJECTED, State.TERMINATED)  # a task's own failures, unlike BLOCKED
IN_PROGRESS = states.LIVE | {State.RESTARTING}
URGENT = states.BAD | IN_PROGRESS  # a row's note gives these before the problems of earlier runs
MEANINGS: dict[Shown, str] = {
    **dict(states.MEANINGS.items()),
    Success.STALE: "It succeeded, on a result that has since been replaced.",
    Success.BYPASSED: "An operator bypassed it. It counts as a success.",
}


class HasResult(Protocol):
    @property
    def state(self) -> State: ...
    @property
    def stale(self) -> object: ...
    @property
    def bypassed(self) -> object: ...
    @property
    def started_at(self) -> float | None: ...


def shown(of: HasResult) -> Shown:
    """A group that ran some members and bypassed others is a success, and its note tells of those."""
    return shown_as(of.state, of.stale, of.bypassed and of.started_at is None)


def shown_as(state: State, stale: object, bypassed: object) -> Shown:
    if state is not State.SUCCESS:
        return state
    if stale:
        return Success.STALE
    return Success.BYPASSED if bypassed else state


def worst_first(counts: Counter[Shown]) -> list[tuple[Shown, int]]:
    """The states that have a count, each with that count."""
    return [(state, counts[state]) for state in BY_URGENCY if counts[state]]
