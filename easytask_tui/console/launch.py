"""Opening the console: whether it embeds a scheduler or attaches, and what it leaves behind."""

import asyncio
import signal
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from zoneinfo import ZoneInfo

from rich.console import Console

from easytask_tui.config import machine_zone
from easytask_tui.config.settings import Settings, read_settings
from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.console.app import ConsoleApp
from easytask_tui.console.clock import Clock
from easytask_tui.console.lifetime.embedding import Embedding
from easytask_tui.console.lifetime.exit_watcher import ExitWatcher
from easytask_tui.console.lifetime.lifecycle import ExitChoice
from easytask_tui.console.live import POLL, Live
from easytask_tui.console.personal.preferences import preferences_file, read_preferences
from easytask_tui.service.client import Sender
from easytask_tui.service.presence import Mode, SchedulerStatus, presence_in, probe
from easytask_tui.service.reading.reads import open_reads
from easytask_tui.service.roles import Role
from easytask_tui.service.server import Place, Server


def open_console(
    place: Place,
    *,
    watch: bool = False,
    throwaway: bool = False,
    on_ready: Callable[[], None] | None = None,
) -> None:
    """`throwaway` stops its scheduler without asking. `on_ready` is called in a thread once that answers."""
    signal.signal(signal.SIGTSTP, lambda *_: None)  # until the app can hand over first
    app = prepare_console(place, watch=watch, throwaway=throwaway, on_ready=on_ready)
    # With a loop of our own, the app can end while the scheduler's thread goes on.
    with closing(asyncio.new_event_loop()) as loop:
        exit_watcher = ExitWatcher(lambda: _end(app, loop))
        with exit_watcher.watching():
            try:
                app.run(mouse=app.preferences.mouse, loop=loop)
            finally:
                _report_crash(app)
                _finish(app, exit_watcher)
    if app.embedding:
        app.embedding.check_ending()
    if app.return_code or app.crash_report:  # Textual leaves the code at 0 when its input thread fails
        raise WorkspaceError("the console ended on an error.")


def prepare_console(
    place: Place,
    *,
    watch: bool = False,
    throwaway: bool = False,
    on_ready: Callable[[], None] | None = None,
) -> ConsoleApp:
    if isinstance(place, Server):
        return _for_a_server(place, watch=watch)
    workspace = place
    presence = probe(workspace, patience=1)  # first, because this refuses a user who has no access
    preferences = read_preferences(preferences_file())
    zone, embeds = _zone_and_embed(workspace)
    live = Live(workspace, Clock(zone), Role.OWNER if workspace.is_mine else Role.VIEWER)
    if watch:
        return ConsoleApp(live, preferences=preferences)
    embedding = None
    if workspace.is_mine and embeds:
        embedding = Embedding(workspace, throwaway=throwaway, on_ready=on_ready)
        if workspace.exists and (
            presence.status is SchedulerStatus.STOPPED or presence.mode is Mode.ONE_SHOT
        ):
            from easytask_tui.service.starting.startup import AlreadyRunning

            with suppress(AlreadyRunning):
                embedding.open()
    return ConsoleApp(live, Sender(workspace, "console"), embedding, preferences=preferences)


def _for_a_server(server: Server, *, watch: bool) -> ConsoleApp:
    health = server.greet()
    live = Live(server, Clock(machine_zone.zone_of(health["timezone"]), server.now), Role.VIEWER)
    live.take_role(presence_in(health))
    sender = None if watch else Sender(server, "console")
    return ConsoleApp(live, sender, preferences=read_preferences(preferences_file()))


def _zone_and_embed(workspace: Workspace) -> tuple[ZoneInfo, bool]:
    """If the settings file is wrong or unreadable, from those that the scheduler last loaded."""
    with suppress(WorkspaceError):
        return (settings := read_settings(workspace)).zone, settings.embed
    with suppress(WorkspaceError), closing(open_reads(workspace)) as reads:
        return (about := reads.about()).zone, about.embed
    return Settings().zone, Settings().embed


def _end(app: ConsoleApp, loop: asyncio.AbstractEventLoop) -> None:
    """The hand-over does not wait for the screen to close. If it fails, `_finish` tries again."""
    loop.call_soon_threadsafe(app.leave)
    if app.embedding and app.embedding.has_work and app.return_value is None:
        with suppress(WorkspaceError):
            app.embedding.hand_over()


def _finish(app: ConsoleApp, exit_watcher: ExitWatcher) -> None:
    """After a signal or an error nobody was asked, so scheduling goes on in the background."""
    embedding, choice = app.embedding, app.return_value
    if embedding is None:
        return
    try:
        if choice is None and embedding.has_work:
            embedding.hand_over()
            choice = ExitChoice.HANDED_OVER
    except WorkspaceError as error:
        if exit_watcher.terminated or not embedding.is_open:
            raise
        _say(f"No background scheduler could start: {error}\nThis process schedules until it is stopped.")
        while embedding.is_open and not exit_watcher.terminated:
            time.sleep(POLL)
    finally:
        embedding.stop()
    if choice:
        _say(choice.value)


def _report_crash(app: ConsoleApp) -> None:
    """Later errors follow from the first."""
    if app.crash_report:
        with suppress(OSError):
            Console(stderr=True).print(app.crash_report[0])


def _say(message: str) -> None:
    with suppress(OSError):
        print(message, file=sys.stderr)
