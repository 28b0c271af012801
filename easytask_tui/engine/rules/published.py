"""The values that a task run takes from earlier members of its run, and from jobs further up."""

import json

from easytask_tui.config.placeholders import values_named
from easytask_tui.config.validation.problems import BadValue
from easytask_tui.definitions.catalogue import Job
from easytask_tui.definitions.fields.items import items_in
from easytask_tui.definitions.names import bare
from easytask_tui.engine.model.attempts import UpstreamValues
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import BadList, Cause, NoValue, Simple
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.runs import ItemList, Run, TaskRun
from easytask_tui.engine.rules.work import run_on


def publisher_for(board: Board, task: TaskRun, name: str) -> TaskRun | None:
    if (run := _run_with_the_values(board, task)) is None:
        return None
    if not is_of_another_job(board, task, name):
        return run.tasks.get(name)
    upstream = _further_up(board, run, name.partition("/")[0])
    return upstream.tasks.get(bare(name)) if upstream else None


def is_of_another_job(board: Board, task: TaskRun, name: str) -> bool:
    return name not in task.run.job.tasks and name not in board.job_of(task.run).definition.tasks


def _further_up(board: Board, run: Run, job: str) -> Run | None:
    """The run of that job that this one stands on, by the shortest way."""
    queue, reached = [run], {run}
    for each in queue:
        linked = (board.history.get(link.run_id) for link in each.links.values())
        fresh = [board.history.with_result(it) for it in linked if it and it not in reached]
        if found := next((it for it in fresh if it.job.name == job), None):
            return found
        queue += (it for it in fresh if it not in reached)
        reached.update(fresh)
    return None


def list_for(board: Board, member: TaskRun, source: tuple[str, ...] | str) -> ItemList | Cause:
    """What a `for_each` stands for now, or why it cannot be read."""
    if not isinstance(source, str):
        return source
    ((name, key),) = values_named(source)
    publisher = publisher_for(board, member, name)
    if publisher is None or (text := publisher.value_to_pass_on(key)) is None:
        return NoValue(name, key)
    if key in (publisher.unmasked or ()):
        return Simple.SECRET_IN_LIST
    if publisher.has_collected and text.startswith("["):  # so not the `file` that it waited for
        return tuple(json.loads(text))
    try:
        return items_in(text, is_lines=key in publisher.line_keys)
    except BadValue as bad:
        return BadList(bad.fault)


def for_env(board: Board, task: TaskRun) -> dict[tuple[str, str], str | None]:
    """What its `env` asks for, by member and key."""
    if not (env := board.whole_definition_of(task).env):
        return {}
    wanted = [each for text in env.values() for each in values_named(text)]
    sources = {(name, key): publisher_for(board, task, name) for name, key in wanted}
    return {
        (name, key): source.value_to_pass_on(key) if source else None
        for (name, key), source in sources.items()
    }


def of_all_upstream(board: Board, task: TaskRun) -> tuple[UpstreamValues, ...]:
    """For `$EASYTASK_VALUES`. A member with `for_each` is there even if its list was empty."""
    run = _run_with_the_values(board, task)
    if run is None or not run.members.have_values:
        return ()
    members = (run.tasks[name] for name in _upstream_of(task.name, run.job) if name in run.tasks)
    return tuple(
        UpstreamValues(each.name, each.values, is_collected=each.has_collected)
        for each in members
        if each.values or each.has_collected
    )


def _run_with_the_values(board: Board, task: TaskRun) -> Run | None:
    return run_on(board, board.job_of(task.run), task.run.run_date) if task.run.is_alone else task.run


def _upstream_of(member: str, job: Job) -> list[str]:
    """However indirectly, the nearest first."""
    return reachable([member], lambda name: job.needs.get(name, ()))[1:]
