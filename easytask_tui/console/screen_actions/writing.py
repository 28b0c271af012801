"""The part of the table of actions that writes the files."""

from easytask_tui.console.action import KeyAction, Needs

ACTIONS = (
    KeyAction("edit", "e", "edit", "Edit its definition in $EDITOR", Needs.WRITER, footer=7),
    KeyAction("build", "b", "dependency", "Build its dependency", Needs.WRITER, footer=9),
    KeyAction("create", "N", "new", "Make a new task or group", Needs.WRITER, footer=10),
)
