"""The one table of actions. Key bindings, the footer, help and the palette are all made from it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from textual.binding import Binding, BindingType

from easytask_tui.console.action import KeyAction, Needs
from easytask_tui.console.screen_actions.forecast import ACTIONS as FORECAST
from easytask_tui.console.screen_actions.graph import ACTIONS as GRAPH
from easytask_tui.console.screen_actions.history import ACTIONS as HISTORY
from easytask_tui.console.screen_actions.logs import ACTIONS as LOGS
from easytask_tui.console.screen_actions.problems import ACTIONS as PROBLEMS
from easytask_tui.console.screen_actions.replay import ACTIONS as REPLAY
from easytask_tui.console.screen_actions.timeline import ACTIONS as TIMELINE
from easytask_tui.console.screen_actions.wall import ACTIONS as WALL
from easytask_tui.console.screen_actions.why import ACTIONS as WHY
from easytask_tui.console.screen_actions.writing import ACTIONS as WRITING
from easytask_tui.console.screens import FOLDERS

ACTIONS = (
    KeyAction(
        "start", "S", "start scheduler", "Start a scheduler in this console", Needs.NO_SCHEDULER, footer=1
    ),
    KeyAction("back", "escape", "back", "Clear the filter, then go back", footer=1),
    KeyAction("next_problem", "full_stop", "problem", "Go to the next problem", footer=2),
    *PROBLEMS,
    *WHY,
    *LOGS,
    KeyAction(
        "rerun", "R", "rerun", "Rerun it, and the tasks after it", Needs.SENDER, footer=2, also_called="retry"
    ),
    KeyAction(
        "force_run", "r", "run", "Force run: start it now", Needs.SENDER, footer=2, also_called="trigger"
    ),
    KeyAction(
        "terminate",
        "x",
        "terminate",
        "Terminate what is running or waiting",
        Needs.SENDER,
        footer=2,
        also_called="kill",
    ),
    KeyAction("freeze", "f", "freeze", "Freeze for the day, or unfreeze", Needs.SENDER, footer=4),
    KeyAction("mark", "m", "mark", "Mark a status", Needs.SENDER, footer=5),
    KeyAction(
        "bypass",
        "B",
        "bypass",
        "Bypass: skip it, and run the tasks after it",
        Needs.SENDER,
        also_called="skip",
    ),
    KeyAction("approve", "V", "approve", "Approve what waits for approval", Needs.SENDER),
    KeyAction("reject", "X", "reject", "Reject what waits for approval", Needs.SENDER),
    KeyAction("disable", "p", "disable", "Disable, or enable", Needs.SENDER, footer=7, also_called="pause"),
    KeyAction("hold", "H", "hold", "Hold, or release", Needs.SENDER, also_called="pause"),
    KeyAction("note", "c", "note", "Put a note on the run", Needs.SENDER),
    KeyAction(
        "refresh", "u", "refresh", "Refresh: reload the files", Needs.SENDER, footer=7, also_called="reload"
    ),
    KeyAction("refresh_one", "U", "refresh this", "Refresh this task or group only", Needs.SENDER),
    KeyAction("refresh_calendars", "", "refresh calendars", "Refresh calendars only", Needs.SENDER),
    KeyAction("force_alone", "", "force alone", "Force a member alone", Needs.SENDER),
    KeyAction("hold_host", "", "hold host", "Hold a host", Needs.SENDER),
    KeyAction("release_host", "", "release host", "Release a host", Needs.SENDER),
    KeyAction("hold_all", "", "hold all", "Hold everything", Needs.SENDER),
    KeyAction("release_all", "", "release all", "Release everything", Needs.SENDER),
    KeyAction("adhoc", "", "adhoc", "Run an ad hoc command", Needs.OWNER),
    KeyAction("debug", "d", "debug", "Debug on or off, with the log", Needs.SENDER, footer=5),
    *WRITING,
    *GRAPH,
    *TIMELINE,
    *HISTORY,
    KeyAction("runs", "o", "runs", "Runs that are open, or have a problem"),
    *REPLAY,
    *FORECAST,
    *WALL,
    KeyAction("hosts", "W", "hosts", "Hosts and their workers"),
    KeyAction("alerts", "A", "alerts", "Alerts and their delivery"),
    KeyAction("events", "a", "events", "Events: who did what, and when", footer=7),
    KeyAction("filter", "slash", "filter", "Filter by name or words", footer=3),
    KeyAction("sort", "s", "sort", "Sort by name, state, next or duration", footer=9),
    KeyAction("show_in_grid", "enter", "show", "Show its target in the grid", footer=3),
    KeyAction("select", "space", "select", "Select, to act on several", footer=8),
    KeyAction("clear", "escape", "clear", "Clear the filter, then selection"),
    KeyAction("up", "up,k", "up", "Move up", palette=False),
    KeyAction("down", "down,j", "down", "Move down", palette=False),
    KeyAction("page_up", "pageup", "page up", "Move a page up", palette=False),
    KeyAction("page_down", "pagedown", "page down", "Move a page down", palette=False),
    KeyAction("first", "home", "first", "Go to the first row"),
    KeyAction("last", "end", "last", "Go to the last row"),
    KeyAction("toggle_fold", "enter", "fold", "Fold or unfold the group", footer=9),
    KeyAction("fold", "left", "fold", "Fold the group", palette=False),
    KeyAction("unfold", "right", "unfold", "Unfold the group", palette=False),
    KeyAction("fold_all", "z", "fold all", "Fold or unfold every group", footer=10),
    KeyAction("next_pane", "tab", "pane", "Output, attempts or definition", footer=6),
    KeyAction("pane_up", "K", "scroll up", "Scroll that pane up", palette=False),
    KeyAction("pane_down", "J", "scroll down", "Scroll that pane down", palette=False),
    KeyAction("theme_dark", "", "dark", "Theme: dark"),
    KeyAction("theme_light", "", "light", "Theme: light"),
    KeyAction("theme_colour_blind", "", "colour-blind", "Theme: colour-blind"),
    KeyAction("palette", "colon", "commands", "Command palette", footer=6, palette=False),
    KeyAction("help", "question_mark", "help", "Help: keys and states", footer=1),
    KeyAction("suspend", "ctrl+z", "suspend", "Suspend; scheduling continues", palette=False),
    KeyAction("quit", "q", "quit", "Quit", footer=3),
)

_OF_THE_APP = ("start", "next_problem", "suspend", "quit")  # they work on every screen
# The actions that mean nothing without a run.
IN_A_RUN = ("rerun", "mark", "terminate", "note", "bypass", "approve", "reject")
BY_ID = {action.id: action for action in ACTIONS}  # with the keys in force


def with_keys(keys: Mapping[str, str]) -> list[KeyAction]:
    return [replace(action, keys=keys.get(action.id, action.keys)) for action in ACTIONS]


def use_keys(keys: Mapping[str, str]) -> None:
    """A process has only one console, so the keys in force are kept in `BY_ID`."""
    BY_ID.update((action.id, action) for action in with_keys(keys))


def key_for(name: str) -> str:
    """For a hint. An action with no key is reached through the palette."""
    action = BY_ID[name]
    return action.shown_keys[0] if action.keys else f"{key_for('palette')}{action.label}"


def actions_of(screen: type, table: Iterable[KeyAction], *, shadowing: bool = True) -> list[KeyAction]:
    """What can be done on a screen.

    A screen's own key wins over the same key for opening another screen, or for freezing. On a screen that
    can go back, the quit key goes back too.
    """
    actions = [
        action
        for action in table
        if action.sends
        or action.id in FOLDERS
        or action.id in _OF_THE_APP
        or hasattr(screen, f"do_{action.id}")
    ]
    own = (action for action in actions if action.id not in FOLDERS and hasattr(screen, f"do_{action.id}"))
    shadowed = {key for action in own for key in action.key_list} if shadowing else set()
    actions = [
        replace(action, keys=",".join(key for key in action.key_list if key not in shadowed))
        if action.id in FOLDERS or action.id == "freeze"
        else action
        for action in actions
    ]
    if (keys := {action.id: action.key_list for action in actions}).get("back") is None:
        return actions
    moved = {"back": ",".join(dict.fromkeys([*keys["back"], *keys["quit"]])), "quit": ""}
    return [replace(action, keys=moved.get(action.id, action.keys)) for action in actions]


def bindings(actions: Iterable[KeyAction]) -> list[BindingType]:
    """With priority, each key is handled in full before the next, however fast they come."""
    keyed = (action for action in actions if action.keys)
    return [Binding(each.keys, f"perform('{each.id}')", id=each.id, priority=True) for each in keyed]
