"""The two ends of a call: what the called run knows of its step, and the step of that run."""

from typing import TypeAlias

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.causes import Stale
from easytask_tui.engine.model.facts import Fact

Outcome: TypeAlias = tuple[int, int, State]  # a run's id, its version and its state


class Caller(Fact):
    run_id: int
    task_id: int


class Call(Fact):
    run_id: int
    asked: str  # a digest of the step's inputs and values. With another, no result is kept
    ended_as: Outcome | None = None  # of the called run, when the step took its result
    stale: Stale | None = None  # of the called run
