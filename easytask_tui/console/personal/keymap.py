"""The `[keys]` of a personal settings file: what may be written there, and what would clash."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import nearest, quoted
from easytask_tui.console.action import KeyAction, key_names, shown_key
from easytask_tui.console.actions import ACTIONS
from easytask_tui.console.grid.screen import GridScreen
from easytask_tui.console.keys import actions_of, with_keys
from easytask_tui.console.screens import SCREENS

NAMES = [action.id for action in ACTIONS]
_SPELLINGS = {"esc": "escape", "return": "enter", "pgup": "pageup", "pgdn": "pagedown", "del": "delete"}
_MOVES = "up|down|left|right|home|end|pageup|pagedown|insert|delete|f[1-9]|f1[0-2]"
_NAMED = re.compile(rf"enter|escape|space|backspace|(shift\+)?tab|ctrl\+[a-z]|(ctrl\+)?(shift\+)?({_MOVES})")
_TAKEN = {
    "ctrl+c": "always quits",
    "ctrl+q": "always quits",
    "ctrl+z": "always suspends",
    "ctrl+h": "reaches the console as backspace",
    "ctrl+i": "reaches the console as tab",
    "ctrl+m": "reaches the console as enter",
}
_KEY_FORM = 'Write one character, or a name such as "ctrl+r", "f5", "space" or "pagedown". A capital is "R".'


def read_keys(written: Mapping[str, object]) -> tuple[dict[str, str], list[tuple[str, BadValue]]]:
    """The keys of each action, and the faults, each with the name that it is written under."""
    keys, faults = {}, []
    for name, value in written.items():
        try:
            action = _action(name)
            keys[action.id] = _keys_for(action, value)
        except BadValue as fault:
            faults.append((name, fault))
    if keys and not faults:  # only then, since looking for clashes imports every screen
        faults = list(_clashes(keys))
    return keys, faults


def _action(name: str) -> KeyAction:
    if name == "suspend":
        raise BadValue("the key that suspends is the terminal's own", "Remove this line.")
    if name in NAMES:
        return ACTIONS[NAMES.index(name)]
    if name in ("confirm", "yes", "cancel"):
        raise BadValue("the keys of a question cannot be changed: only y confirms", "Remove this line.")
    if name in ("theme", "mouse"):
        raise BadValue(f"{quoted(name)} is a setting, not an action", "Move it above [keys].")
    guess = nearest(name, NAMES) or _with_the_same_first_word(name)
    remedy = f"Did you mean {quoted(guess)}?" if guess else f"The actions are {', '.join(sorted(NAMES))}."
    raise BadValue(f"{quoted(name)} is not an action", remedy)


def _with_the_same_first_word(name: str) -> str | None:
    """A screen's own actions start with its name, as `why_fix` does."""
    start = name.partition("_")[0] + "_"
    alike = [each for each in NAMES if each.startswith(start)]
    return alike[0] if len(alike) == 1 else None


def _keys_for(action: KeyAction, value: object) -> str:
    listed = value if isinstance(value, list) else [value]
    if not all(isinstance(key, str) for key in listed):
        raise BadValue(
            f"the keys of {quoted(action.id)} must be text", 'Write "J", or a list such as ["J", "f5"].'
        )
    keys = dict.fromkeys(_key(str(key)) for key in listed if key)
    if "y" in keys and action.sends:
        fault = f'"y" confirms, so holding it down would both ask for {quoted(action.id)} and agree to it'
        raise BadValue(fault, "Choose another key.")
    if not keys and not action.palette:
        raise BadValue(f"{quoted(action.id)} is not in the palette, so it needs a key", "Give it one.")
    return ",".join(keys)


def _key(written: str) -> str:
    if len(written) == 1 and written.isprintable():
        if named := {",": "comma", " ": "space"}.get(written):  # a binding is a list of keys, spaced freely
            return named
        return key_names(written)[0]
    key = _SPELLINGS.get(written.lower(), written.lower().replace("-", "+"))
    if key in _TAKEN:
        raise BadValue(f"{quoted(written)} {_TAKEN[key]}", "Choose another key.")
    if not _NAMED.fullmatch(key):
        raise BadValue(f"{quoted(written)} is not a key", _KEY_FORM)
    return key


def _clashes(keys: Mapping[str, str]) -> Iterator[tuple[str, BadValue]]:
    """Two actions may share a key if no screen has both."""
    table, told = with_keys(ACTIONS, keys), set()
    screens: dict[str, type] = {"grid": GridScreen} | {name: entry.load() for name, entry in SCREENS.items()}
    for place, screen in screens.items():
        actions = actions_of(screen, table, shadowing=screen is not GridScreen)
        for pair in combinations(actions, 2):
            ours, other = sorted(pair, key=lambda action: action.id not in keys)
            for key in sorted({*ours.key_list} & {*other.key_list}):
                if ours.id in keys and (ours.id, other.id, key) not in told:
                    told.add((ours.id, other.id, key))
                    fault = (
                        f"{quoted(shown_key(key))} would do both {quoted(ours.id)} and {quoted(other.id)} "
                        f"on the {place} screen"
                    )
                    yield (
                        ours.id,
                        BadValue(fault, f"Choose another key, or give {quoted(other.id)} a new one too."),
                    )
