"""Which runs of a job may be running: up to its `max_runs`, the oldest first, and never two for the same work.

A backfill or a rerun with `parallel` has further turns of its own. Each set of turns is a *lane*.
"""

import heapq

from easytask_tui.engine.model.batches import Batch
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run, Stage


def ask(board: Board, run: Run) -> None:
    job = board.job_of(run)
    # Today's triggers go between the runs of a long backfill, or it would delay them all.
    heapq.heappush(job.ready.setdefault(run.lane, []), (run.is_one_of_many, *run.order))
    board.turns_to_give[job] = None


def next_in_turn(board: Board, job: JobState) -> Run | None:
    for lane, queue in list(job.ready.items()):
        passed_over, found = [], None
        while queue and found is None and not job.filling(lane):
            place = heapq.heappop(queue)
            run = board.history.get(place[-1])
            if run and run.stage is Stage.QUEUED and run.lane == lane:
                if job.to_wait_for(run):
                    passed_over.append(place)
                else:
                    found = run
        for place in passed_over:
            heapq.heappush(queue, place)
        if not queue:
            del job.ready[lane]
        if found:
            return found
    return None


def join(board: Board, run: Run, batch: Batch | None) -> None:
    """For a run that is about to open again. One whose long batch is still under way stays in that."""
    job = board.job_of(run)
    is_taken = run.is_one_of_many and run.batch in job.batches
    would_change_lanes = run.is_open and (run.lane or (batch and batch.parallel))
    if run.batch == batch or is_taken or would_change_lanes:
        return
    job.leave_batch(run)
    run.batch = batch
    if run.is_open:
        job.enter_batch(run)
    board.touch_run(run)
