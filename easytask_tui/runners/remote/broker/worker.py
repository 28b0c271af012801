"""`easytask worker`: Celery on the main thread, and the agent on another."""

import asyncio
import logging
import os
import re
import signal
import threading
import time
from collections.abc import Sequence
from typing import Any, NoReturn

from celery.app.trace import setup_worker_optimizations
from celery.worker.consumer import Consumer

from easytask_tui.config.broker import Broker
from easytask_tui.runners.remote.agent import Agent
from easytask_tui.runners.remote.broker import first_format
from easytask_tui.runners.remote.broker.app import OFFER, celery_for, offers_queue
from easytask_tui.runners.remote.broker.link import STATUSES, BrokerLink, replies_to
from easytask_tui.runners.remote.spool import Spool

log = logging.getLogger(__name__)

_REPEAT_AFTER = 600.0
_DELETED_WITHIN = 0.5  # seconds for whatever deletes the state folder to finish


class _WithoutSecrets(logging.Formatter):
    def __init__(self, broker: Broker) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s")
        self._broker = broker

    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith(("celery", "kombu", "amqp")):
            record.exc_info = None  # a lost connection is routine, and the message names it
        return self._broker.without_passwords(super().format(record))


class _WithoutRepeats(logging.Filter):
    """Celery logs a fault at each try, which is every second."""

    def __init__(self) -> None:
        super().__init__()
        self._logged_at: dict[str, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if not record.name.startswith("celery"):
            return True
        now, kind = time.monotonic(), re.sub(r"\d+", "", record.getMessage())  # without counts and times
        self._logged_at = {each: at for each, at in self._logged_at.items() if now - at < _REPEAT_AFTER}
        is_new = kind not in self._logged_at
        self._logged_at.setdefault(kind, now)
        return is_new


def _log_fault(cause: Exception, *_: object) -> None:
    logging.getLogger("celery").warning("cannot take offers, and will keep trying: %s", cause)


class _EagerConsumer(Consumer):  # type: ignore[misc]
    def start(self) -> None:
        self.connection_errors = (Exception,)  # Celery would exit at a refusal, as from a Redis that is full
        super().start()

    def on_connection_error_after_connected(self, exc: Exception) -> None:
        _log_fault(exc)
        super().on_connection_error_after_connected(exc)

    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, during which a worker would look healthy and take no task."""
        # On RabbitMQ 3, Celery would limit prefetching for the whole channel, which a quorum queue refuses.
        conn.transport.qos_semantics_matches_spec = lambda _: True
        return conn.ensure_connection(_log_fault, interval_start=1, interval_step=0)


def _exit(code: int) -> NoReturn:
    """At once: being killed at any moment is safe, so there is nothing to finish first."""
    log.info("the worker has stopped; its jobs go on, and the next one will adopt them")
    os._exit(code)


def work(broker: Broker, queues: Sequence[str], spool: Spool) -> NoReturn:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutSecrets(broker))
    handler.addFilter(_WithoutRepeats())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("easytask_tui").setLevel(logging.INFO)
    # Its warning calls every fault a lost connection, and leaves out the broker's own words.
    logging.getLogger("celery.worker.consumer").setLevel(logging.ERROR)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: _exit(0))
    # The scheduler's settings cannot know under which name this host keeps the URL, so no job can ask for any.
    for name in [name for name, value in os.environ.items() if value.strip() == broker.url]:
        del os.environ[name]

    loop, agents = asyncio.new_event_loop(), list[Agent]()

    async def serve_from(spool: Spool) -> None:
        log.info(
            "worker %s serves %s, and keeps its state in %s", spool.identity, ", ".join(queues), spool.folder
        )
        agent = Agent(queues, spool, lambda status: link.send(STATUSES, status))
        link = BrokerLink(broker, replies_to(spool.identity), agent.apply)
        agents[:] = [agent]
        await agent.run(spool.is_intact)
        link.close()

    async def serve() -> None:
        first_format.upgrade(current := spool)
        while True:
            try:
                await serve_from(current)
            except FileNotFoundError:
                if current.is_intact():  # if not, it was being deleted while the agent started
                    raise
            log.warning("its state in %s has been deleted, so it starts anew", current.folder)
            current.release()
            await asyncio.sleep(_DELETED_WITHIN)
            current = Spool.take(current.root, queues, current.folder)

    def run_agent() -> None:
        try:
            loop.run_until_complete(serve())
        except Exception:
            log.exception("the worker has failed")
            _exit(1)

    def offer(workspace: str, key: str) -> None:
        # It returns at once, so no job is ever long enough for the broker to deliver its message again.
        for agent in agents:
            loop.call_soon_threadsafe(agent.bid, str(workspace), str(key))

    name = f"easytask@{spool.identity}"
    threading.Thread(target=run_agent, name="agent", daemon=True).start()
    app = celery_for(broker)
    app.task(name=OFFER)(offer)
    setup_worker_optimizations(app)
    # Unlike `app.Worker`, it prints no banner and leaves the signals alone.
    app.WorkController(
        hostname=name,
        queues=list(map(offers_queue, queues)),
        consumer_cls=_EagerConsumer,
        pool_cls="solo",
        concurrency=1,
        prefetch_multiplier=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
    _exit(1)
