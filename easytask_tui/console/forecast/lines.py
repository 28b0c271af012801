"""How a forecast is drawn."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from rich.cells import cell_len
from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.drawing import rule
from easytask_tui.console.look import Look
from easytask_tui.console.shown import shown
from easytask_tui.console.text import fitted, one_line, shortened
from easytask_tui.console.timeline.axis import Axis, Track
from easytask_tui.console.timeline.verdict import against_deadline, time_beside
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.explain.phrases import counted, span
from easytask_tui.engine.model.runs import HELD, Origin
from easytask_tui.schedule.days import Instant
from easytask_tui.service.reading.ahead import Coming, Forecast, NextTrigger
from easytask_tui.service.reading.summaries import RunSummary

_WIDE = 130
_WHEN = 10


def needs_attention(item: Coming | NextTrigger) -> bool:
    return isinstance(item, Coming) and (item.at_risk or item.first.state in BAD | HELD)


@dataclass(frozen=True)
class Painter:
    forecast: Forecast
    look: Look
    clock: Clock
    width: int
    widest_name: int

    @cached_property
    def _name(self) -> int:
        return max(min(self.widest_name, self.width // 5), 8)

    @cached_property
    def _badge(self) -> int:
        return 14 if self.width >= _WIDE else 3

    @cached_property
    def _margin(self) -> int:
        return 3 + _WHEN + self._name + 1 + self._badge + 7

    @cached_property
    def _axis(self) -> Axis:
        room, since = self.width - self._margin, self.forecast.since
        return Axis(
            since,
            max(self.forecast.until, since + 1),
            max(room // 2 if self.width >= _WIDE else room * 2 // 5, 2),
        )

    def _time(self, at: Instant, beside: Instant | None = None) -> str:
        return time_beside(at, beside or self.forecast.since, self.clock)

    def heading(self) -> list[Text]:
        look = self.look
        result = f"{' EXPECTED':{self._badge}} ENDS  " if self._badge > 3 else " WILL END "
        titles = f"   {'WHEN':{_WHEN}}{'NAME':{self._name + 1}}{result}"
        return [
            Text.assemble(" " * self._margin, self._axis.labels(self.clock, look)),
            Text.assemble((titles, look.muted), self._axis.ruler(self.clock, look), (" NOTE", look.muted)),
        ]

    def line(self, item: Coming | NextTrigger, *, at_cursor: bool) -> Text:
        look = self.look
        name = Text(shortened(item.job, self._name), look.cursor_name if at_cursor else "")
        if isinstance(item, NextTrigger):
            when = fitted(Text(self.clock.coming(item.at, brief=False), look.muted), _WHEN)
            gap = " " * (self._badge + 7 + self._axis.width - 1)
            return Text.assemble("  ", when, fitted(name, self._name + 1), gap, ("▸ later", look.muted))
        run = item.first
        when = (
            Text("now", f"bold {look.accent}")
            if item.is_open
            else Text(self.clock.coming(run.scheduled_at, brief=False))
        )
        end = self._end(run)
        return Text.assemble(
            ("! " if item.at_risk else "  ", f"bold {look.bad}"),
            fitted(when, _WHEN),
            fitted(name, self._name + 1),
            fitted(look.badge(shown(run)), 14)[: self._badge],
            (f" {self.clock.local(end):%H:%M} " if end else " " * 7, look.muted),
            self._track(item),
            " ",
            look.joined(self._notes(item)),
        )

    def _end(self, run: RunSummary) -> Instant | None:
        return run.finished_at if run.started_at is not None and run.state not in HELD else None

    def _track(self, streak: Coming) -> Text:
        look, axis, track = self.look, self._axis, Track(self._axis)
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

    def _notes(self, streak: Coming) -> list[Text]:
        """The most urgent first, since the line may be cut."""
        look, run, now = self.look, streak.first, self.forecast.since
        repeats = (
            f"×{len(streak.runs):,}{'+' * streak.goes_on}" if len(streak.runs) > 1 or streak.goes_on else ""
        )
        notes = [Text(repeats, look.strong)]
        if run.state is not State.SUCCESS:
            reason = run.reason if not run.is_open else streak.waits or "still running"
            notes.append(Text(one_line(reason), look.bad if streak.at_risk else look.ink(run.state)))
        elif streak.waits and run.started_at is not None and run.started_at > max(run.scheduled_at, now):
            notes.append(Text(one_line(streak.waits), look.warning))
        if (deadline := run.deadline) is not None:
            is_known = not run.is_open or streak.at_risk
            verdict = against_deadline(run if is_known else None, deadline, now, look, is_forecast=True)
            by = Text.assemble(verdict, (f" (by {self._time(deadline, run.scheduled_at)})", look.muted))
            notes.insert(0 if streak.at_risk else len(notes), by)
        return notes

    def caption(self, item: Coming | NextTrigger) -> tuple[Text, list[Text]]:
        look = self.look
        title = Text(shortened(item.job, self.width // 2), look.strong)
        if isinstance(item, NextTrigger):
            words = f"Its next trigger is on {self.clock.local(item.at):%a %Y-%m-%d at %H:%M}."
            return rule(title, self.width, look), [Text(words)]
        run = item.first
        title = Text.assemble(
            title, (f"  run of {run.run_date}, expected ", look.muted), look.badge(shown(run))
        )
        lines = [look.joined(self._times(item)), look.joined(self._notes(item))]
        return rule(title, self.width, look), [line for line in lines if line]

    def members(self, item: Coming | NextTrigger, room: int) -> list[Text]:
        if isinstance(item, NextTrigger) or item.first.kind != "group":
            return []
        look, run = self.look, item.first
        tasks = list(islice(run.tasks.values(), max(room, 0)))
        widest = min(max((cell_len(task.name) for task in tasks), default=0), self.width // 4)
        lines = []
        for task in tasks:
            times = (
                self._time(at, run.scheduled_at)
                for at in (task.started_at, task.finished_at)
                if at and task.started_at
            )
            lines.append(
                Text.assemble(
                    "   ",
                    fitted(Text(shortened(task.name, widest)), widest + 2),
                    fitted(look.badge(shown(task)), 15),
                    (f"{' to '.join(times):16}", look.muted),
                    (one_line(task.reason), look.ink(task.state)),
                )
            )
        if lines and run.size > len(lines):
            lines[-1] = Text(f"   and {run.size - len(lines) + 1:,} more", look.muted)
        return lines

    def _times(self, streak: Coming) -> list[Text]:
        run, last, now = streak.first, streak.runs[-1], self.forecast.since
        verb = "Follows " + one_line(run.opener) if run.origin is Origin.UPSTREAM and run.opener else "Due"
        parts = [f"{verb} {self._time(run.scheduled_at)}"]
        if run.started_at is not None:
            parts.append(f"start{'ed' if run.started_at < now else 's'} {self._time(run.started_at)}")
            if (end := self._end(run)) is not None:
                parts.append(f"ends {self._time(end)}, after {span(end - run.started_at)}")
        if last is not run:
            parts.append(f"the last of {len(streak.runs):,} is due {self._time(last.scheduled_at)}")
        if streak.goes_on:
            parts.append("later runs not shown")
        untimed = streak.untimed
        caveat = f"{counted(untimed, 'task')} never timed, and taken as 1s" if untimed else ""
        return [*map(Text, parts), Text(caveat, self.look.warning)]
