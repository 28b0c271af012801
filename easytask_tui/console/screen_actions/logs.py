"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import KeyAction

ACTIONS = (
    KeyAction("logs", "l", "logs", "Logs: the whole output", footer=3),
    KeyAction("logs_search", "slash", "search", "Search the output", footer=1),
    KeyAction("logs_find", "enter", "find", "Find what was typed", palette=False),
    KeyAction("logs_next", "]", "next", "Go to the next match", footer=1),
    KeyAction("logs_previous", "[", "previous", "Go to the previous match", footer=1),
    KeyAction("logs_stream", "tab", "stream", "Both streams, stdout or stderr", footer=2),
    KeyAction("logs_times", "T", "times", "Show or hide the time of each line", footer=4),
    KeyAction("logs_earlier", "left", "earlier", "The attempt before", footer=3),
    KeyAction("logs_later", "right", "later", "The attempt after", footer=3),
    KeyAction("logs_follow", "f,F", "follow", "Follow the output, or stop following", footer=2),
    KeyAction("logs_copy", "y", "copy", "Copy the lines on screen", footer=3),
    KeyAction("logs_copy_all", "Y", "copy all", "Copy the output, up to its last 64 KB"),
)
