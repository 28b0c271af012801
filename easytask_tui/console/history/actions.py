"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action

ACTIONS = (Action("history", "h", "history", "Past runs", footer=8),)
