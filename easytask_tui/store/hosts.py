"""Queries about other hosts: their workers, and the attempts that are out with them."""

from datetime import date
from typing import NamedTuple

from sqlalchemy import select, text

from easytask_tui.definitions.states import State
from easytask_tui.engine.attempts import Worker
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import ATTEMPT, HOLD, IS_LIVE, ROW, RUN, TASK_RUN

_SILENT_WORKER_SHOWN = 7 * DAY
_LIVE = (
    select(*TASK_RUN.c["full_name", "id", "state", "reason"], *ATTEMPT.c["queue", "worker", "decided_at"])
    .add_columns(select(RUN.c.run_date).where(RUN.c.id == TASK_RUN.c.run_id).scalar_subquery())
    .join_from(TASK_RUN, ATTEMPT, ATTEMPT.c.key == TASK_RUN.c.attempt_key)
    .where(text(IS_LIVE))
    .order_by(TASK_RUN.c.id)
)


class LiveAttempt(NamedTuple):
    name: str
    run_id: int
    state: State
    reason: str
    queue: str | None  # None is this machine
    worker: str | None  # None until one accepts it
    since: Instant
    run_date: date


def live_attempts(reader: Reader) -> list[LiveAttempt]:
    with reader.snapshot() as connection:
        return list(map(LiveAttempt._make, connection.execute(_LIVE)))


def has_attempt(reader: Reader, key: str) -> bool:
    with reader.snapshot() as connection:
        return connection.scalar(select(ATTEMPT.c.key).where(ATTEMPT.c.key == key)) is not None


def recent_workers(reader: Reader, now: Instant) -> list[Worker]:
    """One that has long been silent is left out, once nothing waits for it."""
    awaited = {attempt.worker for attempt in live_attempts(reader)}
    return [
        worker
        for worker in reader.workers()
        if worker.last_seen > now - _SILENT_WORKER_SHOWN or worker.id in awaited
    ]


def hosts_named(reader: Reader) -> set[str]:
    """Every `run_on_host` that is loaded."""
    with reader.snapshot() as connection:
        return set(filter(None, connection.scalars(select(ROW.c.host).distinct())))


def holds(reader: Reader) -> dict[str, str]:
    """The reason for each scope."""
    with reader.snapshot() as connection:
        return {hold.scope: hold.reason for hold in connection.execute(select(HOLD))}
