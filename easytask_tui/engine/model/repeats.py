"""What is kept so that a step with `repeatable: false` starts once for each piece of work."""

from datetime import date

from easytask_tui.engine.model.facts import Fact
from easytask_tui.schedule.days import Instant


class Permit(Fact):
    """An event's `--repeat`. It is used up by the step's next start for that work."""

    name: str
    at: Instant


class ByHand(Fact):
    """A run that a force led to, in which such a step has started."""

    run_date: date
    run_id: int


class StartRecord(Fact):
    """What a job's stored runs cannot tell, or not quickly."""

    by_hand: tuple[ByHand, ...] = ()
    pruned_until: date | None = None
    restored_at: Instant | None = None
