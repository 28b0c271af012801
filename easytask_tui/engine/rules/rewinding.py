"""Making a board from a backup safe to go on with.

Whatever it had yet to do may have been done since, so none of that may start by itself.
"""

from collections.abc import Callable, Mapping

from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.attempts import Ended, Ending
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.changes import WrittenOff
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Phase
from easytask_tui.engine.rules import endings, lifecycle, triggering

_UNFINISHED = "unfinished in the backup that was restored; it may have run since"
_NO_STATUS = "it was running in the backup that was restored, and its status is not here"


def write_off(board: Board, ends: Mapping[str, Ended], settle: Callable[[], None]) -> WrittenOff:
    skipped = {name: count for name, job in board.jobs.items() if (count := _skip_triggers(board, job))}
    unfinished = [
        run
        for job in board.jobs.values()
        for run in (*job.open_runs(), *job.alone.values())
        if run.phase is not Phase.CLOSED
    ]
    # Nothing in other groups follows from these results, until an operator mends one.
    was_quiet = {run: run.quiet for run in board.changes.runs.values()} | {
        run: run.quiet for run in unfinished
    }
    for run in was_quiet:
        run.quiet = True
    for key in list(board.live):
        endings.hear(board, ends.get(key) or Ended(key, board.now, Ending.LOST, detail=_NO_STATUS))
    # The last goes first, so that none of them gets its turn on the way out.
    for run in reversed(unfinished):
        if run.tasks and all(task.state in FINISHED for task in run.tasks.values()):
            lifecycle.close(board, run, *lifecycle.result(run))
        else:
            lifecycle.abandon(board, run, State.TERMINATED, _UNFINISHED)
    settle()
    for run, quiet in was_quiet.items():
        run.quiet = quiet
    return WrittenOff([run for run in unfinished if run.reason == _UNFINISHED], skipped)


def _skip_triggers(board: Board, job: JobState) -> int:
    schedule, count = job.definition.schedule, 0
    if schedule and job.next_at is not None and job.next_at <= board.now:
        last = schedule.last_until(board.now)
        assert last
        record = lifecycle.new_run(board, job, Origin.MISSED, last.at, last.run_date)
        count = record.count = schedule.count(job.cursor, last.at)
        job.lapse = f"missed {counted(count, 'trigger')} by a restore; whether any ran is not known"
        lifecycle.record_skipped(board, record, job.lapse)
        job.cursor = last.at
        triggering.arm(board, job)
    return count
