"""The keys that are in force, and which of them each screen has.

A process has only one console. It gives `use_keys` the table of actions, with its user's own keys.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from easytask_tui.console.action import KeyAction

# The actions that mean nothing without a run.
IN_A_RUN = ("rerun", "mark", "terminate", "note", "bypass", "approve", "reject")
_OF_THE_APP = ("start", "next_problem", "suspend", "quit")  # they work on every screen

BY_ID: dict[str, KeyAction] = {}  # with the keys in force
USUAL_KEYS: dict[str, Sequence[str]] = {}  # by action


def with_keys(table: Iterable[KeyAction], keys: Mapping[str, str]) -> list[KeyAction]:
    return [replace(action, keys=keys.get(action.id, action.keys)) for action in table]


def use_keys(table: Sequence[KeyAction], keys: Mapping[str, str]) -> None:
    USUAL_KEYS.update((action.id, action.key_list) for action in table)
    BY_ID.update((action.id, action) for action in with_keys(table, keys))


def key_for(name: str) -> str:
    """For a hint. An action with no key is reached through the palette."""
    action = BY_ID[name]
    return action.shown_keys[0] if action.keys else f"{key_for('palette')}{action.label}"


def actions_of(screen: type, table: Iterable[KeyAction], *, shadowing: bool = True) -> list[KeyAction]:
    """What can be done on a screen.

    A screen's own key wins over the same key for opening another screen, or for freezing. On a screen that
    can go back, the quit key goes back too.
    """

    def is_own(action: KeyAction) -> bool:
        return not action.opens_screen and hasattr(screen, f"do_{action.id}")

    actions = [each for each in table if _works_everywhere(each) or is_own(each)]
    taken = {key for action in filter(is_own, actions) for key in action.key_list} if shadowing else set()
    changed = {
        action.id: ",".join(key for key in action.key_list if key not in taken)
        for action in actions
        if action.opens_screen or action.id == "freeze"
    }
    keys = {action.id: action.key_list for action in actions}
    if "back" in keys:
        changed |= {"back": ",".join(dict.fromkeys([*keys["back"], *keys["quit"]])), "quit": ""}
    return with_keys(actions, changed)


def _works_everywhere(action: KeyAction) -> bool:
    return action.sends or action.opens_screen or action.id in _OF_THE_APP
