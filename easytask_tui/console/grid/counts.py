"""The line that counts the open problems, and the tasks by state."""

from rich.text import Text

from easytask_tui.console.keys import key_for
from easytask_tui.console.live import Live
from easytask_tui.console.look import Look
from easytask_tui.console.shown import worst_first
from easytask_tui.engine.explain.phrases import counted


def counts(live: Live, look: Look, width: int) -> Text:
    """The counts of tasks, worst first. When room is short, the least urgent states show only their letter."""
    present = worst_first(live.outline.counts)
    problems = _problems(live, look)
    for worded in range(len(present), -1, -1):
        line = problems + Text("   " if worded == len(present) else "  ").join(
            Text.assemble(
                (f"{count:,} ", look.strong),
                (state.name if rank < worded else state.value, look.badges[state].word),
            )
            for rank, (state, count) in enumerate(present)
        )
        if line.cell_len <= width:
            break
    if live.is_outdated:
        line.stylize("dim")
    return line


def _problems(live: Live, look: Look) -> Text:
    if not (count := len(live.outline.problems)):
        return Text(" ")
    words = f"{counted(count, 'problem')} ({key_for('problems')})"
    return Text.assemble(" ", (words, f"bold {look.bad}"), (" │ ", look.faint))
