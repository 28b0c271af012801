"""Help: the keys that this console offers, and what its states mean."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from easytask_tui.console.action import Action
from easytask_tui.console.actions import BY_ID
from easytask_tui.console.dialogs.dialog import CLOSE, Choice, Dialog
from easytask_tui.console.look import Look
from easytask_tui.definitions.states import MEANINGS

_SIDE_BY_SIDE = 130


def help_dialog(look: Look, actions: Sequence[Action], width: int) -> Dialog:
    keys = Table.grid(padding=(0, 2))
    for action in sorted(actions, key=lambda each: not each.keys):
        shown_keys = " ".join(action.shown_keys) or BY_ID["palette"].shown_keys[0]
        keys.add_row(Text(shown_keys, f"bold {look.accent}"), Text(action.description))
    states = Table.grid(padding=(0, 2))
    states.add_column(no_wrap=True)
    for state, meaning in MEANINGS.items():
        states.add_row(look.badge(state), Text(meaning))
    recent = Text(
        "RECENT ends with the latest: ▪ is a success, and any other result is its letter.\n"
        "* marks a definition that differs on disk.",
        look.muted,
    )
    legend = Group(states, Text(), recent)

    body: RenderableType = Group(keys, Text(), legend)
    if width >= _SIDE_BY_SIDE:
        body = Table.grid(padding=(0, 4))
        body.add_row(keys, legend)
    dialog = Dialog(look, "Help: keys and states", body, [Choice("", "↑ ↓", "scroll"), CLOSE], id="help")
    dialog.set_class(width >= _SIDE_BY_SIDE, "wide")
    return dialog
