"""Making a board from a backup safe to go on with.

Whatever it had yet to do may have been done since, so none of that may start by itself.
"""

from collections.abc import Callable, Mapping

from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.attempts import Ended, Ending, Unheard
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Simple, SkippedByRestore
from easytask_tui.engine.model.changes import WrittenOff
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.engine.model.waits import ForItems
from easytask_tui.engine.rules import (
    attempts,
    dropping,
    file_scans,
    items,
    repeats,
    runs,
    task_runs,
    triggers,
)

_NO_STATUS = "it was running in the backup that was restored, and its status is not here"


def write_off(board: Board, ends: Mapping[str, Ended], settle: Callable[[], None]) -> WrittenOff:
    # Nothing in other groups follows from these results, until an operator repairs one.
    board.dependents, board.needing_past = {}, {}
    board.to_pair.clear()
    skipped = {name: count for name, job in board.jobs.items() if (count := _skip_triggers(board, job))}
    for job in board.jobs.values():
        file_scans.write_off(board, job)
        repeats.note_restore(board, job)
    unfinished = [
        run for job in board.jobs.values() for run in (*job.open_runs(), *job.alone.values()) if run.is_open
    ]
    # Only its host knows what became of a command there. It stays as it was until that has answered.
    elsewhere = {
        task for key, task in board.live.items() if key not in ends and _is_a_command_on_a_host(task)
    }
    for key, task in list(board.live.items()):
        lost = Ended(key, board.now, Ending.LOST, detail=_NO_STATUS)
        attempts.apply_report(board, Unheard(key, board.now) if task in elsewhere else ends.get(key) or lost)
    going_on = {task.whole for task in elsewhere}
    fanned_out = [
        each for run in board.history for each in run.members.fanned_out.values() if each not in going_on
    ]
    for member in fanned_out:
        items.gather(board, member)
        if isinstance(member.wait, ForItems):
            task_runs.finish(board, member, State.TERMINATED, Simple.UNFINISHED_IN_BACKUP)
    for run in unfinished:
        tasks = run.tasks.values()
        if not going_on.isdisjoint(tasks):
            for task in list(run.task_runs()):
                if task.is_listed and not (task.state in FINISHED or task in going_on or task in elsewhere):
                    task_runs.finish(board, task, State.TERMINATED, Simple.UNFINISHED_IN_BACKUP)
        elif tasks and all(
            task.state in FINISHED and task.cause is not Simple.UNFINISHED_IN_BACKUP for task in tasks
        ):
            runs.close(board, run, *runs.result(run))
        else:
            dropping.drop(board, run, Simple.UNFINISHED_IN_BACKUP, State.TERMINATED)
    settle()
    return WrittenOff([run for run in unfinished if _lacks_something(run)], skipped)


def _is_a_command_on_a_host(task: TaskRun) -> bool:
    return task.attempt is not None and task.attempt.queue is not None and not task.is_sensing


def _lacks_something(run: Run) -> bool:
    causes = [run.cause, *(task.cause for task in run.task_runs() if run.is_open)]
    return Simple.UNFINISHED_IN_BACKUP in causes


def _skip_triggers(board: Board, job: JobState) -> int:
    schedule = job.definition.schedule
    last = schedule.last_until(board.now) if schedule and triggers.is_behind(board, job) else None
    if schedule is None or last is None:
        return 0
    record = runs.new_run(board, job, Origin.MISSED, *last)
    record.count = schedule.count(job.cursor, last.at)
    first = job.definition.days.local(next(triggers.firings(job, job.cursor)).at)
    job.notice, job.cursor = SkippedByRestore(first, record.count), last.at
    dropping.record(board, record, job.notice)
    triggers.arm(board, job)
    return record.count
