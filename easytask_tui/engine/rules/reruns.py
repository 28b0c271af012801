"""Running again: some members of a run, and on request all that has gone stale downstream of it.

A rerun opens no new run. It *clears* task runs: each forgets its result, and waits for its inputs as it did the first
time. So nothing here puts steps in order. It only decides which to clear.

    run_again           the chosen members, those that depend on them, and the setups and teardowns around those
    follow_downstream   in other runs, whatever is stale or is about to be

A step that is not repeatable, or that `--except` names, is *spared*: it keeps its result, and the rerun stops there.

Say `mid` follows `up`, and `last` follows both. `rerun up --downstream` clears `up`, which makes the other two stale,
so they are cleared as well. `mid` then waits for `up`, and `last` for both, and each runs once. Had `last` been
running, its rerun would be postponed until it ended.
"""

from collections import deque
from collections.abc import Collection, Iterable
from typing import NamedTuple

from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import BAD, LIVE, State
from easytask_tui.engine.model.batches import Batch
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, Postponed, Undone
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.inputs import GOOD, Need
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.runs import Run, Stage, TaskRun
from easytask_tui.engine.rules import (
    attempts,
    call_lookup,
    call_results,
    repeats,
    runs,
    staleness,
    task_runs,
    teams,
    turns,
    upstreams,
    work,
)


class Followed(NamedTuple):
    cleared: list[Run]
    later: list[Run]  # running now; each is cleared when it ends
    left: list[Run]  # of jobs that are disabled or removed, or of files that have been replaced
    of_others: list[Run]  # whose teams the sender has no role for


def with_what_follows(
    run: Run, chosen: Collection[str], spared: Collection[str] = ()
) -> tuple[set[str], dict[str, list[str]]]:
    """The members that a rerun of these clears, and which of them must wait for a setup that is repeated."""

    def down_from(members: Iterable[str]) -> set[str]:
        reached = reachable(members, lambda name: () if name in spared else job.dependents.get(name, ()))
        return set(reached).difference(spared)

    if run.is_alone:
        return set(chosen).difference(spared), {}
    job = run.job
    cleared = down_from(chosen)
    pairs = [
        (task.teardown_of, task.name, job.with_downstream({task.teardown_of}) & set(names(task.condition)))
        for task in job.teardowns
        if task.teardown_of and task.teardown_of not in spared
    ]
    size = -1
    while size != len(cleared):  # a setup may itself lie between another and its teardown
        size = len(cleared)
        for setup, teardown, between in pairs:
            if not between.isdisjoint(cleared):
                cleared |= {setup} | down_from({teardown})
    setups: dict[str, list[str]] = {}
    for setup, _, between in pairs:
        for name in (between & cleared) - {setup}:
            setups.setdefault(name, []).append(setup)
    return cleared, setups


def needs_a_rerun(board: Board, task: TaskRun) -> bool:
    if task.undone is Undone.DISABLED and task.state is State.SKIPPED:
        job = board.job_of(task.run)
        return not job.why_disabled(board.definition_of(task))
    return task.counts_as in BAD or task.undone is not None or task.stale is not None


def run_again(board: Board, run: Run, chosen: Collection[str], by: Cause, *, only: bool = False) -> list[str]:
    """Clears these members and, unless `only`, what follows them. Returns all that it cleared, in order."""
    reached, setups = (set(chosen), {}) if only else with_what_follows(run, chosen)
    cleared = reached
    if spared := {name for name in reached if repeats.is_spared(board, run.tasks[name], by)}:
        if only:
            cleared = reached - spared
        else:
            cleared, setups = with_what_follows(run, chosen, spared)
        board.not_cleared |= dict.fromkeys(task for task in run.tasks.values() if task.name in spared)
    sensors = set() if only else _stale_sensors_before(run, cleared)
    tasks = sorted((run.tasks[name] for name in cleared | sensors), key=lambda task: task.id)
    # A setup that runs again only for the sake of later steps is *repeated*. That makes nothing stale.
    redone = cleared if only or not setups else run.job.with_downstream(chosen)
    repeated = {setup for each in setups.values() for setup in each} - redone
    for task in tasks:
        if task.is_sensing:
            attempts.stop(board, task, by)
        task.forced, task.bypassed = False, task.bypassed or _bypassed_for_good(board, task)
        had_succeeded = task.is_repeat or task.state is State.SUCCESS
        task.is_repeat = task.name in repeated and had_succeeded and not task.stale
        if task.items and not redone.isdisjoint(names(task.definition.condition)):
            task_runs.unlist(board, task.listed())  # its input is replaced
        for setup in setups.get(task.name, ()):
            awaited = staleness.result_in(run, Need.MEMBER, run.tasks[setup].full_name)
            task.inputs += (awaited._replace(state=State.SUCCESS),)
    runs.reopen(board, run)
    for task in tasks:
        task_runs.clear(board, task, by)
    _wait_for_other_jobs(board, run)
    return [task.name for task in tasks]


def _bypassed_for_good(board: Board, task: TaskRun) -> Cause | None:
    job = board.job_of(task.run)
    bypasses = (*job.flags_of(task.full_name).bypasses, *job.flags_of(job.name).bypasses)
    return next((each.by for each in bypasses if each.always and not task.run.is_alone), None)


def _wait_for_other_jobs(board: Board, run: Run) -> None:
    """A rerun uses the newest runs of the same upstream work. A run that has started goes on with what it has."""
    if run.is_alone:
        return
    if run.links or run.job.dependency:
        upstreams.relink(board, run)
    if run.is_admitted and not staleness.are_outdated(board, run, run.inputs):
        unused = _never_used(run)
        are_there = run.started_at is not None and all(
            link.state in GOOD and not link.undone for link in unused
        )
        if unused and (are_there or upstreams.holds_now(board, run)):
            staleness.take_run_inputs(board, run)
            return
        if run.forced or not unused:
            return
    has_started = run.is_admitted and (run.is_running or _is_at_work(run))
    if not has_started:
        runs.send_back(board, run)
    elif upstreams.holds_now(board, run):
        staleness.take_run_inputs(board, run)


def _never_used(run: Run) -> list[Link]:
    """A mark records no input that was missing or being redone, and a rerun needs those again."""
    used = {each.job for each in run.inputs}
    return [link for name, link in run.links.items() if name in run.job.needed.keys() - used]


def _is_at_work(run: Run) -> bool:
    """Whether a rerun must wait for it to end. A sensor does not count: it may itself be waiting for this rerun."""
    working = (task for task in run.members.busy.values() if not task.is_sensing)
    return any(run.stage is Stage.RUNNING or task.state in LIVE for task in working)


def _stale_sensors_before(run: Run, members: Collection[str]) -> set[str]:
    """Sensors run nothing, so they are always repeated. Otherwise the members that follow would stay stale."""
    found: set[str] = set()
    unfollowed = list(members) if run.is_stale and not run.is_alone else []
    while unfollowed:
        for task in (run.tasks[name] for name in names(run.tasks[unfollowed.pop()].definition.condition)):
            is_stale_sensor = task.stale and task.state is State.SUCCESS and task.inputs_for(Need.SENSOR)
            if is_stale_sensor and not task.definition.cmd and task.name not in found:
                found.add(task.name)
                unfollowed.append(task.name)
    return found


def follow_downstream(board: Board, roots: list[Run], by: Cause, batch: Batch | None = None) -> Followed:
    """Clears what is stale, or is about to be, in the runs that used these, however far down.

    It sets no order. Each cleared run waits for its inputs, as any run does, and so runs once.
    """
    found = Followed([], [], [], [])
    pending = deque(dict.fromkeys(each for root in roots for each in _runs_using(board, root)))
    is_pending, visited, asked_for = set(pending), set(roots), set(roots)
    while pending:
        is_pending.remove(run := pending.popleft())
        has_changed = _follow(board, run, by, batch, found)
        if has_changed or run not in visited:
            visited.add(run)
            users = [each for each in _runs_using(board, run) if each not in is_pending]
            pending += users
            is_pending.update(users)
    return Followed(*(list(dict.fromkeys(each for each in some if each not in asked_for)) for some in found))


def _runs_using(board: Board, run: Run) -> list[Run]:
    """With the run that called it, whose step is first told that this one runs again."""
    callers = []
    if step := call_lookup.step_of(board, run):
        call_results.follow(board, run)
        callers.append(step.run)
    return list(dict.fromkeys([*staleness.runs_using(board, run), *callers]))


def _follow(board: Board, run: Run, by: Cause, batch: Batch | None, found: Followed) -> bool:
    """Says whether anything of the run is now to be redone that was not before."""
    is_arranged = run.rerun_when_done and run.rerun_when_done.downstream
    if is_arranged or run.is_alone or not board.history.counts(run):
        return False
    if not (outdated := _outdated(board, run)):
        return False
    if any(step.whole in _outdated(board, step.run) for step in call_lookup.steps_above(board, run)):
        return False  # its caller is to call it anew
    job = board.job_of(run)
    if job.removed or job.why_disabled() or work.later_delivery(board, run):
        found.left.append(run)
        return False
    first = _first_of(run, outdated)
    if all(repeats.is_spared(board, task, by) for task in first):
        board.not_cleared |= dict.fromkeys(first)
        return False
    reached = with_what_follows(run, _with_the_stale(run, outdated))[0]
    if not teams.are_within_reach(by, teams.of_run(board, run, reached)):
        teams.leave_stale(board, run)
        found.of_others.append(run)
        return False
    spared = (
        task for task in run.tasks.values() if task.name in reached and repeats.is_spared(board, task, by)
    )
    board.not_cleared |= dict.fromkeys(spared)  # now, since the rerun itself may have to wait
    turns.join(board, run, batch)
    if redo(board, run, by, downstream=True):
        found.cleared.append(run)
    else:
        found.later.append(run)
    return True


def redo(board: Board, run: Run, by: Cause, *, downstream: bool = False) -> bool:
    """Reruns the members whose inputs are out of date. If it is running, it does so when it ends, and says False."""
    if _is_at_work(run):
        was_asked_for = run.rerun_when_done is not None and run.rerun_when_done.downstream
        run.rerun_when_done = Postponed(by, downstream or was_asked_for)
        board.touch_run(run)
        board.to_announce[run] = None
        return False
    again = _with_the_stale(run, _outdated(board, run))
    run_again(board, run, again - behind_what_is_spared(board, run, again, by), by)
    return True


def _with_the_stale(run: Run, outdated: list[TaskRun]) -> set[str]:
    return {task.name for task in (*outdated, *run.members.stale.values())}


def _first_of(run: Run, tasks: list[TaskRun]) -> list[TaskRun]:
    """Those that need none of the others."""
    followers = (each for task in tasks for each in run.job.dependents.get(task.name, ()))
    after = run.job.with_downstream(followers)
    return [task for task in tasks if task.name not in after]


def behind_what_is_spared(board: Board, run: Run, members: Collection[str], by: Cause) -> set[str]:
    """The successes downstream of a spared member. Their input stays as it is, so a rerun would change nothing."""
    spared = [name for name in members if repeats.is_spared(board, run.tasks[name], by)]
    after = run.job.with_downstream(spared).difference(spared)
    return {name for name in after if name in run.tasks and run.tasks[name].counts_as is State.SUCCESS}


def _outdated(board: Board, run: Run) -> list[TaskRun]:
    """The members with an input that has changed, or is about to. An input that only stays stale is not enough."""
    staleness.refresh(board)

    def is_outdated(task: TaskRun) -> bool:
        if task.stale:
            return staleness.are_outdated(board, task, staleness.in_use(task))
        return any(staleness.is_under_way(board, task, each) for each in staleness.in_use(task))

    return list(filter(is_outdated, run.tasks.values()))


def start_postponed(board: Board, run: Run) -> bool:
    """Says whether a rerun that was postponed until now has started."""
    if (asked := run.rerun_when_done) is None or _is_at_work(run):
        return False
    run.rerun_when_done = None
    board.touch_run(run)
    if run.terminated or not _outdated(board, run):
        return False
    redo(board, run, asked.by)
    if asked.downstream:
        follow_downstream(board, [run], asked.by)
    return True
