"""Something that a key or the palette can do."""

from dataclasses import dataclass
from enum import Enum, auto


class Needs(Enum):
    NOTHING = auto()
    SENDER = auto()  # it sends an event
    OWNER = auto()  # it sends one that only the owner may
    VACANCY = auto()  # it starts a scheduler


@dataclass(frozen=True)
class Action:
    id: str  # it is done by the method `do_<id>` of the screen, the Operator or the app
    keys: str  # in Textual's words; with none, it is only in the palette
    label: str
    description: str
    needs: Needs = Needs.NOTHING
    footer: int = 0  # if not 0, it is in the footer; the highest are the first to go when room is short
    palette: bool = True

    @property
    def shown_keys(self) -> list[str]:
        return [_KEY_NAMES.get(key, key) for key in self.keys.split(",") if key]

    @property
    def sends(self) -> bool:
        return self.needs in (Needs.SENDER, Needs.OWNER)


_KEY_NAMES = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "pgup",
    "pagedown": "pgdn",
    "escape": "esc",
    "full_stop": ".",
    "slash": "/",
    "colon": ":",
    "question_mark": "?",
    "exclamation_mark": "!",
}
