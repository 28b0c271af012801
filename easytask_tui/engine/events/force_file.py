"""The file of a force or a rerun, for a job with `on_file`; or the line, with `on_output`."""

from collections.abc import Mapping

from easytask_tui.definitions.catalogue import Job
from easytask_tui.engine.events.target import Target, run_name
from easytask_tui.engine.explain.phrases import file_name
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Force, Refused
from easytask_tui.engine.model.files import RunFile
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.engine.rules import arrivals, runs, work


def how_to_name_one(job: Job) -> str:
    noun, option = ("line", "--line TEXT") if job.listing_command else ("file", "--file PATH")
    return f"{job.name} runs once for each {noun}; give {option}"


def path_of(board: Board, event: Force, target: Target) -> str | None:
    """The one that is given, else that of the run that is named or is still open."""
    job, run = target.job.definition, target.run
    if event.file and (job.watcher is None or job.listing_command):
        raise Refused(f'{job.name} has no "on_file", so it takes no file')
    if event.line and not job.listing_command:
        raise Refused(f'{job.name} has no "on_output", so it takes no line')
    if (given := event.file or event.line) or job.watcher is None:
        return given
    if run and run.file and (target.names_a_run or target.member or run.is_open):
        refuse_if_replaced(board, run)
        return run.file.path
    raise Refused(f"{how_to_name_one(job)}, or name one of its runs")


def refuse_if_replaced(board: Board, run: Run) -> None:
    """To run it again would load the later file twice, and its own not at all."""
    if run.file and (later := work.later_delivery(board, run)):
        raise Refused(
            f"{file_name(run.file.path)} is no longer the file of run {run.id}: a later one took its place, in the "
            f"{run_name(later)} (run {later.id}); rerun with --file PATH to say where the earlier file is now"
        )


def new_run(board: Board, target: Target, path: str, params: Mapping[str, str], same: Run | None) -> Run:
    job = target.job
    if same:
        run = runs.new_run_in_place_of(board, same, Origin.MADE_UP, same.scheduled_at)
    else:
        run = arrivals.new_run(board, job, Origin.FORCED, RunFile(path))
        run.run_date = target.day
    run.file = RunFile.of(job.definition, path)
    run.has_custom_params = params != job.definition.default_params
    return run
