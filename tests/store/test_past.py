"""No question about the past may cost more as the store grows."""

import sqlite3
from contextlib import closing

from sqlalchemy import event

from easytask_tui.config.settings import Settings
from easytask_tui.store import past
from easytask_tui.store.archive import Archive
from easytask_tui.store.reader import Reader
from tests.support.play import Play, group, task


def steps_to_ask_everything(path):
    """In instructions of SQLite's machine, which a loaded computer does not change."""
    steps = []
    with closing(Reader(path)) as reader:
        event.listen(
            reader._database, "connect", lambda raw, _: raw.set_progress_handler(lambda: steps.append(1), 1)
        )
        last = past.last(reader, "job")
        runs = past.beside(reader, "job", last.place, -3)
        assert past.head(reader, last.id) == past.beside(reader, "job", runs[-1].place, 3)[0]
        results = past.results(reader, [run.id for run in runs], past.names(reader, "job", [last.version]))
        assert list(map(len, results.values())) == [2, 2, 2]
        assert len(Archive(reader, Settings()).whole_run(last.id)[1]) == 2
        end = past.last_change(reader)
        before = past.step(reader, end.position, forward=False, name="job/a")
        assert past.beginning(reader) < before.at == past.mark_at(reader, before.at).at
        assert past.step(reader, before.position, forward=True) and past.story_until(
            reader, "job", end.position, 5
        )
        assert len(past.shown_at(reader, end.position)) == 3
        assert len(past.shown_at(reader, before.position, known_at=end.position)) == 3
    return len(steps)


def add_old_copies(path, count):
    """Of every stored run and entry, before the real ones."""
    with closing(sqlite3.connect(path)) as store, store:
        shift = 1000 * count
        changed = {
            "id": "id - 1000 * n",
            "run_id": "run_id - 1000 * n",
            "trigger_at": "NULL",
            "at": "at - 86400 * n",
        }
        changed |= {"key": "key || n", "task_run_id": "task_run_id - 1000 * n"}
        for table in ("run", "task_run", "attempt", "journal"):
            names = [column[1] for column in store.execute(f"PRAGMA table_info({table})")]
            for name in {"id", "run_id", "task_run_id"} & set(names):
                store.execute(f"UPDATE {table} SET {name} = {name} + {shift}")
            copied = ", ".join(changed.get(name, f'"{name}"') for name in names)
            copies = f"WITH copies(n) AS (SELECT 1 UNION SELECT n + 1 FROM copies WHERE n < {count})"
            store.execute(f"{copies} INSERT INTO {table} SELECT {copied} FROM {table}, copies")


def test_a_store_hundreds_of_times_the_size_takes_no_more_work(tmp_path):
    path = tmp_path / "store.db"
    run = Play(group("job", {"every": "1h"}, a=task(), b=task()), store=path)
    for _ in range(5):
        run.until(run.now + 3600)
        run.until(run.now + 1)
        run.finish_all()
    run.close()
    small = steps_to_ask_everything(path)
    add_old_copies(path, 500)
    assert steps_to_ask_everything(path) < 1.5 * small
