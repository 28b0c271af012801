"""Writing a command's output: masked to the attempt's own files, and as it is to the files that the task names."""

from __future__ import annotations

import os
from contextlib import suppress

from easytask_tui.runners.files import MARKS, OUTPUT, AttemptFiles, is_disk_full
from easytask_tui.runners.marks import OutputMark
from easytask_tui.runners.masking import Masks

_MARK_EVERY = 0.05  # seconds, while one stream is written
_COPIED_AT_ONCE = 1 << 20


class _Destination:
    """A file for output. What does not fit on a full disk is kept in memory, and written later."""

    def __init__(self, path: str, descriptor: int | None) -> None:
        self.path = path
        self.backlog = b""
        self.fault = ""
        self._descriptor = descriptor

    def write(self, chunk: bytes) -> None:
        if self.fault:
            return
        self.backlog += chunk
        try:
            while self.backlog:
                self.backlog = self.backlog[os.write(self._opened(), self.backlog) :]
        except OSError as error:
            if not (is_disk_full(error) or isinstance(error, BlockingIOError)):
                self.backlog, self.fault = b"", f"{self.path} is incomplete: {error.strerror}"

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _opened(self) -> int:
        assert self._descriptor is not None
        return self._descriptor


class _OwnFile(_Destination):
    """One of the attempt's files. It is made at its first byte, and again if someone deletes it."""

    def __init__(self, files: AttemptFiles, suffix: str, *, may_exist: bool) -> None:
        super().__init__(files.key + suffix, None)
        self._files, self.suffix, self._may_exist = files, suffix, may_exist

    def measure(self) -> int:
        if self._descriptor is not None:
            if (found := os.fstat(self._descriptor)).st_nlink:
                return found.st_size + len(self.backlog)
            self.close()  # or its space would not be freed
        return (self._files.size(self.suffix) if self._may_exist else 0) + len(self.backlog)

    def _opened(self) -> int:
        if self._descriptor is None:
            self._descriptor = self._files.open(self.suffix)
        return self._descriptor


class _Stream:
    def __init__(self, log: _OwnFile) -> None:
        self.log = log
        self.named: _Destination | None = None
        self.undecided = b""  # it may be the start of a secret


class OutputFiles:
    """A stream is known by its number: 0 for stdout, and 1 for stderr."""

    def __init__(self, files: AttemptFiles, masks: Masks, *, may_exist: bool) -> None:
        self._files, self._masks = files, masks
        self._streams = [_Stream(_OwnFile(files, suffix, may_exist=may_exist)) for suffix in OUTPUT]
        self._marks = _OwnFile(files, MARKS, may_exist=may_exist)
        self._all: list[_Destination] = [self._marks, *(stream.log for stream in self._streams)]
        self._last_marked: tuple[_Stream | None, float] = None, 0

    def add_named(self, which: int, path: str, descriptor: int, *, with_earlier: bool) -> None:
        """`with_earlier` also gives the named file what that stream has had so far."""
        stream = self._streams[which]
        stream.named = _Destination(path, descriptor)
        self._all.append(stream.named)
        if with_earlier:
            with suppress(FileNotFoundError), open(self._files.path(stream.log.suffix), "rb") as log:
                while chunk := log.read(_COPIED_AT_ONCE):
                    stream.named.write(chunk)
            stream.named.write(stream.log.backlog + stream.undecided)

    @property
    def has_backlog(self) -> bool:
        return any(destination.backlog for destination in self._all)

    def has_backlog_in(self, which: int) -> bool:
        stream = self._streams[which]
        return bool(stream.log.backlog or (stream.named and stream.named.backlog))

    @property
    def named_file_fault(self) -> str:
        return next((each.named.fault for each in self._streams if each.named and each.named.fault), "")

    def write(self, which: int, chunk: bytes, at: float) -> None:
        """An empty chunk is the end of the stream."""
        stream = self._streams[which]
        if stream.named:
            stream.named.write(chunk)
        data = stream.undecided + chunk
        shown, stream.undecided = self._masks.split(data) if chunk else (self._masks.masked(data), b"")
        if not shown:
            return
        last, marked_at = self._last_marked
        if stream is not last or not 0 <= at - marked_at < _MARK_EVERY:
            self._last_marked = stream, at
            self._marks.measure()
            self._marks.write(OutputMark(at, *(each.log.measure() for each in self._streams)).packed())
        stream.log.write(shown)

    def write_backlog(self) -> None:
        for destination in self._all:
            destination.write(b"")

    def close_deleted(self) -> None:
        """So that their space is freed."""
        for stream in self._streams:
            stream.log.measure()

    def close(self) -> None:
        for destination in self._all:
            destination.close()
