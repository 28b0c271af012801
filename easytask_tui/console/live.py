"""The workspace as it stands now, kept up to date for whichever screens listen. It only reads."""

import asyncio
from collections.abc import Callable, Sequence

from easytask_tui.console.clock import Clock
from easytask_tui.console.outline import Outline
from easytask_tui.definitions.workspace import Workspace, WorkspaceError
from easytask_tui.engine.changes import Row
from easytask_tui.schedule.days import Instant
from easytask_tui.service.presence import Presence, Status, probe
from easytask_tui.store.database import NoStore
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import Position

POLL = 0.2
_PROBE_EVERY = 1.0


class Live:
    """Each read runs in a thread, and the next starts only when the screen has taken the last."""

    def __init__(
        self, workspace: Workspace, clock: Clock, probe: Callable[[Workspace], Presence] = probe
    ) -> None:
        self.workspace, self.clock, self._probe = workspace, clock, probe
        self.reader = Reader(workspace.database)
        self.outline = Outline()
        self.loaded = False
        self.presence: Presence | None = None  # None until it is known, and while one starts here
        self.unreadable: str | None = None  # why the store cannot be read
        self.on_rows: list[Callable[[Sequence[Row] | None], None]] = []  # None when all may have moved
        self.on_status: list[Callable[[], None]] = []
        self.is_starting: Callable[[], bool] = lambda: False
        self._position = Position()
        self._known_scheduler: Instant | None = None  # by when it started
        self._reading, self._probing = asyncio.Lock(), asyncio.Lock()

    @property
    def is_stale(self) -> bool:
        return bool(self.unreadable or (self.presence and self.presence.status is not Status.OK))

    @property
    def as_of(self) -> Instant:
        """The moment that the rows tell of. Nothing is shown to go on after its scheduler has gone."""
        if self.presence and not self.presence.is_alive and self.presence.since:
            return self.presence.since
        return self.clock.now()

    async def follow_rows(self) -> None:
        while True:
            await self.read_rows()
            await asyncio.sleep(POLL)

    async def follow_presence(self) -> None:
        while True:
            await self.read_presence()
            await asyncio.sleep(_PROBE_EVERY if self.presence else POLL / 4)

    async def read_rows(self) -> None:
        async with self._reading:
            update, unreadable = None, None
            try:
                update = await asyncio.to_thread(self.reader.grid_since, self._position)
            except NoStore:
                pass
            except WorkspaceError as error:
                unreadable = str(error)
            if update:
                self._position = update.position
                (self.outline.replace if update.whole else self.outline.update)(update.rows)
            status_changed = (self.loaded, self.unreadable) != (True, unreadable)
            self.loaded, self.unreadable = True, unreadable
            if update:
                for listener in self.on_rows:
                    listener(None if update.whole else update.rows)
            if status_changed:
                self._announce()

    async def read_presence(self) -> None:
        async with self._probing:
            before, presence = self.presence, None
            if not self.is_starting():
                try:
                    presence = await asyncio.to_thread(self._probe, self.workspace)
                except (WorkspaceError, OSError) as error:
                    presence = Presence(Status.SILENT, error=str(error))
            if presence and presence.is_alive and presence.since != self._known_scheduler:
                await self._meet(presence)
            if presence != before:
                self.presence = presence
                self._announce()

    async def _meet(self, scheduler: Presence) -> None:
        """Reads a new scheduler's rows before it is shown as alive."""
        if self._known_scheduler or self.presence:
            # It may have a new store, and an open connection would go on reading the old one.
            async with self._reading:
                await asyncio.to_thread(self.reader.close)
                self._position = Position()
        self._known_scheduler = scheduler.since
        await self.read_rows()

    def _announce(self) -> None:
        for listener in self.on_status:
            listener()
