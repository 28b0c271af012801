"""Running again: some members of a run, and on request all that has gone stale downstream of it."""

from collections.abc import Collection
from typing import NamedTuple

from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import LIVE, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, Stale
from easytask_tui.engine.model.history import Search
from easytask_tui.engine.model.runs import Origin, Phase, Run
from easytask_tui.engine.rules import followers, runs, staleness, task_runs
from easytask_tui.engine.rules.pairing import pair


class Followed(NamedTuple):
    cleared: list[Run]
    later: list[Run]  # running now; each is cleared when it ends
    left: list[Run]  # of jobs that are disabled or removed


def with_what_follows(run: Run, chosen: Collection[str]) -> tuple[set[str], dict[str, list[str]]]:
    """The members that a rerun of these clears, and which of them must wait for a setup that is repeated."""
    if run.origin is Origin.ALONE:
        return set(chosen), {}
    job, cleared = run.job, run.job.with_downstream(chosen)
    pairs = [
        (task.teardown_of, task.name, job.with_downstream({task.teardown_of}) & set(names(task.condition)))
        for task in job.teardowns
        if task.teardown_of
    ]
    size = -1
    while size != len(cleared):  # a setup may itself lie between another and its teardown
        size = len(cleared)
        for setup, teardown, between in pairs:
            if not between.isdisjoint(cleared):
                cleared |= {setup} | job.with_downstream({teardown})
    setups: dict[str, list[str]] = {}
    for setup, _, between in pairs:
        for name in (between & cleared) - {setup}:
            setups.setdefault(name, []).append(setup)
    return cleared, setups


def run_again(board: Board, run: Run, chosen: Collection[str], by: Cause, *, only: bool = False) -> list[str]:
    """Clears these members and, unless `only`, what follows them. Returns all that it cleared, in order."""
    cleared, setups = (set(chosen), {}) if only else with_what_follows(run, chosen)
    sensors = set() if only else _stale_sensors_before(run, cleared)
    tasks = sorted((run.tasks[name] for name in cleared | sensors), key=lambda task: task.id)
    # A setup that is only repeated replaces nothing that others have used.
    redone = cleared if only or not setups else run.job.with_downstream(chosen)
    name = run.tasks[next(iter(chosen))].full_name if len(chosen) == 1 else run.job.name
    if run.origin is not Origin.ALONE:
        replaced = [task for task in tasks if task.name in redone]
        staleness.replace_results(board, run, replaced, Stale(name, run.id, by))
    for task in tasks:
        task.forced = False
        if task.items and not redone.isdisjoint(names(task.definition.condition)):
            staleness.unlist(board, task.listed())  # its input is replaced
        task.inputs = tuple(dict.fromkeys([*task.inputs, *setups.get(task.name, ())]))
    runs.reopen(board, run)
    for task in tasks:
        task_runs.clear(board, task, by)
    renew_links(board, run)
    if not run.admitted or (run.stale and not run.busy):
        runs.send_back(board, run)
    return [task.name for task in tasks]


def _stale_sensors_before(run: Run, members: Collection[str]) -> set[str]:
    """Sensors run nothing, so they are always repeated. Otherwise the members that follow would stay stale."""
    found: set[str] = set()
    unfollowed = list(members) if run.is_stale and run.origin is not Origin.ALONE else []
    while unfollowed:
        for task in (run.tasks[name] for name in names(run.tasks[unfollowed.pop()].definition.condition)):
            is_stale_sensor = task.stale and task.state is State.SUCCESS and staleness.sensed_inputs(task)
            if is_stale_sensor and not task.definition.cmd and task.name not in found:
                found.add(task.name)
                unfollowed.append(task.name)
    return found


def renew_links(board: Board, run: Run) -> None:
    """A rerun uses the newest upstream runs of the same triggers."""
    for name in run.links:
        board.link(run, name, pair(board, run, name))
    if run.stale and staleness.inputs_hold(board, run):
        staleness.take_run_inputs(board, run)


def follow_downstream(board: Board, root: Run, by: Cause) -> Followed:
    """Reruns what is stale in the runs that used this one, however far down."""
    found = Followed([], [], [])
    reached, known = [root], {root}
    for run in reached:
        job = board.job_of(run)
        if run is not root and (run.is_stale or run.stale) and not _is_replaced(board, run):
            if job.removed or job.why_disabled():
                found.left.append(run)
            elif run.busy and run.started_at is not None:
                run.rerun_when_done = by
                board.touch_run(run)
                found.later.append(run)
                continue
            elif run.is_stale or run.phase is Phase.WAITING:
                _rerun_stale(board, run, by)
                found.cleared.append(run)
        for each in board.history.find(Search(job.name, due=(run.due_at, run.due_at))):
            fresh = [linked for linked in board.history.linked_to(each) if linked not in known]
            reached += fresh
            known.update(fresh)
    # Where two groups wait on each other, what is stale leads back into the run that it came from.
    returned = [task.name for task in root.stale_tasks.values() if staleness.sensed_inputs(task)]
    waits_on_these = any(link.run_id == run.id for run in found.cleared for link in root.links.values())
    if returned and waits_on_these:
        cleared = with_what_follows(root, returned)[0]
        if not any(root.tasks[name].state in LIVE for name in cleared):
            run_again(board, root, returned, by)
    return found


def start_postponed(board: Board, run: Run) -> bool:
    """For a run that has no more to do. Says whether a rerun that was postponed until now has started."""
    by, run.rerun_when_done = run.rerun_when_done, None
    if by is None or run.terminated or not run.is_stale:
        return False
    _rerun_stale(board, run, by)
    follow_downstream(board, run, by)
    return True


def _rerun_stale(board: Board, run: Run, by: Cause) -> None:
    run_again(board, run, [task.name for task in run.stale_tasks.values()], by)


def _is_replaced(board: Board, run: Run) -> bool:
    """Whether a newer run has done its work, or is going to."""
    same = board.history.find(Search(run.job.name, due=(run.due_at, run.due_at)))
    if any(other.id > run.id and other.opener in (None, run.opener) for other in same):
        return True
    while opener := board.history.get(run.opener_id):
        newer = board.history.standing_for(opener)
        if newer is not opener:
            return newer.needs_attention and followers.may_open(board.job_of(run), newer)
        if opener.phase is not Phase.CLOSED:  # it is being done again itself
            break
        run = opener
    return False
