"""Writing to a store in PostgreSQL, where no file lock can keep a second writer out.

The writer holds a lease: one row, which it renews. Every transaction ends by counting itself in that row, and fails
if the row names another holder. So a writer that has stalled and lost the lease can store nothing more.

The count also shows a database that has gone back, as after a failover to a replica that was behind.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from typing import Any, NamedTuple, cast
from uuid import uuid4

import psycopg
from sqlalchemy import Connection, select, text
from sqlalchemy.dialects.postgresql.base import PGDialect

from easytask_tui.store.database import (
    FORMATS,
    LeaseHeld,
    LeaseLost,
    StoreAway,
    StoreError,
    StoreLost,
    migrate,
    stored_format,
)
from easytask_tui.store.postgres import schema
from easytask_tui.store.postgres.schema import LEASE, LEASE_LASTS, NO_STALLING, NOW
from easytask_tui.store.postgres.server import Postgres
from easytask_tui.store.prepared import Batch

RENEW_EVERY = 2.0
_LEAST_WHEN_BUSY = 0.02  # seconds of processor time between two renewals
_ROWS_IN_A_STATEMENT, _SENT_AT_ONCE = 500, 1 << 20
_DIALECT = PGDialect(paramstyle="format")  # type: ignore[no-untyped-call]

_TIMELINE = "left(pg_walfile_name(pg_current_wal_lsn()), 8)"
# With another holder, or a lower count, the NULL fails the transaction.
# The setting makes sure that the commit is on disk.
_COUNT = f"""
    SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off';
    UPDATE {LEASE.name} SET timeline = {_TIMELINE},
        commits = CASE WHEN holder = '{{holder}}' AND commits >= {{known}} THEN commits + 1 END
"""


class Earlier(NamedTuple):
    """The lease, as it was found."""

    place: str
    commits: int
    has_standbys: bool
    has_failed_over: bool  # the database has, since the last holder reached it


class PostgresSession:
    def __init__(
        self,
        server: Postgres,
        place: str,
        may_follow: Callable[[Connection, Earlier], None] = lambda *_: None,
        note_commit: Callable[[int], None] = lambda _: None,
    ) -> None:
        """`place` must be this process's alone, as by a lock. So an earlier holder of that place has ended.

        `may_follow` may raise to refuse.
        """
        self._server, self._holder, self._note_commit = server, uuid4().hex, note_commit
        self._database = server.open(writable=True)
        self._trouble: StoreError | None = None
        self._closed = threading.Event()
        self._has_standbys = False
        self._loop_clock: int | None = None  # the processor time of the scheduler's thread
        self._loop_time, self._was_checked = 0.0, False
        try:
            with server.explained("open"), self._database.begin() as connection:
                self._take_lease(connection, place, may_follow)
            with server.explained("open"):
                self._driver = self._connect()
        except StoreError:
            self._database.dispose()
            raise
        threading.Thread(target=self._keep_renewing, name="lease", daemon=True).start()

    def _take_lease(
        self, connection: Connection, place: str, may_follow: Callable[[Connection, Earlier], None]
    ) -> None:
        connection.exec_driver_sql(NO_STALLING)
        is_new = not schema.exists(connection, self._server)
        if is_new:
            schema.create(connection)
        found = stored_format(connection, self._server)
        self.migrated_from = None if is_new else found
        *_, is_held, timeline = last = connection.execute(
            select(LEASE, text(f"expires_at > {NOW}"), text(_TIMELINE)).with_for_update()
        ).one()
        if is_held and last.place != place:
            raise LeaseHeld(last.place)
        if found != FORMATS[-1]:
            migrate(connection)
        self.earlier = Earlier(
            last.place, last.commits, last.has_standbys, last.timeline not in ("", timeline)
        )
        may_follow(connection, self.earlier)
        taking = f"UPDATE {LEASE.name} SET holder = %s, place = %s, expires_at = {NOW} + %s"
        self._held_until = _uptime() + LEASE_LASTS
        connection.exec_driver_sql(taking, (self._holder, place, LEASE_LASTS))
        self._commits: int = last.commits

    def _connect(self) -> psycopg.Connection[Any]:
        connection = self._server.connect()
        connection.autocommit = True
        return connection

    # The lease

    def _renew(self, connection: psycopg.Connection[Any], lasts: float = LEASE_LASTS) -> int:
        """Gives the count of commits."""
        known, asked_at = self._commits, _uptime()  # read first, as a commit may be under way
        renewing = f"UPDATE {LEASE.name} SET expires_at = {NOW} + %s WHERE holder = %s"
        found = connection.execute(
            f"{renewing} RETURNING commits, has_standbys", (lasts, self._holder)
        ).fetchone()
        if found is None:
            raise LeaseLost(f"its store {self._server} has been taken by another scheduler, or replaced")
        if found[0] < known:
            raise StoreLost(
                f"its store {self._server} has gone back, and lacks its last {known - found[0]:,} commits"
            )
        self._held_until, self._has_standbys = asked_at + lasts, found[1]
        return int(found[0])

    def _keep_renewing(self) -> None:
        """In a thread, since loading many definitions keeps the scheduler's loop busy for longer than the lease."""
        while not self._closed.is_set():
            driver = self._driver
            try:
                with self._server.explained("reach"), closing(self._connect()) as connection:
                    while not self._closed.wait(RENEW_EVERY):
                        if not (self._is_stuck() and self._has_standbys):
                            self._renew(connection)
            except StoreError as error:
                if self._driver is driver:  # or this is the outage that `reconnect` has since ended
                    self._trouble = error
                    self._closed.wait(RENEW_EVERY)

    def give_way_if_stuck(self) -> None:
        self._loop_clock = time.pthread_getcpuclockid(threading.get_ident())

    def _is_stuck(self) -> bool:
        """As on a mount that hangs. An idle loop calls `check` every second, and a busy one uses the processor."""
        if self._loop_clock is None:
            return False
        before, was_checked, self._was_checked = self._loop_time, self._was_checked, False
        with suppress(OSError):  # the thread has ended
            self._loop_time = time.clock_gettime(self._loop_clock)
        return not was_checked and self._loop_time - before < _LEAST_WHEN_BUSY

    def check(self) -> None:
        self._was_checked = True
        if self._trouble:
            raise self._trouble.with_traceback(None)
        if _uptime() > self._held_until:
            raise StoreAway(f"has not renewed its lease on the store {self._server} in time")

    def reconnect(self) -> None:
        self._driver.close()
        with self._server.explained("reach"):
            self._driver = self._connect()
            # The lock waits for a commit that had no answer, and is still under way.
            self._commits = self._renew(self._driver)
        self._note_commit(self._commits)
        self._trouble = None

    # Writing

    @property
    def _count(self) -> str:
        return _COUNT.format(holder=self._holder, known=self._commits)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._writing(), self._database.begin() as connection:
            connection.exec_driver_sql(NO_STALLING)
            yield connection
            connection.exec_driver_sql(self._count)

    def commit(self, batches: Iterable[Batch]) -> None:
        """A usual one is one message, so it costs one round trip and cannot be left half done."""
        with self._writing(), self._driver.cursor() as cursor:
            unsent, size = ["BEGIN", NO_STALLING], 0
            for statement in _statements(cast(psycopg.ClientCursor[Any], cursor), batches):
                unsent.append(statement)
                if (size := size + len(statement)) > _SENT_AT_ONCE:
                    cursor.execute(";".join(unsent))
                    unsent, size = [], 0
            cursor.execute(";".join([*unsent, self._count, "COMMIT"]))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self.check()
        try:
            with self._server.explained("write to"):
                yield
        except StoreAway as error:
            self._trouble = error
            self._driver.close()  # which ends its transaction
            raise
        self._commits += 1
        self._note_commit(self._commits)

    def close(self) -> None:
        self._closed.set()
        with suppress(StoreError, psycopg.Error):
            self._renew(self._driver, lasts=0)
        self._driver.close()
        self._database.dispose()


def _uptime() -> float:
    """Unlike the monotonic clock, it goes on while the machine sleeps."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


def _statements(cursor: psycopg.ClientCursor[Any], batches: Iterable[Batch]) -> Iterator[str]:
    for statement, rows in batches:
        sql, values_of = statement.compiled(_DIALECT)
        start, is_an_insert, rest = sql.partition(" VALUES ")
        if not is_an_insert:
            yield from (cursor.mogrify(sql, values_of(row)) for row in rows)
            continue
        one_row, _, end = rest.partition(")")
        each_row = (cursor.mogrify(f"{one_row})", values_of(row)) for row in rows)
        while some := list(islice(each_row, _ROWS_IN_A_STATEMENT)):
            yield f"{start} VALUES {','.join(some)}{end}"
