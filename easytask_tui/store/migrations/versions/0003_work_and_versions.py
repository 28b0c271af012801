"""Work with an identity, stages in place of flags, and results that record the versions of their inputs.

Every result gets version 0, and every input that version: so what was current stays current. What was stale gets
version -1 for the input that made it so, which no result ever has.
"""

import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import sqlalchemy as sa
from alembic import op

from easytask_tui.config.settings import settings_from_store
from easytask_tui.definitions.catalogue import Job, Source, expression_in
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.stored import stored_job
from easytask_tui.engine.model.steps import approval_digest, kind_of

revision = "0003"
down_revision = "0002"

_RESULTS = ("SUCCESS", "SKIPPED", "FAILED", "TERMINATED", "REJECTED")
_FINISHED = (*_RESULTS, "BLOCKED")
_OUTDATED = -1


def upgrade() -> None:
    driver: Any = op.get_bind().connection.driver_connection
    store = _Store(driver)
    _add_columns()
    _type_what_was_words(store)
    _set_work(store)
    _set_links(store)
    _set_roots(store)
    _set_inputs(store)
    _set_lateness(store)
    _set_steps(store)
    _set_problems(store)
    _set_track_records(store)
    _set_what_events_reached(store)
    _finish_tables()


class _Store:
    def __init__(self, driver: sqlite3.Connection) -> None:
        self.driver = driver
        stored = self.one("SELECT settings FROM scheduler")
        self._settings = settings_from_store(_load(stored["settings"]) if stored else None)
        self.job = lru_cache(maxsize=256)(self._job)

    def rows(self, query: str, *given: object) -> sqlite3.Cursor:
        cursor = self.driver.cursor()
        cursor.row_factory = sqlite3.Row
        return cursor.execute(query, given)

    def one(self, query: str, *given: object) -> Any:
        return self.rows(query, *given).fetchone()

    def _job(self, version: str) -> Job:
        stored = self.one("SELECT * FROM definition WHERE version = ?", version)
        sources = {name: Source(*place) for name, place in json.loads(stored["sources"]).items()}
        return stored_job(json.loads(stored["document"]), sources, self._settings, {})


def _load(text: str | None) -> Any:
    return None if text is None else json.loads(text)


def _typed(kind: str, value: str) -> dict[str, str]:
    return {"is": kind, "value": value}


# The tables


def _add_columns() -> None:
    for old, new in (
        ("is_extra", "has_custom_params"),
        ("sets_off_others", "opens_followers"),
        ("opened", "followed_by"),
    ):
        op.alter_column("run", old, new_column_name=new)
    columns: dict[str, list[sa.Column[Any]]] = {
        "run": [
            sa.Column("work", sa.Integer()),
            sa.Column("stage", sa.String(16)),
            sa.Column("root_id", sa.Integer()),
            sa.Column("batch", sa.JSON()),
            sa.Column("batch_at", sa.Double()),
            sa.Column("delivery_id", sa.Integer()),
            sa.Column("caller", sa.JSON()),
            sa.Column("asked_by", sa.JSON(), nullable=False, server_default="[]"),
            sa.Column("permits", sa.JSON(), server_default="[]"),
            sa.Column("is_touched", sa.Boolean(), nullable=False, server_default="0"),
            sa.Column("holds_pool", sa.Boolean(), nullable=False, server_default="0"),
            sa.Column("inputs", sa.JSON(), nullable=False, server_default="[]"),
        ],
        "task_run": [
            sa.Column("kind", sa.String()),
            sa.Column("item_list", sa.JSON(), nullable=False, server_default="[]"),
            sa.Column("line_keys", sa.JSON(), nullable=False, server_default="[]"),
            sa.Column("version", sa.Integer(), nullable=False, server_default="0"),
            sa.Column("last_result", sa.String(16)),
            sa.Column("is_repeat", sa.Boolean(), nullable=False, server_default="0"),
            sa.Column("call", sa.JSON()),
            sa.Column("ran_at", sa.Double()),
        ],
        "link": [
            sa.Column("work", sa.Integer()),
            sa.Column("awaited", sa.Boolean(), nullable=False, server_default="0"),
        ],
        "event": [
            sa.Column("forbidden", sa.Boolean(), nullable=False, server_default="0"),
            sa.Column("reached", sa.JSON(), nullable=False, server_default="[]"),
        ],
        "job": [sa.Column("before_loading", sa.String(16)), sa.Column("starts", sa.JSON())],
    }
    for table, added in columns.items():
        for column in added:
            op.add_column(table, column)
    op.execute("""
        UPDATE run SET work = id, stage = CASE
            WHEN phase = 'WAITING' THEN iif(admitted, 'QUEUED', 'NEEDS')
            WHEN phase = 'WORKING' THEN iif(started_at IS NULL, 'READY', 'RUNNING')
            WHEN admitted THEN 'ENDED'
            ELSE iif(wait IS NULL, 'DROPPED', 'UNMET')
        END
    """)


def _finish_tables() -> None:
    op.execute("""
        UPDATE run SET rerun_when_done =
            json_object('is', 'Postponed', 'by', json(rerun_when_done), 'downstream', json('true'))
        WHERE rerun_when_done IS NOT NULL
    """)
    op.execute(f"""
        UPDATE task_run SET
            has_waited = coalesce(has_waited, 0),
            inputs = coalesce(inputs, '[]'),
            ran_at = (
                SELECT max(decided_at) FROM attempt
                WHERE task_run_id = task_run.id AND cmd != '' AND ending != 'REJECTED'
            ),
            last_result = iif(state IN {_RESULTS}, state, NULL)
    """)
    with op.batch_alter_table("task_run", recreate="always") as table:
        for name in ("has_waited", "inputs"):
            table.alter_column(name, nullable=False)

    for name in ("run_by_phase", "run_by_due", "run_by_date_and_due", "ix_link_upstream_run_id"):
        op.drop_index(name)
    with op.batch_alter_table("run", recreate="always") as table:
        for name in ("phase", "admitted", "stale", "late"):
            table.drop_column(name)
        for name in ("work", "stage"):
            table.alter_column(name, nullable=False)
    op.create_index("run_by_batch", "run", ["batch_at"], sqlite_where=sa.text("batch_at IS NOT NULL"))
    op.create_index("run_by_stage", "run", ["stage"])
    op.create_index("run_by_due", "run", ["job", "due_at", "work"])
    op.create_index("run_by_date_and_due", "run", ["job", "run_date", "due_at", "work"])

    op.execute("UPDATE link SET link = json_remove(link, '$.is_input')")
    with op.batch_alter_table("link", recreate="always") as table:
        table.drop_column("upstream_run_id")
    op.create_index("ix_link_work", "link", ["work"])
    op.create_index("link_awaited", "link", ["run_id"], sqlite_where=sa.text("awaited"))


# Causes that format 0001 kept as words

_GIVEN = ("values", "unmasked", "params")  # these hold what users and commands gave, and no facts
_WHEN = r"(\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d)?)"
_DEEDS = "started|backfilled|forced|frozen|unfrozen|cleared|marked|rerun|disabled|terminated"
_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


def _type_what_was_words(store: _Store) -> None:
    """The migration to format 0002 left them as `Recorded`, which the engine no longer knows."""

    def typed(fact: dict[str, Any]) -> dict[str, Any]:
        if fact.get("is") != "Recorded":
            return fact
        return _cause_for(fact["words"], fact.get("undone", {}).get("value"))

    store.driver.create_function(
        "typed", 1, lambda text: text and json.dumps(json.loads(text, object_hook=typed))
    )
    for table in ("run", "task_run", "job", "problem", "occurrence"):
        described = store.rows(f"PRAGMA table_info({table})")
        columns = [
            each["name"] for each in described if each["type"] == "JSON" and each["name"] not in _GIVEN
        ]
        changes = ", ".join(f"{column} = typed({column})" for column in columns)
        has_any = " OR ".join(f"""instr({column}, '"Recorded"')""" for column in columns)
        op.execute(f"UPDATE {table} SET {changes} WHERE {has_any}")


def _cause_for(words: str, undone: str | None) -> dict[str, Any]:
    if undone == "DROPPED":
        return _typed("Simple", "OVERTAKEN")
    if found := re.fullmatch(rf"({_DEEDS})(?: ([A-Z]+))? by (.+?)(?:: (.*))?", words, re.DOTALL):
        deed, state, actor, note = found.groups()
        by = {"is": "ByOperator", "action": _typed("Action", deed.upper()), "actor": actor, "note": note}
        return by | {"state": state and _typed("State", state)}
    if found := re.fullmatch(rf"missed its trigger of {_WHEN}, noticed (.+) late", words):
        late = sum(
            float(amount) * _SECONDS[unit] for amount, unit in re.findall(r"([\d.]+)([dhms])", found[2])
        )
        return _missed(found[1], found[1], 1, late)
    if found := re.fullmatch(rf"missed (\d+) triggers, {_WHEN} to {_WHEN}", words):
        return _missed(found[2], found[3], int(found[1]), 0)
    if found := re.fullmatch(rf"replaced: its run of {_WHEN} never started", words):
        return {"is": "Replaced", "at": _typed("datetime", found[1])}
    if found := re.fullmatch(
        r"late: it was to finish by (\S+), and has not started, as (\S+) is (\w+)", words
    ):
        clock, state = _typed("time", found[1]), _typed("State", found[3])
        return {"is": "Late", "finish_by": clock, "state": state, "upstream": found[2]}
    if undone:
        return _typed("Simple", "INACTIVE" if undone == "DISABLED" else "NOT_RUN")
    return {"is": "Detail", "words": words}


def _missed(first: str, last: str, count: int, noticed_after: float) -> dict[str, Any]:
    times = {"first": _typed("datetime", first), "last": _typed("datetime", last)}
    return {"is": "Missed", **times, "count": count, "noticed_after": noticed_after}


# Work


def _set_work(store: _Store) -> None:
    """Runs were for the same work if they were due at one time. But each side of an `or` opens its own."""
    sharing = store.rows("""
        SELECT id, job, due_at, has_custom_params, opener FROM run
        WHERE origin != 'ALONE' AND (job, due_at) IN (SELECT job, due_at FROM run GROUP BY 1, 2 HAVING count(*) > 1)
        ORDER BY job, due_at, has_custom_params, id
    """)
    works: dict[int, int] = {}
    for _, runs in groupby(sharing, lambda run: tuple(run)[1:4]):
        earlier: list[Any] = []
        for run in runs:
            used = {name for (name,) in store.rows("SELECT upstream FROM link WHERE run_id = ?", run["id"])}
            alike = (
                each for each in reversed(earlier) if not run["opener"] or each["opener"] in {None, *used}
            )
            works[run["id"]] = works[same["id"]] if (same := next(alike, None)) else run["id"]
            earlier.append(run)
    store.driver.executemany("UPDATE run SET work = ?2 WHERE id = ?1", works.items())


def _set_links(store: _Store) -> None:
    """A pinned link meant a time, and now means some work. One whose run is pruned keeps that run's id."""
    op.execute("""
        UPDATE link SET work = coalesce((SELECT work FROM run WHERE id = upstream_run_id), upstream_run_id)
    """)
    has_a_run = "json_extract(link, '$.run_id') IS NOT NULL"
    of_that_time = """(
        SELECT work FROM run WHERE job = upstream AND due_at = json_extract(link, '$.due_at') AND origin != 'ALONE'
        ORDER BY id DESC LIMIT 1
    )"""
    # Failures were not pinned. But a follower's run goes only by pinned links now, and a queued run is judged again.
    let_it_in = f"""{has_a_run} AND json_extract(link, '$.state.value') IN {_FINISHED}
        AND (SELECT opener IS NOT NULL OR (stage IN ('QUEUED', 'READY') AND started_at IS NULL)
            FROM run WHERE id = run_id)"""
    op.execute(f"""
        UPDATE link SET link = json_set(link, '$.work', work, '$.pinned', CASE
            WHEN json_extract(link, '$.due_at') IS NULL THEN NULL
            WHEN json_extract(link, '$.pinned') THEN iif({has_a_run}, work, {of_that_time})
            WHEN {let_it_in} THEN work
        END)
    """)


def _set_roots(store: _Store) -> None:
    openers: dict[int, int] = dict(
        store.driver.execute("""
            SELECT id, json_extract(link, '$.run_id') AS opener_id
            FROM run JOIN link ON run_id = id AND upstream = opener WHERE opener_id IS NOT NULL
        """)
    )
    roots: dict[int, int] = {}
    for run_id in sorted(openers):
        top, chain = run_id, set()
        while top in openers and top not in roots and top not in chain:
            chain.add(top)
            top = openers[top]
        roots |= dict.fromkeys(chain, roots.get(top, top))
    store.driver.executemany("UPDATE run SET root_id = ?2 WHERE id = ?1", roots.items())


# Inputs


class _Result(NamedTuple):
    """An input as it stands now."""

    need: str
    name: str
    run_id: int
    state: str  # SUCCESS for a failure that is ignored
    is_stale: bool = False

    @property
    def is_good(self) -> bool:
        return self.state in ("SUCCESS", "SKIPPED")

    def is_part_of(self, other: str) -> bool:
        return self.name == other or self.name.startswith(f"{other}/") or other.startswith(f"{self.name}/")


def _set_inputs(store: _Store) -> None:
    followed: dict[int, set[str]] = defaultdict(set)
    for run in _runs_that_may_have_inputs(store):
        of_run = _Inputs(store, run)
        of_run.store()
        for each in of_run.of_jobs if of_run.job.is_follower else ():
            followed[each.run_id].add(run["job"])
    for run_id, followers in followed.items():
        if upstream := store.one("SELECT followed_by FROM run WHERE id = ?", run_id):
            known = json.loads(upstream["followed_by"])
            if added := sorted(followers.difference(known)):
                store.rows("UPDATE run SET followed_by = ? WHERE id = ?", json.dumps(known + added), run_id)
    # Those of a run that is half pruned.
    op.execute("UPDATE task_run SET inputs = '[]' WHERE run_id NOT IN (SELECT id FROM run)")


def _runs_that_may_have_inputs(store: _Store) -> Iterator[Any]:
    """By version, so that each is built once."""
    found = store.driver.execute("""
        SELECT id FROM run WHERE kind = 'group' OR id IN (SELECT run_id FROM link)
            OR version IN (SELECT version FROM definition WHERE instr(document, '"depends_on_past"'))
        ORDER BY version, id
    """)
    for (run_id,) in found.fetchall():
        yield store.one("SELECT * FROM run WHERE id = ?", run_id)


class _Inputs:
    """Those of one run and its members. Format 0002 kept the names of successes, and 0001 not even those."""

    def __init__(self, store: _Store, run: Any) -> None:
        self._store, self._run, self.job = store, run, store.job(run["version"])
        self._tasks = store.rows("SELECT * FROM task_run WHERE run_id = ?", run["id"]).fetchall()
        self._by_name = {task["full_name"]: task for task in self._tasks}
        links = store.rows("SELECT upstream, link FROM link WHERE run_id = ?", run["id"])
        self._links = {upstream: json.loads(link) for upstream, link in links}
        self.of_jobs = list(self._that_let_it_start())

    def store(self) -> None:
        run = self._run
        if self.of_jobs:
            inputs = self._as_stored(self.of_jobs, _load(run["stale"]))
            self._store.rows("UPDATE run SET inputs = ? WHERE id = ?", json.dumps(inputs), run["id"])
        changes = [(*self._of_task(task), task["id"]) for task in self._tasks]
        self._store.driver.executemany("UPDATE task_run SET inputs = ?, stale = ? WHERE id = ?", changes)

    def _of_task(self, task: Any) -> tuple[str, str | None]:
        """Its inputs, and why it is stale."""
        name = task["full_name"].partition("/")[2] or task["full_name"]
        definition = self.job.tasks.get(name)  # an item has none
        if definition is None or definition.teardown_of or self._run["origin"] == "ALONE":
            return "[]", None
        may_resume = task["state"] in _FINISHED and task["wait"] is not None
        has_used_them = (task["state"] == "SUCCESS" or task["started_at"] is not None) and not may_resume
        members = [self._member(each) for each in names(definition.condition)]
        known = _load(task["inputs"])
        if known is None:
            known = [
                each.name.partition("/")[2] for each in members if has_used_them and each.state == "SUCCESS"
            ]
            sensed = names(expression_in(definition.wait_for)) if task["state"] == "SUCCESS" else []
            known += [each if "/" in each else f"{each}/" for each in sensed]
        own = [self._member(each) for each in known if f"{self.job.name}/{each}" in self._by_name]
        own += filter(
            None, (self._elsewhere("SENSOR", each.removesuffix("/")) for each in known if "/" in each)
        )
        if not has_used_them:  # then they only say what it waits for
            return json.dumps([[*each[:3], 0, "SUCCESS", False] for each in own]), task["stale"]

        stale = _load(task["stale"])
        inputs = self._as_stored([*self.of_jobs, *own], stale)
        others = [each for each in members if each not in own and self._was_skipped_before(each, task)]
        others += self._previous(task) if definition.depends_on_past else ()
        inputs += ([*each[:3], 0, each.state, each.is_stale] for each in others)
        return json.dumps(inputs), task["stale"]

    def _as_stored(self, results: list[_Result], stale: Any) -> list[list[Any]]:
        if stale is None:
            # One that has gone bad since can have been accepted only by a mark, which goes without nothing.
            kept = (each for each in results if each.is_good or each.state not in _FINISHED)
            return [[*each[:3], 0, each.state if each.is_good else "SUCCESS", each.is_stale] for each in kept]
        replaced = [each for each in results if each.state != "SUCCESS" or each.is_part_of(stale["name"])]
        if not results:
            is_own = stale["run_id"] == self._run["id"] and stale["name"] in self._by_name
            results = [_Result("VALUE" if is_own else "JOB", stale["name"], stale["run_id"], "SUCCESS")]
        if not replaced and not any(each.is_stale for each in results):
            replaced = results[:1]
        return [[*each[:3], _OUTDATED if each in replaced else 0, "SUCCESS", False] for each in results]

    def _member(self, name: str) -> _Result:
        full_name = f"{self.job.name}/{name}"
        task = self._by_name.get(full_name)
        if task is None:  # it runs alone
            return _Result("MEMBER", full_name, self._run["id"], "IDLE")
        is_stale = task["stale"] is not None and not self.job.tasks[name].teardown_of
        return _Result("MEMBER", full_name, self._run["id"], _counts_as(task), is_stale)

    def _was_skipped_before(self, member: _Result, task: Any) -> bool:
        return member.state == "SKIPPED" and self._by_name[member.name]["finished_at"] <= (
            task["started_at"] or 0
        )

    def _that_let_it_start(self) -> Iterator[_Result]:
        for upstream, link in self._links.items():
            if link.get("is_input"):
                needed = self.job.needed.get(upstream, [upstream])
                results = [result for name in needed if (result := self._elsewhere("JOB", name))]
                # While it is stale, it is not known which of them had succeeded.
                successes = [each for each in results if each.state == "SUCCESS"]
                yield from successes or results

    def _elsewhere(self, need: str, name: str) -> _Result | None:
        """In the newest run of the linked work that has had its turn."""
        job, _, member = name.partition("/")
        link = self._links.get(job, {})
        if link.get("pinned") is None:
            return None
        source = self._store.one(
            """SELECT id, state, version FROM run WHERE job = ?1 AND due_at = ?2 AND work = ?3
            AND (id = ?4 OR started_at IS NOT NULL OR state = 'SUCCESS') ORDER BY id DESC LIMIT 1""",
            *(job, link["due_at"], link["pinned"], link.get("run_id")),
        )
        if source is None:  # it has been pruned, and counts as current
            return _Result(need, name, link.get("run_id") or link["pinned"], "SUCCESS")
        query = "SELECT state, ignored, stale FROM task_run WHERE run_id = ? AND "
        if member and (task := self._store.one(query + "full_name = ?", source["id"], name)):
            return _Result(need, name, source["id"], _counts_as(task), task["stale"] is not None)
        is_stale = self._store.one(query + "stale IS NOT NULL", source["id"]) is not None
        return _Result(need, name, source["id"], source["state"], is_stale)

    def _previous(self, task: Any) -> list[_Result]:
        """Only if that is the very last run before. Finding any other takes the calendars of that time."""
        run = self._run
        previous = self._store.one(
            """SELECT task_run.* FROM task_run WHERE full_name = ?1 AND run_id = (
                SELECT id FROM run WHERE job = ?2 AND due_at < ?3 AND origin != 'ALONE' AND NOT has_custom_params
                ORDER BY due_at DESC, work DESC, id DESC LIMIT 1
            )""",
            *(task["full_name"], run["job"], run["due_at"]),
        )
        if previous is None or run["has_custom_params"] or _counts_as(previous) != "SUCCESS":
            return []
        return [
            _Result("PAST", task["full_name"], previous["run_id"], "SUCCESS", previous["stale"] is not None)
        ]


def _counts_as(task: Any) -> str:
    return "SUCCESS" if task["ignored"] else str(task["state"])


# The rest


def _set_lateness(store: _Store) -> None:
    """A missed `must_finish_by` was a flag of the run, or for a follower with no run the job's cursor."""
    for run in store.rows("SELECT * FROM run WHERE late").fetchall():
        job = store.job(run["version"])
        if (limit := job.must_finish_by) is None:
            continue
        if isinstance(limit, timedelta):
            at = run["scheduled_at"] + limit.total_seconds()
        else:
            at = job.days.first_after(run["scheduled_at"], limit)
        if run["finished_at"] is not None and run["finished_at"] <= at:
            state = run["state"]
        else:
            state = "RUNNING" if run["started_at"] is not None and run["started_at"] <= at else "ACTIVE"
        clock = job.days.local(at).time().replace(microsecond=0).isoformat()
        late = {"is": "Late", "finish_by": _typed("time", clock), "state": _typed("State", state), "at": at}
        warnings = json.dumps([*(_load(run["warnings"]) or ()), late])
        store.rows("UPDATE run SET warnings = ? WHERE id = ?", warnings, run["id"])
    op.execute(
        "UPDATE job SET notice = json_set(notice, '$.at', cursor) WHERE json_extract(notice, '$.is') = 'Late'"
    )


def _set_steps(store: _Store) -> None:
    listed = store.rows("""
        SELECT run_id, substr(full_name, 1, instr(full_name, '[') - 1) AS member, full_name FROM task_run
        WHERE instr(full_name, '[') AND json_extract(cause, '$.value') IS NOT 'UNLISTED' ORDER BY id
    """)
    items: dict[tuple[int, str], list[str]] = defaultdict(list)
    for run_id, member, full_name in listed:
        items[run_id, member].append(full_name[len(member) + 1 : -1])
    lists = ((json.dumps(each), *member) for member, each in items.items())
    store.driver.executemany("UPDATE task_run SET item_list = ? WHERE run_id = ? AND full_name = ?", lists)

    under_way = store.rows("""
        SELECT task_run.id, full_name, task_run.wait, run.version AS own, job.version AS loaded
        FROM run JOIN job ON job.name = run.job JOIN task_run ON run_id = run.id
        WHERE phase != 'CLOSED' AND task_run.wait IS NOT NULL ORDER BY own
    """)
    for task in under_way.fetchall():
        wait, name = json.loads(task["wait"]), task["full_name"].rpartition("/")[2]
        if wait["is"] not in ("ForApproval", "ForItems", "ForFile", "ForTasks", "ForCommand"):
            continue
        own, loaded = (store.job(task[key]).tasks.get(name) for key in ("own", "loaded"))
        if own and wait["is"] == "ForApproval":  # if that has changed since its run opened, it asks again
            asked = json.dumps(wait | {"digest": approval_digest(own)})
            store.rows("UPDATE task_run SET wait = ? WHERE id = ?", asked, task["id"])
        elif own and loaded and not (own.for_each if wait["is"] == "ForItems" else own.wait_for):
            # It took its kind from the loaded definition, as every step did.
            store.rows("UPDATE task_run SET kind = ? WHERE id = ?", kind_of(loaded), task["id"])


def _set_problems(store: _Store) -> None:
    # A teardown is never stale now, and may have been all that was stale in its run.
    op.execute("""
        DELETE FROM occurrence WHERE problem_id IN (SELECT id FROM problem WHERE kind = 'STALE' AND ended_at IS NULL)
            AND json_extract(occurrence, '$.run_id') IN (SELECT id FROM run)
            AND json_extract(occurrence, '$.run_id') NOT IN (SELECT run_id FROM task_run WHERE stale IS NOT NULL)
    """)
    op.execute("""
        UPDATE problem SET ended_at = last_at
        WHERE kind = 'STALE' AND ended_at IS NULL AND NOT older AND id NOT IN (SELECT problem_id FROM occurrence)
    """)
    job_of_problem = "(SELECT job FROM problem WHERE problem.id = problem_id)"
    for table, column, job in (
        ("occurrence", "occurrence", job_of_problem),
        ("problem", "latest", "problem.job"),
    ):
        run_id = f"json_extract({column}, '$.run_id')"
        work = f"coalesce((SELECT work FROM run WHERE run.id = {run_id} AND run.job = {job}), {run_id})"
        op.execute(f"UPDATE {table} SET {column} = json_set({column}, '$.work', {work}) WHERE {run_id}")


def _set_track_records(store: _Store) -> None:
    """Format 0001 kept the id of only the last of a row's results. The others get those of the runs before it."""
    for row in store.rows("SELECT name, kind, record FROM grid_row").fetchall():
        results, ids, durations = json.loads(row["record"])
        known = ([ids] if results else []) if isinstance(ids, int) else ids
        if known == ids and len(ids) == len(results):
            continue
        table, column = ("run", "job") if row["kind"] == "group" else ("task_run", "full_name")
        query = f"""SELECT id FROM {table} WHERE {column} = ? AND id < ? AND state IN {_FINISHED}
            ORDER BY id DESC LIMIT ?"""
        if missing := len(results) - len(known):
            earlier = [each for (each,) in store.rows(query, row["name"], min(known, default=0), missing)]
            pruned = range(len(earlier) - missing, 0)  # no run has such an id
            known = [*pruned, *reversed(earlier), *known]
        record = json.dumps([results, known, durations])
        store.rows("UPDATE grid_row SET record = ? WHERE name = ?", record, row["name"])


def _set_what_events_reached(store: _Store) -> None:
    """A refresh has only the lines of its differences."""
    for event in store.rows("SELECT id, differences FROM event WHERE differences != '[]'").fetchall():
        found = (
            re.fullmatch(r"(\S+): (added|changed|removed)", line) for line in _load(event["differences"])
        )
        reached = [each[1] if "/" in each[1] else f"{each[1]}/" for each in found if each]
        store.driver.execute("UPDATE event SET reached = ? WHERE id = ?", (json.dumps(reached), event["id"]))
