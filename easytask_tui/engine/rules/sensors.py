"""What `wait_for` sees. A runner looks for files and tries commands; other jobs are seen through links."""

from easytask_tui.definitions.catalogue import CommandWait, FileWait, Task, by_job, expression_in
from easytask_tui.definitions.expression import Expression, names, show
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.conditions import GO, Condition, Verdict
from easytask_tui.engine.model.inputs import Need
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.model.steps import wait_digest
from easytask_tui.engine.model.waits import ForCommand, ForFile, ForTasks, Sensing
from easytask_tui.engine.rules import staleness, windows
from easytask_tui.engine.rules.link_views import seen_through
from easytask_tui.engine.rules.pairing import pair
from easytask_tui.engine.rules.work import shown_text
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY

_LONGEST_SHOWN = 200
WAIT = Verdict(State.ACTIVE)


def wait_of(board: Board, task: TaskRun) -> Sensing | None:
    """What it would wait for if it started now."""
    definition = board.definition_of(task)
    if definition.wait_for is None:
        return None
    until, digest = _deadline(board, task), wait_digest(definition)
    if not isinstance(definition.wait_for, FileWait | CommandWait):
        return ForTasks(until, show(definition.wait_for)[:_LONGEST_SHOWN], digest)
    if isinstance(definition.wait_for, FileWait):
        return ForFile(until, shown_text(board, task, definition.wait_for.pattern), digest)
    return ForCommand(until, shown_text(board, task, definition.wait_for.cmd)[:_LONGEST_SHOWN], digest)


def is_redefined(board: Board, task: TaskRun) -> bool:
    assert isinstance(task.wait, Sensing)
    now = wait_of(board, task)
    return now is None or now.digest != task.wait.digest


def has_found_a_file(board: Board, task: TaskRun) -> bool:
    return (
        task.has_waited
        and "file" in task.values
        and isinstance(board.whole_definition_of(task).wait_for, FileWait)
    )


def for_a_runner(definition: Task, limit: float) -> Task:
    """A command is tried in one shell loop, so that all its tries are one attempt with one log."""
    if not isinstance(wait := definition.wait_for, CommandWait):
        return definition._replace(max_run_time=limit)
    # The tries stand outside any `until` or `if`, where bash would ignore their `set -e`.
    loop = f"set +e; while :; do ( :\n{wait.cmd}\n\n); [ $? = 0 ] && exit 0; sleep {wait.every:f}; done"
    return definition._replace(max_run_time=limit, cmd=loop, wait_for=None)


def _deadline(board: Board, task: TaskRun) -> Instant:
    job = board.job_of(task.run)
    if limit := board.definition_of(task).max_run_time:
        return board.now + limit
    # A sensor that waits for a rerun of its input was started by an operator, so no trigger ends it.
    ends_at_next_trigger = not (job.why_disabled() or _sensed_before(task))
    schedule = job.definition.schedule
    if ends_at_next_trigger and schedule and (firing := schedule.next_after(board.now)):
        return firing.at
    return board.now + DAY


def expression_of(board: Board, task: TaskRun) -> Expression | None:
    return expression_in(board.whole_definition_of(task).wait_for)


def watch(board: Board, task: TaskRun) -> Condition:
    run, by_key = task.run, dict[str, list[str]]()
    for job, named in by_job(expression_of(board, task)).items():
        by_key |= {name: [name] for name in named} | {job: named}
        board.link(run, job, pair(board, run, job))
    for key, concerned in by_key.items():
        board.sensors.setdefault(key, {})[task] = concerned
    condition = run.progress.sensed[task.name] = condition_of(board, task)
    return condition


def unwatch(board: Board, task: TaskRun) -> None:
    if condition := task.run.progress.sensed.pop(task.name, None):
        for key in {key for name in condition.seen for key in (name, name.partition("/")[0])}:
            del board.sensors[key][task]
            if not board.sensors[key]:
                del board.sensors[key]


def condition_of(board: Board, task: TaskRun) -> Condition:
    expression = expression_of(board, task)
    named = set(names(expression))
    after = (name for name in _sensed_before(task) if name in named)
    return Condition(expression, lambda name: look(board, task.run, name), after)


def _sensed_before(task: TaskRun) -> list[str]:
    return [each.name for each in task.inputs_for(Need.SENSOR) if not each.was_missing]


def look(board: Board, run: Run, full_name: str) -> Seen:
    return seen_through(board, link_for(board, run, full_name), full_name)


def link_for(board: Board, run: Run, full_name: str) -> Link:
    if run.job.window:  # a member may be worst in another run than its job is
        return windows.deciding(board, run, full_name)
    job = full_name.partition("/")[0]
    return run.links.get(job) or pair(board, run, job)


def verdict_of(task: TaskRun, condition: Condition) -> Verdict:
    """A sensor ends early only if what it waits for was skipped or not done. After a failure it waits for a repair."""
    verdict = condition.verdict()
    if verdict is GO or verdict.state not in FINISHED:
        return verdict
    lacking = {name: condition.seen[name] for name in condition.lacking()}
    if verdict.state is State.SKIPPED:
        return verdict if any(seen.state is State.SKIPPED for seen in lacking.values()) else WAIT
    was_an_input = not lacking.keys().isdisjoint(_sensed_before(task))
    return verdict if was_an_input or any(seen.undone for seen in lacking.values()) else WAIT


def check_before_the_command(board: Board, task: TaskRun) -> None:
    """What it waited for may have been rerun while its command was queued. Then it waits again."""
    if not task.has_waited or task.started_at is not None or task.forced or task.run.ignores_upstream:
        return
    if staleness.are_outdated(board, task, task.inputs_for(Need.SENSOR)):
        task.has_waited = not expression_of(board, task)
