"""How a matrix is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

from rich.text import Text

from easytask_tui.console.clock import Clock, duration
from easytask_tui.console.drawing import rule
from easytask_tui.console.history.matrix import Matrix, TaskStats
from easytask_tui.console.look import Look
from easytask_tui.console.rows.outline import Outline
from easytask_tui.console.shown import shown
from easytask_tui.console.text import fitted, one_line, shortened
from easytask_tui.console.timeline.verdict import time_beside
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.rows import REPAIRED
from easytask_tui.engine.model.runs import Origin
from easytask_tui.schedule.days import Days
from easytask_tui.store.past import Result, RunHead

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_USUAL_HEIGHT = 4  # eighths, in a trend
_BY_OPERATORS = (Origin.FORCED, Origin.BACKFILL, Origin.ALONE, Origin.MADE_UP)
_NOTABLE = 0.2  # a trend


class MatrixColumns(NamedTuple):
    name: int
    cell: int
    runs: int  # how many there is room for
    spark: int

    @classmethod
    def for_a(cls, width: int, widest_name: int) -> "MatrixColumns":
        name = max(min(widest_name + 1, width // 4), 9)
        cell, spark = (4, 16) if width >= 130 else (3, 6 * (width >= 76))
        return cls(name, cell, max((width - name - spark - 25) // cell, 1), spark)

    @property
    def margin(self) -> int:
        return self.name + 3


@dataclass(frozen=True)
class Painter:
    matrix: Matrix
    runs: Sequence[RunHead]  # those on screen
    run: RunHead  # at the cursor
    columns: MatrixColumns
    look: Look
    clock: Clock
    now: float
    outline: Outline

    def _results(self, name: str) -> list[Result | None]:
        return [self.matrix.result(run, name) for run in self.runs]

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
            line = Text.assemble((f"{scale.get(level, '│'):>{self.columns.margin}}", look.muted))
            for result, tall in zip(results, eighths, strict=True):
                sign = _EIGHTHS[max(min(tall - 8 * level, 8), 0)]
                wide = sign * 3 if self.columns.cell > 3 else f" {sign} "
                line.append(wide.ljust(self.columns.cell), look.ink(shown(result)) if result else "")
            lines.append(line)
        lines[0].append(f" time taken by {shortened(name.rpartition('/')[2], 30)}", look.muted)
        return lines

    def heading(self) -> list[Text]:
        """Months over days; or, where a date has several runs, dates over times."""
        look, columns, runs = self.look, self.columns, self.runs
        if 4 * len({run.run_date for run in runs}) >= 3 * len(runs):
            broad = [f"{run.run_date:%b %Y}" for run in runs]
            fine = [f"{run.run_date.day:2}" for run in runs]
        else:
            broad = [f"{run.run_date:%a} {run.run_date.day} {run.run_date:%b}" for run in runs]
            fine = [f"{self.clock.local(run.scheduled_at):%H:%M}" for run in runs]
        titles = f"{'OK':>5}{'USUAL':>8}  TREND"
        return [
            Text.assemble(" " * (columns.margin + 1), self._labels(broad, repeated=False)),
            Text.assemble(
                (f"  {'NAME':{columns.name + 1}}", look.muted),
                fitted(self._labels(fine, repeated=True), columns.cell * len(runs) + 2),
                (titles[2:], look.muted),
            ),
        ]

    def _labels(self, labels: Sequence[str], *, repeated: bool) -> Text:
        line, before, room = Text(), None, self.columns.cell * len(labels) + 2
        for place, (run, label) in enumerate(zip(self.runs, labels, strict=True)):
            x = place * self.columns.cell
            fits = x + len(label) < room if repeated else label != before
            if fits and (x > len(line) or not place):
                style = self.look.cursor_name if repeated and run is self.run else self.look.muted
                line.append(" " * (x - len(line))).append(label, style)
                before = label
        return line

    def line(self, name: str, *, at_cursor: bool) -> Text:
        look, columns, results = self.look, self.columns, self._results(name)
        is_member = "/" in name
        style = look.cursor_name if at_cursor else "" if is_member else look.strong
        label = " " * is_member + shortened(name.rpartition("/")[2], columns.name - is_member)
        line = Text.assemble(" ", fitted(Text(label, style), columns.name), " ")
        for run, result in zip(self.runs, results, strict=True):
            letter, ink = (
                (shown(result).value, look.badges[shown(result)].letter) if result else ("·", look.faint)
            )
            if result and result.repaired and shown(result) is State.SUCCESS:
                letter, ink = REPAIRED, f"bold {look.warning}"
            before, after = ("[", "]") if at_cursor and run is self.run else (" ", " ")
            if self._failed_items(name, result):
                after, ink = "✗", look.badges[State.FAILED].letter
            line.append(before + letter + after, ink)
            line.append(" " * (columns.cell - 3))
        return line + self._stats(TaskStats.of(results))

    def _stats(self, stats: TaskStats) -> Text:
        look, rate, usual, trend = self.look, stats.rate, stats.usual, stats.trend
        spark = stats.durations[-self.columns.spark :] if self.columns.spark else []
        signs = "".join(
            _EIGHTHS[min(max(round(_USUAL_HEIGHT * each / (usual or 1)), 1), 7)] for each in spark
        )
        percent = min(round(100 * (trend or 0)), 999)
        return Text.assemble(
            (f"{'' if rate is None else f'{rate}%':>5}", look.muted if rate == 100 else f"bold {look.bad}"),
            (f"{'' if usual is None else duration(usual):>8}  ", look.muted),
            (f"{signs:{self.columns.spark}}", look.accent),
            (
                f"{percent:+}%".rjust(6) if percent else "",
                look.warning if percent > 100 * _NOTABLE else look.muted,
            ),
        )

    def caption(self, name: str, width: int, room: int) -> list[Text]:
        """The run at the cursor, among as many of its neighbours as there is room for, latest first."""
        look, stats = self.look, TaskStats.of(self._results(name))
        tried = stats.successes + stats.failures
        title = Text.assemble(
            (shortened(name, width // 2), look.strong),
            (f"  {stats.successes} of {counted(tried, 'run')} succeeded" if tried else "", look.muted),
        )
        runs, room = self.runs[::-1], max(room - 1, 1)
        first = max(min(runs.index(self.run) - room // 2, len(runs) - room), 0)
        return [rule(title, width, look), *(self._run_line(run, name) for run in runs[first : first + room])]

    def _run_line(self, run: RunHead, name: str) -> Text:
        look, result, at_cursor = self.look, self.matrix.result(run, name), run is self.run
        when = Text.assemble(
            (" ▸ " if at_cursor else "   ", look.accent),
            (
                f"{run.run_date:%a %Y-%m-%d} {self.clock.local(run.scheduled_at):%H:%M}  ",
                look.strong if at_cursor else look.muted,
            ),
        )
        start = Days(self.clock.zone).start_of(run.run_date)
        began = (result and result.started_at) or run.scheduled_at
        when.append(
            f"{time_beside(began, start, self.clock, seconds=True)}  ", "" if at_cursor else look.muted
        )
        if result is None:
            return when.append(
                f"no part in this run · {one_line(run.result.reason)}".rstrip(" ·"), look.muted
            )
        took = self._took(result)
        origin = run.origin.value if run.origin in _BY_OPERATORS else ""
        failed = self._failed_items(name, result)
        parts = (
            f"{counted(failed, 'item')} failed" * bool(failed),
            "repaired after a failure" * result.repaired,
            result.reason,
            origin,
            result.note,
        )
        words = " · ".join(one_line(each) for each in parts if each)
        return Text.assemble(
            when,
            fitted(look.badge(shown(result)), 14),
            (f"{'' if took is None else duration(took):>7}  ", "" if at_cursor else look.muted),
            (words, look.ink(result.state) if result.state in BAD | {State.RESTARTING} else look.muted),
        )
