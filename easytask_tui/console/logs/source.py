"""Whose output is shown, and which of its streams is shown first."""

from collections.abc import Sequence
from typing import NamedTuple

from easytask_tui.console.detail.facts import SPEAKERS
from easytask_tui.console.logs.file import LogFile
from easytask_tui.console.operating.aims import Subject
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.store.reader import Reader
from easytask_tui.store.records import RunRecord

_RUNS_LOOKED_BACK = 100


class Source(NamedTuple):
    run: RunRecord
    attempts: Sequence[Attempt]


def find(reader: Reader, subject: Subject) -> Source | None:
    """For a task that is between runs, its last one is shown."""
    if subject.run_id:
        run = _in_the_run(reader, subject.run_id)
    elif not subject.rows:
        run = None
    elif subject.run_date:
        run = _speaker(reader.runs(subject.rows[0].name, run_date=subject.run_date))
    elif run_id := subject.rows[0].run_id:
        run = _in_the_run(reader, run_id)
    else:
        earlier = reader.runs(subject.rows[0].name, limit=_RUNS_LOOKED_BACK)
        run = next((each for each in reversed(earlier) if each.attempt), None)
    return run and Source(run, reader.attempts(run.run_id))


def _in_the_run(reader: Reader, run_id: int) -> RunRecord | None:
    run = reader.run(run_id)
    if run is None or run.attempt:
        return run
    return _speaker(reader.members_of(run_id)) or (run if run.kind == "task" else None)


def _speaker(runs: Sequence[RunRecord]) -> RunRecord | None:
    """Of each task's latest run that was attempted, the one that most needs a look."""
    latest = {run.name: run for run in runs if run.attempt}
    ranks = {state: rank for rank, state in enumerate(SPEAKERS)}
    return min(latest.values(), key=lambda run: ranks.get(run.state, len(ranks)), default=None)


def stream_to_show(attempt: Attempt, stdout: LogFile, stderr: LogFile) -> LogFile:
    went_wrong = attempt.exit_code or attempt.ending not in (None, Ending.EXITED)
    return stderr if stderr.size and (went_wrong or not stdout.size) else stdout
