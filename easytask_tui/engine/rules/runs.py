"""A run's life: its opening, its turn, its result, and its reopening.

    open_run   it waits for other jobs, until `upstreams.admit` lets it into its job's queue
    begin      it has a turn, so its members may start
    advance    its members follow each other's results, until none is busy
    conclude   it closes, with the `result` of its members
    reopen     an event has changed a member, so it queues again

`model/moves.py` has the legal moves between its stages.
"""

import heapq
from collections.abc import Collection, Iterable
from datetime import date
from itertools import islice

from easytask_tui.definitions.expression import show
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import (
    NAMES_KEPT,
    Cause,
    Finding,
    GroupTimedOut,
    MembersFailed,
    MembersHeld,
    Simple,
    Some,
    SuccessWhenUnmet,
    undone_by_all,
)
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.progress import Progress
from easytask_tui.engine.model.runs import FOR_THE_PAST, HELD, Origin, Run, Stage, TaskRun, was_not_due
from easytask_tui.engine.model.waits import DEPENDENCY, GROUP, TURN, ForGroup, ForPast, Wait
from easytask_tui.engine.rules import (
    approvals,
    deadlines,
    durations,
    group_pools,
    incidents,
    past,
    task_runs,
    turns,
    work,
)
from easytask_tui.schedule.days import Instant

_ADDED_BY_OPERATORS = FOR_THE_PAST | {Origin.FORCED}
_LONGEST_SHOWN = 200


def new_run(
    board: Board, job: JobState, origin: Origin, at: Instant, run_date: date, due_at: Instant | None = None
) -> Run:
    """For a new piece of work."""
    run_id = board.new_id()
    return Run(
        id=run_id,
        work=run_id,
        job=job.definition,
        origin=origin,
        run_date=run_date,
        scheduled_at=at,
        due_at=at if due_at is None else due_at,
        opened_at=board.now,
        is_first_for_its_trigger=at > job.fired_until,
        params=job.definition.default_params,
        outranks_triggers=origin in _ADDED_BY_OPERATORS,
    )


def new_run_for_trigger(
    board: Board, job: JobState, origin: Origin, at: Instant, run_date: date, due_at: Instant | None = None
) -> Run:
    """It takes the place of any earlier run for that trigger."""
    run = new_run(board, job, origin, at, run_date, due_at)
    is_fresh = origin not in _ADDED_BY_OPERATORS and run.is_first_for_its_trigger
    if not is_fresh and (earlier := work.run_for_trigger(board, job.name, run.due_at)):
        run.work, run.root_id = earlier.work, earlier.root_id
    return run


def new_run_in_place_of(board: Board, earlier: Run, origin: Origin, at: Instant) -> Run:
    run = new_run(board, board.job_of(earlier), origin, at, earlier.run_date, earlier.due_at)
    run.work, run.has_custom_params, run.root_id = earlier.work, earlier.has_custom_params, earlier.root_id
    run.delivery_id, run.caller = earlier.delivery_id, earlier.caller
    run.is_touched = earlier.is_touched
    return run


def open_run(board: Board, run: Run, cause: Cause, *, with_members: bool = True) -> None:
    """Runs that may be queued in thousands open without members, and get them when their turn comes."""
    job, previous = board.job_of(run), board.job_of(run).latest
    _enter(board, run)
    approvals.note_asker(board, run, cause)
    if job.latest is run:
        job.notice = None
        for name, flags in job.flags.items():
            if flags.unfrozen:
                flags.unfrozen = None
                board.touch_flags(job, name.partition("/")[2] or None)
        if previous and run.has_custom_params:
            board.note_if_hidden(previous)
        elif previous and not previous.is_open:
            _overtake(board, previous)
    if with_members:
        populate(board, run, cause)
    if run.origin in _ADDED_BY_OPERATORS:
        board.revisit(job.name, run.run_date)
    _wait(board, run, run.stage, cause)


def add_record(board: Board, run: Run) -> None:
    run.stage, run.finished_at = Stage.DROPPED, board.now
    _enter(board, run)


def _enter(board: Board, run: Run) -> None:
    job = board.job_of(run)
    board.history.add(run)
    job.consider_as_latest(run)
    deadlines.watch(board, run)
    board.touch_job(job)


def populate(board: Board, run: Run, cause: Cause | None, names: Iterable[str] | None = None) -> None:
    job, added = board.job_of(run), []
    for name in run.job.tasks if names is None else names:
        task_id = run.id if run.is_of_one_task else board.new_id()  # one thing to a user, so one id
        added.append(TaskRun(id=task_id, run=run, name=name, full_name=run.job.tasks[name].full_name))
        run.add(added[-1])
    if job.flags and names is None:
        _take_bypasses(board, job, run)
    for task in added:
        task_runs.wait(board, task, DEPENDENCY, cause)
        board.look_again(task)


def _take_bypasses(board: Board, job: JobState, run: Run) -> None:
    for name, flags in job.flags.items():
        member = name.partition("/")[2]
        bypass = next((each for each in flags.bypasses if each.covers(run)), None)
        if bypass and (not member or member in run.tasks):
            for task in [run.tasks[member]] if member else run.tasks.values():
                task.bypassed = bypass.by
            flags.bypasses = tuple(each for each in flags.bypasses if each is not bypass or each.always)
            board.touch_flags(job, member or None)


def reopen(board: Board, run: Run) -> None:
    """Makes a run follow its members again after a change to one of them."""
    if run.terminated and run.is_open:
        # The run will no longer end as terminated, so each terminated member needs its own problem.
        board.to_review |= dict.fromkeys(_members_in(run, [State.TERMINATED]))
        run.running_since = None
    run.terminated = None
    board.touch_run(run)
    if run.stage is Stage.ENDED:
        job = board.job_of(run)
        if run is job.latest:
            job.notice = None
        run.forced = False
        _wait(board, run, Stage.QUEUED, None)
        if any(isinstance(task.wait, ForGroup) for task in _members_in(run, [State.BLOCKED])):
            send_back(board, run)  # a mark closed it while it was blocked


def reopen_for(board: Board, task: TaskRun) -> None:
    """For a member that is forced or marked. A dropped run opens again once no other member is left undone."""
    run = task.run
    reopen(board, run)
    if run.stage is Stage.DROPPED and [each for each in run.tasks.values() if each.undone] == [task]:
        send_back(board, run)


def send_back(board: Board, run: Run) -> None:
    """Makes a run wait again for its dependency on other groups. It must not be running anything."""
    for task in run.tasks.values():
        board.withdraw(task)
    _leave_turn(board, run)
    run.progress.gate = None
    _wait(board, run, Stage.NEEDS, None)


def _wait(board: Board, run: Run, stage: Stage, cause: Cause | None) -> None:
    job, was_closed = board.job_of(run), not run.is_open
    _count_time_closed(board, run)
    board.set_stage(run, stage)
    run.finished_at = None
    if not run.is_alone:
        job.waiting[run] = None
    job.enter_batch(run)
    if was_closed:
        if was_not_due(run):  # that ended the problems of its members
            board.to_review |= dict.fromkeys(run.members.failed.values())
        run.outranks_triggers = True
        deadlines.watch(board, run, board.now)
        for name in run.links:
            board.watch(run, name)
            board.to_pair[run, name] = None
    board.move_run(run, State.ACTIVE, cause)
    board.to_admit[run] = None


def _count_time_closed(board: Board, run: Run) -> None:
    if run.started_at is not None and run.finished_at is not None:
        gap = max(board.now - run.finished_at, 0)
        run.closed_for += gap
        run.waited += gap


def ask_for_turn(board: Board, run: Run) -> None:
    if run.is_alone:
        begin(board, run)
    else:
        turns.ask(board, run)
        board.to_advance[run] = None


def give_turns(board: Board, job: JobState) -> None:
    while run := turns.next_in_turn(board, job):
        begin(board, run)


def _leave_turn(board: Board, run: Run) -> None:
    job = board.job_of(run)
    job.waiting.pop(run, None)
    run.running_since = None
    group_pools.release(board, run)
    if run in job.working:
        job.working.remove(run)
        past.wake_later_runs(board, run, run.tasks)
        board.turns_to_give[job] = None
    elif job.definition.watermarks:
        board.turns_to_give[job] = None
    board.touch_job(job)


def begin(board: Board, run: Run) -> None:
    job = board.job_of(run)
    if not run.is_alone:
        del job.waiting[run]
        job.working.append(run)
        if job.definition.watermarks:
            board.turns_to_give[job] = None
        board.touch_job(job)
    if not run.tasks:
        populate(board, run, run.cause)
    board.set_stage(run, Stage.READY)
    if run.is_running:  # a member was forced ahead of its turn
        board.set_stage(run, Stage.RUNNING)
    while run.progress.awaiting_turn:
        board.look_again(run.tasks[run.progress.awaiting_turn.pop()])
    board.move_run(run, State.RUNNING if run.is_running else State.ACTIVE, None)
    board.to_advance[run] = None


def advance(board: Board, run: Run) -> bool:
    """Lets the members of an admitted run follow what has changed, and says whether that was all."""
    if not run.is_open or run.stage is Stage.NEEDS:
        return False
    for name in run.progress.due():
        if not run.terminated or run.job.tasks[name].teardown_of:
            task_runs.reconsider(board, run.tasks[name])
    if run.has_turn:
        group_pools.release_if_waiting(board, run)
        return not run.members.busy
    # With nothing left to start, it needs no turn.
    if run.tasks and run.members_done == len(run.tasks):
        return True
    board.move_run(run, State.ACTIVE, run.cause, TURN)
    return False


def conclude(board: Board, run: Run) -> None:
    since = run.running_since
    close(board, run, *result(run))
    durations.judge_run(board, run, since)
    if not run.is_of_one_task:
        incidents.of_group(board, run)


def result(run: Run) -> tuple[State, Cause | None]:
    if run.is_of_one_task:
        (task,) = run.tasks.values()
        return task.counts_as, task.cause
    if run.terminated:
        return State.FAILED if isinstance(run.terminated, GroupTimedOut) else State.TERMINATED, run.terminated
    held = [task for task in _members_in(run, HELD) if task.needs_a_force]
    if run.job.success_when:
        met = Condition(run.job.success_when, lambda name: run.tasks[name].seen).truth
        if met is False or (met is None and not held):
            return State.FAILED, SuccessWhenUnmet(show(run.job.success_when)[:_LONGEST_SHOWN])
    elif failure := _failure(run):
        return State.FAILED, failure
    if held:
        named = [task for task in held if task.frozen] or held
        return named[0].state, MembersHeld(Some.of([task.name for task in named]), named[0].cause)
    if run.members.tally[State.SKIPPED] < len(run.tasks):
        return State.SUCCESS, None
    causes = [task.cause for task in run.tasks.values() if task.undone]
    if causes and len(causes) == len(run.tasks):
        return State.SKIPPED, causes[0]
    return State.SKIPPED, Simple.ALL_SKIPPED if run.tasks else Simple.NO_MEMBERS


def _members_in(run: Run, states: Collection[State]) -> list[TaskRun]:
    if not any(run.members.tally[state] for state in states):
        return []
    return [task for task in run.tasks.values() if task.state in states]


def _failure(run: Run) -> MembersFailed | None:
    if run.members.failed:
        tasks = [run.members.failed[each] for each in heapq.nsmallest(NAMES_KEPT, run.members.failed)]
        return MembersFailed(tuple(Finding(task.name, task.state) for task in tasks), len(run.members.failed))
    tasks = _members_in(run, [State.BLOCKED]) or [
        run.members.not_run[each] for each in sorted(run.members.not_run)
    ]
    undone = undone_by_all({task.undone for task in tasks})
    findings = (Finding(task.name, task.state, task.undone) for task in islice(tasks, NAMES_KEPT))
    return MembersFailed(tuple(findings), len(tasks), undone) if tasks else None


def close(board: Board, run: Run, state: State, cause: Cause | None, stage: Stage = Stage.ENDED) -> None:
    job = board.job_of(run)
    _leave_turn(board, run)
    job.leave_batch(run)
    for name in run.links:
        board.watchers.remove(run, name)
    _count_time_closed(board, run)
    run.waited = run.closed_for + approvals.time_waited(run)
    board.set_stage(run, stage)
    run.finished_at, run.progress.gate, run.rerun_when_done = board.now, None, None
    if not run.members.busy:
        run.progress = Progress()
    board.move_run(run, state, cause, _what_may_reopen(board, run))
    if run.is_alone:
        return
    if run.job.kind == "group" and state in FINISHED:
        began = run.started_at if state is State.SUCCESS else None
        board.add_result(run, None if began is None else board.now - began - run.waited)
    if job.latest in job.waiting and not (run.outranks_triggers or job.latest.caller):
        _overtake(board, run)
    board.note_if_hidden(run)


def _what_may_reopen(board: Board, run: Run) -> Wait | None:
    if run.stage is not Stage.ENDED:
        return DEPENDENCY if run.stage is Stage.UNMET else None
    if any(task.may_resume for task in run.members.sensors.values()):
        return DEPENDENCY
    tasks = filter(None, map(run.tasks.get, board.needing_past.get(run.job.name, ())))
    return next((task.wait for task in tasks if isinstance(task.wait, ForPast)), None)


def close_unrun(
    board: Board, run: Run, state: State, cause: Cause | None, *, may_resume: bool = False
) -> None:
    """Closes a run without its members having their turn. Unless it may resume, only for `dropping`."""
    for task in run.tasks.values():
        # What ran on an input that has since been skipped is not needed either.
        is_needless = may_resume and state is State.SKIPPED and task.stale and task.state in FINISHED
        starts_anyway = may_resume and task.forced
        if (task.may_resume or task_runs.is_waiting(task) or is_needless) and not starts_anyway:
            task_runs.finish(board, task, state, cause, wait=GROUP if may_resume else None)
    last_stage = Stage.ENDED if run.is_admitted else Stage.DROPPED
    close(board, run, state, cause, Stage.UNMET if may_resume else last_stage)


def _overtake(board: Board, run: Run) -> None:
    """Ends what is still held or waiting in a closed run, as the next run has opened."""
    for task in filter(task_runs.is_waiting, run.tasks.values()):
        task_runs.finish(board, task, State.FAILED if task.failures else State.SKIPPED, Simple.OVERTAKEN)
    if run.state in HELD:
        board.move_run(run, State.SKIPPED, Simple.OVERTAKEN)
