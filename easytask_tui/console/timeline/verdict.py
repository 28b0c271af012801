"""The words for when a run ends, and for how that stands against its deadline."""

from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.look import Look
from easytask_tui.definitions.states import State
from easytask_tui.engine.explain.phrases import span
from easytask_tui.schedule.days import Instant
from easytask_tui.service.reading.summaries import RunSummary


def time_beside(at: Instant, other: Instant, clock: Clock, *, seconds: bool = False) -> str:
    """With its weekday, or its date, only if that is not the other's."""
    then = clock.local(at)
    days = abs((then.date() - clock.local(other).date()).days)
    time = f"{then:%H:%M:%S}" if seconds else f"{then:%H:%M}"
    if days == 0:
        return time
    return f"{then:%a} {time}" if days < 7 else f"{then:%Y-%m-%d} {time}"


def against_deadline(
    ending: RunSummary | None, deadline: Instant, now: Instant, look: Look, *, is_forecast: bool = False
) -> Text:
    """`ending` is the run as it ended or is expected to, if that is known."""
    bad = f"bold {look.bad}"
    if ending and ending.state is State.SUCCESS and (end := ending.finished_at) is not None:
        if ending.met(deadline):
            spare = f"{span(round(deadline - end))} to spare"
            return Text(f"met, {spare}" if end < now else spare, look.good)
        over = span(max(round(end - deadline), 1))
        return Text(f"missed by {over}" if end < now else f"{_risk(deadline, now)}, {over} over", bad)
    if deadline <= now:
        return Text("missed", bad)
    left = f"{span(round(deadline - now))} left"
    if ending is None:
        return Text(left, look.muted)
    return Text("AT RISK" if is_forecast else f"AT RISK, {left}", bad)


def _risk(deadline: Instant, now: Instant) -> str:
    return "LATE" if deadline <= now else "AT RISK"
