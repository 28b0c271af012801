"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action

ACTIONS = (Action("why", "w", "why", "Why it is so, down to the root cause", footer=2),)
