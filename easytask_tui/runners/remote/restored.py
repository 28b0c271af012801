"""Other hosts' attempts, after a backup has been restored.

The hosts went on after the backup was taken, so the store knows too little. An attempt that was live in the backup may
have run since, so it is never sent again: a host that still holds it reports on it, and otherwise it is lost. A host
may also be running an attempt that the backup lacks. Until that ends, no other attempt of its task is given out.
"""

from __future__ import annotations

import time
from collections.abc import Mapping

from easytask_tui.engine.model.attempts import Accepted, Ended, Ending, Report
from easytask_tui.runners.logs_folder import decided_at
from easytask_tui.runners.remote.attempt import RemoteAttempt
from easytask_tui.runners.remote.messages import WorkerStatus
from easytask_tui.runners.remote.ssh.machines import Machines
from easytask_tui.runners.remote.workers import SILENCE


def lost_since_the_backup(key: str) -> Ended:
    detail = "it was running in the backup that was restored, and its host no longer has its result"
    return Ended(key, time.time(), Ending.LOST, detail=detail)


class RestoredBackup:
    def __init__(self, identity: str, restored_at: float, attempts: Mapping[str, RemoteAttempt]) -> None:
        """`restored_at` is 0 if there was no restore. `attempts` is the runner's own table of the live ones."""
        self._identity, self.restored_at, self._attempts = identity, restored_at, attempts
        self._lacked: dict[str, set[str]] = {}  # by worker: the tasks that it runs, unknown to the backup

    def find_attempts(self, status: WorkerStatus) -> list[Report]:
        """The backup may not say who took an attempt. Whoever holds it did."""
        holdings, found = status["holdings"].get(self._identity, {}), list[Report]()
        for key, attempt in self._attempts.items():
            if attempt.is_restored and attempt.worker is None and attempt.queue in status["queues"]:
                attempt.missing_since = attempt.missing_since or time.monotonic()
                if "known" in holdings.get(key, {}):
                    found.append(Accepted(key, attempt.launch.queue or status["host"], status["worker"]))
        return found

    def end_if_no_host_has(self, attempt: RemoteAttempt, machines: Machines | None) -> Ended | None:
        """Once one agent of its name has answered, the others have a while to."""
        since = attempt.missing_since
        have_had_time = since is not None and time.monotonic() - since > SILENCE
        if have_had_time and not (machines and machines.down):
            return lost_since_the_backup(attempt.launch.key)
        return Ended(attempt.launch.key, time.time(), Ending.STOPPED) if attempt.stop_wanted else None

    def note_what_it_lacks(self, status: WorkerStatus) -> None:
        self._lacked[status["worker"]] = {
            held["name"]
            for key, held in status["holdings"].get(self._identity, {}).items()
            if "name" in held and key not in self._attempts and 0 < decided_at(key) <= self.restored_at
        }

    def would_run_twice(self, attempt: RemoteAttempt) -> bool:
        return any(attempt.launch.task.full_name in names for names in self._lacked.values())
