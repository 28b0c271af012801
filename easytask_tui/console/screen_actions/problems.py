"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import KeyAction, Needs

ACTIONS = (
    KeyAction("problems", "exclamation_mark", "problems", "List the problems, and errors in the files"),
    KeyAction("problem_open", "enter", "explain", "Explain the problem, and offer a fix", footer=1),
    KeyAction("acknowledge", "i", "acknowledge", "Acknowledge its problems", Needs.SENDER),
    KeyAction("acknowledge_all", "", "acknowledge all", "Acknowledge every problem", Needs.SENDER),
    KeyAction("accept_clock", "", "accept clock", "Accept a clock that was set back", Needs.SENDER),
)
