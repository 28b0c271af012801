"""How far the runs of a backfill or a rerun have got."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import func, select

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.runs import OPEN
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import RUN, SIGNS_OF_RUN


class NotWell(NamedTuple):
    id: int
    job: str
    run_date: date
    state: str


class BatchProgress(NamedTuple):
    ended: int
    total: int
    not_well: list[NotWell]  # of those that have ended


def batches_of(reader: Reader, run_ids: Sequence[int]) -> list[float]:
    query = select(RUN.c.batch_at).distinct().where(RUN.c.id.in_(run_ids), RUN.c.batch_at.is_not(None))
    return [at for (at,) in reader.fetch(query)]


def progress_of(reader: Reader, batches: Sequence[float], further_runs: Sequence[int]) -> BatchProgress:
    """A run that a later one has replaced does not count."""
    later = RUN.alias("later")
    newest = select(func.max(later.c.id)).where(
        later.c.job == RUN.c.job, later.c.due_at == RUN.c.due_at, later.c.work == RUN.c.work
    )
    theirs = select(newest.scalar_subquery()).where(RUN.c.batch_at.in_(batches) | RUN.c.id.in_(further_runs))
    meant = RUN.c.id.in_(theirs.correlate(None))
    has_ended = RUN.c.stage.not_in(OPEN)
    is_stale, _, _ = SIGNS_OF_RUN
    is_bad = has_ended & ((RUN.c.state != State.SUCCESS) | is_stale)
    with reader.snapshot() as connection:
        ended, total = connection.execute(
            select(func.count().filter(has_ended), func.count()).where(meant)
        ).one()
        bad = connection.execute(select(*RUN.c["id", "job", "run_date", "state"]).where(meant, is_bad))
        not_well = [
            NotWell(run_id, job, day, "stale" if state is State.SUCCESS else state.name)
            for run_id, job, day, state in bad
        ]
    return BatchProgress(ended, total, not_well)
