"""The list beside the cells: what is wrong, by name."""

from collections import Counter
from collections.abc import Callable, Sequence

from rich.text import Text
from textual import events

from easytask_tui.console.drawing import Drawn
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.shown import Success, shown
from easytask_tui.console.text import one_line, shortened
from easytask_tui.console.trouble import Trouble, trouble_of
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.rows import Row


class Problems(Drawn):
    def __init__(self, live: Live, look: Look, choose: Callable[[str], None]) -> None:
        super().__init__(self._lay_out, id="wall-problems")
        self._live, self._look, self._choose = live, look, choose
        self._rows: Sequence[Row] | None = None  # None until they are known
        self._cursor: str | None = None
        self._names: list[str] = []  # of what each line under the heading is about

    def show(self, rows: Sequence[Row] | None, cursor: str | None) -> None:
        self._rows, self._cursor = rows, cursor
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if 0 < event.y <= len(self._names):
            self._choose(self._names[event.y - 1])

    def _lay_out(self, width: int) -> list[Text]:
        lines = self._lines_for(self._rows, width - 2) if self._rows is not None else []
        lines += [Text()] * (self.size.height - len(lines))
        return [Text.assemble(("│", self._look.faint), line) for line in lines]

    def _lines_for(self, rows: Sequence[Row], width: int) -> list[Text]:
        look, room = self._look, self.size.height - 1
        self._names = []
        if not rows:
            return [
                Text(" No problems when last known", look.muted)
                if self._live.is_outdated
                else Text(" No problems", look.good)
            ]
        counts = Counter(map(trouble_of, rows))
        causes, blocked, stale = (counts[each] for each in Trouble)
        heading = Text(" ") + Text("   ").join(
            Text(words, style)
            for count, words, style in (
                (causes, counted(causes, "problem"), f"bold {look.bad}"),
                (blocked, f"{blocked:,} blocked", look.muted),
                (stale, f"{stale:,} stale", look.ink(Success.STALE)),
            )
            if count
        )
        # Names come before reasons: a reason is given only if that pushes no cause off the screen.
        explained = causes if 2 * causes < room else 0
        if 2 * len(rows) <= room:
            explained = len(rows)
        listed = len(rows) if len(rows) + explained <= room else max(room - explained - 1, 0)
        lines = [heading]
        for place, row in enumerate(rows[:listed]):
            entry = self._entry(row, width, on_two_lines=place < explained)
            lines += entry
            self._names += [row.name] * len(entry)
        if listed < len(rows):
            lines.append(Text(f" and {len(rows) - listed:,} more", look.muted))
        return lines

    def _entry(self, row: Row, width: int, *, on_two_lines: bool) -> list[Text]:
        look, is_cause = self._look, trouble_of(row) is Trouble.CAUSE
        at_cursor = row.name == self._cursor
        name = Text.assemble(
            ("▌" if at_cursor else " ", look.accent),
            (f" {shown(row).value} ", look.badges[shown(row)].letter),
            " ",
            (
                shortened(row.name, width - 4),
                look.cursor_name if at_cursor else look.strong if is_cause else "",
            ),
        )
        why = Text(
            one_line(" · ".join(filter(None, (row.reason, *row.marks)))), look.bad if is_cause else look.muted
        )
        if on_two_lines:
            return [name, Text.assemble("     ", why)]
        return [Text.assemble(name, "  ", why) if width - name.cell_len > 8 else name]
