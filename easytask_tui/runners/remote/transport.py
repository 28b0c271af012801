"""What carries messages between the scheduler and its agents."""

from __future__ import annotations

from typing import NamedTuple, Protocol


class Offer(NamedTuple):
    workspace: str
    key: str


class Transport(Protocol):
    """One connection, which reconnects by itself and never blocks its caller."""

    @property
    def is_connected(self) -> bool: ...

    @property
    def error(self) -> str | None:
        """Why it is not connected. None until the first try has failed."""

    def offer(self, queue: str, offer: Offer) -> None:
        """The offer may be lost."""

    def close(self) -> None: ...
