"""Copying output that may still be growing."""

import codecs
import re
from typing import TextIO

POLL = 0.1
# Every control character but tab, line ends and the start of a colour sequence.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[0-9;]*m)")


class Sink:
    """A pipe gets the bytes as they are. A terminal gets text and colour, and no other control sequence."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace") if file.isatty() else None

    def write(self, data: bytes) -> None:
        if self._decoder:
            self._file.write(_CONTROLS.sub("\N{REPLACEMENT CHARACTER}", self._decoder.decode(data)))
        else:
            self._file.buffer.write(data)
        self._file.flush()
