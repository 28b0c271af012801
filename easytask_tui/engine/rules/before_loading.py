"""Triggers from before their schedule was loaded. They are not done, but matter only once a run needs one."""

from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, NotLoaded, Undone
from easytask_tui.engine.model.conditions import Condition, Verdict
from easytask_tui.engine.model.history import Search
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Origin, Run
from easytask_tui.engine.rules import dropping, problems, runs, work
from easytask_tui.engine.rules.pairing import pair


def record_what_blocks(board: Board, run: Run, verdict: Verdict, condition: Condition) -> None:
    """Gives each such trigger that blocks this run a record, and with that its upstream a problem."""
    blocking = condition.lacking() if verdict.state is State.BLOCKED else ()
    for name in dict.fromkeys(each.partition("/")[0] for each in blocking):
        link = run.links.get(name)
        if link is None or link.undone is not Undone.NOT_LOADED or link.upstream_run_id:
            continue
        job = board.jobs[link.via or name]
        assert link.due_at is not None and link.run_date
        if job.definition.schedule and not work.run_for_trigger(board, job.name, link.due_at):
            record = runs.new_run(board, job, Origin.MISSED, link.due_at, link.run_date)
            record.opens_followers = False
            dropping.record(board, record, NotLoaded(record.local_time, run.job.name))
        board.link(run, name, pair(board, run, name))


def is_such_a_record(run: Run | None) -> bool:
    return run is not None and run.is_record and isinstance(run.cause, NotLoaded)


def mark_all(board: Board, job: JobState, state: State, by: Cause) -> int:
    """Also those that no run has needed yet. Returns how many have a record."""
    job.before_loading = state
    board.touch_job(job)
    search = Search(job.name, without=frozenset(Origin) - {Origin.MISSED}, due=(0, job.since))
    records = [
        run for run in board.history.find(search) if is_such_a_record(run) and board.history.counts(run)
    ]
    for record in records:
        board.move_run(record, state, by)
        problems.withdraw(board, ProblemKind.MISSED, job.name, record.id)
    return len(records)
