"""Whether the kernel killed a command for lack of memory. Supervisors import this."""

from __future__ import annotations

import time
from contextlib import suppress

_COUNT_LASTS = 0.1  # seconds; reading it for each of many brief commands would slow them


class MemoryKills:
    """The kernel counts the processes that it kills for lack of memory, on the machine or under a cgroup's limit.

    It names them only in its own log, which few users may read. So a command is taken to be one of them
    if SIGKILL ended it, and the count rose while it ran.
    """

    def __init__(self) -> None:
        self._count, self._read_at = 0, -_COUNT_LASTS

    def note_start(self) -> None:
        if time.monotonic() - self._read_at >= _COUNT_LASTS:
            self._count, self._read_at = _read_count(), time.monotonic()

    def have_risen(self) -> bool:
        before, self._count = self._count, _read_count()
        return self._count > before


def _read_count() -> int:
    """0 where the kernel does not show it."""
    with suppress(OSError, IndexError), open("/proc/vmstat", "rb") as file:
        return int(file.read().partition(b"\noom_kill ")[2].split(maxsplit=1)[0])
    return 0
