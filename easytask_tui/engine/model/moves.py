"""The changes of state that a task run may make, and the record of one change."""

from typing import NamedTuple

from easytask_tui.definitions.states import FINISHED, LIVE, State
from easytask_tui.engine.model.causes import Cause
from easytask_tui.engine.model.runs import HELD
from easytask_tui.engine.model.waits import Wait
from easytask_tui.schedule.days import Instant

_WAITING = HELD | {State.ACTIVE, State.PASSIVE, State.RESTARTING}

# Every move that a task run may make. The two that matter most are absent: nothing finished becomes
# live without first waiting again, and nothing live goes back to TRIGGER. So a command starts only
# from a waiting state, through one stored decision.
_AFTER_AN_ATTEMPT = FINISHED | {State.RESTARTING, State.FREEZE, State.ACTIVE, State.PASSIVE}
MOVES: dict[State, frozenset[State]] = {
    State.IDLE: _WAITING | FINISHED,
    **dict.fromkeys(_WAITING, _WAITING | FINISHED | {State.TRIGGER}),
    State.TRIGGER: _AFTER_AN_ATTEMPT | LIVE,
    State.STARTED: _AFTER_AN_ATTEMPT | {State.STARTED, State.RUNNING},
    State.RUNNING: _AFTER_AN_ATTEMPT | {State.RUNNING},
    **dict.fromkeys(FINISHED, _WAITING | FINISHED),
}


class Move(NamedTuple):
    """A line for the journal, before it is put into words."""

    at: Instant
    name: str
    id: int
    state: State
    cause: Cause | None
    wait: Wait | None
