"""Reading an attempt's two streams as one log, in the order in which they were read, whatever its size.

An offset in the log is the sum of an offset in each stream. What no mark covers, as in a log from before
marks were kept, comes as all of stdout and then all of stderr.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from easytask_tui.runners.files import Readable, Stream
from easytask_tui.runners.marks import Marks

STDERR_LABEL = "err | "

_CHUNK = 1 << 16
_LONGEST_LINE = 1 << 20
_EARLIER_ERRORS = 3


class LogPosition(NamedTuple):
    out: int = 0
    err: int = 0

    @property
    def offset(self) -> int:
        return self.out + self.err

    def within(self, stream: Stream) -> int:
        return self.out if stream is Stream.STDOUT else self.err


class Piece(NamedTuple):
    stream: Stream
    at: float | None
    data: bytes


START = LogPosition()


class MergedLog:
    """It may not exist yet, or be growing. It is read as far as it went when last measured."""

    def __init__(self, files: Readable, only: Stream | None = None) -> None:
        self.files, self._only = files, only
        self.measure()

    def measure(self) -> None:
        self.marks = Marks(self.files)
        self.end = LogPosition(*(self._size(stream) for stream in Stream))
        if len(now := Marks(self.files)) > len(self.marks):
            # It was written between the two measurements, which may then be of different moments.
            self.end = self._clamped(now[len(self.marks)][1:])

    def _size(self, stream: Stream) -> int:
        return self.files.size(stream.suffix) if self._only in (None, stream) else 0

    def _clamped(self, lengths: tuple[int, int], least: LogPosition = START) -> LogPosition:
        out, err = lengths
        return LogPosition(max(min(out, self.end.out), least.out), max(min(err, self.end.err), least.err))

    def locate(self, offset: int) -> tuple[LogPosition, float | None]:
        """Where the byte at this offset is, and when it was read."""
        marks = self.marks
        index = marks.count_while(lambda mark: self._clamped(mark[1:]).offset <= offset)
        before = self._clamped(marks[index - 1][1:]) if index else START
        after = self._clamped(marks[index][1:], before) if index < len(marks) else self.end
        out = min(before.out + max(offset - before.offset, 0), after.out)
        return LogPosition(out, min(max(offset - out, 0), after.err)), marks[index - 1].at if index else None

    def pieces(self, start: LogPosition = START) -> Iterator[Piece]:
        """From there to the end, none larger than 64 KB."""
        marks = self.marks
        index = marks.count_while(lambda mark: self._clamped(mark[1:], start) == start)
        at = marks[index - 1].at if index else None
        for next_at, out, err in chain(map(marks.__getitem__, range(index, len(marks))), [(0, *self.end)]):
            until = self._clamped((out, err), start)
            for stream, first, last in zip(Stream, start, until):
                for place in range(first, last, _CHUNK):
                    if data := self.files.read(stream.suffix, place, min(_CHUNK, last - place)):
                        yield Piece(stream, at, data)
            start, at = until, next_at

    def lines(self, start: LogPosition = START) -> Iterator[Piece]:
        """Without their newlines. A line also ends where the other stream comes in, and after a megabyte."""
        begun: Piece | None = None
        for stream, at, data in self.pieces(start):
            if begun and (begun.stream is not stream or len(begun.data) > _LONGEST_LINE):
                yield begun
                begun = None
            *whole, rest = ((begun.data if begun else b"") + data).split(b"\n")
            line_at = begun.at if begun else at
            for line in whole:
                yield Piece(stream, line_at, line)
                line_at = at
            begun = Piece(stream, line_at, rest) if rest else None
        if begun:
            yield begun

    def last_lines(self, count: int, most_bytes: int) -> list[Piece]:
        """The first starts with "…" if its beginning is left out."""
        start = max(self.end.offset - most_bytes, 0)
        lines = list(self.lines(self.locate(start)[0]))
        if start and len(lines) > 1:
            lines[0] = lines[0]._replace(data="…".encode() + lines[0].data)
        return lines[-count:]


def excerpt(files: Readable, count: int, most_bytes: int) -> list[Piece]:
    """The last lines, to explain a result. The last errors are included, even if much output followed them."""
    try:
        lines = MergedLog(files).last_lines(count, most_bytes)
        if any(line.stream is Stream.STDERR for line in lines):
            return lines
        errors = MergedLog(files, Stream.STDERR).last_lines(_EARLIER_ERRORS, most_bytes // 4)
    except OSError:
        return []
    if not errors:
        return lines
    return [*errors, Piece(Stream.STDOUT, None, "…".encode()), *lines[len(errors) + 1 - count :]]
