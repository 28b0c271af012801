"""The part of the table of actions that writes the files."""

from easytask_tui.console.action import Action, Needs

ACTIONS = (
    Action("edit", "e", "edit", "Edit its definition in $EDITOR", Needs.WRITER, footer=7),
    Action("build", "b", "dependency", "Build its dependency", Needs.WRITER, footer=9),
    Action("create", "N", "new", "Make a new task or group", Needs.WRITER, footer=10),
)
