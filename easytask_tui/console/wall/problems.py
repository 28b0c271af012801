"""The list beside the cells: what is wrong, by name."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events

from easytask_tui.console.drawing import Drawn
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.rows.problems import in_words, rank_of
from easytask_tui.console.text import shortened
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.store.problems import ProblemRecord


class ProblemList(Drawn):
    def __init__(self, live: Live, look: Look, choose: Callable[[str], None]) -> None:
        super().__init__(self._lay_out, id="wall-problems")
        self._live, self._look, self._choose = live, look, choose
        self._cursor: str | None = None
        self._names: list[str] = []  # of what each line under the heading is about

    def show(self, cursor: str | None) -> None:
        self._cursor = cursor
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if 0 < event.y <= len(self._names) and self._live.outline.row(self._names[event.y - 1]):
            self._choose(self._names[event.y - 1])

    def _lay_out(self, width: int) -> list[Text]:
        lines = self._lines_for(self._live.outline.problems.records, width - 2) if self._live.loaded else []
        lines += [Text()] * (self.size.height - len(lines))
        return [Text.assemble(("│", self._look.faint), line) for line in lines]

    def _lines_for(self, problems: Sequence[ProblemRecord], width: int) -> list[Text]:
        look, room = self._look, self.size.height - 1
        self._names = []
        if not problems:
            return [
                Text(" No problems when last known", look.muted)
                if self._live.is_outdated
                else Text(" No problems", look.good)
            ]
        heading = Text(f" {counted(len(problems), 'problem')}", f"bold {look.bad}")
        # Names come before reasons: a reason has its own line only if that pushes no name off the screen.
        on_two_lines = 2 * len(problems) <= room
        listed = problems if len(problems) <= room else problems[: max(room - 1, 0)]
        lines = [heading]
        for problem in listed:
            entry = self._entry(problem, width, on_two_lines=on_two_lines)
            lines += entry
            self._names += [problem.name] * len(entry)
        if len(listed) < len(problems):
            lines.append(Text(f" and {len(problems) - len(listed):,} more", look.muted))
        return lines

    def _entry(self, problem: ProblemRecord, width: int, *, on_two_lines: bool) -> list[Text]:
        look, at_cursor = self._look, problem.name == self._cursor
        name = Text.assemble(
            ("▌" if at_cursor else " ", look.accent),
            (shortened(labelled(problem.name), width), look.cursor_name if at_cursor else look.strong),
        )
        why = Text(in_words(problem), look.warning if rank_of(problem) else look.bad)
        if on_two_lines:
            return [name, Text.assemble("   ", why)]
        return [Text.assemble(name, "  ", why) if width - name.cell_len > 8 else name]
