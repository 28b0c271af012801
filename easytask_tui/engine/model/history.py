"""Every run there has been. Those in use are in memory, and the rest are read from the store when asked for.

So no rule depends on what happens to be in memory, and a restart changes no outcome.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from itertools import islice
from math import inf
from operator import attrgetter
from typing import NamedTuple, Protocol, TypeAlias

from easytask_tui.definitions.names import bare, split_item
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.schedule.days import Instant

Order: TypeAlias = tuple[Instant, int, int]

_NONE_STORED: Order = -inf, 0, 0
_ORDER = attrgetter("order")
_SPARE = 32  # runs that are kept though not in use, as an operator may be repairing one


class Publishing(NamedTuple):
    """A task or an item has succeeded and published a key, in a run with these parameters."""

    full_name: str
    key: str
    params: tuple[tuple[str, str, str | None], ...]  # each name, its value, and what a run without it has

    def matches(self, run: Run) -> bool:
        has_them = all(run.params.get(name, default) == value for name, value, default in self.params)
        return has_them and self.publisher_in(run) is not None

    def publisher_in(self, run: Run) -> TaskRun | None:
        name, item = split_item(self.full_name)
        task = run.tasks.get(bare(name))
        if task and item is not None:
            task = task.items.by_text.get(item) if task.items else None
        return task if task and task.state is State.SUCCESS and self.key in task.values else None


class RunSearch(NamedTuple):
    """Among the runs of one job, except those of a member alone. Each range includes its ends."""

    job: str
    dates: tuple[date, date] | None = None
    due: tuple[Instant, Instant] | None = None
    scheduled: tuple[Instant, Instant] | None = None
    without: frozenset[Origin] = frozenset()
    states: frozenset[State] | None = None
    waiting: bool = False  # open, or closed and still waiting for another group
    with_custom_params: bool = True
    params: tuple[tuple[str, str], ...] = ()  # names and values that it has, perhaps among others
    work: int | None = None
    before: Run | None = None  # this and the next leave out every run of its work
    after: Run | None = None
    file: str | None = None
    publishing: Publishing | None = None

    def matches(self, run: Run) -> bool:
        return (
            (not self.due or self.due[0] <= run.due_at <= self.due[1])
            and (not self.scheduled or self.scheduled[0] <= run.scheduled_at <= self.scheduled[1])
            and run.origin not in self.without
            and (self.with_custom_params or not run.has_custom_params)
            and (not self.params or all(run.params.get(name) == value for name, value in self.params))
            and (self.work is None or run.work == self.work)
            and (self.file is None or (run.file is not None and run.file.path == self.file))
            and (self.states is None or run.state in self.states)
            and (not self.waiting or run.is_open or run.wait is not None)
            and (self.before is None or run.order[:2] < self.before.order[:2])
            and (self.after is None or run.order[:2] > self.after.order[:2])
            and (self.publishing is None or self.publishing.matches(run))
        )

    @property
    def bounds(self) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The `order` of each run that it finds lies between these."""
        since, until = self.due or (-inf, inf)
        if self.work is not None:
            return (since, self.work), (until, self.work, inf)
        low = max((since,), (*self.after.order[:2], inf)) if self.after else (since,)
        return low, min((until, inf), self.before.order[:2]) if self.before else (until, inf)


def of_work(run: Run) -> RunSearch:
    return RunSearch(run.job.name, due=(run.due_at, run.due_at), work=run.work)


class StoredRuns(Protocol):
    def run(self, any_id: int) -> Run | None:
        """By its id, or that of one of its task runs."""

    def search(self, search: RunSearch, *, newest_first: bool, limit: int | None) -> list[Order]:
        """The `order` of each run that is found."""

    def linked_to(self, work: int) -> list[int]:
        """The runs that have a link to this work."""


class History:
    def __init__(self, stored: StoredRuns | None = None, last_id: int = 0) -> None:
        self._stored = stored
        self._all_after = last_id  # every run with a higher id is in memory, and so is every link to one
        self._by_id: dict[int, Run] = {}  # the last that was asked for comes last
        self._by_job: dict[str, list[Run]] = {}  # this and the next in their `order`
        self._by_date: dict[tuple[str, date], list[Run]] = {}
        self._linked: dict[int, dict[Run, None]] = {}  # this and the next by work
        self._newest: dict[int, Run] = {}
        self._stored_until: dict[str, Order] = {}  # by job: every later run is in memory
        self._forget_at = 2 * _SPARE

    def __iter__(self) -> Iterator[Run]:
        """What is in memory."""
        return iter(self._by_id.values())

    def in_memory(self, run_id: int) -> Run | None:
        return self._by_id.get(run_id)

    def add(self, run: Run) -> None:
        self._by_id[run.id] = run
        if not run.is_alone:
            insort(self._by_job.setdefault(run.job.name, []), run, key=_ORDER)
            insort(self._by_date.setdefault((run.job.name, run.run_date), []), run, key=_ORDER)
        if run.work in self._newest and self._newest[run.work].id < run.id:
            self._newest[run.work] = run
        for link in run.links.values():
            self.note_link(run, link.needed_work)

    def note_link(self, run: Run, work: int | None) -> None:
        if work is not None:
            self._linked.setdefault(work, {})[run] = None

    def get(self, any_id: int | None) -> Run | None:
        """By its id, or that of one of its task runs."""
        if any_id is None:
            return None
        if run := self._by_id.pop(any_id, None):
            self._by_id[any_id] = run
            return run
        if self._stored and (run := self._stored.run(any_id)):
            # Every open run is in memory. A copy of the engine may find one that was reopened after it was made.
            if run.id not in self._by_id and not run.is_open:
                self.add(run)
            return self._by_id.get(run.id)
        return next((run for run in self for task in run.task_runs() if task.id == any_id), None)

    def last(self, search: RunSearch) -> Run | None:
        return next(iter(self.find(search, newest_first=True, limit=1)), None)

    def first(self, search: RunSearch) -> Run | None:
        return next(iter(self.find(search, limit=1)), None)

    def newest_of(self, run: Run) -> Run:
        """The run that counts for its work: itself, or the one that has taken its place."""
        if (newest := self._newest.get(run.work)) is None:
            newest = self._newest[run.work] = self.last(of_work(run)) or run
        return newest

    def with_result(self, run: Run) -> Run:
        """The newest run of its work that was not cancelled. One that ran nothing leaves the last result standing."""
        newest = self.newest_of(run)
        tried = self.find(of_work(run), newest_first=True) if newest.was_cancelled else ()
        return next((each for each in tried if not each.was_cancelled), newest)

    def counts(self, run: Run) -> bool:
        """Whether it is still the run for its work. Not once a newer run has replaced it.

        A run that was forced ahead of its trigger, and the runs that followed it, also stop counting when a later run
        of that date succeeds.
        """
        if self.newest_of(run) is not run:
            return False
        if run.caller and (caller := self.get(run.caller.run_id)):
            return self.counts(caller)
        if not self._was_ahead(run) or any(task.depends_on_past for task in run.job.tasks.values()):
            return True  # under `depends_on_past`, the later run stands on it
        day, done = (run.run_date, run.run_date), frozenset({State.SUCCESS})
        later = self.find(RunSearch(run.job.name, day, states=done, with_custom_params=False, after=run))
        return all(self._was_ahead(self.newest_of(each)) and each.id < run.id for each in later)

    def _was_ahead(self, run: Run) -> bool:
        root = self.get(run.root_id) or run
        root = self.get(root.work) or root
        took_no_place = root.origin is Origin.FORCED and root.due_at == root.scheduled_at
        return took_no_place and root.job.opens_by_itself and not (root.file or run.has_custom_params)

    def find(self, search: RunSearch, *, newest_first: bool = False, limit: int | None = None) -> list[Run]:
        in_memory = filter(search.matches, self._candidates(search, newest_first=newest_first))
        found = {run.order for run in islice(in_memory, limit)}
        oldest_found = min(found) if newest_first and len(found) == limit else None
        if self._stored and self._may_be_stored(search, oldest_found):
            stored = self._stored.search(search, newest_first=newest_first, limit=limit)
            # For a run that is in memory, the store may be behind.
            found |= {
                each for each in stored if (run := self.in_memory(each[-1])) is None or search.matches(run)
            }
        return self._all(run_id for *_, run_id in sorted(found, reverse=newest_first)[:limit])

    def _may_be_stored(self, search: RunSearch, oldest_found: Order | None) -> bool:
        """Whether the store may have a run that memory lacks. Most searches are for the latest, and need not ask."""
        assert self._stored
        if search.job not in self._stored_until:
            newest = self._stored.search(RunSearch(search.job), newest_first=True, limit=1)
            self._stored_until[search.job] = max(newest, default=_NONE_STORED)
        until = self._stored_until[search.job]
        return (
            until != _NONE_STORED
            and not (oldest_found and oldest_found >= until)
            and search.bounds[0] <= until
        )

    def linked_to(self, work: int) -> list[Run]:
        """The runs that need this work, or a follower that it keeps from opening."""
        ids = {run.id for run in self._linked.get(work, ())}
        if self._stored and work <= self._all_after:
            ids.update(self._stored.linked_to(work))
        return self._all(sorted(ids))

    def forget(self, is_in_use: Callable[[Run], bool]) -> None:
        """Only for when every change has been stored. It works once the runs in memory have doubled."""
        if self._stored and len(self._by_id) >= self._forget_at:
            runs = list(self)
            self._all_after = max(self._all_after, *self._by_id)
            self._keep([*filter(is_in_use, runs[:-_SPARE]), *runs[-_SPARE:]])
            self._forget_at = 2 * len(self._by_id)
            for run in runs:
                if run.id not in self._by_id and (until := self._stored_until.get(run.job.name)):
                    self._stored_until[run.job.name] = max(until, run.order)

    def drop(self, run: Run) -> None:
        """For a run that is deleted from the store. Otherwise an event could change it, and store a part again."""
        del self._by_id[run.id]
        self._newest.pop(run.work, None)
        if not run.is_alone:
            for runs in (self._by_job[run.job.name], self._by_date[run.job.name, run.run_date]):
                del runs[bisect_left(runs, run.order, key=_ORDER)]

    def _keep(self, runs: list[Run]) -> None:
        self._by_id, self._by_job, self._by_date, self._linked, self._newest = {}, {}, {}, {}, {}
        for run in runs:
            self.add(run)

    def _all(self, ids: Iterable[int]) -> list[Run]:
        return list(filter(None, map(self.get, ids)))

    def _candidates(self, search: RunSearch, *, newest_first: bool) -> Iterator[Run]:
        if search.dates:
            first, last = search.dates
            days = (first + timedelta(days) for days in range((last - first).days + 1))
            lists = [runs for day in days if (runs := self._by_date.get((search.job, day)))]
        else:
            lists = [self._by_job.get(search.job, [])]
        low, high = search.bounds
        for runs in reversed(lists) if newest_first else lists:
            places = range(bisect_left(runs, low, key=_ORDER), bisect_right(runs, high, key=_ORDER))
            yield from (runs[place] for place in (reversed(places) if newest_first else places))
