"""The screens that open over the grid. Each is imported when first needed, so it costs the first rows nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from easytask_tui.console.frame.full_screen import FullScreen

FOLDERS = {  # by the action that opens it
    "why": "why",
    "logs": "logs",
    "graph": "graph",
    "timeline": "timeline",
    "history": "history",
    "replay": "replay",
    "forecast": "forecast",
    "wall": "wall",
    "hosts": "hosts",
    "alerts": "alerts",
    "events": "audit",
}


def class_name_of(action: str) -> str:
    return f"{FOLDERS[action].title()}Screen"


def screen_opened_by(action: str) -> type["FullScreen"]:
    module = import_module(f"easytask_tui.console.{FOLDERS[action]}.screen")
    screen: type[FullScreen] = getattr(module, class_name_of(action))
    return screen
