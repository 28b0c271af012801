"""ADHOC_TASK: a job that is in no file. It runs once, and leaves the grid when the day ends."""

from easytask_tui.engine.events.target import by
from easytask_tui.engine.explain.phrases import counted
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action
from easytask_tui.engine.model.events import Adhoc, Answer, Refused
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin
from easytask_tui.engine.rules import loading, runs

_BELOW_EVERY_DEFINITION = 1 << 30


def adhoc(board: Board, event: Adhoc) -> Answer:
    definition = event.job
    assert definition
    job = board.jobs.get(definition.name)
    if job and not job.removed:
        raise Refused(f"{job.name} is the name of a definition; choose another")
    if job and job.working:
        raise Refused(f"{job.name} is already running")
    if job is None:
        job = board.jobs[definition.name] = JobState(definition=definition, since=board.now, cursor=board.now)
    job.definition, job.removed, job.adhoc, job.flags = definition, True, True, {}
    job.place = _BELOW_EVERY_DEFINITION + board.last_id % _BELOW_EVERY_DEFINITION
    loading.index(board)

    run = runs.new_run(board, job, Origin.FORCED, board.now, definition.days.date_of(board.now))
    run.forced = True
    runs.open_run(board, run, by(event, Action.STARTED))
    for task in run.tasks.values():
        task.forced = True
    told = f"started on {counted(len(run.tasks), 'host')}"
    return Answer(accepted=True, reason=told, target=job.name, run_id=run.id)
