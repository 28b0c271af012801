"""What the schedulers of one store tell and ask each other. They need no connection but that to the database."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum, auto
from math import inf
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, Double, delete, insert, literal_column, select, update

from easytask_tui.store.database import DatabaseServer, StoreError
from easytask_tui.store.postgres.schema import CALL, LEASE, LEASE_LASTS, NOW, PEER

_NOW = literal_column(NOW, Double)
_TAKEN_WITHIN, _CALLS_KEPT = 120, 7200
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.02, 0.5


class PeerStage(StrEnum):
    SERVING = auto()  # as the leader or a standby
    FINISHING = auto()  # it has stopped, and a process stays to tell how its commands end
    LEFT = auto()


class Peer(NamedTuple):
    place: str
    machine: str
    lock: str
    stage: str
    says: dict[str, Any]
    silent_for: float

    @property
    def is_alive(self) -> bool:
        return self.stage != PeerStage.LEFT and self.silent_for < LEASE_LASTS


class Roster(NamedTuple):
    leader: str | None  # its place
    has_standbys: bool
    commits: int
    peers: dict[str, Peer]  # by place


class PeerCall(NamedTuple):
    id: str
    subject: str
    question: bytes


class Silent(StoreError):
    def __init__(self, place: str, *, was_taken: bool = False) -> None:
        super().__init__(f"the scheduler in {place} does not answer")
        self.was_taken = was_taken


def roster_in(connection: Connection) -> Roster:
    lease = connection.execute(select(LEASE, (LEASE.c.expires_at > _NOW).label("is_held"))).one()
    peers = connection.execute(select(*PEER.c[Peer._fields[:-1]], _NOW - PEER.c.seen_at))
    by_place = {each.place: Peer._make(each) for each in peers}
    return Roster(lease.place if lease.is_held else None, lease.has_standbys, lease.commits, by_place)


def forget_all(connection: Connection) -> None:
    """For a store whose rows have been replaced. Its count of commits passes any that a machine has noted."""
    connection.execute(delete(PEER))
    connection.exec_driver_sql(f"UPDATE {LEASE.name} SET has_standbys = false, commits = {NOW} * 1e6")


class Peers:
    """Every method blocks, and threads may share one."""

    def __init__(self, server: DatabaseServer) -> None:
        self._server = server
        # Each statement commits at once, so a process that stalls holds no lock.
        self._database = server.open(writable=True).execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with self._server.explained("reach"), self._database.connect() as connection:
            yield connection

    def close(self) -> None:
        self._database.dispose()

    def roster(self) -> Roster:
        with self._connected() as connection:
            return roster_in(connection)

    def join(self, place: str, machine: str, holder: str, lock: str, *, as_standby: bool) -> None:
        row = {
            "machine": machine,
            "holder": holder,
            "lock": lock,
            "stage": PeerStage.SERVING,
            "seen_at": _NOW,
        }
        with self._connected() as connection:
            if not connection.execute(update(PEER).where(PEER.c.place == place).values(**row)).rowcount:
                connection.execute(insert(PEER).values(place=place, says={}, **row))
            connection.execute(delete(CALL).where(CALL.c.made_at < _NOW - _CALLS_KEPT))
            if as_standby:
                connection.execute(update(LEASE).where(~LEASE.c.has_standbys).values(has_standbys=True))

    def beat(self, holder: str, stage: PeerStage, says: dict[str, Any]) -> bool:
        """False if another process has its place."""
        beating = update(PEER).where(PEER.c.holder == holder).values(seen_at=_NOW, stage=stage, says=says)
        with self._connected() as connection:
            return connection.execute(beating).rowcount > 0

    def take_calls(self, place: str) -> list[PeerCall]:
        wanted = (CALL.c.place == place) & ~CALL.c.is_taken & (CALL.c.made_at > _NOW - _TAKEN_WITHIN)
        taking = update(CALL).where(wanted).values(is_taken=True).returning(*CALL.c[PeerCall._fields])
        with self._connected() as connection:
            return list(map(PeerCall._make, connection.execute(taking)))

    def answer(self, call: PeerCall, answer: bytes | None) -> None:
        """With no answer, the call is deleted."""
        changing = delete(CALL) if answer is None else update(CALL).values(answer=answer)
        with self._connected() as connection:
            connection.execute(changing.where(CALL.c.id == call.id))

    def ask(self, place: str, subject: str, question: bytes = b"", patience: float = inf) -> bytes:
        """It waits only while the process that was there lives."""
        there = select(PEER.c.holder).where(
            PEER.c.place == place, PEER.c.stage != PeerStage.LEFT, PEER.c.seen_at > _NOW - LEASE_LASTS
        )
        call, began = uuid4().hex, time.monotonic()
        with self._connected() as connection:
            if (holder := connection.scalar(there)) is None:
                raise Silent(place)
            row = {"id": call, "place": place, "subject": subject, "question": question, "is_taken": False}
            connection.execute(insert(CALL).values(made_at=_NOW, **row))
        looking = select(CALL.c.answer, there.scalar_subquery().label("holder")).where(CALL.c.id == call)
        try:
            while True:
                time.sleep(min(_SHORTEST_PAUSE + (time.monotonic() - began) / 10, _LONGEST_PAUSE))
                with self._connected() as connection:
                    found = connection.execute(looking).first()
                if found is None or found.answer is not None or found.holder != holder:
                    break
                if time.monotonic() - began > patience:
                    break
        finally:
            was_taken = self._withdraw(call)
        if found is None or found.answer is None:
            raise Silent(place, was_taken=was_taken)
        return bytes(found.answer)

    def _withdraw(self, call: str) -> bool:
        """Says whether it may have been taken."""
        with suppress(StoreError), self._connected() as connection:
            was_taken = connection.scalar(delete(CALL).where(CALL.c.id == call).returning(CALL.c.is_taken))
            return was_taken is not False  # None if the call has gone
        return True
