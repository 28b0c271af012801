"""Triggers from before their schedule was loaded. They are not done, but matter only once a run needs one.

Say `load` runs at 02:00 and `report` at 06:00 needs it, and both are first loaded at 04:00. Nothing is wrong until
`report` is blocked. Then the 02:00 trigger gets a record, and `load` a problem, which a rerun or a mark ends.
"""

from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, NotLoaded, Undone
from easytask_tui.engine.model.conditions import Condition, Verdict
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import ALL_BUT_MISSED, Origin, Run
from easytask_tui.engine.rules import dropping, problems, runs, windows, work
from easytask_tui.engine.rules.by_time import SoFar
from easytask_tui.engine.rules.link_views import seen_among
from easytask_tui.engine.rules.pairing import choose, pair


def record_what_blocks(board: Board, run: Run, verdict: Verdict, condition: Condition) -> None:
    """Gives each such trigger that blocks this run a record, and with that its upstream a problem."""
    if verdict.state is not State.BLOCKED:
        return
    for name in dict.fromkeys(each.partition("/")[0] for each in condition.lacking()):
        if name not in run.links:
            continue
        needed = list(windows.parts(board, run, name))[::-1] if run.job.window else [run.links[name]]
        recorded = [_record(board, name, link, run.job.name) for link in needed]
        if any(recorded):
            board.link(run, name, pair(board, run, name))


def record_for_follower(board: Board, job: JobState, rule: SoFar) -> None:
    """The same for a follower, which has no run to be blocked. What is still to end is taken to succeed."""
    links = {name: choose(board, name, rule) for name in job.definition.needed}

    def look(name: str) -> Seen:
        seen = seen_among(board, links, name)
        return seen if seen.state in FINISHED else Seen(State.SUCCESS)

    condition = Condition(job.definition.dependency, look)
    if condition.verdict().state is not State.BLOCKED:
        return
    for name in condition.lacking():
        upstream = name.partition("/")[0]
        _record(board, upstream, links[upstream], job.name)


def has_no_record(link: Link) -> bool:
    return link.undone is Undone.NOT_LOADED and link.upstream_run_id is None


def _record(board: Board, name: str, link: Link, needed_by: str) -> bool:
    if not has_no_record(link):
        return False
    job = board.jobs[link.via or name]
    assert link.due_at is not None and link.run_date
    if job.definition.schedule and not work.run_for_trigger(board, job.name, link.due_at):
        record = runs.new_run(board, job, Origin.MISSED, link.due_at, link.run_date)
        record.opens_followers = False
        dropping.record(board, record, NotLoaded(record.local_time, needed_by))
    return True


def is_such_a_record(run: Run | None) -> bool:
    return run is not None and run.is_record and isinstance(run.cause, NotLoaded)


def mark_all(board: Board, job: JobState, state: State, by: Cause) -> int:
    """Also those that no run has needed yet. Returns how many have a record."""
    job.before_loading = state
    board.touch_job(job)
    search = RunSearch(job.name, without=ALL_BUT_MISSED, due=(0, job.since))
    records = [
        run for run in board.history.find(search) if is_such_a_record(run) and board.history.counts(run)
    ]
    for record in records:
        board.move_run(record, state, by)
        problems.withdraw(board, ProblemKind.MISSED, job.name, record.id)
        _release_followers(board, record)
    return len(records)


def _release_followers(board: Board, record: Run) -> None:
    """Only those that also follow work which really ran. The others are from before loading too."""
    for job in board.dependents.get(record.job.name, ()):
        if not job.is_follower:
            continue
        for name in job.definition.needed:
            if run := board.history.get(choose(board, name, SoFar(record.run_date)).run_id):
                board.to_announce[run] = None
