"""A calling step follows its called run: it ends as that does, and runs again whenever that does.

Say `nightly/load` calls `loader`, whose run fails, so the step fails too. An operator reruns `loader`. The step is then
RUNNING again, and when `loader` succeeds, the rest of `nightly` goes on.
"""

from dataclasses import replace

from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.model.attempts import Ended, Ending
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import (
    Action,
    ByOperator,
    Called,
    Cause,
    Lost,
    Simple,
    StoppedByCaller,
    TimedOut,
)
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.waits import DEPENDENCY, ForCall, ForItems
from easytask_tui.engine.rules import (
    attempts,
    call_lookup,
    durations,
    incidents,
    new_attempts,
    problems,
    runs,
    staleness,
    stopping,
    task_runs,
)


def follow(board: Board, called: Run) -> None:
    step = call_lookup.step_of(board, called)
    if step is None or step.call is None or call_lookup.called_by(board, step) is not called:
        return
    if step.state in FINISHED and step.call.ended_as != called.outcome:
        if not _has_its_result(step):
            return
        if step.whole.started_at is None:  # its member is about to run again, and will not pass it over
            step.call = replace(step.call, ended_as=None)
            board.touch(step)
        elif board.history.counts(step.run):
            if board.job_of(step.run).removed:
                _report_as_left(board, step, called)
            else:
                _resume(board, step, called)
    if isinstance(step.wait, ForCall) and called.state in FINISHED and not called.is_open:
        _end(board, step, called)
    if step.call.stale != called.first_stale and _has_its_result(step):
        step.call = replace(step.call, stale=called.first_stale)
        board.touch(step)
        staleness.compare(board, step.whole)


def _has_its_result(step: TaskRun) -> bool:
    """Whether the step's result is that of its called run. A mark or a restore may have given it another."""
    is_marked = isinstance(step.cause, ByOperator) and step.cause.action is Action.MARKED
    has_called = step.started_at is not None and step.is_listed and not step.may_resume
    return has_called and not (is_marked or isinstance(step.cause, Lost))


def _resume(board: Board, step: TaskRun, called: Run) -> None:
    """At once, and on the inputs that it had: the step itself runs nothing, so nothing need hold it back."""
    member = step.whole
    runs.reopen(board, step.run)
    if member is not step and member.state in FINISHED:
        _take_back(board, member, called)
        for state in (State.TRIGGER, State.RUNNING):
            board.move(member, state, None, ForItems(len(member.listed())))
    if member is step or isinstance(member.wait, ForItems):
        _take_back(board, step, called)
        new_attempts.start_attempt(board, step, ForCall(called.job.name, called.id))
        staleness.compare(board, member)


def _report_as_left(board: Board, step: TaskRun, called: Run) -> None:
    """A removed job does not resume. Repairing the called run ends that run's problem, so the step needs its own."""
    is_named = board.problems.names_run(step.run.job.name, step.run.id)
    if step.run.state in BAD and not (called.needs_attention or is_named):
        problems.report(board, ProblemKind.FAILED, step.whole, Simple.REMOVED, alerts=False)


def _take_back(board: Board, task: TaskRun, called: Run) -> None:
    task_runs.note_repair(
        board, task, next((each.repaired for each in called.members.repaired.values()), None)
    )
    task.waited += board.now - (task.finished_at or board.now)
    task.ignored, task.finished_at = False, None
    board.move(task, State.ACTIVE, None, DEPENDENCY)


def _end(board: Board, step: TaskRun, called: Run) -> None:
    assert step.attempt and step.call
    state, cause = _result(step, called)
    finals = _final_steps(called) if state is State.SUCCESS else []
    sources = {key: task for task in finals for key in task.values}
    ended = Ended(
        step.attempt.key,
        board.now,
        Ending.STOPPED if state is State.TERMINATED else Ending.EXITED,
        0 if state is State.SUCCESS else None,
        values={key: task.values[key] for key, task in sources.items()},
        unmasked={
            key: task.unmasked[key] for key, task in sources.items() if task.unmasked and key in task.unmasked
        },
        line_keys=tuple(key for key, task in sources.items() if key in task.line_keys),
    )
    attempts.release(board, step, ended)
    step.is_repeat |= step.call.ended_as == called.outcome
    step.call = replace(step.call, run_id=called.id, ended_as=called.outcome, stale=called.first_stale)
    task_runs.finish(board, step, state, cause, at=board.now)
    if step.item is None:
        staleness.compare(board, step)
    if state is State.SUCCESS:
        durations.judge_attempt(board, step)
    incidents.of_task(board, step)


def _result(step: TaskRun, called: Run) -> tuple[State, Cause]:
    if step.stopping and called.state is State.TERMINATED:
        return State.FAILED if isinstance(step.stopping, TimedOut) else State.TERMINATED, step.stopping
    was_cancelled = called.state is State.SKIPPED and called.undone is not None
    return State.REJECTED if was_cancelled else called.state, Called(called.job.name, called.id, called.state)


def _final_steps(run: Run) -> list[TaskRun]:
    """Those that succeeded, with no success after them. A teardown does not count."""
    done = {
        name: task
        for name, task in run.tasks.items()
        if task.state is State.SUCCESS and not task.definition.teardown_of
    }
    return [task for name, task in done.items() if done.keys().isdisjoint(run.job.dependents.get(name, ()))]


def pass_on_stop(board: Board, step: TaskRun) -> None:
    called = call_lookup.called_by(board, step)
    if called and called.is_open and step.stopping:
        stopping.stop(board, called, list(called.tasks.values()), StoppedByCaller(step.stopping), whole=True)
