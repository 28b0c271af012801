"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import KeyAction

ACTIONS = (
    KeyAction("replay", "P", "replay", "Replay: the grid as it was", footer=12),
    KeyAction("replay_back", "left", "earlier", "Back one change", footer=1),
    KeyAction("replay_on", "right", "later", "Forward one change", footer=1),
    KeyAction("replay_row_back", "[", "row earlier", "Back to this row's change before", footer=4),
    KeyAction("replay_row_on", "]", "row later", "Forward to this row's next change", footer=4),
    KeyAction("replay_hour_back", "less_than_sign", "-1h", "Back an hour", footer=3),
    KeyAction("replay_hour_on", "greater_than_sign", "+1h", "Forward an hour", footer=3),
    KeyAction("replay_time", "at", "time", "Go to a time that you type", footer=1),
)
