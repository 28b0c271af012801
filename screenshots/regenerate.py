"""Draws every picture in this folder from the real app: `python -m screenshots.regenerate [NAME]...`.

The pictures are also the console's snapshots: a test fails when one no longer matches.
"""

import asyncio
import io
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch
from zoneinfo import ZoneInfo

from rich.console import Console
from rich.terminal_theme import TerminalTheme

from easytask_tui.config.workspace import Workspace
from easytask_tui.console.app import ConsoleApp
from easytask_tui.console.clock import Clock
from easytask_tui.console.detail.view import DetailPanes
from easytask_tui.console.lifetime.embedding import Embedding
from easytask_tui.console.live import Live
from easytask_tui.console.operating.question import Question
from easytask_tui.service.client import Sender
from easytask_tui.service.roles import Role
from screenshots import keyboard, night
from screenshots.scene import Scene

FOLDER = Path(__file__).parent
SCENES: dict[str, Scene] = {
    name: scene
    for path in sorted((FOLDER / "scenes").glob("*.py"))
    for name, scene in import_module(f"screenshots.scenes.{path.stem}").SCENES.items()
}


async def picture(scene: Scene, home: Path) -> str:
    workspace = Workspace(home / scene.folder)
    if not workspace.root.exists():
        scene.make(workspace.root)
    clock = Clock(ZoneInfo("UTC"), lambda: night.NOW)
    live = Live(workspace, clock, Role.OWNER, lambda _: scene.presence, lambda _: scene.files)
    powers = (None, None) if scene.watch else (Sender(workspace, "console"), Embedding(workspace))
    with patch.dict(os.environ, HOME=str(home)):
        os.environ.pop("NO_COLOR", None)
        app = ConsoleApp(live, *powers, look=scene.look)
        async with keyboard.running(app, scene.size):
            await _until_all_is_read(app)
            await live.read_files()
            for key in scene.keys.split():
                await keyboard.press(app, key)
                while app.front.is_reading:
                    await asyncio.sleep(0.005)
            await _until_all_is_read(app)
            return _svg(app, scene.terminal)


async def _until_all_is_read(app: ConsoleApp) -> None:
    while not (app.live.loaded and app.live.presence) or _is_reading(app):
        await asyncio.sleep(0.005)
        await keyboard.settle(app)
    await keyboard.settle(app)


def _is_reading(app: ConsoleApp) -> bool:
    """Whether anything in view still waits for a thread."""
    grid = app.grid_screen
    log = grid.query_one("#log")
    lacks_log = log.display and "scheduler log" not in log.render_line(0).text
    lacks_detail = grid.query_one(DetailPanes).is_reading
    lacks_preview = isinstance(app.screen, Question) and app.screen.is_reading
    return app.front.is_reading or lacks_preview or (app.front is grid and (lacks_log or lacks_detail))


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
        for name in sys.argv[1:] or SCENES:
            (FOLDER / f"{name}.svg").write_text(await picture(SCENES[name], Path(home)), encoding="utf-8")


if __name__ == "__main__":
    asyncio.run(main())
