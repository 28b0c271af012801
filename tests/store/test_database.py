import sqlite3
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from easytask_tui.engine.model.changes import Changes
from easytask_tui.store import migrations
from easytask_tui.store.database import (
    FORMATS,
    NoStore,
    StoreError,
    create,
    migrate,
    open_database,
    stored_format,
)
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import GridPosition
from easytask_tui.store.tables import Stored
from easytask_tui.store.writer import Extras, Writer
from tests.support.play import Play, after, group, single, task


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd ?#% name.db"


@pytest.fixture
def run(path):
    with closing(Play(group(a=task(), b=after("S:a")), single("x", every="1h"), store=path)) as play:
        yield play


@pytest.fixture
def reader(path):
    with closing(Reader(path)) as opened:
        yield opened


def test_the_listed_formats_are_the_migrations():
    scripts = ScriptDirectory(migrations.__path__[0]).walk_revisions()
    assert tuple(script.revision for script in scripts)[::-1] == FORMATS


def test_the_migrations_build_the_same_store_as_a_first_start(tmp_path):
    def built_by(build):
        path = tmp_path / build.__name__
        if build is create:
            create(path)
        database = open_database(path, writable=True)
        with database.begin() as connection:
            if build is migrate:
                migrate(connection)
            assert compare_metadata(MigrationContext.configure(connection), Stored.metadata) == []
            indexes = connection.scalars(text("SELECT sql FROM sqlite_master WHERE type = 'index'"))
            found = stored_format(connection, path), set(indexes)
        database.dispose()
        return found

    assert built_by(migrate) == built_by(create)


def test_reading_before_any_scheduler_has_run_makes_nothing(path, reader):
    with pytest.raises(NoStore):
        reader.rows()
    assert list(path.parent.iterdir()) == []


def test_a_store_from_a_newer_version_is_refused_untouched(path):
    Play(single("x"), store=path).close()
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = path.read_bytes()
    with pytest.raises(StoreError, match="newer version"):
        Writer(path, "boot")
    with pytest.raises(StoreError, match="newer version"), closing(Reader(path)) as reader:
        reader.rows()
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_refused_untouched(path):
    path.write_text("not a database, though long enough to be read as one" * 9)
    with pytest.raises(StoreError, match="not a database"):
        Writer(path, "boot")
    assert path.read_text().startswith("not a database")


def test_a_reader_follows_the_grid(new_store, request):
    run = Play(group(a=task(), b=after("S:a")), single("x", every="1h"), store=(store := new_store()))
    request.addfinalizer(run.close)
    request.addfinalizer((reader := Reader(store)).close)
    first, changed = reader.grid_since(GridPosition())
    assert (changed, reader.rows()) == (None, list(run.rows.values()))
    assert reader.grid_since(first) == (first, [])
    run.force()
    second, changed = reader.grid_since(first)
    assert set(changed) == {run.row(name) for name in ("job", "a", "b")}
    run.load(single("y"), group(a=task(), b=after("S:a")))
    assert reader.grid_since(second)[1] is None
    assert [row.name for row in reader.rows()] == ["y", "job", "job/a", "job/b"]


def test_the_journal_holds_every_change_with_its_reason(run, reader):
    run.force().exits("a", code=3)
    story = reader.story("job/a")
    assert [entry.state.value for entry in story] == list("IAZDRF")
    assert story[-1].reason == "exit 3"


def test_the_store_itself_refuses_a_second_run_for_one_trigger(run, path):
    run.until("09:00")
    (twin,) = run.runs("x")
    twin.id += 100
    with closing(Writer(path, "boot")) as writer, pytest.raises(StoreError, match="UNIQUE"):
        writer.commit(Changes(runs={twin.id: twin}), Extras(), run.now)


def test_a_store_opens_after_its_first_start_was_killed_in_a_write(tmp_path):
    whole, killed = tmp_path / "whole.db", tmp_path / "killed.db"
    create(whole)
    with closing(sqlite3.connect(whole)) as connection:
        connection.executescript("PRAGMA cache_size=1; BEGIN; CREATE TABLE half AS SELECT zeroblob(1000000)")
        for part in ("", "-journal"):
            (tmp_path / f"killed.db{part}").write_bytes((tmp_path / f"whole.db{part}").read_bytes())
    with closing(Writer(killed, "boot")) as writer, writer.transaction() as connection:
        assert connection.scalar(text("SELECT count(*) FROM sqlite_schema WHERE name = 'half'")) == 0
