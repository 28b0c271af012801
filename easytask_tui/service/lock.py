"""The lock that makes one scheduler the workspace's only writer.

It is an open-file-description lock. The kernel drops it when its holder dies, and anyone can ask whether
it is held without taking it, so a console that looks never gets in the way of a scheduler that starts.
"""

import fcntl
import os
import struct
from contextlib import suppress

from easytask_tui.config.workspace import Workspace

_FLOCK = struct.Struct("hhqqi4x")
_WHOLE_FILE = _FLOCK.pack(fcntl.F_WRLCK, os.SEEK_SET, 0, 0, 0)


class Lock:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    @classmethod
    def take(cls, workspace: Workspace) -> "Lock | None":
        descriptor = os.open(workspace.lock, os.O_RDWR | os.O_CREAT, 0o640)
        try:
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, _WHOLE_FILE)
        except BlockingIOError:
            os.close(descriptor)
            return None
        return cls(descriptor)

    def shared(self) -> "Lock":
        """It stays held until both are released."""
        return Lock(os.dup(self._descriptor))

    def beat(self) -> None:
        """Leaves the time, so that after a crash a console can say since when nothing has run."""
        with suppress(OSError):
            os.utime(self._descriptor)

    def release(self) -> None:
        self.beat()
        os.close(self._descriptor)


def is_held(workspace: Workspace) -> bool:
    try:
        with workspace.lock.open("rb") as file:
            kind, *_ = _FLOCK.unpack(fcntl.fcntl(file, fcntl.F_OFD_GETLK, _WHOLE_FILE))
    except FileNotFoundError:
        return False
    return bool(kind != fcntl.F_UNLCK)


def last_beat(workspace: Workspace) -> float | None:
    with suppress(FileNotFoundError):
        return workspace.lock.stat().st_mtime
    return None
