"""Typed causes and waits in place of flags and sentences; links between runs; staleness, bypasses and problems.

Format 0001 kept words alone, so this is the one place that reads any. They stay as `Recorded` causes.
"""

import json
import re
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_FINISHED = "state IN ('SUCCESS', 'SKIPPED', 'FAILED', 'TERMINATED', 'REJECTED', 'BLOCKED')"
_DISABLED = "(reason LIKE 'disabled by %' OR reason = 'inactive in its definition')"
_DROPPED = "(reason LIKE 'replaced by the next run%' OR reason LIKE 'still held or waiting when%')"
_OVERLAP = re.compile(r"overlap: its trigger of ([-0-9]+ [:0-9]+)")
_RUN = "run.job, run.id AS run_id, run.run_date, run.due_at, coalesce(run.finished_at, run.opened_at) AS at"
# Failed tasks, groups that failed with no such task, and missed triggers.
_SHOWN_AS_BAD = f"""
    SELECT task_run.state AS kind, name, task_run.id, task_run.reason, {_RUN}
    FROM grid_row JOIN task_run ON task_run.id = grid_row.run_id JOIN run ON run.id = task_run.run_id
    WHERE task_run.state IN ('FAILED', 'REJECTED', 'TERMINATED') AND NOT task_run.ignored AND run.state != 'SUCCESS'
        AND NOT (run.kind = 'group' AND run.state = 'TERMINATED' AND task_run.state = 'TERMINATED')
    UNION ALL
    SELECT run.state, name, run.id, run.reason, {_RUN} FROM grid_row JOIN run ON run.id = grid_row.run_id
    WHERE name = run.job AND (run.state = 'TERMINATED' OR (run.state = 'FAILED' AND NOT EXISTS (
        SELECT 1 FROM task_run WHERE run_id = run.id AND state IN ('FAILED', 'REJECTED', 'TERMINATED') AND NOT ignored
    )))
    UNION ALL
    SELECT 'MISSED', name, run.id, run.reason, {_RUN} FROM job JOIN run ON run.id = (
        SELECT max(id) FROM run WHERE run.job = job.name AND origin = 'MISSED'
    ) WHERE lapse LIKE 'missed %' AND NOT removed
"""
_DAY = 86_400


def upgrade() -> None:
    connection = op.get_bind()
    driver: Any = connection.connection.driver_connection
    driver.create_function("recorded", 2, lambda *given: _dump(_recorded(*given)), deterministic=True)
    driver.create_function("task_wait", 5, lambda *given: _dump(_task_wait(*given)), deterministic=True)
    driver.create_function("overlapped", 2, lambda *given: _dump(_overlapped(*given)), deterministic=True)
    _upgrade_task_runs()
    _upgrade_runs(connection)
    _open_problems(connection)
    _upgrade_jobs(connection)
    op.add_column("event", sa.Column("differences", sa.JSON(), nullable=False, server_default="[]"))
    for name in ("params", "values"):
        op.add_column("attempt", sa.Column(name, sa.JSON(), nullable=False, server_default="{}"))
    op.execute("""
        UPDATE attempt SET "values" = task_run."values" FROM task_run
        WHERE task_run.attempt_key = attempt.key AND task_run."values" != '{}'
    """)
    op.add_column("run", sa.Column("running_since", sa.Double()))
    for name in ("run", "task_run"):
        op.add_column(name, sa.Column("warnings", sa.JSON()))
        op.execute(f"UPDATE {name} SET warnings = '[]'")
    _add_files()
    op.add_column("delivery", sa.Column("reached", sa.JSON(), nullable=False, server_default="[]"))
    op.add_column("delivery", sa.Column("dismissed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE attempt SET ending = 'OUTPUT_FAILED' WHERE ending = 'SPOILED'")
    for name in ("signs", "frozen_on"):  # the scheduler draws every row again as it starts
        op.add_column("grid_row", sa.Column(name, sa.JSON()))
    for table_name, name in (
        ("run", "closed_for"),
        ("run", "waited"),
        ("task_run", "waited"),
        ("grid_row", "waited"),
    ):
        op.add_column(table_name, sa.Column(name, sa.Double(), nullable=False, server_default="0"))
    for name in ("ssh", "error"):
        op.add_column("worker", sa.Column(name, sa.String()))
    op.execute("UPDATE grid_row SET signs = '[]', frozen_on = '[]'")
    op.add_column("grid_row", sa.Column("item_place", sa.Integer()))
    op.execute("UPDATE grid_row SET item_place = 0")
    op.drop_index("grid_row_in_order")
    with op.batch_alter_table("grid_row", recreate="always") as table:
        table.alter_column("item_place", nullable=False)
    op.create_index("grid_row_in_order", "grid_row", ["place", "job", "member_place", "item_place"])
    for name in ("stale", "bypassed"):
        op.add_column("journal", sa.Column(name, sa.Boolean(), nullable=False, server_default="0"))


def _add_files() -> None:
    op.add_column("job", sa.Column("baseline", sa.JSON()))
    op.add_column("run", sa.Column("file", sa.JSON()))
    op.create_table(
        "known_file",
        sa.Column("job", sa.String(), primary_key=True),
        sa.Column("name", sa.LargeBinary(), primary_key=True),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in ("size", "modified", "changed")),
        sa.Column("run_id", sa.Integer()),
        sa.Column("gone_at", sa.Double()),
    )


def _dump(fact: Any) -> str | None:
    return None if fact is None else json.dumps(fact)


def _enum(kind: str, name: str) -> dict[str, str]:
    return {"is": kind, "value": name}


def _recorded(words: str | None, undone: str | None = None) -> dict[str, Any] | None:
    if not words:
        return None
    return {"is": "Recorded", "words": words, **({"undone": _enum("Undone", undone)} if undone else {})}


def _overlapped(words: str, run_id: int | None) -> dict[str, Any] | None:
    found = _OVERLAP.match(words)
    return {"is": "Overlapped", "at": _enum("datetime", found[1]), "run_id": run_id} if found else None


def _task_wait(
    state: str, reason: str, ready_at: float | None, wake_at: float | None, held_back: bool
) -> dict[str, Any] | None:
    if state in ("TRIGGER", "STARTED", "RUNNING"):
        # With no digest, a sensor starts again as it is now defined, which is harmless.
        return None if wake_at is None else {"is": "ForFile", "until": wake_at, "pattern": ""}
    if held_back:
        return {"is": "ForForce"}
    if wake_at is not None:
        until = _enum("datetime", datetime.fromtimestamp(wake_at, UTC).isoformat())
        return {"is": "ForTime", "until": until, "failure": _recorded(reason)}
    return {"is": "ForDependency"} if ready_at is None else {"is": "ForSlot", "since": ready_at}


def _upgrade_task_runs() -> None:
    op.add_column("task_run", sa.Column("has_waited", sa.Boolean()))
    for name in ("cause", "wait", "inputs", "stale", "bypassed", "repaired", "approved", "unmasked"):
        op.add_column("task_run", sa.Column(name, sa.JSON()))
    op.execute(f"""
        UPDATE task_run SET
            cause = recorded(reason, CASE
                WHEN state != 'SKIPPED' THEN NULL
                WHEN {_DISABLED} THEN 'DISABLED'
                WHEN {_DROPPED} THEN 'DROPPED'
            END),
            wait = CASE
                WHEN NOT {_FINISHED} THEN task_wait(state, reason, ready_at, wake_at, held_back)
                WHEN provisional AND (SELECT admitted FROM run WHERE id = run_id) THEN '{{"is": "ForDependency"}}'
                WHEN provisional THEN '{{"is": "ForGroup"}}'
            END,
            inputs = CASE WHEN awaits != '[]' AND NOT {_FINISHED} THEN awaits END,
            frozen = recorded(frozen, NULL),
            stopping = recorded(stopping, NULL)
    """)
    with op.batch_alter_table("task_run", recreate="always") as table:
        for name in ("wake_at", "provisional", "held_back", "awaits"):
            table.drop_column(name)
        for name in ("frozen", "stopping"):
            table.alter_column(name, type_=sa.JSON())
    for name in ("stale", "bypassed", "repaired"):
        op.create_index(
            f"task_run_{name}", "task_run", ["run_id"], sqlite_where=sa.text(f"{name} IS NOT NULL")
        )


def _upgrade_runs(connection: sa.Connection) -> None:
    op.alter_column("run", "cause", new_column_name="opener")
    op.alter_column("run", "released", new_column_name="opened")
    op.alter_column("run", "quiet", new_column_name="sets_off_others")
    op.add_column("run", sa.Column("due_at", sa.Double()))
    op.add_column("run", sa.Column("params", sa.JSON()))
    op.add_column("run", sa.Column("is_extra", sa.Boolean()))
    for name in ("cause", "wait", "stale", "rerun_when_done"):
        op.add_column("run", sa.Column(name, sa.JSON()))
    # Until now a trigger that an operator had worked on stayed a record, though it had members.
    op.execute("""
        UPDATE run SET origin = 'MADE_UP'
        WHERE origin IN ('EXCLUDED', 'MISSED', 'OVERLAPPED') AND id IN (SELECT run_id FROM task_run)
    """)
    op.execute(f"""
        UPDATE run SET
            due_at = scheduled_at,
            params = '{{}}',
            is_extra = 0,
            sets_off_others = NOT sets_off_others,
            terminated = recorded(terminated, NULL),
            wait = CASE WHEN provisional AND phase = 'CLOSED' THEN '{{"is": "ForDependency"}}' END,
            cause = coalesce(
                CASE WHEN origin = 'OVERLAPPED' THEN overlapped(reason, (
                    SELECT max(id) FROM run AS other
                    WHERE other.job = run.job AND other.run_date = run.run_date AND other.id < run.id
                        AND other.started_at IS NOT NULL AND other.origin != 'ALONE'
                )) END,
                recorded(reason, CASE
                    WHEN origin IN ('MISSED', 'OVERLAPPED') THEN 'MISSED'
                    WHEN void AND {_DISABLED} THEN 'DISABLED'
                    WHEN void THEN 'DROPPED'
                END)
            )
    """)
    op.create_table(
        "link",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("upstream", sa.String(), nullable=False),
        sa.Column("upstream_run_id", sa.Integer()),
        sa.Column("link", sa.JSON()),
        sa.PrimaryKeyConstraint("run_id", "upstream"),
    )
    op.create_index("ix_link_upstream_run_id", "link", ["upstream_run_id"])
    _link_runs(connection)
    with op.batch_alter_table("run", recreate="always") as table:
        for name in ("provisional", "void", "pairings"):
            table.drop_column(name)
        table.alter_column("terminated", type_=sa.JSON())
        table.alter_column("due_at", nullable=False)
        table.alter_column("params", nullable=False)
        table.alter_column("is_extra", nullable=False)
    op.create_index("run_by_due", "run", ["job", "due_at"])
    op.create_index("run_by_date_and_due", "run", ["job", "run_date", "due_at"])


def _link_runs(connection: sa.Connection) -> None:
    """In the order of their ids, so that a run's opener is done before it."""
    dependencies = {
        version: set(re.findall(r"[\w.-]+", str(json.loads(document).get("dependency") or "")))
        for version, document in connection.execute(sa.text("SELECT version, document FROM definition"))
    }
    ids: dict[str, str | None] = dict(
        connection.execute(sa.text("SELECT name, id FROM grid_row WHERE kind = 'group'")).all()
    )
    chosen = sa.text("""
        SELECT run.*, job.upstreams FROM run JOIN job ON job.name = run.job
        WHERE origin = 'FORCED' OR (origin != 'ALONE' AND (upstreams != '' OR pairings != '{}' OR opener IS NOT NULL))
        ORDER BY run.id
    """)
    for run in connection.execute(chosen).all():
        due_at = _place_taken(connection, run) if run.origin == "FORCED" else run.due_at
        pairings, named = json.loads(run.pairings), dependencies.get(run.version, set())
        for name in dict.fromkeys([*pairings, *filter(None, [run.opener]), *run.upstreams.split()]):
            upstream = _upstream_of(connection, run, name, pairings)
            is_a_dependency = name in named or ids.get(name) in named
            if name in pairings or upstream:
                link = _link(run, upstream, pairings.get(name), is_a_dependency=is_a_dependency)
                values = {
                    "run": run.id,
                    "name": name,
                    "upstream": link.get("run_id"),
                    "link": json.dumps(link),
                }
                connection.execute(sa.text("INSERT INTO link VALUES (:run, :name, :upstream, :link)"), values)
            if upstream and name == run.opener:
                due_at = upstream.due_at
        if due_at != run.due_at:
            connection.execute(
                sa.text("UPDATE run SET due_at = :due WHERE id = :id"), {"due": due_at, "id": run.id}
            )


def _place_taken(connection: sa.Connection, run: Any) -> float:
    """That of the last run of its date before it. The first of a date has its own time, moved to that date."""
    before = sa.text("""
        SELECT due_at FROM run WHERE job = :job AND run_date = :run_date AND id < :id
            AND origin NOT IN ('ALONE', 'OVERLAPPED') ORDER BY id DESC LIMIT 1
    """)
    if (due_at := connection.scalar(before, run._asdict())) is not None:
        return float(due_at)
    days_off = (date.fromisoformat(run.run_date) - datetime.fromtimestamp(run.scheduled_at, UTC).date()).days
    return float(run.scheduled_at + (days_off * _DAY if abs(days_off) > 1 else 0))


def _upstream_of(connection: sa.Connection, run: Any, name: str, pairings: dict[str, Any]) -> Any:
    """Sensors and forced runs stored no pairing. They stood on the last run of their date before they ended."""
    if name in pairings:
        wanted = "id = :paired"
    elif name == run.opener:
        wanted = "run_date = :run_date AND scheduled_at = :scheduled_at AND id < :id AND origin != 'ALONE'"
    elif run.started_at is not None and run.finished_at is not None:
        wanted = "run_date = :run_date AND started_at <= :finished_at AND origin != 'ALONE'"
    else:
        return None
    query = sa.text(f"SELECT * FROM run WHERE job = :name AND {wanted} ORDER BY id DESC LIMIT 1")
    return connection.execute(
        query, {**run._asdict(), "name": name, "paired": pairings.get(name, [0])[0]}
    ).first()


def _link(run: Any, upstream: Any, pairing: Any, *, is_a_dependency: bool) -> dict[str, Any]:
    run_id, state, void = pairing or (upstream.id, upstream.state, upstream.void)
    link = {"is": "Link", "state": _enum("State", state), "run_id": run_id}
    if void:
        link["undone"] = _enum("Undone", "DROPPED")
    if upstream:
        is_input = bool(run.admitted) and is_a_dependency and state == "SUCCESS"
        link |= {"due_at": upstream.due_at, "run_date": _enum("date", upstream.run_date)}
        link |= {"is_input": is_input, "pinned": is_input or not pairing}
    return link


def _open_problems(connection: sa.Connection) -> None:
    """Only for what the grid showed as bad, and with no alerts."""
    problem = op.create_table(
        "problem",
        sa.Column("id", sa.Integer(), nullable=False, primary_key=True),
        sa.Column("kind", sa.String(16), nullable=False),
        *(sa.Column(name, sa.String(), nullable=name == "job") for name in ("name", "job", "summary")),
        *(sa.Column(name, sa.Double(), nullable=False) for name in ("since", "last_at", "pause")),
        *(sa.Column(name, sa.Double()) for name in ("ended_at", "told_at")),
        *(sa.Column(name, sa.JSON(none_as_null=True)) for name in ("latest", "acknowledged")),
        *(sa.Column(name, sa.Boolean(), nullable=False) for name in ("goes_on", "alerts")),
        *(
            sa.Column(name, sa.Integer(), nullable=False)
            for name in ("older", "messages", "count", "revision")
        ),
        sa.Column("run_id", sa.Integer()),
    )
    for name in ("ended_at", "goes_on", "revision"):
        op.create_index(f"ix_problem_{name}", "problem", [name])
    occurrence = op.create_table(
        "occurrence",
        *(sa.Column(name, sa.Integer(), nullable=False, primary_key=True) for name in ("problem_id", "id")),
        sa.Column("occurrence", sa.JSON()),
    )
    unused = dict.fromkeys(("pause", "older", "messages"), 0) | dict.fromkeys(("goes_on", "alerts"), False)
    for number, row in enumerate(connection.execute(sa.text(_SHOWN_AS_BAD)).all(), 1):
        fact = {
            "is": "Occurrence",
            "id": row.id,
            "cause": _recorded(row.reason),
            "run_id": row.run_id,
            "member": row.name.rpartition("/")[2] if row.id != row.run_id else None,
            "run_date": _enum("date", row.run_date),
            "due_at": row.due_at,
        }
        kind = "LOST" if row.kind == "FAILED" and row.reason.startswith("lost: ") else row.kind
        known = {
            "id": number,
            "kind": kind,
            "name": row.name,
            "job": row.job,
            "summary": row.reason or kind.lower(),
        }
        known |= {
            "since": row.at,
            "last_at": row.at,
            "latest": fact,
            "run_id": row.id,
            "count": 1,
            "revision": 1,
        }
        connection.execute(problem.insert(), unused | known)
        connection.execute(occurrence.insert(), {"problem_id": number, "id": row.id, "occurrence": fact})


def _upgrade_jobs(connection: sa.Connection) -> None:
    op.add_column("job", sa.Column("notice", sa.JSON()))
    op.add_column("job", sa.Column("fired_until", sa.Double(), nullable=False, server_default="0"))
    marked = sa.text("SELECT name, lapse, flags FROM job WHERE lapse IS NOT NULL OR flags != '{}'")
    for name, lapse, flags in connection.execute(marked).all():
        is_missed = lapse and lapse.startswith(("missed ", "late: "))
        notice = lapse and (_overlapped(lapse, None) or _recorded(lapse, "MISSED" if is_missed else None))
        typed = {
            row: {
                "frozen": {day: _recorded(words) for day, words in each["frozen"].items()},
                "unfrozen": _recorded(each["unfrozen"]),
                "disabled": _recorded(each["disabled"], "DISABLED"),
                "enabled": each["enabled"],
                "bypasses": [],
            }
            for row, each in json.loads(flags).items()
        }
        change = sa.text("UPDATE job SET notice = :notice, flags = :flags WHERE name = :name")
        connection.execute(change, {"name": name, "notice": _dump(notice), "flags": json.dumps(typed)})
    with op.batch_alter_table("job", recreate="always") as table:
        table.drop_column("lapse")
