"""ADHOC_TASK: a job that is in no file. It runs once, and leaves the grid when the day ends."""

from easytask_tui.engine import lifecycle, loading
from easytask_tui.engine.board import Board
from easytask_tui.engine.events import Answer, Event, Refused
from easytask_tui.engine.jobs import JobState
from easytask_tui.engine.runs import Origin
from easytask_tui.engine.wording import counted

_BELOW_EVERY_DEFINITION = 1 << 30


def adhoc(board: Board, event: Event) -> Answer:
    definition = event.job
    assert definition
    job = board.jobs.get(definition.name)
    if job and not job.removed:
        raise Refused(f"{job.name} is the name of a definition; choose another")
    if job and job.working:
        raise Refused(f"{job.name} is already running")
    if job is None:
        job = board.jobs[definition.name] = JobState(job=definition, since=board.now, cursor=board.now)
    job.job, job.removed, job.adhoc, job.flags = definition, True, True, {}
    job.place = _BELOW_EVERY_DEFINITION + board.last_id % _BELOW_EVERY_DEFINITION
    loading.index(board)

    run = lifecycle.new_run(board, job, Origin.FORCED, board.now, definition.days.date_of(board.now))
    run.forced = run.outranks_triggers = run.admitted = True
    lifecycle.open_run(board, run, event.signed("started"))
    for task in run.tasks.values():
        task.forced = True
    told = f"started on {counted(len(run.tasks), 'host')}"
    return Answer(accepted=True, reason=told, target=job.name, run_id=run.id)
