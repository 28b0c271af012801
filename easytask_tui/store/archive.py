"""Rebuilding the engine's objects from the store."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Select,
    String,
    bindparam,
    func,
    select,
    text,
    true,
    type_coerce,
    union,
)

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Catalogue, Job
from easytask_tui.definitions.loader import job_of
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.changes import Snapshot
from easytask_tui.engine.model.files import KnownFile
from easytask_tui.engine.model.history import Search
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import Attempt, Origin, Phase, Run
from easytask_tui.schedule.days import Instant
from easytask_tui.store import columns, problems
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import (
    ATTEMPT,
    DEFINITION,
    HOLD,
    IS_LIVE,
    JOB,
    JOURNAL,
    KNOWN_FILE,
    LINK,
    PROBLEM,
    ROW,
    RUN,
    SCHEDULER,
    TASK_RUN,
)

_UNFINISHED = (
    select(RUN.c.id).where(RUN.c.phase.in_([Phase.WAITING, Phase.WORKING])),
    select(TASK_RUN.c.run_id).where(text(IS_LIVE)),
)
# A failure stays on its row in place of a missed trigger, whose deadline may be still to come.
_LAST_MISSED = select(
    select(RUN.c.id)
    .where(RUN.c.job == JOB.c.name, RUN.c.trigger_at == JOB.c.cursor, RUN.c.origin == Origin.MISSED)
    .scalar_subquery()
).select_from(JOB)
_DEFINITION = select(DEFINITION).where(DEFINITION.c.version == bindparam("version"))
_LARGEST_ID = 2**63 - 1
_LAST_CHANGE = select(JOURNAL.c.at).order_by(JOURNAL.c.id.desc()).limit(1)


class Archive:
    """The stored runs, each with the version of its job that it opened with."""

    def __init__(self, reader: Reader, settings: Settings) -> None:
        self._reader, self._settings = reader, settings
        self._calendars = reader.calendars()
        self._versions: dict[str, Job] = {}

    def know(self, jobs: Mapping[str, Job]) -> None:
        """Saves building again what is already built."""
        self._versions |= {job.version: job for job in jobs.values()}

    def renew(self, settings: Settings, catalogue: Catalogue) -> None:
        self._settings, self._calendars, self._versions = settings, catalogue.calendars, {}
        self.know(catalogue.jobs)

    def already_stored(self, jobs: Iterable[Job]) -> set[Job]:
        """Those that are loaded in this version, and from the same lines of the same files."""
        as_text = type_coerce(DEFINITION.c.sources, String)  # comparing is quicker than parsing
        query = select(JOB.c.version, as_text).join(DEFINITION, DEFINITION.c.version == JOB.c.version)
        stored = dict(self._reader.fetch(query))
        return {
            job
            for job in jobs
            if job.version in stored and stored[job.version] == json.dumps(columns.of_sources(job))
        }

    def snapshot(self, around: Collection[str] | None = None) -> Snapshot:
        """Enough to carry on: every run that is open, current or on screen.

        `around` keeps it to some jobs, those that are running, and whatever any of them is linked to.
        """
        with self._reader.snapshot() as connection:
            names = None if around is None else _linked(connection, around)
            jobs = true() if names is None else JOB.c.name.in_(names)
            rows = true() if names is None else ROW.c.job.in_(names)
            shown = select(TASK_RUN.c.run_id).join(ROW, ROW.c.run_id == TASK_RUN.c.id).where(rows)
            latest = select(JOB.c.latest_run_id).where(jobs)
            wanted = RUN.c.id.in_(union(*_UNFINISHED, shown, latest, _LAST_MISSED.where(jobs)))
            self._build(connection, select(JOB.c.version).where(jobs))
            runs, last_change_at = self._runs(connection, wanted), connection.scalar(_LAST_CHANGE) or 0
            return Snapshot(
                jobs=[
                    columns.to_job(
                        stored, self._versions[stored["version"]], runs.get(stored["latest_run_id"])
                    )
                    for stored in connection.execute(select(JOB).where(jobs).order_by(JOB.c.place)).mappings()
                ],
                runs=list(runs.values()),
                rows=list(map(Row._make, connection.execute(select(*ROW.c[Row._fields]).where(rows)))),
                holds=[Hold._make(stored) for stored in connection.execute(select(HOLD))],
                problems=problems.for_the_engine(
                    connection, last_change_at - self._settings.remind_every, names
                ),
                last_problem_id=connection.scalar(select(func.max(PROBLEM.c.id))) or 0,
                last_change_at=last_change_at,
                last_id=last_run_id(connection),
            )

    def catalogue(self) -> Catalogue:
        loaded = select(JOB.c.version).where(~JOB.c.removed)
        with self._reader.snapshot() as connection:
            self._build(connection, loaded)
            jobs = [self._versions[version] for version in connection.scalars(loaded.order_by(JOB.c.place))]
        return Catalogue({job.name: job for job in jobs}, self._calendars)

    def engine(
        self, policy: Policy, now: Instant, around: Collection[str] | None = None, *, is_a_copy: bool = True
    ) -> Engine:
        """A copy's changes are never stored, so it sees no run that is stored after it was made."""
        snapshot = self.snapshot(around)
        for job in () if is_a_copy else snapshot.jobs:  # a copy looks at no files
            if job.watch:
                job.watch.known = self.known_files(job.name)
        return Engine(
            policy, now, snapshot, _StoredRuns(self, self._reader, snapshot.last_id if is_a_copy else None)
        )

    def known_files(self, job: str) -> dict[str, KnownFile]:
        query = select(KNOWN_FILE.c.name, *KNOWN_FILE.c[KnownFile._fields]).where(KNOWN_FILE.c.job == job)
        return {
            name.decode(errors="surrogateescape"): KnownFile(*facts)
            for name, *facts in self._reader.fetch(query)
        }

    def run(self, any_id: int) -> Run | None:
        """By its id, or that of one of its task runs."""
        holder = select(TASK_RUN.c.run_id).where(TASK_RUN.c.id == any_id).scalar_subquery()
        with self._reader.snapshot() as connection:
            return next(
                iter(self._runs(connection, RUN.c.id == func.coalesce(holder, any_id)).values()), None
            )

    def whole_run(self, run_id: int) -> tuple[Run, dict[int, list[Attempt]]] | None:
        """With every attempt of each task run, where the engine has only the latest."""
        of_it = ATTEMPT.c.task_run_id.in_(select(TASK_RUN.c.id).where(TASK_RUN.c.run_id == run_id))
        in_order = select(ATTEMPT).where(of_it, ATTEMPT.c.number > 0).order_by(ATTEMPT.c.number)
        attempts = defaultdict(list)
        with self._reader.snapshot() as connection:
            run = self._runs(connection, RUN.c.id == run_id).get(run_id)
            for stored in connection.execute(in_order).mappings():
                attempts[stored["task_run_id"]].append(columns.to_attempt(stored))
        return (run, dict(attempts)) if run else None

    def boots(self, keys: list[str]) -> dict[str, str]:
        """Which boot of the machine each of these attempts was decided in."""
        return dict(self._reader.fetch(select(*ATTEMPT.c["key", "boot"]).where(ATTEMPT.c.key.in_(keys))))

    def _runs(self, connection: Connection, wanted: ColumnElement[bool]) -> dict[int, Run]:
        self._build(connection, select(RUN.c.version).where(wanted))
        runs = {
            stored["id"]: columns.to_run(stored, self._versions[stored["version"]])
            for stored in connection.execute(select(RUN).where(wanted).order_by(RUN.c.id)).mappings()
        }
        of_these = TASK_RUN.c.run_id.in_(select(RUN.c.id).where(wanted))
        latest = select(ATTEMPT).where(ATTEMPT.c.key.in_(select(TASK_RUN.c.attempt_key).where(of_these)))
        attempts = {
            stored["key"]: columns.to_attempt(stored) for stored in connection.execute(latest).mappings()
        }
        for link in connection.execute(select(LINK).where(LINK.c.run_id.in_(select(RUN.c.id).where(wanted)))):
            runs[link.run_id].links[link.upstream] = link.link
        for stored in connection.execute(select(TASK_RUN).where(of_these).order_by(TASK_RUN.c.id)).mappings():
            run = runs[stored["run_id"]]
            run.add(columns.to_task_run(stored, run, attempts.get(stored["attempt_key"])))
        return runs

    def _build(self, connection: Connection, versions: Select[Any]) -> None:
        for version in set(connection.scalars(versions)) - self._versions.keys():
            stored = connection.execute(_DEFINITION, {"version": version}).one()
            sources = columns.to_sources(stored.sources)
            self._versions[version] = job_of(
                sources[stored.job], stored.document, self._settings, sources, calendars=self._calendars
            )


class _StoredRuns:
    """The engine's `StoredRuns`."""

    def __init__(self, archive: Archive, reader: Reader, last_id: int | None) -> None:
        self._archive, self._reader, self._last_id = archive, reader, last_id

    def run(self, any_id: int) -> Run | None:
        is_known = 0 < any_id <= (_LARGEST_ID if self._last_id is None else self._last_id)
        return self._archive.run(any_id) if is_known else None

    def search(self, search: Search, *, newest_first: bool, limit: int | None) -> list[tuple[Instant, int]]:
        order = (RUN.c.due_at, RUN.c.id)
        query = select(*order).where(
            RUN.c.job == search.job, RUN.c.origin.not_in([Origin.ALONE, *search.without])
        )
        for column, ends in (
            (RUN.c.run_date, search.dates),
            (RUN.c.due_at, search.due),
            (RUN.c.scheduled_at, search.scheduled),
        ):
            if ends:
                query = query.where(column == ends[0] if ends[0] == ends[1] else column.between(*ends))
        if not search.with_extras:
            query = query.where(~RUN.c.is_extra)
        if search.file:
            query = query.where(func.json_extract(RUN.c.file, "$.path") == search.file)
        if search.states:
            query = query.where(RUN.c.state.in_(search.states))
        if search.waiting:
            query = query.where(RUN.c.wait.is_not(None))
        if self._last_id is not None:
            query = query.where(RUN.c.id + 0 <= self._last_id)  # the sum keeps SQLite from seeking by id
        if limit:
            query = query.order_by(*(each.desc() if newest_first else each for each in order)).limit(limit)
        return list(map(tuple, self._reader.fetch(query)))

    def linked_to(self, run_id: int) -> list[int]:
        query = select(LINK.c.run_id).where(LINK.c.upstream_run_id == run_id)
        return [each for (each,) in self._reader.fetch(query)]


def last_run_id(connection: Connection) -> int:
    ids = (RUN.c.id, TASK_RUN.c.id, SCHEDULER.c.ids_used)
    return max(connection.scalar(select(func.max(each))) or 0 for each in ids)


def _linked(connection: Connection, some: Collection[str]) -> list[str]:
    neighbours = defaultdict(list)
    for name, upstreams in connection.execute(
        select(*JOB.c["name", "upstreams"]).where(JOB.c.upstreams != "")
    ):
        for upstream in upstreams.split():
            neighbours[name].append(upstream)
            neighbours[upstream].append(name)
    known = {*some, *connection.scalars(select(RUN.c.job).where(RUN.c.id.in_(union(*_UNFINISHED))))}
    # A run keeps the dependency that it opened with, which may name a job that its definition no longer does.
    latest = select(JOB.c.latest_run_id).where(JOB.c.name.in_(some))
    known.update(
        connection.scalars(select(LINK.c.upstream).where(LINK.c.run_id.in_(union(*_UNFINISHED, latest))))
    )
    reached = list(known)
    for name in reached:
        fresh = set(neighbours[name]) - known
        known |= fresh
        reached += fresh
    return reached


def stored_settings(reader: Reader) -> Settings | None:
    stored = reader.scheduler().settings
    return None if stored is None else Settings.model_validate(stored)


def loaded_settings(reader: Reader) -> Settings:
    """The defaults, until some have been stored."""
    return stored_settings(reader) or Settings()


def loaded_catalogue(reader: Reader) -> Catalogue:
    return Archive(reader, loaded_settings(reader)).catalogue()
