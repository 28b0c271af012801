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


def target_of(scope: str) -> tuple[str, str]:
    """Its job and member. Either is empty if the hold names none."""
    kind, _, name = scope.partition(" ")
    job, _, member = name.partition("/") if kind == "target" else ("", "", "")
    return job, member


def resource_of(scope: str) -> str:
    """What held work queues for."""
    return f"hold on {scope}"
