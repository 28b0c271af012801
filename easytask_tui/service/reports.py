"""The state for programs: as JSON records, which commands and the API share, and as Prometheus metrics."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from easytask_tui.definitions.states import BAD, State

if TYPE_CHECKING:
    from easytask_tui.engine.model.rows import Row
    from easytask_tui.runners.merged_log import Piece
    from easytask_tui.store.problems import ProblemRecord
    from easytask_tui.store.records import EventRecord, RunRecord


def iso(instant: float | None) -> str | None:
    if instant is None:
        return None
    return datetime.fromtimestamp(instant, UTC).astimezone().isoformat(timespec="milliseconds")


def status_of(row: "Row") -> dict[str, Any]:
    return {
        "name": row.name,
        "kind": row.kind,
        "state": row.state.name,
        "reason": "; ".join(filter(None, [row.reason, *row.marks])),
        "frozen": row.frozen,
        "disabled": row.disabled,
        "stale": row.stale,
        "bypassed": row.bypassed,
        "run_id": row.run_id,
        "run_date": row.run_date and row.run_date.isoformat(),
        "started_at": iso(row.started_at),
        "finished_at": iso(row.finished_at),
        "next_at": iso(row.next_at),
    }


def run_of(run: "RunRecord") -> dict[str, Any]:
    """Of one whose parameters are masked."""
    return run._asdict() | {
        "file": None,
        "line": None,
        **({run.file.noun: run.file.path.encode(errors="replace").decode()} if run.file else {}),
        "params": dict(run.params),
        "state": run.state.name,
        "run_date": run.run_date.isoformat(),
        "scheduled_at": iso(run.scheduled_at),
        "started_at": iso(run.started_at),
        "finished_at": iso(run.finished_at),
    }


def problem_of(problem: "ProblemRecord", run_ids: Iterable[int]) -> dict[str, Any]:
    return {
        "id": problem.id,
        "kind": problem.kind.value,
        "name": problem.name,
        "run_id": problem.run_id,
        "since": iso(problem.since),
        "count": problem.count,
        "summary": problem.summary,
        "last_at": iso(problem.last_at),
        "runs": list(run_ids),
    }


def event_of(record: "EventRecord") -> dict[str, Any]:
    shown = record._asdict() | {"at": iso(record.at)}
    del shown["digest"]
    return shown


def line_of(line: "Piece") -> dict[str, Any]:
    return {"at": iso(line.at), "stream": line.stream.value, "text": line.data.decode(errors="replace")}


def metrics(
    rows: list["Row"], problems: Mapping[str, int], *, since: float, can_store: bool, holds: int
) -> str:
    """Members get no series of their own, which keeps the number of series that of the jobs."""
    counts = Counter((row.kind, row.state) for row in rows)
    jobs = [(f'{{name="{row.name}"}}', row) for row in rows if not row.is_member]  # no name needs escaping
    families = [
        _gauge("start_time_seconds", "When the scheduler started.", [("", since)]),
        _gauge(
            "store_writable", "0 while nothing can be stored, and so nothing starts.", [("", int(can_store))]
        ),
        _gauge(
            "open_problems",
            "How many problems of each kind are open.",
            [(f'{{kind="{kind}"}}', problems[kind]) for kind in sorted(problems)],
        ),
        _gauge("holds", "Active holds.", [("", holds)]),
        *(
            _gauge(
                f"{kind}s",
                f"How many {kind}s are in each state.",
                [(f'{{state="{state.name}"}}', counts[kind, state]) for state in State],
            )
            for kind in ("task", "group")
        ),
        _gauge(
            "ended_badly",
            "1 if a group or single task is FAILED, TERMINATED, REJECTED or BLOCKED.",
            [(label, int(row.state in BAD and not row.ignored)) for label, row in jobs],
        ),
        _gauge(
            "next_trigger_time_seconds",
            "When a group or single task is next triggered.",
            [(label, row.next_at) for label, row in jobs if row.next_at is not None],
        ),
    ]
    return "".join(line for family in families for line in family)


def _gauge(name: str, meaning: str, samples: Iterable[tuple[str, float]]) -> Iterator[str]:
    yield f"# HELP easytask_{name} {meaning}\n# TYPE easytask_{name} gauge\n"
    for labels, value in samples:
        yield f"easytask_{name}{labels} {value}\n"
