"""The results of a job's tasks in some of its runs, and the statistics of one task across them."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median
from typing import NamedTuple

from easytask_tui.console.shown import CAUSES
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.runs import Origin
from easytask_tui.service.reading.reads import Reads
from easytask_tui.store.past import Result, RunHead

_LEAST_FOR_A_TREND = 4


class Matrix(NamedTuple):
    """Of a large group, only some names are read; of a long history, only the runs around one."""

    runs: Sequence[RunHead]  # oldest first
    around: int  # which of them it was read around
    has_earlier: bool
    has_later: bool
    names: Sequence[str]  # the job's first
    read: range  # of those
    results: Mapping[int, Mapping[str, Result]]  # by run and name
    redone: set[int]  # the runs that count in no statistics

    @property
    def has_usage(self) -> bool:
        return any(each.cpu_seconds is not None for run in self.results.values() for each in run.values())

    def result(self, run: RunHead, name: str) -> Result | None:
        stands_in = name == run.job and run.origin is not Origin.ALONE
        return self.results.get(run.id, {}).get(name, run.result if stands_in else None)


def read_matrix(reads: Reads, around: RunHead, name: str | None, runs: int, names: int) -> Matrix:
    """Reads `runs` runs on each side of `around`, and `names` names on each side of `name`."""
    earlier, later = (reads.heads_beside(around.job, around.place, way * (runs + 1)) for way in (-1, 1))
    heads = [*earlier[-runs:], around, *later[:runs]]
    every = reads.names_in(around.job, list(dict.fromkeys(each.version for each in reversed(heads))))
    middle = every.index(name) if name in every else 0
    read = range(max(middle - names, 0), min(middle + names + 1, len(every)))
    results = reads.results([each.id for each in heads], every[read.start : read.stop])
    return Matrix(
        heads,
        len(earlier[-runs:]),
        len(earlier) > runs,
        len(later) > runs,
        every,
        read,
        results,
        redone(heads),
    )


def redone(runs: Sequence[RunHead]) -> set[int]:
    """The ids of the runs whose work a newer one has done again. One that started nothing replaces none."""
    newest = {
        run.work: run.id for run in sorted(runs, key=lambda run: run.id) if run.result.started_at is not None
    }
    return {run.id for run in runs if run.id < newest.get(run.work, 0)}


class Measures(NamedTuple):
    """One measure of a task, such as the time that it took, in each of some runs."""

    values: Sequence[float]  # oldest first

    @classmethod
    def of(cls, values: Iterable[float | None]) -> "Measures":
        return cls([each for each in values if each is not None])

    @property
    def usual(self) -> float | None:
        return median(self.values) if self.values else None

    @property
    def trend(self) -> float | None:
        """How much more the later half is than the earlier, by their medians: 0.25 is a quarter."""
        half = len(self.values) // 2
        if len(self.values) < _LEAST_FOR_A_TREND or not (before := median(self.values[:half])):
            return None
        return median(self.values[-half:]) / before - 1


class TaskStats(NamedTuple):
    """A task that was blocked, skipped or bypassed did not run, so it counts as neither a success nor a failure.

    One that needed a repair counts as a failure.
    """

    successes: int
    failures: int
    took: Measures  # this and the next two are of the successes
    cpu: Measures
    memory: Measures

    @classmethod
    def of(cls, results: Sequence[Result | None]) -> "TaskStats":
        good = [each for each in results if each and each.state is State.SUCCESS and not each.bypassed]
        return cls(
            successes=sum(not each.repaired for each in good),
            failures=sum(each.state in CAUSES or each.repaired for each in results if each),
            took=Measures.of(each.took for each in good),
            cpu=Measures.of(each.cpu_seconds for each in good),
            memory=Measures.of(each.peak_memory_bytes for each in good),
        )

    @property
    def rate(self) -> int | None:
        """In percent, rounded down, so that 100 means no failure."""
        tried = self.successes + self.failures
        return 100 * self.successes // tried if tried else None
