"""Gives jobs and members their new names throughout the store, as if they had always had them.

The engine knows nothing of renames: it is built again from the store afterwards. What was put into words
at the time stays as it was said, and so do the audit trail and the alerts. Logs are found by id.
"""

import json
from collections.abc import Callable, Collection
from functools import lru_cache, partial
from typing import Any, TypeAlias

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Select,
    Table,
    Text,
    bindparam,
    delete,
    func,
    insert,
    null,
    select,
    true,
    tuple_,
    type_coerce,
    update,
)

from easytask_tui.config.settings import Settings
from easytask_tui.definitions.catalogue import Document, Source
from easytask_tui.definitions.checking.jobs import version_of
from easytask_tui.definitions.references import in_expression
from easytask_tui.definitions.renames import REPLACED, Renames
from easytask_tui.definitions.stored import stored_job
from easytask_tui.engine.model import holds
from easytask_tui.engine.model.steps import approval_digest, wait_digest
from easytask_tui.store.columns import to_sources
from easytask_tui.store.facts import FactsColumn, has_text
from easytask_tui.store.tables import (
    DEFINITION,
    HOLD,
    JOB,
    JOURNAL,
    KNOWN_FILE,
    LINK,
    OCCURRENCE,
    PROBLEM,
    ROW,
    RUN,
    SCHEDULER,
    TASK_RUN,
)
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

_ROWS_AT_ONCE = 5000
_Change: TypeAlias = Callable[[str, Any], Any]  # of a column's text, given the name of its row's job


def rename(writer: Writer, renames: Renames, reserved: Collection[str]) -> None:
    """All or nothing. Whatever has one of the new names is moved out of the way.

    `reserved` has further names that nothing may be moved to, as `Renames.making_room` takes them.
    """
    with writer.transaction() as connection:
        names = _names_in(connection, renames.jobs_affected)
        renames = renames.making_room({*names, *reserved}, REPLACED)
        changed, versions, digests = _rename_definitions(connection, renames)
        affected = renames.jobs_affected
        followed = select(LINK.c.upstream).distinct().where(LINK.c.run_id.in_(_runs_of(affected)))
        concerned = list({*affected, *changed, *connection.scalars(followed)})
        _rename_within_rows(connection, _Names(renames, names, digests, versions), affected, concerned)
        _rename_rows(connection, renames, affected)
        # So that those who only read load the grid and the problems again.
        connection.execute(update(SCHEDULER).values(layout=SCHEDULER.c.layout + 1))
        connection.execute(
            update(PROBLEM).where(PROBLEM.c.ended_at.is_(None)).values(revision=writer.next_revision())
        )


def _names_in(connection: Connection, groups: list[str]) -> set[str]:
    """Of every job, and of the members that these have had in any version."""
    of_groups = connection.scalars(select(DEFINITION.c.sources).where(DEFINITION.c.job.in_(groups)))
    members = [name for sources in of_groups for name in sources]
    return {*connection.scalars(select(JOB.c.name)), *members}


def _rename_definitions(
    connection: Connection, renames: Renames
) -> tuple[set[str], dict[str, str], _Digests]:
    """A version is a digest of its document, so it changes too.

    Returns the jobs whose documents changed, each new version by its old one, and the new digests.
    """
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
        there = set(connection.scalars(select(DEFINITION.c.version)))
        if missing := {row["version"]: row for row in new_rows if row["version"] not in there}:
            connection.execute(insert(DEFINITION), list(missing.values()))
    return jobs, versions, digests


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


def _runs_of(jobs: list[str]) -> Select[int]:
    return select(RUN.c.id).where(RUN.c.job.in_(jobs))


def _rename_within_rows(
    connection: Connection, new: "_Names", affected: list[str], concerned: list[str]
) -> None:
    """This comes first, since it finds its rows, and tells members from jobs, by the old names."""
    theirs = _runs_of(concerned)
    job_of_run = select(RUN.c.job).where(RUN.c.id == TASK_RUN.c.run_id).scalar_subquery()
    job_of_problem = select(PROBLEM.c.job).where(PROBLEM.c.id == OCCURRENCE.c.problem_id).scalar_subquery()

    def facts(table: Table) -> dict[str, _Change]:
        return {
            each.name: new.fact
            for each in table.columns
            if isinstance(each.type, FactsColumn) and not each.type.build
        }

    rewrite = partial(_rewrite, connection)
    # Staleness and links name what is further up, which no definition of their job does.
    rewrite(
        TASK_RUN, TASK_RUN.c.stale.is_not(None) & TASK_RUN.c.run_id.not_in(theirs), null(), stale=new.fact
    )
    rewrite(LINK, has_text(LINK.c.link, '"via"'), null(), link=new.fact)
    rewrite(
        TASK_RUN,
        TASK_RUN.c.run_id.in_(theirs),
        job_of_run,
        **facts(TASK_RUN),
        inputs=new.inputs,
        full_name=new.name,
    )
    of_runs = {"inputs": new.inputs, "version": new.version, "opener": new.name, "followed_by": new.names}
    rewrite(RUN, RUN.c.job.in_(concerned), RUN.c.job, **facts(RUN), **of_runs)
    of_jobs = {"version": new.version, "flags": new.keys, "upstreams": new.words}
    rewrite(JOB, JOB.c.name.in_(concerned) | JOB.c.notice.is_not(None), JOB.c.name, **facts(JOB), **of_jobs)
    rewrite(OCCURRENCE, true(), job_of_problem, **facts(OCCURRENCE))
    rewrite(PROBLEM, true(), PROBLEM.c.job, **facts(PROBLEM))
    is_of_a_trigger = has_text(PROBLEM.c.latest, '"CannotWatch"')
    rewrite(PROBLEM, PROBLEM.c.job.in_(affected) | is_of_a_trigger, null(), name=new.name, job=new.name)


def _rewrite(
    connection: Connection,
    table: Table,
    wanted: ColumnElement[bool],
    its_job: ColumnElement[Any],
    /,
    **changes: _Change,
) -> None:
    """It goes by the rows' keys, a part at a time, so that a long history takes no more memory than a short one."""
    key = list(table.primary_key.columns)
    cached = [lru_cache(maxsize=4096)(each) for each in changes.values()]
    texts = [type_coerce(table.c[name], Text) for name in changes]
    query = select(*key, its_job.label("its_job"), *texts).where(wanted).order_by(*key).limit(_ROWS_AT_ONCE)
    changing = update(table).where(*(each == bindparam(f"key_{each.name}") for each in key))
    changing = changing.values({name: bindparam(f"new_{name}", type_=Text) for name in changes})
    given = [*(f"key_{each.name}" for each in key), *(f"new_{name}" for name in changes)]
    rows = connection.execute(query).all()
    while rows:
        changed = []
        for row in rows:
            job, *old = row[len(key) :]
            new = [text and change(job or "", text) for change, text in zip(cached, old, strict=True)]
            if new != old:
                changed.append(dict(zip(given, [*row[: len(key)], *new], strict=True)))
        if changed:
            connection.execute(changing, changed)
        rows = connection.execute(query.where(tuple_(*key) > tuple_(*rows[-1][: len(key)]))).all()


def _rename_rows(connection: Connection, renames: Renames, affected: list[str]) -> None:
    def new_scope(scope: str) -> str:
        target = holds.target_of(scope)
        return holds.on_target(renames.full(target)) if target else scope

    rename = partial(_rename_column, connection)
    for column in (LINK.c.upstream, RUN.c.job, JOB.c.name, KNOWN_FILE.c.job):
        rename(column, renames.full, [column.in_(affected)])
    for column in (ROW.c.name, ROW.c.job):
        rename(column, renames.full, [ROW.c.job.in_(affected)])
    rename(HOLD.c.scope, new_scope, [true()])
    # A member's full name sorts between its group's name with a slash, and with the character after the slash.
    members = (
        JOURNAL.c.name.between(f"{job}/", f"{job}0") & (JOURNAL.c.name != f"{job}0") for job in affected
    )
    rename(JOURNAL.c.name, renames.full, [JOURNAL.c.name.in_(affected), *members])


def _rename_column(
    connection: Connection,
    column: Column[str],
    new_name: Callable[[str], str],
    parts: list[ColumnElement[bool]],
) -> None:
    """In two steps, since one row may take the value of another that has yet to change."""
    for wanted in parts:
        names = connection.scalars(select(column).distinct().where(wanted)).all()
        marked = [{"old": name, "new": f"\x01{new_name(name)}"} for name in names if new_name(name) != name]
        marking = update(column.table).where(column == bindparam("old")).values({column: bindparam("new")})
        if marked:
            connection.execute(marking, marked)
    connection.execute(update(column.table).where(column < "\x02").values({column: func.substr(column, 2)}))


class _Names:
    """Each public method takes a column's text, and gives it with the new names."""

    def __init__(
        self, renames: Renames, known: Collection[str], digests: _Digests, versions: dict[str, str]
    ) -> None:
        self._renames, self._known, self._digests, self._versions = renames, known, digests, versions

    def name(self, job: str, name: str) -> str:
        return self._renames.full(name)

    def version(self, job: str, version: str) -> str:
        return self._versions.get(version, version)

    def words(self, job: str, words: str) -> str:
        return " ".join(map(self._renames.full, words.split()))

    def names(self, job: str, stored: str) -> str:
        return json.dumps([self._renames.full(name) for name in json.loads(stored)])

    def keys(self, job: str, stored: str) -> str:
        return json.dumps({self._renames.full(name): each for name, each in json.loads(stored).items()})

    def inputs(self, job: str, stored: str) -> str:
        return json.dumps(
            [[need, self._renames.full(name), *rest] for need, name, *rest in json.loads(stored)]
        )

    def fact(self, job: str, stored: str) -> str:
        return json.dumps(self._fact(job, json.loads(stored)))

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
