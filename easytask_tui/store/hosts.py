"""Queries about other hosts: their workers, and the attempts that are out with them."""

from datetime import date
from typing import NamedTuple

from sqlalchemy import select, text

from easytask_tui.config.settings import settings_from_store
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.attempts import Worker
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
    return list(map(LiveAttempt._make, reader.fetch(_LIVE)))


def recent_workers(reader: Reader, now: Instant) -> list[Worker]:
    """Once nothing waits for it, a worker that has long been silent is left out, and so is a former SSH host."""
    workers, settings = reader.workers(), reader.scheduler().settings or {}
    hosts = settings_from_store(settings).ssh_hosts
    named = {(name, destination) for name, host in hosts.items() for destination in host.ssh}
    by_age = sorted(workers, key=lambda worker: worker.last_seen)
    latest = {machine: worker for worker in by_age if (machine := (worker.queues[0], worker.ssh)) in named}
    awaited = {attempt.worker for attempt in live_attempts(reader)}

    def is_current(worker: Worker) -> bool:
        if worker.ssh:
            return worker in latest.values()
        return worker.last_seen > now - _SILENT_WORKER_SHOWN

    return [worker for worker in workers if worker.id in awaited or is_current(worker)]


def hosts_named(reader: Reader) -> set[str]:
    """Every `run_on_host` that is loaded."""
    return {host for (host,) in reader.fetch(select(ROW.c.host).distinct()) if host}


def holds(reader: Reader, now: Instant) -> dict[str, str]:
    """The reason for each scope."""
    return dict(reader.fetch(select(*HOLD.c["scope", "reason"]).where(HOLD.c.since <= now)))
