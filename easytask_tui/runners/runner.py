"""What a scheduler asks of every way to run attempts. `tests/runners/test_contract.py` checks each runner."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple, Protocol

from easytask_tui.config.settings import Settings
from easytask_tui.engine.model.attempts import Launch
from easytask_tui.schedule.days import Instant


class EarlierAttempt(NamedTuple):
    """How far an attempt had come when an earlier scheduler last stored it."""

    decided_at: Instant = 0
    may_have_run: bool = False  # even if it has left no trace, as after a reboot
    worker: str | None = None
    started_at: Instant | None = None
    unreachable: bool = False
    elsewhere: str | None = None  # the place of another scheduler, on whose own machine it runs


class Found(Enum):
    """What a runner finds when it adopts an attempt."""

    RUNNING = auto()
    ENDED = auto()
    UNSTARTED = auto()  # and is started now
    ELSEWHERE = auto()  # only its host knows
    REJECTED = auto()
    LOST = auto()


class Runner(Protocol):
    """Call it only on its event loop's thread.

    It reports `Accepted`, `Began` and `Ended`, in that order, and never from inside one of these calls.
    However often an attempt is launched or adopted, its command runs once at most.
    """

    def configure(self, settings: Settings) -> None: ...

    def open(self) -> None: ...

    def close(self) -> None:
        """Commands go on running, to be adopted once this runner or another is opened."""

    def serves(self, launch: Launch, stored: EarlierAttempt | None = None) -> bool: ...

    def launch(self, launch: Launch) -> None: ...

    def adopt(self, launch: Launch, stored: EarlierAttempt) -> Found: ...

    def stop(self, key: str) -> None:
        """Also stops an earlier scheduler's attempt that was not adopted. Any other key is ignored."""

    def forget(self, key: str) -> None:
        """The attempt is stored as ended, perhaps by an operator. Whatever is left of it is stopped."""


def no_runner_for(host: str | None) -> str:
    return (
        f'"{host}" is not this host. To run it here, add the name to the local_hosts '
        f"setting. To run it there, give `ssh` under [hosts.{host}], or set a broker and start a worker there"
    )
