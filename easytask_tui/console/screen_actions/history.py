"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import KeyAction

ACTIONS = (
    KeyAction("history", "h", "history", "History: past runs", footer=8),
    KeyAction("open_run", "enter", "open", "Open that run's timeline", footer=1),
    KeyAction("earlier_runs", "[", "older", "A page of earlier runs", footer=5),
    KeyAction("later_runs", "]", "newer", "A page of later runs", footer=5),
)
