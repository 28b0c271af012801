"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import KeyAction

ACTIONS = (
    KeyAction("forecast", "n", "forecast", "What will run next", footer=9),
    KeyAction("forecast_further", "right", "further", "Look further ahead", footer=1),
    KeyAction("forecast_nearer", "left", "nearer", "Look less far ahead", footer=1),
    KeyAction("forecast_scope", "tab", "this job", "Only this job and those linked to it, or all", footer=4),
)
