"""The screens that open over the grid. Each is imported when first needed, so it costs the first rows nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from easytask_tui.console.frame.screen import FullScreen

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


def screen_opened_by(action: str) -> type["FullScreen"]:
    folder = FOLDERS[action]
    module = import_module(f"easytask_tui.console.{folder}.screen")
    screen: type[FullScreen] = getattr(module, f"{folder.title()}Screen")
    return screen
