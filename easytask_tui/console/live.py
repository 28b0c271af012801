"""The workspace as it stands now, kept up to date for whichever screens listen. It only reads."""

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from easytask_tui.config.workspace import Workspace, WorkspaceError
from easytask_tui.console.clock import Clock
from easytask_tui.console.rows.outline import Outline
from easytask_tui.console.rows.problems import ListedProblems
from easytask_tui.console.rows.tree import Totals, Tree
from easytask_tui.console.shown import Shown
from easytask_tui.engine.model.rows import Row
from easytask_tui.schedule.days import Instant
from easytask_tui.service import on_disk
from easytask_tui.service.on_disk import OnDisk
from easytask_tui.service.presence import Presence, SchedulerStatus, probe
from easytask_tui.service.reading.grid import GridNews
from easytask_tui.service.reading.reads import Reads, open_reads
from easytask_tui.service.roles import ApiCaller, Role
from easytask_tui.service.server import Place, Server
from easytask_tui.service.threads import abandonable
from easytask_tui.service.transport import NoAnswer, NoScheduler, listening_since
from easytask_tui.store.database import NoStore
from easytask_tui.store.records import GridPosition

POLL = 0.2
_FIRST_FRAME = 0.1  # for drawing the first rows, before a thread competes with that
_PROBE_EVERY = 1.0
_SLOW_ANSWER = 1.0
_COMPARE_EVERY = 2.0
# A server has many consoles to answer.
_REMOTE_POLL, _REMOTE_COMPARE_EVERY = 0.5, 10.0
_LONGEST_WITH_NONE = 1.0  # in a hand-over, the next scheduler is already waiting for the lock
_LONGEST_GAP = 15.0  # for one scheduler to stop, and the next to start


class Gap:
    """Tells a hand-over between two schedulers from a scheduler that is lost."""

    def __init__(self) -> None:
        self._began: float | None = None
        self._none_since: float | None = None

    def may_explain(self, known: Presence | None, found: Presence, now: float) -> bool:
        """Whether a hand-over may explain what a probe found, so that it is too early for an alarm."""
        is_nothing_new = known is not None and known.status is found.status
        if found.is_alive or found.error or is_nothing_new:
            self._began = self._none_since = None
            return False
        if self._began is None:
            self._began = now
        if found.status is SchedulerStatus.SILENT:
            self._none_since = None
            return now - self._began < _LONGEST_GAP
        if self._none_since is None:
            self._none_since = now
        return bool(known and known.is_alive) and now - self._none_since < _LONGEST_WITH_NONE


class Live:
    """Each read runs in a thread, and the next starts only when the screen has taken the last."""

    def __init__(
        self,
        place: Place,
        clock: Clock,
        role: Role,
        probe: Callable[[Place], Presence] = probe,
        compare: Callable[[Place], OnDisk] = on_disk.ask,
    ) -> None:
        """`role` is used until a scheduler reports another."""
        self.place, self.clock = place, clock
        self.workspace = place if isinstance(place, Workspace) else None  # None if it is on another machine
        self.pause = POLL if self.workspace else _REMOTE_POLL  # between two reads
        self.user = ApiCaller("", role, "console")
        self._probe, self._compare = probe, compare
        self.reads = self.own_reads()
        self._grid_reads = self.own_reads()
        self.outline = Outline()
        self._loaded = asyncio.Event()
        self._first_read: asyncio.Task[None] | None = None
        self.presence: Presence | None = None  # None until it is known, and while a scheduler starts here
        self.is_unconfirmed = False  # `presence` may be out of date, but it is too early for an alarm
        self.recovery: str | None = None  # what the scheduler found at its start, until that is dismissed
        self.on_disk = OnDisk()
        self.unloaded: dict[str, str] = {}  # how each row differs from its file
        self.unreadable: str | None = None  # why the store cannot be read
        self.on_rows: list[Callable[[Sequence[Row] | None], None]] = []  # None when all may have moved
        self.on_status: list[Callable[[], None]] = []
        self.is_starting: Callable[[], bool] = lambda: False
        self._position = GridPosition()
        self._problems_revision = 0
        self._known_scheduler: Instant | None = None  # by when it started
        self._gap = Gap()
        self._reading, self._probing, self._comparing = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()

    @property
    def loaded(self) -> bool:
        """Whether every row has been read. Until then, the outline may have only the first."""
        return self._loaded.is_set()

    async def until_loaded(self) -> None:
        await self._loaded.wait()

    def own_reads(self) -> Reads:
        """For a part of the console whose long reads must hold up no others."""
        return open_reads(self.place)

    def close(self) -> None:
        self.reads.close()
        self._grid_reads.close()

    @property
    def has_no_workspace(self) -> bool:
        return self.workspace is not None and not self.workspace.exists

    @property
    def is_outdated(self) -> bool:
        is_down = self.presence and self.presence.status is not SchedulerStatus.OK
        return bool(self.unreadable or self.is_unconfirmed or is_down)

    @property
    def file_errors(self) -> Sequence[str]:
        """Why the files cannot be loaded: as they are now, if that is known."""
        if self.on_disk.fingerprint:
            return self.on_disk.problems
        return self.presence.problems if self.presence else ()

    @property
    def as_of(self) -> Instant:
        """The time that the rows describe. Timers on screen stop when the scheduler does."""
        if self.presence and not self.presence.is_alive and self.presence.since:
            return self.presence.since
        return self.clock.now()

    async def follow_rows(self) -> None:
        while True:
            await self.read_rows()
            await asyncio.sleep(self.pause)

    async def follow_presence(self) -> None:
        while True:
            await self.read_presence()
            every = _PROBE_EVERY if self.workspace else 4 * self.pause
            await asyncio.sleep(every if self.presence and not self.is_unconfirmed else POLL / 4)

    async def follow_files(self) -> None:
        while True:
            if alive := self.presence and self.presence.is_alive:
                with suppress(WorkspaceError):  # the banner reports a scheduler that has gone
                    await self.read_files()
            every = _COMPARE_EVERY if self.workspace else _REMOTE_COMPARE_EVERY
            await asyncio.sleep(every if alive else POLL)

    async def read_files(self) -> OnDisk:
        async with self._comparing:
            found = await abandonable(lambda: self._compare(self.place))
            if found != self.on_disk:
                self._take_differences(found)
                self._notify_status()
            return found

    def _take_differences(self, found: OnDisk) -> None:
        members = (name for name in (*found.added, *found.changed, *found.removed) if "/" in name)
        self.on_disk = found
        self.unloaded = (
            {name.partition("/")[0]: "members differ on disk" for name in members}
            | dict.fromkeys(found.changed, "changed on disk")
            | dict.fromkeys(found.removed, "removed on disk")
        )

    def marks_of(self, row: Row) -> Sequence[str]:
        """Leaves out a mark that only repeats the problem of an earlier run."""
        repeated = {each.summary for each in self.outline.problems.not_shown_by(row)}
        marks = [mark for mark in row.marks if mark not in repeated]
        return [*marks, self.unloaded[row.name]] if row.name in self.unloaded else marks

    def dismiss_recovery(self) -> None:
        self.recovery = None
        self._notify_status()

    @contextmanager
    def between_reads(self) -> Iterator[None]:
        """Keeps reads out. A process suspended in the middle of one would make SQLite's log keep growing."""
        with ExitStack() as stack:
            with suppress(WorkspaceError):
                stack.enter_context(self.reads.form.paused())
                stack.enter_context(self._grid_reads.form.paused())
            yield

    async def read_first_rows(self) -> None:
        """Reads enough rows to fill a screen. It does so once, however many callers ask."""
        self._first_read = self._first_read or asyncio.create_task(self._read_first_rows())
        await asyncio.shield(self._first_read)

    async def _read_first_rows(self) -> None:
        with suppress(WorkspaceError):  # the read of all rows will report it
            if tree := await abandonable(self._first_tree):
                self.outline.replace(tree)
                self._notify_rows(None)
                return
        await self._read_rows()

    def _first_tree(self) -> Tree | None:
        if (first := self._grid_reads.first_rows()) is None:
            return None
        last_job: dict[str | None, Counter[Shown]] = defaultdict(Counter)
        for state, count, section in first.last_job:
            last_job[section][state] = count
        return Tree(first.rows, Totals(Counter[Shown](dict(first.tasks.items())), last_job))

    async def read_rows(self) -> None:
        await self.read_first_rows()
        if not self.loaded:
            await asyncio.sleep(_FIRST_FRAME)
        await self._read_rows()

    async def _read_rows(self) -> None:
        async with self._reading:
            before, unreadable = (self.loaded, self.unreadable), None
            try:
                self._take(*await abandonable(self._changes))
            except (NoScheduler, NoAnswer):
                return  # the probe reports a connection that is lost
            except NoStore:
                pass
            except WorkspaceError as error:
                unreadable = str(error)
            if before != (True, unreadable):
                self.unreadable = unreadable
                self._loaded.set()
                self._notify_status()

    def _changes(self) -> tuple[GridNews, Tree | None, ListedProblems | None]:
        news = self._grid_reads.grid_news(self._position, self._problems_revision)
        tree = Tree(self._grid_reads.rows()) if news.rows is None else None
        return news, tree, None if news.problems is None else ListedProblems(news.problems, news.approvers)

    def _take(self, news: GridNews, tree: Tree | None, problems: ListedProblems | None) -> None:
        self._position, self._problems_revision = news.position, news.problems_revision
        if tree is not None:
            self.outline.replace(tree)
        elif news.rows:
            self.outline.update(news.rows)
        affected = [] if problems is None else self.outline.set_problems(problems)
        if tree is not None or news.rows or problems is not None:
            self._loaded.set()
            self._notify_rows(None if news.rows is None else [*news.rows, *affected])

    def _notify_rows(self, rows: Sequence[Row] | None) -> None:
        for listener in self.on_rows:
            listener(rows)

    async def read_presence(self) -> None:
        async with self._probing:
            presence = None
            if not self.is_starting():
                presence, is_stuck = await self._probe_timed()
                if self._gap.may_explain(self.presence, presence, time.monotonic()) and not is_stuck:
                    return self.mark_unconfirmed()
            if presence and presence.is_alive:
                self.take_role(presence)
                if presence.since != self._known_scheduler:
                    await self._connect_to(presence)
            if presence != self.presence or self.is_unconfirmed:
                self.presence, self.is_unconfirmed = presence, False
                if not (presence and presence.is_alive):
                    self._take_differences(OnDisk())
                self._notify_status()
            return None

    def take_role(self, presence: Presence) -> None:
        role = presence.role or self.user.role
        self.user = ApiCaller(
            "", Role(role) if role in list(Role) else Role.VIEWER, "console", presence.grants
        )

    async def _probe_timed(self) -> tuple[Presence, bool]:
        """What a probe finds, and whether one scheduler kept it waiting. One that stops takes its socket away."""
        began, socket = time.monotonic(), self._socket()
        timer = asyncio.get_running_loop().call_later(_SLOW_ANSWER, self.mark_unconfirmed)
        try:
            presence = await abandonable(lambda: self._probe(self.place))
        except (WorkspaceError, OSError) as error:
            presence = Presence(SchedulerStatus.SILENT, error=str(error))
            if isinstance(self.place, Server):
                presence = Presence(SchedulerStatus.UNREACHABLE, self.place.last_heard, error=str(error))
        finally:
            timer.cancel()
        was_slow = time.monotonic() - began > 2 * _SLOW_ANSWER
        return presence, was_slow and socket is not None and self._socket() == socket

    def _socket(self) -> int | None:
        return listening_since(self.workspace) if self.workspace else None

    def mark_unconfirmed(self) -> None:
        if self.presence and self.presence.is_alive and not self.is_unconfirmed:
            self.is_unconfirmed = True
            self._notify_status()

    async def _connect_to(self, scheduler: Presence) -> None:
        """Reads a new scheduler's rows before it is shown as alive."""
        if self._known_scheduler or self.presence:
            # It may have a new store, and an open connection would go on reading the old one.
            async with self._reading:
                await asyncio.to_thread(self.close)
                self._position = GridPosition()
        self._known_scheduler, self.recovery = scheduler.since, scheduler.recovery
        await self.read_rows()

    def _notify_status(self) -> None:
        for listener in self.on_status:
            listener()
