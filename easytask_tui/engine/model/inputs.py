"""What a result was made from. Whether it is stale is found by comparing these with the present."""

from enum import Enum
from typing import NamedTuple

from easytask_tui.definitions.states import State

GOOD = frozenset({State.SUCCESS, State.SKIPPED})


class Need(Enum):
    """Where a need is written."""

    MEMBER = "member"  # a member's `dependency` or `depends_on`
    VALUE = "value"  # a `${V:task.key}` of a member further up
    JOB = "job"  # a job's `dependency` or `after`, which all its members share
    SENSOR = "sensor"  # `wait_for`
    PAST = "past"  # `depends_on_past`


class Input(NamedTuple):
    """One result, as a task run found it."""

    need: Need
    name: str  # the full name of a job or a member
    run_id: int | None  # of the run that has the result; None if there was no run
    version: int
    state: State
    accepted: bool = False  # it was stale, and an operator's mark took it as it was
    due_at: float | None = None  # for one of the many runs of a window: which

    @property
    def job(self) -> str:
        return self.name.partition("/")[0]

    @property
    def member(self) -> str:
        """Empty for a whole job."""
        return self.name.partition("/")[2]

    @property
    def was_missing(self) -> bool:
        """Whether the task run went without it."""
        return self.run_id is None or self.state not in GOOD
