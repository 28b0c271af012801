"""The changes that a task run and a run may make, and the record of one change."""

from typing import NamedTuple

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.causes import Cause
from easytask_tui.engine.model.runs import Stage
from easytask_tui.engine.model.waits import Wait
from easytask_tui.schedule.days import Instant

# From each state, by its letter, the states that a task run may go to. A command starts only through TRIGGER,
# and that only from ACTIVE, UNFREEZE or RESTARTING: never from a result, a freeze, a disabling or a live attempt.
_MOVES = {
    #    waiting   live     finished
    "I": "A O P",
    "A": "A O P G U Z       S F T E K B",
    "U": "A O P G U Z       S F T E K B",
    "G": "A O P G U Z       S F T E K B",
    "O": "A O P G U         S F T E K B",
    "P": "A O P G U         S F T E K B",
    "Z": "A O P G   Z D R   S F T E K",
    "D": "A O P G     D R   S F T E K",
    "R": "A O P G       R   S F T E K B",
    "S": "A O P             S F T E K B",
    "F": "A O P             S F T E K",
    "T": "A O P             S F T E K",
    "E": "A O P G           S F T E K B",
    "K": "A O P G           S F T E K B",
    "B": "A O P G           S F T E K B",
}
MOVES = {State(old): frozenset(map(State, new.split())) for old, new in _MOVES.items()}

# A run gets its turn only from the queue, and gets there only past its needs or by a rerun.
STAGES = {
    Stage.NEEDS: {Stage.NEEDS, Stage.QUEUED, Stage.UNMET, Stage.DROPPED, Stage.ENDED},
    Stage.QUEUED: {Stage.NEEDS, Stage.QUEUED, Stage.READY, Stage.ENDED},
    Stage.READY: {Stage.NEEDS, Stage.RUNNING, Stage.ENDED},
    Stage.RUNNING: {Stage.NEEDS, Stage.ENDED},
    Stage.ENDED: {Stage.QUEUED, Stage.ENDED},
    Stage.UNMET: {Stage.NEEDS, Stage.DROPPED, Stage.ENDED},
    Stage.DROPPED: {Stage.NEEDS, Stage.DROPPED, Stage.ENDED},
}


class Move(NamedTuple):
    """A line for the journal, before it is put into words."""

    at: Instant
    name: str
    id: int
    state: State
    cause: Cause | None
    wait: Wait | None
