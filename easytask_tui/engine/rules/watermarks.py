"""`${V:task.key previous}`: what the latest earlier run with the same parameters and item has published."""

from easytask_tui.config.placeholders import previous_values_named
from easytask_tui.definitions.names import name_of_item
from easytask_tui.definitions.states import FINISHED
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.history import Publishing, RunSearch, of_work
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.schedule.days import Instant


def for_env(board: Board, task: TaskRun) -> dict[str, str]:
    """By placeholder."""
    return {f"V:{name}.{key} previous": _value(board, task, name, key) for name, key in _wanted(board, task)}


def _wanted(board: Board, task: TaskRun) -> list[tuple[str, str]]:
    return [
        each for text in board.whole_definition_of(task).env.values() for each in previous_values_named(text)
    ]


def _value(board: Board, task: TaskRun, name: str, key: str) -> str:
    run = task.run
    member = board.job_of(run).definition.tasks.get(name) or run.job.tasks[name]
    has_own_item = task.item is not None and member.for_each is not None
    wanted = _publishing(
        board, run, name_of_item(member.full_name, task.item or "") if has_own_item else member.full_name, key
    )
    # A force takes the place of the last trigger's run, and yet comes after it.
    same_work = board.history.find(of_work(run)._replace(publishing=wanted), newest_first=True)
    earlier = next((each for each in same_work if each.time.scheduled_at < run.time.scheduled_at), None)
    earlier = earlier or board.history.last(RunSearch(run.job.name, before=run, publishing=wanted))
    publisher = earlier and wanted.publisher_in(earlier)
    return (publisher and publisher.value_to_pass_on(key)) or ""


def _publishing(board: Board, run: Run, full_name: str, key: str) -> Publishing:
    job = board.job_of(run).definition
    defaults, params = job.default_params, job.params_of(run.params)
    return Publishing(
        full_name, key, tuple((name, value, defaults.get(name)) for name, value in params.items())
    )


def still_to_publish(board: Board, task: TaskRun) -> TaskRun | None:
    """In an earlier run that is running. One that has no turn yet keeps this whole run from getting one."""
    run, job = task.run, board.job_of(task.run)
    if len(job.working) < 2 or task.forced or task.whole.forced:
        return None
    earlier = (each for each in job.working if job.comes_before(each, run))
    publishers = (each.tasks.get(name) for each in earlier for name, _ in _wanted(board, task))
    return next((each for each in publishers if each and each.state not in FINISHED), None)


def is_needed(board: Board, job: str, run_id: int, horizon: Instant) -> bool:
    """Whether a run that is past `keep` has a value that the next run, or a rerun of a kept one, would be given."""
    wanted = board.jobs[job].definition.watermarks
    if (run := board.history.get(run_id) if wanted else None) is None or run.is_alone:
        return False
    published = ((each, key) for each in run.task_runs() for key in each.values if (each.name, key) in wanted)
    for task, key in published:
        publishing = _publishing(board, run, task.full_name, key)
        if publishing.matches(run):
            later = board.history.first(RunSearch(job, after=run, publishing=publishing))
            if later is None or (later.finished_at or horizon) >= horizon:
                return True
    return False
