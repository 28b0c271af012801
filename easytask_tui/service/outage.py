"""Getting through a time in which the database server is away.

A rule may read the store, so a failure can leave the engine half way through a change. And a commit that had no answer
may have been stored. So from the first failure the engine is not used, and results wait in their files and on their
hosts. Once the server answers again, the scheduler starts over from what is stored.

For example, a commit fails at 03:00:00. An alert goes out at 03:00:03. The server answers at 03:00:40: the engine is
built again, it adopts the running attempts, and the triggers of those 40 seconds are late.
"""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from easytask_tui.engine.explain.phrases import span
from easytask_tui.engine.model.problems import Key, ProblemKind
from easytask_tui.runners.router import RunnerRouter
from easytask_tui.service.alerts.outbox import Outbox
from easytask_tui.service.commit_buffer import CommitBuffer
from easytask_tui.service.log import log
from easytask_tui.service.threads import abandonable
from easytask_tui.store.database import StoreAway, StoreError, StoreLost
from easytask_tui.store.reader import Reader
from easytask_tui.store.writer import Writer

_ALERT_AFTER = 3.0  # so that a quick restart of the database wakes no one
_RECONNECT_EVERY = 1.0


class Recoverable(Protocol):
    """What an outage needs of the `Scheduler`."""

    buffer: CommitBuffer
    outbox: Outbox
    reader: Reader
    runners: RunnerRouter

    async def start_over(self) -> None: ...

    def set_condition(self, kind: ProblemKind, name: str, detail: str | None) -> None: ...

    def wake(self) -> None: ...


@dataclass
class _Outage:
    since: float  # on the monotonic clock
    was_alerted: bool = False
    conditions: dict[Key, str | None] = field(default_factory=dict)  # to tell the engine afterwards


class OutageHandler:
    def __init__(self, scheduler: Recoverable, writer: Writer) -> None:
        self._scheduler, self._writer = scheduler, writer
        self._outage: _Outage | None = None
        self.is_away = False  # while it is, the engine must not be used
        self.failures = 0  # so that a long request can tell that there was one meanwhile

    @property
    def is_under_way(self) -> bool:
        """It lasts longer than `is_away`: until the scheduler has started over."""
        return self._outage is not None

    @contextmanager
    def noting_failures(self) -> Iterator[None]:
        try:
            yield
        except (StoreAway, StoreLost) as error:
            self.note(error)

    def note(self, error: StoreError) -> None:
        if self._outage is None:
            log.error("%s; nothing will start until it is back", error)
            self._outage = _Outage(time.monotonic())
        self.failures += 1
        self.is_away = True
        self._scheduler.buffer.error = str(error)

    def remember_condition(self, kind: ProblemKind, name: str, detail: str | None) -> None:
        if self._outage:
            self._outage.conditions[kind, name] = detail

    async def keep_recovering(self) -> None:
        """Raises `StoreLost` if the store has gone back, or is another scheduler's."""
        while True:
            await asyncio.sleep(_RECONNECT_EVERY)
            if outage := self._outage:
                await self._try_to_start_over()
                if self.is_away:
                    self._alert_if_long(outage)
                else:
                    self._end(outage)

    async def _try_to_start_over(self) -> None:
        scheduler = self._scheduler
        scheduler.runners.close()  # another scheduler may need the hosts
        try:
            await abandonable(self._writer.reconnect)
            self.is_away, scheduler.buffer.error = False, None
            scheduler.reader.close()
            await scheduler.start_over()
        except StoreLost:
            raise
        except StoreError as error:
            self.note(error)

    def _alert_if_long(self, outage: _Outage) -> None:
        if not outage.was_alerted and time.monotonic() - outage.since >= _ALERT_AFTER:
            outage.was_alerted = True
            error = self._scheduler.buffer.error
            told = f"the scheduler {error}. Nothing starts until the database is back. Jobs that are running go on."
            self._scheduler.outbox.post_to_everyone("STORE", "easytask cannot reach its database", told)

    def _end(self, outage: _Outage) -> None:
        scheduler = self._scheduler
        self._outage = None
        told = f"the database is back, after {span(round(time.monotonic() - outage.since))}"
        if outage.was_alerted:
            scheduler.outbox.post_to_everyone("RESOLVED", "easytask has its database again", f"{told}.")
        scheduler.buffer.record_admin("STORE_BACK", told)
        for (kind, name), detail in outage.conditions.items():
            scheduler.set_condition(kind, name, detail)
        scheduler.wake()
