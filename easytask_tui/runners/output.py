"""Copying a command's output from its pipes to its files."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from easytask_tui.runners.files import AttemptFiles, is_disk_full

_LARGEST_PIPE = 1 << 20  # so one read takes all that has been written so far


class _Destination:
    """A file, or a way to open it at its first byte. It keeps what a full disk will not take yet."""

    def __init__(self, path: str, file: int | Callable[[], int]) -> None:
        self.path = path
        self.backlog = b""
        self.fault = ""
        self._file = file

    def write(self, chunk: bytes) -> None:
        if self.fault:
            return
        self.backlog += chunk
        try:
            while self.backlog:
                if callable(self._file):
                    self._file = self._file()
                self.backlog = self.backlog[os.write(self._file, self.backlog) :]
        except OSError as error:
            if not (is_disk_full(error) or isinstance(error, BlockingIOError)):
                self.backlog, self.fault = b"", f"{self.path} is incomplete: {error.strerror}"

    def close(self) -> None:
        if not callable(self._file):
            os.close(self._file)


class Stream:
    """Stdout or stderr. While it is backed up its pipe is not read: the command waits, and loses nothing."""

    def __init__(self, files: AttemptFiles, suffix: str) -> None:
        self.pipe: int | None = None
        self._log = _Destination(files.path(suffix), partial(files.open, suffix))
        self._destinations = [self._log]

    def read_from(self, pipe: int) -> None:
        os.set_blocking(pipe, False)
        self.pipe = pipe

    def copy_to(self, path: str, descriptor: int, *, from_the_start: bool) -> None:
        named = _Destination(path, descriptor)
        if from_the_start:
            with suppress(FileNotFoundError), open(self._log.path, "rb") as log:
                named.write(log.read())
            named.write(self._log.backlog)
        self._destinations.append(named)

    @property
    def is_backed_up(self) -> bool:
        return any(destination.backlog for destination in self._destinations)

    @property
    def named_file_fault(self) -> str:
        return next((named.fault for named in self._destinations[1:]), "")

    def copy_available(self) -> None:
        if self.pipe is None:
            return
        with suppress(BlockingIOError):
            if chunk := os.read(self.pipe, _LARGEST_PIPE):
                self._write(chunk)
            else:
                os.close(self.pipe)
                self.pipe = None

    def retry(self) -> None:
        self._write(b"")

    def close(self) -> None:
        for destination in self._destinations:
            destination.close()

    def _write(self, chunk: bytes) -> None:
        for destination in self._destinations:
            destination.write(chunk)
