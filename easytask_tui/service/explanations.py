"""The answer to `why` as a JSON record, with the end of each step's output."""

from collections.abc import Callable
from typing import Any, TypeAlias

from easytask_tui.engine.explain.why import Step, Why
from easytask_tui.engine.model.events import Remedy
from easytask_tui.runners.files import Readable, Stream
from easytask_tui.runners.merged_log import excerpt
from easytask_tui.service.remedies import command_of
from easytask_tui.service.reports import iso
from easytask_tui.service.tail import BYTES_READ, drawn_lines, end_of

_LAST_LINES, _LAST_MERGED_LINES = 8, 16
FilesOf: TypeAlias = Callable[[str], Readable | None]  # by an attempt's key


def why_record(found: Why, files_of: FilesOf) -> dict[str, Any]:
    steps, others = ([_record(step, files_of) for step in each] for each in (found.steps, found.other_causes))
    return {**steps[0], "steps": steps, "root_cause": steps[-1], "other_causes": others}


def _record(step: Step, files_of: FilesOf) -> dict[str, Any]:
    files = files_of(step.attempt_key) if step.attempt_key else None

    def last_lines(stream: Stream) -> list[str]:
        return [line.plain for line in end_of(files, stream)[-_LAST_LINES:]] if files else []

    merged = drawn_lines(excerpt(files, _LAST_MERGED_LINES, BYTES_READ)) if files else []
    return {
        "name": step.name,
        "state": step.state.name,
        "reason": step.reason,
        "run_date": step.run_date and step.run_date.isoformat(),
        "run_id": step.run_id,
        "group_run_id": step.group_run_id,
        "scheduled_at": iso(step.scheduled_at),
        "stale": step.stale,
        "bypassed": step.bypassed,
        "facts": step.facts,
        "expression": [part._asdict() for part in step.expression],
        "exit_code": step.exit_code,
        "stdout": last_lines(Stream.STDOUT),
        "stderr": last_lines(Stream.STDERR),
        "log": [{"at": iso(at), "stream": stream.value, "text": text.plain} for stream, at, text in merged],
        "remedy": _offered(step.remedy),
        "other_remedy": _offered(step.other_remedy),
    }


def _offered(remedy: Remedy | None) -> dict[str, str] | None:
    return {"does": remedy.words, "command": command_of(remedy)} if remedy else None
