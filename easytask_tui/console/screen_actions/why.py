"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import KeyAction, Needs

ACTIONS = (
    KeyAction(
        "why", "w", "why", "Explain its state, down to the root cause", footer=2, also_called="describe"
    ),
    KeyAction("why_fix", "enter", "fix", "Apply the fix that is offered", footer=1),
    KeyAction("backfill", "", "backfill", "Backfill past run dates", Needs.SENDER),
)
