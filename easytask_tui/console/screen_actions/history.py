"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action

ACTIONS = (
    Action("history", "h", "history", "History: past runs", footer=8),
    Action("open_run", "enter", "open", "Open that run's timeline", footer=1),
    Action("earlier_runs", "[", "older", "A page of earlier runs", footer=5),
    Action("later_runs", "]", "newer", "A page of later runs", footer=5),
)
