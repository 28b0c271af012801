"""Starting a step that has `call`. It goes on with the run that it called last, unless that was for other input."""

from hashlib import sha256

from easytask_tui.config.placeholders import Variable, fill, name_facts
from easytask_tui.definitions.dating import text_on
from easytask_tui.definitions.states import BAD, State
from easytask_tui.engine.model.attempts import ITEM
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.calls import Call, Caller
from easytask_tui.engine.model.causes import CalledBy, CannotCall
from easytask_tui.engine.model.events import Refused
from easytask_tui.engine.model.history import of_work
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.parameters import checked
from easytask_tui.engine.model.runs import Origin, Run, TaskRun
from easytask_tui.engine.model.waits import ForCall
from easytask_tui.engine.rules import (
    call_lookup,
    incidents,
    new_attempts,
    parameters,
    published,
    reruns,
    runs,
    task_runs,
    turns,
    watermarks,
    work,
)


def start(board: Board, step: TaskRun, name: str) -> None:
    try:
        job = _job_to_call(board, name)
        params = _params_for(board, step, job)
    except Refused as refusal:
        task_runs.finish(board, step, State.REJECTED, CannotCall(name, str(refusal)))
        return incidents.of_task(board, step)
    asked = _digest(step, params)
    last = call_lookup.called_by(board, step)
    asks_the_same = step.call and last and (last.job.name, step.call.asked) == (name, asked)
    called = last if asks_the_same else None
    if called is None or not _goes_on(board, step, called):
        called = _open(board, step, job, params)
    step.call = Call(called.id, asked)
    board.calls_to_follow[called] = None
    return new_attempts.start_attempt(board, step, ForCall(name, called.id))


def _digest(step: TaskRun, params: dict[str, str]) -> str:
    """Without names, so that a rename changes nothing."""
    inputs = {(each.run_id or 0, each.version, each.state.name, each.need.name) for each in step.whole.inputs}
    return sha256(repr((sorted(params.items()), sorted(inputs))).encode()).hexdigest()[:12]


def _job_to_call(board: Board, name: str) -> JobState:
    job = board.jobs.get(name)
    if job is None or job.removed or job.definition.watcher:
        raise Refused("it is no longer defined as a job to call")
    if job.why_disabled():
        raise Refused("it is disabled")
    return job


def _params_for(board: Board, step: TaskRun, job: JobState) -> dict[str, str]:
    """What `with` gives, else what the calling run has under that name, else the default."""
    run, definition = step.run, board.definition_of(step)
    own, values = parameters.in_force(board, run), published.for_env(board, step)
    variables = (
        own | work.variables_of_its_file(board, run) | ({} if step.item is None else {ITEM: step.item})
    )
    facts = name_facts(definition.name, definition.tid) | {
        f"E:{name}": text for name, text in variables.items()
    }
    facts |= {"E:EASYTASK_RUN_DATE": f"{run.run_date:%Y%m%d}"} | watermarks.for_env(board, step)
    facts |= {f"V:{name}.{key}": text or "" for (name, key), text in values.items()}
    given = {}
    for name, text in definition.env.items():
        pieces = fill(
            text_on(text, work.time_of(board, run), board.job_of(run).definition, definition), facts
        )
        if missing := next((each for each in pieces if isinstance(each, Variable)), None):
            raise Refused(f"this run has no {missing.name} to give as {name}")
        given[name] = "".join(map(str, pieces))
        if "\0" in given[name]:  # which stands in a published value where it held a secret
            raise Refused(f"the value for {name} holds a secret, and parameters are stored and shown")
    return checked(
        job.definition, given, {name: own[name] for name in job.definition.params.keys() & own.keys()}
    )


def _goes_on(board: Board, step: TaskRun, called: Run) -> bool:
    """Whether the step can go on with its last called run. If that went wrong, this starts its repair.

    A good result will do only if it is new: the run has been rerun since the step took its last.
    """
    assert step.call
    if called.is_open:
        return not called.terminated
    if not (called.state in BAD or called.undone or called.is_stale):
        return step.call.ended_as != called.outcome
    chosen = [task.name for task in called.tasks.values() if reruns.needs_a_rerun(board, task)]
    if not chosen or called.members.busy or not called.is_admitted:
        return False
    turns.join(board, called, None)
    reruns.run_again(board, called, chosen, step.repaired or CalledBy(step.full_name, step.id))
    return True


def _open(board: Board, step: TaskRun, job: JobState, params: dict[str, str]) -> Run:
    caller = step.run
    run = runs.new_run(board, job, Origin.CALLED, caller.scheduled_at, caller.run_date, caller.due_at)
    if (earlier := _for_the_same_work(board, step)) and earlier.job.name == job.name:
        run.work = earlier.work
    run.caller, run.params = Caller(caller.id, step.id), params
    run.has_custom_params = run.outranks_triggers = True  # it does no trigger's work
    run.delivery_id = caller.id if caller.file else caller.delivery_id
    runs.open_run(board, run, CalledBy(step.full_name, step.id), with_members=False)
    return run


def _for_the_same_work(board: Board, step: TaskRun) -> Run | None:
    """What this step and item last called, in this run or in one whose place that has taken."""
    run = step.run
    if not board.history.counts(run):  # the work has passed to a later run's step
        return None
    earlier = board.history.find(of_work(run), newest_first=True) if run.work != run.id else []
    for member in filter(None, (each.tasks.get(step.name) for each in (run, *earlier))):
        same = member if step.item is None else member.items and member.items.by_text.get(step.item)
        if same and (called := call_lookup.called_by(board, same)):
            return called
    return None
