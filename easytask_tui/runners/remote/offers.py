"""Putting offers on Celery's queues, from a thread, since that can block."""

import threading
from contextlib import suppress
from queue import SimpleQueue

from easytask_tui.runners.remote.link import celery_for
from easytask_tui.runners.remote.messages import OFFER


class Offers:
    def __init__(self, url: str, workspace: str) -> None:
        self._url, self._workspace = url, workspace
        self._wanted: SimpleQueue[tuple[str, str] | None] = SimpleQueue()
        threading.Thread(target=self._publish, name="offers", daemon=True).start()

    def make(self, queue: str, key: str) -> None:
        self._wanted.put((queue, key))

    def close(self) -> None:
        self._wanted.put(None)

    def _publish(self) -> None:
        with celery_for(self._url) as app:
            for queue, key in iter(self._wanted.get, None):
                # It is made again until it is taken up, and the broker connection reports the cause.
                with suppress(Exception):
                    app.send_task(OFFER, (self._workspace, key), queue=queue, ignore_result=True)
