"""Who starts next: by priority, then first come, first served, within limits.

A task run that cannot start waits in the queue of the first limit that stops it, and is looked at again
only when that limit has room. A long queue therefore costs nothing while it waits. If the first in a queue
still cannot start, the rest are not looked at, so a limit must stop all in its queue in the same way.

The first in each pool's queue has a claim on all that it needs, in every pool, and no later task run takes
that. So small requests cannot keep a large one waiting for ever. Those with a higher priority go ahead of
it, but only a few times.
"""

import heapq
from collections import defaultdict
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
        self._used: dict[Key, int] = {}
        self._taken: dict[int, list[Limit]] = {}
        self._queues: defaultdict[_Line, list[_Place]] = defaultdict(list)
        self._freed: set[_Line] = set()
        self._lines_behind: dict[Key, set[_Line]] = {}
        self._places: dict[int, _Place] = {}
        self._tickets = 0
        self._claims: dict[_Line, _Place] = {}  # the first in each pool's queue
        self._of_pools: set[_Line] = set()
        # By pool, the requests for more than one slot, oldest first.
        self._large: defaultdict[Key, list[tuple[Instant, int, int, _Place]]] = defaultdict(list)

    def join(self, task: TaskRun, priority: int) -> None:
        """It keeps its place for as long as its wait is one of these."""
        assert isinstance(task.wait, Queued)
        self._tickets += 1
        rank = -inf if times_overtaken(task) >= MOST_OVERTAKEN else -priority
        place = self._places[task.id] = _Place(rank, task.wait.since, task.id, self._tickets, task)
        heapq.heappush(self._queues[_ARRIVALS], place)
        self._freed.add(_ARRIVALS)

    def take(self, task: TaskRun, limits: list[Limit]) -> None:
        self._taken[task.id] = limits
        for key, _, amount in limits:
            self._used[key] = self._used.get(key, 0) + amount

    def give_back(self, task: TaskRun) -> None:
        for key, _, amount in self._taken.pop(task.id, ()):
            if left := self._used.pop(key) - amount:
                self._used[key] = left
            self.look_again(key)

    def _in_the_way(self, place: _Place, limits: list[Limit], limits_of: LimitsOf) -> Limit | None:
        claimed: dict[Key, int] = {}
        for first in self._claims.values():
            for key, _, amount in _of_pools(limits_of(first.task)) if first < place else ():
                claimed[key] = claimed.get(key, 0) + amount
        for limit in limits:
            if self._used.get(limit.key, 0) + claimed.get(limit.key, 0) + limit.amount > limit.size:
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
        if not self._large:
            return []
        pools, found = _of_pools(limits_of(task)), []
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
        return any(limit.key == key for limit in self._taken.get(task.id, ()))

    def look_again(self, key: Key | None = None) -> None:
        """For when that limit, or any, has itself changed."""
        self._freed.update(self._lines_behind.get(key, ()) if key else self._queues)

    def look_again_at_pools(self) -> None:
        self._freed.update(self._claims)

    def sort_again(self, priority_of: Callable[[TaskRun], int]) -> None:
        """For when definitions have changed, and with them each task run's limits and priority."""
        waiting = [place.task for place in self._places.values() if self._is_kept(place)]
        self._queues, self._freed, self._places, self._lines_behind = defaultdict(list), set(), {}, {}
        for task in waiting:
            self.join(task, priority_of(task))

    @property
    def may_have_a_turn(self) -> bool:
        return bool(self._freed or self._of_pools)

    def next_turn(
        self, limits_of: LimitsOf, slots_on: Callable[[str], int]
    ) -> tuple[TaskRun, Limit | None] | None:
        """The task run whose turn has come, with the limit that still stops it, if one does."""
        if self._of_pools:
            self._renew_claims(slots_on)
        while queue := self._earliest_queue(slots_on):
            place = heapq.heappop(queue)
            if not self._is_kept(place):
                self._drop(place)
            elif limit := self._in_the_way(place, limits := limits_of(place.task), limits_of):
                self._queue_behind(place, limit.key, limits)
                return place.task, limit
            else:
                self._drop(place)
                return place.task, None
        return None

    def _queue_behind(self, place: _Place, behind: Key, limits: list[Limit]) -> None:
        hosts = (name for (resource, name), *_ in limits if resource is Resource.HOST)
        line = _Line(behind, next(hosts) if behind[0] in _SLOTS else None)
        self._lines_behind.setdefault(behind, set()).add(line)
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
        return line.host is None or self._used.get((Resource.HOST, line.host), 0) < slots_on(line.host)

    def _earliest_queue(self, slots_on: Callable[[str], int]) -> list[_Place] | None:
        earliest = None
        for line in list(self._freed):
            if not (queue := self._queues[line]):
                self._close(line)
            elif (earliest is None or queue[0] < earliest[0]) and self._has_room(line, slots_on):
                earliest = queue
        return earliest

    def _close(self, line: _Line) -> None:
        self._freed.remove(line)
        del self._queues[line]
        if line.key and (lines := self._lines_behind.get(line.key)):
            lines.discard(line)
            if not lines:
                del self._lines_behind[line.key]


def times_overtaken(task: TaskRun) -> int:
    return task.wait.overtaken if isinstance(task.wait, ForSlot) else 0


def _of_pools(limits: list[Limit]) -> list[Limit]:
    return [limit for limit in limits if limit.key[0] is Resource.POOL]


def _total(limits: list[Limit]) -> int:
    return sum(limit.amount for limit in _of_pools(limits))
