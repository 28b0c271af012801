"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action

ACTIONS = (Action("timeline", "t", "timeline", "A timeline of its run", footer=8),)
