"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action, Needs

ACTIONS = (
    Action("problems", "exclamation_mark", "problems", "List the problems, and errors in the files"),
    Action("problem_open", "enter", "explain", "Explain the problem, and offer a fix", footer=1),
    Action("acknowledge", "i", "acknowledge", "Acknowledge its problems", Needs.SENDER),
    Action("acknowledge_all", "", "acknowledge all", "Acknowledge every problem", Needs.SENDER),
    Action("accept_clock", "", "accept clock", "Accept a clock that was set back", Needs.SENDER),
)
