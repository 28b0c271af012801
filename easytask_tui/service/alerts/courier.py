"""The outbox at work. Each notifier has its own line, so one that is down holds up no other."""

import asyncio
import heapq
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from easytask_tui.definitions.fields.alerts import Route
from easytask_tui.definitions.settings import Settings
from easytask_tui.definitions.workspace import Workspace
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.changes import Incident
from easytask_tui.service.alerts import sending, wording
from easytask_tui.service.alerts.sending import Outcome
from easytask_tui.service.log import log
from easytask_tui.service.threads import abandonable
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import Delivery

_PAUSE_STEP, _LONGEST_PAUSE = 2.0, 60.0
_LONGEST_TRY = 75  # sockets time out sooner, unless the server answers drop by drop
_GIVE_UP_AFTER = 7 * 86_400
_TIME_TO_FINISH, _TIME_TO_MAKE_WAY = 10.0, 1.0
TEST = "TEST"


@dataclass
class _Line:
    # What has been tried least goes first, so one bad address blocks nothing.
    turns: list[tuple[int, int]] = field(default_factory=list)  # a heap of tries and ids
    undelivered: dict[int, Delivery] = field(default_factory=dict)
    error: str | None = None  # of its last try
    hurry: asyncio.Event = field(default_factory=asyncio.Event)
    carrier: asyncio.Task[None] | None = None

    def add(self, delivery: Delivery) -> None:
        self.undelivered[delivery.id] = delivery
        heapq.heappush(self.turns, (delivery.tries, delivery.id))


class Courier:
    def __init__(self, workspace: Workspace, settings: Settings, store: Callable[[Delivery], None]) -> None:
        self._workspace, self._settings, self._store = workspace, settings, store
        self._lines: defaultdict[str, _Line] = defaultdict(_Line)
        self._heartbeat_error: str | None = None
        self._last_id = 0

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        for line in self._lines.values():  # its URL may have been mended
            line.hurry.set()

    @property
    def troubles(self) -> list[str]:
        waiting = [
            f"{counted(len(line.undelivered), 'alert')} cannot be delivered through {name}: {line.error}"
            for name, line in self._lines.items()
            if line.error and line.undelivered
        ]
        return waiting + [f"the heartbeat cannot be sent: {each}" for each in [self._heartbeat_error] if each]

    def open(self, reader: Reader, is_well: Callable[[], bool]) -> None:
        self._last_id = max((each.id for each in reader.deliveries(1)), default=0)
        for delivery in reader.deliveries(undelivered=True):
            self._queue(delivery)
        self._beating = asyncio.create_task(self._beat(is_well))

    async def close(self, *, is_last: bool) -> None:
        """Gives what is on its way a moment to arrive. The rest stays in the store for the next scheduler."""
        self._beating.cancel()
        deadline = time.monotonic() + (_TIME_TO_FINISH if is_last else _TIME_TO_MAKE_WAY)
        while self._has_untried() and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        for line in self._lines.values():
            if line.carrier:
                line.carrier.cancel()

    def _has_untried(self) -> bool:
        return any(
            line.undelivered and (line.hurry.is_set() or not line.error) for line in self._lines.values()
        )

    def post(self, incidents: Iterable[Incident]) -> None:
        for incident in incidents:
            run_id = (incident.task or incident.run).id or None
            for route in incident.routes:
                words = wording.compose(incident, route, self._workspace, self._settings.pass_env)
                self._add(wording.name_of(incident), run_id, incident.status, route, *words)

    def post_test(self, notifier: str, actor: str) -> None:
        body = f"{actor} is testing the notifier {notifier} of {self._workspace.root}. Nothing is wrong."
        self._add("", None, TEST, Route(notifier), "easytask test alert", body)

    def _add(self, name: str, run_id: int | None, status: str, route: Route, subject: str, body: str) -> None:
        self._last_id += 1
        now, whereto = time.time(), (route.notifier, dict(route.addresses))
        delivery = Delivery(self._last_id, now, name, run_id, status, *whereto, subject, body, due_at=now)
        self._store(delivery)
        self._queue(delivery)

    def _queue(self, delivery: Delivery) -> None:
        line = self._lines[delivery.notifier]
        if not line.undelivered:
            line.error = delivery.error
        line.add(delivery)
        line.hurry.set()
        if line.carrier is None or line.carrier.done():
            line.carrier = asyncio.create_task(self._carry(line))

    async def _carry(self, line: _Line) -> None:
        failures = 0
        while line.turns:
            delivery = line.undelivered[heapq.heappop(line.turns)[1]]
            settings = self._settings
            outcome = await _try(partial(sending.send, delivery, settings))
            if outcome.error and outcome.error != line.error:
                log.error("an alert cannot be delivered through %s: %s", delivery.notifier, outcome.error)
            failures, line.error = (0, None) if outcome.taken else (failures + 1, outcome.error)
            pause = min(failures * _PAUSE_STEP, _LONGEST_PAUSE)
            del line.undelivered[delivery.id]
            self._store(delivery := _after(delivery, outcome, pause))
            if delivery.due_at is not None:
                line.add(delivery)
            # Every alert has its first try at once.
            if line.turns and line.turns[0][0] and settings is self._settings:
                line.hurry.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(line.hurry.wait(), pause)

    async def _beat(self, is_well: Callable[[], bool]) -> None:
        """It comes from the scheduler's own loop, and only while that can store, so silence means trouble."""
        last = -float("inf")
        while True:
            settings = self._settings
            if settings.heartbeat is None:
                self._heartbeat_error = None
            elif is_well() and time.monotonic() - last >= settings.heartbeat_every:
                last = time.monotonic()
                _, error = await _try(partial(sending.beat, settings))
                if error and error != self._heartbeat_error:
                    log.error("the heartbeat cannot be sent: %s", error)
                self._heartbeat_error = error
            await asyncio.sleep(min(settings.heartbeat_every / 4, 1))


async def _try(work: Callable[[], Outcome]) -> Outcome:
    try:
        return await asyncio.wait_for(abandonable(work), _LONGEST_TRY)
    except TimeoutError:
        return Outcome(False, f"no answer in {_LONGEST_TRY} seconds")
    except RuntimeError as fault:  # no thread can be started
        return Outcome(False, str(fault))


def _after(delivery: Delivery, outcome: Outcome, pause: float) -> Delivery:
    now = time.time()
    again = not outcome.taken and delivery.status != TEST and now - delivery.at < _GIVE_UP_AFTER
    return delivery._replace(
        tries=delivery.tries + 1,
        error=outcome.error,
        due_at=now + pause if again else None,
        delivered_at=now if outcome.taken else None,
    )
