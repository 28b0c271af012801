"""Copying a command's output from its pipes to its files."""

from __future__ import annotations

import os
import select
import time
from collections.abc import Collection, Sequence
from contextlib import suppress

from easytask_tui.runners.files import MARKS, OUTPUT, AttemptFiles, is_disk_full
from easytask_tui.runners.marks import Mark
from easytask_tui.runners.masking import Masks
from easytask_tui.runners.reserve import LARGE_OUTPUT, is_down_to_reserve

_LARGEST_PIPE = 1 << 20  # so one read takes all that has been written so far
_MARK_EVERY = 0.05  # seconds, while one stream is written
_MOST_HELD = 1 << 20


class _Destination:
    """It keeps what a full disk will not take yet."""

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
    """Stdout or stderr. While it is backed up its pipe is not read: the command waits, and loses nothing."""

    def __init__(self, log: _OwnFile) -> None:
        self.pipe: int | None = None
        self.log = log
        self.named: _Destination | None = None
        self.undecided = b""  # it may be the start of a secret

    @property
    def is_backed_up(self) -> bool:
        return bool(self.log.backlog or (self.named and self.named.backlog))


class Output:
    """The attempt's own files get it masked. The files that the task names get it as it is."""

    def __init__(self, files: AttemptFiles, masks: Masks, *, is_taken_over: bool) -> None:
        self._files, self._masks = files, masks
        self._streams = [_Stream(_OwnFile(files, suffix, may_exist=is_taken_over)) for suffix in OUTPUT]
        self._marks = _OwnFile(files, MARKS, may_exist=is_taken_over)
        self._last_marked: tuple[_Stream | None, float] = None, 0
        self._held: list[tuple[_Stream, bytes, float]] | None = None
        self._is_taken_over = is_taken_over
        self._length = sum(map(files.size, OUTPUT)) if is_taken_over else 0
        self.waits_for_disk = False

    def read_from(self, pipes: Sequence[int | None]) -> None:
        for stream, pipe in zip(self._streams, pipes):
            if pipe is not None:
                os.set_blocking(pipe, False)
                stream.pipe = pipe

    def copy_to(self, which: int, path: str, descriptor: int) -> None:
        """`which` is 0 for stdout, and 1 for stderr."""
        stream = self._streams[which]
        stream.named = _Destination(path, descriptor)
        if self._length and not self._is_taken_over:  # from a profile
            with suppress(FileNotFoundError), open(self._files.path(stream.log.suffix), "rb") as log:
                while chunk := log.read(_LARGEST_PIPE):
                    stream.named.write(chunk)
            stream.named.write(stream.log.backlog + stream.undecided)

    def hold(self) -> None:
        """Keeps what is read in memory, since a profile may print a secret before it is known to be one."""
        self._held = []

    def release(self) -> None:
        held, self._held = self._held or [], None
        for stream in self._streams if held else ():
            self._masks.add_assignments(os.fsdecode(b"".join(each[1] for each in held if each[0] is stream)))
        for stream, chunk, at in held:
            self._write(stream, chunk, at)

    @property
    def is_open(self) -> bool:
        return any(stream.pipe is not None for stream in self._streams)

    @property
    def is_backed_up(self) -> bool:
        return bool(self._marks.backlog) or any(stream.is_backed_up for stream in self._streams)

    @property
    def named_file_fault(self) -> str:
        return next((each.named.fault for each in self._streams if each.named and each.named.fault), "")

    def pipes_to_read(self) -> list[int]:
        pipes = [each.pipe for each in self._streams if each.pipe is not None and not each.is_backed_up]
        return [pipe for pipe in pipes if not self.waits_for_disk or _has_no_writer(pipe)]

    def copy(self, ready: Collection[int]) -> None:
        """Reads those pipes, and tries again to write what is left from before."""
        self._marks.write(b"")
        for stream in self._streams:
            if stream.pipe in ready:
                self._read(stream)
            else:
                for destination in filter(None, (stream.log, stream.named)):
                    destination.write(b"")
        if self._length > LARGE_OUTPUT:
            if self.waits_for_disk:
                for stream in self._streams:
                    stream.log.measure()
            self.waits_for_disk = is_down_to_reserve(self._files.logs, was=self.waits_for_disk)

    def copy_the_rest(self) -> None:
        """All that a command which has ended can have written."""
        self.release()
        for stream in self._streams:
            self._read(stream)
            if stream.undecided:
                self._read(stream)  # only the end of the pipe tells that no more of a secret will come

    def close(self) -> None:
        self._marks.close()
        for stream in self._streams:
            for destination in filter(None, (stream.log, stream.named)):
                destination.close()

    def _read(self, stream: _Stream) -> None:
        if stream.pipe is None:
            return
        try:
            chunk = os.read(stream.pipe, _LARGEST_PIPE)
        except BlockingIOError:
            return
        if not chunk:
            os.close(stream.pipe)
            stream.pipe = None
        self._length += len(chunk)
        if self._held is None:
            self._write(stream, chunk, time.time())
        else:
            self._held.append((stream, chunk, time.time()))
            if self._length > _MOST_HELD:
                self.release()

    def _write(self, stream: _Stream, chunk: bytes, at: float) -> None:
        """An empty chunk is the end of the stream."""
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
            self._marks.write(Mark(at, *(each.log.measure() for each in self._streams)).packed())
        stream.log.write(shown)


def _has_no_writer(pipe: int) -> bool:
    poll = select.poll()
    poll.register(pipe, select.POLLHUP)
    return bool(poll.poll(0))
