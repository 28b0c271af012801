"""The one table of actions. Key bindings, the footer, help and the palette are all made from it."""

from dataclasses import dataclass
from enum import Enum, auto

from textual.binding import Binding, BindingType


class Needs(Enum):
    NOTHING = auto()
    SENDER = auto()  # it sends an event
    VACANCY = auto()  # it starts a scheduler


@dataclass(frozen=True)
class Action:
    id: str  # a screen does it in its method `do_<id>`
    keys: str  # in Textual's words
    label: str
    description: str
    needs: Needs = Needs.NOTHING
    footer: int = 0  # if not 0, it is in the footer; the highest are the first to go when room is short
    palette: bool = True

    @property
    def shown_keys(self) -> list[str]:
        return [_KEY_NAMES.get(key, key) for key in self.keys.split(",")]


_KEY_NAMES = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "pgup",
    "pagedown": "pgdn",
    "escape": "esc",
    "slash": "/",
    "colon": ":",
    "question_mark": "?",
    "exclamation_mark": "!",
}

ACTIONS = (
    Action("start", "S", "start scheduler", "Start a scheduler in this console", Needs.VACANCY, footer=1),
    Action("force_run", "r", "run", "Force run, now", Needs.SENDER, footer=2),
    Action("freeze", "f", "freeze", "Freeze for the day, or unfreeze", Needs.SENDER, footer=2),
    Action("terminate", "x", "terminate", "Terminate what runs or waits", Needs.SENDER, footer=2),
    Action("debug", "d", "debug", "Debug on or off, with the log", Needs.SENDER, footer=3),
    Action("filter", "slash", "filter", "Filter by name", footer=3),
    Action("select", "space", "select", "Select, to act on several", footer=6),
    Action("clear", "escape", "clear", "Clear the filter, then selection"),
    Action("up", "up,k", "up", "Move up", palette=False),
    Action("down", "down,j", "down", "Move down", palette=False),
    Action("page_up", "pageup", "page up", "Move a page up", palette=False),
    Action("page_down", "pagedown", "page down", "Move a page down", palette=False),
    Action("first", "home", "first", "Go to the first row"),
    Action("last", "end", "last", "Go to the last row"),
    Action("toggle_fold", "enter", "fold", "Fold or unfold the group", footer=7),
    Action("fold", "left", "fold", "Fold the group", palette=False),
    Action("unfold", "right", "unfold", "Unfold the group", palette=False),
    Action("fold_all", "z", "fold all", "Fold or unfold every group", footer=8),
    Action("next_pane", "tab", "pane", "Output, attempts or definition", footer=4),
    Action("pane_up", "K", "scroll up", "Scroll that pane up", palette=False),
    Action("pane_down", "J", "scroll down", "Scroll that pane down", palette=False),
    Action("problems", "exclamation_mark", "problems", "Show problems with the files"),
    Action("palette", "colon", "commands", "Command palette", footer=5, palette=False),
    Action("help", "question_mark", "help", "Help: keys and states", footer=1),
    Action("quit", "q", "quit", "Quit", footer=1),
)

BY_ID = {action.id: action for action in ACTIONS}


def bindings() -> list[BindingType]:
    """With priority, a key is dealt with before the next is looked at, however fast they come."""
    return [Binding(each.keys, f"perform('{each.id}')", id=each.id, priority=True) for each in ACTIONS]
