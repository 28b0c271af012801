"""The parameters of a force: checking them, and the run that they give."""

from collections.abc import Mapping
from datetime import date

from easytask_tui.config.validation.problems import BadValue
from easytask_tui.config.validation.wording import quoted
from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.fields.parameters import value_for
from easytask_tui.engine.events.target import Target, last_with
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Refused
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.engine.rules import parameters, runs
from easytask_tui.schedule.days import JUST


def checked(job: Job, given: Mapping[str, str], base: Mapping[str, str]) -> dict[str, str]:
    """A value for each parameter: the one that is given, else the one in `base`."""
    if unknown := next((name for name in given if name not in job.params), None):
        known = f"its parameters are {', '.join(job.params)}" if job.params else "it has none"
        raise Refused(f"{job.name} has no parameter {quoted(unknown)}; {known}")
    found = {**job.default_params, **base, **given}
    if missing := [name for name in job.params if name not in found]:
        raise Refused(f"{job.name} needs a value for {', '.join(missing)}; give -p {missing[0]}=VALUE")
    for name, parameter in job.params.items():
        try:
            found[name] = value_for(parameter, found[name])
        except BadValue as bad:
            raise Refused(f"the parameter {name} {bad.fault}. {bad.remedy}") from None
    return {name: found[name] for name in job.params}


def usual_for(board: Board, target: Target) -> dict[str, str]:
    """Those of the run that is named, else those that a trigger gives."""
    if target.names_a_run and target.run and not target.run.is_record:
        return target.run.params
    return parameters.usual(board, target.job, target.day)


def new_run_with(board: Board, job: JobState, day: date, params: Mapping[str, str]) -> Run:
    """It takes no trigger's place: only that of a run of that date with the same values."""
    if same := last_with(board, job, day, params):
        return runs.new_run_in_place_of(board, same, Origin.FORCED, board.now)
    days, defaults = job.definition.days, job.definition.default_params
    due_at = min(max(board.now, days.start_of(day)), days.end_of(day) - JUST)
    run = runs.new_run(board, job, Origin.FORCED, board.now, day, due_at)
    run.has_custom_params = job.definition.opens_by_itself or any(
        params[name] != each for name, each in defaults.items()
    )
    return run
