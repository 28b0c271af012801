"""The states, and what a state letter in an expression makes of each.

They are not in the engine, because the loader needs them too, to find expressions that can never hold.
"""

from enum import Enum
from typing import TypeAlias


class State(Enum):
    IDLE = "I"
    ACTIVE = "A"
    TRIGGER = "Z"
    STARTED = "D"
    RUNNING = "R"
    SUCCESS = "S"
    FAILED = "F"
    TERMINATED = "T"
    REJECTED = "E"
    RESTARTING = "G"
    FREEZE = "O"
    UNFREEZE = "U"
    PASSIVE = "P"
    SKIPPED = "K"
    BLOCKED = "B"

    __hash__ = object.__hash__  # Enum's own is written in Python, and is called fifty times for each task run


BAD = frozenset({State.FAILED, State.TERMINATED, State.REJECTED, State.BLOCKED})
FINISHED = BAD | {State.SUCCESS, State.SKIPPED}
LIVE = frozenset({State.TRIGGER, State.STARTED, State.RUNNING})

MEANINGS = {
    State.IDLE: "Waiting for its trigger.",
    State.ACTIVE: "Its run is open; it waits for dependencies or a slot.",
    State.TRIGGER: "The decision to start it is stored.",
    State.STARTED: "A runner has accepted it.",
    State.RUNNING: "Its process is running.",
    State.SUCCESS: "It exited with code 0, or was marked so.",
    State.FAILED: "Its last attempt exited non-zero, timed out or was lost.",
    State.TERMINATED: "An operator stopped it.",
    State.REJECTED: "It could not be started.",
    State.RESTARTING: "Between attempts.",
    State.FREEZE: "Frozen for the day.",
    State.UNFREEZE: "Unfrozen, and not triggered since.",
    State.PASSIVE: "Disabled.",
    State.SKIPPED: "It did not run; its reason says why.",
    State.BLOCKED: "It needs the success of something that failed or was not done.",
}

# None is "not yet known".
Truth: TypeAlias = bool | None

# A letter that asks how something ended is unknown until it has ended. Being killed says nothing
# about whether a task would have failed, so `not (F:audit)` does not go ahead on a killed audit.
_ENDINGS: dict[State, dict[str, Truth]] = {
    State.SUCCESS: {"S": True},
    State.FAILED: {"F": True},
    State.REJECTED: {"F": True, "E": True},
    State.TERMINATED: {"F": None, "T": True},
    State.SKIPPED: {"K": True},
}


def letter_truth(letter: str, state: State) -> Truth:
    if letter not in "SFTEK":
        return letter == state.value
    ending = _ENDINGS.get(state)
    return None if ending is None else ending.get(letter, False)


def parse_state(text: str) -> State:
    """From its word or its letter, in either case."""
    for state in State:
        if text.upper() in (state.name, state.value):
            return state
    raise ValueError(f"{text!r} is not a state; `easytask scheduler state-codes` lists them")
