"""Tells a hand-over between two schedulers from a scheduler that is lost."""

from easytask_tui.service.presence import Presence, SchedulerStatus

_LONGEST_WITH_NONE = 1.0  # in a hand-over, the next scheduler is already waiting for the lock
_LONGEST_GAP = 15.0  # for one scheduler to stop, and the next to start


class Gap:
    def __init__(self) -> None:
        self._began: float | None = None
        self._none_since: float | None = None

    def may_explain(self, known: Presence | None, found: Presence, now: float) -> bool:
        """Whether a hand-over may explain what a probe found, so that it is too early for an alarm."""
        if found.is_alive or found.error or (known and known.status is found.status):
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
