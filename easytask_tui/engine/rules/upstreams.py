"""Waiting on other jobs: admitting a run, and keeping its links up to date as those jobs change.

A run's *gate* is its dependency on other jobs, judged through its links. `admit` acts on the verdict: the run goes on
waiting (NEEDS), joins the queue (QUEUED), or closes as BLOCKED or SKIPPED (UNMET). When an upstream moves, `announce`
finds the open runs that watch it, and `revisit` the closed ones. `pair_again` then renews each link, and sends the
run back to its gate if the verdict may now differ.

Say `report` needs `load`, which fails. `report` closes as BLOCKED. A rerun of `load` renews the link, so `report` waits
again, and is admitted when `load` succeeds.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, timedelta

from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.conditions import GO, Condition, Verdict
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run, Stage, TaskRun
from easytask_tui.engine.model.waits import GROUP, ForGroup
from easytask_tui.engine.rules import before_loading, runs, sensors, staleness, task_runs
from easytask_tui.engine.rules.chains import along_the_chain
from easytask_tui.engine.rules.link_views import dependency_of, seen_among
from easytask_tui.engine.rules.pairing import pair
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
    if run.stage is Stage.NEEDS and run.job.dependency:
        gate = _gate_up_to_date(board, run)
        verdict = _verdict(board, run, gate)
        if board.debug:
            board.debug(run, verdict)
        if verdict.state is State.ACTIVE:
            return _show_waiting(board, run, verdict)
        if verdict is not GO:
            before_loading.record_what_blocks(board, run, verdict, gate)
            return runs.close_unrun(board, run, verdict.state, verdict.cause, may_resume=True)
        staleness.take_run_inputs(board, run)
    if run.stage is Stage.NEEDS:
        let_in(board, run)
    if run.stage is Stage.QUEUED:
        runs.ask_for_turn(board, run)
    return None


def let_in(board: Board, run: Run) -> None:
    board.set_stage(run, Stage.QUEUED)
    run.progress.gate = None
    for task in run.tasks.values():
        board.look_again(task)
    if run.members.sensors:  # one that was forced may have been blocked meanwhile
        board.to_pair |= {(run, name): None for name in run.links}


def relink(board: Board, run: Run) -> None:
    """To the newest runs of the work that it needs."""
    for name in dict.fromkeys([*run.links, *(() if run.opener else run.job.needed)]):
        board.link(run, name, pair(board, run, name))


def _gate_up_to_date(board: Board, run: Run) -> Condition:
    """The gate is kept while the run waits, so that each change costs one upstream and not all."""
    if run.progress.gate is None:
        relink(board, run)
        run.progress.gate = gate_of(board, run)
    assert run.progress.gate
    changed, run.progress.relinked = run.progress.relinked, {}
    for name in (each for job in changed for each in run.job.needed.get(job, ())):
        if name in run.progress.gate.seen:
            run.progress.gate.update(name, seen_among(board, run.links, name))
    return run.progress.gate


def gate_of(board: Board, run: Run) -> Condition | None:
    """Its dependency on other jobs. When it runs again, it also waits for its last inputs. None until it is linked."""
    if run.job.dependency is None:
        return None
    is_linked = run.opener or run.links.keys() >= run.job.needed.keys()
    if not is_linked:
        return None
    awaited = (
        each.name for each in run.inputs if not each.was_missing or staleness.is_under_way(board, run, each)
    )
    return Condition(dependency_of(run), lambda name: seen_among(board, run.links, name), awaited)


def _verdict(board: Board, run: Run, gate: Condition) -> Verdict:
    verdict = GO if run.ignores_upstream else gate.verdict()
    return GO if verdict is not GO and _stays_waived(board, run, gate) else verdict


def _stays_waived(board: Board, run: Run, gate: Condition) -> bool:
    """A run that was forced past some needs, and runs again for the sake of the others, needs only those."""
    had = [each for each in run.inputs if not each.was_missing]
    return (
        len(had) < len(run.inputs)
        and all(gate.seen[each.name].state is each.state for each in had)
        and any(staleness.has_changed(board, run, each) for each in had)
        and not any(staleness.is_under_way(board, run, each) for each in run.inputs)
    )


def holds_now(board: Board, run: Run) -> bool:
    gate = gate_of(board, run)
    return gate is None or _verdict(board, run, gate) is GO


def _show_waiting(board: Board, run: Run, verdict: Verdict) -> None:
    if run.wait is None:  # it has only just begun to wait
        for task in run.tasks.values():
            is_kept_back = task.may_resume and isinstance(task.wait, ForGroup)
            if is_kept_back or not (task.state in FINISHED or task.is_busy or task.needs_a_force):
                task_runs.wait(board, task, GROUP)
    board.move_run(run, State.ACTIVE, run.cause, verdict.wait)


def announce(board: Board, upstream: Run) -> None:
    """Tells the open runs that are linked to a run's work, or that wait for one of its job, that it has moved."""
    job, dates = board.job_of(upstream), None
    # Only the dates nearby, as a backfill may have thousands of runs waiting.
    if job.definition.schedule is None and job.name in board.dependents:
        reach = max(map(reach_of, board.dependents[job.name]))
        dates = (upstream.run_date + timedelta(days) for days in range(-DAY_SLACK.days, reach.days + 1))
    for run, name in list(board.watchers.of_run(upstream)):
        if link := along_the_chain(board, run, name, upstream):
            board.link(run, name, link)
        else:
            board.to_pair[run, name] = None
    board.to_pair |= dict.fromkeys(board.watchers.without_a_run(job.name, dates))
    if upstream.state in FINISHED and (upstream.outranks_triggers or job.removed):
        # A closed run watches nothing, and `revisit` finds only those whose job still needs this one.
        closed = (run for run in board.history.linked_to(upstream.work) if run.wait and not run.is_open)
        links = ((run, name, link) for run in closed for name, link in run.links.items())
        board.to_pair |= {(run, name): None for run, name, link in links if job.name in (name, link.via)}


def revisit(board: Board, changed: Mapping[tuple[str, date], bool]) -> None:
    """These jobs' pasts have changed on these dates. With True, so may those of their followers, however far down."""

    def followers_of(change: tuple[str, date]) -> Iterator[tuple[str, date]]:
        name, day = change
        return ((job.name, day) for job in board.dependents.get(name, ()) if job.is_follower)

    further_down = reachable((each for each, goes_on in changed.items() if goes_on), followers_of)
    for name, day in dict.fromkeys([*changed, *further_down]):
        for dependent in board.dependents.get(name, ()):
            search = RunSearch(
                dependent.name, dates=(day - DAY_SLACK, day + reach_of(dependent)), waiting=True
            )
            board.to_pair |= {(run, name): None for run in board.history.find(search) if name in run.links}


def revisit_what_is_blocked(board: Board, jobs: Iterable[JobState]) -> None:
    """Of any date, and however far down. For when these jobs have been switched on or off, or redefined."""
    for job in reachable(jobs, lambda each: board.dependents.get(each.name, ())):
        if job.definition.upstreams:
            for run in board.history.find(RunSearch(job.name, waiting=True, states=BAD)):
                board.to_pair |= {(run, name): None for name in run.links}


def pair_again(board: Board, run: Run, name: str) -> None:
    job = board.job_of(run)
    stays_closed = not run.is_open and (
        job.removed or job.why_disabled() or board.history.newest_of(run) is not run
    )
    if stays_closed:
        return
    run.progress.chains.pop(name, None)
    old, new = run.links[name], pair(board, run, name)
    if not run.is_open and old.is_not_due and new.undone and new.upstream_run_id is None:
        return  # a schedule or a disabling that came later does not change what was due
    board.link(run, name, new)
    if new.run_id != old.run_id:
        staleness.compare_users(board, run, name)
    if name in run.job.needed:
        if run.stage is Stage.NEEDS:
            run.progress.relinked[name] = board.to_admit[run] = None
        elif _must_be_judged_again(board, run, has_moved=new != old):
            runs.send_back(board, run)
    if not run.is_admitted:
        return
    for task in [task for task in run.members.sensors.values() if task.may_resume]:
        _resume_sensor(board, task)
        if task.state is State.BLOCKED and new != old and new.state is State.SUCCESS:
            board.to_review[task] = None  # the upstream's problem, which stood for this one, is over


def _must_be_judged_again(board: Board, run: Run, *, has_moved: bool) -> bool:
    if run.stage is Stage.UNMET:
        gate = gate_of(board, run)
        return has_moved or (gate is not None and gate.verdict().state is not run.state)
    is_about_to_start = run.stage in (Stage.QUEUED, Stage.READY) and not run.is_running
    if not is_about_to_start or run.forced or run.ignores_upstream:
        return False
    if run.is_of_one_task and any(task.forced for task in run.tasks.values()):
        return False  # a forced task starts whatever its run does
    if staleness.are_outdated(board, run, run.inputs):
        return True
    return run.started_at is None and not holds_now(board, run)


def _resume_sensor(board: Board, task: TaskRun) -> None:
    """For a sensor that ended because its upstream was not due, or not done. If that has changed, it waits again."""
    if task.run.terminated:
        return
    verdict = sensors.verdict_of(task, sensors.condition_of(board, task))
    if verdict.state is not task.state:
        runs.reopen(board, task.run)
        task_runs.clear(board, task, None)
