"""The run of a file or a line that is new. It becomes known in the commit that opens its run."""

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import FileFate, OfFile
from easytask_tui.engine.model.files import Baseline, KnownFile, RunFile
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.engine.rules import dropping, runs
from easytask_tui.schedule.series import DAY

GONE_KEPT = 7 * DAY


def open_run(board: Board, job: JobState, file: RunFile, known: KnownFile | None = None) -> Run:
    earlier = board.history.get(known.run_id) if known else None
    if earlier and earlier.file == file and earlier.started_at is None:
        run = runs.new_run_in_place_of(board, earlier, Origin.FILE, earlier.scheduled_at)
        run.file = file
    else:
        run = new_run(board, job, Origin.FILE, file)
    if known and known.run_id and file.version and known.size == file.version[0]:
        run.is_touched = earlier is None or earlier.started_at is not None or earlier.is_touched
    runs.open_run(board, run, OfFile(FileFate.ARRIVED, file.path, file.is_line), with_members=False)
    return run


def new_run(board: Board, job: JobState, origin: Origin, file: RunFile) -> Run:
    job.cursor = max(board.now, job.cursor)  # so that files keep their order if the clock is set back
    run = runs.new_run(board, job, origin, job.cursor, job.definition.days.date_of(board.now))
    run.file = file
    return run


def set_known(board: Board, job: JobState, name: str, file: KnownFile | None) -> None:
    if job.watch and job.watch.known.get(name) != file:
        board.changes.files[job.name, name] = file
        if file:
            job.watch.known[name] = file
        else:
            del job.watch.known[name]


def pass_over(board: Board, job: JobState, file: RunFile) -> None:
    """For one that the first listing has. After a restore, it is not known whether it has run."""
    if job.baseline and job.baseline.by_restore:
        record = new_run(board, job, Origin.MISSED, file)
        dropping.record(board, record, OfFile(FileFate.UNKNOWN, file.path, file.is_line))


def end_baseline(board: Board, job: JobState, counted: Baseline) -> None:
    job.baseline = counted
    board.touch_job(job)
    if counted.passed_over and not counted.by_restore:
        board.changes.passed_over.append(job)
