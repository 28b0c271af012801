"""The definitions that a graph is drawn from, read from the store. It blocks, so it belongs in a thread."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, func, or_, select

from easytask_tui.console.graph.dag import Dag, of_jobs, of_members
from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.states import BAD
from easytask_tui.definitions.stored import stored_job
from easytask_tui.engine.model.runs import OPEN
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
    versions: list[Version]
    dag: Dag


class Definitions:
    """Each method returns `last` itself if nothing has changed, which is cheap to find out."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._built: dict[str, Job] = {}

    def members(self, group: str, last: LoadedGraph | None) -> LoadedGraph:
        versions = self._versions(JOB.c.name == group)
        if last and last.versions == versions:
            return last
        job = self._jobs(versions).get(group)
        return LoadedGraph(versions, of_members(job) if job else Dag())

    def groups(self, also: str | None, last: LoadedGraph | None) -> LoadedGraph:
        """Of the single tasks, only sensors and the one asked for."""
        versions = self._versions(or_(ROW.c.kind == "group", JOB.c.upstreams != "", JOB.c.name == also))
        if last and last.versions == versions:
            return last
        linked = self._jobs([each for each in versions if each.has_upstreams or each.is_outdated])
        return LoadedGraph(versions, of_jobs((each.job for each in versions), linked))

    def _versions(self, wanted: ColumnElement[bool]) -> list[Version]:
        with self._reader.snapshot() as connection:
            return [Version._make(stored) for stored in connection.execute(_VERSIONS.where(wanted))]

    def _jobs(self, versions: Collection[Version]) -> dict[str, Job]:
        if missing := [each for each in versions if each.shown not in self._built]:
            settings, calendars = loaded_settings(self._reader), self._reader.calendars()
            for each in missing:
                with self._reader.snapshot() as connection:
                    stored = connection.execute(
                        select(DEFINITION).where(DEFINITION.c.version == each.shown)
                    ).one()
                sources = to_sources(stored.sources)
                self._built[each.shown] = stored_job(stored.document, sources, settings, calendars)
        return {each.job: self._built[each.shown] for each in versions}
