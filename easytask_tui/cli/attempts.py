"""What `history --attempts` prints. Imported only for that."""

import shlex
import textwrap
from collections.abc import Sequence
from datetime import tzinfo
from itertools import chain
from operator import attrgetter
from typing import Any

import typer

from easytask_tui.cli.context import reads_of
from easytask_tui.cli.output import Format, lines_of, print_data, shown_time, tell
from easytask_tui.cli.zones import zones_of
from easytask_tui.definitions.names import labelled
from easytask_tui.engine.explain.phrases import usage
from easytask_tui.service.reports import iso
from easytask_tui.store.records import RunRecord

_AT_ONCE = 10_000  # ids in one read


def print_attempts(context: typer.Context, runs: Sequence[RunRecord], output: Format) -> None:
    by_id = {run.run_id: run for run in runs}
    reads, ids = reads_of(context), list(by_id)
    parts = (reads.attempts_of_many(ids[start : start + _AT_ONCE]) for start in range(0, len(ids), _AT_ONCE))
    attempts = sorted(chain.from_iterable(parts), key=attrgetter("decided_at", "task_run_id", "number"))
    records: list[dict[str, Any]] = [
        {
            "run_id": each.task_run_id,
            "name": by_id[each.task_run_id].name,
            "run_date": by_id[each.task_run_id].run_date.isoformat(),
            "attempt": each.number,
            "started_at": iso(each.started_at),
            "finished_at": iso(each.finished_at),
            "host": each.host,
            "ending": each.ending and each.ending.name.lower().replace("_", " "),
            "exit_code": each.exit_code,
            "detail": each.detail,
            "cpu_seconds": each.cpu_seconds,
            "peak_memory_bytes": each.peak_memory_bytes,
            "cmd": each.cmd,
            "params": each.params,
            "values": each.values,
        }
        for each in attempts
    ]
    if output is not Format.TABLE:
        print_data(records, output)
    elif records:
        zones = zones_of(context, records, output)
        print(lines_of("\n\n".join(_in_words(each, zones[each["name"]]) for each in records).expandtabs()))
    else:
        tell("No attempts.")


def _in_words(attempt: dict[str, Any], zone: tzinfo) -> str:
    """A block and not a row of a table, since a command may be long and have several lines."""
    result = (
        f"exit {attempt['exit_code']}" if attempt["ending"] == "exited" else attempt["ending"] or "running"
    )
    facts = {
        "ran": _when_and_where(attempt, zone),
        "detail": attempt["detail"],
        "used": usage(attempt["cpu_seconds"], attempt["peak_memory_bytes"]),
        "command": attempt["cmd"],
        "parameters": " ".join(f"{key}={shlex.quote(value)}" for key, value in attempt["params"].items()),
        "published": "\n".join(f"{key}={value}" for key, value in attempt["values"].items()),
    }
    name = labelled(attempt["name"])
    heading = f"{name}, run {attempt['run_id']} of {attempt['run_date']}, attempt {attempt['attempt']}"
    lines = (
        f"  {label:<12}{textwrap.indent(text, ' ' * 14).lstrip()}" for label, text in facts.items() if text
    )
    return "\n".join([f"{heading}: {result}", *lines])


def _when_and_where(attempt: dict[str, Any], zone: tzinfo) -> str:
    if not attempt["started_at"]:
        return ""
    words = shown_time(attempt["started_at"], zone)
    if attempt["finished_at"]:
        words += f" to {shown_time(attempt['finished_at'], zone)}"
    if attempt["host"]:
        words += f" on {attempt['host']}"
    return words
