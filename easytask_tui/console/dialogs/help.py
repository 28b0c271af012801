"""Help: the keys that this console offers here, by what they are for, and what its states mean."""

from collections.abc import Collection, Iterable, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from easytask_tui.console.action import KeyAction
from easytask_tui.console.dialogs.dialog import CLOSE, Choice, Dialog
from easytask_tui.console.keys import key_for
from easytask_tui.console.look import Look
from easytask_tui.console.shown import MEANINGS

_SIDE_BY_SIDE = 130
_MOVES = ("up", "down", "page_up", "page_down", "first", "last", "pane_up", "pane_down")
# With its heading, this fills the first page at 24 lines.
_MAIN_KEYS = (
    *("next_problem", "problems", "why", "logs", "rerun", "force_run"),
    *("terminate", "freeze", "bypass", "history", "events", "filter", "palette", "quit"),
)
_MAIN = "Main keys"
_HERE, _LOOK, _CHANGE, _MOVE, _CONSOLE = "On this screen", "Look", "Act", "Move", "The console"


def help_dialog(
    look: Look,
    actions: Sequence[KeyAction],
    own: Collection[str],
    legend: Sequence[tuple[str, str]],
    width: int,
) -> Dialog:
    """`own` names the actions that belong to the screen."""
    topics: dict[str, list[tuple[str, str]]] = {
        title: [] for title in (_MAIN, _HERE, _LOOK, _CHANGE, _MOVE, _CONSOLE)
    }
    for action in sorted(actions, key=lambda each: not each.keys):
        keys = " ".join(action.shown_keys) or key_for("palette")
        topics[_topic(action, own)].append((keys, action.description))
    key_width = max(len(keys) for lines in topics.values() for keys, _ in lines)

    def listing(title: str, lines: Sequence[tuple[str, str]]) -> list[RenderableType]:
        rows = ((Text(keys.ljust(key_width), f"bold {look.accent}"), words) for keys, words in lines)
        return _section(look, title, rows) if lines else []

    first = [part for title in (_MAIN, _HERE, _LOOK, _CHANGE) for part in listing(title, topics[title])]
    rest = [
        *_section(look, "States", ((look.badge(state), meaning) for state, meaning in MEANINGS.items())),
        *listing("Filters and signs", legend),
        *listing(_MOVE, topics[_MOVE]),
        *listing(_CONSOLE, topics[_CONSOLE]),
    ]
    body: RenderableType = Group(*first, *rest[:-1])
    if width >= _SIDE_BY_SIDE:
        body = Table.grid(padding=(0, 4))
        body.add_row(Group(*first[:-1]), Group(*rest[:-1]))
    dialog = Dialog(look, "Help: keys and states", body, [Choice("", "↑ ↓ pgdn", "scroll"), CLOSE], id="help")
    dialog.set_class(width >= _SIDE_BY_SIDE, "wide")
    return dialog


def _topic(action: KeyAction, own: Collection[str]) -> str:
    if action.id in _MAIN_KEYS and "back" not in own:  # on another screen, its own keys come first
        return _MAIN
    if action.sends:
        return _CHANGE
    if action.opens_screen or action.id == "next_problem":
        return _LOOK
    if action.id in _MOVES:
        return _MOVE
    return _HERE if action.id in own and not action.id.startswith("theme_") else _CONSOLE


def _section(look: Look, title: str, rows: Iterable[tuple[Text, str]]) -> list[RenderableType]:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    for sign, meaning in rows:
        table.add_row(sign, Text(meaning))
    return [Text(title.upper(), look.muted), table, Text()]
