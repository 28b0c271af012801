"""Which rows need a person, and which of them first."""

from enum import IntEnum

from easytask_tui.console.shown import CAUSES
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.rows import Row, Sign

_LATE = frozenset({Sign.LATE, Sign.MISSED})
_LAPSES = _LATE | {Sign.REPLACED, Sign.EARLIER_RUN}


class Trouble(IntEnum):
    CAUSE = 1  # it failed, is late or unreachable, or lost a run
    EFFECT = 2  # it is blocked by one that did
    STALE = 3


def is_late(row: Row) -> bool:
    return not (row.is_member or _LATE.isdisjoint(row.signs))


def is_unreachable(row: Row) -> bool:
    return row.kind == "task" and Sign.UNREACHABLE in row.signs


def has_lapsed(row: Row) -> bool:
    """Whether something is wrong that its state does not show."""
    return not (row.is_member or _LAPSES.isdisjoint(row.signs))


def trouble_of(row: Row) -> Trouble | None:
    if (row.state in CAUSES and not row.ignored) or has_lapsed(row) or is_unreachable(row):
        return Trouble.CAUSE
    if row.state is State.BLOCKED:
        return Trouble.EFFECT
    return Trouble.STALE if row.stale else None
