"""The runs that one backfill or rerun has asked for."""

from dataclasses import replace

from easytask_tui.engine.model.facts import Fact
from easytask_tui.schedule.days import Instant

MOST_PARALLEL = 1000


class Batch(Fact):
    at: Instant  # of the event, which tells it from others
    total: int  # runs of one job
    is_a_rerun: bool
    parallel: int | None = None  # how many turns of its own it has, in each job
    downstream: bool = False
    ignores_upstream: bool = False
    left_out: tuple[str, ...] = ()  # the followers that a backfill does not open
    follows: bool = False  # this run is further down, where the total is not known ahead

    def for_what_follows(self) -> "Batch | None":
        return replace(self, ignores_upstream=False, follows=True) if self.downstream else None
