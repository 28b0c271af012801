"""Which open runs must be told of a change upstream."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import TypeAlias

from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.runs import Run

Watcher: TypeAlias = tuple[Run, str]  # and the name of its link


class Watchers:
    def __init__(self) -> None:
        # Under the upstream job: by the work that is meant, or while that has no run by the watcher's own date.
        self._of: dict[tuple[str, bool], dict[int | date, dict[Watcher, None]]] = {}

    def add(self, run: Run, name: str) -> None:
        for upstream, key in _keys(run, name, run.links[name]):
            self._of.setdefault(upstream, {}).setdefault(key, {})[run, name] = None

    def remove(self, run: Run, name: str) -> None:
        for upstream, key in _keys(run, name, run.links[name]):
            if (watchers := self._of.get(upstream, {}).get(key)) is not None:
                watchers.pop((run, name), None)
                if not watchers:
                    del self._of[upstream][key]

    def of_run(self, upstream: Run) -> dict[Watcher, None]:
        return self._of.get((upstream.job.name, True), {}).get(upstream.work, {})

    def without_a_run(self, job: str, dates: Iterable[date] | None = None) -> Iterator[Watcher]:
        by_date = self._of.get((job, False), {})
        for day in by_date if dates is None or not by_date else dates:
            yield from by_date.get(day, ())


def _keys(run: Run, name: str, link: Link) -> Iterator[tuple[tuple[str, bool], int | date]]:
    if link.work is not None:
        yield (link.via or name, True), link.work
    elif link.via:
        yield (link.via, False), run.run_date
    if link.run_id is None:
        yield (name, False), run.run_date
