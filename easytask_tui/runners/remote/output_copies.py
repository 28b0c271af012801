"""The scheduler's copies of output from other hosts, and how long a result waits for its copy."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from pathlib import Path

from easytask_tui.runners.files import AttemptFiles, is_a_look
from easytask_tui.runners.remote import mirror
from easytask_tui.runners.remote.attempt import RemoteAttempt
from easytask_tui.runners.remote.messages import AttemptStatus, Chunk, Decision
from easytask_tui.runners.reserve import LARGE_OUTPUT, is_down_to_reserve

log = logging.getLogger(__name__)

_AWAITED_AFTER_A_STOP = 32 << 20  # bytes of output; with more to copy, the result goes first


class OutputCopies:
    def __init__(self, logs: Path) -> None:
        self._logs = logs

    def copy(self, attempt: RemoteAttempt, held: AttemptStatus) -> bool:
        """Says whether its result need wait no longer for the output that it had when it ended."""
        if output := held.get("output", {}):
            attempt.may_have_output = True
            self._append(attempt.launch.key, output)
        if attempt.copy_waits or (output and sum(self.arrived(attempt).values()) > LARGE_OUTPUT):
            attempt.copy_waits = is_down_to_reserve(self._logs, was=attempt.copy_waits)
        behind = mirror.behind(held["sizes"], self.arrived(attempt)) if held.get("sizes") else 0
        is_slow = attempt.copy_waits or behind > _AWAITED_AFTER_A_STOP
        return not behind or (attempt.stop_wanted and is_slow)

    def _append(self, key: str, output: Mapping[str, Chunk]) -> None:
        try:
            mirror.append(AttemptFiles(self._logs, key), output)
        except OSError as error:
            log.error("cannot keep the output of %s, and will keep trying: %s", key, error)

    def after_its_end(self, key: str, held: AttemptStatus) -> Decision:
        """It has ended here, as when an operator has stopped or marked it. Its output may still be to come."""
        if not held.get("sizes") or is_a_look(key):
            return Decision(do="drop")  # which also stops it
        if output := held.get("output"):
            self._append(key, output)
        has = mirror.arrived(AttemptFiles(self._logs, key))
        if not mirror.behind(held["sizes"], has):
            return Decision(do="drop")
        # Nothing waits for this copy, so it leaves more room than the reserve.
        is_full = is_down_to_reserve(self._logs, was=True)
        return Decision(do="keep") if is_full else Decision(do="keep", has=has)

    def arrived(self, attempt: RemoteAttempt) -> dict[str, int]:
        if not attempt.may_have_output:
            return {}
        return mirror.arrived(AttemptFiles(self._logs, attempt.launch.key))
