"""The rows as the operator has arranged them: folded, filtered, selected, with a cursor.

What the operator chose is kept by name, so it survives any change of the rows. Inside, a row is its index in
the full order: a group's members are then a range, and a row's line on screen is found by bisection.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from easytask_tui.console.trouble import has_lapsed, trouble_of
from easytask_tui.definitions.states import State
from easytask_tui.engine.changes import Row

MEMBER_INDENT = 2


class Outline:
    def __init__(self) -> None:
        self.cursor: str | None = None
        self.selected: set[str] = set()
        self.query = ""
        self._folded: set[str] = set()
        self._folded_matches: set[str] = set()  # a filter opens every group, and leaves no trace
        self._index: dict[str, int] = {}
        self._shown: list[int] = []
        self.replace([])

    def replace(self, rows: Sequence[Row]) -> None:
        """Takes every row, in order."""
        line = self.cursor_line
        self._rows = list(rows)
        self._index = {row.name: index for index, row in enumerate(rows)}
        self._keys = [row.name.casefold() for row in rows]
        self._heads = [self._index[row.job] for row in rows]
        self.counts = Counter(row.state for row in rows if row.kind == "task")
        self._tallies = {row.name: Counter[State]() for row in rows if row.kind == "group"}
        for row in rows:
            if row.is_member:
                self._tallies[row.job][row.state] += 1
        self.widest_name = max(
            (cell_len(row.bare_name) + MEMBER_INDENT * row.is_member for row in rows), default=0
        )
        self.selected &= self._index.keys()
        self._matches = self._matching(range(len(rows)))
        self._arrange()
        if self.line_of(self.cursor) is None:
            self.move_to(line)

    def update(self, rows: Iterable[Row]) -> None:
        """Takes rows that have changed where they stand."""
        for row in rows:
            index = self._index[row.name]
            before, self._rows[index] = self._rows[index], row
            if row.kind == "task":
                for tally in (self.counts, self._tallies[row.job]) if row.is_member else (self.counts,):
                    tally[before.state] -= 1
                    tally[row.state] += 1

    def __len__(self) -> int:
        return len(self._shown)

    @property
    def total(self) -> int:
        return len(self._rows)

    @property
    def matches(self) -> int:
        return len(self._matches)

    def row(self, name: str | None) -> Row | None:
        return self._rows[self._index[name]] if name in self._index else None

    def at(self, line: int) -> Row | None:
        return self._rows[self._shown[line]] if 0 <= line < len(self._shown) else None

    def line_of(self, name: str | None) -> int | None:
        if name not in self._index:
            return None
        line = bisect_left(self._shown, self._index[name])
        return line if self._shown[line : line + 1] == [self._index[name]] else None

    def tally(self, group: str) -> Counter[State]:
        """Of its members."""
        return self._tallies[group]

    def first_member(self, group: str, states: Iterable[State]) -> Row | None:
        """In the first of these states that any member has."""
        state = next((state for state in states if self._tallies[group][state]), None)
        members = (self._rows[index] for index in self._members(group))
        return next(row for row in members if row.state is state) if state else None

    @property
    def current(self) -> Row | None:
        return self.row(self.cursor)

    @property
    def cursor_line(self) -> int:
        return self.line_of(self.cursor) or 0

    def move_to(self, line: int) -> None:
        row = self.at(max(0, min(line, len(self) - 1)))
        self.cursor = row.name if row else None

    def reveal(self, name: str) -> None:
        """Puts the cursor on a row, whatever filter or fold hides it."""
        if row := self.row(name):
            if self.line_of(name) is None:
                self.filter("")
                self.fold(row.job, False)
            self.cursor = name

    def next_problem(self) -> Row | None:
        troubled = [row for row in self._rows if trouble_of(row)]
        explained = {row.job for row in troubled if row.is_member}
        here = self._index.get(self.cursor or "", -1)
        stops = [row for row in troubled if row.name not in explained or has_lapsed(row)]
        row = min(stops, key=lambda r: (trouble_of(r), (self._index[r.name] - here - 1) % self.total), default=None)
        if row:
            self.reveal(row.name)
        return row

    def targets(self) -> list[Row]:
        """What an action is aimed at: the selection, else the row at the cursor."""
        if self.selected:
            return [self._rows[index] for index in sorted(map(self._index.__getitem__, self.selected))]
        return [self.current] if self.current else []

    def is_folded(self, group: str) -> bool:
        return group in self._folds

    def fold(self, group: str, folded: bool) -> None:
        line = self.line_of(group)
        if line is None or group not in self._tallies or folded == self.is_folded(group):
            return
        self._folds.symmetric_difference_update({group})
        members = self._members(group)
        inside = self._matches[
            bisect_left(self._matches, members.start) : bisect_left(self._matches, members.stop)
        ]
        self._shown[line + 1 : bisect_left(self._shown, members.stop)] = () if folded else inside
        self._surface_cursor()

    def fold_all(self) -> None:
        """Or unfolds them all, if none is open."""
        if self._folds >= self._tallies.keys():
            self._folds.clear()
        else:
            self._folds.update(self._tallies)
        self._arrange()
        self._surface_cursor()

    def filter(self, query: str) -> None:
        """Shows the rows whose full name has every word, with the cursor on the best of them."""
        narrower = query.startswith(self.query)
        self.query = query
        self._folded_matches.clear()
        self._matches = self._matching(self._matches if narrower else range(self.total))
        if query.strip():
            self.cursor = self._best_match()
        elif (row := self.current) and row.is_member:
            self._folds.discard(row.job)
        self._arrange()
        if self.cursor is None:
            self.move_to(0)

    @property
    def _folds(self) -> set[str]:
        return self._folded_matches if self.query else self._folded

    def _members(self, group: str) -> range:
        first = self._index[group] + 1
        return range(first, first + self._tallies[group].total())

    def _matching(self, candidates: Sequence[int]) -> Sequence[int]:
        keys = self._keys
        for word in self.query.casefold().split():
            candidates = [index for index in candidates if word in keys[index]]
        return candidates

    def _best_match(self) -> str | None:
        """The whole name, else the start of its own name, else any part of that, else of its group's."""
        word, keys = self.query.casefold().split()[-1], self._keys
        best, best_rank = None, 5
        for index in self._matches:
            own = keys[index].rpartition("/")[2]
            rank = (
                0 if word == keys[index] else 1 if word == own else 4 - own.startswith(word) - (word in own)
            )
            if rank < best_rank:
                best, best_rank = index, rank
        if self.query.strip() in self._index:  # names may differ only in case
            return self.query.strip()
        return None if best is None else self._rows[best].name

    def _arrange(self) -> None:
        heads, shown = self._heads, self._matches
        if len(shown) < self.total:
            shown = sorted({*shown, *map(heads.__getitem__, shown)})
        if folded := {self._index[name] for name in self._folds if name in self._tallies}:
            shown = [index for index in shown if index in folded or heads[index] not in folded]
        self._shown = list(shown)

    def _surface_cursor(self) -> None:
        if (row := self.current) and self.line_of(row.name) is None:
            self.cursor = row.job
