"""`must_finish_by`. A deadline stops nothing; it only makes lateness known."""

from easytask_tui.definitions.states import State
from easytask_tui.engine import incidents
from easytask_tui.engine.board import Board
from easytask_tui.engine.runs import Run
from easytask_tui.engine.timers import Due


def watch(board: Board, run: Run) -> None:
    if not run.late and (deadline := run.deadline) is not None and not run.met(deadline):
        board.timers.add(deadline, Due.DEADLINE, run)


def check(board: Board, run: Run) -> None:
    job = board.job_of(run)
    # A later run of the same date, as when an operator forces one, may have made up for it.
    done = (
        each and each.state is State.SUCCESS and each.id >= run.id for each in (run, job.run_on(run.run_date))
    )
    if not any(done) and not run.late and not (job.removed or job.why_disabled()):
        run.late = True
        board.changes.runs[run.id] = run
        incidents.of_timing(
            board, run, "LATE", f"it was to finish by {run.job.must_finish_by:%H:%M}, and is {run.state.name}"
        )
        board.touch_job(job, members=False)
