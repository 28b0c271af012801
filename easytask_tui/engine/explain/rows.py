"""Drawing the rows that have changed, and noting them for the store and the journal."""

from collections.abc import Mapping
from operator import attrgetter

from easytask_tui.definitions.states import State
from easytask_tui.engine.explain import journal, marks, results
from easytask_tui.engine.explain.job_rows import JobRows
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.rows import ItemRows, Row, Sign
from easytask_tui.engine.model.runs import TaskRun
from easytask_tui.engine.model.timers import Due

_PLACE = attrgetter("place", "member_place", "item_place", "kind")
_STATUS = attrgetter("state", "reason", "run_id")  # of a row or a journal entry
_SHARED_WITH_ITEMS = (
    "name",
    "job",
    "kind",
    "place",
    "member_place",
    "run_id",
    "section",
    "host",
    "team",
    "instance",
)


def draw(board: Board) -> None:
    """Every job that has just changed state, and as many others as there is room for. The rest wait."""
    if not (board.moves or board.rows_to_draw):
        return
    last_entries = journal.write_moves(board)
    waiting, room = board.rows_to_draw, board.rows_at_once
    if not board.draws_rows:
        waiting.clear()
    chosen: list[JobState] = []
    for job, members in waiting.items():
        if room <= 0:
            chosen += filter(None, (board.jobs.get(name.partition("/")[0]) for name in last_entries))
            break
        chosen.append(job)
        room -= 1 + len(job.definition.tasks if members is None else members)
    for job in chosen:
        if job in waiting:
            _draw_job(board, job, waiting.pop(job), last_entries)


def _draw_job(
    board: Board, job: JobState, members: set[str] | None, last: Mapping[str, JournalEntry]
) -> None:
    view, before = JobRows(board, job), board.rows.setdefault(job.name, {})
    if job.alone and (ended := [name for name, run in job.alone.items() if not view.still_shows(run)]):
        job.alone = {name: run for name, run in job.alone.items() if name not in ended}
        members = members if members is None else {*members, *ended}
    if members is not None and view.can_draw_only(members, before):
        rows = view.some_rows(members, before)
    else:
        rows = view.all_rows()
        for name in before.keys() - {row.name for row in rows}:
            for gone in (name, *board.item_rows.pop(name, ItemRows()).rows):
                _remove(board, gone)
            del before[name]
    for row in rows:
        _publish(board, before.get(row.name), row, last.get(row.name))
        before[row.name] = row
        if (row.total or row.name in board.item_rows) and row.kind == "task":
            _draw_items(board, row, view.task_run_of(row.bare_name), last)
    if (view.run or job.flags or job.alone) and (job.day_ends_at is None or job.day_ends_at <= board.now):
        job.day_ends_at = job.definition.days.end_of(view.today)
        board.timers.add(job.day_ends_at, Due.DAY_END, job)


def _draw_items(board: Board, own: Row, member: TaskRun | None, last: Mapping[str, JournalEntry]) -> None:
    """Those that have changed, or all if what they take from the member's row has."""
    drawn = board.item_rows.setdefault(own.name, ItemRows())
    shared = Row(
        **{name: getattr(own, name) for name in _SHARED_WITH_ITEMS},
        id=None,
        state=State.IDLE,
        reason="",
        signs=own.signs & {Sign.STALE},
    )
    items = member.items if member else None
    changed = list(items.changed if shared == drawn.shared else items.all()) if items else []
    gone = {item.full_name for item in changed if not item.is_listed}
    if shared != drawn.shared:
        gone |= drawn.rows.keys() - {item.full_name for item in changed}
    for name in sorted(name for name in gone if name in drawn.rows):
        del drawn.rows[name]
        _remove(board, name)
    for item in (item for item in changed if item.is_listed):
        found = list(marks.of_task_run(board, item))
        row = shared._replace(
            name=item.full_name,
            item_place=item.id,
            marks=tuple(words for _, words in found if words),
            signs=shared.signs | marks.signs_of(found),
            **results.of_task_run(item)._asdict(),
        )
        _publish(board, drawn.rows.get(row.name), row, last.get(row.name))
        drawn.rows[row.name] = row
    drawn.shared = shared
    if items:
        items.changed.clear()
    if not drawn.rows:
        del board.item_rows[own.name]


def _remove(board: Board, name: str) -> None:
    board.changes.rows[name], board.changes.rearranged = None, True
    board.changes.journal.append(JournalEntry(board.now, name, None, None, "removed", shown=True))


def _publish(board: Board, old: Row | None, new: Row, entry: JournalEntry | None) -> None:
    if new == old:
        return
    board.changes.rows[new.name] = new
    if old is None or _PLACE(old) != _PLACE(new):
        board.changes.rearranged = True
    if old is None or _STATUS(old) != _STATUS(new) or old.stale != new.stale:
        if entry is None or _STATUS(entry) != _STATUS(new):
            entry = JournalEntry(board.now, new.name, new.run_id, new.state, new.reason)
            board.changes.journal.append(entry)
        entry.shown, entry.stale, entry.bypassed = True, new.stale, new.bypassed and new.started_at is None
