"""The grid for programs: as JSON records, and as Prometheus metrics."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from easytask_tui.definitions.states import BAD, State

if TYPE_CHECKING:
    from easytask_tui.engine.model.rows import Row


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
