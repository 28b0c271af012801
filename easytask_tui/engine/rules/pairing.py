"""Which work of another job a run needs.

A condition such as `S:load` names a job, and a job has many runs. `choose` says which is meant, by one of three rules:

    AtTime    for a scheduled run and a sensor: the latest trigger by the run's own time, else the next that day
    SoFar     for a follower that may open: the last work of that date so far
    SameWork  once a run has used some work: the newest run of that very work

The answer is a `Link`. Until the run uses the link, `pair` chooses afresh whenever the upstream changes. Using it
*pins* it to that work, and from then on only `SameWork` applies.

Say `load` runs at 02:00 and 14:00, and `report` at 06:00 needs it. `AtTime` gives the 02:00 run. If `report` is rerun
at 15:00, `SameWork` still gives the 02:00 work, in its newest run, and not the run of 14:00.

`by_time` works out the first two rules. For a run that needs many runs of one job, see `windows`.
"""

from dataclasses import replace
from typing import NamedTuple, TypeAlias

from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import NOT_DUE, TO_COME, Link
from easytask_tui.engine.model.runs import RECORDS, Origin, Run
from easytask_tui.engine.rules import windows, work
from easytask_tui.engine.rules.by_time import AtTime, SoFar, links_at, so_far, time_of
from easytask_tui.engine.rules.link_views import link_to, unless_being_replaced


class SameWork(NamedTuple):
    link: Link


Rule: TypeAlias = AtTime | SoFar | SameWork


def choose(board: Board, name: str, rule: Rule, beside: Run | None = None) -> Link:
    """`beside` is a run whose parameters the chosen one must agree with."""
    job = board.jobs.get(name)
    if isinstance(rule, SameWork):
        return _same_work(board, name, rule.link)
    if job is None or job.removed:
        return NOT_DUE
    if beside and (custom := _with_the_same_custom_values(board, job, beside)):
        link = link_to(custom)
    elif isinstance(rule, AtTime):
        link = links_at(board, name, rule)[name]
    else:
        link = so_far(board, job, rule)
        link = _agreeing(board, link, beside) if beside else link
    return unless_being_replaced(board, link)


def pair(board: Board, run: Run, name: str) -> Link:
    """A run's link to this job, as it should be now."""
    if run.job.window:
        return windows.deciding(board, run, name)
    old = run.links.get(name) or _inherited(board, run, name)
    if old and old.pinned is not None:
        new = replace(choose(board, name, SameWork(old)), pinned=old.pinned)
    elif old and old.run_id and old.state is State.SUCCESS and board.jobs[name].removed:
        new = old  # a success still counts after its job has been removed
    else:
        new = choose(board, name, time_of(run), run)
    if name in run.links and run.links[name].awaited:  # the run went without it, and is stale if it arrives
        may_come = new.state not in FINISHED or (new.run_id is None and not new.is_not_due)
        return replace(new, awaited=may_come, pinned=new.work if new.run_id else new.pinned)
    return new


def _inherited(board: Board, run: Run | None, name: str) -> Link | None:
    """A follower's run uses the same work of this job as the runs that opened it have used."""
    while run and run.opener:
        run = board.history.get(run.opener_id)
        link = run and run.links.get(name)
        if link and link.pinned is not None:
            return link
    return None


# The same work


def _same_work(board: Board, name: str, link: Link) -> Link:
    assert link.due_at is not None
    if newest := board.history.last(RunSearch(name, due=(link.due_at, link.due_at), work=link.pinned)):
        return unless_being_replaced(board, link_to(newest))
    # The work has been pruned, and counts as it last did.
    if link.run_id:
        return link
    return replace(link, state=State.SUCCESS, undone=None, via=None, via_run_id=None)


# Runs that go together


def _with_the_same_custom_values(board: Board, job: JobState, beside: Run) -> Run | None:
    if not beside.has_custom_params:
        return None
    found = board.history.find(RunSearch(job.name, (beside.run_date, beside.run_date)), newest_first=True)
    # A backfill has a run for each trigger, and a later one is meant only if there is no other.
    found.sort(key=lambda run: run.origin is Origin.BACKFILL and run.due_at > beside.due_at)
    return next((run for run in found if work.has_the_values_of(board, run, beside)), None)


def _agreeing(board: Board, link: Link, beside: Run) -> Link:
    """If the linked run is for other parameter values than `beside`, the last of its date that is not."""
    found = board.history.get(link.run_id) if work.values_behind(board, beside) else None
    if found is None or not work.disagree(board, found, beside):
        return link
    search = RunSearch(
        found.job.name, (found.run_date, found.run_date), without=RECORDS, with_custom_params=False
    )
    earlier = board.history.find(search, newest_first=True)
    return next((link_to(run) for run in earlier if not work.disagree(board, run, beside)), TO_COME)


def of_the_same_root(board: Board, name: str, link: Link, beside: Run) -> Link:
    """Where two paths from one job join, the runs go together that come from the same work of that job.

    If `left` and `right` both follow `up`, the `left` of up's 01:00 run goes with the `right` of that run, even when
    the `right` of 02:00 has ended since.
    """
    found, root = board.history.get(link.run_id), work.root_of(board, beside)
    is_the_root_job = name == root.job.name
    if found is None:  # if it is the root's job, a later trigger of that date has no run
        return link_to(board.history.newest_of(root)) if is_the_root_job else link
    its_root = work.root_of(board, found)
    if not _is_for_other_work(board, its_root, root):
        return link
    if is_the_root_job:
        return link_to(board.history.newest_of(root))
    search = RunSearch(found.job.name, due=(beside.due_at, beside.due_at))
    for run in board.history.find(search, newest_first=True):
        if work.root_of(board, run).work == root.work:
            return unless_being_replaced(board, link_to(run))
    was_forced_since = its_root.job.is_follower and its_root.due_at > root.due_at
    return link if was_forced_since else TO_COME


def _is_for_other_work(board: Board, other: Run, root: Run) -> bool:
    """Whether the top of a path is other work of `root`'s job, or a follower of that which was forced by itself."""
    if root.has_custom_params and root.job.is_follower:  # no run further up has its values
        return False
    if other.job.name == root.job.name:
        return other.work != root.work
    was_forced = other.job.is_follower and other.due_at != root.due_at
    return was_forced and board.job_of(root) in work.with_what_it_follows(board, board.job_of(other))
