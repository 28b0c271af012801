"""Enough of a large grid to fill a screen, read in a time that hardly grows with the grid."""

from collections import Counter, defaultdict

from sqlalchemy import func, select

from easytask_tui.console.rows.tree import Totals, Tree
from easytask_tui.console.shown import Shown
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import ROW

SCREENFUL = 300
_TASKS = select(ROW.c.state, func.count()).where(ROW.c.kind == "task", ROW.c.item_place == 0)


def first_rows(reader: Reader) -> Tree | None:
    """With the counts of the whole. None if there are no more rows than these."""
    rows = reader.rows(limit=SCREENFUL)
    if len(rows) < SCREENFUL:
        return None
    members = _TASKS.add_columns(ROW.c.section).where(ROW.c.job == rows[-1].job)
    last_job: dict[str | None, Counter[Shown]] = defaultdict(Counter)
    with reader.snapshot() as connection:
        tasks = Counter(dict(connection.execute(_TASKS.group_by(ROW.c.state)).all()))
        for state, count, section in connection.execute(members.group_by(ROW.c.section, ROW.c.state)):
            last_job[section][state] = count
    return Tree(rows, Totals(tasks, last_job))
