"""Which work of another job a run needs. Its dependency and its sensors use the same link."""

from datetime import date

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.causes import Undone
from easytask_tui.engine.model.facts import Fact
from easytask_tui.schedule.days import Instant


class Link(Fact):
    """With no run, IDLE is "still to come", and SKIPPED is "not due" unless it is `undone`."""

    state: State
    undone: Undone | None = None
    run_id: int | None = None
    due_at: Instant | None = None
    run_date: date | None = None
    # For a follower with no run: the job further up that it waits for or is blocked by, and that job's run.
    via: str | None = None
    via_run_id: int | None = None
    work: int | None = None  # of the run, or of the one further up
    pinned: int | None = None  # the work that has been used; from then on no other is meant
    awaited: bool = False  # a task run went without it, and it may still come

    @property
    def seen(self) -> Seen:
        return Seen(self.state, undone=self.undone, has_run=self.run_id is not None)

    @property
    def upstream_run_id(self) -> int | None:
        """The id of the linked run. If there is none, that of the run further up that it waits for or is blocked by."""
        return self.run_id or self.via_run_id

    @property
    def needed_work(self) -> int | None:
        """What it has used, even while it waits for a run further up."""
        return self.pinned or self.work

    @property
    def is_to_come(self) -> bool:
        return self.run_id is None and self.state is State.IDLE

    @property
    def is_not_due(self) -> bool:
        return self.state is State.SKIPPED and self.undone is None


TO_COME, NOT_DUE = Link(State.IDLE), Link(State.SKIPPED)
