"""A window on a file: its lines wrapped into rows, and which of those are in view."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice
from typing import NamedTuple

from rich.ansi import AnsiDecoder
from rich.cells import chop_cells
from rich.text import Text

from easytask_tui.console.logs.file import LogLine, ShownLog
from easytask_tui.service.tail import drawable


class ScreenLine(NamedTuple):
    line: LogLine
    first: int  # the characters of that line which it shows
    last: int

    @property
    def place(self) -> tuple[int, int]:
        return self.line.start, self.first

    @property
    def is_continued(self) -> bool:
        return self.first > 0 or self.line.is_continued


class Pager:
    def __init__(self, file: ShownLog) -> None:
        self.file = file
        self.width, self.height = 80, 24
        self._top: tuple[int, int] | None = None  # a byte and a character, so a resize keeps the place

    @property
    def is_following(self) -> bool:
        return self._top is None

    def follow(self) -> None:
        self._top = None

    def stay(self) -> None:
        self._top = next((row.place for row in self.rows()), (0, 0))

    def rewind(self) -> None:
        self._top = 0, 0

    def rows(self) -> list[ScreenLine]:
        if self._top and len(rows := list(islice(self._from(*self._top), self.height))) == self.height:
            return rows
        return list(islice(self._before(self.file.size, 0), self.height))[::-1]

    def scroll(self, count: int) -> None:
        """Scrolling on past the end follows."""
        if not (rows := self.rows()):
            return
        if count < 0:
            self._top = [rows[0], *islice(self._before(*rows[0].place), -count)][-1].place
        else:
            ahead = list(islice(self._from(*rows[0].place), count + self.height))
            self._top = ahead[count].place if len(ahead) == count + self.height else None

    def reveal(self, offset: int) -> None:
        """If it is out of view, it comes a third of the way down."""
        self.stay()
        if (place := self.place_of(offset)) and not any(_holds(row, place) for row in self.rows()):
            row = next(self._from(*place))
            self._top = [row, *islice(self._before(*row.place), self.height // 3)][-1].place

    def place_of(self, offset: int) -> tuple[int, int] | None:
        if (line := self.file.line_at(offset)) is None:
            return None
        before = text_of(line._replace(data=line.data[: offset - line.start] + b"."))
        return line.start, max(min(len(before), len(text_of(line))) - 1, 0)

    def _from(self, offset: int, character: int) -> Iterator[ScreenLine]:
        while line := self.file.line_at(offset):
            rows = _wrapped(line, self.width)
            yield from [row for row in rows if row.last > character] or rows[-1:]
            offset, character = line.end, 0

    def _before(self, offset: int, character: int) -> Iterator[ScreenLine]:
        """The nearest first."""
        if character and (line := self.file.line_at(offset)):
            yield from (row for row in reversed(_wrapped(line, self.width)) if row.last <= character)
        while line := self.file.line_at(offset - 1):
            yield from reversed(_wrapped(line, self.width))
            offset = line.start


def _holds(row: ScreenLine, place: tuple[int, int]) -> bool:
    return row.line.start == place[0] and row.first <= place[1] < row.last


@lru_cache(maxsize=256)
def text_of(line: LogLine) -> Text:
    colours = AnsiDecoder()
    colours.decode_line(line.colours.decode())
    return drawable(line.data.decode(errors="replace").removesuffix("\n"), colours)


@lru_cache(maxsize=256)
def _wrapped(line: LogLine, width: int) -> list[ScreenLine]:
    ends = list(accumulate(map(len, chop_cells(text_of(line).plain, width)))) or [0]
    return [ScreenLine(line, first, last) for first, last in zip([0, *ends], ends, strict=False)]


def matches(row: ScreenLine, query: str) -> Iterator[tuple[int, int]]:
    """Those that the row shows any part of, by their place in its line."""
    pattern = re.compile(re.escape(query), re.IGNORECASE)
    reach = len(query) - 1
    found = pattern.finditer(text_of(row.line).plain, max(row.first - reach, 0), row.last + reach)
    return (match.span() for match in found if query)


def as_typed(rows: list[ScreenLine]) -> str:
    """With the lines whole again, however they were wrapped."""
    parts = (
        ("" if row.is_continued else "\n") + text_of(row.line).plain[row.first : row.last] for row in rows
    )
    return "".join(parts).removeprefix("\n")
