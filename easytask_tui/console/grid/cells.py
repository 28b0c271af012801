"""The columns of the grid, and the cells of one row."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from easytask_tui.console.clock import duration
from easytask_tui.console.drawing import state_counts
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.rows.order import SortOrder
from easytask_tui.console.rows.outline import Outline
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
from easytask_tui.console.table import (
    BADGE_WIDTH,
    LETTER_WIDTH,
    Cell,
    Column,
    Name,
    Room,
    SizedTable,
    TableLayout,
    by_width,
)
from easytask_tui.console.text import one_line, shortened
from easytask_tui.definitions.states import BAD, LIVE, State
from easytask_tui.engine.explain.phrases import counted, span
from easytask_tui.engine.model.rows import REPAIRED, RESULTS_KEPT, Row, Sign
from easytask_tui.schedule.days import Instant

_WIDE = 130
_SMALLEST_NOTE, _GOOD_NOTE = 22, 26
_OVERDUE = 1.5  # times the usual
_GAP = by_width({0: 1, 100: 2, _WIDE: 3})
_BAR = by_width({0: 5, 76: 8, 100: 10, _WIDE: 20})  # of progress, in the note


def _room_for_name_and_note(room: Room) -> int:
    """While a state shows only its letter."""
    others = sum(column.room_taken(room) for column in (_RECENT, _STARTED, _TOOK, _NEXT))
    return room.width - TABLE.start_of(_NAME, room) - LETTER_WIDTH - 2 * _GAP(room) - others


def _name_width(room: Room) -> int:
    most = _room_for_name_and_note(room) - max(_SMALLEST_NOTE, room.width // 4)
    wanted = max(room.widest_name, room.width // 9)
    return max(min(wanted, most, 60), 8)


def _state_width(room: Room) -> int:
    """It has its word if that leaves a good note."""
    note = _room_for_name_and_note(room) - _name_width(room) - (BADGE_WIDTH - LETTER_WIDTH)
    return BADGE_WIDTH if note >= _GOOD_NOTE else LETTER_WIDTH


_SIGNS = Column(width=3, gap=0)  # the selection, the fold, and a difference on disk
_NAME = Column("NAME", _name_width, gap=_GAP)
_STATE = Column(" STATE", _state_width, gap=_GAP, short_title="ST")
_RECENT = Column("RECENT", by_width({0: 0, 76: 6, 100: RESULTS_KEPT}), gap=_GAP)
_STARTED = Column("STARTED", by_width({0: 0, _WIDE: 10}), gap=_GAP)
_TOOK = Column("TOOK", by_width({0: 0, 60: 7}), align="right", gap=_GAP)
_NEXT = Column("NEXT", by_width({0: 0, 76: 6, 100: 10}), gap=_GAP)
TABLE = TableLayout(
    [_SIGNS, _NAME, _STATE, _RECENT, _STARTED, _TOOK, _NEXT, Column("NOTE")], indent=0, spare=0
)
SORTS = {_NAME: SortOrder.NAME, _STATE: SortOrder.STATE, _TOOK: SortOrder.DURATION, _NEXT: SortOrder.NEXT}


def is_on_fold(row: Row, x: int, table: SizedTable) -> bool:
    """Whether a click there is on the row's arrow, or just beside it."""
    can_fold = row.kind == "group" or row.total > 0
    return can_fold and x < table.start_of(_NAME) + INDENT * depth_of(row)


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


def heading(table: SizedTable, order: SortOrder, inside: str | None, look: Look) -> Text:
    """`inside` is the group whose own row has scrolled away."""
    titles = {_NAME: Text(shortened(f"{inside}/", table.width_of(_NAME) - 1))} if inside else {}
    for column, its_order in SORTS.items():
        if its_order is order:
            title = titles.get(column) or table.title_of(column)
            titles[column] = Text(f"{title}↓", f"bold {look.accent}")
    return table.heading(titles)


def cells_of(row: Row, table: SizedTable, live: Live, look: Look) -> Sequence[Cell]:
    clock, took = live.clock, elapsed(row, live.as_of)
    is_brief = table.width_of(_NEXT) < 10
    progress = _progress(row, _BAR(table.room), took, look)
    return (
        _signs(row, live, look),
        _name(row, live.outline, look),
        shown(row),
        Text() if is_heading(row) else _recent(row, table.width_of(_RECENT), look),
        Text(clock.moment(row.started_at) if row.started_at else "", look.muted),
        Text("" if took is None else duration(took), "" if is_running(row) else look.muted),
        Text(clock.coming(row.next_at, brief=is_brief) if row.next_at else "", look.muted),
        _note(row, progress, live, look, is_wide=table.room.width >= _WIDE),
    )


def _signs(row: Row, live: Live, look: Look) -> Text:
    is_a_group = row.kind == "group" and not row.is_member
    return Text.assemble(
        ("●" if row.name in live.outline.selected else " ", look.warning),
        (_arrow(row, live.outline) if is_a_group else " ", look.muted),
        ("*" if row.name in live.unloaded else " ", look.warning),
    )


def _arrow(row: Row, outline: Outline) -> str:
    return "▸" if outline.is_folded(row.name) else "▾"


def _name(row: Row, outline: Outline, look: Look) -> Name:
    margin = " " * INDENT * depth_of(row)
    style = look.strong if row.kind == "group" else ""
    if outline.problems.of(row.name):
        style = f"bold {look.bad}"
    if is_heading(row):
        margin, style = f"{_arrow(row, outline)} ", f"bold {look.accent}"
    elif outline.has_items(row.name):
        margin = f"{margin[:-INDENT]}{_arrow(row, outline)} "
    if row.name in outline.selected:
        style = f"bold {look.warning}"
    return Name(label_of(row), style, before=Text(margin, look.muted))


def _recent(row: Row, width: int, look: Look) -> Text:
    """Only a plain success is a dot, so that colour is never all that tells two results apart."""
    results = row.record.results[-width:] if width else ""
    recent = Text.assemble(("·" * (width - len(results)), look.faint))
    for letter in results:
        ink = look.warning if letter == REPAIRED else look.ink(BY_LETTER[letter])
        recent.append("▪" if letter == "S" else letter, ink)
    return recent


def _note(row: Row, progress: Text, live: Live, look: Look, *, is_wide: bool) -> Text:
    if is_heading(row):
        parts = state_counts(live.outline.tally(row.name), look)
    elif row.kind == "group":
        parts = _about_group(row, progress if is_wide else Text(), live.outline, look)
    elif row.total and row.state in LIVE:
        parts = [_reason(row, look), Text(f"{row.done:,}/{row.total:,} done")]
    else:
        parts = [_reason(row, look), progress]
    parts += [Text(one_line(mark), look.warning) for mark in live.marks_of(row)]
    earlier = [
        Text(in_words(each, earlier=True), look.bad) for each in live.outline.problems.not_shown_by(row)
    ]
    parts = [*parts, *earlier] if row.state in URGENT else [*earlier, *parts]
    return look.joined(parts)


def _reason(row: Row, look: Look) -> Text:
    if row.state in CAUSES and not row.ignored:
        return Text(one_line(row.reason), look.bad)
    if is_unreachable(row):
        return Text(one_line(row.reason), f"bold {look.bad}")
    pressing = row.state in (State.RESTARTING, State.FREEZE, State.BLOCKED)
    return Text(one_line(row.reason), look.ink(row.state) if pressing else look.muted)


def _about_group(row: Row, progress: Text, outline: Outline, look: Look) -> list[Text]:
    """Says enough that the group can stay folded: failures first, then progress."""
    if row.state in LIVE:
        reason = Text(one_line(row.reason), f"bold {look.bad}")
        return [reason, Text(f"{row.done:,}/{row.total:,} done"), progress]
    if not outline.is_folded(row.name):
        return [_reason(row, look)]
    parts = [part for part in (*_hidden(row, outline.tally(row.name), look), _reason(row, look)) if part]
    if (count := outline.problems.of_members[row.name]) and row.state not in BAD:
        parts.insert(0, Text(counted(count, "problem"), look.bad))
    return parts or [Text(counted(row.total, "task"), look.muted)]


def _hidden(row: Row, tally: Counter[Shown], look: Look) -> list[Text]:
    """A member can run, fail or be frozen by itself, with no effect on its group's state."""
    states: list[Shown] = [Success.STALE, State.RUNNING, State.RESTARTING, State.FREEZE, Success.BYPASSED]
    states = states if row.state in BAD else [*CAUSES, *states]
    return [
        Text(f"{tally[state]:,} {state.name}", look.ink(state))
        for state in states
        if tally[state] and state is not shown(row)
    ]


def _progress(row: Row, width: int, took: float | None, look: Look) -> Text:
    usual = row.record.usual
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
