"""The machines that share one SSH host's name. Most names have one."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence

from easytask_tui.runners.remote.ssh.connection import SshConnection
from easytask_tui.runners.remote.ssh.route import Destination

_FOR_ALL_TO_LOG_IN = 3.0  # or the first to connect would get every task that is waiting


class Machines:
    def __init__(self) -> None:
        self.by_destination: dict[str, SshConnection] = {}
        self._ready_at = 0.0

    def configure(
        self, wanted: Sequence[Destination], connect: Callable[[Destination], SshConnection]
    ) -> None:
        """One that has failed is tried again at once."""
        for name, connection in list(self.by_destination.items()):
            if connection.error or connection.destination not in wanted:
                self.by_destination.pop(name).close()
        known = self.by_destination
        self.by_destination = {each.name: known.get(each.name) or connect(each) for each in wanted}
        self._ready_at = time.monotonic() + _FOR_ALL_TO_LOG_IN

    def close(self) -> None:
        while self.by_destination:
            self.by_destination.popitem()[1].close()

    @property
    def has_several(self) -> bool:
        return len(self.by_destination) > 1

    def able_to_take_tasks(self) -> list[str]:
        is_logging_in = any(not (each.is_connected or each.error) for each in self.by_destination.values())
        if is_logging_in and time.monotonic() < self._ready_at:
            return []
        return [name for name, each in self.by_destination.items() if each.is_connected]

    @property
    def down(self) -> dict[str, str | None]:
        """With the cause, once that is known."""
        return {name: each.error for name, each in self.by_destination.items() if not each.is_connected}

    @property
    def error(self) -> str | None:
        """Of those that are down."""
        causes = (
            f"{name}: {error}" if self.has_several else error for name, error in self.down.items() if error
        )
        return "; ".join(causes) or None

    @property
    def waits_its_turn(self) -> bool:
        return any(each.waits_its_turn for each in self.by_destination.values())
