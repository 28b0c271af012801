"""The parameters of a force: the usual ones, and the run that others give."""

from collections.abc import Mapping
from datetime import date

from easytask_tui.engine.events.target import Target, last_with
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.engine.rules import parameters, runs
from easytask_tui.schedule.days import JUST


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
