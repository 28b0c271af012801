"""The logs folder of a state folder that may be moved while a command runs."""

import os
from contextlib import suppress


class FollowedLogs(os.PathLike[str]):
    def __init__(self, logs: str) -> None:
        self._first, self._first_state = logs, logs.rpartition("/")[0]
        self._now: str | None = logs
        try:
            self._state: int | None = os.open(self._first_state, os.O_PATH | os.O_DIRECTORY)
        except OSError:
            self._state = None

    def __fspath__(self) -> str:
        self._now = self._now or self._find()
        return self._now

    def may_have_moved(self) -> None:
        self._now = None

    def _find(self) -> str:
        """If it was deleted, a copy may have been put in its first place."""
        if self._state is not None and self._is_elsewhere(self._state):
            with suppress(OSError):
                if os.path.isdir(now := os.readlink(f"/proc/self/fd/{self._state}")):
                    return now + self._first.removeprefix(self._first_state)
        return self._first

    def _is_elsewhere(self, state: int) -> bool:
        """Much quicker than asking /proc where it is."""
        try:
            return not os.path.samestat(os.stat(self._first_state), os.fstat(state))
        except OSError:
            return True

    def close(self) -> None:
        if self._state is not None:
            os.close(self._state)
            self._state = None
