"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import KeyAction

ACTIONS = (
    KeyAction("wall", "v", "wall", "The wall: one cell a task", footer=10),
    KeyAction("wall_left", "left", "left", "Move left", palette=False),
    KeyAction("wall_right", "right", "right", "Move right", palette=False),
)
