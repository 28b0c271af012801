"""Who starts next: by priority, then first come, first served, within limits.

A task run that cannot start is parked behind the one thing that stops it, and is looked at again only
when that thing frees up. A long queue therefore costs nothing while it waits. If the first in a queue
is still stopped, the rest are not looked at, so a resource must stop alike all that are parked behind it.

The first in each pool's queue has a claim on all that it needs, of that pool and of others, and nothing that is
behind it takes that. So a large request is not starved by small ones. Those of a higher priority go ahead of
it, but only a few times.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable
from math import inf
from typing import NamedTuple, TypeAlias

from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.waits import ForSlot, Queued, Resource
from easytask_tui.schedule.days import Instant

Key: TypeAlias = tuple[Resource, str]


class Limit(NamedTuple):
    key: Key
    size: int
    amount: int = 1


class _Line(NamedTuple):
    """The name of a queue. Those who wait for a slot queue by host, so that a full host's can be passed over."""

    key: Key | None
    host: str | None = None


LimitsOf: TypeAlias = Callable[[TaskRun], list[Limit]]

_SLOTS = (Resource.POOL, Resource.GROUP, Resource.MEMBER, Resource.HOST)
_ARRIVALS = _Line(None)
MOST_OVERTAKEN = 5


class _Place(NamedTuple):
    rank: float  # lowest first
    since: Instant
    task_run_id: int
    ticket: int
    task: TaskRun


class Slots:
    def __init__(self) -> None:
        self._used: Counter[Key] = Counter()
        self._taken: dict[int, dict[Key, int]] = {}
        self._queues: defaultdict[_Line, list[_Place]] = defaultdict(list)
        self._freed: set[_Line] = set()
        self._hosts: set[str | None] = {None}  # of every line so far
        self._places: dict[int, _Place] = {}
        self._tickets = 0
        self._claims: dict[_Line, _Place] = {}  # the first in each pool's queue
        self._of_pools: set[_Line] = set()
        self._large: defaultdict[Key, list[tuple[Instant, int, int, _Place]]] = defaultdict(
            list
        )  # oldest first

    def join(self, task: TaskRun, priority: int) -> None:
        """It keeps its place for as long as its wait is one of these."""
        assert isinstance(task.wait, Queued)
        self._tickets += 1
        rank = -inf if times_overtaken(task) >= MOST_OVERTAKEN else -priority
        place = self._places[task.id] = _Place(rank, task.wait.since, task.id, self._tickets, task)
        heapq.heappush(self._queues[_ARRIVALS], place)
        self._freed.add(_ARRIVALS)

    def take(self, task: TaskRun, limits: list[Limit]) -> None:
        self._taken[task.id] = {limit.key: limit.amount for limit in limits}
        self._used.update(self._taken[task.id])

    def give_back(self, task: TaskRun) -> None:
        for key, amount in self._taken.pop(task.id, {}).items():
            self._used[key] -= amount
            self.look_again(key)

    def _in_the_way(self, place: _Place, limits_of: LimitsOf) -> Limit | None:
        ahead = (each.task for each in self._claims.values() if each < place)
        claimed = [limit for task in ahead for limit in _of_pools(limits_of(task))]
        for limit in limits_of(place.task):
            kept = sum(each.amount for each in claimed if each.key == limit.key)
            if self._used[limit.key] + kept + limit.amount > limit.size:
                return limit
        return None

    def ahead_of(self, task: TaskRun) -> list[TaskRun]:
        own = self._places.get(task.id)
        return [
            each.task for each in sorted(self._places.values()) if own and each < own and self._is_kept(each)
        ]

    def overtaken_by(self, task: TaskRun, limits_of: LimitsOf) -> list[TaskRun]:
        """The oldest large request of each of its pools, if that is older and larger than this one."""
        assert isinstance(task.wait, Queued)
        pools, found = _of_pools(limits_of(task)) if self._large else [], []
        for oldest in filter(None, (self._oldest_large(limit.key) for limit in pools)):
            if oldest.since < task.wait.since and _total(limits_of(oldest.task)) > _total(pools):
                found.append(oldest.task)
        return list(dict.fromkeys(found))

    def _oldest_large(self, pool: Key) -> _Place | None:
        large = self._large.get(pool)
        while large:
            place = large[0][-1]
            wait = place.task.wait
            if self._is_kept(place) and isinstance(wait, ForSlot) and wait.resource is Resource.POOL:
                return place
            heapq.heappop(large)
        self._large.pop(pool, None)
        return None

    def is_using(self, task: TaskRun, key: Key) -> bool:
        return key in self._taken.get(task.id, ())

    def look_again(self, key: Key | None = None) -> None:
        """For when that limit, or any, has itself changed."""
        lines = (_Line(key, host) for host in self._hosts) if key else self._queues
        self._freed.update(line for line in lines if line in self._queues)

    def look_again_at_pools(self) -> None:
        self._freed.update(self._claims)

    def sort_again(self, priority_of: Callable[[TaskRun], int]) -> None:
        """For when definitions have changed, and with them each task run's limits and priority."""
        waiting = [place.task for place in self._places.values() if self._is_kept(place)]
        self._queues, self._freed, self._places = defaultdict(list), set(), {}
        for task in waiting:
            self.join(task, priority_of(task))

    def next_turn(
        self, limits_of: LimitsOf, slots_on: Callable[[str], int]
    ) -> tuple[TaskRun, Limit | None] | None:
        """The task run whose turn has come, with the limit that still stops it, if one does."""
        self._renew_claims(slots_on)
        while queue := self._earliest_queue(slots_on):
            place = heapq.heappop(queue)
            if not self._is_kept(place):
                self._drop(place)
            elif limit := self._in_the_way(place, limits_of):
                self._park(place, limit.key, limits_of(place.task))
                return place.task, limit
            else:
                self._drop(place)
                return place.task, None
        return None

    def _park(self, place: _Place, behind: Key, limits: list[Limit]) -> None:
        hosts = (name for (resource, name), *_ in limits if resource is Resource.HOST)
        line = _Line(behind, next(hosts) if behind[0] in _SLOTS else None)
        self._hosts.add(line.host)
        heapq.heappush(self._queues[line], place)
        self._freed.discard(line)
        if behind[0] is Resource.POOL:
            self._of_pools.add(line)
            for limit in _of_pools(limits) if _total(limits) > 1 else ():
                self._oldest_large(limit.key)  # clears out those that have left
                heapq.heappush(self._large[limit.key], (place.since, place.task_run_id, place.ticket, place))

    def _is_kept(self, place: _Place) -> bool:
        return self._places.get(place.task_run_id) is place and isinstance(place.task.wait, Queued)

    def _drop(self, place: _Place) -> None:
        if self._places.get(place.task_run_id) is place:
            del self._places[place.task_run_id]

    def _renew_claims(self, slots_on: Callable[[str], int]) -> None:
        """When a claim ends, what it kept back may be in the queue of any pool."""
        claims = {}
        for line in list(self._of_pools):
            queue = self._queues.get(line)
            while queue and not self._is_kept(queue[0]):
                self._drop(heapq.heappop(queue))
            if not queue:
                self._of_pools.remove(line)
            elif self._has_room(line, slots_on):  # a host that is away holds up no other
                claims[line] = queue[0]
        if claims != self._claims:
            self._freed.update(claims)
        self._claims = claims

    def _has_room(self, line: _Line, slots_on: Callable[[str], int]) -> bool:
        return line.host is None or self._used[Resource.HOST, line.host] < slots_on(line.host)

    def _earliest_queue(self, slots_on: Callable[[str], int]) -> list[_Place] | None:
        for line in [line for line in self._freed if not self._queues[line]]:
            self._freed.remove(line)
            del self._queues[line]
        worth = (self._queues[line] for line in self._freed if self._has_room(line, slots_on))
        return min(worth, key=lambda queue: queue[0], default=None)


def times_overtaken(task: TaskRun) -> int:
    return task.wait.overtaken if isinstance(task.wait, ForSlot) else 0


def _of_pools(limits: list[Limit]) -> list[Limit]:
    return [limit for limit in limits if limit.key[0] is Resource.POOL]


def _total(limits: list[Limit]) -> int:
    return sum(limit.amount for limit in _of_pools(limits))
