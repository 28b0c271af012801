"""The dependencies inside one run that is at work, and which members need another look."""

import heapq
from collections import defaultdict
from collections.abc import Iterator

from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.model.conditions import GO, Condition, Verdict
from easytask_tui.engine.model.runs import Run, TaskRun


class Progress:
    def __init__(self, run: Run) -> None:
        self._members = list(run.tasks.values())
        self._conditions: dict[str, Condition] = {}
        self._dependents: defaultdict[str, list[int]] = defaultdict(list)
        for place, task in enumerate(self._members):
            if expression := run.job.tasks[task.name].condition:
                condition = Condition(expression, lambda name: run.tasks[name].seen)
                self._conditions[task.name] = condition
            for name in dict.fromkeys([*names(expression), *task.awaits]):
                self._dependents[name].append(place)
        self._places = {task.name: place for place, task in enumerate(self._members)}
        self._stale = list(range(len(self._members)))
        self._is_stale = set(self._stale)

    def verdict(self, task: TaskRun) -> Verdict:
        run, condition = task.run, self._conditions.get(task.name)
        for setup in (run.tasks[name] for name in task.awaits):
            if setup.state not in FINISHED:
                return Verdict(State.ACTIVE, f"waits for {setup.name}")
            if setup.counts_as in BAD:
                return Verdict(State.BLOCKED, f"needs {setup.name}")
        verdict = condition.verdict() if condition else GO
        undoes = run.job.tasks[task.name].teardown_of
        if verdict is GO and undoes and not _did_anything(run.tasks[undoes]):
            return Verdict(State.SKIPPED, f"not needed: {undoes} never started")
        return verdict

    def changed(self, task: TaskRun) -> list[TaskRun]:
        """Tells a member's dependents of its state, and returns them."""
        dependents = [self._members[place] for place in self._dependents.get(task.name, ())]
        seen = task.seen
        for dependent in dependents:
            condition = self._conditions.get(dependent.name)
            if condition and task.name in condition.seen:
                condition.update(task.name, seen)
            self.look_again(dependent)
        return dependents

    def look_again(self, task: TaskRun) -> None:
        place = self._places[task.name]
        if place not in self._is_stale:
            self._is_stale.add(place)
            heapq.heappush(self._stale, place)

    def stale(self) -> Iterator[TaskRun]:
        """Upstream first, so that no member is judged on a half-finished cascade."""
        while self._stale:
            place = heapq.heappop(self._stale)
            self._is_stale.remove(place)
            yield self._members[place]


def _did_anything(setup: TaskRun) -> bool:
    """One that is marked SUCCESS without having run was done by hand."""
    started = setup.started_at is not None and (setup.state is not State.REJECTED or setup.failures > 0)
    return started or setup.state is State.SUCCESS
