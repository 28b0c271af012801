"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import KeyAction

ACTIONS = (
    KeyAction("timeline", "t", "timeline", "A timeline of its run", footer=8),
    KeyAction("earlier_run", "left", "earlier", "The run before", footer=1),
    KeyAction("later_run", "right", "later", "The run after", footer=1),
    KeyAction("zoom_in", "plus,equals_sign", "zoom", "Zoom in", footer=3),
    KeyAction("zoom_out", "minus", "out", "Zoom out", footer=4),
    KeyAction("critical_path", "z", "critical", "Only the critical path, or every task", footer=4),
)
