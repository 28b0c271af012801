"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action

ACTIONS = (Action("graph", "g", "graph", "The graph of its group", footer=4),)
