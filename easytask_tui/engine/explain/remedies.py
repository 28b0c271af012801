"""The event that would fix a run or a task run."""

from datetime import date

from easytask_tui.definitions.states import BAD, FINISHED, LIVE, State
from easytask_tui.engine.explain.tracing import causes_of
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import (
    Called,
    CannotCall,
    Doubt,
    NeedsPrevious,
    NotANumber,
    NoValue,
    OfFile,
    Simple,
    Undone,
)
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.events import Remedy, Verb
from easytask_tui.engine.model.holds import host_of, target_of
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.rows import Row
from easytask_tui.engine.model.runs import HELD, Run, Stage, TaskRun, was_not_due
from easytask_tui.engine.model.steps import has_another_shape
from easytask_tui.engine.model.waits import ForApproval, ForPast, ForTasks, Queued
from easytask_tui.engine.rules import (
    before_loading,
    past,
    places,
    published,
    repeats,
    sensors,
    staleness,
    task_runs,
    triggers,
    work,
)
from easytask_tui.engine.rules.limits import holds_on
from easytask_tui.schedule.days import JUST
from easytask_tui.schedule.triggers import Firing


def remedy_for_task(board: Board, task: TaskRun) -> Remedy | None:
    # A member cannot be rerun while one of its items waits for another machine, so that comes first.
    if task.item is not None and not places.waits(task) and (for_all := remedy_for_task(board, task.whole)):
        return for_all
    name, job = task.full_name, board.job_of(task.run)
    on: dict[str, str | int | bool] = {"run_id": task.run.id}
    is_replaced = not task.run.is_alone and board.history.newest_of(task.run) is not task.run
    if ((job.removed and not job.adhoc) or is_replaced) and not task.run.is_open:
        return remedy_for_run(board, task.run)
    is_frozen = task.frozen or (task.state is State.FREEZE and task_runs.why_delayed(board, task))
    if is_frozen and task.state not in LIVE:
        whole = not job.flags_of(job.name).frozen.keys().isdisjoint((board.today(job), task.run.run_date))
        return Remedy(
            Verb.UNFREEZE_TASK,
            job.name if whole else task.whole.full_name,
            "lift the freeze",
            on if task.frozen and task.run is not job.current else {},
        )
    if isinstance(task.wait, ForApproval):
        return Remedy(Verb.APPROVE_TASK, name, "approve it", on)
    if isinstance(previous := task.cause, NeedsPrevious) and previous.run_id is None:
        at = {"run_date": f"{previous.run_date:%Y%m%d}", "at": f"{previous.at:%H:%M:%S}"}
        return Remedy(Verb.RERUN_TASK, job.name, "run the trigger that it missed", {**at})
    if task.needs_a_force and job.in_the_way(task.run) and not task.run.is_alone:
        return Remedy(Verb.RERUN_TASK, name, "run it when its turn comes", on)
    if task.needs_a_force or places.waits(task):
        return Remedy(Verb.FORCE_RUN_TASK, name, "start it now", on)
    if isinstance(task.wait, Queued) and (holds := holds_on(board, task)):
        if target := target_of(holds[0].scope):
            return Remedy(Verb.RELEASE, target, "lift the hold")
        host = host_of(holds[0].scope)
        return Remedy(Verb.RELEASE, None, "lift the hold", {"host": host} if host else {"all": True})
    is_disabled = task.run.job.kind == "group" and job.why_disabled(board.definition_of(task))
    if is_disabled and task.undone is Undone.DISABLED and not task.may_resume and task.run.needs_attention:
        return Remedy(Verb.BYPASS_TASK, name, "skip it, and let what follows go", on)
    if is_disabled and task.started_at is None and not task.bypassed:
        return Remedy(Verb.ENABLE_TASK, task.whole.full_name, "enable it")
    if (task.stale or task.counts_as in BAD) and work.later_delivery(board, task.run):
        return _for_a_replaced_file(task.run)
    if (
        isinstance(task.cause, CannotCall | Called)
        and (called := board.jobs.get(task.cause.job))
        and task.state is State.REJECTED
        and called.why_disabled()
    ):
        return Remedy(Verb.ENABLE_TASK, called.name, "enable the job that it calls")
    if isinstance(task.cause, NoValue) and published.is_of_another_job(board, task, task.cause.name):
        source = published.publisher_for(board, task, task.cause.name)
        if source and source.value_to_pass_on(task.cause.key) is None and source.state in FINISHED:
            if work.later_delivery(board, source.run):
                return _for_a_value_of_a_replaced_file(task.run, source)
            words = f"run {source.full_name} again, which is to publish that"
            return Remedy(
                Verb.RERUN_TASK, source.full_name, words, {"run_id": source.run.id, "downstream": True}
            )
        if source is None and not task.run.is_alone:
            is_as_loaded = task.run.forced and task.run.job.version == job.definition.version
            return _for_no_publisher(task.run, task.cause.name) if is_as_loaded else _as_defined_now(task.run)
    elif isinstance(task.cause, NoValue | NotANumber) and not task.run.is_alone:
        if (publisher := task.run.tasks.get(task.cause.name)) is None:  # it was defined after the run opened
            return _as_defined_now(task.run)
        if task.run.stage in (Stage.NEEDS, Stage.UNMET):
            return Remedy(Verb.FORCE_RUN_TASK, job.name, "force its whole run", {"run_id": task.run.id})
        words = f"run {publisher.name} again, which is to publish that"
        return Remedy(Verb.RERUN_TASK, publisher.full_name, words, {"run_id": publisher.run.id})
    loaded = job.definition.tasks.get(task.name)
    if task.state is State.BLOCKED and isinstance(task.wait, ForTasks) and loaded and not loaded.wait_for:
        return Remedy(Verb.RERUN_TASK, name, "run it as it is defined now, with no wait", on)
    if (task.stale or task.counts_as in BAD) and (once := _for_an_unrepeatable_step(board, task)):
        return once
    if task.cause is Simple.NEEDS_CHANGED:
        return remedy_for_run(board, task.run)
    if task.stale and task.counts_as not in BAD:
        return _for_stale(board, task)
    will_resume = task.may_resume and not (
        isinstance(task.wait, ForPast) and past.in_the_way(board, task) is None
    )
    if (task.counts_as in BAD or task.undone) and not will_resume:
        if task.run.is_alone:
            return Remedy(Verb.FORCE_RUN_TASK, name, "run it alone again", {"alone": True} | on)
        if task.run.stage in (Stage.NEEDS, Stage.UNMET) and task.counts_as in BAD:
            return Remedy(Verb.FORCE_RUN_TASK, name, "force it, as its run is still kept back", on)
        return Remedy(Verb.RERUN_TASK, name, "run it again, with all that follows it", on)
    if task.is_busy and task.state not in LIVE:
        return Remedy(Verb.FORCE_RUN_TASK, name, "start it now", on)
    return _for_a_changed_file(board, task.run)


def _for_an_unrepeatable_step(board: Board, task: TaskRun) -> Remedy | None:
    """Work that has succeeded is not offered again first, though it can be repeated."""
    if board.whole_definition_of(task).repeatable or task.may_resume or task.run.is_alone:
        return None
    if (earlier := repeats.why_not(board, task.run, task.name, task.item)) is None:
        return None
    if task.state is State.SUCCESS and staleness.first_to_go_stale(board, task)[0] is not task:
        return None
    name = task.full_name
    if task.state is State.SUCCESS or (earlier.doubt is Doubt.NONE and earlier.has_succeeded):
        words = f"count it as done, as it is not repeatable; or rerun it with --repeat {name}"
        return Remedy(Verb.MODIFY_TASK_STATUS, name, words, {"status": "SUCCESS", "run_id": task.run.id})
    words = "run it, once you know that its work was not done; if that was, mark it SUCCESS"
    return Remedy(Verb.RERUN_TASK, name, words, {"run_id": task.run.id, "repeat": name})


def _for_a_replaced_file(run: Run) -> Remedy:
    action, status = (
        ("accept it", State.SUCCESS) if run.state is State.SUCCESS else ("give it up", State.SKIPPED)
    )
    words = f"{action}, as a later file has replaced its own; or rerun it with --file PATH"
    return _mark(run, status, words)


def _for_a_value_of_a_replaced_file(run: Run, source: TaskRun) -> Remedy:
    words = (
        f"give it up, as a later file has replaced the one of {source.full_name}; "
        "or rerun that with --file PATH --downstream"
    )
    return _mark(run, State.SKIPPED, words)


def _for_no_publisher(run: Run, name: str) -> Remedy:
    words = (
        f"give it up, as {name} has no run to take the value from; or run that for this date, and force this"
    )
    return _mark(run, State.SKIPPED, words)


def _for_stale(board: Board, task: TaskRun) -> Remedy | None:
    """From the top of the chain, so that each step runs once."""
    top, source = staleness.first_to_go_stale(board, task)
    if board.job_of(top.run).removed:
        return _for_a_removed_job(top.run)
    if work.later_delivery(board, top.run):
        return _for_a_replaced_file(top.run)
    if board.job_of(top.run).why_disabled():
        return Remedy(
            Verb.ENABLE_TASK,
            top.run.job.name,
            f"enable {top.run.job.name}, which is stale and has to run first",
        )
    if once := _for_an_unrepeatable_step(board, top):
        return once
    if top.run.stage is Stage.UNMET and was_not_due(top.run):
        return Remedy(Verb.FORCE_RUN_TASK, top.full_name, "force it again", {"run_id": top.run.id})
    problem = board.problems.get(ProblemKind.STALE, top.run.job.name)
    if problem and len(problem.occurrences) > 1 and top.run.id in problem.occurrences:
        words = f"rerun the {len(problem.occurrences):,} stale runs of {problem.name}, and what followed them"
        return Remedy(Verb.RERUN_TASK, problem.name, words, {"stale": True, "downstream": True})
    run = source if source and _is_a_better_start(board, source, top.run) else top.run
    return Remedy(
        Verb.RERUN_TASK, run.job.name, "rerun all that is stale", {"run_id": run.id, "downstream": True}
    )


def _is_a_better_start(board: Board, source: Run, stale: Run) -> bool:
    """From there `downstream` reaches the other stale jobs too. But a rerun of a single task would repeat that."""
    if source.job.kind == "task" or not (source.tasks and source.is_admitted):
        return False
    if board.job_of(source).removed or work.later_delivery(board, source):
        return False
    return source is stale or (board.history.counts(stale) and stale in staleness.runs_using(board, source))


def remedy_for_run(board: Board, run: Run) -> Remedy | None:
    name = run.job.name
    on: dict[str, str | int | bool] = {"run_id": run.id}
    if board.job_of(run).removed and not run.is_open and (run.needs_attention or run.undone):
        return _for_a_removed_job(run)
    if not run.is_open and board.history.newest_of(run) is not run:
        # A second force does not fix the first, unless it names that. A rerun would wait for nothing that counts.
        was_kept_back = run.state in HELD or (run.undone and run.tasks)
        has_failed = run.state in BAD or (was_kept_back and board.problems.names_run(name, run.id))
        verb = Verb.RERUN_TASK if run.caller else Verb.FORCE_RUN_TASK  # a force would take the call back
        is_named = not run.caller or board.problems.names_run(name, run.id)
        return Remedy(verb, name, "run it again", on) if has_failed and is_named else None
    if run.cause is Simple.NEEDS_CHANGED:  # a rerun would keep what it needed
        return _as_defined_now(run)
    if run.state in BAD and run.is_admitted:
        if work.later_delivery(board, run):
            return _for_a_replaced_file(run)
        if any(task.counts_as in BAD or task.undone for task in run.tasks.values()):
            return Remedy(Verb.RERUN_TASK, name, "run what failed again", on)
        if run.job.watcher and run.file is None:
            words = "give it up, as a mark opened it for no file"
            return _mark(run, State.SKIPPED, words)
        return Remedy(Verb.FORCE_RUN_TASK, name, "run it again", on)
    if run.is_stale:
        return _for_stale(board, run.members.stale[min(run.members.stale)])
    if run.undone and run.stage is not Stage.UNMET:
        return Remedy(Verb.RERUN_TASK, name, "run it now, with its own time", on)
    if run.state is not State.SUCCESS and (run.is_record or (not run.is_admitted and run.job.dependency)):
        return Remedy(Verb.FORCE_RUN_TASK, name, "run it anyway", on)
    return _for_a_changed_file(board, run)


def _for_a_changed_file(board: Board, run: Run) -> Remedy | None:
    problem = board.problems.get(ProblemKind.FILE, run.job.name)
    named = problem.occurrences.get(run.id) if problem else None
    if named is None or not isinstance(named.cause, OfFile) or run.is_open or work.later_delivery(board, run):
        return None
    words = "run it again, on the file as it is now"
    return Remedy(Verb.FORCE_RUN_TASK, run.job.name, words, {"run_id": run.id, "file": named.cause.path})


def other_remedy_for_run(run: Run) -> Remedy | None:
    if not before_loading.is_such_a_record(run):
        return None
    words = "count every trigger from before it was loaded as done"
    return _mark(run, State.SUCCESS, words)


def remedy_for_trigger(job: JobState, firing: Firing) -> Remedy:
    on = {"run_date": f"{firing.run_date:%Y%m%d}", "at": f"{job.definition.days.local(firing.at):%H:%M:%S}"}
    return Remedy(Verb.RERUN_TASK, job.name, "run it now, with its own time", {**on})


def remedy_for_link(board: Board, name: str, link: Link, needed_on: date) -> Remedy:
    """For a job that was due, and has no run."""
    job, day = board.jobs[name], link.run_date or needed_on
    on: dict[str, str | int | bool] = {"run_date": f"{day:%Y%m%d}"}
    if link.due_at is None or not any(triggers.between(board, job, link.due_at, link.due_at)):
        return Remedy(Verb.FORCE_RUN_TASK, name, "run it", on)
    later = triggers.between(board, job, link.due_at + JUST, job.definition.days.end_of(day) - JUST)
    if job.working or any(later):  # a date alone means its last trigger
        on["at"] = f"{job.definition.days.local(link.due_at):%H:%M:%S}"
    return Remedy(Verb.RERUN_TASK if job.working else Verb.FORCE_RUN_TASK, name, "run it", on)


def for_a_changed_definition(board: Board, run: Run, condition: Condition | None) -> Remedy | None:
    """Nothing has failed, but it or its upstream keeps members or dependencies that have since changed."""
    if condition is None:
        return None
    lacking = (name for name in condition.lacking() if condition.seen[name].undone)
    links = list(filter(None, (run.links.get(name.partition("/")[0]) for name in lacking)))
    if not links:
        return None
    upstreams = [each for link in links if (each := board.history.get(link.upstream_run_id))]
    for each in (*upstreams, run):
        job = board.job_of(each)
        can_be_forced = not (each.is_open or job.removed or work.later_delivery(board, each))
        if can_be_forced and has_another_shape(each.job, job.definition):
            return _as_defined_now(each)
    return None


def for_a_blocked_sensor(board: Board, task: TaskRun) -> Remedy | None:
    """If nothing that it waits for needs a repair, then a refresh has changed what that is."""
    if task.state is State.BLOCKED and isinstance(task.wait, ForTasks) and not causes_of(board, task):
        on: dict[str, str | int | bool] = {"run_id": task.run.id}
        if any(
            _is_not_in_its_run(board, task.run, name) for name in sensors.condition_of(board, task).lacking()
        ):
            return Remedy(Verb.BYPASS_TASK, task.full_name, "go on without what it waits for", on)
        return Remedy(Verb.RERUN_TASK, task.full_name, "let it wait again", on)
    return None


def _is_not_in_its_run(board: Board, user: Run, full_name: str) -> bool:
    job, _, member = full_name.partition("/")
    upstream = board.history.get(user.links[job].run_id) if member and job in user.links else None
    return upstream is not None and member not in upstream.job.tasks


def _as_defined_now(run: Run) -> Remedy:
    return Remedy(
        Verb.FORCE_RUN_TASK, run.job.name, f"run {run.job.name} as it is defined now", {"run_id": run.id}
    )


def _for_a_removed_job(run: Run) -> Remedy:
    words = "count it as done, as it is no longer defined"
    return _mark(run, State.SUCCESS, words)


def remedy_without_a_run(job: JobState, row: Row, today: date) -> Remedy | None:
    if row.disabled:
        return Remedy(Verb.ENABLE_TASK, job.name if job.why_disabled() else row.name, "enable it")
    if row.frozen:
        whole = today in job.flags_of(job.name).frozen
        return Remedy(Verb.UNFREEZE_TASK, job.name if whole else row.name, "lift the freeze")
    return None if job.definition.watcher else Remedy(Verb.FORCE_RUN_TASK, job.name, "start it now")


def _mark(run: Run, status: State, words: str) -> Remedy:
    return Remedy(Verb.MODIFY_TASK_STATUS, run.job.name, words, {"status": status.name, "run_id": run.id})
