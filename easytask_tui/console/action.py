"""Something that a key or the palette can do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache

from textual.binding import Binding
from textual.keys import format_key


class Needs(Enum):
    NOTHING = auto()
    SENDER = auto()  # it sends an event
    OWNER = auto()  # it sends one that only the owner may
    WRITER = auto()  # it writes the files, and then sends one
    NO_SCHEDULER = auto()  # it starts a scheduler


@dataclass(frozen=True)
class KeyAction:
    id: str  # done by the method `do_<id>` of the screen, the Operator or the app
    keys: str  # as Textual names them; with none, it is only in the palette
    label: str
    description: str
    needs: Needs = Needs.NOTHING
    footer: int = 0  # its rank there; 0 is never shown, and the highest go first when room is short
    palette: bool = True
    also_called: str = ""  # another scheduler's word for it, which the palette knows
    opens_screen: bool = False  # one of `screens.py`

    @property
    def key_list(self) -> tuple[str, ...]:
        return key_names(self.keys)

    @property
    def shown_keys(self) -> list[str]:
        return [shown_key(key) for key in self.key_list]

    @property
    def sends(self) -> bool:
        return self.needs in (Needs.SENDER, Needs.OWNER, Needs.WRITER)


@cache
def key_names(keys: str) -> tuple[str, ...]:
    """Of keys with commas between. They are Textual's own names, so that "]" equals "right_square_bracket"."""
    return tuple(each.key for each in Binding.make_bindings([Binding(keys, "")])) if keys else ()


def with_ranks(actions: Iterable[KeyAction], ranks: Mapping[str, int]) -> list[KeyAction]:
    """Gives some of them another rank in the footer."""
    return [replace(each, footer=ranks[each.id]) if each.id in ranks else each for each in actions]


def with_labels(actions: Iterable[KeyAction], labels: Mapping[str, str]) -> list[KeyAction]:
    return [replace(each, label=labels[each.id]) if each.id in labels else each for each in actions]


_KEY_NAMES = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "pgup",
    "pagedown": "pgdn",
    "escape": "esc",
    "space": "space",
    "tab": "tab",
    "enter": "enter",
    "backspace": "backspace",
    "delete": "del",
    "slash": "/",
    "plus": "+",
    "minus": "-",
    "at": "@",
}


def shown_key(key: str) -> str:
    return _KEY_NAMES.get(key) or format_key(key)
