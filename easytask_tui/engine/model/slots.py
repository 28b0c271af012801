"""Who starts next: first come, first served, within limits.

A task run that cannot start is parked behind the one thing that stops it, and is looked at again only
when that thing frees up. A long queue therefore costs nothing while it waits. If the first in a queue
is still stopped, the rest are not looked at, so a resource must stop alike all that are parked behind it.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from easytask_tui.engine.model.runs import TaskRun


class Limit(NamedTuple):
    resource: str
    size: int
    reason: str  # for whoever has to wait


EVERYTHING = "*"
_ARRIVALS = ""


class Slots:
    def __init__(self) -> None:
        self._used: Counter[str] = Counter()
        self._taken: dict[int, list[str]] = {}
        self._queues: defaultdict[str, list[tuple[int, int, TaskRun]]] = defaultdict(list)
        self._freed: set[str] = set()
        self._tickets = 0

    def join(self, task: TaskRun) -> None:
        self._tickets += 1
        task.ticket = self._tickets
        self._park(task, _ARRIVALS)
        self._freed.add(_ARRIVALS)

    def take(self, task: TaskRun, limits: list[Limit]) -> None:
        self._taken[task.id] = [limit.resource for limit in limits]
        self._used.update(self._taken[task.id])

    def give_back(self, task: TaskRun) -> None:
        for resource in self._taken.pop(task.id, ()):
            self._used[resource] -= 1
            if resource in self._queues:
                self._freed.add(resource)

    def in_the_way(self, limits: list[Limit]) -> Limit | None:
        return next((each for each in limits if self._used[each.resource] >= each.size), None)

    def is_using(self, task: TaskRun, limit: Limit) -> bool:
        return limit.resource in self._taken.get(task.id, ())

    def look_again(self, resource: str | None = None) -> None:
        """For when that limit, or any, has itself changed."""
        self._freed.update([resource] if resource else self._queues)

    def sort_again(self) -> None:
        """For when definitions have changed, and with them which limits each task run is under."""
        waiting = [entry for queue in self._queues.values() for entry in queue]
        heapq.heapify(waiting)
        self._queues, self._freed = defaultdict(list, {_ARRIVALS: waiting}), {_ARRIVALS}

    def next_turn(
        self, limits_of: Callable[[TaskRun], list[Limit]], most: int
    ) -> tuple[TaskRun, Limit | None] | None:
        """The task run whose turn has come, with the limit that still stops it, if one does."""
        while (queue := self._earliest_queue(full=self._used[EVERYTHING] >= most)) is not None:
            ticket, _, task = heapq.heappop(self._queues[queue])
            if task.ticket != ticket:
                continue
            limit = self.in_the_way(limits_of(task))
            if limit:
                self._park(task, limit.resource)
                self._freed.discard(limit.resource)
            else:
                task.ticket = None
            return task, limit
        return None

    def _park(self, task: TaskRun, resource: str) -> None:
        assert task.ticket is not None
        heapq.heappush(self._queues[resource], (task.ticket, task.id, task))

    def _earliest_queue(self, *, full: bool) -> str | None:
        for resource in [resource for resource in self._freed if not self._queues[resource]]:
            self._freed.remove(resource)
            del self._queues[resource]
        # With every slot taken, only what may not need one is worth a look.
        worth = (resource for resource in self._freed if not (full and resource.startswith(EVERYTHING)))
        return min(worth, key=lambda resource: self._queues[resource][0][0], default=None)
