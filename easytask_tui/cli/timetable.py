"""Simulated runs, as records and as a timetable."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import Any

from easytask_tui.cli.output import Format, print_data, print_records, tell
from easytask_tui.engine.explain.phrases import span, when
from easytask_tui.engine.simulate.timetable import TimetableLine


def show(lines: Sequence[TimetableLine], zone: tzinfo, output: Format) -> None:
    if output is not Format.TABLE:
        print_data([_record(line) for line in lines], output)
        return
    rows, day = [], None
    for line in lines:
        scheduled = datetime.fromtimestamp(line.scheduled_at, zone)
        rows.append(_row(line, scheduled, first_of_its_day=scheduled.date() != day))
        day = scheduled.date()
    columns = ["day", "trigger", "name", "state", "start", "end", "took", "note"]
    print_records(rows, output, columns, "Nothing is triggered in that time.")
    if results := Counter(line.state.name for line in lines if not line.is_member):
        counts = ", ".join(f"{count:,} {state}" for state, count in results.most_common())
        tell(f"\nRuns: {counts}. Times are in {zone}.")
    if any(line.lacks_a_value for line in lines):
        tell("A branch depends on a value. Suppose one with: easytask simulate --value NAME.KEY=TEXT")


def _record(line: TimetableLine) -> dict[str, Any]:
    def iso(instant: float | None) -> str | None:
        return None if instant is None else datetime.fromtimestamp(instant, line.zone).isoformat()

    return {
        "name": line.name,
        "kind": line.kind,
        "state": line.state.name,
        "reason": line.reason,
        "scheduled_at": iso(line.scheduled_at),
        "started_at": iso(line.started_at),
        "finished_at": iso(line.finished_at),
        "run_date": line.run_date.isoformat(),
        "attempt": line.attempt,
        "deadline": iso(line.deadline),
        "at_risk": line.at_risk,
    }


def _row(line: TimetableLine, scheduled: datetime, *, first_of_its_day: bool) -> dict[str, Any]:
    def clock(instant: float | None) -> str:
        if instant is None or line.started_at is None:
            return ""
        local = datetime.fromtimestamp(instant, scheduled.tzinfo)
        later = (local.date() - scheduled.date()).days
        return f"{local:%H:%M:%S}{f'+{later}d' if later else ''}"

    another_date = f"for {line.run_date}" if line.run_date != scheduled.date() and not line.is_member else ""
    own = scheduled.astimezone(line.zone)  # what `--at` takes
    is_elsewhere = own.utcoffset() != scheduled.utcoffset() and not line.is_member
    own_time = f"at {when(own)} in its own zone, {line.zone}" if is_elsewhere else ""
    return {
        "day": f"{scheduled:%a %Y-%m-%d}" if first_of_its_day else "",
        "trigger": "" if line.is_member else f"{scheduled:%H:%M:%S}".removesuffix(":00"),
        "name": line.name,
        "state": line.state.name,
        "start": clock(line.started_at),
        "end": clock(line.finished_at),
        "took": span(line.finished_at - line.started_at) if line.started_at and line.finished_at else "",
        "note": "; ".join(
            filter(
                None, [own_time, another_date, "misses must_finish_by" if line.at_risk else "", line.reason]
            )
        ),
    }
