"""What a listing of `on_output` means. A line is a file that never changes, and that need not be there in its turn."""

from dataclasses import replace

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.files import KNOWN_LINE, RunFile
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import arrivals


def take(board: Board, job: JobState, lines: list[str]) -> None:
    watch, baseline, printed = job.watch, job.baseline, set(lines)
    assert watch and baseline
    owed = [line for line, known in watch.known.items() if known.was_cancelled]
    for line, known in list(watch.known.items()):
        if known.gone_at is not None and board.now - known.gone_at > arrivals.GONE_KEPT and line not in owed:
            arrivals.set_known(board, job, line, None)
        elif (known.gone_at is None) != (line in printed):
            arrivals.set_known(
                board, job, line, known._replace(gone_at=None if line in printed else board.now)
            )
    fresh = [line for line in lines if line not in watch.known]
    if baseline.passed_over is None:
        for line in fresh:
            arrivals.pass_over(board, job, RunFile(line, is_line=True))
            arrivals.set_known(board, job, line, KNOWN_LINE)
        arrivals.end_baseline(board, job, replace(baseline, passed_over=len(fresh)))
        fresh = []
    for line in (*owed, *fresh):
        run = arrivals.open_run(board, job, RunFile(line, is_line=True), watch.known.get(line))
        gone_at = None if line in printed else board.now
        arrivals.set_known(board, job, line, KNOWN_LINE._replace(run_id=run.id, gone_at=gone_at))


def note_as_forced(board: Board, job: JobState, run: Run) -> None:
    """A line that an operator has run does not fire when it is listed."""
    if run.file and run.file.is_line and not run.has_custom_params:
        arrivals.set_known(board, job, run.file.path, KNOWN_LINE._replace(run_id=run.id, gone_at=board.now))
