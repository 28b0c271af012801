"""The logs folder of a state folder that may be moved while a command runs."""

import os
from contextlib import suppress


class FollowedLogs(os.PathLike[str]):
    def __init__(self, logs: str) -> None:
        self._first = logs
        self._state: int | None = None
        with suppress(OSError):
            self._state = os.open(os.path.dirname(logs), os.O_PATH | os.O_DIRECTORY)

    def __fspath__(self) -> str:
        """Where it is now. If it was deleted, a copy may have been put in its first place."""
        if self._state is not None:
            with suppress(OSError):
                if os.path.isdir(now := os.readlink(f"/proc/self/fd/{self._state}")):
                    return f"{now}/{os.path.basename(self._first)}"
        return self._first

    def close(self) -> None:
        if self._state is not None:
            os.close(self._state)
            self._state = None
