"""Rebuilding the engine's objects from the store."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, select

from easytask_tui.config.settings import Settings, settings_from_store
from easytask_tui.definitions.catalogue import Catalogue, Job
from easytask_tui.definitions.stored import stored_job
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.causes import Simple
from easytask_tui.engine.model.changes import Snapshot
from easytask_tui.engine.model.files import KnownFile
from easytask_tui.engine.model.history import Order, RunSearch
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import Attempt, Run
from easytask_tui.schedule.days import Instant
from easytask_tui.store import archive_queries as queries
from easytask_tui.store import columns, problems
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import ATTEMPT, KNOWN_FILE, SCHEDULER, TASK_RUN

_LARGEST_ID = 2**63 - 1


class NotInTheCopy(Exception):
    """A run leads to jobs that the definitions no longer link to those that were asked for."""

    def __init__(self, jobs: set[str]) -> None:
        self.jobs = jobs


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
        stored = dict(self._reader.fetch(queries.SOURCES_AS_TEXT))  # comparing is quicker than parsing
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
            of_jobs, given = queries.of_jobs(by_name=names is not None), {"names": names}
            self._build(connection, of_jobs.versions, given)
            runs = self._runs(connection, of_jobs.runs, given)
            last_change_at = connection.scalar(queries.LAST_CHANGE) or 0
            return Snapshot(
                jobs=[
                    columns.to_job(
                        stored, self._versions[stored["version"]], runs.get(stored["latest_run_id"])
                    )
                    for stored in connection.execute(of_jobs.jobs, given).mappings()
                ],
                runs=list(runs.values()),
                rows=list(map(Row._make, connection.execute(of_jobs.rows, given))),
                holds=list(map(Hold._make, connection.execute(queries.HOLDS))),
                problems=problems.for_the_engine(
                    connection, last_change_at - self._settings.remind_every, names
                ),
                awaited=list(map(tuple, connection.execute(queries.AWAITED))),
                last_problem_id=connection.scalar(queries.LAST_PROBLEM_ID) or 0,
                last_change_at=last_change_at,
                last_id=last_run_id(connection),
                place=connection.scalar(select(SCHEDULER.c.place)),
            )

    def catalogue(self) -> Catalogue:
        with self._reader.snapshot() as connection:
            jobs = self._build(connection, queries.LOADED_VERSIONS, {})
        return Catalogue({job.name: job for job in jobs}, self._calendars)

    def engine(
        self, policy: Policy, now: Instant, around: Collection[str] | None = None, *, is_a_copy: bool = True
    ) -> Engine:
        """A copy's changes are never stored, so it sees no run that is stored after it was made."""
        snapshot = self.snapshot(around)
        if not is_a_copy:  # a copy looks at no files
            for job in snapshot.jobs:
                if job.watch:
                    job.watch.known = self.known_files(job.name)
        jobs = None if around is None else {job.name for job in snapshot.jobs}
        stored = _StoredRuns(self, self._reader, snapshot.last_id if is_a_copy else None, jobs)
        return Engine(policy, now, snapshot, stored)

    def known_files(self, job: str) -> dict[str, KnownFile]:
        query = select(KNOWN_FILE.c.name, *KNOWN_FILE.c[KnownFile._fields]).where(KNOWN_FILE.c.job == job)
        return {
            name.decode(errors="surrogateescape"): KnownFile(*facts)
            for name, *facts in self._reader.fetch(query)
        }

    def run(self, any_id: int) -> Run | None:
        """By its id, or that of one of its task runs."""
        with self._reader.snapshot() as connection:
            return next(iter(self._runs(connection, queries.of_one_run(), {"id": any_id}).values()), None)

    def whole_run(self, run_id: int) -> tuple[Run, dict[int, list[Attempt]]] | None:
        """With every attempt of each task run, where the engine has only the latest."""
        of_it = ATTEMPT.c.task_run_id.in_(select(TASK_RUN.c.id).where(TASK_RUN.c.run_id == run_id))
        in_order = select(ATTEMPT).where(of_it, ATTEMPT.c.number > 0).order_by(ATTEMPT.c.number)
        attempts = defaultdict(list)
        with self._reader.snapshot() as connection:
            run = self._runs(connection, queries.of_one_run(), {"id": run_id}).get(run_id)
            for stored in connection.execute(in_order).mappings():
                attempts[stored["task_run_id"]].append(columns.to_attempt(stored))
        return (run, dict(attempts)) if run else None

    def boots(self, keys: list[str]) -> dict[str, str]:
        """Which boot of the machine each of these attempts was decided in."""
        return dict(self._reader.fetch(select(*ATTEMPT.c["key", "boot"]).where(ATTEMPT.c.key.in_(keys))))

    def _runs(
        self, connection: Connection, wanted: queries.OfRuns, given: Mapping[str, Any]
    ) -> dict[int, Run]:
        self._build(connection, wanted.versions, given)
        runs = {
            stored["id"]: columns.to_run(stored, self._versions[stored["version"]])
            for stored in connection.execute(wanted.runs, given).mappings()
        }
        attempts = {
            stored["key"]: columns.to_attempt(stored)
            for stored in connection.execute(wanted.latest_attempts, given).mappings()
        }
        for link in connection.execute(wanted.links, given):
            runs[link.run_id].links[link.upstream] = link.link
        for stored in connection.execute(wanted.task_runs, given).mappings():
            run = runs[stored["run_id"]]
            task = columns.to_task_run(stored, run, attempts.get(stored["attempt_key"]))
            if task.cause is Simple.TAKEN_OUT:
                run.members.version += task.version
            elif task.item is None or task.name in run.tasks:
                run.add(task)
        return runs

    def _build(self, connection: Connection, query: queries.Query, given: Mapping[str, Any]) -> list[Job]:
        """The jobs whose versions the query gives."""
        versions = connection.scalars(query, given).all()
        for version in set(versions) - self._versions.keys():
            stored = connection.execute(queries.DEFINITION_OF_VERSION, {"version": version}).one()
            sources = columns.to_sources(stored.sources)
            self._versions[version] = stored_job(stored.document, sources, self._settings, self._calendars)
        return [self._versions[version] for version in versions]


class _StoredRuns:
    """The engine's `StoredRuns`."""

    def __init__(self, archive: Archive, reader: Reader, last_id: int | None, jobs: set[str] | None) -> None:
        self._archive, self._reader, self._last_id, self._jobs = archive, reader, last_id, jobs

    def run(self, any_id: int) -> Run | None:
        is_known = 0 < any_id <= (_LARGEST_ID if self._last_id is None else self._last_id)
        run = self._archive.run(any_id) if is_known else None
        if run and self._jobs is not None and (others := {run.job.name, *run.links} - self._jobs):
            raise NotInTheCopy(others)
        return run

    def search(self, search: RunSearch, *, newest_first: bool, limit: int | None) -> list[Order]:
        query, given = queries.for_search(search, self._last_id, newest_first=newest_first, limit=limit)
        return list(map(tuple, self._reader.fetch(query, given)))

    def linked_to(self, work: int) -> list[int]:
        return [each for (each,) in self._reader.fetch(queries.LINKED_TO, {"work": work})]


def last_run_id(connection: Connection) -> int:
    return max(each or 0 for each in connection.execute(queries.LAST_IDS).one())


def _linked(connection: Connection, some: Collection[str]) -> list[str]:
    neighbours = defaultdict(list)
    for name, upstreams in connection.execute(queries.UPSTREAMS):
        for upstream in upstreams.split():
            neighbours[name].append(upstream)
            neighbours[upstream].append(name)
    known = {
        *some,
        *connection.scalars(queries.UNFINISHED_JOBS),
        *connection.scalars(queries.UPSTREAMS_OF_RUNS, {"names": list(some)}),
    }
    reached = list(known)
    for name in reached:
        fresh = set(neighbours[name]) - known
        known |= fresh
        reached += fresh
    return reached


def stored_settings(reader: Reader) -> Settings | None:
    stored = reader.scheduler().settings
    return None if stored is None else settings_from_store(stored)


def loaded_settings(reader: Reader) -> Settings:
    """The defaults, until some have been stored."""
    return stored_settings(reader) or Settings()


def loaded_catalogue(reader: Reader) -> Catalogue:
    return Archive(reader, loaded_settings(reader)).catalogue()
