"""The outbox at work. Each notifier has its own line, so one that is down holds up no other."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from easytask_tui.definitions.settings import Settings
from easytask_tui.definitions.workspace import Workspace
from easytask_tui.engine.changes import Incident
from easytask_tui.engine.wording import counted
from easytask_tui.service.alerts import sending, wording
from easytask_tui.service.log import log
from easytask_tui.service.threads import abandonable
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import Delivery

_LONGEST_PAUSE = 60.0
_GIVE_UP_AFTER = 7 * 86_400
_TIME_TO_FINISH = 10.0
TEST = "TEST"


class Courier:
    def __init__(self, workspace: Workspace, settings: Settings, store: Callable[[Delivery], None]) -> None:
        self.settings = settings
        self._workspace, self._store = workspace, store
        self._lines: dict[str, deque[Delivery]] = {}
        self._carriers: dict[str, asyncio.Task[None]] = {}
        self._hurry: dict[str, asyncio.Event] = {}
        self._errors: dict[str, str] = {}  # by notifier, while its last try has failed
        self._heartbeat_error: str | None = None
        self._last_id = 0

    @property
    def troubles(self) -> list[str]:
        waiting = [
            f"{counted(len(self._lines[name]), 'alert')} cannot be delivered through {name}: {error}"
            for name, error in self._errors.items()
            if self._lines[name]
        ]
        return [
            *waiting,
            *([f"the heartbeat cannot be sent: {self._heartbeat_error}"] if self._heartbeat_error else []),
        ]

    def open(self, reader: Reader, is_well: Callable[[], bool]) -> None:
        self._last_id = max((each.id for each in reader.deliveries(1)), default=0)
        for delivery in reader.deliveries(undelivered=True):
            self._queue(delivery)
        self._beating = asyncio.create_task(self._beat(is_well))

    async def close(self) -> None:
        """A command that ran its own scheduler must not leave before its alerts have had their try."""
        self._beating.cancel()
        deadline = time.monotonic() + _TIME_TO_FINISH
        while (
            any(line and name not in self._errors for name, line in self._lines.items())
            and time.monotonic() < deadline
        ):
            await asyncio.sleep(0.02)
        for carrier in self._carriers.values():
            carrier.cancel()

    def post(self, incidents: Iterable[Incident]) -> None:
        for incident in incidents:
            for route in incident.routes:
                subject, body = wording.compose(incident, route, self._workspace, self.settings.pass_env)
                about = wording.name_of(incident), (incident.task or incident.run).id, incident.status
                self._add(*about, route.notifier, dict(route.addresses), subject, body)

    def post_test(self, notifier: str, actor: str) -> int:
        body = f"{actor} is testing the notifier {notifier} of {self._workspace.root}. Nothing is wrong."
        return self._add("", None, TEST, notifier, {}, "easytask test alert", body)

    def _add(
        self,
        name: str,
        run_id: int | None,
        status: str,
        notifier: str,
        addresses: dict[str, str],
        subject: str,
        body: str,
    ) -> int:
        self._last_id += 1
        now = time.time()
        delivery = Delivery(
            self._last_id, now, name, run_id, status, notifier, addresses, subject, body, due_at=now
        )
        self._store(delivery)
        self._queue(delivery)
        return delivery.id

    def _queue(self, delivery: Delivery) -> None:
        notifier = delivery.notifier
        line = self._lines.setdefault(notifier, deque())
        line.append(delivery)
        self._hurry.setdefault(notifier, asyncio.Event()).set()
        if notifier not in self._carriers or self._carriers[notifier].done():
            self._carriers[notifier] = asyncio.create_task(self._carry(notifier, line))

    async def _carry(self, notifier: str, line: deque[Delivery]) -> None:
        hurry, failures = self._hurry[notifier], 0
        while line:
            # What has not been tried goes first, and what fails goes last: one bad address blocks nothing.
            delivery = min(line, key=lambda each: each.tries)
            hurry.clear()
            error = await self._try(delivery)
            now, failures = time.time(), failures + 1 if error else 0
            pause = min(failures * 2.0, _LONGEST_PAUSE)
            again = error and delivery.status != TEST and now - delivery.at < _GIVE_UP_AFTER
            line.remove(delivery)
            delivery = delivery._replace(
                tries=delivery.tries + 1,
                error=error,
                due_at=now + pause if again else None,
                delivered_at=None if error else now,
            )
            self._store(delivery)
            if again:
                line.append(delivery)
            if error is None:
                self._errors.pop(notifier, None)
                continue
            if self._errors.get(notifier) != error:
                log.error("an alert cannot be delivered through %s: %s", notifier, error)
            self._errors[notifier] = error
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await hurry.wait()

    async def _try(self, delivery: Delivery) -> str | None:
        try:
            return await abandonable(partial(sending.send, delivery, self.settings))
        except Exception as error:  # its message might quote the URL
            return f"Apprise failed with {type(error).__name__}"

    async def _beat(self, is_well: Callable[[], bool]) -> None:
        """It comes from the scheduler's own loop, and only while that can store, so silence means trouble."""
        last = -float("inf")
        while True:
            settings = self.settings
            if settings.heartbeat is None:
                self._heartbeat_error = None
            elif is_well() and time.monotonic() - last >= settings.heartbeat_every:
                last = time.monotonic()
                self._heartbeat_error = await abandonable(partial(sending.beat, settings))
            await asyncio.sleep(min(settings.heartbeat_every / 4, 5))
