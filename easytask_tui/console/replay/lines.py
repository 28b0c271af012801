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
from easytask_tui.console.table import BADGE_WIDTH, Cell, Column, Name, Room, TableLayout
from easytask_tui.console.text import one_line, shortened
from easytask_tui.console.timeline.axis import Axis, Track
from easytask_tui.console.timeline.verdict import time_beside
from easytask_tui.definitions.names import labelled
from easytask_tui.definitions.states import BAD
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.engine.model.rows import Row
from easytask_tui.schedule.days import Instant

_SINCE = Column("SINCE", 12, align="right", gap=2)
TABLE = TableLayout(
    [
        Column(width=2),  # whether it has just changed, and the fold
        Column("NAME", lambda room: max(min(room.widest_name + 1, room.width // 3), 8)),
        Column(" STATE", BADGE_WIDTH),
        _SINCE,
        Column("NOTE"),
    ],
    indent=0,
)
_STORY = TableLayout([_SINCE, Column(width=BADGE_WIDTH, gap=2), Column()], indent=0, spare=0)


def scrubber(moment: PastGrid, start: Instant, width: int, clock: Clock, look: Look) -> Text:
    """Where the moment lies between the start of the journal and now."""
    began = f" {clock.local(start):%Y-%m-%d %H:%M} "
    axis = Axis(start, max(clock.now(), start + 1), max(width - len(began) - 5, 2))
    track, at = Track(axis), min(moment.mark.at, axis.end)
    track.paint(start, at, "━", look.warning)
    track.paint(at, at, "●", f"bold {look.warning}")
    return Text.assemble((began, look.muted), track.drawn(("─", look.faint)), (" now", look.muted))


def counts(outline: Outline, look: Look) -> Text:
    return Text(" ") + Text("  ").join(
        Text.assemble((f"{count:,} ", look.strong), (state.name, look.badges[state].word))
        for state, count in worst_first(outline.counts)
    )


def cells_of(row: Row, moment: PastGrid, outline: Outline, clock: Clock, look: Look) -> Sequence[Cell]:
    entry, has_changed = moment.entries[row.name], row.name in moment.changed
    arrow, style = " ", ""
    if row.kind == "group":
        arrow, style = "▸" if outline.is_folded(row.name) else "▾", look.strong
    return (
        Text.assemble(("•" if has_changed else " ", f"bold {look.warning}"), (arrow, look.muted)),
        Name(label_of(row), style, before=Text(" " * INDENT * depth_of(row))),
        shown(row),
        Text(_since(entry, moment, clock), look.warning if has_changed else look.muted),
        _note(entry, look),
    )


def story(
    name: str, entries: Sequence[JournalEntry], moment: PastGrid, width: int, clock: Clock, look: Look
) -> list[Text]:
    """How a row came to its state."""
    title = Text.assemble((shortened(labelled(name), width // 2), look.strong), ("  until then", look.muted))
    table, lines = _STORY.fit(Room(width), look), [rule(title, width, look)]
    for entry in entries:
        state = shown_as(entry.state, entry.stale, entry.bypassed) if entry.state else Text()
        lines.append(table.line([Text(_since(entry, moment, clock), look.muted), state, _note(entry, look)]))
    return lines


def _since(entry: JournalEntry, moment: PastGrid, clock: Clock) -> str:
    since = time_beside(entry.at, moment.mark.at, clock, seconds=True)
    return since if len(since) <= 12 else since.split()[0]


def _note(entry: JournalEntry, look: Look) -> Text:
    return Text(one_line(entry.reason), look.ink(entry.state) if entry.state in BAD else look.muted)
