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
from easytask_tui.engine.model.shares import Shares, Within, as_they_are
from easytask_tui.engine.model.waits import ForSlot, Queued, Resource
from easytask_tui.schedule.days import Instant

Key: TypeAlias = tuple[Resource, str]


class Limit(NamedTuple):
    key: Key
    size: int
    amount: int = 1
    within: Within = ()  # of a pool: the runs that hold some of it for this task run


class _Line(NamedTuple):
    """The name of a queue. Those who wait for a slot queue by host, so that a full host's can be passed over."""

    key: Key | None
    host: str | None = None
    run_id: int | None = None  # one that holds slots of the pool, which only its own steps can use


LimitsOf: TypeAlias = Callable[[TaskRun], list[Limit]]

_SLOTS = (Resource.POOL, Resource.GROUP, Resource.MEMBER, Resource.HOST)
_ARRIVALS = _Line(None)
MOST_OVERTAKEN = 5


class _PlaceInLine(NamedTuple):
    rank: float  # lowest first
    since: Instant
    task_run_id: int
    ticket: int
    task: TaskRun


class Slots:
    def __init__(self) -> None:
        self._used: dict[Key, int] = {}
        self._taken: dict[int, list[Limit]] = {}
        self._queues: defaultdict[_Line, list[_PlaceInLine]] = defaultdict(list)
        self._freed: set[_Line] = set()
        self._lines_behind: dict[Key, set[_Line]] = {}
        self._places: dict[int, _PlaceInLine] = {}
        self._tickets = 0
        self._claims: dict[_Line, _PlaceInLine] = {}  # the first in each pool's queue
        self._of_pools: set[_Line] = set()
        self._shares = Shares()
        self._to_hold: dict[int, list[_PlaceInLine]] = {}  # by run: who waits for it to get its slots
        # By pool, the requests for more than one slot, oldest first.
        self._large: defaultdict[Key, list[tuple[Instant, int, int, _PlaceInLine]]] = defaultdict(list)

    def join(self, task: TaskRun, priority: int) -> None:
        """It keeps its place for as long as its wait is one of these."""
        assert isinstance(task.wait, Queued)
        self._arrive(task, -inf if times_overtaken(task) >= MOST_OVERTAKEN else -priority, task.wait.since)

    def _arrive(self, task: TaskRun, rank: float, since: Instant) -> None:
        self._tickets += 1
        place = self._places[task.id] = _PlaceInLine(rank, since, task.id, self._tickets, task)
        heapq.heappush(self._queues[_ARRIVALS], place)
        self._freed.add(_ARRIVALS)

    def take(self, task: TaskRun, limits: list[Limit]) -> None:
        self._taken[task.id] = limits
        for key, _, amount, within in limits:
            self._used[key] = self._used.get(key, 0) + (
                self._share(key[1], amount, within) if within else amount
            )

    def give_back(self, task: TaskRun) -> None:
        for key, _, amount, within in self._taken.pop(task.id, ()):
            self._count(key, self._shares.add(key[1], -amount, as_they_are(within)) if within else -amount)

    def hold(self, pool: str, within: Within) -> None:
        self._count((Resource.POOL, pool), self._share(pool, 0, within))

    def release(self, run_id: int) -> None:
        self._to_hold.pop(run_id, None)
        for pool, change in self._shares.release(run_id):
            self._count((Resource.POOL, pool), change)

    def _share(self, pool: str, amount: int, within: Within) -> int:
        for place in (place for run_id, _ in within for place in self._to_hold.pop(run_id, ())):
            if self._is_kept(place):  # it need no longer wait behind other runs
                self._arrive(place.task, place.rank, place.since)
        return self._shares.add(pool, amount, within)

    def _count(self, key: Key, change: int) -> None:
        if left := self._used.pop(key, 0) + change:
            self._used[key] = left
        self.look_again(key)

    def _needed(self, limit: Limit) -> int:
        return self._shares.extra(limit.key[1], limit.amount, limit.within) if limit.within else limit.amount

    def _holder(self, limits: list[Limit]) -> int | None:
        """The nearest run that holds slots for it."""
        holders = (
            run_id for each in limits for run_id, _ in each.within if self._shares.holds(run_id, each.key[1])
        )
        return next(holders, None)

    def _in_the_way(self, place: _PlaceInLine, limits: list[Limit], limits_of: LimitsOf) -> Limit | None:
        claimed: dict[Key, int] = {}
        # A claim must not stop a run that holds slots, since those may be what it waits for.
        if self._claims and self._holder(limits) is None:
            for ahead in (first for first in self._claims.values() if first < place):
                for limit in _of_pools(limits_of(ahead.task)):
                    claimed[limit.key] = claimed.get(limit.key, 0) + self._needed(limit)
        for limit in limits:
            needed = self._needed(limit) if limit.within else limit.amount
            if needed and self._used.get(limit.key, 0) + claimed.get(limit.key, 0) + needed > limit.size:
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

    def _oldest_large(self, pool: Key) -> _PlaceInLine | None:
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

    def _queue_behind(self, place: _PlaceInLine, behind: Key, limits: list[Limit]) -> None:
        hosts = (name for (resource, name), *_ in limits if resource is Resource.HOST)
        holder = self._holder(limits) if behind[0] is Resource.POOL else None
        line = _Line(behind, next(hosts, None) if behind[0] in _SLOTS else None, holder)
        self._lines_behind.setdefault(behind, set()).add(line)
        heapq.heappush(self._queues[line], place)
        self._freed.discard(line)
        if behind[0] is Resource.POOL:
            self._of_pools.add(line)
            for run_id, pool in ((run_id, each.key[1]) for each in limits for run_id, _ in each.within):
                if not self._shares.holds(run_id, pool):
                    self._to_hold.setdefault(run_id, []).append(place)
            if _total(limits) > 1:
                entry = place.since, place.task_run_id, place.ticket, place
                for limit in _of_pools(limits):
                    self._oldest_large(limit.key)  # clears out those that have left
                    heapq.heappush(self._large[limit.key], entry)

    def _is_kept(self, place: _PlaceInLine) -> bool:
        return self._places.get(place.task_run_id) is place and isinstance(place.task.wait, Queued)

    def _drop(self, place: _PlaceInLine) -> None:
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

    def _earliest_queue(self, slots_on: Callable[[str], int]) -> list[_PlaceInLine] | None:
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
