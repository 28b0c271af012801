"""A store of each format that there has been still opens, and its scheduler carries on."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from easytask_tui.store.database import FORMATS
from easytask_tui.store.problems import open_problems
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import Stored
from easytask_tui.store.writer import Writer
from tests.store.formats.make import DEFINITIONS
from tests.support.serving import send
from tests.support.waiting import until


@pytest.fixture(params=FORMATS)
def place(request, make_workspace):
    settings = 'timezone = "UTC"\nkeep = "3650d"\n[notifiers]\nhook = "$NOT_SET_IN_TESTS"'
    place = make_workspace(*DEFINITIONS, settings=settings)
    place.workspace.state_dir.mkdir()
    with closing(sqlite3.connect(place.workspace.database)) as database:
        database.executescript(
            (Path(__file__).parent / "formats" / f"{request.param}.sql").read_text("utf-8")
        )
    return place


def test_every_row_of_every_table_can_be_read(place):
    Writer(place.workspace.database, "boot").close()
    with closing(Reader(place.workspace.database)) as reader, reader.snapshot() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Stored.metadata) == []
        empty = [
            name
            for name, table in Stored.metadata.tables.items()
            if not connection.execute(select(table)).all()
        ]
    assert set(empty) <= {"link", "known_file"}  # format 0001 has nothing for these


def test_a_migrated_store_has_the_indexes_of_a_new_one(place, tmp_path):
    """Alembic's comparison overlooks the conditions of partial indexes."""
    found = []
    for path in (place.workspace.database, tmp_path / "new.db"):
        Writer(path, "boot").close()
        with closing(sqlite3.connect(path)) as database:
            found.append({*database.execute("SELECT sql FROM sqlite_master WHERE type = 'index'")})
    assert found[0] == found[1]


def test_a_backup_of_it_restores(place, make_workspace):
    other = make_workspace(*DEFINITIONS, settings=place.workspace.settings_file.read_text())
    other.cli("restore", place.workspace.database)
    other.serve()
    assert (other.state("etl"), other.row("tick").disabled) == ("FAILED", True)
    (other.root / "mended").touch()
    other.cli("rerun", "etl")
    assert other.starts("held") == other.starts("long") == []


def test_a_scheduler_carries_on_from_it(place):
    place.serve()
    assert "lost" in place.wait_for("long", "FAILED").reason
    assert (place.row("tick").disabled, place.state("held")) == (True, "ACTIVE")
    assert ("failed", "etl/load") in [(each.kind, each.name) for each in place.read(open_problems)]
    assert "Zoë's on it" in " ".join(place.row("etl").marks)
    send(place, "RELEASE", "held")
    (place.root / "mended").touch()
    send(place, "RERUN_TASK", "etl")
    until(
        lambda: all(
            [run.state.name for run in place.runs(name)] == ["SUCCESS"]
            for name in ("held", "billing/invoice")
        )
    )
    assert [len(place.starts(name)) for name in ("held", "invoice", "long")] == [1, 1, 0]
    assert [(run.state.name, run.attempt) for run in place.runs("etl/load")] == [("SUCCESS", 3)]
