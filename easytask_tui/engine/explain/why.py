"""Why a row is in its state: from its expression, through what that names, to the root cause."""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import islice

from easytask_tui.definitions.names import item_meant, split_item
from easytask_tui.definitions.states import BAD, LIVE, State
from easytask_tui.engine.explain import files
from easytask_tui.engine.explain.expressions import Part, parts_of
from easytask_tui.engine.explain.job_rows import shown_run
from easytask_tui.engine.explain.phrases import clock, file_name, some, when
from easytask_tui.engine.explain.remedies import (
    for_a_blocked_sensor,
    for_a_changed_definition,
    other_remedy_for_run,
    remedy_for_link,
    remedy_for_run,
    remedy_for_task,
    remedy_for_trigger,
    remedy_without_a_run,
)
from easytask_tui.engine.explain.tracing import Node, behind, causes_of, rank_as_cause, task_run_if_single
from easytask_tui.engine.explain.wording import assignments, describe, reason_of
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import EarlierRun, Exited, SkipExit
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.events import Remedy
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import Link
from easytask_tui.engine.model.runs import Run, Stage, TaskRun
from easytask_tui.engine.model.waits import ForApproval, ForSlot, Resource, wakes_at
from easytask_tui.engine.rules import call_lookup, sensors, task_runs, upstreams, windows, work
from easytask_tui.engine.rules.by_time import AtTime, SoFar
from easytask_tui.engine.rules.limits import limits_on
from easytask_tui.engine.rules.link_views import seen_among
from easytask_tui.engine.rules.pairing import choose
from easytask_tui.engine.rules.problem_fixes import OF_TRIGGERS
from easytask_tui.engine.rules.triggers import excluded, firings
from easytask_tui.schedule.days import JUST, Instant
from easytask_tui.schedule.triggers import Firing

_STEPS_AT_EACH_END = 4
_OTHER_CAUSES_SHOWN = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    name: str
    state: State
    reason: str
    run_date: date | None = None
    run_id: int | None = None
    group_run_id: int | None = None  # for a member, of the run that it is in
    scheduled_at: Instant | None = None
    stale: bool = False
    bypassed: bool = False  # as a whole, so that it ran nothing
    facts: list[str] = field(default_factory=list)  # the trigger, slot or upstream run that it waits for
    expression: list[Part] = field(default_factory=list)
    attempt_key: str | None = None
    exit_code: int | None = None
    reason_has_exit_code: bool = False
    remedy: Remedy | None = None
    other_remedy: Remedy | None = None
    is_earlier: bool = False  # it is no cause of the step before, but an earlier run of the same job


@dataclass(frozen=True, slots=True)
class Why:
    steps: list[Step]  # from what was asked about to its root cause
    left_out: int = 0  # from the middle of a long chain
    other_causes: list[Step] = field(default_factory=list)

    @property
    def root(self) -> Step:
        return self.steps[-1]


def explain_with_earlier(board: Board, name: str, run: Run | None) -> Why:
    """If all is well with the run, it goes on to the oldest problem: of the job, or of that run's work."""
    own = explain(board, name, run)
    first = own.steps[0]
    is_well = first.state in (State.IDLE, State.SUCCESS, State.SKIPPED) and not first.stale
    is_tolerated = run is not None and run.state is State.SUCCESS and not run.is_stale
    if not is_tolerated and (not is_well or any(step.state in BAD for step in own.steps)):
        return own
    further = next(_earlier_problems(board, name, run), None)
    if further is None or (first.run_id and further.steps[0].run_id == first.run_id):
        return own
    earlier, *rest = further.steps
    steps = [replace(first, remedy=None, other_remedy=None), replace(earlier, is_earlier=True), *rest]
    return Why(steps, further.left_out, further.other_causes)


def _earlier_problems(board: Board, name: str, of: Run | None) -> Iterator[Why]:
    job = board.jobs[name.partition("/")[0]]
    for each in sorted(board.problems.occurrences_of(job.name), key=lambda each: each.due_at):
        run = board.history.get(each.run_id or None)
        if run is None or run.job.name != job.name or (of and of.work != run.work):
            continue
        if board.history.counts(run):
            if of is None:
                yield from _if_not_well(board, name, run)
        elif isinstance(each.cause, OF_TRIGGERS):  # the last of those that were missed has been run
            firing = Firing(each.due_at, job.definition.days.date_of(each.due_at))
            firing = (run.job.schedule and run.job.schedule.last_until(each.due_at)) or firing
            made_up = work.run_for_trigger(board, job.name, each.due_at)
            yield explain(board, name, made_up) if made_up else explain_trigger(board, name, firing)
    # What another job's problem blocks has none of its own.
    if of is None and isinstance(job.notice, EarlierRun) and (run := board.history.get(job.notice.run_id)):
        yield from _if_not_well(board, name, run)


def _if_not_well(board: Board, name: str, run: Run) -> Iterator[Why]:
    member = name.partition("/")[2]
    node = run.tasks.get(member) if member else task_run_if_single(run)
    if node and (rank_as_cause(node) == 0 or (node.stale if isinstance(node, TaskRun) else node.is_stale)):
        yield _trace(board, node)


def explain(board: Board, name: str, run: Run | None) -> Why:
    """With no run, that of its row."""
    defined_as, item = split_item(name)
    job_name, _, member = defined_as.partition("/")
    job = board.jobs[job_name]
    run = run or job.alone.get(member or job_name) or shown_run(board, job)
    if run is None:
        return _without_a_run(board, job, defined_as)
    if item is not None:
        items = {task.item: task for task in run.task_runs() if task.name == member and task.item is not None}
        found = items.get(item_meant(item, items))
        reason = f"it is not an item of the run of {run.run_date}"
        return _trace(board, found) if found else Why([Step(name=name, state=State.IDLE, reason=reason)])
    if member and run.tasks and member not in run.tasks:
        reason = f"it is not in the run of {run.run_date}, which opened before it was defined"
        return Why([Step(name=name, state=State.IDLE, reason=reason)])
    return _trace(board, run.tasks.get(member) or task_run_if_single(run))


def _trace(board: Board, start: Node) -> Why:
    """Breadth first, so that the chain shown is the shortest one to the most serious cause."""
    came_from: dict[Node, Node | None] = {start: None}
    roots, queue = [], deque([start])
    while queue:
        node = queue.popleft()
        causes = causes_of(board, node)
        if not causes:
            roots.append(node)
        for cause in causes:
            if cause not in came_from:
                came_from[cause] = node
                queue.append(cause)
    root, *others = sorted(roots or [start], key=rank_as_cause)
    chain = [root]
    while (previous := came_from[chain[-1]]) is not None:
        chain.append(previous)
    chain.reverse()
    left_out = max(0, len(chain) - 2 * _STEPS_AT_EACH_END)
    del chain[_STEPS_AT_EACH_END : _STEPS_AT_EACH_END + left_out]
    serious = (each for each in others if rank_as_cause(each) <= max(rank_as_cause(root), 1))
    steps = [_step(board, node) for node in chain]
    first_of_each_run = {
        node.run if isinstance(node, TaskRun) else node: step
        for node, step in reversed([*zip(chain, steps, strict=True)])
    }
    for run, step in first_of_each_run.items():
        step.facts.extend(filter(None, [_caller_of(board, run), _params_of(board, run)]))
    return Why(
        steps,
        left_out,
        [_step(board, node) for node in islice(serious, _OTHER_CAUSES_SHOWN)],
    )


def _step(board: Board, node: Node) -> Step:
    if isinstance(node, TaskRun):
        return _task_step(board, node)
    gate, stale = upstreams.gate_of(board, node), node.first_stale
    lacking = _links_lacking(node, gate)
    remedy = None
    if node.stage is Stage.UNMET:
        remedy = _remedy_upstream(board, node, lacking) or for_a_changed_definition(board, node, gate)
    return Step(
        name=node.job.name,
        state=node.state,
        reason="; ".join(filter(None, [reason_of(node), describe(stale)])),
        run_date=node.run_date,
        run_id=node.id,
        scheduled_at=node.scheduled_at,
        stale=bool(stale),
        bypassed=bool(node.members.bypassed) and node.state is State.SUCCESS and node.started_at is None,
        facts=[*filter(None, [node.note]), *map(describe, node.warnings), *_link_facts(board, node, lacking)],
        expression=parts_of(gate),
        remedy=remedy or remedy_for_run(board, node),
        other_remedy=other_remedy_for_run(node),
    )


def _task_step(board: Board, task: TaskRun) -> Step:
    run, attempt = task.run, task.attempt if task.started_at is not None else None
    condition: Condition | None = task_runs.condition_of(task)
    lacking: dict[str, Link] = {}
    reason = reason_of(task)
    if sensors.expression_of(board, task) and task.started_at is not None and not task.has_waited:
        condition = sensors.condition_of(board, task)
        lacking = _links_lacking(run, condition)
    elif run.job.kind == "task" and not run.is_admitted:
        condition = upstreams.gate_of(board, run)
        reason = reason_of(run) if task.state is State.ACTIVE else reason
        lacking = _links_lacking(run, condition)
    return Step(
        name=task.full_name,
        state=task.state,
        reason="; ".join(filter(None, [reason, describe(task.stale)])),
        run_date=run.run_date,
        run_id=task.id,
        group_run_id=None if run.is_of_one_task else run.id,
        scheduled_at=run.scheduled_at,
        stale=bool(task.stale),
        bypassed=bool(task.bypassed) and task.state is State.SUCCESS,
        facts=[
            *filter(None, [task.note, describe(task.approved.by if task.approved else None)]),
            *map(describe, task.warnings + (run.warnings if run.is_of_one_task else ())),
            *_task_facts(board, task),
            *_link_facts(board, run, lacking),
        ],
        expression=parts_of(condition),
        attempt_key=attempt.key if attempt else None,
        exit_code=attempt.exit_code if attempt else None,
        reason_has_exit_code=isinstance(task.cause, Exited | SkipExit),
        remedy=remedy_for_task(board, task)
        or _remedy_upstream(board, run, lacking)
        or for_a_changed_definition(board, run, condition)
        or for_a_blocked_sensor(board, task),
    )


def _caller_of(board: Board, run: Run) -> str:
    step = call_lookup.step_of(board, run)
    return f"its run was called by {step.full_name} (run {step.id})" if step else ""


def _params_of(board: Board, run: Run) -> str:
    extra = "; it takes no trigger's place" if run.has_custom_params and run.job.opens_by_itself else ""
    params = assignments(run.params, board.policy.not_secret)
    has = [f"the {run.file.noun} {file_name(run.file.path)}" if run.file else "", params]
    return f"its run has {' and '.join(filter(None, has))}{extra}" if any(has) else ""


def _links_lacking(run: Run, condition: Condition | None) -> dict[str, Link]:
    lacking = islice(condition.lacking() if condition else (), _OTHER_CAUSES_SHOWN)
    jobs = (name.partition("/")[0] for name in lacking)
    return {job: run.links[job] for job in jobs if job in run.links}


def _remedy_upstream(board: Board, run: Run, links: dict[str, Link]) -> Remedy | None:
    """Where the cause is a trigger with no run, there is no further step to carry the remedy."""
    without_a_run = (
        (name, link) for name, link in links.items() if link.undone and not (link.run_id or link.via_run_id)
    )
    for name, link in without_a_run:
        job = board.jobs[link.via or name]
        if run.job.window and link.due_at is not None and link.run_date:  # one of many of its date
            return remedy_for_trigger(job, Firing(link.due_at, link.run_date))
        return remedy_for_link(board, job.name, link, run.run_date)
    return None


def _link_facts(board: Board, run: Run, links: dict[str, Link]) -> list[str]:
    facts = []
    for name, link in links.items():
        job, upstream = board.jobs.get(link.via or name), behind(board, link)
        if run.job.window:
            facts.append(_about_its_window(board, run, name))
            if link.is_not_due:
                continue
        if link.via:
            facts.append(
                f"{name} has no run: it is {'blocked by' if link.undone else 'waiting for'} {link.via}"
            )
        if upstream:
            facts.append(f"it uses the run of {upstream.job.name} of {when(upstream.local_time)}")
        elif job is None or link.run_id or link.via_run_id:
            continue
        elif link.is_to_come:
            facts.append(f"{job.name} has not run yet: {_what_starts(job)[0]}")
        elif disabled := job.why_disabled():
            facts.append(f"{job.name} is {describe(disabled)}")
        elif link.undone and link.due_at is not None:
            facts.append(f"{job.name} was due at {clock(link.due_at, run.job.days.zone)}, and did not run")
        elif link.due_at is None and job.definition.schedule:
            facts.append(
                f"{name} had no run in that day; `day_starts` or `lookback` would pair an earlier one"
            )
        else:
            facts.append(f"{name} was not due on {link.run_date or run.run_date}")
    return facts


def _about_its_window(board: Board, run: Run, name: str) -> str:
    start, end = (when(run.job.days.local(run.due_at - back)) for back in (run.job.window or 0, 0))
    states = Counter(
        "not done" if part.undone else "still to come" if part.is_to_come else part.state.name
        for part in windows.parts(board, run, name)
        if not part.is_not_due
    )
    found = ", ".join(f"{count:,} {state}" for state, count in states.items()) or "none was due"
    return f"it needs every run of {name} after {start} and up to {end}: {found}"


def _task_facts(board: Board, task: TaskRun) -> list[str]:
    zone, attempt = task.run.job.days.zone, task.attempt
    over_ssh = attempt and board.policy.uses_ssh(attempt.queue)
    if attempt and task in board.unreachable:
        who = f"its host, {attempt.queue}" if over_ssh else f"its worker on {attempt.queue}, {attempt.worker}"
        return [
            f"{who}, is silent; the command may still be running",
            "its result will arrive when it is back, and it is not started again meanwhile",
            "to settle it sooner, find out on that host what became of it, and mark its status",
        ]
    if attempt and attempt.queue and task.state is State.TRIGGER:
        expiry = attempt.decided_at + board.definition_of(task).task_accept_expiry_time
        return [
            f"`easytask agents test {attempt.queue}` says what is wrong with that host"
            if over_ssh
            else f"it needs `easytask worker --queues {attempt.queue}` running on that host",
            f"it is REJECTED unless {'the host' if over_ssh else 'one'} accepts it by {clock(expiry, zone)}",
        ]
    if task.is_busy and (moment := wakes_at(task.wait)) is not None:
        return [f"it {'gives up' if task.state in LIVE else 'may start'} at {clock(moment, zone)}"]
    if isinstance(task.wait, ForApproval):
        return [f"it has waited since {clock(task.wait.since, zone)}; a rejection makes it TERMINATED"]
    if isinstance(task.wait, ForSlot) and task.wait.resource:
        key = task.wait.resource, task.wait.name
        holders = [each.full_name for each in board.live.values() if board.slots.is_using(each, key)]
        working = (
            run for job in board.jobs.values() if task.wait.name in job.definition.pool for run in job.working
        )
        holders += [run.job.name for run in working if run.holds_pool and task.wait.resource is Resource.POOL]
        queued = board.slots.ahead_of(task) if task.wait.resource is Resource.POOL else ()
        ahead = [each.full_name for each in queued if any(its.key == key for its in limits_on(board, each))]
        return [f"{words} {some(who)}" for words, who in (("taken by", holders), ("behind", ahead)) if who]
    if task.bypassed and task.state is not State.SUCCESS:
        return [f"it will run nothing: {describe(task.bypassed)}"]
    return ["it counts as a success, under `ignore_failure`"] if task.ignored else []


def _without_a_run(board: Board, job: JobState, name: str) -> Why:
    row, today = board.rows[job.name][name], board.today(job)
    facts = [*row.marks, *_what_starts(job)]
    if job.is_follower and not job.definition.runs_on(today):
        facts.append(f"{today} is not one of its days")
    member = job.definition.tasks.get(name.partition("/")[2])
    if member and (days := member.run_days.describe()):
        facts.append(f"it is due only {days}")
    if job.latest:
        facts.append(f"its last run, of {job.latest.run_date}, was {job.latest.state.name}")
    day = _date_under_way(board, job)
    moment = min(board.now, job.definition.days.end_of(day) - JUST)
    so_far, condition = SoFar.of(job.definition, day, moment), None
    known = {each: choose(board, each, so_far) for each in job.definition.needed if job.is_follower}
    if known:
        condition = Condition(job.definition.dependency, lambda each: seen_among(board, known, each))
    step = Step(
        name=name,
        state=row.state,
        reason=row.reason,
        facts=facts,
        expression=parts_of(condition),
        remedy=remedy_without_a_run(job, row, today),
    )
    by_now = AtTime.of(job.definition, day, moment)
    lacking = dict.fromkeys(each.partition("/")[0] for each in (condition.lacking() if condition else ()))
    links = (known[each] if known[each].upstream_run_id else choose(board, each, by_now) for each in lacking)
    if causes := sorted(filter(None, (behind(board, link) for link in links)), key=rank_as_cause):
        further = _trace(board, causes[0])
        return Why([step, *further.steps], further.left_out, further.other_causes)
    return Why([step])


def _date_under_way(board: Board, job: JobState) -> date:
    """For a follower: today, unless a job further up still shows an earlier run that has not ended well."""
    above = work.with_what_it_follows(board, job)
    waited_for = (each.current for each in above[1:] if each.current and each.current.needs_attention)
    followed = job.latest.run_date if job.latest else date.min
    return min([board.today(job), *(run.run_date for run in waited_for if run.run_date > followed)])


def _what_starts(job: JobState) -> list[str]:
    if disabled := job.why_disabled():
        return [f"{job.name} is {describe(disabled)}"]
    if job.definition.watcher:
        return files.what_fires(job)
    if job.definition.schedule is None:
        return [
            "it has no schedule, and runs "
            + ("when its dependency holds" if job.definition.dependency else "only when forced")
        ]
    if job.next_run_at is None:
        return [f"its schedule has no trigger to come ({job.definition.schedule.describe()})"]
    zone = job.definition.days.zone
    facts = [f"its next trigger is at {clock(job.next_run_at, zone)} ({job.definition.schedule.describe()})"]
    first = next(firings(job, job.cursor))
    if cause := excluded(job, first):
        facts.append(f"that of {clock(first.at, zone)} will be skipped: {describe(cause)}")
    return facts


def explain_trigger(board: Board, name: str, firing: Firing) -> Why:
    """For one that was named by its time, and has no run."""
    job = board.jobs[name.partition("/")[0]]
    local, remedy = job.definition.days.local(firing.at), None
    if firing.at > board.now:
        reason = describe(excluded(job, firing)) or f"its trigger of {when(local)} is still to come"
    else:
        reason = f"its trigger of {when(local)} has no run"
        remedy = remedy_for_trigger(job, firing)
    step = Step(
        name=name,
        state=State.IDLE,
        reason=reason,
        run_date=firing.run_date,
        scheduled_at=firing.at,
        remedy=remedy,
    )
    return Why([step])
