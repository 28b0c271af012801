"""How a matrix is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil

from rich.text import Text

from easytask_tui.console.clock import Clock, duration
from easytask_tui.console.drawing import rule
from easytask_tui.console.history.matrix import Matrix, Measures, TaskStats
from easytask_tui.console.look import Look
from easytask_tui.console.rows.outline import Outline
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
from easytask_tui.console.text import fitted, one_line, shortened
from easytask_tui.console.timeline.verdict import time_beside
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.explain.phrases import counted, memory
from easytask_tui.engine.model.rows import REPAIRED
from easytask_tui.engine.model.runs import Origin
from easytask_tui.schedule.days import Days
from easytask_tui.store.past import Result, RunHead

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_USUAL_HEIGHT = 4  # eighths, in a trend
_BY_OPERATORS = (Origin.FORCED, Origin.BACKFILL, Origin.ALONE, Origin.MADE_UP)
_NOTABLE = 0.2  # a trend
_WIDE = 130
_RUN_WIDTH = by_width({0: 3, _WIDE: 4})
_SPARK_WIDTH = by_width({0: 0, 76: 6, _WIDE: 16})
_BESIDE_THE_RUNS = 25  # cells, apart from the name and the trend's bars


def _name_width(room: Room) -> int:
    return max(min(room.widest_name + 1, room.width // 4), 9)


def runs_that_fit(room: Room) -> int:
    return max(
        (room.width - _name_width(room) - _SPARK_WIDTH(room) - _BESIDE_THE_RUNS) // _RUN_WIDTH(room), 1
    )


def _runs_width(room: Room) -> int:
    return room.runs * _RUN_WIDTH(room)


_RUNS = Column(width=_runs_width, gap=0)
TABLE = TableLayout(
    [
        Column("NAME", _name_width),
        _RUNS,
        Column("OK", 5, align="right", gap=0),
        Column("USUAL", 8, align="right", gap=2),
        Column("TREND"),
    ]
)


def _table_of_runs(*, has_usage: bool) -> TableLayout:
    """For the lines under the matrix. With CPU and memory, a narrow screen has room only for a state's letter."""
    state = by_width({0: LETTER_WIDTH, 100: BADGE_WIDTH}) if has_usage else BADGE_WIDTH
    return TableLayout(
        [
            Column(width=1),  # the run at the cursor
            Column("RUN", 20, gap=1 if has_usage else 2),
            Column("STARTED", lambda room: room.widest_name, gap=1 if has_usage else 2),
            Column(" STATE", state, gap=1 if has_usage else 0, short_title="ST"),
            Column("TOOK", 7, align="right", gap=1 if has_usage else 2),
            Column("CPU", 7 if has_usage else 0, align="right"),
            Column("MEMORY", 9 if has_usage else 0, align="right", gap=2),
            Column("NOTE"),
        ],
        indent=0,
        spare=0,
    )


@dataclass(frozen=True)
class RunsInView:
    """The part of a matrix that is on screen."""

    matrix: Matrix
    runs: Sequence[RunHead]
    run: RunHead  # at the cursor
    table: SizedTable
    look: Look
    clock: Clock
    now: float
    outline: Outline

    @property
    def _run_width(self) -> int:
        return _RUN_WIDTH(self.table.room)

    def runs_from_cursor(self, x: int) -> int:
        """How many runs a click there is to the right of the cursor."""
        if self.table.column_at(x) is not _RUNS:
            return 0
        return (x - self.table.start_of(_RUNS)) // self._run_width - self.runs.index(self.run)

    def _results(self, name: str) -> list[Result | None]:
        return [self.matrix.result(run, name) for run in self.runs]

    def _stats(self, name: str) -> TaskStats:
        counting = (run for run in self.runs if run.id not in self.matrix.redone)
        return TaskStats.of([self.matrix.result(run, name) for run in counting])

    def _failed_items(self, name: str, result: Result | None) -> int:
        row = self.outline.row(name)
        return self.outline.failed_items(name) if row and result and row.run_id == result.id else 0

    def _took(self, result: Result | None) -> float | None:
        if result is None or result.started_at is None:
            return None
        return max((result.finished_at or int(self.now)) - result.started_at - result.waited, 0)

    def bars(self, name: str, height: int) -> list[Text]:
        """How long it took in each run, from zero."""
        look, results = self.look, self._results(name)
        took = [self._took(each) for each in results]
        longest = max((each for each in took if each is not None), default=0)
        eighths = [0 if each is None else max(ceil(8 * height * each / (longest or 1)), 1) for each in took]
        scale = {height - 1: f"{duration(longest)} ┤" if longest else "│"}
        lines = []
        for level in reversed(range(height)):
            line = Text.assemble((f"{scale.get(level, '│'):>{self.table.start_of(_RUNS)}}", look.muted))
            for result, tall in zip(results, eighths, strict=True):
                sign = _EIGHTHS[max(min(tall - 8 * level, 8), 0)]
                wide = sign * 3 if self._run_width > 3 else f" {sign} "
                line.append(wide.ljust(self._run_width), look.ink(shown(result)) if result else "")
            lines.append(line)
        lines[0].append(f" time taken by {shortened(name.rpartition('/')[2], 30)}", look.muted)
        return lines

    def heading(self) -> list[Text]:
        """Months over days; or, where a date has several runs, dates over times."""
        runs = self.runs
        if 4 * len({run.run_date for run in runs}) >= 3 * len(runs):
            broad = [f"{run.run_date:%b %Y}" for run in runs]
            fine = [f"{run.run_date.day:2}" for run in runs]
        else:
            broad = [f"{run.run_date:%a} {run.run_date.day} {run.run_date:%b}" for run in runs]
            fine = [f"{self.clock.local(run.scheduled_at):%H:%M}" for run in runs]
        return [
            self.table.above(_RUNS, Text(" ") + self._labels(broad, repeated=False)),
            self.table.heading({_RUNS: self._labels(fine, repeated=True)}),
        ]

    def _labels(self, labels: Sequence[str], *, repeated: bool) -> Text:
        line, before, room = Text(), None, self._run_width * len(labels) + 2
        for place, (run, label) in enumerate(zip(self.runs, labels, strict=True)):
            x = place * self._run_width
            fits = x + len(label) < room if repeated else label != before
            if fits and (x > len(line) or not place):
                style = self.look.cursor_name if repeated and run is self.run else self.look.muted
                line.append(" " * (x - len(line))).append(label, style)
                before = label
        return line

    def cells_of(self, name: str, *, at_cursor: bool) -> Sequence[Cell]:
        look, results = self.look, self._results(name)
        stats, marked = self._stats(name), self.run if at_cursor else None
        letters = (
            self._letter(name, result, is_marked=run is marked)
            for run, result in zip(self.runs, results, strict=True)
        )
        return (
            Name(name.rpartition("/")[2], before=Text(" ")) if "/" in name else Name(name, look.strong),
            Text().join(letters),
            Text(
                "" if stats.rate is None else f"{stats.rate}%",
                look.muted if stats.rate == 100 else f"bold {look.bad}",
            ),
            Text("" if stats.took.usual is None else duration(stats.took.usual), look.muted),
            self._trend(stats.took),
        )

    def _letter(self, name: str, result: Result | None, *, is_marked: bool) -> Text:
        look = self.look
        if result is None:
            letter, ink = "·", look.faint
        elif result.repaired and shown(result) is State.SUCCESS:
            letter, ink = REPAIRED, f"bold {look.warning}"
        else:
            letter, ink = shown(result).value, look.badges[shown(result)].letter
        before, after = ("[", "]") if is_marked else (" ", " ")
        if self._failed_items(name, result):
            after, ink = "✗", look.badges[State.FAILED].letter
        return fitted(Text(before + letter + after, ink), self._run_width)

    def _trend(self, measures: Measures) -> Text:
        look, width = self.look, _SPARK_WIDTH(self.table.room)
        latest = measures.values[-width:] if width else []
        heights = (min(max(round(_USUAL_HEIGHT * each / (measures.usual or 1)), 1), 7) for each in latest)
        bars = "".join(_EIGHTHS[height] for height in heights)
        percent = min(round(100 * (measures.trend or 0)), 999)
        change = f"{percent:+}%".rjust(6) if percent else ""
        return Text.assemble(
            (bars.ljust(width), look.accent),
            (change, look.warning if percent > 100 * _NOTABLE else look.muted),
        )

    def caption(self, name: str, width: int, room: int) -> list[Text]:
        """The run at the cursor, among as many of its neighbours as there is room for, latest first."""
        look, stats = self.look, self._stats(name)
        tried = stats.successes + stats.failures
        title = Text.assemble(
            (shortened(name, width // 2), look.strong),
            (f"  {stats.successes} of {counted(tried, 'run')} succeeded" if tried else "", look.muted),
        )
        has_usage = any(each and each.cpu_seconds is not None for each in self._results(name))
        widest_start = max(len(self._start(run, name)) for run in self.runs)
        table = _table_of_runs(has_usage=has_usage).fit(Room(width, widest_start), look)
        lines = [rule(title, width, look)]
        if stats.cpu.values:
            usual = self._usually("CPU", stats.cpu, duration), self._usually("Memory", stats.memory, _size)
            lines.append(Text("   ").join([Text(), *usual]))
        if has_usage:
            lines.append(table.heading())
        runs, room = self.runs[::-1], max(room - len(lines), 1)
        first = max(min(runs.index(self.run) - room // 2, len(runs) - room), 0)
        return [*lines, *(table.line(self._cells_of_run(run, name)) for run in runs[first : first + room])]

    def _usually(self, label: str, measures: Measures, in_words: Callable[[float], str]) -> Text:
        if measures.usual is None:
            return Text()
        return Text.assemble(
            (f"{label} usually ", self.look.muted), f"{in_words(measures.usual)} ", self._trend(measures)
        )

    def _start(self, run: RunHead, name: str) -> str:
        result = self.matrix.result(run, name)
        began = (result and result.started_at) or run.scheduled_at
        return time_beside(began, Days(self.clock.zone).start_of(run.run_date), self.clock, seconds=True)

    def _cells_of_run(self, run: RunHead, name: str) -> Sequence[Cell]:
        look, result, at_cursor = self.look, self.matrix.result(run, name), run is self.run
        ink = "" if at_cursor else look.muted
        when = (
            Text("▸" if at_cursor else "", look.accent),
            Text(
                f"{run.run_date:%a %Y-%m-%d} {self.clock.local(run.scheduled_at):%H:%M}",
                look.strong if at_cursor else look.muted,
            ),
            Text(self._start(run, name), ink),
        )
        if result is None:
            return *when, Text(
                f"no part in this run · {one_line(run.result.reason)}".rstrip(" ·"), look.muted
            )
        took, failed = self._took(result), self._failed_items(name, result)
        parts = (
            "redone" if run.id in self.matrix.redone else "",
            f"{counted(failed, 'item')} failed" if failed else "",
            "repaired after a failure" if result.repaired else "",
            result.reason,
            run.origin.value if run.origin in _BY_OPERATORS else "",
            result.note,
        )
        words = " · ".join(one_line(each) for each in parts if each)
        return (
            *when,
            shown(result),
            Text("" if took is None else duration(took), ink),
            Text("" if result.cpu_seconds is None else duration(result.cpu_seconds), ink),
            Text("" if result.peak_memory_bytes is None else memory(result.peak_memory_bytes), ink),
            Text(words, look.ink(result.state) if result.state in BAD | {State.RESTARTING} else look.muted),
        )


def _size(size: float) -> str:
    return memory(round(size))
