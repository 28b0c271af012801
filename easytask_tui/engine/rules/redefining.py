"""Giving a run the members and dependencies that are loaded now. It keeps the results that still hold."""

from operator import attrgetter

from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, Simple
from easytask_tui.engine.model.inputs import Input, Need
from easytask_tui.engine.model.progress import Progress
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.rules import problems, runs, task_runs

_WHAT_IT_DOES = attrgetter(
    *("cmd", "env", "secrets", "cwd", "profile", "run_on_host", "run_as_user", "stdout", "stderr"),
    *("condition", "wait_for", "for_each", "teardown_of", "depends_on_past"),
)
_WHETHER_IT_RUNS = attrgetter("active", "run_days", "calendars", "skip_exit_code")


def new_or_changed(run: Run, loaded: Job) -> list[str]:
    """A further job that the run needs is a change to every step, since each went without it."""
    needs_more_runs = (loaded.window or 0) > (run.job.window or 0)
    if needs_more_runs or set(names(loaded.dependency)) - set(names(run.job.dependency)):
        return list(loaded.tasks)

    def has_changed(name: str) -> bool:
        then, now, task = run.job.tasks[name], loaded.tasks[name], run.tasks.get(name)
        was_skipped = task is not None and task.state is State.SKIPPED
        return bool(
            _WHAT_IT_DOES(then) != _WHAT_IT_DOES(now)
            or (was_skipped and _WHETHER_IT_RUNS(then) != _WHETHER_IT_RUNS(now))
        )

    return [name for name in loaded.tasks if name not in run.job.tasks or has_changed(name)]


def take_loaded(board: Board, run: Run, by: Cause) -> None:
    """Nothing of it may be running."""
    job = board.job_of(run)
    loaded, has_members = job.definition, bool(run.tasks)
    for task in [task for task in run.tasks.values() if task.name not in loaded.tasks]:
        _take_out(board, task)
    if loaded.dependency != run.job.dependency:
        run.opener = None  # its links may no longer be all that it needs
    run.job, run.progress = loaded, Progress()
    run.params = loaded.default_params | {
        name: value for name, value in run.params.items() if name in loaded.params
    }
    needed = set(names(loaded.dependency))

    def is_still_needed(each: Input) -> bool:
        if each.need is Need.MEMBER or each.need is Need.VALUE:
            return each.member in loaded.tasks
        return each.need is not Need.JOB or each.name in needed

    run.inputs = tuple(filter(is_still_needed, run.inputs))
    for task in run.tasks.values():
        task.inputs, task.kind = tuple(filter(is_still_needed, task.inputs)), None
        board.touch(task)
        board.look_again(task)
    if has_members:
        runs.populate(board, run, by, [name for name in loaded.tasks if name not in run.tasks])
    board.changes.redefined[run.id] = run
    board.touch_run(run)
    board.touch_flags(job)


def _take_out(board: Board, task: TaskRun) -> None:
    """It stays in the history, with its attempts."""
    run = task.run
    task_runs.unlist(board, task.listed())
    task.stale = task.bypassed = task.repaired = task.frozen = None
    task_runs.finish(board, task, State.SKIPPED, Simple.TAKEN_OUT)
    for problem in board.problems.of_name(task.full_name):
        problems.withdraw(board, problem.kind, problem.name, task.id)
    del run.tasks[task.name]
    run.members.tally[State.SKIPPED] -= 1
    for users in (users for by_name in run.members.users.values() for users in by_name.values()):
        users.pop(task, None)
    for notes in (board.to_review, board.to_gather):
        notes.pop(task, None)
