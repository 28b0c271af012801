"""Looking for the file that a sensor waits for."""

from __future__ import annotations

import glob
import os
import time
from contextlib import suppress


class FileWatcher:
    def __init__(self, pattern: str, folder: str, stable_for: float, min_size: int) -> None:
        self._min_size = min_size
        self._pattern, self._folder, self._stable_for = pattern, folder, stable_for
        self._seen: dict[str, tuple[object, float]] = {}  # what each file was like, and since when
        self.interval = min(1.0, max(0.1, stable_for / 5))

    def stable_file(self) -> str | None:
        """The first match that has stayed unchanged. Its own dates prove nothing, as copying can keep them."""
        now, seen = time.monotonic(), {}
        for path in sorted(glob.glob(os.path.join(glob.escape(self._folder), self._pattern))):
            with suppress(OSError):
                facts = os.stat(path)
                if facts.st_size < self._min_size:
                    continue
                like = (facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
                before = self._seen.get(path)
                seen[path] = before if before and before[0] == like else (like, now)
        self._seen = seen
        return next((path for path, (_, since) in seen.items() if now - since >= self._stable_for), None)
