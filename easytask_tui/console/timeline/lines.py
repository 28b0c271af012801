"""How a chart is drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.text import Text

from easytask_tui.console.clock import Clock, duration
from easytask_tui.console.drawing import rule
from easytask_tui.console.look import Look
from easytask_tui.console.shown import Success, shown
from easytask_tui.console.table import (
    BADGE_WIDTH,
    LETTER_WIDTH,
    Cell,
    Column,
    Name,
    SizedTable,
    TableLayout,
    by_width,
)
from easytask_tui.console.text import one_line, shortened
from easytask_tui.console.timeline.axis import Axis, Track
from easytask_tui.console.timeline.chart import Activity, Chart, Period, outcome
from easytask_tui.console.timeline.verdict import against_deadline, time_beside
from easytask_tui.definitions.names import label_of_item
from easytask_tui.definitions.states import BAD, LIVE, State
from easytask_tui.engine.explain.phrases import counted, some, span
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.schedule.days import Instant
from easytask_tui.service.reading.summaries import RunSummary, TaskSummary

SIGNS = {Activity.DEPENDING: "·", Activity.DELAYED: "─", Activity.EXPECTED: "░", Activity.RUNNING: "▆"}
WENT_WRONG, CRITICAL, NOW, DEADLINE = "✗", "◆", "│", "┃"
_WIDE = 130
_PATH_NAMED = 12
_TRACK = Column()
TABLE = TableLayout(
    [
        Column(width=1),  # whether it is on the critical path
        Column("NAME", lambda room: max(min(room.widest_name + 2, room.width // 4), 8)),
        Column(" STATE", by_width({0: LETTER_WIDTH, _WIDE: BADGE_WIDTH}), gap=0),
        Column("TOOK", 8, align="right", gap=by_width({0: 2, _WIDE: 0})),
        Column("USUAL", by_width({0: 0, _WIDE: 8}), align="right", gap=2),
        _TRACK,
    ],
    indent=0,
)


@dataclass(frozen=True)
class Gantt:
    """A chart as it is at one moment, seen through a window of time."""

    chart: Chart
    look: Look
    clock: Clock
    now: Instant
    window: tuple[Instant, Instant]

    def _axis(self, table: SizedTable) -> Axis:
        return Axis(*self.window, max(table.width_of(_TRACK), 2))

    @property
    def _shows_now(self) -> bool:
        return self.chart.is_open or self.now < (self.chart.run.deadline or 0)

    def _time(self, at: Instant, *, seconds: bool = True) -> str:
        return time_beside(at, self.chart.run.opened_at, self.clock, seconds=seconds)

    # Above

    def summary(self) -> list[Text]:
        run, look = self.chart.run, self.look
        started = f"Started {self._time(run.started_at)}" if run.started_at else "Not started"
        lines = [look.joined([started, self._ending()])]
        if (deadline := run.deadline) is not None:
            ending = self.chart.expected if self.chart.is_open else run
            verdict = against_deadline(ending, deadline, self.now, look)
            lines.append(Text.assemble(f"Must finish by {self._time(deadline, seconds=False)}: ", verdict))
        return lines

    def _ending(self) -> Text:
        chart, look, expected = self.chart, self.look, self.chart.expected
        if not chart.is_open:
            return Text(f"ended {self._time(chart.run.finished_at)}" if chart.run.finished_at else "")
        if expected is None:
            return Text("calculating its end…" if chart.awaits_estimate else "its end is unknown", look.muted)
        if expected.is_open or expected.finished_at is None:
            return Text("it will not end by itself within a week", look.warning)
        return Text.assemble(
            "expected to end ",
            "" if expected.state is State.SUCCESS else (f"{expected.state.name} ", look.ink(expected.state)),
            "at ",
            (self._time(expected.finished_at), look.strong),
            (self._caveat(), look.warning),
        )

    def _caveat(self) -> str:
        usual, untimed = self.chart.usual, 0
        for task in self.chart.run.tasks.values():
            if (later := self.chart.expected_of(task)) is None or later.started_at is None:
                continue
            began = task.attempt_started_at if task.state in LIVE else None
            if task.full_name not in usual:
                untimed += 1
            elif began and self.now - began > usual[task.full_name] + 1:
                return f" or later: {shortened(task.name, 20)} is overdue"
        return f" or later: {counted(untimed, 'task')} never timed" if untimed else ""

    def heading(self, table: SizedTable) -> list[Text]:
        look, run = self.look, self.chart.run
        flags = [(self.now, "▼", "now", f"bold {look.accent}")] if self._shows_now else []
        if (deadline := run.deadline) is not None:
            flags.append((deadline, "┳", f"by {self._time(deadline, seconds=False)}", look.warning))
        axis = self._axis(table)
        return [
            table.above(_TRACK, axis.labels(self.clock, look)),
            table.heading({_TRACK: axis.ruler(self.clock, look, flags)}),
        ]

    # Lanes

    def cells_of(
        self, of: RunSummary | TaskSummary, table: SizedTable, *, is_critical: bool
    ) -> Sequence[Cell]:
        look, usual = self.look, self.chart.usual.get(of.full_name)
        if isinstance(of, RunSummary):
            name = Name(of.full_name, look.strong)
        else:
            indent = Text(" " if self.chart.run.kind == "group" else "")
            name = Name(of.name, look.strong if is_critical else "", before=indent)
            if of.has_items:
                usual = None  # it is that of one item
        took = (
            ""
            if of.started_at is None
            else duration(max((of.finished_at or int(self.now)) - of.started_at, 0))
        )
        return (
            Text(CRITICAL if is_critical else "", look.accent),
            name,
            shown(of),
            Text(took, "" if of.state in LIVE else look.muted),
            Text("" if usual is None else duration(usual), look.muted),
            self._track(of, self._axis(table)),
        )

    def _track(self, of: RunSummary | TaskSummary, axis: Axis) -> Text:
        look, track = self.look, Track(axis)
        inks = {
            Activity.DEPENDING: look.faint,
            Activity.DELAYED: look.warning,
            Activity.EXPECTED: look.accent,
        }
        periods = self._of_run(of) if isinstance(of, RunSummary) else self.chart.periods(of)
        for activity, start, end, state in periods:
            end = self.now if end is None else end
            if activity is Activity.RUNNING:
                sign = "━" if isinstance(of, RunSummary) else SIGNS[activity]
                track.paint(start, end, sign, self._ink(of, state), last=WENT_WRONG if state in BAD else "")
            elif activity is Activity.EXPECTED:
                sign = "┅" if isinstance(of, RunSummary) else SIGNS[activity]
                track.paint(max(start, self.now), max(end, self.now), sign, inks[activity])
            elif axis.cell(end) > axis.cell(start):
                track.paint(start, end, SIGNS[activity], inks[activity])
        if (deadline := self.chart.run.deadline) is not None:
            track.write(axis.cell(deadline), DEADLINE, look.warning)
        if self._shows_now:
            track.write(axis.cell(self.now), NOW, look.faint)
        return track.drawn()

    def _ink(self, of: RunSummary | TaskSummary, outcome: State) -> str:
        """No attempt of a stale result is drawn as a good one."""
        is_stale = outcome is State.SUCCESS and shown(of) is Success.STALE
        return self.look.ink(Success.STALE if is_stale else outcome)

    def _of_run(self, run: RunSummary) -> Iterator[Period]:
        yield Period(Activity.DEPENDING, run.opened_at, run.started_at or run.finished_at)
        if (later := self.chart.expected) and later.started_at and later.finished_at:
            yield Period(Activity.EXPECTED, later.started_at, later.finished_at)
        if run.started_at is not None:
            yield Period(Activity.RUNNING, run.started_at, run.finished_at, run.state)

    # Below

    def key(self) -> Text:
        look = self.look
        signs = [
            ("▆▆", look.ink(State.SUCCESS), "ran"),
            (WENT_WRONG, look.ink(State.FAILED), "failed"),
            ("··", look.muted, "dependency"),
            ("──", look.warning, "delayed"),
            ("░░", look.accent, "expected"),
            (CRITICAL, look.accent, "critical path"),
        ]
        parts = (Text.assemble((sign, style), (f" {word}", look.muted)) for sign, style, word in signs)
        return Text.assemble("   ", Text("  ").join(parts))

    def caption(self, of: RunSummary | TaskSummary, width: int, room: int) -> list[Text]:
        look = self.look
        title = Text.assemble((shortened(of.full_name, width // 2), look.strong), "  ", look.badge(shown(of)))
        words = look.joined([Text(one_line(of.reason), look.ink(shown(of))), one_line(of.note or "")])
        if isinstance(of, RunSummary):
            lines = [words, self._path()]
        else:
            later, attempts = self.chart.expected_of(of), self.chart.attempts.get(of.id, ())
            failed = [label_of_item(item) for item in of.failed_items]
            failures = Text(
                one_line(f"{counted(len(failed), 'item')} failed: {some(failed)}") if failed else "", look.bad
            )
            words = look.joined(
                [words, failures, self._delay(of), self._expected(of, later) if later else ""]
            )
            latest = attempts[-max(room - 1 - bool(words), 1) :]
            lines = [words, *(self._attempt(of, each) for each in latest)]
        return [rule(title, width, look), *(Text.assemble(" ", line) for line in lines if line)]

    def _path(self) -> Text:
        path = self.chart.critical
        named = [shortened(task.name, 24) for task in path[:_PATH_NAMED]]
        named += [f"{len(path) - _PATH_NAMED:,} more"] if len(path) > _PATH_NAMED else []
        return Text.assemble(("Critical path: ", self.look.muted), " → ".join(named)) if path else Text()

    def _delay(self, task: TaskSummary) -> str:
        delays = (each for each in self.chart.periods(task) if each.activity is Activity.DELAYED)
        seconds = round(sum((each.end or self.now) - each.start for each in delays))
        return f"delayed by {span(seconds)}" if seconds > 0 else ""

    def _expected(self, task: TaskSummary, later: TaskSummary) -> str:
        if later.finished_at is None:
            return ""
        if later.started_at is None:
            return f"expected to be {later.state.name}"
        start = "" if task.started_at else f"to start {self._time(later.started_at)} and "
        return f"expected {start}to end {self._time(later.finished_at)}"

    def _attempt(self, task: TaskSummary, attempt: Attempt) -> Text:
        look, state, began = self.look, outcome(task, attempt), attempt.started_at or attempt.decided_at
        end = attempt.finished_at
        if attempt.ending is Ending.EXITED and attempt.exit_code is not None:
            how = f"exit {attempt.exit_code}"
        elif attempt.ending:
            how = attempt.ending.value
        else:
            how = "running" if attempt.started_at else "starting"
        return Text.assemble(
            (f"attempt {attempt.number:<3}", look.muted),
            f"{self._time(began)} to {self._time(end) if end else 'now':8}",
            f"{duration(max((end or int(self.now)) - began, 0)):>9}  ",
            (how, self._ink(task, state)),
            (f"  on {one_line(attempt.host)}" if attempt.host else "", look.muted),
        )
