"""The agents that the scheduler has heard from, SSH hosts' and workers' alike."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence

from easytask_tui.engine.model.attempts import Worker
from easytask_tui.runners.remote.messages import WorkerStatus

SILENCE = 8.0  # seconds, after which an agent counts as unreachable
_STORE_EVERY = 5.0
_CLOCK_ERROR = 1.0


class Workers:
    def __init__(self, known: Sequence[Worker], store: Callable[[Worker], None]) -> None:
        self._workers, self._store = {worker.id: worker for worker in known}, store
        self._last_heard: dict[str, float] = {}  # on the monotonic clock

    def start_listening(self) -> None:
        self._last_heard = dict.fromkeys(self._workers, time.monotonic())

    def silent_since(self, worker: str) -> float | None:
        is_silent = time.monotonic() - self._last_heard[worker] > SILENCE
        return self._workers[worker].last_seen if is_silent else None

    def serving(self, queue: str) -> int:
        return sum(worker.reachable and queue in worker.queues for worker in self._workers.values())

    def destination_of(self, worker: str | None) -> str | None:
        return self._workers[worker].ssh if worker in self._workers else None

    def load_at(self, destination: str) -> float:
        return max(
            (each.load for each in self._workers.values() if each.reachable and each.ssh == destination),
            default=0,
        )

    def ssh_hosts(self) -> set[str]:
        return {worker.queues[0] for worker in self._workers.values() if worker.ssh}

    def note_status(self, status: WorkerStatus, ssh: str | None) -> None:
        old, now = self._workers.get(status["worker"]), time.time()
        facts = status["worker"], status["host"], status["queues"], status["running"], status["load"]
        new = Worker(*facts, last_seen=now, reachable=True, ssh=ssh)
        self._last_heard[new.id], self._workers[new.id] = time.monotonic(), new
        if (
            old is None
            or not old.reachable
            or old.running != new.running
            or now // _STORE_EVERY != old.last_seen // _STORE_EVERY
        ):
            self._store(new)

    def is_replaced_by(self, worker: str, status: WorkerStatus, ssh: str | None) -> bool:
        """Whether the agent that sent this status has that worker's folder, made anew."""
        old = self._workers.get(worker)
        if old is None or worker == status["worker"] or (old.ssh, old.host) != (ssh, status["host"]):
            return False
        if ssh:
            return old.queues == status["queues"]  # a name has one folder on its host
        # Containers may share a host name and a path. One that was there before the other fell silent is another.
        made_at = time.time() - (status["clock"] - status["origin"]["made_at"])
        is_in_its_place = worker.startswith(status["origin"]["place"])
        return (
            is_in_its_place
            and self.silent_since(worker) is not None
            and made_at >= old.last_seen - _CLOCK_ERROR
        )

    def note_silence(self) -> None:
        for worker in self._workers.values():
            if worker.reachable and self.silent_since(worker.id) is not None:
                self._replace(worker._replace(reachable=False))

    def note_error(self, name: str, ssh: str, error: str | None) -> None:
        """For an SSH host that is not connected. Even if it was never reached, a record holds the reason."""
        known = [worker for worker in self._workers.values() if (worker.ssh, worker.queues) == (ssh, [name])]
        never_seen = Worker(f"{name}/{ssh}", name, [name], 0, 0, last_seen=0, reachable=False)
        latest = max(known, key=lambda worker: worker.last_seen, default=never_seen)
        self._last_heard.setdefault(latest.id, 0)
        self._replace(latest._replace(reachable=False, ssh=ssh, error=error))

    def _replace(self, worker: Worker) -> None:
        if self._workers.get(worker.id) != worker:
            self._workers[worker.id] = worker
            self._store(worker)
