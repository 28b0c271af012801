"""Copying a store as it stood at one commit, and telling whose a copy is and how far it goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from easytask_tui.store.archive import last_run_id
from easytask_tui.store.database import Location, StoreError, looking_at, present_format, stored_format
from easytask_tui.store.tables import DEFINITION, EVENT, JOB, JOURNAL, RUN, SCHEDULER


class Extent(NamedTuple):
    """Whose a store is, and how far it has come."""

    identity: str
    last_run_id: int
    last_event_id: int
    last_change_at: float


class WorkSince(NamedTuple):
    started: dict[str, int]  # how many runs of each job
    events: list[str]  # those that operators sent, and that were accepted


@contextmanager
def _reading(path: Location, doing: str = "read") -> Iterator[Connection]:
    with looking_at(path.resolve() if isinstance(path, Path) else path, doing) as connection:
        if stored_format(connection, path) is None:
            raise StoreError(f"{path} is not a store of easytask, nor a backup of one")
        yield connection


def is_a_store(path: Path) -> bool:
    try:
        with _reading(path):
            return True
    except StoreError:
        return False


@contextmanager
def copy_of(source: Location, folder: Path) -> Iterator[Path]:
    """A private, checked copy in SQLite, on the disk of `folder`. It is deleted unless it is moved."""
    with TemporaryDirectory(prefix=".easytask-copy-", dir=folder) as scratch:
        copy = Path(scratch, "copy.db").absolute()
        if isinstance(source, Path):
            copy.touch()
            with _reading(source, f"make, in {folder}, a copy of") as connection:
                connection.exec_driver_sql("COMMIT")  # the next cannot run inside a transaction
                # A URI can name a path that is not UTF-8.
                connection.exec_driver_sql("VACUUM INTO ?", (copy.as_uri(),))
        else:
            from easytask_tui.store.postgres.copying import to_sqlite

            to_sqlite(source, copy)
        copy.chmod(0o600)
        with _reading(copy) as connection:
            if (verdict := connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()) != "ok":
                raise StoreError(f"{source} is damaged: {verdict}")
        yield copy


def extent_of(path: Location) -> Extent:
    with _reading(path) as connection:
        identity = connection.scalar(select(SCHEDULER.c.identity))
        if identity is None:
            raise StoreError(f"{path} is of a workspace in which no scheduler had run")
        times = (select(table.c.at).order_by(table.c.id.desc()).limit(1) for table in (JOURNAL, EVENT))
        return Extent(
            identity,
            last_run_id(connection),
            connection.scalar(select(func.max(EVENT.c.id))) or 0,
            max(connection.scalar(query) or 0 for query in times),
        )


def loaded_files(path: Location) -> set[str]:
    """The files that its definitions came from. It reads a store of any format."""
    loaded = (
        select(DEFINITION.c.sources).join(JOB, JOB.c.version == DEFINITION.c.version).where(~JOB.c.removed)
    )
    if present_format(path) is None:
        return set()
    with looking_at(path) as connection:
        return {file for sources in connection.scalars(loaded) for file, _ in sources.values()}


def work_since(path: Location, earlier: Extent) -> WorkSince:
    started = select(RUN.c.job, func.count()).where(RUN.c.id > earlier.last_run_id, RUN.c.started_at >= 0)
    sent = select(*EVENT.c["event", "target"]).where(
        EVENT.c.id > earlier.last_event_id, EVENT.c.accepted, EVENT.c.origin != "scheduler"
    )
    with _reading(path) as connection:
        runs = dict(connection.execute(started.group_by(RUN.c.job).order_by(RUN.c.job)).all())
        events = connection.execute(sent.order_by(EVENT.c.id))
        return WorkSince(runs, [f"{event} {target or ''}".strip() for event, target in events])
