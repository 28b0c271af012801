"""What one picture shows."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rich.terminal_theme import SVG_EXPORT_THEME, TerminalTheme

from easytask_tui.console.look import NIGHT, Look
from easytask_tui.service.on_disk import OnDisk
from easytask_tui.service.presence import Mode, Presence, SchedulerStatus
from screenshots import night

RUNNING = Presence(SchedulerStatus.OK, night.NOW - 86400, Mode.SERVICE, role="owner")
TO_THE_FAILURE = "down down down"


class Scene(NamedTuple):
    size: tuple[int, int] = (80, 24)
    keys: str = TO_THE_FAILURE
    presence: Presence = RUNNING
    look: Look = NIGHT
    terminal: TerminalTheme = SVG_EXPORT_THEME
    watch: bool = False
    folder: str = "ops"
    make: Callable[[Path], object] = night.play  # fills that folder, once for all its scenes
    files: OnDisk = OnDisk()
