"""A window on the events, around a cursor. It is the same size however many there are."""

import asyncio
from contextlib import suppress

from easytask_tui.service.reading.reads import Reads
from easytask_tui.service.threads import abandonable
from easytask_tui.store.database import NoStore
from easytask_tui.store.records import EventRecord

REACH = 300  # events on each side of the cursor
NEWEST, OLDEST = 1 << 62, 0


class EventWindow:
    """The cursor stays on its event while others arrive, so that a key acts on what was seen."""

    def __init__(self, reads: Reads) -> None:
        self._reads = reads
        self.query = ""
        self.events: list[EventRecord] = []  # newest first
        self.line = 0  # of the cursor
        self.total = 0  # of all events, matching or not
        self._read_for: str | None = None  # the query
        self._reading = asyncio.Lock()

    @property
    def is_read(self) -> bool:
        return self._read_for == self.query

    @property
    def current(self) -> EventRecord | None:
        return self.events[self.line] if self.events else None

    async def move(self, lines: int) -> None:
        async with self._reading:
            self.line = max(0, min(self.line + lines, len(self.events) - 1))
            sides = (self.line, len(self.events) - self.line)
            if self.current and len(self.events) >= REACH and min(sides) < REACH // 2:
                await self._centre(self.current.id)

    async def jump(self, event_id: int) -> None:
        async with self._reading:
            await self._centre(event_id)

    async def catch_up(self, *, follow: bool) -> bool:
        """Takes in a new query and new events, and says whether there were any.

        With `follow`, a cursor on the newest event moves on to a newer one.
        """
        async with self._reading:
            total, has_news = await abandonable(self._news)
            if not self.is_read or total < self.total:
                await self._centre(NEWEST)
            elif has_news:
                await self._centre(self.current.id if self.current and (self.line or not follow) else NEWEST)
            elif total == self.total:
                return False
            self.total = total
            return True

    def _news(self) -> tuple[int, bool]:
        """Only what is new is searched."""
        with suppress(NoStore):
            total = next((event.id for event in self._reads.events(limit=1)), 0)
            is_due = self.is_read and total > self.total
            return total, is_due and bool(self._reads.events_beside(self.total, self.query.split(), 1))
        return 0, False

    async def _centre(self, event_id: int) -> None:
        query = self.query
        older, newer = await abandonable(lambda: self._around(event_id, query.split()))
        self.events, self._read_for = [*older, *newer][::-1], query
        self.line = max(min(len(newer), len(self.events) - 1), 0)

    def _around(self, event_id: int, words: list[str]) -> tuple[list[EventRecord], list[EventRecord]]:
        with suppress(NoStore):
            beside = self._reads.events_beside
            return beside(event_id + 1, words, -REACH), beside(event_id, words, REACH)
        return [], []
