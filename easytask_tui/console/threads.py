"""Waiting for a scheduler without being bound to."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

_Result = TypeVar("_Result")


async def abandonable(call: Callable[[], _Result]) -> _Result:
    """Python waits for a pool's threads before it exits, and a stuck scheduler must not prevent quitting."""
    future: Future[_Result] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(future)
