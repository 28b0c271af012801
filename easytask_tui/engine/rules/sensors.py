"""What a task with no command sees. A runner looks for files; tasks of other groups are seen through links."""

from dataclasses import replace
from hashlib import sha256

from easytask_tui.config.placeholders import filled_so_far, run_facts
from easytask_tui.definitions.catalogue import FileWait
from easytask_tui.definitions.dating import text_on
from easytask_tui.definitions.expression import Expression, names, show
from easytask_tui.definitions.states import FINISHED, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Undone
from easytask_tui.engine.model.conditions import GO, Condition, Verdict
from easytask_tui.engine.model.runs import Phase, Run, TaskRun
from easytask_tui.engine.model.waits import ForFile, ForTasks, Sensing
from easytask_tui.engine.rules import staleness
from easytask_tui.engine.rules.pairing import pair
from easytask_tui.schedule.days import Instant
from easytask_tui.schedule.series import DAY

_LONGEST_SHOWN = 200
WAIT = Verdict(State.ACTIVE)


def wait_of(board: Board, task: TaskRun) -> Sensing | None:
    """What it would wait for if it started now."""
    definition, run = board.job_of(task.run).definition_of(task), task.run
    if definition.wait_for is None:
        return None
    until, digest = _deadline(board, task), sha256(repr(definition.wait_for).encode()).hexdigest()[:12]
    if isinstance(definition.wait_for, FileWait):
        facts = run_facts(definition.name, definition.tid, run.run_date, run.local_time)
        pattern = text_on(definition.wait_for.pattern, run.run_date, board.job_of(run).definition, definition)
        return ForFile(until, filled_so_far(pattern, facts), digest)
    return ForTasks(until, show(definition.wait_for)[:_LONGEST_SHOWN], digest)


def _deadline(board: Board, task: TaskRun) -> Instant:
    job = board.job_of(task.run)
    if limit := job.definition_of(task).max_run_time:
        return board.now + limit
    # One that waits for its input to be done again is an operator's, which no trigger cuts short.
    makes_way = not (job.why_disabled() or staleness.sensed_inputs(task))
    firing = job.definition.schedule.next_after(board.now) if makes_way and job.definition.schedule else None
    return firing.at if firing else board.now + DAY


def expression_of(board: Board, task: TaskRun) -> Expression | None:
    wait_for = board.job_of(task.run).definition_of(task).wait_for
    return None if isinstance(wait_for, FileWait) else wait_for


def watch(board: Board, task: TaskRun) -> Condition:
    run, by_key = task.run, dict[str, list[str]]()
    for name in names(expression_of(board, task)):
        by_key[name] = [name]
        by_key.setdefault(job := name.partition("/")[0], []).append(name)
        if len(by_key[job]) == 1 and not (job in run.links and run.links[job].pinned):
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
    after = (name for name in staleness.sensed_inputs(task) if name in named)
    return Condition(expression, lambda name: look(board, task.run, name), after)


def look(board: Board, run: Run, full_name: str) -> Seen:
    job, _, member = full_name.partition("/")
    link = run.links.get(job) or pair(board, run, job)
    upstream = board.history.get(link.run_id)
    if upstream is None or upstream.is_record:
        return link.seen
    if task := upstream.tasks.get(member):
        if upstream.undone is Undone.DROPPED:
            return task.seen._replace(undone=Undone.DROPPED)
        is_kept_back = task.state is State.BLOCKED and not upstream.admitted
        return task.seen._replace(undone=task.undone or Undone.MISSED) if is_kept_back else task.seen
    # A queued backfill has yet to get its members. Any other run opened before this one was defined.
    return Seen(State.SKIPPED, undone=Undone.MISSED) if upstream.phase is Phase.CLOSED else Seen(State.IDLE)


def verdict_of(task: TaskRun, condition: Condition) -> Verdict:
    """It ends early only on what will not come by itself. After a plain failure it waits for the repair."""
    verdict = condition.verdict()
    if verdict is GO or verdict.state not in FINISHED:
        return verdict
    lacking = {name: condition.seen[name] for name in condition.lacking()}
    if verdict.state is State.SKIPPED:
        return verdict if any(seen.state is State.SKIPPED for seen in lacking.values()) else WAIT
    was_an_input = not lacking.keys().isdisjoint(task.inputs)
    return verdict if was_an_input or any(seen.undone for seen in lacking.values()) else WAIT


def take_inputs(board: Board, task: TaskRun, condition: Condition) -> None:
    """Notes the successes that a sensor has seen, as it ends."""
    run, seen = task.run, [name for name, each in condition.seen.items() if each.state is State.SUCCESS]
    task.inputs = (*(name for name in task.inputs if name in run.tasks), *seen)
    for full_name in seen:
        job, _, member = full_name.partition("/")
        link = run.links[job]
        if not link.pinned:
            board.link(run, job, replace(link, pinned=True))
        if upstream := board.history.get(link.run_id):
            task.stale = task.stale or upstream.tasks[member].stale
