"""Which rows need a person, and which of them first."""

from enum import IntEnum

from easytask_tui.definitions.states import LIVE, State
from easytask_tui.engine.model.rows import Row

CAUSES = (State.FAILED, State.REJECTED, State.TERMINATED)
_LATE = ("late: ", "missed ")
_LAPSES = (*_LATE, "replaced: ", "earlier run of ")


class Trouble(IntEnum):
    CAUSE = 1  # it ended badly, is late or out of reach, or lost a run
    EFFECT = 2  # it is blocked by one that did


def is_late(row: Row) -> bool:
    return _says(row, _LATE)


def is_unreachable(row: Row) -> bool:
    return row.state in LIVE and row.reason.startswith("unreachable since ")


def has_lapsed(row: Row) -> bool:
    """Whether something is amiss that its state does not show."""
    return _says(row, _LAPSES)


def trouble_of(row: Row) -> Trouble | None:
    if (row.state in CAUSES and not row.ignored) or has_lapsed(row) or is_unreachable(row):
        return Trouble.CAUSE
    return Trouble.EFFECT if row.state is State.BLOCKED else None


def _says(row: Row, openings: tuple[str, ...]) -> bool:
    """A mark that would repeat the reason is left out of the row."""
    if row.is_member:
        return False
    return row.reason.startswith(openings) or any(mark.startswith(openings) for mark in row.marks)
