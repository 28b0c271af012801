"""The worker's side."""

import asyncio
import logging
import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from easytask_tui.config.settings import Settings
from easytask_tui.engine.model.attempts import Began, Ended, Ending, Report
from easytask_tui.runners import status
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.local import LocalRunner
from easytask_tui.runners.processes import boot_id
from easytask_tui.runners.remote import mirror
from easytask_tui.runners.remote.link import BROKER_TIMEOUT, BrokerConnection
from easytask_tui.runners.remote.messages import (
    STATUS_CHANNEL,
    AttemptStatus,
    Order,
    Orders,
    WorkerStatus,
    orders_channel,
)
from easytask_tui.runners.remote.spool import Spool, SpooledAttempt
from easytask_tui.runners.runner import StoredAttempt

log = logging.getLogger(__name__)

_BUSY, _IDLE = 0.5, 2.0  # seconds between statuses when nothing happens
_QUICKEST = 0.01
_BID_LASTS = 30.0
_CHUNKS_AT_ONCE = 4
_PRUNE_EVERY = 3600.0
_RESULT_KEPT = 90 * 86_400  # if no scheduler ever collects it


@dataclass(slots=True)
class _TrackedAttempt:
    entry: SpooledAttempt | None  # None for what was stopped or refused before it could start
    holding: AttemptStatus = field(default_factory=lambda: AttemptStatus(accepted=True))
    has: tuple[int, int] | None = None  # what the scheduler last said that it has of the output


class Agent:
    """It lives on one event loop. The Celery task hands it offers through that loop."""

    def __init__(self, url: str, queues: Sequence[str], spool: Spool) -> None:
        self._url, self._queues, self._spool = url, list(queues), spool
        self._held: dict[tuple[str, str], _TrackedAttempt] = {}  # by workspace and key
        self._by_local_key: dict[str, _TrackedAttempt] = {}
        self._bids: dict[tuple[str, str], float] = {}
        self._changed = asyncio.Event()
        self._runner = LocalRunner(spool, Settings(), self._on_report)
        self._connection = BrokerConnection(
            url,
            orders_channel(spool.identity),
            lambda data: self._on_orders(Orders.model_validate_json(data)),
        )

    def bid(self, workspace: str, key: str) -> None:
        self._bids[workspace, key] = time.monotonic() + _BID_LASTS
        self._changed.set()

    async def run(self) -> None:
        self._runner.open()
        try:
            for entry in self._spool.entries():
                self._adopt(entry)
            async with asyncio.TaskGroup() as group:
                group.create_task(self._connection.run())
                group.create_task(self._send_status())
                group.create_task(self._prune())
        finally:
            self._runner.close()

    def _adopt(self, entry: SpooledAttempt) -> None:
        rebooted = entry.boot != boot_id()
        if rebooted or status.read(self._files(entry)):
            self._hold(entry)
            launch, terms = entry.assignment.launch(entry.local_key), entry.assignment.terms
            self._runner.adopt(launch, StoredAttempt(may_have_run=True), terms)
        else:
            # It never started, and only the scheduler knows whether it still should.
            self._spool.remove(entry)

    def _files(self, entry: SpooledAttempt) -> AttemptFiles:
        return AttemptFiles(self._spool.logs, entry.local_key)

    def _hold(self, entry: SpooledAttempt) -> None:
        self._held[entry.workspace, entry.key] = self._by_local_key[entry.local_key] = _TrackedAttempt(entry)

    def _on_report(self, report: Report) -> None:
        if (held := self._by_local_key.get(report.key)) is None:
            return
        if isinstance(report, Began):
            held.holding.began, held.holding.pid = report.at, report.pid
        elif isinstance(report, Ended):
            # It may name a file whose name is not UTF-8.
            held.holding.ended = replace(report, detail=report.detail.encode(errors="replace").decode())
            held.holding.sizes = mirror.sizes_of(AttemptFiles(self._spool.logs, report.key))
        self._changed.set()

    async def _send_status(self) -> None:
        while True:
            self._changed.clear()
            self._connection.send(STATUS_CHANNEL, self._status())
            await asyncio.sleep(_QUICKEST * (1 + len(self._held) / 50))
            with suppress(TimeoutError):
                async with asyncio.timeout(
                    _BUSY if self._held or self._bids or self._connection.error else _IDLE
                ):
                    await self._changed.wait()

    def _status(self) -> WorkerStatus:
        now, room = time.monotonic(), _CHUNKS_AT_ONCE * mirror.LARGEST_CHUNK
        self._bids = {bid: until for bid, until in self._bids.items() if until > now}
        holdings: dict[str, dict[str, AttemptStatus]] = {}
        for workspace, key in self._bids:
            holdings.setdefault(workspace, {})[key] = AttemptStatus()
        # What has ended goes first, so that another attempt's output never delays its result.
        for (workspace, key), held in sorted(self._held.items(), key=lambda each: not each[1].holding.ended):
            holding = held.holding
            if held.entry and held.has and room > 0:
                files = self._files(held.entry)
                # Output that has been deleted since must not keep its result waiting.
                left = mirror.sizes_of(files)
                holding.sizes = min(holding.sizes[0], left[0]), min(holding.sizes[1], left[1])
                out, err = (
                    mirror.next_chunk(files, *each) for each in zip(mirror.STREAMS, held.has, strict=True)
                )
                if out or err:
                    holding, held.has = holding.model_copy(update={"output": (out, err)}), None
                    room -= sum(len(chunk.data) for chunk in (out, err) if chunk)
            holdings.setdefault(workspace, {})[key] = holding
        return WorkerStatus(
            worker=self._spool.identity,
            host=socket.gethostname(),
            queues=self._queues,
            running=sum(not held.holding.ended for held in self._held.values()),
            load=round(os.getloadavg()[0] / (os.cpu_count() or 1), 2),
            clock=time.time(),
            stamp=now,
            holdings=holdings,
        )

    def _on_orders(self, orders: Orders) -> None:
        # Orders that were delayed may be out of date: an operator may have acted since.
        if 0 <= time.monotonic() - orders.stamp < BROKER_TIMEOUT:
            for key, order in orders.orders.items():
                self._bids.pop((orders.workspace, key), None)
                self._carry_out(orders.workspace, key, order)

    def _carry_out(self, workspace: str, key: str, order: Order) -> None:
        held = self._held.get((workspace, key))
        if held is None:
            if order.assignment:
                self._start(
                    SpooledAttempt(workspace=workspace, key=key, boot=boot_id(), assignment=order.assignment)
                )
            elif order.do == "stop":
                self._end_unstarted(workspace, Ended(key, time.time(), Ending.STOPPED))
            elif order.do == "expire":
                cause = "its worker took it, and was then out of reach until it was too late to start"
                self._end_unstarted(workspace, Ended(key, time.time(), Ending.REJECTED, detail=cause))
        elif order.do == "drop" and held.holding.ended:
            self._forget(workspace, key)
        elif held.entry and order.do != "decline":
            if order.do in ("stop", "drop"):
                self._runner.stop(held.entry.local_key)
            held.has = None if order.do == "drop" else order.has
            behind = sum(mirror.sizes_of(self._files(held.entry))) - sum(order.has)
            if held.has and behind > (0 if held.holding.ended else mirror.LARGEST_CHUNK):
                self._changed.set()

    def _forget(self, workspace: str, key: str) -> None:
        if entry := self._held.pop((workspace, key)).entry:
            del self._by_local_key[entry.local_key]
            self._spool.remove(entry)
        self._changed.set()

    def _start(self, entry: SpooledAttempt) -> None:
        terms = entry.assignment.terms
        # The scheduler's settings cannot know under which name this host keeps the broker's URL.
        harmless = [name for name in terms.pass_env if os.environ.get(name, "").strip() != self._url]
        entry.assignment.terms = terms._replace(pass_env=harmless)
        try:
            self._spool.add(entry)
        except OSError as error:
            cause = f"its worker cannot write to {self._spool.folder}: {error.strerror}"
            self._end_unstarted(entry.workspace, Ended(entry.key, time.time(), Ending.REJECTED, detail=cause))
            return
        log.info("starting %s, attempt %d", entry.assignment.full_name, entry.assignment.number)
        self._hold(entry)
        self._runner.launch(entry.assignment.launch(entry.local_key), entry.assignment.terms)

    def _end_unstarted(self, workspace: str, ended: Ended) -> None:
        self._held[workspace, ended.key] = _TrackedAttempt(None, AttemptStatus(accepted=True, ended=ended))
        self._changed.set()

    async def _prune(self) -> None:
        while True:
            for (workspace, key), held in list(self._held.items()):
                if held.holding.ended and held.holding.ended.at < time.time() - _RESULT_KEPT:
                    self._forget(workspace, key)
            await asyncio.to_thread(self._spool.prune, set(self._by_local_key))
            await asyncio.sleep(_PRUNE_EVERY)
