"""What the scheduler knows of one attempt on another host."""

from __future__ import annotations

import time
from dataclasses import dataclass

from easytask_tui.engine.model.attempts import Launch
from easytask_tui.runners.remote.messages import WorkerStatus, queue_of


@dataclass
class RemoteAttempt:
    """A live attempt, as it has been reported so far."""

    launch: Launch
    decided_at: float
    worker: str | None = None
    started_at: float | None = None
    unreachable: bool = False
    waits_for_disk: bool = False
    copy_waits: bool = False  # for this machine's disk, and not its host's
    stop_wanted: bool = False
    offer_at: float = 0  # on the monotonic clock, as is the next
    missing_since: float | None = None  # from the status of the worker that was running it
    offers: int = 0
    offered_to: str | None = None  # one of an SSH host's machines
    is_restored: bool = False  # it was live in a backup, so it may have run since, and must never be sent
    assign_at: float = 0  # not before this, on the monotonic clock
    may_have_output: bool = True  # in its files on this machine

    @property
    def queue(self) -> str:
        return queue_of(self.launch.queue or "")

    @property
    def has_expired(self) -> bool:
        return time.time() >= self.decided_at + self.launch.task.task_accept_expiry_time

    def on_our_clock(self, moment: float, status: WorkerStatus) -> float:
        """Hosts' clocks may differ, so only the time since that moment is used."""
        now = time.time()
        return min(max(now - (status["clock"] - moment), self.started_at or self.decided_at), now)
