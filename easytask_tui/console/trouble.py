"""Which rows need a person, and which of them first."""

from enum import IntEnum

from easytask_tui.definitions.states import State
from easytask_tui.engine.changes import Row

CAUSES = (State.FAILED, State.REJECTED, State.TERMINATED)
_LAPSES = ("late: ", "missed ")


class Trouble(IntEnum):
    CAUSE = 1  # it ended badly, is late, or missed its trigger
    EFFECT = 2  # it is blocked by one that did


def has_lapsed(row: Row) -> bool:
    return any(mark.startswith(_LAPSES) for mark in row.marks) or row.reason.startswith(_LAPSES)


def trouble_of(row: Row) -> Trouble | None:
    if (row.state in CAUSES and not row.ignored) or has_lapsed(row):
        return Trouble.CAUSE
    return Trouble.EFFECT if row.state is State.BLOCKED else None
