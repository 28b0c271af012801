"""How a forecast is drawn."""

from collections.abc import Sequence
from itertools import islice

from rich.cells import cell_len
from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.drawing import rule
from easytask_tui.console.look import Look
from easytask_tui.console.shown import shown
from easytask_tui.console.table import (
    BADGE_WIDTH,
    LETTER_WIDTH,
    Cell,
    Column,
    Name,
    Room,
    SizedTable,
    TableLayout,
    by_width,
)
from easytask_tui.console.text import one_line, shortened
from easytask_tui.console.timeline.axis import Axis, Track
from easytask_tui.console.timeline.verdict import against_deadline, time_beside
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.explain.phrases import counted, span
from easytask_tui.engine.model.runs import HELD, Origin
from easytask_tui.schedule.days import Instant
from easytask_tui.service.reading.ahead import Coming, Forecast, NextTrigger
from easytask_tui.service.reading.summaries import RunSummary

_WIDE = 130


def _track_width(room: Room) -> int:
    left = room.width - TABLE.start_of(_TRACK, room)  # the note has the rest of this
    return max(left // 2 if room.width >= _WIDE else left * 2 // 5, 2)


_TRACK = Column(width=_track_width)
TABLE = TableLayout(
    [
        Column(width=1),  # whether it is at risk
        Column("WHEN", 10, gap=0),
        Column("NAME", lambda room: max(min(room.widest_name, room.width // 5), 8)),
        Column(" EXPECTED", by_width({0: LETTER_WIDTH, _WIDE: BADGE_WIDTH}), short_title=" WILL END"),
        Column("ENDS", 5),
        _TRACK,
        Column("NOTE"),
    ],
    indent=0,
)
_MEMBERS = TableLayout(
    [
        Column(width=lambda room: min(room.widest_name, room.width // 4), gap=2),
        Column(width=BADGE_WIDTH),
        Column(),
    ],
    indent=2,
    spare=0,
)


def needs_attention(item: Coming | NextTrigger) -> bool:
    return isinstance(item, Coming) and (item.at_risk or item.first.state in BAD | HELD)


def _axis(forecast: Forecast, table: SizedTable) -> Axis:
    return Axis(forecast.since, max(forecast.until, forecast.since + 1), table.width_of(_TRACK))


def heading(forecast: Forecast, table: SizedTable, clock: Clock, look: Look) -> list[Text]:
    axis = _axis(forecast, table)
    return [table.above(_TRACK, axis.labels(clock, look)), table.heading({_TRACK: axis.ruler(clock, look)})]


def cells_of(
    item: Coming | NextTrigger, forecast: Forecast, table: SizedTable, clock: Clock, look: Look
) -> Sequence[Cell]:
    axis = _axis(forecast, table)
    if isinstance(item, NextTrigger):
        when = Text(clock.coming(item.at, brief=False), look.muted)
        return (
            Text(),
            when,
            Name(item.job),
            Text(),
            Text(),
            Text("▸".rjust(axis.width) + " later", look.muted),
        )
    run, end = item.first, _end(item.first)
    when = (
        Text("now", f"bold {look.accent}")
        if item.is_open
        else Text(clock.coming(run.scheduled_at, brief=False))
    )
    return (
        Text("!" if item.at_risk else "", f"bold {look.bad}"),
        when,
        Name(item.job),
        shown(run),
        Text(f"{clock.local(end):%H:%M}" if end else "", look.muted),
        _track(item, axis, look),
        look.joined(_notes(item, forecast.since, clock, look)),
    )


def _end(run: RunSummary) -> Instant | None:
    return run.finished_at if run.started_at is not None and run.state not in HELD else None


def _track(streak: Coming, axis: Axis, look: Look) -> Text:
    track = Track(axis)
    if streak.goes_on:
        track.paint(streak.runs[-1].scheduled_at, axis.end, "┄", look.accent)
    for run in streak.runs:
        opened, end = max(run.scheduled_at, axis.start), max(run.finished_at or axis.end, axis.start)
        start = end if run.started_at is None else max(run.started_at, axis.start)
        if axis.cell(start) > axis.cell(opened):
            track.paint(opened, start, "─", look.warning)
        if run.started_at is not None:
            ink = look.bad if streak.at_risk or run.state in BAD else look.accent
            track.paint(start, end, "▆" if 2 * (end - start) >= axis.seconds_a_cell else "╻", ink)
        elif not run.is_open:
            track.paint(end, end, "○", look.ink(run.state))
    for deadline in {run.deadline for run in streak.runs} - {None}:
        track.write(axis.cell(deadline or 0), "┃", look.warning)
    return track.drawn(("·", look.faint))


def _notes(streak: Coming, now: Instant, clock: Clock, look: Look) -> list[Text]:
    """The most urgent first, since the line may be cut."""
    run, notes = streak.first, []
    if streak.goes_on:
        notes.append(Text(f"×{len(streak.runs):,}+", look.strong))
    elif len(streak.runs) > 1:
        notes.append(Text(f"×{len(streak.runs):,}", look.strong))
    if run.state is not State.SUCCESS:
        reason = run.reason if not run.is_open else streak.waits or "still running"
        notes.append(Text(one_line(reason), look.bad if streak.at_risk else look.ink(run.state)))
    elif streak.waits and run.started_at is not None and run.started_at > max(run.scheduled_at, now):
        notes.append(Text(one_line(streak.waits), look.warning))
    if (deadline := run.deadline) is not None:
        is_known = not run.is_open or streak.at_risk
        verdict = against_deadline(run if is_known else None, deadline, now, look, is_forecast=True)
        by = Text.assemble(verdict, (f" (by {time_beside(deadline, run.scheduled_at, clock)})", look.muted))
        notes.insert(0 if streak.at_risk else len(notes), by)
    return notes


def caption(
    item: Coming | NextTrigger, now: Instant, width: int, clock: Clock, look: Look
) -> tuple[Text, list[Text]]:
    title = Text(shortened(item.job, width // 2), look.strong)
    if isinstance(item, NextTrigger):
        words = f"Its next trigger is on {clock.local(item.at):%a %Y-%m-%d at %H:%M}."
        return rule(title, width, look), [Text(words)]
    run = item.first
    title = Text.assemble(title, (f"  run of {run.run_date}, expected ", look.muted), look.badge(shown(run)))
    lines = [look.joined(_times(item, now, clock, look)), look.joined(_notes(item, now, clock, look))]
    return rule(title, width, look), [line for line in lines if line]


def members(item: Coming | NextTrigger, width: int, height: int, clock: Clock, look: Look) -> list[Text]:
    if isinstance(item, NextTrigger) or item.first.kind != "group":
        return []
    run = item.first
    tasks = list(islice(run.tasks.values(), max(height, 0)))
    table = _MEMBERS.fit(Room(width, max((cell_len(task.name) for task in tasks), default=0)), look)
    lines = []
    for task in tasks:
        times = (
            time_beside(at, run.scheduled_at, clock)
            for at in (task.started_at, task.finished_at)
            if at and task.started_at
        )
        words = Text.assemble(
            (f"{' to '.join(times):16}", look.muted), (one_line(task.reason), look.ink(task.state))
        )
        lines.append(table.line([Name(task.name), shown(task), words]))
    if lines and run.size > len(lines):
        lines[-1] = Text(f"   and {run.size - len(lines) + 1:,} more", look.muted)
    return lines


def _times(streak: Coming, now: Instant, clock: Clock, look: Look) -> list[Text]:
    def time(at: Instant) -> str:
        return time_beside(at, now, clock)

    run, last = streak.first, streak.runs[-1]
    verb = "Follows " + one_line(run.opener) if run.origin is Origin.UPSTREAM and run.opener else "Due"
    parts = [f"{verb} {time(run.scheduled_at)}"]
    if run.started_at is not None:
        parts.append(f"start{'ed' if run.started_at < now else 's'} {time(run.started_at)}")
        if (end := _end(run)) is not None:
            parts.append(f"ends {time(end)}, after {span(end - run.started_at)}")
    if last is not run:
        parts.append(f"the last of {len(streak.runs):,} is due {time(last.scheduled_at)}")
    if streak.goes_on:
        parts.append("later runs not shown")
    untimed = streak.untimed
    caveat = f"{counted(untimed, 'task')} never timed, and taken as 1s" if untimed else ""
    return [*map(Text, parts), Text(caveat, look.warning)]
