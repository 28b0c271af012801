"""Where an attempt keeps its output and its status."""

from __future__ import annotations

import errno
import os
import stat
from contextlib import suppress
from enum import Enum
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from pathlib import Path

STDOUT, STDERR, STATUS, VALUES = ".out", ".err", ".status", ".values"
MARKS, UPSTREAM = ".marks", ".upstream"
SKIPPED = ".skipped"  # beside a copy of another host's stream: how much shorter it is than the original
OUTPUT = (STDOUT, STDERR)  # only ever appended to, and copied from other hosts
PRIVATE = (VALUES, UPSTREAM)  # not for the group that may read the logs
WATCHES = "watches"  # a folder beside the logs, which is private too

_FILE_MODE, _PRIVATE_MODE = 0o640, 0o600
_FOLDER_MODE = 0o750


class Stream(str, Enum):
    STDOUT = "stdout"
    STDERR = "stderr"

    @property
    def suffix(self) -> str:
        return STDOUT if self is Stream.STDOUT else STDERR


class Readable(Protocol):
    """An attempt's files, wherever they are. One that does not exist is empty."""

    def size(self, suffix: str) -> int: ...

    def read(self, suffix: str, start: int, count: int) -> bytes: ...


class AttemptFiles:
    """An output file does not exist until there is output for it."""

    def __init__(self, logs: os.PathLike[str] | str, key: str) -> None:
        self._logs = logs
        self.key = key

    @property
    def logs(self) -> str:
        return os.fspath(self._logs)

    @property
    def stdout(self) -> Path:
        return self._as_path(STDOUT)

    @property
    def stderr(self) -> Path:
        return self._as_path(STDERR)

    @property
    def status(self) -> Path:
        return self._as_path(STATUS)

    def _as_path(self, suffix: str) -> Path:
        from pathlib import Path  # supervisors never need it, and it would add a megabyte to them

        return Path(self.path(suffix))

    def path(self, suffix: str) -> str:
        return f"{os.fspath(self._logs)}/{self.key}{suffix}"

    def size(self, suffix: str) -> int:
        try:
            return os.stat(self.path(suffix)).st_size
        except (FileNotFoundError, NotADirectoryError):
            return 0

    def read(self, suffix: str, start: int, count: int) -> bytes:
        try:
            with open(self.path(suffix), "rb", buffering=0) as file:
                return os.pread(file.fileno(), count, start)
        except (FileNotFoundError, NotADirectoryError):
            return b""

    def open(self, suffix: str) -> int:
        """A descriptor to read and append with. The file and its folders are made, whatever the umask."""
        flags = os.O_RDWR | os.O_APPEND | os.O_CREAT
        mode = _PRIVATE_MODE if suffix in PRIVATE else _FILE_MODE
        try:
            descriptor = os.open(self.path(suffix), flags, mode)
        except FileNotFoundError:
            self._make_folders()
            descriptor = os.open(self.path(suffix), flags, mode)
        with suppress(PermissionError):  # some file systems have no modes
            os.fchmod(descriptor, mode)
        return descriptor

    def _make_folders(self) -> None:
        folder = self.logs
        for name in self.key.split("/"):
            with suppress(FileExistsError):
                os.mkdir(folder, _FOLDER_MODE)
                mode = os.stat(folder).st_mode
                if mode & 0o777 != _FOLDER_MODE:
                    os.chmod(folder, _FOLDER_MODE | mode & stat.S_ISGID)
            folder = f"{folder}/{name}"


def open_privately(path: str, flags: int) -> int:
    """An `opener`, for a file that may hold secrets."""
    return os.open(path, flags, _PRIVATE_MODE)


def fifo_beside(logs: os.PathLike[str] | str) -> str:
    """A supervisor writes an attempt's key there whenever its status has changed."""
    return os.fspath(logs).rpartition("/")[0] + "/attempts.fifo"


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def is_a_look(key: str) -> bool:
    """A trigger's look is launched as an attempt is, but belongs to no task run, and nothing is kept of it."""
    return key.partition("/")[2].startswith("0.")
