"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action

ACTIONS = (
    Action("wall", "v", "wall", "The wall: one cell a task", footer=10),
    Action("wall_left", "left", "left", "Move left", palette=False),
    Action("wall_right", "right", "right", "Move right", palette=False),
)
