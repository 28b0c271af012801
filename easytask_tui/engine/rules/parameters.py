"""The values that a run has for its job's parameters."""

from collections.abc import Iterable, Mapping
from datetime import date

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.fields.parameters import value_for
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import BadParameter
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import work
from easytask_tui.engine.rules.by_time import SoFar
from easytask_tui.engine.rules.pairing import choose


def inherited(board: Board, job: Job, upstream_ids: Iterable[int | None]) -> dict[str, str]:
    """From the first of these runs that has each, else its default."""
    found: dict[str, str] = {}
    for upstream in filter(None, map(board.history.get, upstream_ids if job.params else ())):
        values = work.values_behind(board, upstream)
        found = {name: value for name, value in values.items() if name in job.params} | found
    return job.default_params | found


def usual(board: Board, job: JobState, day: date) -> dict[str, str]:
    """What a run of that date has if no operator gives it any."""
    definition = job.definition
    if not (definition.params and job.is_follower):
        return definition.default_params
    if (run := board.history.get(choose(board, job.name, SoFar(day)).run_id)) and not run.is_record:
        return inherited(board, definition, [run.id])
    links = (choose(board, name, SoFar(day)) for name in definition.needed)
    return inherited(board, definition, (link.run_id for link in links))


def in_force(board: Board, run: Run) -> dict[str, str]:
    """One that was declared after the run opened has its default."""
    return board.job_of(run).definition.default_params | run.params


def fault(job: Job, given: Mapping[str, str]) -> BadParameter | None:
    """An upstream may pass on no value, or one that this job does not take."""
    for name, parameter in job.params.items():
        if name not in given:
            return BadParameter(name)
        try:
            value_for(parameter, given[name])
        except BadValue:
            return BadParameter(name, given[name])
    return None
