"""Every task in the wall's order, and how urgent each is. An update costs what it changed."""

from collections.abc import Iterable
from itertools import groupby

from easytask_tui.console.shown import URGENCY, shown
from easytask_tui.console.wall.plan import Band
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.rows import Row


def band_of(row: Row) -> str:
    return row.job if row.is_member else "single tasks"


def _rank(row: Row) -> int:
    return URGENCY[State.SUCCESS if row.ignored else shown(row)]


class Tasks:
    def __init__(self, rows: Iterable[Row] = ()) -> None:
        """From every row of the grid, in order."""
        tasks = sorted((row for row in rows if row.kind == "task"), key=lambda row: not row.is_member)
        self.rows = tasks
        self.places = {row.name: place for place, row in enumerate(tasks)}
        self.bands: list[Band] = []
        for name, members in groupby(tasks, band_of):
            first = self.bands[-1].tasks.stop if self.bands else 0
            self.bands.append(Band(name, range(first, first + len(list(members)))))
        self._members = dict(self.bands)
        self._ranks = list(map(_rank, tasks))

    def update(self, rows: Iterable[Row]) -> list[int]:
        """Returns the places of the tasks whose state has changed."""
        changed = []
        for row in rows:
            if (place := self.places.get(row.name)) is not None:
                before, self.rows[place], self._ranks[place] = self.rows[place], row, _rank(row)
                if (shown(before), before.ignored) != (shown(row), row.ignored):
                    changed.append(place)
        return changed

    def worst(self, cell: range) -> Row:
        return self.rows[min(cell, key=self._ranks.__getitem__)]

    def place_of(self, name: str | None) -> int | None:
        """A group stands where its worst task does."""
        if name in self._members:
            name = self.worst(self._members[name]).name
        return self.places.get(name or "")
