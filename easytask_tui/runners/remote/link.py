"""A connection to the broker that reconnects by itself, and never blocks its caller."""

import asyncio
import logging
import socket
from collections import deque
from collections.abc import Callable
from urllib.parse import urlsplit

from celery import Celery
from pydantic import ValidationError
from redis.asyncio import Redis

from easytask_tui.config.secrets import broker_address, without_password
from easytask_tui.runners.remote.messages import Message

log = logging.getLogger(__name__)

BROKER_TIMEOUT = 5.0
_PAUSE = 0.5
_MOST_UNSENT = 200
# Celery waits on its connection in silence. Left to the kernel, a dead one would be noticed after two hours.
_KEEPALIVE = {
    socket.TCP_KEEPIDLE: 2,
    socket.TCP_KEEPINTVL: 1,
    socket.TCP_USER_TIMEOUT: int(BROKER_TIMEOUT * 1000),
}


def celery_for(url: str) -> Celery:
    app = Celery("easytask", broker=url, set_as_current=False)
    app.conf.update(
        # Unlike `broker`, these outrank a CELERY_BROKER_URL that is meant for another program.
        broker_read_url=url,
        broker_write_url=url,
        task_serializer="json",
        accept_content=["json"],
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        broker_connection_retry_on_startup=True,
        broker_transport_options={
            "socket_timeout": BROKER_TIMEOUT,
            "socket_connect_timeout": BROKER_TIMEOUT,
            "socket_keepalive": True,
            "socket_keepalive_options": _KEEPALIVE,
            "max_retries": 0,
        },
    )
    if urlsplit(url).scheme == "rediss" and "ssl_cert_reqs" not in url:
        app.conf.broker_use_ssl = {"ssl_cert_reqs": "required"}  # Celery would not check the certificate
    return app


def _is_wanted() -> bool:
    """Redis's client swallows a cancellation that comes just as a write ends."""
    task = asyncio.current_task()
    return task is not None and not task.cancelling()


class BrokerConnection:
    def __init__(self, url: str, channel: str, on_message: Callable[[bytes], None]) -> None:
        self.error: str | None = "not connected yet"
        self._url, self._on_message = url, on_message
        self._has_logged_a_bad_message = False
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
        while _is_wanted():
            try:
                async with Redis.from_url(
                    self._url,
                    socket_timeout=BROKER_TIMEOUT,
                    socket_connect_timeout=BROKER_TIMEOUT,
                    retry=None,
                ) as client:
                    await self._exchange(client)
            except Exception as cause:
                error = without_password(str(cause) or type(cause).__name__, self._url)
                if (address := broker_address(self._url)) not in error:
                    error = f"{address}: {error}"
                if error != self.error:
                    log.warning("the broker cannot be reached: %s", error)
                self.error = error
            self._unsent.clear()
            await asyncio.sleep(_PAUSE)

    async def _exchange(self, client: Redis) -> None:
        both = [asyncio.create_task(self._listen(client)), asyncio.create_task(self._publish(client))]
        try:
            await next(asyncio.as_completed(both))
        finally:
            for task in both:
                task.cancel()
            await asyncio.gather(*both, return_exceptions=True)

    async def _listen(self, client: Redis) -> None:
        async with client.pubsub() as subscription:
            await subscription.subscribe(self._channel)
            asked = False
            while _is_wanted():
                message = await subscription.get_message(timeout=BROKER_TIMEOUT / 2)
                if message is None:
                    # A broken connection may give no error, so ping it when it is silent.
                    if asked:
                        raise TimeoutError("it does not answer")
                    await subscription.ping()
                elif message["type"] == "subscribe":
                    log.info("connected to the broker")
                    self.error = None
                elif message["type"] == "message":
                    self._deliver(message["data"])
                asked = message is None

    def _deliver(self, data: bytes) -> None:
        """One message that cannot be dealt with must not keep the others out."""
        try:
            self._on_message(data)
        except Exception as fault:
            if self._has_logged_a_bad_message:
                return
            self._has_logged_a_bad_message = True
            if isinstance(fault, ValidationError):
                log.warning("a message was not understood; run one version of easytask on every host")
            else:
                log.exception("a message could not be dealt with")

    async def _publish(self, client: Redis) -> None:
        while _is_wanted() and await self._something_to_send.wait():
            self._something_to_send.clear()
            while self._unsent:
                await client.publish(*self._unsent.popleft())
