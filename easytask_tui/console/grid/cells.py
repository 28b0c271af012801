"""How one row is drawn, and which columns a width has room for."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from rich.text import Text

from easytask_tui.console.clock import duration
from easytask_tui.console.drawing import state_counts
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.rows.order import SortOrder
from easytask_tui.console.rows.problems import in_words
from easytask_tui.console.rows.tree import INDENT, depth_of, is_heading, label_of
from easytask_tui.console.shown import (
    BY_LETTER,
    CAUSES,
    IN_PROGRESS,
    URGENT,
    Shown,
    Success,
    shown,
)
from easytask_tui.console.text import fitted, one_line, shortened
from easytask_tui.definitions.states import BAD, LIVE, State
from easytask_tui.engine.explain.phrases import counted, span
from easytask_tui.engine.model.rows import REPAIRED, RESULTS_KEPT, Row, Sign
from easytask_tui.schedule.days import Instant

_GUTTER = 4  # the cursor, the selection, the fold, and a difference on disk
_BADGE, _LETTER = 14, 3  # a state with its word, and without
_SMALLEST_NOTE, _GOOD_NOTE = 22, 26
_OVERDUE = 1.5  # times the usual
_SORTS = (SortOrder.NAME, SortOrder.STATE, None, None, SortOrder.DURATION, SortOrder.NEXT)  # by column


@dataclass(frozen=True)
class GridColumns:
    """Widths. A column of 0 is left out, and the note has what is left."""

    name: int
    state: int
    recent: int
    started: int
    took: int
    next: int
    gap: int
    bar: int

    @property
    def widths(self) -> tuple[int, ...]:
        return self.name, self.state, self.recent, self.started, self.took, self.next

    def order_at(self, x: int) -> SortOrder | None:
        """What a click on the heading there sorts by."""
        x -= _GUTTER
        for width, order in zip(self.widths, _SORTS, strict=True):
            if 0 <= x < width:
                return order
            x -= width and width + self.gap
        return None


@lru_cache(maxsize=8)
def columns_for(width: int, widest_name: int) -> GridColumns:
    if width >= 130:
        recent, started, took, coming, gap, bar = RESULTS_KEPT, 10, 7, 10, 3, 20
    elif width >= 100:
        recent, started, took, coming, gap, bar = RESULTS_KEPT, 0, 7, 10, 2, 10
    elif width >= 76:
        recent, started, took, coming, gap, bar = 6, 0, 7, 6, 1, 8
    else:
        recent, started, took, coming, gap, bar = 0, 0, 7 * (width >= 60), 0, 1, 5
    taken = _GUTTER + gap + sum(each + gap for each in (_LETTER, recent, started, took, coming) if each)
    room = width - taken - max(_SMALLEST_NOTE, width // 4)
    name = max(min(max(widest_name, width // 9), room, 60), 8)
    has_room_for_word = width - taken - name - (_BADGE - _LETTER) >= _GOOD_NOTE
    return GridColumns(
        name, _BADGE if has_room_for_word else _LETTER, recent, started, took, coming, gap, bar
    )


def is_on_fold(row: Row, x: int) -> bool:
    """Whether a click there is on the row's arrow, or just beside it."""
    return (row.kind == "group" or row.total > 0) and x < _GUTTER + INDENT * depth_of(row)


def is_unreachable(row: Row) -> bool:
    return row.kind == "task" and Sign.UNREACHABLE in row.signs


def is_running(row: Row) -> bool:
    return row.started_at is not None and row.state in IN_PROGRESS


def elapsed(row: Row, now: Instant) -> float | None:
    if row.started_at is None:
        return None
    if is_running(row):
        return max(int(now - row.started_at - row.waited), 0)
    return row.finished_at - row.started_at - row.waited if row.finished_at else None


class Painter:
    def __init__(self, live: Live, look: Look) -> None:
        self._live, self._look, self._outline = live, look, live.outline

    def heading(self, columns: GridColumns, inside: str | None) -> Text:
        """`inside` is the group whose own row has scrolled away."""
        names = (
            shortened(f"{inside}/", columns.name - 1) if inside else "NAME",
            " STATE" if columns.state == _BADGE else "ST",
            "RECENT",
            "STARTED",
        )
        titles = [Text(name) for name in (*names, "   TOOK", "NEXT", "NOTE")]
        if (order := self._outline.order) in _SORTS:
            title = titles[_SORTS.index(order)]
            title.plain = f"{title.plain}↓".removeprefix(" " * (order is SortOrder.DURATION))
            title.stylize(f"bold {self._look.accent}")
        line = Text.assemble(" " * _GUTTER, _joined(columns, *titles))
        line.stylize_before(self._look.muted)
        return line

    def line(self, row: Row, columns: GridColumns, width: int) -> Text:
        look, clock = self._look, self._live.clock
        at_cursor = row.name == self._outline.focus
        took = elapsed(row, self._live.as_of)
        cells = _joined(
            columns,
            self._name(row, columns.name, at_cursor),
            look.badge(shown(row))[: columns.state],
            Text() if is_heading(row) else self._recent(row, columns.recent),
            Text(clock.moment(row.started_at) if row.started_at and columns.started else "", look.muted),
            Text("" if took is None else f"{duration(took):>7}", "" if is_running(row) else look.muted),
            Text(clock.coming(row.next_at, brief=columns.next < 10) if row.next_at else "", look.muted),
            self._note(row, columns.bar, took),
        )
        line = fitted(Text.assemble(self._gutter(row, at_cursor), cells), width)
        if at_cursor:
            line.stylize_before(look.cursor_line)
        if self._live.is_outdated:
            line.stylize("dim")
        return line

    def _gutter(self, row: Row, at_cursor: bool) -> Text:
        fold = " " if row.kind == "task" or row.is_member else self._fold(row)
        return Text.assemble(
            ("▌" if at_cursor else " ", self._look.accent),
            ("●" if row.name in self._outline.selected else " ", self._look.warning),
            (fold, self._look.muted),
            ("*", self._look.warning) if row.name in self._live.unloaded else (" ", self._look.muted),
        )

    def _fold(self, row: Row) -> str:
        return "▸" if self._outline.is_folded(row.name) else "▾"

    def _name(self, row: Row, width: int, at_cursor: bool) -> Text:
        look, margin = self._look, " " * INDENT * depth_of(row)
        style = look.strong if row.kind == "group" else ""
        if self._outline.problems.of(row.name):
            style = f"bold {look.bad}"
        if is_heading(row):
            margin, style = f"{self._fold(row)} ", f"bold {look.accent}"
        elif self._outline.has_items(row.name):
            margin = f"{margin[:-INDENT]}{self._fold(row)} "
        if row.name in self._outline.selected:
            style = f"bold {look.warning}"
        name = shortened(label_of(row), width - len(margin))
        return Text.assemble((margin, look.muted), (name, look.cursor_name if at_cursor else style))

    def _recent(self, row: Row, width: int) -> Text:
        """Only a plain success is a dot, so that colour is never all that tells two results apart."""
        results = row.record.results[-width:] if width else ""
        recent = Text.assemble(("·" * (width - len(results)), self._look.faint))
        for letter in results:
            ink = self._look.warning if letter == REPAIRED else self._look.ink(BY_LETTER[letter])
            recent.append("▪" if letter == "S" else letter, ink)
        return recent

    def _note(self, row: Row, bar: int, took: float | None) -> Text:
        look = self._look
        if is_heading(row):
            parts = state_counts(self._outline.tally(row.name), look)
        elif row.kind == "group":
            parts = self._about_group(row, bar, took)
        elif row.total and row.state in LIVE:
            parts = [self._reason(row), Text(f"{row.done:,}/{row.total:,} done")]
        else:
            parts = [self._reason(row), self._progress(row, bar, took)]
        parts += [Text(one_line(mark), look.warning) for mark in self._live.marks_of(row)]
        earlier = [
            Text(in_words(each, earlier=True), look.bad) for each in self._outline.problems.not_shown_by(row)
        ]
        parts = [*parts, *earlier] if row.state in URGENT else [*earlier, *parts]
        return look.joined(parts)

    def _reason(self, row: Row) -> Text:
        look = self._look
        if row.state in CAUSES and not row.ignored:
            return Text(one_line(row.reason), look.bad)
        if is_unreachable(row):
            return Text(one_line(row.reason), f"bold {look.bad}")
        pressing = row.state in (State.RESTARTING, State.FREEZE, State.BLOCKED)
        return Text(one_line(row.reason), look.ink(row.state) if pressing else look.muted)

    def _about_group(self, row: Row, bar: int, took: float | None) -> list[Text]:
        """Says enough that the group can stay folded: failures first, then progress."""
        look, tally = self._look, self._outline.tally(row.name)
        if row.state in LIVE:
            reason = Text(one_line(row.reason), f"bold {look.bad}")
            progress = self._progress(row, bar, took) if bar > 10 else Text()
            return [reason, Text(f"{row.done:,}/{row.total:,} done"), progress]
        if not self._outline.is_folded(row.name):
            return [self._reason(row)]
        parts = [part for part in (*self._hidden(row, tally), self._reason(row)) if part]
        if (count := self._outline.problems.of_members[row.name]) and row.state not in BAD:
            parts.insert(0, Text(counted(count, "problem"), look.bad))
        return parts or [Text(counted(row.total, "task"), look.muted)]

    def _hidden(self, row: Row, tally: Counter[Shown]) -> list[Text]:
        """A member can run, fail or be frozen by itself, with no effect on its group's state."""
        states: list[Shown] = [Success.STALE, State.RUNNING, State.RESTARTING, State.FREEZE, Success.BYPASSED]
        states = states if row.state in BAD else [*CAUSES, *states]
        return [
            Text(f"{tally[state]:,} {state.name}", self._look.ink(state))
            for state in states
            if tally[state] and state is not shown(row)
        ]

    def _progress(self, row: Row, width: int, took: float | None) -> Text:
        look, usual = self._look, row.record.usual
        if row.state is not State.RUNNING or took is None or not usual or is_unreachable(row):
            return Text()
        overdue = took > max(usual * _OVERDUE, usual + 5)
        halves = min(int(2 * width * took / usual), 2 * width)
        filled = "━" * (halves // 2) + "╸" * (halves % 2)
        return Text.assemble(
            (filled, look.warning if overdue else look.ink(State.RUNNING)),
            ("─" * (width - len(filled)), look.faint),
            (
                f" {'over' if overdue else 'of'} ~{span(max(usual, 1))}",
                look.warning if overdue else look.muted,
            ),
        )


def _joined(columns: GridColumns, *cells: Text) -> Text:
    sized = [fitted(cell, width) for cell, width in zip(cells, columns.widths, strict=False) if width]
    return Text(" " * columns.gap).join([*sized, cells[-1]])
