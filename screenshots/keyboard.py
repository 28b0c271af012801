"""Keys for an app under test.

Textual's Pilot sleeps after each key until the whole process is idle: for 40 ms at least, and for up to two
seconds if a thread is busy. These wait only until the app has handled the key.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from rich.console import Console
from textual.app import App
from textual.events import Key
from textual.keys import _character_to_key, key_to_character
from textual.pilot import Pilot

from easytask_tui.console.app import ConsoleApp


@asynccontextmanager
async def running(app: ConsoleApp, size: tuple[int, int]) -> AsyncIterator[Pilot]:
    """A real exit cancels the workers and then removes the screens. Textual's `run_test` does the reverse."""
    async with app.run_test(size=size) as pilot:
        try:
            yield pilot
        finally:
            app.workers.cancel_all()
            for report in app.crash_report[:1]:  # what `run_test` raises for a worker has no traceback
                Console(stderr=True).print(report)


async def press(app: App, *keys: str) -> None:
    for key in keys:
        is_character = len(key) == 1
        event = Key(_character_to_key(key), key) if is_character else Key(key, key_to_character(key))
        app.post_message(event)
        await settle(app)


async def settle(app: App) -> None:
    """Returns once every message so far has been handled and the result is drawn, or the app has ended."""
    handled = asyncio.get_running_loop().create_future()
    app.call_later(handled.set_result, None)
    await asyncio.wait([handled, app._task], return_when=asyncio.FIRST_COMPLETED)
    while not app._task.done():
        await _until_queues_are_empty(app)
        if not app.screen_stack:
            return
        app.screen._on_timer_update()  # the next frame, now
        if not _has_messages(app):
            return


async def _until_queues_are_empty(app: App) -> None:
    quiet_turns = 0
    while quiet_turns < 3 and not app._task.done():  # a message that was taken may yet lead to another
        await asyncio.sleep(0)
        quiet_turns = 0 if _has_messages(app) else quiet_turns + 1


def _has_messages(app: App) -> bool:
    return any(node.message_queue_size for node in (app, *app._registry))
