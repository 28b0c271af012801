"""What a run knows of another group. Its dependency and its sensors use the same link."""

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
    # For a group with no schedule and no run: what it waits for or is blocked by, further up.
    via: str | None = None
    via_run_id: int | None = None
    pinned: bool = False  # it has been used, so only a run for the same trigger can take its place
    is_input: bool = False  # its success let the whole run start

    @property
    def seen(self) -> Seen:
        return Seen(self.state, undone=self.undone, has_run=self.run_id is not None)

    @property
    def goes_by(self) -> int | None:
        """The id of the linked run. If there is none, that of the run further up that it waits for or is blocked by."""
        return self.run_id or self.via_run_id

    @property
    def is_to_come(self) -> bool:
        return self.run_id is None and self.state is State.IDLE

    @property
    def is_not_due(self) -> bool:
        return self.state is State.SKIPPED and self.undone is None


TO_COME, NOT_DUE = Link(State.IDLE), Link(State.SKIPPED)
