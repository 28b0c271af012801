"""A task run's life outside its attempts: waiting, joining the queue, its result, and being cleared to run again.

    reconsider   another member has moved, so its dependency is judged again
    proceed      that holds: it waits for its time and any approval, and joins the queue (see `start_queue`)
    finish       it has a result, which gets a version (see `staleness`)
    clear        it forgets that result, and waits again

A result with a `wait` is not final. If `b` needs `a`, and `a` fails, `b` finishes as BLOCKED and still waits for its
dependency. So a rerun of `a` is enough to make `b` go on.
"""

from datetime import date

from easytask_tui.definitions.catalogue import Task
from easytask_tui.definitions.states import BAD, FINISHED, LIVE, State
from easytask_tui.engine.model.attempts import Ending
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import (
    Action,
    ByOperator,
    Cause,
    Excluded,
    Expired,
    NotNeeded,
    NotRetried,
    OtherDays,
    RanBeforeRerun,
    SetupNeverStarted,
    Simple,
)
from easytask_tui.engine.model.conditions import GO, Condition, Verdict
from easytask_tui.engine.model.inputs import Need
from easytask_tui.engine.model.runs import FOR_THE_PAST, Origin, Run, TaskRun
from easytask_tui.engine.model.steps import kind_of
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import (
    DEPENDENCY,
    FORCE,
    TURN,
    ForApproval,
    ForForce,
    ForMember,
    ForPast,
    ForSlot,
    ForTasks,
    ForTime,
    Wait,
)
from easytask_tui.engine.rules import approvals, durations, incidents, past, repeats, staleness, work
from easytask_tui.schedule.calendars import why_excluded
from easytask_tui.schedule.days import Instant


def condition_of(task: TaskRun) -> Condition | None:
    """Its dependency on other members. When it runs again, it also waits for its last inputs."""
    run, expression = task.run, task.definition.condition
    if expression is None or run.is_alone or task.item is not None:
        return None
    after = (each.member for each in task.inputs if each.need is Need.MEMBER and not each.was_missing)
    return Condition(expression, lambda name: run.tasks[name].seen, after)


def reconsider(board: Board, task: TaskRun) -> None:
    """Lets a task run follow what has changed among the other members."""
    is_settled = task.state in FINISHED and (task.wait is None or isinstance(task.wait, ForTasks | ForPast))
    if is_settled or task.is_busy or task.needs_a_force:
        return
    verdict = _verdict(task)
    if board.debug and task.definition.condition:
        board.debug(task, verdict)
    if verdict is GO and not task.run.has_turn:
        task.run.progress.awaiting_turn.append(task.name)
        wait(board, task, TURN)
    elif verdict is GO:
        proceed(board, task)
    elif verdict.state is State.ACTIVE:
        wait(board, task, verdict.wait)
    elif (verdict.state, verdict.cause) != (task.state, task.cause):
        finish(board, task, verdict.state, verdict.cause, wait=DEPENDENCY)
        incidents.of_task(board, task)


def _verdict(task: TaskRun) -> Verdict:
    progress = task.run.progress
    condition = progress.conditions.get(task.name)
    if condition is None and (condition := condition_of(task)):
        progress.keep(task.name, condition)
    verdict, setup = condition.verdict() if condition else GO, task.definition.teardown_of
    if verdict is GO and setup in task.run.tasks and not _did_anything(task.run.tasks[setup]):
        return Verdict(State.SKIPPED, SetupNeverStarted(setup))
    if condition and isinstance(verdict.cause, NotNeeded) and (at := _success_that_stands(task, condition)):
        return Verdict(State.SUCCESS, RanBeforeRerun(task.run.job.days.local(at)))
    return verdict


def _success_that_stands(task: TaskRun, condition: Condition) -> Instant | None:
    """When its last attempt began, if that succeeded and used no input that is now missing.

    This is for a failure handler that has run, and whose upstream a rerun has since repaired.
    """
    attempt, members = task.attempt, task.run.tasks
    has_succeeded = attempt and (attempt.ending, attempt.exit_code) == (Ending.EXITED, 0)
    if attempt is None or not has_succeeded or task.repaired or task.items:
        return None
    used = {each.member for each in task.inputs_for(Need.MEMBER) if each.state is State.SUCCESS}
    lacking = condition.lacking()
    handled = [
        name
        for name in lacking
        if members[name].ran_before_a_rerun or not (name in used or condition.would_use(name))
    ]
    return attempt.started_at if handled and used.isdisjoint(set(lacking) - set(handled)) else None


def _did_anything(setup: TaskRun) -> bool:
    """A setup that was marked SUCCESS without running counts, as someone did its work."""
    started = setup.started_at is not None and (setup.state is not State.REJECTED or setup.failures > 0)
    only_waited = setup.definition.cmd and setup.definition.wait_for and not setup.has_waited
    return (started and not only_waited) or (setup.state is State.SUCCESS and not setup.ran_before_a_rerun)


def wait(board: Board, task: TaskRun, what: Wait | None, cause: Cause | None = None) -> None:
    """Shows a task run as waiting, in the state that its flags call for."""
    task.frozen = task.frozen or why_frozen(board, task)
    task.ignored, task.finished_at = False, None
    if frozen := task.frozen or why_delayed(board, task):
        board.move(task, State.FREEZE, frozen, what)
    elif isinstance(what, ForForce):
        board.move(task, State.UNFREEZE, cause, what)
    elif task.failures:
        board.move(task, State.RESTARTING, cause, what)
    elif disabled := _why_disabled(board, task):
        board.move(task, State.PASSIVE, disabled, what)
    else:
        board.move(task, State.UNFREEZE if task.state is State.UNFREEZE else State.ACTIVE, cause, what)


def restate(board: Board, task: TaskRun) -> None:
    """For when a member may have been disabled or enabled."""
    if isinstance(task.wait, ForApproval) and (disabled := _why_disabled(board, task)):
        finish(board, task, State.SKIPPED, disabled)  # its turn has come
    is_passive = task.state is State.PASSIVE
    can_change = is_passive or task.state in (State.ACTIVE, State.UNFREEZE)
    if can_change and is_passive != bool(_why_disabled(board, task)):
        wait(board, task, task.wait)


def proceed(board: Board, task: TaskRun) -> None:
    """Its dependency holds: at its time it joins the queue for a slot, unless a flag stops it."""
    run, definition = task.run, board.whole_definition_of(task)
    if task.state in FINISHED:
        wait(board, task, DEPENDENCY)
    task.ready_at = task.ready_at or board.now
    if (
        definition.not_before
        and task.item is None
        and not task.forced
        and not _why_not_its_day(task, definition)
    ):
        schedule = run.job.schedule or work.root_of(board, run).job.schedule
        earliest = run.job.earliest_start(run.run_date, definition.not_before, schedule)
        if earliest > board.now:
            return sleep(board, task, ForTime(run.job.days.local(earliest)))
    if not is_stopped_by_a_flag(board, task) and not asks_for_approval(board, task):
        task.wait = ForSlot(board.now)
        board.enqueue(task)
        board.touch(task)
    return None


def sleep(board: Board, task: TaskRun, what: ForTime) -> None:
    wait(board, task, what)
    board.timers.add(what.until.timestamp(), Due.WAKE, task)


def is_stopped_by_a_flag(board: Board, task: TaskRun) -> bool:
    definition = board.whole_definition_of(task)
    off = _why_not_its_day(task, definition) or _why_disabled(board, task) or _why_excluded(task, definition)
    if off:
        if task.failures:
            finish(board, task, State.FAILED, NotRetried(off))
        else:
            finish(board, task, State.SKIPPED, off)
            _review_what_it_blocks(board, task)
        return True
    task.frozen = task.frozen or why_frozen(board, task)
    if task.frozen and not task.run.outlasts_a_freeze:  # that keeps its place in the queue
        board.move(task, State.FREEZE, task.frozen, FORCE)
        return True
    if board.has_unrepeatable and (already := repeats.in_the_way(board, task)):
        finish(board, task, State.BLOCKED, already)
        return True
    previous = past.in_the_way(board, task) if definition.depends_on_past else None
    if previous and not past.still_running(board, task):
        finish(board, task, State.BLOCKED, previous, wait=ForPast())
        return True
    return False


def _review_what_it_blocks(board: Board, task: TaskRun) -> None:
    """A step that was blocked through it may stay so, now with no other problem to stand for it."""
    for name in task.run.job.dependents.get(task.name, ()):
        if (dependent := task.run.tasks.get(name)) and dependent.state is State.BLOCKED:
            board.to_review[dependent] = None


def asks_for_approval(board: Board, task: TaskRun) -> bool:
    if task.bypassed and approvals.is_bypassed_by_its_asker(board, task):
        task.bypassed = None
    if (question := approvals.question_for(board, task)) is None:
        return False
    if not isinstance(task.wait, ForApproval):
        task.approved = None
        wait(board, task, asking := approvals.wait_for(board, task, question))
        incidents.announce(board, task, "WAITING FOR APPROVAL", asking.asked)
        durations.start_run(board, task.run)
        durations.watch_attempt(board, task)
    return True


def finish(
    board: Board,
    task: TaskRun,
    state: State,
    cause: Cause | None,
    *,
    at: Instant | None = None,
    wait: Wait | None = None,
) -> None:
    """With a `wait`, the result lasts only until what it waits for changes."""
    may_be_ignored = state is State.FAILED and not isinstance(cause, Expired)
    task.ignored = may_be_ignored and board.definition_of(task).ignore_failure
    task.finished_at = board.now if at is None else at
    task.stopping, task.forced = None, False
    if task.frozen and not _keeps_its_freeze(board, task, may_resume=wait is not None):
        task.frozen = None
    if wait:
        task.stale = None
    if task.item is None and state is not State.BLOCKED:
        _count_result(board, task, state, cause)
    task.is_repeat = False
    board.move(task, state, cause, wait)
    if task.item is not None:
        return
    past.wake_later_runs(board, task.run, (task.name,))
    if task.stale and state is State.SKIPPED:
        staleness.compare(board, task)
    if task.items and not wait:
        _settle_items(board, task)
    attempt = task.attempt
    if at is not None and state is State.SUCCESS and attempt and attempt.started_at:
        board.add_result(task, took=task.finished_at - attempt.started_at)
    else:
        board.add_result(task)


def _keeps_its_freeze(board: Board, task: TaskRun, *, may_resume: bool) -> bool:
    """A finished task run keeps it if it may run again by itself. Not a date's freeze, which is looked up anew."""
    return bool(task.run.rerun_when_done) or (may_resume and not _freeze_on(board, task, task.run.run_date))


def _count_result(board: Board, task: TaskRun, state: State, cause: Cause | None) -> None:
    """A result gets a new version, unless it leaves what others have used as it was."""
    if task.last_result is not None:
        board.note_result(task)
    is_a_mark = isinstance(cause, ByOperator) and cause.action is Action.MARKED
    same_success = task.is_repeat or isinstance(cause, RanBeforeRerun) or (is_a_mark and task.state is state)
    is_the_same = state is task.last_result and (
        state is State.SKIPPED or (state is State.SUCCESS and same_success)
    )
    if not is_the_same:
        task.version, task.last_result = task.version + 1, state
        task.run.members.version += 1


def _settle_items(board: Board, member: TaskRun) -> None:
    """Unfinished items get the member's result. If an operator marked it as done, failed items do too."""
    excuses = isinstance(member.cause, ByOperator) and member.state not in BAD
    for item in member.listed():
        if item.state not in FINISHED or (excuses and (item.state in BAD or item.undone)):
            finish(board, item, member.state, member.cause)


def mark(board: Board, task: TaskRun, state: State, by: Cause) -> None:
    """Sets the result that an operator gives. It is not stale, whatever has happened upstream so far."""
    note_repair(board, task, by)
    approvals.note_asker(board, task.run, by)
    if task.started_at is not None and task.finished_at is not None:
        task.waited += board.now - task.finished_at
    task.forced, task.bypassed = False, None
    if task.stale and state is not State.SUCCESS:  # or a rerun would keep them
        unlist(board, task.listed())
    staleness.accept_inputs(board, task)
    for each in (task, *task.listed()):
        durations.forget(each)
        board.touch(each)
    finish(board, task, state, by)


def clear(board: Board, task: TaskRun, cause: Cause | None) -> None:
    """Forgets a task run's result, so that it runs again once its dependency holds."""
    if task.stale and not task.definition.call:  # only some of its called runs may be stale
        unlist(board, task.listed())
    for item in task.listed():
        if isinstance(item.wait, ForMember):
            board.move(item, item.state, item.cause, None if item.state in FINISHED else FORCE)
    note_repair(board, task, cause)
    if isinstance(cause, ByOperator) and task.item is None:
        approvals.note_asker(board, task.run, cause)
        _take_loaded_kind(board, task)
    task.waited = 0
    task.ready_at = task.started_at = task.stale = task.approved = None
    task.failures, task.values, task.unmasked, task.line_keys = 0, {}, None, ()
    task.has_waited = task.item is not None  # its member does the waiting
    durations.forget(task)
    wait(board, task, DEPENDENCY, cause)
    if task.item is None:
        task.run.progress.conditions.pop(task.name, None)
        board.look_again(task)


def _take_loaded_kind(board: Board, task: TaskRun) -> None:
    loaded = board.job_of(task.run).definition.tasks.get(task.name, task.definition)
    task.kind = None if kind_of(loaded) == kind_of(task.definition) else kind_of(loaded)


def unlist(board: Board, items: list[TaskRun]) -> None:
    """These items no longer count. They keep their attempts, and run again if a later list has them."""
    for item in items:
        item.finished_at, item.frozen, item.ignored, item.forced = board.now, None, False, False
        board.move(item, State.SKIPPED, Simple.UNLISTED)


def note_repair(board: Board, task: TaskRun, by: Cause | None) -> None:
    if task.counts_as in BAD and task.state is not State.BLOCKED:
        task.repaired = by or task.cause
        if task.item is not None:
            task.whole.repaired = task.repaired
            board.touch(task.whole)


def why_frozen(board: Board, task: TaskRun) -> Cause | None:
    """The freeze on its run's date. Once that day is over, it stops only work that has never had its turn."""
    job, run = board.job_of(task.run), task.run
    if not job.flags or run.outlasts_a_freeze:
        return None
    never_had_its_turn = task.may_resume or (task.state is State.IDLE and task.item is None)
    if run.run_date < board.today(job) and (run.origin in FOR_THE_PAST or not never_had_its_turn):
        return None
    return _freeze_on(board, task, run.run_date)


def why_delayed(board: Board, task: TaskRun) -> Cause | None:
    """Today's freeze, for work that only waits while that lasts."""
    job = board.job_of(task.run)
    if job.flags and waits_through_a_freeze(task.run, today := board.today(job)):
        return _freeze_on(board, task, today)
    return None


def waits_through_a_freeze(run: Run, today: date) -> bool:
    """Whether no later trigger would do its work: it is for a file, a call, or a rerun or backfill of another date."""
    return run.outlasts_a_freeze or (run.outranks_triggers and run.run_date != today)


def _freeze_on(board: Board, task: TaskRun, day: date) -> Cause | None:
    """On the task or on its group."""
    job = board.job_of(task.run)
    if task.forced or task.whole.forced:
        return None
    own = None if task.bypassed else job.flags_of(task.whole.full_name).frozen.get(day)
    is_its_job = task.whole.full_name == job.name
    if task.run.forced:
        return None if is_its_job else own
    return own or job.flags_of(job.name).frozen.get(day)


def _why_disabled(board: Board, task: TaskRun) -> Cause | None:
    """Only a member's own flag counts. Disabling a whole job lets a run that has started finish."""
    disabled = board.job_of(task.run).why_disabled(board.whole_definition_of(task))
    if disabled is None or task.forced or task.whole.forced or task.bypassed or task.run.job.kind == "task":
        return None
    return disabled


def _why_not_its_day(task: TaskRun, definition: Task) -> Cause | None:
    days = definition.run_days
    return None if task.run.run_date in days or task.is_past_its_conditions else OtherDays(days.describe())


def _why_excluded(task: TaskRun, definition: Task) -> Cause | None:
    """A member's own calendars. An operator who runs a group waives those that the group has too."""
    run, calendars = task.run, definition.calendars
    if not calendars or task.is_past_its_conditions or run.job.kind == "task":
        return None
    waived = run.job.calendars if run.origin in (Origin.FORCED, Origin.MADE_UP, Origin.FILE) else ()
    kept = (each for each in calendars if each not in waived)
    entry = why_excluded(kept, run.scheduled_at, run.run_date, run.job.days.zone)
    return Excluded(entry) if entry else None


def is_waiting(task: TaskRun) -> bool:
    return task.state not in FINISHED and task.state not in LIVE
