"""Who starts next: first come, first served, within limits.

A task run that cannot start is parked behind the one thing that stops it, and is looked at again only
when that thing frees up. A long queue therefore costs nothing while it waits. If the first in a queue
is still stopped, the rest are not looked at, so a resource must stop alike all that are parked behind it.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.waits import Queued, Resource
from easytask_tui.schedule.days import Instant

Key: TypeAlias = tuple[Resource, str]


class Limit(NamedTuple):
    key: Key
    size: int


class _Line(NamedTuple):
    """The name of a queue. Those who wait for a slot queue by host, so that a full host's can be passed over."""

    key: Key | None
    host: str | None = None


_SLOTS = (Resource.POOL, Resource.GROUP, Resource.HOST)
_ARRIVALS = _Line(None)


class _Place(NamedTuple):
    since: Instant
    task_run_id: int
    ticket: int
    task: TaskRun


class Slots:
    def __init__(self) -> None:
        self._used: Counter[Key] = Counter()
        self._taken: dict[int, list[Key]] = {}
        self._queues: defaultdict[_Line, list[_Place]] = defaultdict(list)
        self._freed: set[_Line] = set()
        self._hosts: set[str | None] = {None}  # of every line so far
        self._places: dict[int, _Place] = {}
        self._tickets = 0

    def join(self, task: TaskRun) -> None:
        """It keeps its place for as long as its wait is one of these."""
        assert isinstance(task.wait, Queued)
        self._tickets += 1
        place = self._places[task.id] = _Place(task.wait.since, task.id, self._tickets, task)
        heapq.heappush(self._queues[_ARRIVALS], place)
        self._freed.add(_ARRIVALS)

    def take(self, task: TaskRun, limits: list[Limit]) -> None:
        self._taken[task.id] = [limit.key for limit in limits]
        self._used.update(self._taken[task.id])

    def give_back(self, task: TaskRun) -> None:
        for key in self._taken.pop(task.id, ()):
            self._used[key] -= 1
            self.look_again(key)

    def in_the_way(self, limits: list[Limit]) -> Limit | None:
        return next((each for each in limits if self._used[each.key] >= each.size), None)

    def is_using(self, task: TaskRun, limit: Limit) -> bool:
        return limit.key in self._taken.get(task.id, ())

    def look_again(self, key: Key | None = None) -> None:
        """For when that limit, or any, has itself changed."""
        lines = (_Line(key, host) for host in self._hosts) if key else self._queues
        self._freed.update(line for line in lines if line in self._queues)

    def sort_again(self) -> None:
        """For when definitions have changed, and with them which limits each task run is under."""
        waiting = [place for queue in self._queues.values() for place in queue]
        heapq.heapify(waiting)
        self._queues, self._freed = defaultdict(list, {_ARRIVALS: waiting}), {_ARRIVALS}

    def next_turn(
        self, limits_of: Callable[[TaskRun], list[Limit]], slots_on: Callable[[str], int]
    ) -> tuple[TaskRun, Limit | None] | None:
        """The task run whose turn has come, with the limit that still stops it, if one does."""
        while queue := self._earliest_queue(slots_on):
            place = heapq.heappop(queue)
            task = place.task
            if self._places.get(task.id) is not place:
                continue
            is_queued = isinstance(task.wait, Queued)
            if is_queued and (limit := self.in_the_way(limits := limits_of(task))):
                hosts = (name for (resource, name), *_ in limits if resource is Resource.HOST)
                line = _Line(limit.key, next(hosts) if limit.key[0] in _SLOTS else None)
                self._hosts.add(line.host)
                heapq.heappush(self._queues[line], place)
                self._freed.discard(line)
                return task, limit
            del self._places[task.id]
            if is_queued:
                return task, None
        return None

    def _earliest_queue(self, slots_on: Callable[[str], int]) -> list[_Place] | None:
        for line in [line for line in self._freed if not self._queues[line]]:
            self._freed.remove(line)
            del self._queues[line]
        worth = (
            self._queues[line]
            for line in self._freed
            if line.host is None or self._used[Resource.HOST, line.host] < slots_on(line.host)
        )
        return min(worth, key=lambda queue: queue[0], default=None)
