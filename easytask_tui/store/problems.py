"""The one list of problems, for the engine and for those who only read."""

from collections.abc import Collection, Sequence
from datetime import date, datetime
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Executable, bindparam, func, select, true

from easytask_tui.engine.explain.problems import summary_of
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.problems import Occurrence, Problem, ProblemKind
from easytask_tui.engine.model.waits import ForApproval
from easytask_tui.schedule.days import Instant
from easytask_tui.store.reader import Reader
from easytask_tui.store.tables import OCCURRENCE, PROBLEM, TASK_RUN

_IS_OPEN = PROBLEM.c.ended_at.is_(None)
_DERIVED = ("run_id", "count", "summary", "revision")


class ProblemRecord(NamedTuple):
    id: int
    kind: ProblemKind
    name: str
    job: str | None
    run_id: int | None  # of its latest run, or task run
    since: Instant
    last_at: Instant
    count: int  # type: ignore[assignment]
    summary: str
    ended_at: Instant | None = None
    acknowledged: str = ""  # in words

    @property
    def outcome(self) -> str:
        return "open" if self.ended_at is None else self.acknowledged or "fixed"


def open_problems(reader: Reader) -> list[ProblemRecord]:
    """Oldest first."""
    return _records(reader, _IS_OPEN)


def open_at(reader: Reader, moment: Instant) -> list[ProblemRecord]:
    """Those that were open then, as they stood last."""
    return _records(reader, (PROBLEM.c.since <= moment) & (_IS_OPEN | (PROBLEM.c.ended_at > moment)))


def ended_since(reader: Reader, moment: Instant) -> list[ProblemRecord]:
    return _records(reader, PROBLEM.c.ended_at >= moment)


def runs_of(reader: Reader, problem_id: int) -> list[Occurrence]:
    """Those that are not fixed, oldest first."""
    query = select(OCCURRENCE.c.occurrence).where(OCCURRENCE.c.problem_id == problem_id)
    return [each for (each,) in reader.fetch(query.order_by(OCCURRENCE.c.id)) if each.run_id]


class ProblemRun(NamedTuple):
    """An occurrence, with its cause in words."""

    id: int
    run_id: int
    run_date: date | None
    scheduled: datetime | None
    count: int  # type: ignore[assignment]
    member: str | None
    reason: str


def runs_in_words(reader: Reader, problem_id: int) -> list[ProblemRun]:
    return [
        ProblemRun(
            each.id, each.run_id, each.run_date, each.scheduled, each.count, each.member, describe(each.cause)
        )
        for each in runs_of(reader, problem_id)
    ]


def ids_named_by(reader: Reader, problem_ids: Sequence[int]) -> dict[int, list[tuple[int, int]]]:
    """For each problem, the id of each run or task run that it names, with that of the whole run."""
    return {problem: [(each.id, each.run_id) for each in runs_of(reader, problem)] for problem in problem_ids}


def approvers(reader: Reader) -> dict[str, str | None]:
    """For each step that waits for an answer, the role that must give it."""
    asking = select(PROBLEM.c.run_id).where(_IS_OPEN, PROBLEM.c.kind == ProblemKind.APPROVAL)
    waits = reader.fetch(select(*TASK_RUN.c["full_name", "wait"]).where(TASK_RUN.c.id.in_(asking)))
    return {name: wait.by for name, wait in waits if isinstance(wait, ForApproval)}


def problems_revision(reader: Reader) -> int:
    """It changes whenever the list does."""
    return reader.fetch(select(func.max(PROBLEM.c.revision)))[0][0] or 0


def _records(reader: Reader, wanted: ColumnElement[bool]) -> list[ProblemRecord]:
    query = select(*PROBLEM.c[ProblemRecord._fields]).where(wanted).order_by(PROBLEM.c.id)
    return [
        ProblemRecord._make((*rest, describe(acknowledged))) for *rest, acknowledged in reader.fetch(query)
    ]


def of_problem(problem: Problem, revision: int) -> dict[str, Any]:
    stored = {name: getattr(problem, name) for name in PROBLEM.c.keys() if name not in _DERIVED}  # noqa: SIM118
    derived = problem.latest.id or None, problem.count or problem.latest.count, summary_of(problem), revision
    return stored | dict(zip(_DERIVED, derived, strict=True))


def for_the_engine(
    connection: Connection, ended_after: Instant, jobs: Collection[str] | None
) -> list[Problem]:
    """The open ones, and those that ended so lately that they may open again as a repeat."""
    of_problems, of_occurrences = _queries_for_the_engine(by_job=jobs is not None)
    given = {"ended_after": ended_after, "jobs": list(jobs or ())}
    found = {
        stored["id"]: Problem(**{name: value for name, value in stored.items() if name not in _DERIVED})
        for query in of_problems
        for stored in connection.execute(query, given).mappings()
    }
    for problem_id, _, occurrence in connection.execute(of_occurrences, given):
        found[problem_id].occurrences[occurrence.id] = occurrence
    return [found[each] for each in sorted(found)]


@cache
def _queries_for_the_engine(*, by_job: bool) -> tuple[list[Executable], Executable]:
    """One for each kind of problem, so that each can use an index; and one for the occurrences."""
    of_jobs = (
        PROBLEM.c.job.in_(bindparam("jobs", expanding=True)) | PROBLEM.c.job.is_(None) if by_job else true()
    )
    kinds = (PROBLEM.c.ended_at >= bindparam("ended_after"), PROBLEM.c.goes_on, _IS_OPEN)
    of_open = OCCURRENCE.c.problem_id.in_(select(PROBLEM.c.id).where(_IS_OPEN, of_jobs))
    return (
        [select(PROBLEM).where(each, of_jobs) for each in kinds],
        select(OCCURRENCE).where(of_open).order_by(OCCURRENCE.c.id),
    )
