"""The lines of a file of any size, found from byte offsets alone. Nothing is indexed or kept.

A line that is too long is cut at every multiple of `STRIDE` that has no newline in the `STRIDE` bytes
before it. That rule needs only the bytes nearby, so reading forwards and backwards finds the same lines.
"""

import re
from pathlib import Path
from typing import NamedTuple

STRIDE = 2048
COLOUR = re.compile(rb"\x1b\[[0-9;]{0,64}m")

_REST_OF_A_CHARACTER = re.compile(rb"[\x80-\xbf]{0,3}")
_COLOURS_CARRIED = 4


class LogLine(NamedTuple):
    start: int
    data: bytes  # with its newline, if it has one
    colours: bytes  # the last that were set before it, which may still hold
    is_continued: bool  # it is a later part of a line that was cut

    @property
    def end(self) -> int:
        return self.start + len(self.data)


class LogFile:
    """It may not exist yet, or be growing. It is read as far as it went when last measured."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = 0
        self.fault = ""
        self.measure()

    def measure(self) -> None:
        try:
            self.size = self.path.stat().st_size
        except OSError as error:
            self._fail(error)

    def read(self, start: int, end: int) -> bytes:
        try:
            with self.path.open("rb", buffering=0) as file:
                file.seek(start)
                return file.read(max(min(end, self.size) - start, 0))
        except OSError as error:
            self._fail(error)
            return b""

    def _fail(self, error: OSError) -> None:
        self.size, self.fault = 0, "" if isinstance(error, FileNotFoundError) else str(error.strerror)

    def line_at(self, offset: int) -> LogLine | None:
        """The one that holds this byte."""
        base = max(offset // STRIDE - 3, 0) * STRIDE
        near, at = self.read(base, offset + 2 * STRIDE + 4), offset - base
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
