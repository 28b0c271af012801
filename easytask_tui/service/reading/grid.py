"""Following the grid."""

from typing import NamedTuple

from sqlalchemy import func, select

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.rows import Row
from easytask_tui.store.problems import ProblemRecord, approvers, open_problems, problems_revision
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import GridPosition
from easytask_tui.store.tables import ROW

SCREENFUL = 300
_TASKS = select(ROW.c.state, func.count()).where(ROW.c.kind == "task", ROW.c.item_place == 0)


class FirstRows(NamedTuple):
    rows: list[Row]
    tasks: dict[State, int]  # of the whole grid
    last_job: list[tuple[State, int, str | None]]  # the same of all its members, for each section


def first_rows(reader: Reader) -> FirstRows | None:
    """Enough to fill a screen, in a time that hardly grows with the grid. None if there are no more than these."""
    rows = reader.rows(limit=SCREENFUL)
    if len(rows) < SCREENFUL:
        return None
    members = _TASKS.add_columns(ROW.c.section).where(ROW.c.job == rows[-1].job)
    tasks = dict(reader.fetch(_TASKS.group_by(ROW.c.state)))
    return FirstRows(
        rows, tasks, list(map(tuple, reader.fetch(members.group_by(ROW.c.section, ROW.c.state))))
    )


class GridNews(NamedTuple):
    position: GridPosition
    rows: list[Row] | None  # those that changed. None if rows came, went or moved: then read them all
    problems_revision: int
    problems: list[ProblemRecord] | None  # the open ones, if they may have changed
    approvers: dict[str, str | None]  # with the problems


def grid_news(reader: Reader, last: GridPosition, last_problems: int) -> GridNews:
    """Whatever is read afterwards is at least as new, and what changes meanwhile is in the next news."""
    position, rows = reader.grid_since(last)
    revision = problems_revision(reader)
    if revision == last_problems and rows is not None:
        return GridNews(position, rows, revision, None, {})
    return GridNews(position, rows, revision, open_problems(reader), approvers(reader))
