"""The lines of a log of any size, found from byte offsets alone. Nothing is indexed or kept.

A line that is too long is cut at every multiple of `STRIDE` that has no newline in the `STRIDE` bytes
before it. That rule needs only the bytes nearby, so reading forwards and backwards finds the same lines.
A line also ends where the other stream comes in.
"""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

from easytask_tui.runners.files import Readable, Stream
from easytask_tui.runners.merged_log import MergedLog

STRIDE = 2048
COLOUR = re.compile(rb"\x1b\[[0-9;]{0,64}m")

_REST_OF_A_CHARACTER = re.compile(rb"[\x80-\xbf]{0,3}")
_COLOURS_CARRIED = 4


class LogLine(NamedTuple):
    start: int
    data: bytes  # with its newline, if it has one
    colours: bytes  # the last that were set before it, which may still hold
    is_continued: bool  # it is a later part of a line that was cut
    stream: Stream = Stream.STDOUT
    at: float | None = None

    @property
    def end(self) -> int:
        return self.start + len(self.data)


class ShownLog:
    """It may not exist yet, or be growing. It is read as far as it went when last measured."""

    def __init__(self, files: Readable, only: Stream | None = None) -> None:
        self._files, self._only = files, only
        self._log: MergedLog | None = None
        self.size = 0
        self.fault = ""
        self.line_at = lru_cache(maxsize=256)(self._line_at)
        self.measure()

    def measure(self) -> None:
        try:
            log = MergedLog(self._files, self._only)
        except OSError as error:
            self._fail(error)
            return
        if self._log is None or log.end != self._log.end:
            self._log, self.size = log, log.end.offset
            self.line_at.cache_clear()

    def read(self, start: int, end: int) -> bytes:
        log, data = self._log, bytearray()
        try:
            for piece in log.pieces(log.locate(start)[0]) if log else ():
                data += piece.data
                if len(data) >= end - start:
                    break
        except OSError as error:
            self._fail(error)
        return bytes(data[: max(end - start, 0)])

    def last_lines(self, most_bytes: int) -> bytes:
        try:
            lines = self._log.last_lines(most_bytes, most_bytes) if self._log else []
        except OSError:
            return b""
        return b"".join(line.data + b"\n" for line in lines)

    def _fail(self, error: OSError) -> None:
        self._log, self.size = None, 0
        self.fault = "" if isinstance(error, FileNotFoundError) else str(error.strerror)

    def _line_at(self, offset: int) -> LogLine | None:
        """The one that holds this byte."""
        if (log := self._log) is None or not 0 <= offset < self.size:
            return None
        here = log.locate(offset)[0]
        stream, other = Stream if log.locate(offset + 1)[0].out > here.out else reversed(Stream)
        try:
            line = _line_in(
                partial(self._files.read, stream.suffix), log.end.within(stream), here.within(stream)
            )
        except OSError as error:
            self._fail(error)
            return None
        if line is None:
            return None

        def length_of_other(place: int) -> int:
            return log.locate(place)[0].within(other)

        # Of that line, only the part around this byte in which the other stream does not grow.
        shift = here.within(other)
        first, last = line.start + shift, line.end + shift
        start, end = first, last
        if length_of_other(first) != shift:
            start += bisect_left(range(first, offset), shift, key=length_of_other)
        if length_of_other(last) != shift:
            end = offset + 1 + bisect_left(range(offset + 2, last + 1), shift + 1, key=length_of_other)
        data, is_continued = line.data[start - first : end - first], line.is_continued and start == first
        return LogLine(start, data, line.colours, is_continued, stream, log.locate(start)[1])


def _line_in(read: Callable[[int, int], bytes], size: int, offset: int) -> LogLine | None:
    base = max(offset // STRIDE - 3, 0) * STRIDE
    near, at = read(base, max(min(offset + 2 * STRIDE + 4, size) - base, 0)), offset - base
    if not 0 <= at < len(near):
        return None
    cuts = [
        _past_a_character(near, cut)
        for cut in range(STRIDE, len(near), STRIDE)
        if near.find(b"\n", cut - STRIDE, cut + 1) < 0
    ]
    start = max([near.rfind(b"\n", 0, at) + 1, *(cut for cut in cuts if cut <= at)])
    end = min([near.find(b"\n", at) + 1 or len(near), *(cut for cut in cuts if cut > at)])
    colours = COLOUR.findall(near, max(start - STRIDE, 0), start)[-_COLOURS_CARRIED:]
    return LogLine(base + start, near[start:end], b"".join(colours), start in cuts)


def _past_a_character(data: bytes, cut: int) -> int:
    rest = _REST_OF_A_CHARACTER.match(data, cut)
    return rest.end() if rest else cut
