"""Reading the store. It needs no scheduler, and cannot write."""

import threading
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    String,
    Table,
    case,
    cast,
    exists,
    false,
    func,
    literal,
    null,
    or_,
    select,
    text,
)

from easytask_tui.definitions.catalogue import CalendarData
from easytask_tui.definitions.names import Names, split_item
from easytask_tui.definitions.states import BAD, LIVE, State
from easytask_tui.engine.model.attempts import Worker
from easytask_tui.engine.model.changes import JournalEntry
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import OPEN, WITH_TURN, Attempt, Origin
from easytask_tui.store import columns
from easytask_tui.store.database import (
    FORMATS,
    Location,
    NoStore,
    StoreError,
    explained,
    open_to_read,
    present_format,
)
from easytask_tui.store.records import (
    DefinitionRecord,
    Delivery,
    EventRecord,
    GridPosition,
    RunRecord,
    SchedulerRecord,
)
from easytask_tui.store.tables import (
    ATTEMPT,
    DEFINITION,
    DELIVERY,
    EVENT,
    IS_BAD,
    IS_LIVE,
    JOB,
    JOURNAL,
    ROW,
    RUN,
    SCHEDULER,
    SIGNS_OF_RUN,
    SIGNS_OF_TASK_RUN,
    TASK_RUN,
    WORKER,
)

_MOST_LISTED = 10_000  # in one query
_ROWS = select(*ROW.c[Row._fields])
# A removed job that is still running keeps its place, which another may have taken.
_ROWS_IN_ORDER = _ROWS.order_by(ROW.c.place, ROW.c.job, ROW.c.member_place, ROW.c.item_place)
_POSITION = select(SCHEDULER.c.layout, select(func.coalesce(func.max(ROW.c.revision), 0)).scalar_subquery())
ENTRIES = select(*JOURNAL.c["at", "name", "run_id", "state", "reason", "shown", "stale", "bypassed"])
EVENTS = select(*EVENT.c[EventRecord._fields])
_EVENT_TEXTS = (
    *EVENT.c["event", "target", "actor", "origin", "reason", "note"],
    cast(EVENT.c.options, String),
    case((EVENT.c.accepted, "accepted"), else_="refused"),
)
# A handler that ran before a rerun keeps its success. Only its attempt still has the times.
_RAN_BEFORE = (
    (TASK_RUN.c.state == State.SUCCESS) & TASK_RUN.c.wait.is_not(None) & ATTEMPT.c.started_at.is_not(None)
)
_IS_A_WHOLE_GROUP = (RUN.c.kind == "group") & (RUN.c.origin != Origin.ALONE)
_TASK_RUNS = select(
    TASK_RUN.c.id,
    TASK_RUN.c.full_name,
    literal("task"),
    *TASK_RUN.c["state", "reason"],
    *RUN.c["run_date", "scheduled_at"],
    *(case((_RAN_BEFORE, ATTEMPT.c[key]), else_=TASK_RUN.c[key]) for key in ("started_at", "finished_at")),
    func.coalesce(ATTEMPT.c.number, 0),
    *ATTEMPT.c["exit_code", "host"],
    *SIGNS_OF_TASK_RUN,
    *RUN.c["params", "file"],
    case((_IS_A_WHOLE_GROUP, RUN.c.id)),
).select_from(
    TASK_RUN.join(RUN, RUN.c.id == TASK_RUN.c.run_id).outerjoin(
        ATTEMPT, ATTEMPT.c.key == TASK_RUN.c.attempt_key
    )
)
_RUNS = select(
    *RUN.c["id", "job", "kind", "state", "reason", "run_date", "scheduled_at", "started_at", "finished_at"],
    literal(0),
    null(),
    null(),
    *SIGNS_OF_RUN,
    *RUN.c["params", "file"],
    null(),
)
_HAS_TASK_RUNS = exists().where(TASK_RUN.c.run_id == RUN.c.id)


def _in_state(table: Table, state: State) -> ColumnElement[bool]:
    """With the words of the partial index that has this state, if one does."""
    is_it = table.c.state == state
    if state in BAD or (state in LIVE and table is TASK_RUN):
        return is_it & text(f"{table.name}.{IS_BAD if state in BAD else IS_LIVE}")
    return is_it


def _is_an_item_of(member: ColumnElement[Any]) -> ColumnElement[bool]:
    """As a range, which an index serves. A backslash sorts just after a bracket."""
    return TASK_RUN.c.full_name.between(member.concat("["), member.concat("\\"))


class Reader:
    """Every method raises NoStore until a scheduler has run. Threads may share one."""

    def __init__(self, store: Location) -> None:
        self.store = store
        self._database = open_to_read(store)
        self._checked = False
        self._in_use = threading.Lock()

    def close(self) -> None:
        with self._in_use:
            self._database.dispose()

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection on which every query sees the same commit."""
        if not self._checked:
            self._check()
        with self._in_use, explained(self.store, "read"), self._database.connect() as connection:
            yield connection

    def _check(self) -> None:
        nothing_yet = NoStore("no scheduler has run in this workspace yet; start one with `easytask`")
        if (found := present_format(self.store)) is None:
            raise nothing_yet
        if found != FORMATS[-1]:
            raise StoreError(f"{self.store} has an older format; start the scheduler once to upgrade it")
        with self._in_use, explained(self.store, "read"), self._database.connect() as connection:
            if connection.scalar(select(SCHEDULER.c.id)) is None:
                raise nothing_yet
        self._checked = True

    def fetch(self, query: Executable, parameters: Mapping[str, Any] | None = None) -> list[Any]:
        with self.snapshot() as connection:
            return list(connection.execute(query, parameters))

    def scheduler(self) -> SchedulerRecord:
        return SchedulerRecord._make(self.fetch(select(*SCHEDULER.c[SchedulerRecord._fields]))[0])

    def switches(self) -> dict[str, bool]:
        """What operators have enabled or disabled, by full name."""
        return {
            name: each["enabled"]
            for (flags,) in self.fetch(select(JOB.c.flags))
            for name, each in flags.items()
            if each["enabled"] or each["disabled"]
        }

    def calendars(self) -> CalendarData:
        return self.fetch(select(SCHEDULER.c.calendars))[0][0] or {}

    def usual_durations(
        self, jobs: Collection[str] | None
    ) -> tuple[dict[str, float], dict[str, dict[str, str]]]:
        """Each task's usual time, and what it published when it last succeeded."""
        last = select(TASK_RUN.c["values"]).where(
            TASK_RUN.c.full_name == ROW.c.name, TASK_RUN.c.state == State.SUCCESS
        )
        query = select(
            *ROW.c["name", "record"], last.order_by(TASK_RUN.c.id.desc()).limit(1).scalar_subquery()
        )
        if jobs is not None and len(jobs) <= _MOST_LISTED:
            query = query.where(ROW.c.job.in_(list(jobs)))
        found = self.fetch(query.where(ROW.c.item_place == 0))
        usual = ((name, record.usual) for name, record, _ in found)
        durations = {name: took for name, took in usual if took is not None}
        return durations, {name: values for name, _, values in found if values}

    def full_name(self, target: str) -> str:
        return target if self.row(target) else self.names().resolve_with_item(target)

    def names(self) -> Names:
        return Names(self.names_and_ids())

    def names_and_ids(self) -> list[tuple[str, str | None]]:
        return list(map(tuple, self.fetch(select(*ROW.c["name", "id"]).where(ROW.c.item_place == 0))))

    def rows(self, job: str | None = None, *, limit: int | None = None) -> list[Row]:
        query = _ROWS_IN_ORDER if job is None else _ROWS_IN_ORDER.where(ROW.c.job == job)
        return list(map(Row._make, self.fetch(query.limit(limit))))

    def row(self, name: str) -> Row | None:
        return next(map(Row._make, self.fetch(_ROWS.where(ROW.c.name == name))), None)

    def grid_since(self, last: GridPosition) -> tuple[GridPosition, list[Row] | None]:
        """The rows that have changed. None if the layout has, as it has for `GridPosition()`."""
        with self.snapshot() as connection:
            position = GridPosition._make(connection.execute(_POSITION).one())
            if position.layout != last.layout:
                return position, None
            changed = (
                connection.execute(_ROWS.where(ROW.c.revision > last.revision)) if position != last else ()
            )
            return position, list(map(Row._make, changed))

    def version(self, job: str) -> str | None:
        """Of its loaded definition, which may be large."""
        return next((found for (found,) in self.fetch(select(JOB.c.version).where(JOB.c.name == job))), None)

    def definition(self, job: str) -> DefinitionRecord | None:
        query = select(*DEFINITION.c["version", "document", "sources"]).join(
            JOB, JOB.c.version == DEFINITION.c.version
        )
        for version, document, sources in self.fetch(query.where(JOB.c.name == job)):
            return DefinitionRecord(version, document, columns.to_sources(sources))
        return None

    def attempts(self, task_run_id: int) -> list[Attempt]:
        query = (
            select(ATTEMPT)
            .where(ATTEMPT.c.task_run_id == task_run_id, ATTEMPT.c.number > 0)
            .order_by(ATTEMPT.c.number)
        )
        return [columns.to_attempt(stored._mapping) for stored in self.fetch(query)]

    def known_attempts(self, keys: Collection[str]) -> set[str]:
        return {key for (key,) in self.fetch(select(ATTEMPT.c.key).where(ATTEMPT.c.key.in_(keys)))}

    def run(self, run_id: int) -> RunRecord | None:
        """A task run or a run; their ids never clash."""
        found = self.fetch(_TASK_RUNS.where(TASK_RUN.c.id == run_id)) or self.fetch(
            _RUNS.where(RUN.c.id == run_id)
        )
        return RunRecord._make(found[0]) if found else None

    def ids_of_open_runs(self, job: str) -> list[int]:
        """The job is picked in Python. With it in the query, SQLite would read every run of that job."""
        found = self.fetch(select(*RUN.c["id", "job"]).where(RUN.c.stage.in_(OPEN)))
        return [run_id for run_id, its_job in found if its_job == job]

    def jobs_with_several_running(self) -> set[str]:
        running = Counter(job for (job,) in self.fetch(select(RUN.c.job).where(RUN.c.stage.in_(WITH_TURN))))
        return {job for job, count in running.items() if count > 1}

    def whole_runs(self, ids: Sequence[int]) -> list[RunRecord]:
        """The oldest first."""
        query = _RUNS.where(RUN.c.id.in_(ids[:_MOST_LISTED])).order_by(*RUN.c["due_at", "id"])
        return [RunRecord._make(stored) for stored in self.fetch(query)]

    def values_of(self, task_run_ids: Sequence[int]) -> dict[int, dict[str, str]]:
        """What each has published, masked."""
        chunks = (
            task_run_ids[start : start + _MOST_LISTED] for start in range(0, len(task_run_ids), _MOST_LISTED)
        )
        query = select(*TASK_RUN.c["id", "values"])
        return {
            key: values for ids in chunks for key, values in self.fetch(query.where(TASK_RUN.c.id.in_(ids)))
        }

    def is_closed(self, run_id: int) -> bool:
        return bool(self.fetch(select(RUN.c.id).where(RUN.c.id == run_id, RUN.c.stage.not_in(OPEN))))

    def items_of(self, task_run_id: int) -> list[RunRecord]:
        member = TASK_RUN.alias()
        query = _TASK_RUNS.join(member, member.c.run_id == TASK_RUN.c.run_id).where(
            member.c.id == task_run_id, _is_an_item_of(member.c.full_name)
        )
        return [RunRecord._make(stored) for stored in self.fetch(query.order_by(TASK_RUN.c.id))]

    def members_of(self, run_id: int) -> list[RunRecord]:
        query = _TASK_RUNS.where(TASK_RUN.c.run_id == run_id).order_by(TASK_RUN.c.id)
        return [RunRecord._make(stored) for stored in self.fetch(query)]

    def runs(
        self,
        name: str | None = None,
        *,
        run_date: date | None = None,
        state: State | None = None,
        limit: int | None = None,
        with_items: bool = False,
    ) -> list[RunRecord]:
        """The latest task runs and skipped triggers, oldest first. For a group, its own runs as well."""
        job, _, member = (name or "").partition("/")
        chosen = []
        if name or run_date:  # naming every job lets an index serve a date
            chosen.append(RUN.c.job == job if name else RUN.c.job.in_(select(JOB.c.name)))
        if run_date:
            chosen.append(RUN.c.run_date == run_date)
        listed = _IS_A_WHOLE_GROUP | ~_HAS_TASK_RUNS if name else ~_HAS_TASK_RUNS
        tasks, runs = _TASK_RUNS.where(*chosen), _RUNS.where(*chosen, listed)
        if member:
            is_named = TASK_RUN.c.full_name == name
            if with_items and split_item(member)[1] is None:
                is_named |= _is_an_item_of(literal(name))
            tasks, runs = tasks.where(is_named), runs.where(false())
        if state:
            tasks, runs = tasks.where(_in_state(TASK_RUN, state)), runs.where(_in_state(RUN, state))
        by_run = [RUN.c.id.desc()] if chosen and state not in BAD | LIVE else []
        found = self.fetch(tasks.order_by(*by_run, TASK_RUN.c.id.desc()).limit(limit))
        if found and len(found) == limit:  # no older run would make the list
            runs = runs.where(RUN.c.id > min(each[0] for each in found))
        found += self.fetch(runs.order_by(RUN.c.id.desc()).limit(limit))
        records = sorted(map(RunRecord._make, found))
        return records[-limit:] if limit else records

    def story(self, name: str, limit: int = 50) -> list[JournalEntry]:
        """The latest changes of one group or task, oldest first."""
        query = ENTRIES.where(JOURNAL.c.name == name)
        return [
            JournalEntry(*stored)
            for stored in reversed(self.fetch(query.order_by(JOURNAL.c.id.desc()).limit(limit)))
        ]

    def journal_end(self) -> int:
        return self.fetch(select(func.max(JOURNAL.c.id)))[0][0] or 0

    def journal_after(self, position: int) -> tuple[int, list[JournalEntry]]:
        """The entries since a position, and the position after them."""
        found = self.fetch(
            ENTRIES.add_columns(JOURNAL.c.id).where(JOURNAL.c.id > position).order_by(JOURNAL.c.id)
        )
        return found[-1].id if found else position, [JournalEntry(*stored[:-1]) for stored in found]

    def events(self, limit: int | None = None) -> list[EventRecord]:
        """The latest events, oldest first."""
        return [
            EventRecord._make(stored)
            for stored in reversed(self.fetch(EVENTS.order_by(EVENT.c.id.desc()).limit(limit)))
        ]

    def events_beside(self, event_id: int, words: Sequence[str], count: int) -> list[EventRecord]:
        """The nearest that have every word, oldest first: later ones, or earlier if `count` is negative."""
        query = EVENTS.where(
            EVENT.c.id > event_id if count > 0 else EVENT.c.id < event_id,
            *(or_(*(each.icontains(word, autoescape=True) for each in _EVENT_TEXTS)) for word in words),
        )
        found = self.fetch(query.order_by(EVENT.c.id if count > 0 else EVENT.c.id.desc()).limit(abs(count)))
        return sorted(map(EventRecord._make, found))

    def event(self, event_id: int) -> EventRecord | None:
        return next(map(EventRecord._make, self.fetch(EVENTS.where(EVENT.c.id == event_id))), None)

    def events_with_key(self, actor: str, key: str) -> list[EventRecord]:
        query = EVENTS.where(EVENT.c.key == key, EVENT.c.actor == actor).order_by(EVENT.c.id)
        return [EventRecord._make(stored) for stored in self.fetch(query)]

    def workers(self) -> list[Worker]:
        query = select(*WORKER.c[Worker._fields]).order_by(WORKER.c.host, WORKER.c.id)
        return [Worker._make(stored) for stored in self.fetch(query)]

    def deliveries(self, limit: int | None = None, *, undelivered: bool = False) -> list[Delivery]:
        """The latest alerts, oldest first."""
        query = select(*DELIVERY.c[Delivery._fields]).order_by(DELIVERY.c.id.desc()).limit(limit)
        found = self.fetch(query.where(DELIVERY.c.due_at >= 0) if undelivered else query)
        return [Delivery._make(stored) for stored in reversed(found)]
