"""The definitions that a graph is drawn from, read from the store."""

import hashlib
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, func, or_, select

from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.states import BAD
from easytask_tui.definitions.stored import stored_job
from easytask_tui.engine.model.runs import OPEN
from easytask_tui.service.reading.dag import Dag, of_jobs, of_members
from easytask_tui.store.archive import loaded_settings
from easytask_tui.store.columns import to_sources
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import DEFINITION, JOB, ROW, RUN

# A failed run still counts, because a rerun uses the dependencies that the run opened with.
_RUN_IN_FORCE = and_(
    RUN.c.id == ROW.c.run_id, ROW.c.kind == "group", or_(RUN.c.stage.in_(OPEN), RUN.c.state.in_(BAD))
)
_VERSIONS = (
    select(JOB.c.name, func.coalesce(RUN.c.version, JOB.c.version), JOB.c.version, JOB.c.upstreams != "")
    .select_from(JOB.join(ROW, ROW.c.name == JOB.c.name).outerjoin(RUN, _RUN_IN_FORCE))
    .order_by(JOB.c.place)
)


class Version(NamedTuple):
    job: str
    shown: str
    loaded: str
    has_upstreams: bool

    @property
    def is_outdated(self) -> bool:
        return self.shown != self.loaded


class LoadedGraph(NamedTuple):
    digest: str  # of the versions that it was drawn from
    outdated: list[str]  # the jobs that are drawn as their run opened, and have changed since
    dag: Dag


def members(reader: Reader, group: str, known: str | None) -> LoadedGraph | None:
    """None if its digest is still the `known` one, which is cheap to find out."""
    versions = _versions(reader, JOB.c.name == group)
    if _digest(versions) == known:
        return None
    job = _jobs(reader, versions).get(group)
    return _loaded(versions, of_members(job) if job else Dag())


def groups(reader: Reader, also: str | None, known: str | None) -> LoadedGraph | None:
    """The same. Of the single tasks, it has only sensors and the one asked for."""
    versions = _versions(reader, or_(ROW.c.kind == "group", JOB.c.upstreams != "", JOB.c.name == also))
    if _digest(versions) == known:
        return None
    linked = _jobs(reader, [each for each in versions if each.has_upstreams or each.is_outdated])
    return _loaded(versions, of_jobs((each.job for each in versions), linked))


def _loaded(versions: list[Version], dag: Dag) -> LoadedGraph:
    return LoadedGraph(_digest(versions), [each.job for each in versions if each.is_outdated], dag)


def _digest(versions: list[Version]) -> str:
    return hashlib.sha256(repr(versions).encode()).hexdigest()


def _versions(reader: Reader, wanted: ColumnElement[bool]) -> list[Version]:
    return list(map(Version._make, reader.fetch(_VERSIONS.where(wanted))))


def _jobs(reader: Reader, versions: Collection[Version]) -> dict[str, Job]:
    settings, calendars, jobs = loaded_settings(reader), reader.calendars(), {}
    for each in versions:
        for stored in reader.fetch(select(DEFINITION).where(DEFINITION.c.version == each.shown)):
            jobs[each.job] = stored_job(stored.document, to_sources(stored.sources), settings, calendars)
    return jobs
