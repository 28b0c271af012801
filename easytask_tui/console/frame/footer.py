"""The footer: as many keys as fit, dropping the least needed first. A click on one presses it."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from easytask_tui.console.action import KeyAction
from easytask_tui.console.look import Look

_GAP = 2
_MOST_HINTS = 14  # more are hard to read, however wide the screen


class Footer:
    def __init__(self, lead: Text, actions: Sequence[KeyAction], width: int) -> None:
        shown = self._shown = [action for action in actions if action.footer and action.keys]
        excess = lead.cell_len + sum(map(_room_for, shown)) - _GAP - width
        for action in sorted(shown, key=lambda each: each.footer)[::-1]:
            if excess > 0 or len(shown) > _MOST_HINTS:
                shown.remove(action)
                excess -= _room_for(action)
        self._lead = Text.assemble(" " if excess < 0 else "", lead)

    def drawn(self, look: Look) -> Text:
        return self._lead + look.keys(*((each.shown_keys[0], each.label) for each in self._shown), gap=_GAP)

    def action_at(self, x: int) -> KeyAction | None:
        x -= self._lead.cell_len
        for action in self._shown:
            if 0 <= x < _room_for(action) - _GAP:
                return action
            x -= _room_for(action)
        return None


def _room_for(action: KeyAction) -> int:
    return cell_len(f"{action.shown_keys[0]} {action.label}") + _GAP
