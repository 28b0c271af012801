"""Opening a problem for a transport that stays down. A brief outage opens none."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable

from easytask_tui.engine.model.problems import Key, ProblemKind
from easytask_tui.runners.remote.connections import Connections

_PROBLEM_AFTER = 5.0
_BROKER: Key = ProblemKind.BROKER, "broker"


class Outages:
    """`earlier_hosts` may have a problem from an earlier scheduler, which ends if they are no longer named."""

    def __init__(
        self, set_condition: Callable[[ProblemKind, str, str | None], None], earlier_hosts: Iterable[str]
    ) -> None:
        self._set_condition = set_condition
        self._watched = {_BROKER, *((ProblemKind.UNREACHABLE, name) for name in earlier_hosts)}
        self._down_since: dict[Key, float] = {}

    def review(self, connections: Connections) -> None:
        down: dict[Key, str | None] = {}  # with the cause, once it is known
        for name, ssh in connections.ssh.items():
            if ssh.down:
                opening = "ssh cannot reach" if ssh.has_several else "ssh cannot reach it:"
                down[ProblemKind.UNREACHABLE, name] = ssh.error and f"{opening} {ssh.error}"
        if connections.broker_error or (connections.broker and not connections.broker.is_connected):
            error = connections.broker_error
            down[_BROKER] = error and f"no task reaches a worker, as it cannot be used: {error}"
        for key in self._watched - down.keys():
            self._set_condition(*key, None)
        now = time.monotonic()
        self._watched, self._down_since = set(down), {key: self._down_since.get(key, now) for key in down}
        for key, cause in down.items():
            if cause and now - self._down_since[key] >= _PROBLEM_AFTER:
                self._set_condition(*key, cause)
