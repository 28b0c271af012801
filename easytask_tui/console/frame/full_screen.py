"""The base of a screen that opens over the grid, or over another."""

from dataclasses import replace
from importlib import import_module

from easytask_tui.console.action import KeyAction
from easytask_tui.console.frame.screen import Framed
from easytask_tui.console.frame.screen_app import ScreenApp
from easytask_tui.console.screens import FOLDERS, class_name_of

_BORROWED_KEY_PENALTY = 4  # how much sooner a key from elsewhere leaves the footer than one of its own
_ALWAYS_IN_FOOTER = ("start", "rerun", "why", "logs", "help")


class FullScreen(Framed):
    def __init__(self, app: ScreenApp) -> None:
        super().__init__(app)
        self.opened_on = app.front.subject()

    def footer_actions(self) -> list[KeyAction]:
        return [
            each
            if self.has_own(each) or each.id in _ALWAYS_IN_FOOTER or not each.footer
            else replace(each, footer=each.footer + _BORROWED_KEY_PENALTY)
            for each in super().footer_actions()
            if not self._is_opened_by(each)
        ]

    def _is_opened_by(self, action: KeyAction) -> bool:
        return action.id in FOLDERS and class_name_of(action.id) == type(self).__name__

    def do_back(self) -> None:
        if self.prompt or self.filter_text:
            self.prompt = None
            self.filter_by("")
            self.show_bars()
        else:
            self.app.pop_screen()


def screen_opened_by(action: str) -> type[FullScreen]:
    module = import_module(f"easytask_tui.console.{FOLDERS[action]}.screen")
    screen: type[FullScreen] = getattr(module, class_name_of(action))
    return screen
