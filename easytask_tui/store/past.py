"""Past runs, and the grid as it was. Each query seeks by an index, so none slows down as the store grows."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Executable, func, select, true

from easytask_tui.definitions.catalogue import Kind
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.engine.model.runs import Origin
from easytask_tui.schedule.days import Instant
from easytask_tui.store.reader import ENTRIES, Reader
from easytask_tui.store.tables import (
    ATTEMPT,
    DEFINITION,
    JOURNAL,
    ROW,
    RUN,
    SIGNS_OF_RUN,
    SIGNS_OF_TASK_RUN,
    TASK_RUN,
)


class Place(NamedTuple):
    """Where a run stands among its job's. A backfilled one stands at its date."""

    run_date: date
    id: int


AFTER_ALL = Place(date.max, 0)


class Result(NamedTuple):
    """Of a run or a task run, so far."""

    id: int
    state: State
    reason: str
    note: str | None
    started_at: Instant | None
    finished_at: Instant | None
    waited: float = 0
    stale: bool = False
    bypassed: bool = False
    repaired: bool = False
    cpu_seconds: float | None = None  # this and the next are of a task's last attempt
    peak_memory_bytes: int | None = None

    @property
    def took(self) -> float | None:
        if self.started_at is None or self.finished_at is None:
            return None
        return self.finished_at - self.started_at - self.waited


class RunHead(NamedTuple):
    """A run without its members."""

    job: str
    kind: Kind
    version: str
    origin: Origin
    run_date: date
    scheduled_at: Instant
    work: int  # the id of the first run for the same piece of work
    result: Result

    @property
    def id(self) -> int:
        return self.result.id

    @property
    def place(self) -> Place:
        return Place(self.run_date, self.id)


class JournalMark(NamedTuple):
    """A moment, and the last entry of the journal that had been written by then."""

    at: Instant
    position: int


_HEAD = RunHead._fields[:-1]
_RESULT, _USAGE = Result._fields[:-5], Result._fields[-2:]
_HEADS = select(*RUN.c[(*_HEAD, *_RESULT)], *SIGNS_OF_RUN)
_MOST_COMPARED = 5000  # entries


def _heads(reader: Reader, query: Executable) -> list[RunHead]:
    split = len(_HEAD)
    return [RunHead._make((*each[:split], Result(*each[split:]))) for each in reader.fetch(query)]


# Runs


def head(reader: Reader, run_id: int) -> RunHead | None:
    """Of a run, or of the run that holds a task run."""
    holder = select(TASK_RUN.c.run_id).where(TASK_RUN.c.id == run_id).scalar_subquery()
    return next(iter(_heads(reader, _HEADS.where(RUN.c.id == func.coalesce(holder, run_id)))), None)


def beside(reader: Reader, job: str, place: Place, count: int) -> list[RunHead]:
    """The nearest runs, oldest first: later ones, or earlier if `count` is negative."""
    found: list[RunHead] = []
    day, number, later = RUN.c.run_date, RUN.c.id, count > 0
    # In two steps, since SQLite would reach a place within a date by reading all of that date.
    for near in (
        (day == place.run_date) & (number > place.id if later else number < place.id),
        day > place.run_date if later else day < place.run_date,
    ):
        query = _HEADS.where(RUN.c.job == job, near)
        ordered = query.order_by(day, number) if later else query.order_by(day.desc(), number.desc())
        found += _heads(reader, ordered.limit(abs(count) - len(found)))
    return found if later else found[::-1]


def last(reader: Reader, job: str) -> RunHead | None:
    return next(iter(beside(reader, job, AFTER_ALL, -1)), None)


def names(reader: Reader, job: str, versions: Sequence[str]) -> list[str]:
    """A job and its members as they are now, and then those that only these versions had."""
    now = select(ROW.c.name).where(ROW.c.job == job, ROW.c.item_place == 0).order_by(ROW.c.member_place)
    found = [job, *(name for (name,) in reader.fetch(now))]
    for version in versions:
        sources = select(DEFINITION.c.sources).where(DEFINITION.c.version == version)
        found += (name for (stored,) in reader.fetch(sources) for name in stored)
    return list(dict.fromkeys(found))


def results(
    reader: Reader, run_ids: Sequence[int], full_names: Sequence[str]
) -> dict[int, dict[str, Result]]:
    """Of these tasks in these runs."""
    query = (
        select(*TASK_RUN.c[("run_id", "full_name", *_RESULT)], *SIGNS_OF_TASK_RUN, *ATTEMPT.c[_USAGE])
        .outerjoin_from(TASK_RUN, ATTEMPT, ATTEMPT.c.key == TASK_RUN.c.attempt_key)
        .where(TASK_RUN.c.run_id.in_(run_ids), TASK_RUN.c.full_name.in_(full_names))
    )
    found: dict[int, dict[str, Result]] = {run_id: {} for run_id in run_ids}
    for run_id, name, *rest in reader.fetch(query):
        found[run_id][name] = Result._make(rest)
    return found


def in_runs(reader: Reader, run_ids: dict[str, int]) -> dict[str, tuple[RunHead, Result | None]]:
    """For each name, the run with its id, and its own result there."""
    heads = {run_id: head(reader, run_id) for run_id in set(run_ids.values())}
    named: dict[RunHead, list[str]] = defaultdict(list)
    for name, run_id in run_ids.items():
        if run := heads[run_id]:
            named[run].append(name)
    found: dict[str, tuple[RunHead, Result | None]] = {}
    for run, these in named.items():
        own = results(reader, [run.id], these)[run.id]
        found |= {name: (run, own.get(name, run.result if name == run.job else None)) for name in these}
    return found


# The journal


def beginning(reader: Reader) -> Instant | None:
    """The first moment of which the journal tells in full. Pruning leaves some entries from before it."""
    first = reader.fetch(_first(true(), JOURNAL.c.at))
    return max(float(first[0].at), reader.scheduler().pruned_before) if first else None


def last_change(reader: Reader) -> JournalMark | None:
    found = reader.fetch(_last(JOURNAL.c.shown, *JOURNAL.c["at", "id"]))
    return JournalMark._make(found[0]) if found else None


def mark_at(reader: Reader, moment: Instant) -> JournalMark:
    """The journal is in the order of time, so it needs no index to be searched by halves."""
    with reader.snapshot() as connection:

        def time_of(position: int) -> Any:
            return connection.scalar(_first(JOURNAL.c.id >= position, JOURNAL.c.at))

        return JournalMark(moment, bisect_right(range(1, _end(connection) + 1), moment, key=time_of))


def step(reader: Reader, position: int, *, forward: bool, name: str | None = None) -> JournalMark | None:
    """To the next or the previous change, of any row or of one. All that happened at once is one change."""
    wanted = JOURNAL.c.shown & (true() if name is None else JOURNAL.c.name == name)
    when = JOURNAL.c["id", "at"]
    with reader.snapshot() as connection:
        if forward:
            entry = connection.execute(_first(wanted & (JOURNAL.c.id > position), *when)).first()
        elif entry := connection.execute(_last(wanted & (JOURNAL.c.id <= position), *when)).first():
            earlier = wanted & (JOURNAL.c.id < entry.id) & (JOURNAL.c.at != entry.at)
            entry = connection.execute(_last(earlier, *when)).first()
        if entry is None:
            return None
        after = connection.scalar(_first((JOURNAL.c.id > entry.id) & (JOURNAL.c.at != entry.at), *when))
        return JournalMark(entry.at, after - 1 if after else _end(connection))


def shown_at(reader: Reader, position: int, *, known_at: int | None = None) -> list[JournalEntry]:
    """Each row's last entry up to this position. It has no state if the row had gone, or had yet to come.

    With `known_at`, the rows that did not change between the two positions may be left out.
    """
    if known_at is None or abs(position - known_at) > _MOST_COMPARED:
        # From each name to the next, through the index, rather than through every entry.
        names = select(func.min(JOURNAL.c.name).label("name")).cte("names", recursive=True)
        following = select(func.min(JOURNAL.c.name)).where(JOURNAL.c.name > names.c.name)
        names = names.union_all(select(following.scalar_subquery()).where(names.c.name.is_not(None)))
    else:
        between = JOURNAL.c.id.between(min(position, known_at) + 1, max(position, known_at))
        names = select(JOURNAL.c.name).where(between, JOURNAL.c.shown).distinct().cte("names")
    own = JOURNAL.alias()
    last = select(own.c.id).where(own.c.name == names.c.name, own.c.id <= position, own.c.shown)
    latest = last.order_by(own.c.id.desc()).limit(1).correlate(names).scalar_subquery()
    query = select(
        names.c.name, *JOURNAL.c["at", "run_id", "state", "reason", "stale", "bypassed"]
    ).select_from(names.outerjoin(JOURNAL, JOURNAL.c.id == latest))
    return [
        JournalEntry(at or 0, name, run_id, state, reason or "", True, *map(bool, signs))
        for name, at, run_id, state, reason, *signs in reader.fetch(query.where(names.c.name.is_not(None)))
    ]


def story_until(reader: Reader, name: str, position: int, limit: int) -> list[JournalEntry]:
    """What a row had shown by then, latest first."""
    query = ENTRIES.where(JOURNAL.c.name == name, JOURNAL.c.id <= position, JOURNAL.c.shown)
    return [
        JournalEntry(*stored) for stored in reader.fetch(query.order_by(JOURNAL.c.id.desc()).limit(limit))
    ]


def _first(wanted: ColumnElement[bool], *what: ColumnElement[Any]) -> Executable:
    return select(*what).where(wanted).order_by(JOURNAL.c.id).limit(1)


def _last(wanted: ColumnElement[bool], *what: ColumnElement[Any]) -> Executable:
    return select(*what).where(wanted).order_by(JOURNAL.c.id.desc()).limit(1)


def _end(connection: Connection) -> int:
    return connection.scalar(select(func.max(JOURNAL.c.id))) or 0
