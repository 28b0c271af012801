"""The same work leaves the same store in SQLite and in PostgreSQL, and every read gives the same from each."""

import random
from contextlib import closing

import pytest
from sqlalchemy import select

from easytask_tui.config.workspace import Workspace
from easytask_tui.engine.model.events import Verb
from easytask_tui.engine.model.files import KnownFile
from easytask_tui.service.reading.read import Local
from easytask_tui.service.reading.reads import Reads
from easytask_tui.store import copying, past
from easytask_tui.store.archive import Archive
from easytask_tui.store.database import StoreError, StoreLost
from easytask_tui.store.postgres.copying import from_sqlite
from easytask_tui.store.postgres.server import Postgres
from easytask_tui.store.postgres.session import PostgresSession
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import EventRecord, GridPosition
from easytask_tui.store.tables import Stored
from tests.support.chaos import disturb, random_workspace
from tests.support.play import Play, single
from tests.support.seeds import seeded


def every_row(store):
    with closing(Reader(store)) as reader:
        return {
            name: [
                {key: value for key, value in row._mapping.items() if key != "identity"}
                for row in reader.fetch(select(table).order_by(*table.primary_key.columns))
            ]
            for name, table in Stored.metadata.tables.items()
        }


def what_is_read(store, now, tmp_path):
    with closing(Local(Workspace(tmp_path), store)) as local:
        reads = Reads(local)
        rows, end = reads.rows(), reads.journal_end()
        found = [
            rows,
            reads.runs(),
            reads.open_problems(),
            reads.grid_news(GridPosition(), 0),
            reads.first_rows(),
        ]
        found += [
            sorted(reads.shown_at(end // 2), key=str),
            reads.mark_at(now - 3600),
            reads.step(end, forward=False),
        ]
        found += [reads.events_beside(0, ["ZOë", "100%"], 5), reads.events(target="job"), reads.hosts(now)]
        found += [reads.engine.graph_of_groups(None, None), reads.engine.handover(0, now)]
        for row in rows:
            heads = reads.heads_beside(row.job, past.AFTER_ALL, -3)
            ids = [each.id for each in heads]
            found += [heads, reads.runs(row.name, limit=3, with_items=True), reads.story(row.name)]
            found += [
                reads.results(ids, [row.name]),
                reads.zones_of([row.name]),
                reads.engine.why(row.name, now),
            ]
            found += [
                reads.progress_of(reads.batches_of(ids), ids)[:2],
                reads.engine.graph_of_members(row.job, None),
            ]
        return found


@seeded(2)
def test_a_random_workspace_goes_the_same_way_and_survives_copying(postgres, tmp_path, seed):
    file, server = (
        tmp_path / "store.db",
        Postgres(postgres.url(postgres.new_database(), postgres.bouncer_port)),
    )
    for store in (file, server):
        rng = random.Random(seed)
        with closing(Play(*random_workspace(rng), store=store)) as run:
            run.extras.events.append(
                EventRecord(1, "NOTE", "job/a", "dana", "cli", 0, True, "Zoë is 100% 'sure'; \\")
            )
            for step in range(150):
                disturb(run, rng)
                if step % 15 == 14:
                    run.restart()
    rows = every_row(file)
    assert every_row(server) == rows
    assert what_is_read(server, run.now, tmp_path) == what_is_read(file, run.now, tmp_path)

    other = Postgres(postgres.url(postgres.new_database()))
    with closing(PostgresSession(other, "here")) as session, session.transaction() as connection:
        from_sqlite(file, connection)
    with copying.copy_of(other, tmp_path) as copy:
        assert every_row(copy) == rows


def test_values_that_a_database_might_refuse_are_stored(new_store):
    noise = "".join(random.Random(0).choices([chr(each) for each in range(0x4E00, 0x9F00)], k=1000))
    with closing(Play(single("x"), single("f", on_file="in/*"), store=(store := new_store()))) as run:
        run.extras.events.append(EventRecord(2**40, "NOTE", None, "dana", "cli", 0, True, "a\0b", key=noise))
        run.engine.changes.files["f", noise + "\udce9"] = KnownFile(1, 2**62, 2**62, None, None)
        run.send(Verb.FORCE_RUN_TASK, "x")
        with closing(Reader(store)) as reader:
            assert reader.events_with_key("dana", noise)[0].id == 2**40
            assert list(Archive(reader, run.settings).known_files("f")) == [noise + "\udce9"]


def test_no_commit_goes_into_a_database_that_has_gone_back_even_after_a_lost_answer(postgres):
    database = postgres.new_database()
    with closing(PostgresSession(Postgres(postgres.url(database)), "here")) as session:
        session.commit([])
        postgres.sql("UPDATE easytask_lease SET commits = commits + 1", database)  # stored, with no answer
        session.reconnect()
        postgres.sql("UPDATE easytask_lease SET commits = commits - 1", database)
        with pytest.raises(StoreError):
            session.commit([])
        with pytest.raises(StoreLost, match="has gone back"):
            session.reconnect()
