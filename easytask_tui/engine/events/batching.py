"""What a backfill and a rerun of many dates have in common."""

from datetime import date

from easytask_tui.engine.model.batches import MOST_PARALLEL, Batch
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Backfill, Refused, Rerun


def dates_of(event: Backfill | Rerun) -> tuple[date, date]:
    if event.first is None or event.last is None or event.first > event.last:
        raise Refused(f"{event.verb} needs the dates `from` and `to`, in that order")
    return event.first, event.last


def batch_of(board: Board, event: Backfill | Rerun, total: int) -> Batch:
    if event.parallel is not None and not 1 <= event.parallel <= MOST_PARALLEL:
        raise Refused(f"parallel must be from 1 to {MOST_PARALLEL:,}")
    left_out = () if isinstance(event, Rerun) else tuple(event.excepted)
    return Batch(
        board.now, total, isinstance(event, Rerun), event.parallel, event.downstream, left_out=left_out
    )
