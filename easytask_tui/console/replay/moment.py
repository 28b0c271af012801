"""The grid at one moment of the past, rebuilt from the journal."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from easytask_tui.console.rows.tree import Tree
from easytask_tui.definitions.names import split_item
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.engine.model.rows import Row, Sign
from easytask_tui.service.reading.reads import Reads
from easytask_tui.store.past import JournalMark


class PastGrid(NamedTuple):
    mark: JournalMark
    entries: Mapping[str, JournalEntry]  # the latest entry of each row that existed then
    changed: frozenset[str]  # since the moment before
    rows: Tree | Sequence[Row]  # all of them; or, if none came or went, those that changed


def read_moment(
    reads: Reads, mark: JournalMark, before: PastGrid | None, present: Callable[[str], Row | None]
) -> PastGrid:
    """The journal has no order of rows, nor their hosts and teams, so those are taken from the present."""
    known = before.entries if before else {}
    news = reads.shown_at(mark.position, known_at=before.mark.position if before else None)
    changed = {each.name: each for each in news if each != known.get(each.name)}
    entries = {name: each for name, each in {**known, **changed}.items() if each.state}
    groups = {name.partition("/")[0] for name in entries if "/" in name}

    def row_of(name: str) -> Row:
        entry, now, job = entries[name], present(name), name.partition("/")[0]
        assert entry.state
        is_group = name in groups or (now is not None and now.kind == "group" and not now.total)
        signs = (Sign.STALE, entry.stale), (Sign.BYPASSED, entry.bypassed)
        row = Row(
            name, job, "group" if is_group else "task", 0, int(name != job), None, entry.state, entry.reason
        )
        row = row._replace(run_id=entry.run_id, signs=frozenset(sign for sign, is_so in signs if is_so))
        return row._replace(host=now.host, team=now.team, instance=now.instance) if now else row

    def place_of(name: str) -> tuple[bool, int, str, bool, bool, int, str]:
        job, member = name.partition("/")[0], present(split_item(name)[0])
        group = present(job)
        own = member is None, member.member_place if member else 0, name
        return group is None, group.place if group else 0, job, name != job, *own

    moved = frozenset(changed.keys() & entries.keys() if before else ())
    if before and entries.keys() == known.keys():
        return PastGrid(mark, entries, moved, [row_of(name) for name in moved])
    whole = (name for name in entries if name.partition("/")[0] in entries and split_item(name)[0] in entries)
    return PastGrid(mark, entries, moved, Tree([row_of(name) for name in sorted(whole, key=place_of)]))
