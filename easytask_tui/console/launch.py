"""Opening the console: whether it embeds a scheduler or attaches, and what it leaves behind."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import closing, suppress

from easytask_tui.console.app import ConsoleApp, Parting
from easytask_tui.console.clock import Clock
from easytask_tui.console.embedding import Embedding
from easytask_tui.console.live import Live
from easytask_tui.console.terminal import ending_on_signals
from easytask_tui.definitions.settings import Settings, read_settings
from easytask_tui.definitions.workspace import Workspace, WorkspaceError
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import Mode, Status, probe
from easytask_tui.store.reader import Reader


def open_console(
    workspace: Workspace,
    *,
    watch: bool = False,
    throwaway: bool = False,
    on_ready: Callable[[], None] | None = None,
) -> None:
    """`throwaway` stops its scheduler without asking. `on_ready` is called in a thread once that answers."""
    app = prepare_console(workspace, watch=watch, throwaway=throwaway, on_ready=on_ready)
    # With a loop of our own, the app can end while the scheduler's thread goes on.
    with closing(asyncio.new_event_loop()) as loop, ending_on_signals(lambda: _end(app, loop)):
        try:
            app.run(mouse=False, loop=loop)
        finally:
            _part(app)
    if app.return_code:
        raise WorkspaceError("the console ended on an error.")


def prepare_console(
    workspace: Workspace,
    *,
    watch: bool = False,
    throwaway: bool = False,
    on_ready: Callable[[], None] | None = None,
) -> ConsoleApp:
    settings = _settings(workspace)
    live = Live(workspace, Clock(settings.zone))
    presence = probe(workspace, patience=1)
    if watch or (not workspace.is_mine and presence.role in (None, "viewer")):
        return ConsoleApp(live)
    embedding = None
    if workspace.is_mine and settings.embed:
        embedding = Embedding(workspace, throwaway=throwaway, on_ready=on_ready)
        if workspace.exists and (presence.status is Status.STOPPED or presence.mode is Mode.ONE_SHOT):
            from easytask_tui.service.startup import AlreadyRunning

            with suppress(AlreadyRunning):
                embedding.open()
    return ConsoleApp(live, Sender(workspace, "console"), embedding)


def _settings(workspace: Workspace) -> Settings:
    """If the file is at fault, those that the scheduler keeps in force. It reports the fault itself."""
    with suppress(WorkspaceError):
        return read_settings(workspace)
    with suppress(WorkspaceError), closing(Reader(workspace.database)) as reader:
        return Settings.model_validate(reader.scheduler().settings or {})
    return Settings()


def _end(app: ConsoleApp, loop: asyncio.AbstractEventLoop) -> None:
    loop.call_soon_threadsafe(app.exit)


def _part(app: ConsoleApp) -> None:
    """A console that a signal or an error has ended takes the default, and keeps scheduling."""
    embedding, parting = app.embedding, app.return_value
    if embedding is None:
        return
    try:
        if parting is None and app.has_work_to_leave:
            embedding.hand_over()
            parting = Parting.HANDED_OVER
    finally:
        embedding.stop()
    if parting:
        with suppress(OSError):
            print(parting.value, file=sys.stderr)
