"""A two-way link through the broker. Kombu blocks, so each direction has a thread and a connection of its own.

Messages go through fanout exchanges, where the broker keeps nothing for a side that is not listening.
"""

from __future__ import annotations

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, Full, Queue
from typing import Any
from uuid import uuid4

import kombu

from easytask_tui.config.broker import Broker
from easytask_tui.runners.remote.broker import parts
from easytask_tui.runners.remote.broker.app import BROKER_TIMEOUT, OFFER, celery_for, offers_queue
from easytask_tui.runners.remote.messages import decoded, encoded
from easytask_tui.runners.remote.transport import Offer

log = logging.getLogger(__name__)

STATUSES = "easytask.statuses"
_CHECKS = kombu.Queue("easytask.checks")
_CHECK_EVERY, _FIRST_CHECKS_EVERY = 2.0, 0.1
_PAUSE = 0.5
_MOST_UNSENT = 1000
_PING = b"ping"


def replies_to(worker: str) -> str:
    return f"easytask.replies.{worker}"


def _exchange(name: str) -> kombu.Exchange:
    return kombu.Exchange(name, "fanout", durable=False, delivery_mode="transient")


def _publish(producer: kombu.Producer, name: str, body: bytes) -> None:
    exchange = _exchange(name)
    for part in parts.split(body):
        producer.publish(
            part,
            exchange=exchange,
            declare=[exchange],
            content_type="application/json",
            content_encoding="binary",
        )


class BrokerLink:
    """A `Transport`. It receives what is sent to `address`, and gives it to `on_message` on the loop that made it."""

    def __init__(self, broker: Broker, address: str, on_message: Callable[[Any], None]) -> None:
        self.broker, self._address, self._on_message = broker, address, on_message
        self._loop, self._app = asyncio.get_running_loop(), celery_for(broker)
        self._unsent: Queue[Callable[[kombu.Producer], object]] = Queue(_MOST_UNSENT)
        self._closed = threading.Event()
        # The error of each direction that has been tried. That of sending is shown first, as it is more exact.
        self._errors: dict[str, str | None] = {}
        self._logged: str | None = ""
        self._has_logged_a_bad_message = False
        for name, work in (("sending", self._send), ("listening", self._listen)):
            threading.Thread(target=self._stay_connected, args=(name, work), name=name, daemon=True).start()

    @property
    def is_connected(self) -> bool:
        return self._errors == {"sending": None, "listening": None}

    @property
    def error(self) -> str | None:
        return self._errors.get("sending") or self._errors.get("listening")

    def send(self, address: str, message: object) -> bool:
        """While the broker is away the message is dropped. The next message repeats all that it says."""
        body = encoded(message)
        return self._put(lambda producer: _publish(producer, address, body))

    def offer(self, queue: str, offer: Offer) -> None:
        options = {"queue": offers_queue(queue), "ignore_result": True, "delivery_mode": 1}
        self._put(lambda producer: self._app.send_task(OFFER, offer, producer=producer, **options))

    def close(self) -> None:
        self._closed.set()

    def _put(self, sending: Callable[[kombu.Producer], object]) -> bool:
        if not self.is_connected:
            return False
        with suppress(Full):
            self._unsent.put_nowait(sending)
        return True

    def _stay_connected(self, direction: str, work: Callable[[kombu.Connection], None]) -> None:
        while not self._closed.is_set():
            connection = self._app.connection_for_write()
            try:
                work(connection.ensure_connection(max_retries=0, reraise_as_library_errors=False))
            except Exception as cause:
                self._note(direction, self.broker.describe(str(cause) or type(cause).__name__))
            with suppress(Exception):
                connection.release()
            self._closed.wait(_PAUSE)

    def _note(self, direction: str, error: str | None) -> None:
        self._errors[direction] = error
        if (self.error or self.is_connected) and self.error != self._logged and not self._closed.is_set():
            self._logged = self.error
            if self.error:
                log.warning("the broker cannot be reached: %s", self.error)
            else:
                log.info("connected to the broker")

    def _send(self, connection: kombu.Connection) -> None:
        channel, checked_at = connection.default_channel, 0.0
        producer = kombu.Producer(channel, auto_declare=False)
        while not self._closed.is_set():
            pause = _CHECK_EVERY if self.is_connected else _FIRST_CHECKS_EVERY
            if time.monotonic() - checked_at >= pause:
                self._check(producer)
                self._note("sending", None)
                checked_at = time.monotonic()
            try:
                sending = self._unsent.get(timeout=max(0, checked_at + pause - time.monotonic()))
            except Empty:
                continue
            sending(producer)

    def _check(self, producer: kombu.Producer) -> None:
        """A Redis that is full, or has become a replica, still passes messages on, and refuses only offers."""
        producer.publish("", routing_key=_CHECKS.name, declare=[_CHECKS], delivery_mode=1)
        _CHECKS(producer.channel).purge()
        _publish(producer, self._address, _PING)

    def _listen(self, connection: kombu.Connection) -> None:
        channel, name = connection.default_channel, self._address
        # Only RabbitMQ needs a queue for each listener. Redis would keep each name for ever.
        if self.broker.kind == "amqp":
            name += f".{uuid4().hex}"
        else:
            # Kombu subscribes by pattern, which Redis refuses a user who is limited to channels with our prefix.
            channel.subclient.psubscribe = channel.subclient.subscribe
        queue = kombu.Queue(
            name, _exchange(self._address), durable=False, exclusive=True, message_ttl=BROKER_TIMEOUT
        )
        self._received_at, self._joiner = time.monotonic(), parts.Joiner()
        kombu.Consumer(channel, [queue], no_ack=True, on_message=self._receive).consume()
        while not self._closed.is_set():
            with suppress(TimeoutError):
                connection.drain_events(timeout=_PAUSE)
            if time.monotonic() - self._received_at > _CHECK_EVERY + BROKER_TIMEOUT:
                raise TimeoutError("it does not pass messages on; is it out of memory or of disk?")

    def _receive(self, message: kombu.Message) -> None:
        self._received_at = time.monotonic()
        self._note("listening", None)
        given = message.body if isinstance(message.body, bytes) else str(message.body).encode()
        if given != _PING and (body := self._joiner.whole(given)):
            with suppress(RuntimeError):  # the loop has closed
                self._loop.call_soon_threadsafe(self._deliver, decoded(body))

    def _deliver(self, message: object) -> None:
        """One message that cannot be dealt with must not block the others, or fill the log."""
        if self._closed.is_set():
            return
        try:
            if message is None:
                raise ValueError("run one version of easytask on every host")
            self._on_message(message)
        except Exception as fault:
            if not self._has_logged_a_bad_message:
                log.warning("a message was not understood: %s", fault, exc_info=message is not None)
            self._has_logged_a_bad_message = True
