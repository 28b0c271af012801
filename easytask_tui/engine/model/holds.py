"""Holds for maintenance. Held work is decided as usual, and then waits as it would for a slot."""

from typing import NamedTuple

from easytask_tui.schedule.days import Instant

ALL = "everything"
HERE = "localhost"


class Hold(NamedTuple):
    scope: str  # ALL, "host NAME" or "target NAME"
    reason: str
    until: Instant | None = None
    since: Instant = 0  # with one, it is a window, and stands beside the other holds of its scope


def on_host(host: str) -> str:
    return f"host {host.casefold()}"


def on_target(full_name: str) -> str:
    return f"target {full_name}"


def host_of(scope: str) -> str | None:
    kind, _, host = scope.partition(" ")
    return host if kind == "host" else None


def target_of(scope: str) -> str | None:
    kind, _, full_name = scope.partition(" ")
    return full_name if kind == "target" else None
