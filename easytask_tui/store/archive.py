"""Rebuilding the engine's objects from the store."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import date

from sqlalchemy import ColumnElement, Connection, func, select, text, true, union

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Catalogue, Job
from easytask_tui.definitions.loader import job_of
from easytask_tui.engine.engine import Engine
from easytask_tui.engine.model.changes import Row, Snapshot
from easytask_tui.engine.model.holds import Hold
from easytask_tui.engine.model.policy import Policy
from easytask_tui.engine.model.runs import Attempt, Origin, Phase, Run
from easytask_tui.schedule.days import Instant
from easytask_tui.store import columns
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import (
    ATTEMPT,
    DEFINITION,
    HOLD,
    IS_LIVE,
    JOB,
    JOURNAL,
    ROW,
    RUN,
    SCHEDULER,
    TASK_RUN,
)

_AT_WORK = (
    select(RUN.c.id).where(RUN.c.phase.in_([Phase.WAITING, Phase.WORKING])),
    select(TASK_RUN.c.run_id).where(text(IS_LIVE)),
)
# A failure stays on its row in place of a missed trigger, whose deadline may be still to come.
_LAST_MISSED = select(
    select(RUN.c.id)
    .where(RUN.c.job == JOB.c.name, RUN.c.trigger_at == JOB.c.cursor, RUN.c.origin == Origin.MISSED)
    .scalar_subquery()
).select_from(JOB)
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

    def snapshot(self, around: Collection[str] | None = None) -> Snapshot:
        """Enough to carry on: every run that is open, current or on screen.

        `around` keeps it to some jobs, those at work, and whatever any of them is linked to.
        """
        with self._reader.snapshot() as connection:
            names = None if around is None else _linked(connection, around)
            jobs = true() if names is None else JOB.c.name.in_(names)
            rows = true() if names is None else ROW.c.job.in_(names)
            shown = select(TASK_RUN.c.run_id).join(ROW, ROW.c.run_id == TASK_RUN.c.id).where(rows)
            latest = select(JOB.c.latest_run_id).where(jobs)
            wanted = RUN.c.id.in_(union(*_AT_WORK, shown, latest, _LAST_MISSED.where(jobs)))
            self._build(connection, DEFINITION.c.version.in_(select(JOB.c.version).where(jobs)))
            runs = self._runs(connection, wanted)
            return Snapshot(
                jobs=[
                    columns.to_job(
                        stored, self._versions[stored["version"]], runs.get(stored["latest_run_id"])
                    )
                    for stored in connection.execute(select(JOB).where(jobs).order_by(JOB.c.place)).mappings()
                ],
                runs=list(runs.values()),
                rows=[
                    columns.to_row(tuple(each))
                    for each in connection.execute(select(*ROW.c[Row._fields]).where(rows))
                ],
                holds=[Hold._make(stored) for stored in connection.execute(select(HOLD))],
                last_change_at=connection.scalar(_LAST_CHANGE) or 0,
                last_id=last_run_id(connection),
            )

    def catalogue(self) -> Catalogue:
        loaded = select(JOB.c.version).where(~JOB.c.removed)
        with self._reader.snapshot() as connection:
            self._build(connection, DEFINITION.c.version.in_(loaded))
            jobs = [self._versions[version] for version in connection.scalars(loaded.order_by(JOB.c.place))]
        return Catalogue({job.name: job for job in jobs}, self._calendars)

    def engine(self, policy: Policy, now: Instant, around: Collection[str] | None = None) -> Engine:
        return Engine(policy, now, self.snapshot(around), self._runs_between)

    def _runs_between(self, job: str, first: date, last: date) -> Iterable[Run]:
        with self._reader.snapshot() as connection:
            return self._runs(connection, (RUN.c.job == job) & RUN.c.run_date.between(first, last)).values()

    def whole_run(self, run_id: int) -> tuple[Run, dict[int, list[Attempt]]] | None:
        """With every attempt of each task run, where the engine has only the latest."""
        of_it = ATTEMPT.c.task_run_id.in_(select(TASK_RUN.c.id).where(TASK_RUN.c.run_id == run_id))
        in_order = select(ATTEMPT).where(of_it).order_by(ATTEMPT.c.number)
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
        self._build(connection, DEFINITION.c.version.in_(select(RUN.c.version).where(wanted)))
        runs = {
            stored["id"]: columns.to_run(stored, self._versions[stored["version"]])
            for stored in connection.execute(select(RUN).where(wanted).order_by(RUN.c.id)).mappings()
        }
        of_these = TASK_RUN.c.run_id.in_(select(RUN.c.id).where(wanted))
        latest = select(ATTEMPT).where(ATTEMPT.c.key.in_(select(TASK_RUN.c.attempt_key).where(of_these)))
        attempts = {
            stored["key"]: columns.to_attempt(stored) for stored in connection.execute(latest).mappings()
        }
        for stored in connection.execute(select(TASK_RUN).where(of_these).order_by(TASK_RUN.c.id)).mappings():
            run = runs[stored["run_id"]]
            run.add(columns.to_task_run(stored, run, attempts.get(stored["attempt_key"])))
        return runs

    def _build(self, connection: Connection, wanted: ColumnElement[bool]) -> None:
        for stored in connection.execute(select(DEFINITION).where(wanted)):
            if stored.version not in self._versions:
                sources = columns.to_sources(stored.sources)
                self._versions[stored.version] = job_of(
                    sources[stored.job], stored.document, self._settings, sources, calendars=self._calendars
                )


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
    known = {*some, *connection.scalars(select(RUN.c.job).where(RUN.c.id.in_(union(*_AT_WORK))))}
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
