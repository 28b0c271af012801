"""A connection to the broker that mends itself, and on which nothing ever waits."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from celery import Celery
from pydantic import ValidationError
from redis import RedisError
from redis.asyncio import Redis

from easytask_tui.definitions.secrets import scrubbed
from easytask_tui.runners.remote.messages import Message

log = logging.getLogger(__name__)

PATIENCE = 5.0
_PAUSE = 0.5
_MOST_UNSENT = 200


def celery_for(url: str) -> Celery:
    app = Celery("easytask", broker=url, set_as_current=False)
    app.conf.update(
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "socket_timeout": PATIENCE,
            "socket_connect_timeout": PATIENCE,
            "socket_keepalive": True,
            "interval_start": _PAUSE,
            "interval_max": 2,
        },
    )
    if urlsplit(url).scheme == "rediss" and "ssl_cert_reqs" not in url:
        app.conf.broker_use_ssl = {"ssl_cert_reqs": "required"}  # Celery would not check the certificate
    return app


class Link:
    def __init__(self, url: str, channel: str, hear: Callable[[bytes], None]) -> None:
        self.error: str | None = "not connected yet"
        self._url, self._hear = url, hear
        # Channels are shared by all of a server's databases.
        self._prefix = f"easytask:{urlsplit(url).path.strip('/') or 0}:"
        self._channel = self._prefix + channel
        self._unsent: deque[tuple[str, str]] = deque(maxlen=_MOST_UNSENT)
        self._something_to_send = asyncio.Event()

    def send(self, channel: str, message: Message) -> None:
        """While the broker is away, it is dropped: the next one will say as much."""
        if self.error is None:
            self._unsent.append((self._prefix + channel, message.model_dump_json(exclude_defaults=True)))
            self._something_to_send.set()

    async def run(self) -> None:
        while True:
            try:
                client = Redis.from_url(
                    self._url, socket_timeout=PATIENCE, socket_connect_timeout=PATIENCE, retry=None
                )
                async with client, asyncio.TaskGroup() as both:
                    both.create_task(self._listen(client))
                    both.create_task(self._speak(client))
            except* (RedisError, OSError, ValueError) as errors:
                cause = errors.exceptions[0]
                error = scrubbed(str(cause) or type(cause).__name__, self._url)
                if error != self.error:
                    log.warning("the broker cannot be reached: %s", error)
                self.error = error
            self._unsent.clear()
            await asyncio.sleep(_PAUSE)

    async def _listen(self, client: Redis) -> None:
        async with client.pubsub() as subscription:
            await subscription.subscribe(self._channel)
            asked = False
            while True:
                message = await subscription.get_message(timeout=PATIENCE / 2)
                if message is None:
                    # A cut cable says nothing, so silence has to be put to the test.
                    if asked:
                        raise TimeoutError("it does not answer")
                    await subscription.ping()
                elif message["type"] == "subscribe":
                    log.info("connected to the broker")
                    self.error = None
                elif message["type"] == "message":
                    with suppress(ValidationError):  # not ours, or from another version
                        self._hear(message["data"])
                asked = message is None

    async def _speak(self, client: Redis) -> None:
        while await self._something_to_send.wait():
            self._something_to_send.clear()
            while self._unsent:
                await client.publish(*self._unsent.popleft())
