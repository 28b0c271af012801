"""The board's moves as lines of the journal, and its verdicts as lines of the debug log."""

from easytask_tui.definitions.expression import show
from easytask_tui.engine.explain.wording import reason_of
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.engine.model.conditions import Verdict
from easytask_tui.engine.model.runs import Run, TaskRun

_LONGEST_EXPRESSION = 200


def write_moves(board: Board) -> dict[str, JournalEntry]:
    """Returns the last entry of each name."""
    last: dict[str, JournalEntry] = {}
    for move in board.moves:
        entry = JournalEntry(move.at, move.name, move.id, move.state, reason_of(move))
        before = last.get(move.name)
        if before is None or before.state is not entry.state or before != entry:
            last[move.name] = entry
            board.changes.journal.append(entry)
    board.moves.clear()
    return last


def debug_line(it: Run | TaskRun, verdict: Verdict | None) -> str:
    if isinstance(it, TaskRun) and it.attempt and verdict is None:
        return f"{it.full_name}: launching attempt {it.attempt.number}: {it.attempt.cmd}"
    outcome = (verdict and reason_of(verdict)) or "true"
    if isinstance(it, Run):
        return f"{it.job.name}: its dependency on other groups evaluated: {outcome}"
    written = show(it.definition.condition)[:_LONGEST_EXPRESSION] if it.definition.condition else ""
    return f"{it.full_name}: {written} evaluated: {outcome}"
