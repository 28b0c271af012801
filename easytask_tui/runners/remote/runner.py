"""The scheduler's side."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from easytask_tui.config import secrets
from easytask_tui.config.settings import Settings, broker_of
from easytask_tui.config.workspace import Workspace
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.phrases import span
from easytask_tui.engine.model.attempts import Accepted, Began, Ended, Ending, Launch, Report, Unheard, Worker
from easytask_tui.engine.model.runs import Attempt, TaskRun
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

if TYPE_CHECKING:
    from easytask_tui.runners.remote.link import BrokerConnection
    from easytask_tui.runners.remote.offers import Offers

log = logging.getLogger(__name__)

SILENCE = 8.0  # after which a worker counts as unreachable
_ROUND = 0.25
_LONGEST_BETWEEN_OFFERS = 10.0
_STORE_WORKERS_EVERY = 5.0


class SchedulerAccess(NamedTuple):
    """What this runner needs of its scheduler."""

    live: Callable[[str], TaskRun | None]  # by key
    knows: Callable[[str], bool]  # whether the store has an attempt, live or not
    hear: Callable[[Sequence[Report]], bool]  # at once; says whether everything is stored now
    note: Callable[[Worker], None]


@dataclass(slots=True)
class _Away:
    launch: Launch
    offer_at: float = 0  # on the monotonic clock, as is the next
    missing_since: float | None = None  # from the news of the worker that was running it
    offers: int = 0


class RemoteRunner:
    def __init__(
        self, workspace: Workspace, identity: str, scheduler: SchedulerAccess, known: Sequence[Worker]
    ) -> None:
        self._workspace, self._identity, self._scheduler = workspace, identity, scheduler
        self._away: dict[str, _Away] = {}
        self._workers = {worker.id: worker for worker in known}
        self._heard = dict.fromkeys(self._workers, time.monotonic())
        self._offered_unserved: set[str] = set()  # queues that hold an offer, and have no worker
        self._url: str | None = None
        self._fault: str | None = None
        self._connection: BrokerConnection | None = None
        self._offers: Offers | None = None
        self._listening: asyncio.Task[None] | None = None
        self._rounds = asyncio.create_task(self._make_rounds())

    @property
    def error(self) -> str | None:
        return self._connection.error if self._connection else self._fault

    def configure(self, settings: Settings) -> None:
        self._settings, broker = settings, broker_of(settings)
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

    def close(self) -> None:
        self._rounds.cancel()
        self._disconnect()

    def launch(self, launch: Launch) -> None:
        """Also adopts: the store says how far each attempt has come."""
        self._offer(self._away.setdefault(launch.key, _Away(launch)))

    def _offer(self, away: _Away) -> None:
        task, now = self._scheduler.live(away.launch.key), time.monotonic()
        if task and task.state is State.TRIGGER and self._offers and not self.error and now >= away.offer_at:
            assert away.launch.queue
            queue = queue_of(away.launch.queue)
            if not any(worker.reachable and queue in worker.queues for worker in self._workers.values()):
                if queue in self._offered_unserved:
                    return  # or offers would fill the broker for as long as a host is away
                self._offered_unserved.add(queue)
            away.offers += 1
            away.offer_at = now + min(2.0 * away.offers, _LONGEST_BETWEEN_OFFERS)
            self._offers.make(queue, away.launch.key)

    async def _make_rounds(self) -> None:
        while True:
            await asyncio.sleep(_ROUND if self._away else 4 * _ROUND)
            for worker in self._workers.values():
                if worker.reachable and time.monotonic() - self._heard[worker.id] > SILENCE:
                    self._store(worker._replace(reachable=False))
            if reports := [report for away in list(self._away.values()) if (report := self._look_at(away))]:
                self._scheduler.hear(reports)

    def _look_at(self, away: _Away) -> Report | None:
        key, task = away.launch.key, self._scheduler.live(away.launch.key)
        if task is None or task.attempt is None:
            del self._away[key]
            return None
        if task.attempt.worker is None:
            self._offer(away)
            return self._end_unaccepted(away.launch, task, task.attempt)
        worker = self._workers[task.attempt.worker]
        return None if worker.reachable or task.attempt.unheard_since else Unheard(key, worker.last_seen)

    def _end_unaccepted(self, launch: Launch, task: TaskRun, attempt: Attempt) -> Ended | None:
        """Once it has ended here, no bid for it can succeed, so it never runs later."""
        if task.stopping:
            return Ended(launch.key, time.time(), Ending.STOPPED)
        if self._fault:
            cause = f'it cannot be sent to "{launch.queue}", for the broker cannot be used: {self._fault}'
        elif _has_expired(launch, attempt):
            patience = span(launch.task.task_accept_expiry_time)
            cause = f'no worker for "{launch.queue}" accepted it within {patience}'
            cause += f"; the broker cannot be reached: {self.error}" if self.error else ""
        else:
            return None
        return Ended(launch.key, time.time(), Ending.REJECTED, detail=cause)

    def _answer(self, news: WorkerStatus) -> None:
        self._meet(news)
        holdings = news.holdings.get(self._identity, {})
        theirs = [
            key for key in self._away if (attempt := self._attempt(key)) and attempt.worker == news.worker
        ]
        keys = list(dict.fromkeys([*holdings, *theirs]))
        reports = [report for key in keys for report in self._reports(key, holdings.get(key), news)]
        # No worker is told to start or to forget anything on the strength of what is not yet stored.
        is_stored = bool(keys) and self._scheduler.hear(reports)
        orders = {
            key: order
            for key in keys
            if (order := self._order(key, holdings.get(key), news.worker))
            and (is_stored or order.do == "stop")
        }
        if orders and self._connection:
            self._connection.send(
                orders_channel(news.worker), Orders(workspace=self._identity, stamp=news.stamp, orders=orders)
            )

    def _attempt(self, key: str) -> Attempt | None:
        task = self._scheduler.live(key) if key in self._away else None
        return task.attempt if task else None

    def _meet(self, news: WorkerStatus) -> None:
        old, now = self._workers.get(news.worker), time.time()
        new = Worker(news.worker, news.host, news.queues, news.running, news.load, now, reachable=True)
        self._heard[new.id] = time.monotonic()
        if (
            old is None
            or not old.reachable
            or old.running != new.running
            or now // _STORE_WORKERS_EVERY != old.last_seen // _STORE_WORKERS_EVERY
        ):
            self._scheduler.note(new)
        self._workers[new.id] = new

    def _store(self, worker: Worker) -> None:
        self._workers[worker.id] = worker
        self._scheduler.note(worker)

    def _reports(self, key: str, holding: AttemptStatus | None, news: WorkerStatus) -> list[Report]:
        attempt, task = self._attempt(key), self._scheduler.live(key)
        if attempt is None or task is None or attempt.worker not in (None, news.worker):
            return []
        away = self._away[key]
        if attempt.worker is None:
            return [self._end_unaccepted(away.launch, task, attempt) or self._accept(away.launch, news)]
        reports: list[Report] = [Unheard(key, None)] if attempt.unheard_since else []
        if holding is None or not holding.accepted:
            away.missing_since = away.missing_since or time.monotonic()
            if attempt.started_at is not None and time.monotonic() - away.missing_since > SILENCE:
                reports.append(
                    Ended(key, time.time(), Ending.LOST, detail="its worker no longer knows of it")
                )
            return reports
        away.missing_since = None
        if holding.began is not None and attempt.started_at is None:
            reports.append(Began(key, _on_our_clock(holding.began, news, attempt), holding.pid))
        if self._copy_output(key, holding) and holding.ended:
            reports.append(replace(holding.ended, key=key, at=_on_our_clock(holding.ended.at, news, attempt)))
        return reports

    def _accept(self, launch: Launch, news: WorkerStatus) -> Report:
        try:
            Assignment.of(launch, self._workspace.root, self._settings)
        except Rejection as rejection:
            return Ended(launch.key, time.time(), Ending.REJECTED, detail=str(rejection))
        return Accepted(launch.key, launch.queue or news.host, news.worker)

    def _copy_output(self, key: str, holding: AttemptStatus) -> bool:
        """Whether all that there was at its end has arrived."""
        files = AttemptFiles(self._workspace.logs, key)
        try:
            for stream, chunk in zip(mirror.STREAMS, holding.output, strict=True):
                if chunk:
                    mirror.append(files, stream, chunk)
        except OSError as error:
            log.error("cannot keep the output of %s, and will keep trying: %s", key, error)
        return all(has >= size for has, size in zip(self._arrived(key), holding.sizes, strict=True))

    def _arrived(self, key: str) -> tuple[int, int]:
        files = AttemptFiles(self._workspace.logs, key)
        out, err = (mirror.arrived(files, stream) for stream in mirror.STREAMS)
        return out, err

    def _order(self, key: str, holding: AttemptStatus | None, worker: str) -> Order | None:
        attempt, task = self._attempt(key), self._scheduler.live(key)
        if attempt is None or task is None or attempt.worker != worker:
            # A copy of a workspace answers to the same name, and must not stop the original's jobs.
            if not (holding and holding.accepted):
                return Order(do="decline")
            return Order(do="drop") if key in self._away or self._scheduler.knows(key) else None
        if task.stopping:
            return Order(do="stop", has=self._arrived(key))
        if attempt.started_at is not None or (holding and holding.accepted):
            return Order(do="keep", has=self._arrived(key))
        launch = self._away[key].launch
        if _has_expired(launch, attempt):
            return Order(do="expire")  # only the worker can say for sure that it has not started
        try:
            return Order(do="run", assignment=Assignment.of(launch, self._workspace.root, self._settings))
        except Rejection as rejection:
            log.error("cannot send %s, and will keep trying: %s", task.full_name, rejection)
            return Order(do="keep")


def _has_expired(launch: Launch, attempt: Attempt) -> bool:
    return time.time() >= attempt.decided_at + launch.task.task_accept_expiry_time


def _on_our_clock(moment: float, news: WorkerStatus, attempt: Attempt) -> float:
    """Hosts need not agree on the time: only how long ago it was counts."""
    now = time.time()
    return min(max(now - (news.clock - moment), attempt.started_at or attempt.decided_at), now)
