"""The results of a job's tasks in some of its runs, and the statistics of one task across them."""

from collections.abc import Mapping, Sequence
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
    return Matrix(heads, len(earlier[-runs:]), len(earlier) > runs, len(later) > runs, every, read, results)


class TaskStats(NamedTuple):
    """A task that was blocked, skipped or bypassed did not run, so it counts as neither a success nor a failure.

    One that needed a repair counts as a failure.
    """

    successes: int
    failures: int
    durations: Sequence[float]  # of the successes, oldest first

    @classmethod
    def of(cls, results: Sequence[Result | None]) -> "TaskStats":
        good = [each for each in results if each and each.state is State.SUCCESS and not each.bypassed]
        failures = sum(each.state in CAUSES or each.repaired for each in results if each)
        successes = sum(not each.repaired for each in good)
        return cls(successes, failures, [each.took for each in good if each.took is not None])

    @property
    def rate(self) -> int | None:
        """In percent, rounded down, so that 100 means no failure."""
        tried = self.successes + self.failures
        return 100 * self.successes // tried if tried else None

    @property
    def usual(self) -> float | None:
        return median(self.durations) if self.durations else None

    @property
    def trend(self) -> float | None:
        """How much longer the later half took than the earlier, by their medians: 0.25 is a quarter."""
        half = len(self.durations) // 2
        if len(self.durations) < _LEAST_FOR_A_TREND or not (before := median(self.durations[:half])):
            return None
        return median(self.durations[-half:]) / before - 1
