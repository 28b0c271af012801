"""Holds for maintenance. Held work is decided as usual, and then waits as it would for a slot."""

from typing import NamedTuple

from easytask_tui.schedule.days import Instant

ALL = "everything"
HERE = "localhost"


class Hold(NamedTuple):
    scope: str  # ALL, "host NAME" or "target NAME"
    reason: str
    until: Instant | None = None


def on_host(host: str) -> str:
    return f"host {host.casefold()}"


def on_target(full_name: str) -> str:
    return f"target {full_name}"
