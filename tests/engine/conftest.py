import shutil
from contextlib import closing
from uuid import uuid4

import pytest

from easytask_tui.store.writer import Writer
from tests.engine.scenarios import scheduled_way, start, way  # noqa: F401
from tests.support.play import Play


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "store.db"
    with closing(Writer(path, "boot")):
        return path


@pytest.fixture
def play(shared_sql, empty_store):
    """Starts the engine on these definitions at 08:00 UTC on a Monday. With `stored`, it can restart.

    Making the tables for each store would take much of these tests' time. The stores share one folder,
    since `tmp_path` gets slower with every test that has used it.
    """
    plays = []

    def begin(*documents, stored=False, **options):
        store = shutil.copy(empty_store, empty_store.with_name(f"{uuid4()}.db")) if stored else None
        plays.append(Play(*documents, store=store, **options))
        return plays[-1]

    yield begin
    for each in plays:
        each.close()
    for each in plays:
        each.check_every_run()
