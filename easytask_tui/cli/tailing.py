"""Copying files that may still be growing."""

import codecs
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TextIO

_CHUNK = 1 << 16
_POLL = 0.1
# Every control character but tab, line ends and the start of a colour sequence.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[0-9;]*m)")


class Tail:
    """A pipe gets the bytes as they are. A terminal gets text and colour, and nothing that it would obey."""

    def __init__(self, path: Path, sink: TextIO, start: int = 0) -> None:
        self._path, self._sink, self._offset = path, sink, start
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace") if sink.isatty() else None

    def copy_what_is_new(self) -> None:
        if not self._path.exists():
            return
        with self._path.open("rb") as file:
            if self._path.stat().st_size < self._offset:  # rotated
                self._offset = 0
            file.seek(self._offset)
            while chunk := file.readline(_CHUNK) if self._decoder else file.read(_CHUNK):
                self._offset += len(chunk)
                if self._decoder:
                    self._sink.write(_CONTROLS.sub("\N{REPLACEMENT CHARACTER}", self._decoder.decode(chunk)))
                else:
                    self._sink.buffer.write(chunk)
        self._sink.flush()


def copy_until(tails: Sequence[Tail], is_over: Callable[[], bool]) -> None:
    while True:
        over = is_over()
        for tail in tails:
            tail.copy_what_is_new()
        if over:
            return
        time.sleep(_POLL)
