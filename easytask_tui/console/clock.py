"""The time, and times as an operator reads them."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from easytask_tui.engine.explain.phrases import span
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY


@dataclass(frozen=True)
class Clock:
    zone: ZoneInfo
    now: Callable[[], Instant] = time.time

    def local(self, instant: Instant) -> datetime:
        return datetime.fromtimestamp(instant, self.zone)

    def face(self) -> str:
        return f"{self.local(self.now()):%a %H:%M:%S %Z}"

    def in_full(self, instant: Instant) -> str:
        return f"{self.local(instant):%a %Y-%m-%d %H:%M:%S %Z}"

    def moment(self, instant: Instant) -> str:
        """The time today, the weekday and time within a week, and otherwise the date."""
        then = self.local(instant)
        days = abs((then.date() - self.local(self.now()).date()).days)
        if days == 0:
            return f"{then:%H:%M:%S}"
        return f"{then:%a %H:%M}" if days < 7 else f"{then:%Y-%m-%d}"

    def coming(self, instant: Instant, *, brief: bool) -> str:
        """At most 6 cells if brief, else 10."""
        then, wait = self.local(instant), instant - self.now()
        if wait >= 300 * DAY:
            return f"{then:%Y}" if brief else f"{then:%Y-%m-%d}"
        if wait >= 6 * DAY:
            return f"{then.day} {then:%b}"
        if not brief:
            return f"{then:%a %H:%M}"
        # A bare time that has only just passed would look overdue.
        is_today = then.date() == self.local(self.now()).date()
        return f"{then:%H:%M}" if is_today or wait < DAY * 0.75 else f"{then:%a}"


def duration(seconds: float) -> str:
    return "<0.1s" if 0 < seconds < 0.1 else span(seconds)
