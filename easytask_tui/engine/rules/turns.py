"""Which runs of a job may be running: up to its `max_runs`, the oldest first, and never two for the same work."""

import heapq

from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Run, Stage


def ask(board: Board, run: Run) -> None:
    job = board.job_of(run)
    # Today's triggers go between the runs of a backfill, or a long backfill would delay them all.
    heapq.heappush(job.ready, (run.origin is Origin.BACKFILL and run.started_at is None, *run.order))
    board.turns_to_give[job] = None


def next_in_turn(board: Board, job: JobState) -> Run | None:
    passed_over, found = [], None
    while job.ready and found is None and not job.in_the_way():
        place = heapq.heappop(job.ready)
        run = board.history.get(place[-1])
        if run and run.stage is Stage.QUEUED and job.in_the_way(run):
            passed_over.append(place)
        elif run and run.stage is Stage.QUEUED:
            found = run
    for place in passed_over:
        heapq.heappush(job.ready, place)
    return found
