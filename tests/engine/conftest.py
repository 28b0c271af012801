import shutil
from contextlib import closing
from functools import partial

import pytest
import sqlalchemy

from easytask_tui.store import database
from easytask_tui.store.writer import Writer
from tests.engine.scenarios import scheduled_way, start, way  # noqa: F401
from tests.support.play import Play


class SharedSql(dict):
    """SQLAlchemy's cache of compiled statements, without the part of its key that tells databases apart."""

    def get(self, key):
        return super().get(key[1:])

    def __setitem__(self, key, compiled):
        super().__setitem__(key[1:], compiled)


@pytest.fixture(scope="session")
def shared_sql():
    return SharedSql()


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "store.db"
    with closing(Writer(path, "boot")):
        return path


@pytest.fixture
def play(tmp_path, monkeypatch, shared_sql, empty_store):
    """Starts the engine on these definitions at 08:00 UTC on a Monday. With `stored`, it can restart.

    Making tables and compiling the same queries for each store would take half of these tests' time.
    """
    sharing = partial(sqlalchemy.create_engine, execution_options={"compiled_cache": shared_sql})
    monkeypatch.setattr(database, "create_engine", sharing)
    plays = []

    def begin(*documents, stored=False, **options):
        store = shutil.copy(empty_store, tmp_path / f"{len(plays)}.db") if stored else None
        plays.append(Play(*documents, store=store, **options))
        return plays[-1]

    yield begin
    for each in plays:
        each.close()
    for each in plays:
        each.check_every_run()
