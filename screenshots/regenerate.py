"""Draws every picture in this folder from the real app: `python -m screenshots.regenerate`.

The pictures are also the console's snapshots: a test fails when one no longer matches.
"""

import asyncio
import io
import os
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch
from zoneinfo import ZoneInfo

from rich.console import Console
from rich.terminal_theme import DEFAULT_TERMINAL_THEME, SVG_EXPORT_THEME, TerminalTheme
from textual.pilot import Pilot

from easytask_tui.console.app import ConsoleApp
from easytask_tui.console.clock import Clock
from easytask_tui.console.detail.view import Detail
from easytask_tui.console.embedding import Embedding
from easytask_tui.console.live import Live
from easytask_tui.console.look import NIGHT, NO_COLOUR, SIXTEEN, Look
from easytask_tui.definitions.workspace import Workspace
from easytask_tui.service.client import Sender
from easytask_tui.service.on_disk import OnDisk
from easytask_tui.service.presence import Mode, Presence, Status
from easytask_tui.service.roles import Role
from screenshots import night

FOLDER = Path(__file__).parent
_RUNNING = Presence(Status.OK, night.NOW - 86400, Mode.SERVICE, role="owner")
_DEBUGGING = Presence(Status.OK, night.NOW - 86400, Mode.SERVICE, role="owner", debug=True)
_MAINTAINED = replace(
    _RUNNING,
    since=night.NOW - 95,
    holds={"host db-us": "held (host db-us) until 2025-03-11 03:00 by dba: patching"},
    recovery="adopted 1 attempt still running, missed 1 trigger",
)
_EDITED = OnDisk(
    "edited",
    added=["vacuum"],
    changed=["nightly-etl/clean-us"],
    details=[
        "nightly-etl/clean-us: changed",
        '- env.PGCONNECT_TIMEOUT: "40"',
        '+ env.PGCONNECT_TIMEOUT: "120"',
        "vacuum: added",
        '+ cron: "0 4 * * sun"',
        '+ cmd: "vacuumdb --all"',
    ],
)
_TO_THE_FAILURE = "down down down"


class Scene(NamedTuple):
    size: tuple[int, int] = (80, 24)
    keys: str = _TO_THE_FAILURE
    presence: Presence = _RUNNING
    look: Look = NIGHT
    terminal: TerminalTheme = SVG_EXPORT_THEME
    watch: bool = False
    folder: str = "ops"
    files: OnDisk = OnDisk()


SCENES = {
    "console": Scene((120, 32)),
    "small": Scene(),
    "large": Scene((200, 60), presence=_DEBUGGING),
    "folded": Scene(keys="z tab tab"),
    "filter": Scene(keys="/ c l e a n tab"),
    "question": Scene(keys="down down space down space r"),
    "force-run": Scene(keys=f"{_TO_THE_FAILURE} r"),
    "mark": Scene(keys=f"{_TO_THE_FAILURE} m k c d b space i s space d o w n"),
    "earlier-run": Scene(keys=f"{_TO_THE_FAILURE} R d up up up up enter"),
    "maintenance": Scene(presence=_MAINTAINED, files=_EDITED),
    "differences": Scene(keys="u", files=_EDITED),
    "events": Scene((160, 32), keys="a down down"),
    "events-small": Scene(keys="a"),
    "help": Scene((140, 50), keys="?"),
    "palette": Scene(keys=":"),
    "watch": Scene(keys="down down", presence=_DEBUGGING, watch=True),
    "no-scheduler": Scene(presence=Presence(Status.STOPPED, night.NOW - 40)),
    "empty": Scene(keys="", presence=Presence(Status.STOPPED), folder="new"),
    "sixteen-colours": Scene(look=SIXTEEN, terminal=DEFAULT_TERMINAL_THEME),
    "no-colour": Scene(look=NO_COLOUR),
}


async def picture(scene: Scene, home: Path) -> str:
    """`home` has the played workspace in `ops`."""
    workspace = Workspace(home / scene.folder)
    clock = Clock(ZoneInfo("UTC"), lambda: night.NOW)
    live = Live(workspace, clock, Role.OWNER, lambda _: scene.presence, lambda _: scene.files)
    powers = (None, None) if scene.watch else (Sender(workspace, "console"), Embedding(workspace))
    with patch.dict(os.environ, HOME=str(home)):
        os.environ.pop("NO_COLOR", None)
        app = ConsoleApp(live, *powers, look=scene.look)
        async with app.run_test(size=scene.size) as pilot:
            await _settle(app, pilot)
            await live.read_files()
            await pilot.press(*scene.keys.split())
            await _settle(app, pilot)
            return _svg(app, scene.terminal)


async def _settle(app: ConsoleApp, pilot: Pilot) -> None:
    """Waits for all that is read in threads, and then for the layout to stand still."""
    while not (app.live.loaded and app.live.presence and _has_caught_up(app)):
        await pilot.pause()
    before = None
    while before != (before := _svg(app, SVG_EXPORT_THEME)):
        await pilot.pause()


def _has_caught_up(app: ConsoleApp) -> bool:
    screen = app.grid_screen
    log = screen.query_one("#log")
    detailed = screen.query_one(Detail).facts or not app.live.outline.total
    return bool(detailed and (not log.display or "scheduler log" in log.render_line(0).text))


def _svg(app: ConsoleApp, terminal: TerminalTheme) -> str:
    """Textual's own export has one terminal theme, and an id that changes with how lines were cut up."""
    width, height = app.size
    console = Console(width=width, height=height, file=io.StringIO(), color_system="truecolor", record=True)
    behind = app.screen_stack[:-1]
    console.print(app.screen._compositor.render_update(full=True, screen_stack=behind, simplify=True))
    svg = console.export_svg(title="easytask", theme=terminal, unique_id="console")
    svg = re.sub(r"\s*(@font-face \{.*?\}|<!--.*?-->)", "", svg, flags=re.DOTALL)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    return svg.replace("Fira Code, monospace", "Fira Code, DejaVu Sans Mono, Menlo, Consolas, monospace")


async def main() -> None:
    with TemporaryDirectory() as home:
        night.play(Path(home, "ops"))
        for name, scene in SCENES.items():
            (FOLDER / f"{name}.svg").write_text(await picture(scene, Path(home)), encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())
