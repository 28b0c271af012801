"""Choosing the task run whose output is shown."""

from collections.abc import Sequence
from typing import NamedTuple

from easytask_tui.console.operating.subject import Subject
from easytask_tui.console.shown import CAUSES, Success, shown
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.runs import Attempt
from easytask_tui.service.reading.reads import Reads
from easytask_tui.store.records import RunRecord

# A group shows the output of its first member in the first of these states that any has.
OUTPUT_ORDER = (*CAUSES, State.RESTARTING, State.RUNNING, Success.STALE, State.SUCCESS)
_RUNS_LOOKED_BACK = 100


class DetailSource(NamedTuple):
    run: RunRecord
    attempts: Sequence[Attempt]


def find(reads: Reads, subject: Subject) -> DetailSource | None:
    """For a task that is between runs, its last one is shown."""
    if subject.run_id:
        run = _in_the_run(reads, subject.run_id, subject.name)
    elif not subject.rows or subject.run_date:
        run = None
    elif run_id := subject.rows[0].run_id:
        run = _in_the_run(reads, run_id, subject.name)
    else:
        earlier = reads.runs(subject.rows[0].name, limit=_RUNS_LOOKED_BACK)
        run = next((each for each in reversed(earlier) if each.attempt), None)
    if run and not run.attempt:
        run = _shown_task(reads.items_of(run.run_id)) or run
    return run and DetailSource(run, reads.attempts(run.run_id))


def _in_the_run(reads: Reads, run_id: int, name: str | None) -> RunRecord | None:
    run = reads.run(run_id)
    if run is None or run.attempt:
        return run
    members = reads.members_of(run_id)
    own = next((each for each in members if each.name == name), None)
    return own or _shown_task(members) or (run if run.kind == "task" else None)


def _shown_task(runs: Sequence[RunRecord]) -> RunRecord | None:
    """Of each task's latest run that was attempted, the one that comes first in `OUTPUT_ORDER`."""
    latest = {run.name: run for run in runs if run.attempt}
    ranks = {state: rank for rank, state in enumerate(OUTPUT_ORDER)}
    return min(latest.values(), key=lambda run: ranks.get(shown(run), len(ranks)), default=None)
