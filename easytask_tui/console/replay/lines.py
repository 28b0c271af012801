"""The lines of the replay screen."""

from collections.abc import Sequence

from rich.text import Text

from easytask_tui.console.clock import Clock
from easytask_tui.console.drawing import rule
from easytask_tui.console.look import Look
from easytask_tui.console.replay.moment import PastGrid
from easytask_tui.console.rows.outline import Outline
from easytask_tui.console.rows.tree import INDENT, depth_of, label_of
from easytask_tui.console.shown import shown, shown_as, worst_first
from easytask_tui.console.text import fitted, one_line, shortened
from easytask_tui.console.timeline.axis import Axis, Track
from easytask_tui.console.timeline.verdict import time_beside
from easytask_tui.definitions.states import BAD
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.engine.model.rows import Row
from easytask_tui.schedule.days import Instant


class Painter:
    def __init__(self, moment: PastGrid, outline: Outline, look: Look, clock: Clock, width: int) -> None:
        self._moment, self._outline = moment, outline
        self._look, self._clock, self._width = look, clock, width
        self._name_width = max(min(outline.widest_name + 1, width // 3), 8)

    def scrubber(self, start: Instant) -> Text:
        """Where the moment lies between the start of the journal and now."""
        look, clock = self._look, self._clock
        began = f" {clock.local(start):%Y-%m-%d %H:%M} "
        axis = Axis(start, max(clock.now(), start + 1), max(self._width - len(began) - 5, 2))
        track, at = Track(axis), min(self._moment.mark.at, axis.end)
        track.paint(start, at, "━", look.warning)
        track.paint(at, at, "●", f"bold {look.warning}")
        return Text.assemble((began, look.muted), track.drawn(("─", look.faint)), (" now", look.muted))

    def counts(self) -> Text:
        look = self._look
        return Text(" ") + Text("  ").join(
            Text.assemble((f"{count:,} ", look.strong), (state.name, look.badges[state].word))
            for state, count in worst_first(self._outline.counts)
        )

    def heading(self) -> Text:
        return Text(f"    {'NAME':{self._name_width}}  {'STATE':13} {'SINCE':>12}  NOTE", self._look.muted)

    def line(self, row: Row, *, at_cursor: bool) -> Text:
        look, moment, is_group = self._look, self._moment, row.kind == "group"
        entry, changed = moment.entries[row.name], row.name in moment.changed
        style = look.cursor_name if at_cursor else look.strong if is_group else ""
        margin = " " * INDENT * depth_of(row)
        name = margin + shortened(label_of(row), self._name_width - len(margin))
        return Text.assemble(
            ("•" if changed else " ", f"bold {look.warning}"),
            (("▸ " if self._outline.is_folded(row.name) else "▾ ") if is_group else "  ", look.muted),
            fitted(Text(name, style), self._name_width + 1),
            fitted(look.badge(shown(row)), 14),
            (f" {self._since(entry):>12}  ", look.warning if changed else look.muted),
            self._note(entry),
        )

    def story(self, entries: Sequence[JournalEntry]) -> list[Text]:
        """How the row at the cursor came to its state."""
        look, name = self._look, shortened(self._outline.focus or "", self._width // 2)
        title = Text.assemble((name, look.strong), ("  until then", look.muted))
        lines = (
            Text.assemble(
                (f" {self._since(each):>12}  ", look.muted),
                fitted(
                    look.badge(shown_as(each.state, each.stale, each.bypassed)) if each.state else Text(), 16
                ),
                self._note(each),
            )
            for each in entries
        )
        return [rule(title, self._width, look), *lines]

    def _since(self, entry: JournalEntry) -> str:
        since = time_beside(entry.at, self._moment.mark.at, self._clock, seconds=True)
        return since if len(since) <= 12 else since.split()[0]

    def _note(self, entry: JournalEntry) -> Text:
        look = self._look
        return Text(one_line(entry.reason), look.ink(entry.state) if entry.state in BAD else look.muted)
