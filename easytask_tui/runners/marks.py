"""The file that gives an attempt's two streams their order and their times.

A mark says how long both streams were at a moment, and is written just before what was read at that moment.
All marks have one size and no length ever falls, so any place in any log is found by bisection.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from easytask_tui.runners.files import MARKS, Readable

_FORMAT = struct.Struct("<dQQ")
_IN_A_PAGE = 512


class OutputMark(NamedTuple):
    at: float
    out: int
    err: int

    def packed(self) -> bytes:
        return _FORMAT.pack(*self)


def unpacked(data: bytes) -> list[OutputMark]:
    return [OutputMark(*each) for each in _FORMAT.iter_unpack(data[: len(data) - len(data) % _FORMAT.size])]


class Marks:
    """An attempt's marks, as far as they went when this was made. Logs from before marks were kept have none."""

    def __init__(self, files: Readable) -> None:
        self._files = files
        self._length = files.size(MARKS) // _FORMAT.size
        self._page = lru_cache(maxsize=64)(self._read_page)

    def __len__(self) -> int:
        return self._length

    @property
    def size(self) -> int:
        return self._length * _FORMAT.size

    def __getitem__(self, index: int) -> OutputMark:
        page, place = self._page(index // _IN_A_PAGE), index % _IN_A_PAGE
        return page[place] if place < len(page) else OutputMark(0, 0, 0)  # deleted meanwhile

    def count_while(self, holds: Callable[[OutputMark], bool]) -> int:
        low, high = 0, len(self)
        while low < high:  # before Python 3.10, `bisect` takes no key
            middle = (low + high) // 2
            low, high = (middle + 1, high) if holds(self[middle]) else (low, middle)
        return low

    def _read_page(self, number: int) -> list[OutputMark]:
        size = _IN_A_PAGE * _FORMAT.size
        with suppress(OSError):
            return unpacked(self._files.read(MARKS, number * size, size))
        return []
