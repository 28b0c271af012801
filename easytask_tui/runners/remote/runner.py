"""The `Runner` for other hosts: the scheduler's side of the exchange with its workers."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from easytask_tui.config import secrets
from easytask_tui.config.settings import Settings, broker_of
from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.explain.phrases import span
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending, Launch, Report, Unheard, Worker
from easytask_tui.runners.files import AttemptFiles
from easytask_tui.runners.order import Rejection
from easytask_tui.runners.remote import mirror
from easytask_tui.runners.remote.messages import (
    STATUS_CHANNEL,
    Assignment,
    AttemptStatus,
    Order,
    Orders,
    WorkerStatus,
    orders_channel,
    queue_of,
)
from easytask_tui.runners.runner import Found, StoredAttempt

if TYPE_CHECKING:
    from easytask_tui.runners.remote.link import BrokerConnection
    from easytask_tui.runners.remote.offers import Offers

log = logging.getLogger(__name__)

SILENCE = 8.0  # after which a worker counts as unreachable
_POLL_INTERVAL = 0.25
_LONGEST_BETWEEN_OFFERS = 10.0
_STORE_WORKERS_EVERY = 5.0


class SchedulerAccess(NamedTuple):
    """What this runner needs of its scheduler."""

    # Says whether everything is stored now. It may launch, stop and forget attempts before it returns.
    report_now: Callable[[Sequence[Report]], bool]
    has_attempt: Callable[[str], bool]  # in the store, live or not
    store_worker: Callable[[Worker], None]


@dataclass(slots=True)
class _Attempt:
    """A live attempt, as it has been reported so far."""

    launch: Launch
    decided_at: float
    worker: str | None = None
    started_at: float | None = None
    unreachable: bool = False
    stop_wanted: bool = False
    offer_at: float = 0  # on the monotonic clock, as is the next
    missing_since: float | None = None  # from the status of the worker that was running it
    offers: int = 0

    @property
    def has_expired(self) -> bool:
        return time.time() >= self.decided_at + self.launch.task.task_accept_expiry_time

    def on_our_clock(self, moment: float, status: WorkerStatus) -> float:
        """Hosts need not agree on the time: only how long ago it was counts."""
        now = time.time()
        return min(max(now - (status.clock - moment), self.started_at or self.decided_at), now)


class CeleryRunner:
    """With no broker and no attempts it does nothing, and Celery is not imported."""

    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        identity: str,
        known: Sequence[Worker],
        scheduler: SchedulerAccess,
    ) -> None:
        self._workspace, self._settings = workspace, settings
        self._identity, self._scheduler = identity, scheduler
        self._attempts: dict[str, _Attempt] = {}
        self._workers = {worker.id: worker for worker in known}
        self._last_heard: dict[str, float] = {}  # on the monotonic clock
        self._offered_unserved: set[str] = set()  # queues that hold an offer, and have no worker
        self._is_open = False
        self._url: str | None = None
        self._fault: str | None = None
        self._connection: BrokerConnection | None = None
        self._offers: Offers | None = None
        self._listening: asyncio.Task[None] | None = None
        self._poller: asyncio.Task[None] | None = None

    @property
    def broker_error(self) -> str | None:
        return self._connection.error if self._connection else self._fault

    def configure(self, settings: Settings) -> None:
        self._settings, broker = settings, broker_of(settings)
        if not self._is_open:
            return
        if broker:
            self._start_polling()
        try:
            url, self._fault = secrets.broker_url(broker) if broker else None, None
            if url != self._url:
                self._disconnect()
                if url:
                    self._connect(url)
        except secrets.Unavailable as fault:
            self._fault = str(fault)
        except ModuleNotFoundError:
            self._fault = "Celery is not installed; install easytask-tui with its extra `celery`"

    def open(self) -> None:
        self._is_open = True
        self.configure(self._settings)

    def close(self) -> None:
        if self._poller:
            self._poller.cancel()
        self._is_open, self._poller = False, None
        self._attempts.clear()
        self._disconnect()

    def serves(self, launch: Launch, stored: StoredAttempt | None = None) -> bool:
        """What a worker has accepted may be running, even if the settings no longer name a broker."""
        return launch.queue is not None and bool(broker_of(self._settings) or (stored and stored.worker))

    def launch(self, launch: Launch) -> None:
        self._track(_Attempt(launch, time.time()))

    def adopt(self, launch: Launch, stored: StoredAttempt) -> Found:
        self._track(_Attempt(launch, stored.decided_at, stored.worker, stored.started_at, stored.unreachable))
        return Found.ELSEWHERE

    def stop(self, key: str) -> None:
        """One that was not adopted is dropped as soon as its worker mentions it, and that stops it."""
        if attempt := self._attempts.get(key):
            attempt.stop_wanted = True

    def forget(self, key: str) -> None:
        self._attempts.pop(key, None)

    def _connect(self, url: str) -> None:
        from easytask_tui.runners.remote.link import BrokerConnection
        from easytask_tui.runners.remote.offers import Offers

        self._url, self._offers = url, Offers(url, self._identity)
        self._connection = BrokerConnection(
            url, STATUS_CHANNEL, lambda data: self._answer(WorkerStatus.model_validate_json(data))
        )
        self._listening = asyncio.create_task(self._connection.run())

    def _disconnect(self) -> None:
        self._offered_unserved.clear()
        if self._listening and self._offers:
            self._listening.cancel()
            self._offers.close()
        self._url = self._connection = self._offers = self._listening = None

    def _track(self, attempt: _Attempt) -> None:
        self._start_polling()
        self._offer(self._attempts.setdefault(attempt.launch.key, attempt))

    def _offer(self, attempt: _Attempt) -> None:
        now = time.monotonic()
        if attempt.worker is None and self._offers and not self.broker_error and now >= attempt.offer_at:
            assert attempt.launch.queue
            queue = queue_of(attempt.launch.queue)
            if not any(worker.reachable and queue in worker.queues for worker in self._workers.values()):
                if queue in self._offered_unserved:
                    return  # or offers would fill the broker for as long as a host is away
                self._offered_unserved.add(queue)
            attempt.offers += 1
            attempt.offer_at = now + min(2.0 * attempt.offers, _LONGEST_BETWEEN_OFFERS)
            self._offers.make(queue, attempt.launch.key)

    def _start_polling(self) -> None:
        if self._poller is None:
            self._last_heard = dict.fromkeys(self._workers, time.monotonic())
            self._poller = asyncio.create_task(self._poll())

    async def _poll(self) -> None:
        while True:
            await asyncio.sleep(_POLL_INTERVAL if self._attempts else 4 * _POLL_INTERVAL)
            for worker in self._workers.values():
                if worker.reachable and time.monotonic() - self._last_heard[worker.id] > SILENCE:
                    self._workers[worker.id] = worker._replace(reachable=False)
                    self._scheduler.store_worker(self._workers[worker.id])
            if reports := list(filter(None, map(self._check, self._attempts.values()))):
                self._report(reports)

    def _check(self, attempt: _Attempt) -> Report | None:
        if attempt.worker is None:
            self._offer(attempt)
            return self._end_unaccepted(attempt)
        worker = self._workers[attempt.worker]
        if worker.reachable or attempt.unreachable:
            return None
        return Unheard(attempt.launch.key, worker.last_seen)

    def _report(self, reports: Sequence[Report]) -> bool:
        """Says whether they are stored. If not, the scheduler keeps them until they can be."""
        for report in reports:
            attempt = self._attempts[report.key]
            match report:
                case Accepted():
                    attempt.worker = report.worker
                case Began():
                    attempt.started_at = report.at
                case Unheard():
                    attempt.unreachable = report.since is not None
                case Ended():
                    del self._attempts[report.key]
        return self._scheduler.report_now(reports)

    def _end_unaccepted(self, attempt: _Attempt) -> Ended | None:
        """Once it has ended here, no bid for it can succeed, so it never runs later."""
        launch = attempt.launch
        if attempt.stop_wanted:
            return Ended(launch.key, time.time(), Ending.STOPPED)
        if self._fault:
            cause = f'it cannot be sent to "{launch.queue}", for the broker cannot be used: {self._fault}'
        elif attempt.has_expired:
            limit = span(launch.task.task_accept_expiry_time)
            cause = f'no worker for "{launch.queue}" accepted it within {limit}'
            cause += f"; the broker cannot be reached: {self.broker_error}" if self.broker_error else ""
        else:
            return None
        return Ended(launch.key, time.time(), Ending.REJECTED, detail=cause)

    def _answer(self, status: WorkerStatus) -> None:
        self._note_worker(status)
        holdings = status.holdings.get(self._identity, {})
        theirs = [key for key, attempt in self._attempts.items() if attempt.worker == status.worker]
        keys = list(dict.fromkeys([*holdings, *theirs]))
        reports = [report for key in keys for report in self._reports(key, holdings.get(key), status)]
        # No worker is told to start or to forget anything because of what is not yet stored.
        is_stored = bool(keys) and self._report(reports)
        orders = {
            key: order
            for key in keys
            if (order := self._order(key, holdings.get(key), status.worker))
            and (is_stored or order.do == "stop")
        }
        if orders and self._connection:
            reply = Orders(workspace=self._identity, stamp=status.stamp, orders=orders)
            self._connection.send(orders_channel(status.worker), reply)

    def _note_worker(self, status: WorkerStatus) -> None:
        old, now = self._workers.get(status.worker), time.time()
        new = Worker(
            status.worker, status.host, status.queues, status.running, status.load, now, reachable=True
        )
        self._last_heard[new.id] = time.monotonic()
        if (
            old is None
            or not old.reachable
            or old.running != new.running
            or now // _STORE_WORKERS_EVERY != old.last_seen // _STORE_WORKERS_EVERY
        ):
            self._scheduler.store_worker(new)
        self._workers[new.id] = new

    def _reports(self, key: str, held: AttemptStatus | None, status: WorkerStatus) -> list[Report]:
        attempt = self._attempts.get(key)
        if attempt is None or attempt.worker not in (None, status.worker):
            return []
        if attempt.worker is None:
            return [self._end_unaccepted(attempt) or self._accept(attempt.launch, status)]
        reports: list[Report] = [Unheard(key, None)] if attempt.unreachable else []
        if held is None or not held.accepted:
            attempt.missing_since = attempt.missing_since or time.monotonic()
            if attempt.started_at is not None and time.monotonic() - attempt.missing_since > SILENCE:
                reports.append(
                    Ended(key, time.time(), Ending.LOST, detail="its worker no longer knows of it")
                )
            return reports
        attempt.missing_since = None
        if held.began is not None and attempt.started_at is None:
            reports.append(Began(key, attempt.on_our_clock(held.began, status), held.pid))
        if self._copy_output(key, held) and held.ended:
            reports.append(replace(held.ended, key=key, at=attempt.on_our_clock(held.ended.at, status)))
        return reports

    def _accept(self, launch: Launch, status: WorkerStatus) -> Report:
        try:
            Assignment.of(launch, self._workspace.root, self._settings)
        except Rejection as rejection:
            return Ended(launch.key, time.time(), Ending.REJECTED, detail=str(rejection))
        return Accepted(launch.key, launch.queue or status.host, status.worker)

    def _copy_output(self, key: str, held: AttemptStatus) -> bool:
        """Whether all that there was at its end has arrived."""
        files = AttemptFiles(self._workspace.logs, key)
        try:
            for stream, chunk in zip(mirror.STREAMS, held.output, strict=True):
                if chunk:
                    mirror.append(files, stream, chunk)
        except OSError as error:
            log.error("cannot keep the output of %s, and will keep trying: %s", key, error)
        return all(has >= size for has, size in zip(self._arrived(key), held.sizes, strict=True))

    def _arrived(self, key: str) -> tuple[int, int]:
        files = AttemptFiles(self._workspace.logs, key)
        out, err = (mirror.arrived(files, stream) for stream in mirror.STREAMS)
        return out, err

    def _order(self, key: str, held: AttemptStatus | None, worker: str) -> Order | None:
        attempt = self._attempts.get(key)
        if attempt is None or attempt.worker != worker:
            if not (held and held.accepted):
                return Order(do="decline")
            # A copy of a workspace has the same identity, and must not stop the original's jobs.
            return Order(do="drop") if self._scheduler.has_attempt(key) else None
        if attempt.stop_wanted:
            return Order(do="stop", has=self._arrived(key))
        if attempt.started_at is not None or (held and held.accepted):
            return Order(do="keep", has=self._arrived(key))
        if attempt.has_expired:
            return Order(do="expire")  # only the worker can say for sure that it has not started
        launch = attempt.launch
        try:
            return Order(do="run", assignment=Assignment.of(launch, self._workspace.root, self._settings))
        except Rejection as rejection:
            log.error("cannot send %s, and will keep trying: %s", launch.task.full_name, rejection)
            return Order(do="keep")
