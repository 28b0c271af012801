"""Gives jobs and members their new names throughout the store, as if they had always had them.

The engine knows nothing of renames: it is built again from the store afterwards. What was put into words
at the time stays as it was said, and so do the audit trail and the alerts. Logs are found by id.
"""

import json
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, select, text, update
from sqlalchemy.dialects.sqlite import insert

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Document, Source
from easytask_tui.definitions.checking.jobs import version_of
from easytask_tui.definitions.references import in_expression
from easytask_tui.definitions.renames import REPLACED, Renames
from easytask_tui.definitions.stored import stored_job
from easytask_tui.engine.model import holds
from easytask_tui.engine.model.steps import approval_digest, wait_digest
from easytask_tui.store.columns import to_sources
from easytask_tui.store.facts import Facts
from easytask_tui.store.tables import DEFINITION, JOB, OCCURRENCE, PROBLEM, RUN, SCHEDULER, TASK_RUN
from easytask_tui.store.writer import Writer

# The fields of facts that name a job or a member.
FULL_NAMES = {
    *(("Stale", "name"), ("OpenedBy", "name"), ("Unreachable", "name")),
    *(("Late", "upstream"), ("Link", "via"), ("NotLoaded", "needed_by")),
    *(("CalledBy", "name"), ("Called", "job"), ("CannotCall", "job"), ("ForCall", "job")),
    ("Permit", "name"),
}
# A task of the job's own has its bare name there.
BARE_OR_FULL_NAMES = {
    *(("Occurrence", "member"), ("Late", "member"), ("Finding", "name"), ("Some", "names")),
    *(("NoValue", "name"), ("MaskedValue", "name"), ("NotANumber", "name"), ("SetupNeverStarted", "name")),
    ("LastRan", "name"),
}
EXPRESSIONS = {("ForTasks", "expression"), ("SuccessWhenUnmet", "expression")}

_Digests = dict[tuple[str, str], str]  # the new one, by the job's old name and the old one
_ANY_SETTINGS = Settings(timezone="UTC")

_CONCERNED = "(SELECT value FROM json_each(:concerned))"
_AFFECTED = "(SELECT value FROM json_each(:affected))"
_THEIR_RUNS = f"(SELECT id FROM run WHERE job IN {_CONCERNED})"
# A member's full name sorts between its group's name with a slash, and with the character after the slash.
_THEIR_ENTRIES = f"""(
    SELECT id FROM journal WHERE name IN {_AFFECTED} UNION ALL
    SELECT journal.id FROM json_each(:affected) CROSS JOIN journal ON name > value || '/' AND name < value || '0'
)"""


def rename(writer: Writer, renames: Renames, reserved: Collection[str]) -> None:
    """All or nothing. Whatever has one of the new names is moved out of the way.

    `reserved` has further names that nothing may be moved to, as `Renames.making_room` takes them.
    """
    with writer.transaction() as connection:
        names = _names_in(connection, renames.jobs_affected)
        renames = renames.making_room({*names, *reserved}, REPLACED)
        changed, digests = _rename_definitions(connection, renames)
        _Names(renames, names, digests).add_functions(connection)
        concerned = {*renames.jobs_affected, *changed}
        given = {"affected": json.dumps(renames.jobs_affected)}
        followed = f"SELECT upstream FROM link WHERE run_id IN (SELECT id FROM run WHERE job IN {_AFFECTED})"
        concerned.update(connection.scalars(text(followed), given))
        given["concerned"] = json.dumps(list(concerned))
        for statement in (*_within_rows(), *_of_rows()):
            connection.execute(text(statement), given)
        # So that those who only read load the grid and the problems again.
        connection.execute(update(SCHEDULER).values(layout=SCHEDULER.c.layout + 1))
        connection.execute(
            update(PROBLEM).where(PROBLEM.c.ended_at.is_(None)).values(revision=writer.next_revision())
        )


def _names_in(connection: Connection, groups: list[str]) -> set[str]:
    """Of every job, and of the members that these have had in any version."""
    of_groups = text(f"SELECT key FROM definition, json_each(sources) WHERE job IN {_AFFECTED}")
    members = connection.scalars(of_groups, {"affected": json.dumps(groups)}).all()
    return {*connection.scalars(select(JOB.c.name)), *members}


def _rename_definitions(connection: Connection, renames: Renames) -> tuple[set[str], _Digests]:
    """A version is a digest of its document, so it changes too. Returns the jobs that had such a version."""
    versions, new_rows, jobs, digests = {}, [], set(), _Digests()
    for old in connection.execute(select(DEFINITION)):
        if (document := renames.of_document(old.document)) != old.document:
            versions[old.version] = version_of(document)
            sources = renames.of_sources(to_sources(old.sources))
            new = {"version": versions[old.version], "job": renames.job(old.job), "document": document}
            new_rows.append(new | {"sources": sources, "loaded_at": old.loaded_at})
            jobs.add(old.job)
            digests |= _digests_of(old.document, to_sources(old.sources), renames)
    if versions:
        gone = delete(DEFINITION).where(DEFINITION.c.version == bindparam("old"))
        connection.execute(gone, [{"old": version} for version in versions])
        connection.execute(insert(DEFINITION).on_conflict_do_nothing(), new_rows)
    _add_function(connection, "new_version", lambda version: versions.get(version, version))
    return jobs, digests


def _digests_of(document: Document, sources: dict[str, Source], renames: Renames) -> _Digests:
    """A waiting sensor and an approval know their definitions by digests, and those definitions hold names."""
    written = json.dumps(document)
    if '"wait_for"' not in written and '"approval"' not in written:
        return {}
    old = stored_job(document, sources, _ANY_SETTINGS, {})
    new = stored_job(renames.of_document(document), renames.of_sources(sources), _ANY_SETTINGS, {})
    return {
        (old.name, digest(before)): digest(after)
        for before, after in zip(old.tasks.values(), new.tasks.values(), strict=True)
        for digest in (wait_digest, approval_digest)
    }


def _within_rows() -> list[str]:
    """These come first, since they find their rows, and tell members from jobs, by the old names."""
    job_of_run = "(SELECT job FROM run WHERE run.id = run_id)"
    job_of_problem = "(SELECT job FROM problem WHERE problem.id = problem_id)"
    # Staleness and links name what is further up, which no definition of their job does.
    return [
        f"""UPDATE task_run SET {_facts(TASK_RUN, job_of_run)}, inputs = new_inputs(inputs),
            full_name = new_name(full_name) WHERE run_id IN {_THEIR_RUNS}""",
        f"""UPDATE task_run SET stale = new_fact(NULL, stale)
            WHERE stale IS NOT NULL AND run_id NOT IN {_THEIR_RUNS}""",
        """UPDATE link SET link = new_fact(NULL, link) WHERE instr(link, '"via"')""",
        f"""UPDATE run SET {_facts(RUN, "job")}, inputs = new_inputs(inputs), version = new_version(version),
            opener = new_name(opener), followed_by = new_names(followed_by) WHERE job IN {_CONCERNED}""",
        f"""UPDATE job SET {_facts(JOB, "name")}, version = new_version(version), flags = new_keys(flags),
            upstreams = new_words(upstreams) WHERE name IN {_CONCERNED} OR notice IS NOT NULL""",
        f"UPDATE occurrence SET {_facts(OCCURRENCE, job_of_problem)}",
        f"UPDATE problem SET {_facts(PROBLEM, 'job')}",
        f"UPDATE problem SET name = new_name(name), job = new_name(job) WHERE job IN {_AFFECTED}",
        "UPDATE problem SET name = new_name(name) WHERE json_extract(latest, '$.cause.is') = 'CannotWatch'",
        f"UPDATE journal SET name = new_name(name) WHERE id IN {_THEIR_ENTRIES}",
    ]


def _facts(table: Table, job: str) -> str:
    names = (
        column.name for column in table.columns if isinstance(column.type, Facts) and not column.type.build
    )
    return ", ".join(f"{name} = new_fact({job}, {name})" for name in names)


def _of_rows() -> list[str]:
    return [
        *_unique("link", "upstream", f"run_id IN {_THEIR_RUNS}"),
        *_unique("run", "job", f"job IN {_AFFECTED}"),
        *_unique("job", "name", f"name IN {_AFFECTED}"),
        *_unique("known_file", "job", f"job IN {_AFFECTED}"),
        *_unique("grid_row", "name", f"job IN {_AFFECTED}"),
        f"UPDATE grid_row SET job = new_name(job) WHERE job IN {_AFFECTED}",
        *_unique("hold", "scope", "true", function="new_scope"),
    ]


def _unique(table: str, column: str, rows: str, function: str = "new_name") -> tuple[str, str]:
    """In two steps, since one row may take the value of another that has yet to change."""
    return (
        f"""UPDATE {table} SET {column} = char(1) || {function}({column})
            WHERE {rows} AND {column} != {function}({column})""",
        f"UPDATE {table} SET {column} = substr({column}, 2) WHERE {column} < char(2)",
    )


class _Names:
    """The SQL functions. Each takes a column's text, and gives it with the new names."""

    def __init__(self, renames: Renames, known: Collection[str], digests: _Digests) -> None:
        self._renames, self._known, self._digests = renames, known, digests

    def add_functions(self, connection: Connection) -> None:
        full = self._renames.full
        functions: dict[str, Callable[..., str]] = {
            "new_name": full,
            "new_scope": self._scope,
            "new_words": lambda words: " ".join(map(full, words.split())),
            "new_names": _on_json(lambda names: [full(name) for name in names]),
            "new_keys": _on_json(lambda by_name: {full(name): each for name, each in by_name.items()}),
            "new_inputs": _on_json(
                lambda inputs: [[need, full(name), *rest] for need, name, *rest in inputs]
            ),
            "new_fact": lambda job, fact: json.dumps(self._fact(job or "", json.loads(fact))),
        }
        for name, function in functions.items():
            _add_function(connection, name, function)

    def _scope(self, scope: str) -> str:
        target = holds.target_of(scope)
        return holds.on_target(self._renames.full(target)) if target else scope

    def _fact(self, job: str, stored: Any) -> Any:
        if isinstance(stored, list):
            return [self._fact(job, each) for each in stored]
        if not isinstance(stored, dict) or stored["is"] == "ItemsEnded":  # whose names are those of items
            return stored
        return {field: self._field(job, (stored["is"], field), value) for field, value in stored.items()}

    def _field(self, job: str, field: tuple[str, str], value: Any) -> Any:
        if isinstance(value, list):
            return [self._field(job, field, each) for each in value]
        if not isinstance(value, str):
            return self._fact(job, value)
        if field in FULL_NAMES:
            return self._renames.full(value)
        if field in BARE_OR_FULL_NAMES:
            return self._task_or_job(job, value)
        if field[1] == "digest":
            return self._digests.get((job, value), value)
        if field in EXPRESSIONS:
            return in_expression(value, lambda name: self._task_or_job(job, name))
        return value

    def _task_or_job(self, job: str, name: str) -> str:
        """A single task has the name of its job."""
        is_a_member = f"{job}/{name.partition('[')[0]}" in self._known
        return self._renames.task(job, name) if is_a_member else self._renames.full(name)


def _on_json(change: Callable[[Any], Any]) -> Callable[[str], str]:
    return lambda stored: json.dumps(change(json.loads(stored)))


def _add_function(connection: Connection, name: str, function: Callable[..., str | None]) -> None:
    """It gives NULL if its last argument is NULL."""

    @lru_cache(maxsize=4096)
    def call(*given: str | None) -> str | None:
        return None if given[-1] is None else function(*given)

    driver: Any = connection.connection.driver_connection
    driver.create_function(name, -1, call)
