"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action

ACTIONS = (Action("logs", "l", "logs", "Its whole output", footer=3),)
