"""A range of time across a number of cells, and the tracks that are drawn along it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor
from operator import itemgetter

from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.look import Look
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY

_STEPS = (
    *(1, 2, 5, 10, 15, 30),
    *(60 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)),
    *(DAY * days for days in (1, 2, 7, 28, 364)),
)


@dataclass(frozen=True)
class Axis:
    start: Instant
    end: Instant
    width: int

    @property
    def seconds_a_cell(self) -> float:
        return (self.end - self.start) / self.width

    def cell(self, at: Instant) -> int:
        """It may be off either end."""
        return floor((at - self.start) / (self.end - self.start) * (self.width - 1) + 0.5)

    def ticks(self, clock: Clock) -> Iterator[tuple[Instant, str]]:
        per_cell, first = self.seconds_a_cell, clock.local(self.start)
        least = 10 if self.width > 60 else 6.5
        step = next((each for each in _STEPS if each / per_cell >= least + 3 * (each < 60)), _STEPS[-1])
        offset = (first.utcoffset() or first - first).total_seconds()
        for at in range(ceil((self.start + offset) / step) * step, floor(self.end + offset) + 1, step):
            # A day is named by its third hour, since the clocks may change on the way.
            then = clock.local(at - offset + (DAY / 8 if step >= DAY else 0))
            if step >= DAY or (step >= 3600 and then.hour == then.minute == 0):
                yield at - offset, f"{then:%a} {then.day}" if step < 7 * DAY else f"{then.day} {then:%b}"
            else:
                yield at - offset, f"{then:%H:%M:%S}" if step < 60 else f"{then:%H:%M}"

    def labels(self, clock: Clock, look: Look) -> Text:
        track = Track(self)
        for at, label in self.ticks(clock):
            if self.cell(at) + len(label) <= self.width:
                track.write(self.cell(at), label, look.muted)
        return track.drawn()

    def ruler(self, clock: Clock, look: Look, flags: Iterable[tuple[Instant, str, str, str]] = ()) -> Text:
        """Each flag is a time, its sign, its words and its style. Its words go where there is room."""
        track = Track(self)
        placed = ((self.cell(at), sign, words, style) for at, sign, words, style in flags)
        seen = [flag for flag in placed if 0 <= flag[0] < self.width]
        for cell, sign, _, style in seen:
            track.write(cell, sign, style)
        for cell, _, words, style in seen:
            if not track.write(cell + 1, f"{words} ", style):
                track.write(cell - len(words) - 1, f" {words}", style)
        for at, _ in self.ticks(clock):
            track.write(self.cell(at), "┬", look.faint)
        return track.drawn(("─", look.faint))


class Track:
    def __init__(self, axis: Axis) -> None:
        self._axis = axis
        self._cells: list[tuple[str, str] | None] = [None] * axis.width

    def paint(self, start: Instant, end: Instant, sign: str, style: str, *, last: str = "") -> None:
        """Replaces what is there. However short the time, it takes one cell."""
        first = self._axis.cell(start)
        after = max(self._axis.cell(end), first + 1)
        for cell in range(max(first, 0), min(after, self._axis.width)):
            self._cells[cell] = last if last and cell == after - 1 else sign, style

    def write(self, cell: int, text: str, style: str) -> bool:
        """Writes only if all the text fits on empty cells. Returns whether it did."""
        end = cell + len(text)
        if cell < 0 or end > self._axis.width or any(self._cells[cell:end]):
            return False
        self._cells[cell:end] = [(sign, style) for sign in text]
        return True

    def drawn(self, blank: tuple[str, str] = (" ", "")) -> Text:
        alike = groupby((cell or blank for cell in self._cells), key=itemgetter(1))
        return Text.assemble(*(("".join(sign for sign, _ in cells), style) for style, cells in alike))
