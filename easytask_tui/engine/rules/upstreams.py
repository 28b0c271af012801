"""Waiting on other groups: admitting a run, and keeping its links up to date as those groups change."""

import math
from collections.abc import Collection, Iterator
from datetime import date, timedelta

from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.conditions import GO, Condition, Verdict
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.history import Search
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Phase, Run, TaskRun
from easytask_tui.engine.model.waits import GROUP, ForGroup, ForTasks
from easytask_tui.engine.rules import runs, sensors, staleness, task_runs
from easytask_tui.engine.rules.pairing import along_the_chain, pair, seen_among
from easytask_tui.schedule.series import DAY

# Two jobs' days can differ by their zones and by when each starts.
DAY_SLACK = timedelta(days=2)


def reach_of(job: JobState) -> timedelta:
    """How long after the date of an upstream run the date of this job's run can be."""
    return DAY_SLACK + timedelta(days=math.ceil((job.definition.lookback or 0) / DAY))


def with_downstream(board: Board, job: JobState) -> list[JobState]:
    return reachable([job], lambda each: board.dependents.get(each.name, ()))


def admit(board: Board, run: Run) -> None:
    """Judges a waiting run by the upstream runs that it is linked to."""
    if run.phase is not Phase.WAITING:
        return None
    if not run.admitted and run.job.dependency:
        verdict = _verdict(board, run)
        if board.debug:
            board.debug(run, verdict)
        if verdict.state is State.ACTIVE:
            return _show_waiting(board, run, verdict)
        if verdict is not GO:
            return runs.abandon(board, run, verdict.state, verdict.cause, may_resume=True)
        staleness.take_run_inputs(board, run)
    if not run.admitted:
        let_in(board, run)
    return runs.ask_for_turn(board, run)


def let_in(board: Board, run: Run) -> None:
    run.admitted, run.gate = True, None
    board.touch_run(run)
    for task in run.tasks.values():
        board.look_again(task)


def _verdict(board: Board, run: Run) -> Verdict:
    if run.gate is None:
        for name in run.job.needed:
            board.link(run, name, pair(board, run, name))
        run.gate = gate_of(board, run)
    assert run.gate
    for name in board.followed & run.gate.seen.keys() if board.followed else ():
        run.gate.update(name, seen_among(board, run.links, name))  # members move without their link changing
    verdict = run.gate.verdict()
    if verdict is not GO and run.started_at is not None:
        # It was admitted before, perhaps by force, so it needs only the inputs that it had then.
        has_inputs = any(link.is_input for link in run.links.values())
        return GO if has_inputs and staleness.inputs_hold(board, run) else verdict
    return verdict


def gate_of(board: Board, run: Run) -> Condition | None:
    """Its dependency on other groups. None until it is linked to all of them."""
    if run.job.dependency is None or not run.links.keys() >= run.job.needed.keys():
        return None
    inputs = (
        name
        for job, named in run.job.needed.items()
        for name in named
        if run.links[job].is_input and (name == job or run.stale)
    )
    return Condition(run.job.dependency, lambda name: seen_among(board, run.links, name), inputs)


def _show_waiting(board: Board, run: Run, verdict: Verdict) -> None:
    if run.wait is None:  # it has only just begun to wait
        for task in run.tasks.values():
            is_kept_back = task.may_resume and isinstance(task.wait, ForGroup)
            if is_kept_back or not (task.state in FINISHED or task.is_busy or task.needs_a_force):
                task_runs.wait(board, task, GROUP)
    board.move_run(run, State.ACTIVE, run.cause, verdict.wait)


def announce(board: Board, upstream: Run) -> None:
    """Tells the open runs that are linked to a run, or that wait for one of its job, that it has moved."""
    job, dates = board.job_of(upstream), None
    # Only the dates nearby, as a backfill may have thousands of runs waiting.
    if job.definition.schedule is None and job.name in board.dependents:
        reach = max(map(reach_of, board.dependents[job.name]))
        dates = (upstream.run_date + timedelta(days) for days in range(-DAY_SLACK.days, reach.days + 1))
    for run, name in list(board.watchers.of_run(upstream)):
        if link := along_the_chain(board, name, run.links[name], upstream):
            board.link(run, name, link)
        else:
            board.to_pair[run, name] = None
    board.to_pair |= dict.fromkeys(board.watchers.without_a_run(job.name, dates))


def revisit(board: Board, changed: Collection[tuple[str, date]]) -> None:
    """These jobs' pasts have changed on these dates, and so may those of their followers, however far down."""

    def followers_of(change: tuple[str, date]) -> Iterator[tuple[str, date]]:
        name, day = change
        return ((job.name, day) for job in board.dependents.get(name, ()) if job.is_follower)

    for name, day in reachable(changed, followers_of):
        _revisit(board, name, day)


def _revisit(board: Board, name: str, day: date) -> None:
    """Every run that was left waiting for the job looks again, even if it has closed."""
    for dependent in board.dependents.get(name, ()):
        search = Search(dependent.name, dates=(day - DAY_SLACK, day + reach_of(dependent)), waiting=True)
        for run in board.history.find(search):
            if name in run.links and not (run.phase is Phase.CLOSED and dependent.why_disabled()):
                board.to_pair[run, name] = None


def pair_again(board: Board, run: Run, name: str) -> None:
    old, is_unstarted = run.links[name], run.started_at is None and not run.forced
    ended_sensors = list(_ended_sensors(run))
    if old.pinned and run.admitted and not (is_unstarted or ended_sensors):
        return
    new = pair(board, run, name)
    upstream = board.history.get(new.run_id)
    if run.phase is Phase.CLOSED and upstream and not upstream.sets_off_others:
        return
    board.link(run, name, new)
    if run.job.needs_members_of(name):
        _follow_members(board, run, is_unstarted=is_unstarted)
    elif new != old and (run.gate or name in run.job.needed):
        if run.phase is Phase.WAITING and not run.admitted:
            board.to_admit[run] = None
        elif run.may_resume or (is_unstarted and run.phase is not Phase.CLOSED and old.state in FINISHED):
            run.outranks_triggers |= run.may_resume  # a run that resumes must not be replaced by a trigger
            runs.send_back(board, run)
    for task in ended_sensors:
        _resume_sensor(board, task)


def _follow_members(board: Board, run: Run, *, is_unstarted: bool) -> None:
    """A link stays the same when an upstream member changes, so compare the verdict instead."""
    if run.phase is Phase.WAITING and not run.admitted:
        board.to_admit[run] = None
    elif run.may_resume or (is_unstarted and run.phase is not Phase.CLOSED):
        gate = gate_of(board, run)
        if gate and gate.verdict().state is not (run.state if run.may_resume else GO.state):
            run.outranks_triggers |= run.may_resume
            runs.send_back(board, run)


def _ended_sensors(run: Run) -> Iterator[TaskRun]:
    """The sensors that ended because what they wait for was not due, or not done."""
    ended = (task for task in run.sensors() if task.may_resume and isinstance(task.wait, ForTasks))
    return iter(()) if run.terminated or not run.admitted else ended


def _resume_sensor(board: Board, task: TaskRun) -> None:
    if sensors.verdict_of(task, sensors.condition_of(board, task)).state is not task.state:
        runs.reopen(board, task.run)
        task_runs.clear(board, task, None)
