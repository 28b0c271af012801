"""What is worked out while a run is open: its dependencies, and which members need another look."""

import heapq
from collections.abc import Iterator

from easytask_tui.engine.model.conditions import Condition


class Progress:
    """Members go by their names. None of it is stored: a condition is built when it is first asked for."""

    __slots__ = (
        "_due",
        "_is_due",
        "after_setup",
        "awaiting_turn",
        "chains",
        "conditions",
        "file_is_there",
        "gate",
        "relinked",
        "scan_key",
        "sensed",
    )

    def __init__(self) -> None:
        self.gate: Condition | None = None  # its dependency on other jobs, while it waits for that
        self.conditions: dict[str, Condition] = {}
        self.after_setup: dict[str, dict[str, None]] = {}  # who waits for a setup that a rerun repeats
        self.sensed: dict[str, Condition] = {}  # what running sensors wait for in other groups
        self.chains: dict[str, set[str]] = {}  # see `chains.along_the_chain`
        self.relinked: dict[str, None] = {}  # the jobs that have changed since its dependency was judged
        self.awaiting_turn: list[str] = []
        self.scan_key: str | None = None  # of the scan for its file that is under way
        self.file_is_there = False  # as a scan in its turn has found
        self._due: list[tuple[int, str]] = []
        self._is_due: set[str] = set()

    def keep(self, name: str, condition: Condition) -> None:
        self.conditions[name] = condition
        for setup in condition.unnamed:
            self.after_setup.setdefault(setup, {})[name] = None

    def look_again(self, task_run_id: int, name: str) -> None:
        if name not in self._is_due:
            self._is_due.add(name)
            heapq.heappush(self._due, (task_run_id, name))

    def due(self) -> Iterator[str]:
        """By id, which is upstream first, so that each member sees the final state of its upstreams."""
        while self._due:
            _, name = heapq.heappop(self._due)
            self._is_due.remove(name)
            yield name
