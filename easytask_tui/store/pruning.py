"""Deleting what is older than the `keep` setting, a few rows to a transaction.

Ids rise with time, so each table is walked from its start to its first young row, and needs no index on
time. A row dated in the future, by a clock that was wrong, is passed over and holds up nothing. The last
row of each table stays, so that no id is given twice.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from typing import Any, TypeAlias

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, func, select

from easytask_tui.engine.model.runs import OPEN
from easytask_tui.schedule.days import Instant
from easytask_tui.store.tables import (
    ATTEMPT,
    DEFINITION,
    DELIVERY,
    EVENT,
    JOB,
    JOURNAL,
    LINK,
    OCCURRENCE,
    PROBLEM,
    RUN,
    TASK_RUN,
)
from easytask_tui.store.writer import Writer

ROWS_IN_A_STEP = 1000  # about 10 ms. With much fewer, a busy scheduler adds rows faster than they go
_KEYS_LAST = 86_400  # an event's key is what makes a repeat of it harmless

# Given the job, date and id of each old run, and the horizon, it returns the ids of those that may go.
LetGo: TypeAlias = Callable[[Iterable[tuple[str, date, int]], Instant], list[int]]


def _last_id(table: Table) -> ColumnElement[int]:
    return select(func.max(table.alias().c.id)).correlate(None).scalar_subquery()


class Pruning:
    """One pass. It can be dropped after any step, and the next one finishes the work."""

    def __init__(
        self, writer: Writer, horizon: Instant, now: Instant, let_go: LetGo, events_stay: float = 0
    ) -> None:
        """Events are kept `events_stay` seconds longer than the rest."""
        self._events_horizon = horizon - events_stay
        self._writer, self._horizon, self._now, self._let_go = writer, horizon, now, let_go
        self._first_young: dict[Table, Instant] = {}
        self.runs_deleted = 0

    @property
    def history_starts(self) -> Instant | None:
        """The time of the oldest entry that was too young to delete."""
        return self._first_young.get(JOURNAL)

    def steps(self) -> Iterator[None]:
        # A run goes before its members, so no one ever finds half of one.
        yield from self._runs()
        yield from self._task_runs()
        yield from self._journal()
        yield from self._walk(EVENT, EVENT.c.at, EVENT.c.at < self._now - _KEYS_LAST)
        yield from self._walk(DELIVERY, DELIVERY.c.at, DELIVERY.c.due_at.is_(None))
        yield from self._problems()
        yield from self._definitions()

    def _runs(self) -> Iterator[None]:
        def drop(connection: Connection, ids: list[int]) -> None:
            found = connection.execute(select(*RUN.c["job", "run_date", "id"]).where(RUN.c.id.in_(ids)))
            unused = self._let_go(found.all(), self._horizon)
            connection.execute(delete(LINK).where(LINK.c.run_id.in_(unused)))
            self.runs_deleted += connection.execute(delete(RUN).where(RUN.c.id.in_(unused))).rowcount

        has_last_id = exists().where(TASK_RUN.c.id == _last_id(TASK_RUN), TASK_RUN.c.run_id == RUN.c.id)
        over = RUN.c.stage.not_in(OPEN) & (RUN.c.finished_at < self._horizon)
        return self._walk(RUN, RUN.c.opened_at, over & ~has_last_id, drop)

    def _task_runs(self) -> Iterator[None]:
        def drop(connection: Connection, ids: list[int]) -> None:
            connection.execute(delete(ATTEMPT).where(ATTEMPT.c.task_run_id.in_(ids)))
            connection.execute(delete(TASK_RUN).where(TASK_RUN.c.id.in_(ids)))

        opened = select(RUN.c.opened_at).where(RUN.c.id == TASK_RUN.c.run_id).scalar_subquery()
        return self._walk(TASK_RUN, func.coalesce(opened, 0), opened.is_(None), drop)

    def _problems(self) -> Iterator[None]:
        def drop(connection: Connection, ids: list[int]) -> None:
            connection.execute(delete(OCCURRENCE).where(OCCURRENCE.c.problem_id.in_(ids)))
            connection.execute(delete(PROBLEM).where(PROBLEM.c.id.in_(ids)))

        is_over = (PROBLEM.c.ended_at < min(self._horizon, self._now - _KEYS_LAST)) & ~PROBLEM.c.goes_on
        return self._walk(PROBLEM, PROBLEM.c.since, is_over, drop)

    def _journal(self) -> Iterator[None]:
        """What each row showed at the horizon stays, for replay, and so does the story of a kept run."""
        later = JOURNAL.alias()
        next_shown = select(later.c.at).where(
            later.c.name == JOURNAL.c.name, later.c.id > JOURNAL.c.id, later.c.shown
        )
        outdated = ~JOURNAL.c.shown | (
            next_shown.order_by(later.c.id).limit(1).scalar_subquery() < self._horizon
        )
        # Items come and go under ever new names, so the last entry of a row that has gone must go too.
        is_alone = ~exists().where(later.c.name == JOURNAL.c.name, later.c.id < JOURNAL.c.id)
        outdated |= JOURNAL.c.state.is_(None) & is_alone
        of_a_run, of_a_task_run = (exists().where(each.c.id == JOURNAL.c.run_id) for each in (RUN, TASK_RUN))
        return self._walk(JOURNAL, JOURNAL.c.at, ~of_a_run & ~of_a_task_run & outdated)

    def _walk(
        self,
        table: Table,
        at: ColumnElement[Any],
        may_go: ColumnElement[bool],
        drop: Callable[[Connection, list[int]], None] | None = None,
    ) -> Iterator[None]:
        horizon = self._events_horizon if table is EVENT else self._horizon
        goes = (at < horizon) & (table.c.id < _last_id(table)) & may_go
        window = select(table.c.id, at.label("at"), goes.label("goes")).order_by(table.c.id)
        position = 0
        while table not in self._first_young:
            with self._writer.transaction() as connection:
                rows = connection.execute(window.where(table.c.id > position).limit(ROWS_IN_A_STEP)).all()
                if ids := [row.id for row in rows if row.goes]:
                    if drop:
                        drop(connection, ids)
                    else:
                        connection.execute(delete(table).where(table.c.id.in_(ids)))
            if not rows:
                return
            if young := next((row.at for row in rows if horizon <= row.at <= self._now), None):
                self._first_young[table] = young
            position = rows[-1].id
            yield

    def _definitions(self) -> Iterator[None]:
        version, position = DEFINITION.c.version, ""
        unused = (
            ~exists().where(JOB.c.name == DEFINITION.c.job, JOB.c.version == version),
            ~exists().where(RUN.c.version == version),
            DEFINITION.c.loaded_at < self._horizon,
        )
        while True:
            with self._writer.transaction() as connection:
                window = select(version).where(version > position).order_by(version).limit(ROWS_IN_A_STEP)
                if not (versions := connection.scalars(window).all()):
                    return
                connection.execute(delete(DEFINITION).where(version.in_(versions), *unused))
            position = versions[-1]
            yield
