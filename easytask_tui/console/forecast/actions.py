"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action

ACTIONS = (Action("forecast", "n", "forecast", "What will run next", footer=9),)
