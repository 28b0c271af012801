"""What each result was made from, and whether that is still so.

A task run gets a new version with each new result. When it starts, it records the version of each result that it
goes by, or that it goes without one. It is stale while an input

    has another version, or is being made again, or belongs to a run that has been replaced;
    or is itself stale;
    or was missing, and has since succeeded.

A calling step is also stale while the run that it called is.

No event marks anything as stale. The board notes each result that moves, and `refresh` compares again the task
runs that have used it. If `report` ran on version 1 of `load`, then a rerun of `load` makes it stale at once, and
version 2 keeps it so. Had `load` been skipped both times, it would still have version 1, and `report` be current.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from easytask_tui.config.placeholders import values_named
from easytask_tui.definitions.catalogue import expression_in
from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action, ByOperator, Cause, NoValue, Simple, Stale
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.history import of_work
from easytask_tui.engine.model.inputs import GOOD, Input, Need
from easytask_tui.engine.model.runs import Run, TaskRun
from easytask_tui.engine.rules import call_lookup, past, published, windows, work
from easytask_tui.engine.rules.link_views import dependency_of, seen_among, seen_in, seen_through
from easytask_tui.engine.rules.pairing import pair

# Recording


def take_inputs(board: Board, task: TaskRun) -> None:
    """For a task run that starts. What its sensor saw is recorded when the wait is over."""
    run = task.run
    if run.is_alone or task.item is not None or task.definition.teardown_of:
        return
    is_out_of_turn = task.forced and run.job.dependency is not None
    of_jobs = _from_other_jobs(board, run) if is_out_of_turn else run.inputs
    own = (*_from_members(task), *_from_values(board, task), *_from_the_past(board, task))
    is_sensor = task.inputs and not task.bypassed and expression_in(board.whole_definition_of(task).wait_for)
    sensed = task.inputs_for(Need.SENSOR) if is_sensor else ()
    task.inputs = (*of_jobs, *own, *sensed)
    run.members.note_inputs(task)


def take_run_inputs(board: Board, run: Run) -> None:
    """For a run that gets past its dependency on other jobs, or is forced past it."""
    run.inputs = _from_other_jobs(board, run)
    board.touch_run(run)
    if not run.job.is_follower or run.caller:
        return
    for each in run.inputs:
        if each.was_missing or (upstream := board.history.get(each.run_id)) is None:
            continue
        if run.delivery_id is None:
            run.delivery_id = upstream.id if upstream.file else upstream.delivery_id
        if upstream.has_custom_params or not run.has_custom_params:
            note_as_followed(board, upstream, run.job.name)


def note_as_followed(board: Board, upstream: Run, follower: str) -> None:
    if follower not in upstream.followed_by:
        upstream.followed_by.append(follower)
        board.touch_run(upstream)


def take_sensed_inputs(board: Board, task: TaskRun, condition: Condition) -> None:
    sensed = _through_links(board, task.run, Need.SENSOR, condition, task.inputs)
    if not (task.run.is_alone or task.definition.teardown_of):
        task.inputs = (*(each for each in task.inputs if each.need is not Need.SENSOR), *sensed)
        task.run.members.note_inputs(task)


def accept_inputs(board: Board, task: TaskRun) -> None:
    """For a mark. Its inputs become the good results that there are now, stale or not. None is noted as missing."""
    take_inputs(board, task)
    for step in (task, *task.listed()):
        if step.call and step.call.stale:
            step.call = replace(step.call, stale=None)
            board.touch(step)
    task.inputs, task.stale = tuple(_as_they_are(board, task.run, task.inputs, task)), None
    board.touch(task)


def accept_run_inputs(board: Board, run: Run) -> None:
    run.inputs = tuple(each._replace(accepted=False) for each in _as_they_are(board, run, run.inputs))


def _as_they_are(
    board: Board, run: Run, inputs: Iterable[Input], task: TaskRun | None = None
) -> Iterator[Input]:
    for each in inputs:
        source = source_of(board, task or run, each)
        if source and _seen(source, each).state in GOOD:
            is_stale = _staleness_of(_node(source, each.name)) is not None
            yield result_in(source, each.need, each.name)._replace(accepted=is_stale, due_at=each.due_at)


def _from_members(task: TaskRun) -> Iterator[Input]:
    run, expression = task.run, task.definition.condition
    if expression is None:
        return
    condition = run.progress.conditions.get(task.name) or Condition(
        expression, lambda name: run.tasks[name].seen
    )
    for name in condition.seen:
        member = run.tasks[name]
        if member.counts_as in GOOD:
            yield Input(Need.MEMBER, member.full_name, run.id, *_result(member))
        elif _is_missed(condition, name, run):
            earlier = () if condition.truth or member.is_repeat else task.inputs
            yield _without(Need.MEMBER, member.full_name, run, member.seen, earlier)


def _from_values(board: Board, task: TaskRun) -> Iterator[Input]:
    definition = board.whole_definition_of(task)
    lists = [definition.for_each] if isinstance(definition.for_each, str) else []
    publishers = (name for text in (*lists, *definition.env.values()) for name, _ in values_named(text))
    for name in dict.fromkeys(publishers):
        if (member := task.run.tasks.get(name)) and member.counts_as in GOOD:
            yield result_in(task.run, Need.VALUE, member.full_name)


def _from_the_past(board: Board, task: TaskRun) -> Iterator[Input]:
    if board.whole_definition_of(task).depends_on_past and isinstance(run := past.previous(board, task), Run):
        seen = seen_in(run, task.full_name)
        if seen.state is State.SUCCESS:
            yield result_in(run, Need.PAST, task.full_name)
        else:
            yield Input(Need.PAST, task.full_name, run.id, 0, State.BLOCKED)


def _from_other_jobs(board: Board, run: Run) -> tuple[Input, ...]:
    if run.job.dependency is None:
        return ()
    for name in run.job.needed:
        link = run.links.get(name)
        is_pinned = link is not None and link.pinned is not None
        lacks_a_link = link is None and not run.opener  # a follower's run opens with all that it needs
        if run.job.window or is_pinned or lacks_a_link:
            board.link(run, name, pair(board, run, name))
    condition = Condition(dependency_of(run), lambda name: seen_among(board, run.links, name))
    return _through_links(board, run, Need.JOB, condition, run.inputs)


def _through_links(
    board: Board, run: Run, need: Need, condition: Condition, earlier: Iterable[Input]
) -> tuple[Input, ...]:
    """The inputs that a condition takes from other jobs. Each link that it uses is pinned to that work."""
    found: list[Input] = []
    for name, seen in condition.seen.items():
        if (link := run.links.get(job := name.partition("/")[0])) is None:
            continue
        if run.job.window:
            found += _from_a_window(board, run, need, name, condition)
            continue
        source = board.history.get(link.run_id)
        if source is None and link.via and link.due_at is not None and not condition.truth:
            # The run was forced, so it uses the old result that a new run further up is going to replace.
            old = work.run_for_trigger(board, job, link.due_at) or _stale_run_on(board, job, link.run_date)
            if old and seen_in(old, name).state is State.SUCCESS:
                source, seen = old, seen_in(old, name)
        if source and seen.state in GOOD:
            found.append(result_in(source, need, name))
        elif seen.state is not State.SUCCESS and _is_missed(condition, name, source):
            found.append(_without(need, name, source, seen, () if condition.truth else earlier))
            link = replace(link, awaited=source.state not in FINISHED if source else not link.is_not_due)
        else:
            continue
        if source:
            link = replace(link, pinned=source.work, due_at=source.due_at)
        board.link(run, job, link)
    return tuple(found)


def _from_a_window(board: Board, run: Run, need: Need, name: str, condition: Condition) -> Iterator[Input]:
    for part in windows.parts(board, run, name.partition("/")[0]):
        source, seen = board.history.get(part.run_id), seen_through(board, part, name)
        if source and seen.state in GOOD:
            yield result_in(source, need, name)._replace(due_at=part.due_at)
        elif seen.state is State.SUCCESS or _is_missed(condition, name, source):  # a mark needs no run
            yield Input(need, name, part.run_id, 0, seen.state, due_at=part.due_at)


def _stale_run_on(board: Board, job: str, day: date | None) -> Run | None:
    run = work.run_on(board, board.jobs[job], day) if day else None
    return run if run and run.is_stale else None


def _is_missed(condition: Condition, name: str, source: Run | None) -> bool:
    """Whether to record that the task run goes without this name's success.

    Not if it handles that failure, nor for a side of an `or` that has yet to end.
    """
    has_failed = source is not None and condition.seen[name].state in BAD
    return (has_failed or not condition.truth) and condition.would_use(name)


def _without(need: Need, name: str, source: Run | None, seen: Seen, earlier: Iterable[Input]) -> Input:
    """A missing input. If the task run had it last time, it keeps that old result, and so is stale from the start."""
    had = (each for each in earlier if (each.need, each.name) == (need, name) and not each.was_missing)
    return next(had, None) or Input(need, name, source.id if source else None, 0, seen.state)


def result_in(source: Run, need: Need, name: str) -> Input:
    return Input(need, name, source.id, *_result(_node(source, name)))


def _node(run: Run, full_name: str) -> Run | TaskRun:
    return run.tasks.get(full_name.partition("/")[2]) or run


def _result(node: Run | TaskRun) -> tuple[int, State]:
    return node.version, State.SUCCESS if isinstance(node, TaskRun) and node.ignored else node.state


# Comparing


def source_of(board: Board, user: Run | TaskRun, each: Input) -> Run | None:
    """The run that has this input's result now. None if there is none yet, or it has been pruned."""
    run = user.run if isinstance(user, TaskRun) else user
    if each.need is Need.MEMBER or each.need is Need.VALUE:
        return run
    if each.run_id is None and each.due_at is not None:
        used = work.run_for_trigger(board, each.job, each.due_at)
    else:
        link = run.links.get(each.job)
        used = board.history.get(each.run_id or (link.run_id if link else None))
    if used is None:
        return None
    if each.need is Need.PAST and isinstance(user, TaskRun):
        previous = past.previous(board, user)
        used = previous if isinstance(previous, Run) and previous.work != used.work else used
    newest = board.history.newest_of(used)
    if newest.id in (each.run_id, newest.work):  # no run has replaced it
        return newest
    if not each.was_missing:
        return board.history.with_result(used)
    # A missing input has arrived if any run of its work has succeeded since, whatever became of a later one.
    since = (it for it in board.history.find(of_work(used), newest_first=True) if it.id >= (each.run_id or 0))
    return next((it for it in since if _differs(it, each)), newest)


def _seen(source: Run, each: Input) -> Seen:
    if each.need is Need.MEMBER or each.need is Need.VALUE:
        return source.tasks[each.member].seen
    return seen_in(source, each.name)


def has_changed(board: Board, user: Run | TaskRun, each: Input) -> bool:
    source = source_of(board, user, each)
    return source is not None and _differs(source, each)


def _differs(source: Run, each: Input) -> bool:
    """Whether the result in `source` is no longer what the input recorded."""
    node = _node(source, each.name)
    if each.was_missing:
        is_being_redone = (
            isinstance(node, TaskRun) and node.last_result is State.SUCCESS and node.state not in FINISHED
        )
        return is_being_redone or _seen(source, each).state is State.SUCCESS
    if source.id != each.run_id or node.version != each.version:
        return True
    _, state = _result(node)
    return state is not each.state and not _is_only_repeated(node)


def _is_only_repeated(node: Run | TaskRun) -> bool:
    """It runs again, but its success will change nothing for those that used it."""
    return isinstance(node, TaskRun) and node.is_repeat


def is_under_way(board: Board, user: Run | TaskRun, each: Input) -> bool:
    """Whether an open run is making this input, for the first time or again."""
    source = source_of(board, user, each)
    if source is None or not source.is_open or _seen(source, each).state in FINISHED:
        return False
    return not _is_only_repeated(_node(source, each.name))


def are_outdated(board: Board, user: Run | TaskRun, inputs: Iterable[Input]) -> bool:
    """Whether any has changed, or is going to. Nothing starts on such inputs by itself."""
    return any(has_changed(board, user, each) or is_under_way(board, user, each) for each in inputs)


def in_use(task: TaskRun) -> Iterable[Input]:
    if not task.has_used_its_inputs:
        return ()
    return (each for each in task.inputs if each.need is not Need.SENSOR) if task.is_sensing else task.inputs


def compare(board: Board, task: TaskRun) -> None:
    """Brings `task.stale` up to date. While it stays stale, it keeps its first reason."""
    stale = _stale_by_inputs(board, task)
    if not stale and (step := _with_a_stale_call(task)) and step.call:
        stale = task.stale or step.call.stale
    if stale and task.state is State.SKIPPED and not _would_run(board, task):
        stale = None
    if stale is not task.stale:
        task.stale = stale
        board.touch(task)
        board.note_if_hidden(task.run)


def _stale_by_inputs(board: Board, task: TaskRun) -> Stale | None:
    for each in in_use(task):
        if (source := source_of(board, task, each)) is None:
            continue
        if _differs(source, each):
            return task.stale or _why_it_differs(task.run, source, each)
        if each.was_missing:
            if source.is_open and task.stale and task.stale.went_without:
                return task.stale  # the input had arrived, and is being made again
        elif not each.accepted and (inherited := _staleness_of(_node(source, each.name))):
            return task.stale or inherited
    return None


def _with_a_stale_call(task: TaskRun) -> TaskRun | None:
    """Itself, or one of its items."""
    if not (task.run.members.calling and task.state in FINISHED and task.has_used_its_inputs):
        return None
    return next((each for each in (task, *task.listed()) if each.call and each.call.stale), None)


def _staleness_of(node: Run | TaskRun) -> Stale | None:
    if isinstance(node, TaskRun):
        return node.stale
    return next(iter(node.members.stale.values())).stale if node.is_stale else None


def _why_it_differs(run: Run, source: Run, each: Input) -> Stale:
    if each.was_missing:
        return Stale(each.name, source.id, went_without=True)
    if each.need is Need.JOB and (shared := _staleness_of(run)) and shared.run_id == source.id:
        return shared
    node = _node(source, each.name)
    candidates = [node] if isinstance(node, TaskRun) or _is_a_change(node.cause) else source.tasks.values()
    changed = next((it for it in candidates if _is_a_change(it.cause)), node)
    name = changed.full_name if source.id == each.run_id else source.job.name
    return Stale(name, source.id, changed.cause if _is_a_change(changed.cause) else None)


def _is_a_change(cause: Cause | None) -> bool:
    """Whether it is an operator's event that replaces a result."""
    only_flags = (Action.FROZEN, Action.UNFROZEN, Action.DISABLED)
    return isinstance(cause, ByOperator) and cause.action not in only_flags


def _would_run(board: Board, task: TaskRun) -> bool:
    """For a skipped task run: whether it might run, were it judged again now."""
    run = task.run
    if Condition(task.definition.condition, lambda name: run.tasks[name].seen).verdict().state in FINISHED:
        return False
    if task.cause is not Simple.NO_ITEMS:
        return True
    source = board.whole_definition_of(task).for_each
    listed = published.list_for(board, task, source or ())
    if isinstance(listed, tuple):
        return any(each is not None for each in listed)
    return not isinstance(listed, NoValue)


def first_to_go_stale(board: Board, task: TaskRun) -> tuple[TaskRun, Run | None]:
    """Up its chain of stale inputs: the task run at the top, and the run that has changed under that."""
    visited = {task}
    while True:
        changed, above = None, None
        for each in in_use(task):
            if source := source_of(board, task, each):
                node = _node(source, each.name)
                stale = [node] if isinstance(node, TaskRun) else list(node.members.stale.values())
                above = above or next((it for it in stale if it.stale and it not in visited), None)
                changed = changed or (source if _differs(source, each) else None)
        step = None if above or changed else _with_a_stale_call(task)
        if step and (called := call_lookup.called_by(board, step)):
            above = next((it for it in called.members.stale.values() if it not in visited), None)
        if above is None:
            return task, changed
        visited.add(task := above)


# Following changes


def refresh(board: Board) -> None:
    while board.to_compare:
        moved, board.to_compare = board.to_compare, {}
        linked: dict[int, list[Run]] = {}  # by work, as many members of one run often move at once
        users = [each for node, is_used in moved.items() for each in _users_of(board, node, is_used, linked)]
        for task in dict.fromkeys(users):
            compare(board, task)


def compare_users(board: Board, run: Run, job: str) -> None:
    for task in dict.fromkeys(_users_in(run, job)):
        compare(board, task)


def _users_of(
    board: Board, node: Run | TaskRun, may_be_used: bool, linked: dict[int, list[Run]]
) -> Iterator[TaskRun]:
    """The task runs that may have this result as an input: in its run, in its job's next run, and in other jobs."""
    run, name = (node.run, node.full_name) if isinstance(node, TaskRun) else (node, None)
    job = run.job.name
    if isinstance(node, TaskRun):
        members = map(run.tasks.get, run.job.dependents.get(node.name, ()))
        yield from (each for each in members if each and each.inputs)
        yield from _users_in(run, job, name)
    if job in board.needing_past:
        if isinstance(node, Run) and run.was_cancelled and run.work != run.id:
            # The earlier run's result stands again, and its own past may have changed meanwhile.
            yield from board.history.with_result(run).tasks.values()
        yield from past.next_after(board, run, node.name if isinstance(node, TaskRun) else None)
    if name and name not in board.followed and name not in board.sensed:
        return  # no other job names this member
    for other in _going_without(board, job):
        yield from _users_in(other, job, name)
    # In a repair, even a first result may be one that others went without.
    if run.outranks_triggers or (may_be_used and job in board.dependents):
        if run.work not in linked:
            linked[run.work] = _runs_of_other_jobs_using(board, run)
        for other in linked[run.work]:
            yield from _users_in(other, job, name)


def _users_in(run: Run, job: str, name: str | None = None) -> Iterator[TaskRun]:
    """Of one member of the job, or with no name of any part of it."""
    by_name = run.members.users.get(job, {})
    for users in by_name.values() if name is None else [by_name.get(name, {})]:
        yield from users


def _going_without(board: Board, job: str) -> Iterator[Run]:
    """The runs that went without this job. Each is paired again, since a closed run does not follow its links."""
    for run_id in list(board.without.get(job, ())):
        run = board.history.get(run_id)
        if run and job in run.links:
            board.link(run, job, pair(board, run, job))
            yield run
        if run is None or not (job in run.links and run.links[job].awaited):
            del board.without[job][run_id]


def runs_using(board: Board, run: Run) -> list[Run]:
    """Those that need its work: of other jobs, and the next of its own under `depends_on_past`."""
    later = (task.run for task in past.next_after(board, run))
    return list(dict.fromkeys([*_runs_of_other_jobs_using(board, run), *later]))


def _runs_of_other_jobs_using(board: Board, run: Run) -> list[Run]:
    return [*board.history.linked_to(run.work), *windows.runs_covering(board, run)]
