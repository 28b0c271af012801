"""How one try to send ended."""

from typing import NamedTuple

# Seconds. With Apprise's default of 4, a slow server would get the same alert again and again.
TIMEOUT = 30


class SendResult(NamedTuple):
    taken: bool
    error: str | None = None  # with `taken`, some of its recipients were refused for good
    reached: tuple[str, ...] = ()  # the mail addresses that took it, if others are to be tried again
    wait: float = 0  # the seconds that the server asked for, before any other request
