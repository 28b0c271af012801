"""This screen's part of the table of actions. The first opens it."""

from easytask_tui.console.action import Action, Needs

ACTIONS = (
    Action("why", "w", "why", "Why it is so, down to the root cause", footer=2),
    Action("why_mend", "enter", "mend", "Take the remedy that is offered", footer=1),
    Action("backfill", "", "backfill", "Backfill past run dates", Needs.SENDER),
)
