"""A year of history in a minute or two: one real run of each job, copied back through time by SQL."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

FREQUENT = "frequent"  # the job that has a quarter of all the history to itself
YEAR = 365 * 86_400

_TIMES = {"at", "due_at", "opened_at", "scheduled_at", "started_at", "finished_at", "ready_at", "decided_at"}
_KEY = "CASE WHEN ago THEN {0} || shift ELSE {0} END"
# For each table: the name of the job or task that a row is about, and what differs in a copy besides times.
_TABLES: dict[str, tuple[str, Mapping[str, str]]] = {
    "run": (
        "job",
        {"id": "id + shift", "work": "work + shift", "run_date": "date(run_date, -ago || ' seconds')"},
    ),
    "task_run": (
        "full_name",
        {"id": "id + shift", "run_id": "run_id + shift", "attempt_key": _KEY.format("attempt_key")},
    ),
    "attempt": (
        "(SELECT full_name FROM temp.real_task_run WHERE id = task_run_id)",
        {"key": _KEY.format("key"), "task_run_id": "task_run_id + shift"},
    ),
    "journal": ("name", {"id": "NULL", "run_id": "run_id + shift"}),
    "event": ("target", {"id": "NULL", "run_id": "run_id + shift", "key": _KEY.format("key")}),
    "delivery": ("name", {"id": "NULL", "run_id": "run_id + shift"}),
}


def age(path: Path, journal_rows: int) -> None:
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-500000")
        indexes = database.execute(
            "SELECT name, sql FROM sqlite_master WHERE sql LIKE 'CREATE INDEX%'"
        ).fetchall()
        for name, _ in indexes:
            database.execute(f"DROP INDEX {name}")
        for table, (name, _) in _TABLES.items():
            database.executescript(f"""
                CREATE TEMP TABLE real_{table} AS
                    SELECT *, CAST({name} IS '{FREQUENT}' AS INTEGER) AS frequent FROM {table};
                CREATE INDEX by_kind_{table} ON real_{table} (frequent);
                DELETE FROM {table}""")
        last_shift = _plan_copies(database, journal_rows)
        for table, (_, special) in _TABLES.items():
            columns = [column[1] for column in database.execute(f"PRAGMA table_info({table})")]
            values = (
                special.get(each, f'"{each}" - ago' if each in _TIMES else f'"{each}"') for each in columns
            )
            database.execute(
                f"INSERT INTO {table} SELECT {', '.join(values)} FROM copy CROSS JOIN real_{table} USING (frequent)"
            )
        database.execute("UPDATE job SET latest_run_id = latest_run_id + ?", [last_shift])
        database.execute("UPDATE grid_row SET run_id = run_id + ?", [last_shift])
        for _, statement in indexes:
            database.execute(statement)
        database.execute("PRAGMA journal_mode=WAL")


def _plan_copies(database: sqlite3.Connection, journal_rows: int) -> int:
    """The last copy is the real run. Returns what is added to its ids."""
    entries = dict(database.execute("SELECT frequent, count(*) FROM real_journal GROUP BY frequent"))
    (ids,) = database.execute("SELECT max(id) FROM real_task_run").fetchone()
    often, seldom = journal_rows // 4 // entries[1] + 1, journal_rows * 3 // 4 // entries[0] + 1
    whole = {often * (number + 1) // seldom for number in range(seldom)}
    database.execute("CREATE TEMP TABLE copy (frequent INTEGER, shift INTEGER, ago REAL)")
    copies = (
        (frequent, turn * ids, YEAR * (often - turn) / often)
        for turn in range(1, often + 1)
        for frequent in ((1, 0) if turn in whole else (1,))
    )
    database.execute("BEGIN")
    database.executemany("INSERT INTO copy VALUES (?, ?, ?)", copies)
    database.execute("COMMIT")
    return often * ids
