"""The queries of `Archive`. Each is built once, since building one takes longer than running it."""

import json
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import count, takewhile
from typing import Any, NamedTuple, TypeAlias

from sqlalchemy import (
    ColumnElement,
    Select,
    String,
    bindparam,
    exists,
    func,
    select,
    text,
    true,
    tuple_,
    type_coerce,
    union,
)

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import OPEN, Origin
from easytask_tui.store.facts import has_text
from easytask_tui.store.tables import (
    ATTEMPT,
    DEFINITION,
    HOLD,
    IS_LIVE,
    JOB,
    JOURNAL,
    LINK,
    PROBLEM,
    ROW,
    RUN,
    SCHEDULER,
    TASK_RUN,
)

Query: TypeAlias = Select[*tuple[Any, ...]]

_UNFINISHED = (
    select(RUN.c.id).where(RUN.c.stage.in_(OPEN)),
    select(TASK_RUN.c.run_id).where(text(IS_LIVE)),
)
_NAMES = bindparam("names", expanding=True, type_=String)
_RANGES = {"dates": RUN.c.run_date, "due": RUN.c.due_at, "scheduled": RUN.c.scheduled_at}

DEFINITION_OF_VERSION = select(DEFINITION).where(DEFINITION.c.version == bindparam("version"))
LOADED_VERSIONS = select(JOB.c.version).where(~JOB.c.removed).order_by(JOB.c.place)
SOURCES_AS_TEXT = select(JOB.c.version, type_coerce(DEFINITION.c.sources, String)).join(
    DEFINITION, DEFINITION.c.version == JOB.c.version
)
HOLDS = select(HOLD)
LAST_CHANGE = select(JOURNAL.c.at).order_by(JOURNAL.c.id.desc()).limit(1)
LAST_PROBLEM_ID = select(func.max(PROBLEM.c.id))
LAST_IDS = select(
    *(select(func.max(each)).scalar_subquery() for each in (RUN.c.id, TASK_RUN.c.id, SCHEDULER.c.ids_used))
)
LINKED_TO = select(LINK.c.run_id).where(LINK.c.work == bindparam("work")).order_by(LINK.c.run_id)
AWAITED = select(*LINK.c["upstream", "run_id"]).where(text("awaited")).order_by(LINK.c.run_id)
UPSTREAMS = select(*JOB.c["name", "upstreams"]).where(JOB.c.upstreams != "")
UNFINISHED_JOBS = select(RUN.c.job).where(RUN.c.id.in_(union(*_UNFINISHED)))
# A run keeps the dependency that it opened with, which may name a job that its definition no longer does.
UPSTREAMS_OF_RUNS = select(LINK.c.upstream).where(
    LINK.c.run_id.in_(union(*_UNFINISHED, select(JOB.c.latest_run_id).where(JOB.c.name.in_(_NAMES))))
)


class OfRuns(NamedTuple):
    """All that is stored of some runs."""

    versions: Query
    runs: Query
    links: Query
    task_runs: Query
    latest_attempts: Query


class OfJobs(NamedTuple):
    """What an engine starts from."""

    versions: Query
    jobs: Query
    rows: Query
    runs: OfRuns


def _of_runs(wanted: ColumnElement[bool]) -> OfRuns:
    ids = select(RUN.c.id).where(wanted)
    of_these = TASK_RUN.c.run_id.in_(ids)
    return OfRuns(
        select(RUN.c.version).where(wanted),
        select(RUN).where(wanted).order_by(RUN.c.id),
        select(LINK).where(LINK.c.run_id.in_(ids)).order_by(LINK.c.run_id, LINK.c.upstream),
        select(TASK_RUN).where(of_these).order_by(TASK_RUN.c.id),
        select(ATTEMPT).where(ATTEMPT.c.key.in_(select(TASK_RUN.c.attempt_key).where(of_these))),
    )


@cache
def of_one_run() -> OfRuns:
    """The parameter `id` is its own, or that of one of its task runs."""
    holder = select(TASK_RUN.c.run_id).where(TASK_RUN.c.id == bindparam("id")).scalar_subquery()
    return _of_runs(RUN.c.id == func.coalesce(holder, bindparam("id")))


@cache
def of_jobs(*, by_name: bool) -> OfJobs:
    """Of every job, or of those in the parameter `names`."""
    jobs, rows = (JOB.c.name.in_(_NAMES), ROW.c.job.in_(_NAMES)) if by_name else (true(), true())
    shown = select(TASK_RUN.c.run_id).join(ROW, ROW.c.run_id == TASK_RUN.c.id).where(rows)
    latest = select(JOB.c.latest_run_id).where(jobs)
    # A failure stays on its row in place of a missed trigger, whose deadline may be still to come.
    missed = select(RUN.c.id).where(
        RUN.c.job == JOB.c.name, RUN.c.trigger_at == JOB.c.cursor, RUN.c.origin == Origin.MISSED
    )
    last_missed = select(missed.scalar_subquery()).select_from(JOB).where(jobs)
    return OfJobs(
        select(JOB.c.version).where(jobs),
        select(JOB).where(jobs).order_by(JOB.c.place),
        select(*ROW.c[Row._fields])
        .where(rows)
        .order_by(*ROW.c["place", "job", "member_place", "item_place"]),
        _of_runs(RUN.c.id.in_(union(*_UNFINISHED, shown, latest, last_missed))),
    )


def for_search(
    search: RunSearch, last_id: int | None, *, newest_first: bool, limit: int | None
) -> tuple[Query, Mapping[str, Any]]:
    """The query and its parameters. With `last_id`, it finds no later run."""
    given: dict[str, Any] = {"job": search.job, "work": search.work}
    given["file"] = None if search.file is None else _pair("path", search.file)
    given |= {"last_id": last_id, "limit": limit}
    for name, run in (("before", search.before), ("after", search.after)):
        if run:
            given |= {name: run.due_at, f"{name}_work": run.work}
    for name in _RANGES:
        if ends := getattr(search, name):
            given |= (
                {name: ends[0]} if ends[0] == ends[1] else {f"{name}_from": ends[0], f"{name}_to": ends[1]}
            )
    given = {name: value for name, value in given.items() if value is not None}
    params: list[tuple[str, str, str | None]] = [(name, value, None) for name, value in search.params]
    if wanted := search.publishing:
        given |= {"publisher": wanted.full_name, "key": _pair(wanted.key)}
        params += wanted.params
    for place, (name, value, default) in enumerate(params):
        given[f"param_{place}"] = _pair(name, value)
        if value == default:
            given[f"param_{place}_or_without"] = _pair(name)
    rest = RunSearch(
        "",
        without=search.without,
        states=search.states,
        waiting=search.waiting,
        with_custom_params=search.with_custom_params,
    )
    return _search(frozenset(given), rest, newest_first), given


@lru_cache(maxsize=256)
def _search(given: frozenset[str], rest: RunSearch, newest_first: bool) -> Query:
    order = (RUN.c.due_at, RUN.c.work, RUN.c.id)
    query = select(*order).where(
        RUN.c.job == bindparam("job"), RUN.c.origin.not_in([Origin.ALONE, *rest.without])
    )
    for name, column in _RANGES.items():
        if name in given:
            query = query.where(column == bindparam(name))
        elif f"{name}_from" in given:
            query = query.where(column.between(bindparam(f"{name}_from"), bindparam(f"{name}_to")))
    if not rest.with_custom_params:
        query = query.where(~RUN.c.has_custom_params)
    if "work" in given:
        query = query.where(RUN.c.work == bindparam("work"))
    if "before" in given:
        query = query.where(tuple_(*order[:2]) < tuple_(bindparam("before"), bindparam("before_work")))
    if "after" in given:
        query = query.where(tuple_(*order[:2]) > tuple_(bindparam("after"), bindparam("after_work")))
    if "file" in given:
        query = query.where(has_text(RUN.c.file, _text("file")))
    query = query.where(*_params(given))
    if "publisher" in given:
        query = query.where(_publishing())
    if rest.states:
        query = query.where(RUN.c.state.in_(rest.states))
    if rest.waiting:
        query = query.where(RUN.c.wait.is_not(None))
    if "last_id" in given:
        query = query.where(RUN.c.id + 0 <= bindparam("last_id"))  # the sum keeps SQLite from seeking by id
    if "limit" in given:
        query = query.order_by(*(each.desc() if newest_first else each for each in order)).limit(
            bindparam("limit")
        )
    return query


def _pair(key: str, value: str | None = None) -> str:
    """As it stands in an object's JSON. With no value, only its start."""
    return f"{json.dumps(key)}: {'' if value is None else json.dumps(value)}"


def _text(name: str) -> ColumnElement[str]:
    return bindparam(name, type_=String)


def _params(given: frozenset[str]) -> Iterator[ColumnElement[bool]]:
    for name in takewhile(given.__contains__, (f"param_{place}" for place in count())):
        has_it = has_text(RUN.c.params, _text(name))
        without = f"{name}_or_without"
        yield has_it | ~has_text(RUN.c.params, _text(without)) if without in given else has_it


def _publishing() -> ColumnElement[bool]:
    return exists().where(
        TASK_RUN.c.run_id == RUN.c.id,
        TASK_RUN.c.full_name == bindparam("publisher"),
        TASK_RUN.c.state == State.SUCCESS,
        has_text(TASK_RUN.c["values"], _text("key")),
    )
