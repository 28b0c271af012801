"""What falls due, and when. No timer is cancelled: its handler checks that it still applies."""

import heapq
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.problems import Problem
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.schedule.days import Instant

# A number is the id of a run, which may leave memory.
Subject: TypeAlias = JobState | TaskRun | Hold | Problem | int | tuple[Run, str]


class Due(Enum):
    TRIGGER = auto()
    DAY_END = auto()
    WAKE = auto()
    HOLD = auto()  # begins or ends
    DEADLINE = auto()
    SCAN = auto()  # of a trigger's files, or a check of what keeps the run of one from starting
    REMINDER = auto()
    DURATION = auto()
    PAIRING = auto()  # a run stops waiting for upstream runs that have not appeared


@dataclass(frozen=True, slots=True, order=True)
class Timer:
    at: Instant
    order: int
    due: Due = field(compare=False)
    subject: Subject = field(compare=False)


class Timers:
    def __init__(self) -> None:
        self._heap: list[Timer] = []
        self._added = 0

    def add(self, at: Instant, due: Due, subject: Subject) -> None:
        self._added += 1
        heapq.heappush(self._heap, Timer(at, self._added, due, subject))

    def next_at(self) -> Instant | None:
        return self._heap[0].at if self._heap else None

    def take_until(self, now: Instant) -> list[Timer]:
        """In an order that does not depend on when they were set, as that changes with a restart."""
        taken = []
        while self._heap and self._heap[0].at <= now:
            taken.append(heapq.heappop(self._heap))
        taken.sort(key=_order)
        return taken


def _order(timer: Timer) -> tuple[Instant, int, int]:
    return timer.at, timer.due.value, _place(timer.subject)


def _place(subject: Subject) -> int:
    if isinstance(subject, JobState):
        return subject.place
    if isinstance(subject, TaskRun | Problem):
        return subject.id
    return subject if isinstance(subject, int) else 0
