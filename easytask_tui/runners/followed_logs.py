"""The logs folder of a state folder that may be moved while a command runs."""

import os
from contextlib import suppress


class FollowedLogs(os.PathLike[str]):
    def __init__(self, logs: str) -> None:
        self._first = logs
        self._now: str | None = logs
        try:
            self._state: int | None = os.open(logs.rpartition("/")[0], os.O_PATH | os.O_DIRECTORY)
        except OSError:
            self._state = None

    def __fspath__(self) -> str:
        self._now = self._now or self._find()
        return self._now

    def may_have_moved(self) -> None:
        self._now = None

    def _find(self) -> str:
        """If it was deleted, a copy may have been put in its first place."""
        if self._state is not None:
            with suppress(OSError):
                if os.path.isdir(now := os.readlink(f"/proc/self/fd/{self._state}")):
                    return f"{now}/{self._first.rpartition('/')[2]}"
        return self._first

    def close(self) -> None:
        if self._state is not None:
            os.close(self._state)
            self._state = None
