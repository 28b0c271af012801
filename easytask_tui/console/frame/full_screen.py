"""The base of a screen that opens over the grid, or over another."""

from dataclasses import replace

from easytask_tui.console.action import KeyAction
from easytask_tui.console.frame.screen import Framed
from easytask_tui.console.frame.screen_app import ScreenApp

_BORROWED_KEY_PENALTY = 4  # how much sooner a key from elsewhere leaves the footer than one of its own
_ALWAYS_IN_FOOTER = ("start", "rerun", "approve", "reject", "why", "logs", "help")


class FullScreen(Framed):
    opener = ""  # the action that opened it

    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self.opened_on = app.front.subject()

    def footer_actions(self) -> list[KeyAction]:
        return [self._ranked(each) for each in super().footer_actions() if each.id != self.opener]

    def _ranked(self, action: KeyAction) -> KeyAction:
        if self.has_own(action) or action.id in _ALWAYS_IN_FOOTER or not action.footer:
            return action
        return replace(action, footer=action.footer + _BORROWED_KEY_PENALTY)

    def do_back(self) -> None:
        if self.prompt or self.filter_text:
            self.prompt = None
            self.filter_by("")
            self.show_bars()
        else:
            self.app.pop_screen()
