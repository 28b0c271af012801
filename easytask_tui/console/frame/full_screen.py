"""The base of a screen that opens over the grid, or over another."""

import asyncio
from dataclasses import replace
from typing import TYPE_CHECKING

from easytask_tui.config.workspace import WorkspaceError
from easytask_tui.console.action import Action
from easytask_tui.console.actions import BY_ID, IN_A_RUN
from easytask_tui.console.frame.screen import Framed
from easytask_tui.console.screens import FOLDERS, class_name_of

if TYPE_CHECKING:
    from easytask_tui.console.app import ConsoleApp

_BORROWED_KEY_PENALTY = 4  # how much sooner a key from elsewhere leaves the footer than one of its own
_ALWAYS_AT_HAND = ("start", "rerun", "why", "logs", "help")


class FullScreen(Framed):
    def __init__(self, app: "ConsoleApp") -> None:
        super().__init__(app)
        self.opened_on = app.front.subject()

    def footer_actions(self) -> list[Action]:
        return [
            each
            if self.has_own(each) or each.id in _ALWAYS_AT_HAND or not each.footer
            else replace(each, footer=each.footer + _BORROWED_KEY_PENALTY)
            for each in super().footer_actions()
            if not self._is_opened_by(each)
        ]

    def _is_opened_by(self, action: Action) -> bool:
        return action.id in FOLDERS and class_name_of(action.id) == type(self).__name__

    def filter_by(self, query: str) -> None:
        """For a screen with a `filter_text`."""

    def do_back(self) -> None:
        if self.prompt or self.filter_text:
            self.prompt = None
            self.filter_by("")
            self.show_bars()
        else:
            self.app.pop_screen()

    async def action_perform(self, name: str) -> None:
        subject = self.subject()
        in_a_run = name in IN_A_RUN or (name == "force_run" and any(row.is_member for row in subject.rows))
        opens_why = name == "why" and not self._is_opened_by(BY_ID[name])
        if subject.run_id and not subject.is_current and (opens_why or (in_a_run and self._app.can_send)):
            try:
                await asyncio.to_thread(self._check_reachable, subject.run_id)
            except WorkspaceError as error:
                return self._app.refuse(str(error))
        return await super().action_perform(name)

    def _check_reachable(self, run_id: int) -> None:
        """An event names a run by its date, so it cannot reach one that another of that date has displaced."""
        from easytask_tui.store.past import Past

        past = Past(self._live.reader)
        if (run := past.head(run_id)) is None:
            raise WorkspaceError("That run is no longer kept.")
        other = past.standing(run.job, run.run_date)
        if other is None or other.id != run.id:
            that = f" That is the one of {self._live.clock.local(other.scheduled_at):%X}." if other else ""
            raise WorkspaceError(f"This key reaches only the run that counts for {run.run_date}.{that}")
