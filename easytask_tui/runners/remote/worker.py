"""`easytask worker`: Celery on the main thread, and the agent on another."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Sequence
from typing import Any, NoReturn

from celery.app.trace import setup_worker_optimizations
from celery.worker.consumer import Consumer

from easytask_tui.config.secrets import without_password
from easytask_tui.runners.remote.agent import Agent
from easytask_tui.runners.remote.link import celery_for
from easytask_tui.runners.remote.messages import OFFER
from easytask_tui.runners.remote.spool import Spool

log = logging.getLogger(__name__)


class _WithoutSecrets(logging.Formatter):
    def __init__(self, url: str) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s")
        self._url = url

    def format(self, record: logging.LogRecord) -> str:
        return without_password(super().format(record), self._url)


class _EagerConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, during which a worker would look well and take nothing."""
        return conn.ensure_connection(interval_start=1, interval_step=0)


def _exit(code: int) -> NoReturn:
    """At once: being killed at any moment is safe, so there is nothing to wind down."""
    log.info("the worker has stopped; its jobs go on, and the next one will adopt them")
    os._exit(code)


def work(url: str, queues: Sequence[str], spool: Spool) -> NoReturn:
    handler = logging.StreamHandler()
    handler.setFormatter(_WithoutSecrets(url))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("easytask_tui").setLevel(logging.INFO)
    # The broker connection reports a lost broker, once and plainly. Celery would at every try, with a traceback.
    logging.getLogger("celery.worker.consumer").setLevel(logging.CRITICAL)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: _exit(0))

    agent, loop = Agent(url, queues, spool), asyncio.new_event_loop()

    def run_agent() -> None:
        try:
            loop.run_until_complete(agent.run())
        except Exception:
            log.exception("the worker has failed")
            _exit(1)

    def offer(workspace: str, key: str) -> None:
        # It returns at once, so no job is ever long enough for the broker to deliver its message again.
        loop.call_soon_threadsafe(agent.bid, str(workspace), str(key))

    log.info(
        "worker %s serves %s, and keeps its state in %s", spool.identity, ", ".join(queues), spool.folder
    )
    threading.Thread(target=run_agent, name="agent", daemon=True).start()
    app = celery_for(url)
    app.task(name=OFFER)(offer)
    setup_worker_optimizations(app)
    # Unlike `app.Worker`, it prints no banner and leaves the signals alone.
    app.WorkController(
        hostname=f"easytask@{spool.identity}",
        queues=list(queues),
        consumer_cls=_EagerConsumer,
        pool_cls="solo",
        concurrency=1,
        prefetch_multiplier=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
    _exit(1)
