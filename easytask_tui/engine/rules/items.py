"""A member with `for_each`. It runs no command itself: it starts its items, and has their result as its own."""

import json
from statistics import median

from easytask_tui.config.validation.limits import MAX_ITEMS
from easytask_tui.definitions.names import name_of_item
from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import (
    Action,
    BadList,
    ByOperator,
    Called,
    Cause,
    ItemsEnded,
    Simple,
    Some,
    TooManyItems,
)
from easytask_tui.engine.model.runs import ItemList, TaskRun
from easytask_tui.engine.model.waits import FORCE, ForItems, ForMember
from easytask_tui.engine.rules import incidents, staleness, task_runs


def begin(board: Board, member: TaskRun, listed: ItemList | Cause) -> bool:
    """It is given its list, or why there is none. Says whether the member is now running."""
    if not isinstance(listed, tuple):
        if isinstance(listed, BadList):
            return _end_early(board, member, State.REJECTED, listed)
        task_runs.finish(board, member, State.REJECTED, listed)
        incidents.of_task(board, member)
        return False
    wanted = tuple(dict.fromkeys(each for each in listed if each is not None))
    if len(wanted) > MAX_ITEMS:
        return _end_early(board, member, State.REJECTED, TooManyItems(len(wanted), MAX_ITEMS))
    if (limit := board.policy.longest_item) and any(len(each.encode()) > limit for each in wanted):
        fault = (
            f"has an item of over {limit:,} bytes, which PostgreSQL cannot index; list ids or paths instead"
        )
        return _end_early(board, member, State.REJECTED, BadList(fault))
    if not wanted:
        member.item_list = listed
        return _end_early(board, member, State.SKIPPED, Simple.NO_ITEMS)

    member.started_at = board.now
    for state in (State.TRIGGER, State.RUNNING):
        board.move(member, state, None, ForItems(len(wanted)))
    chosen = [item for item in member.listed() if isinstance(item.wait, ForMember)]
    if not chosen:
        member.item_list = listed
    for item in chosen or _follow_list(board, member, wanted):
        start(board, item, None)
    board.to_gather[member] = None
    return True


def _end_early(board: Board, member: TaskRun, state: State, cause: Cause) -> bool:
    task_runs.unlist(board, member.listed())
    task_runs.finish(board, member, state, cause)
    incidents.of_task(board, member)
    return False


def _follow_list(board: Board, member: TaskRun, wanted: tuple[str, ...]) -> list[TaskRun]:
    """Returns what is to run: the items that have not ended well or, if there is nothing else to do, all."""
    known = member.items.by_text if member.items else {}
    is_wanted = set(wanted)
    task_runs.unlist(board, dropped := [item for item in member.listed() if item.item not in is_wanted])
    items = [known.get(text) or _new_item(board, member, text) for text in wanted]
    unfinished = [item for item in items if not _is_done(item)]
    return unfinished if unfinished or dropped else items


def _new_item(board: Board, member: TaskRun, text: str) -> TaskRun:
    item = TaskRun(
        id=board.new_id(),
        run=member.run,
        name=member.name,
        full_name=name_of_item(member.full_name, text),
        item=text,
    )
    member.run.add(item)
    return item


def _is_done(item: TaskRun) -> bool:
    was_bypassed = isinstance(item.cause, ByOperator) and item.cause.action is Action.BYPASSED
    if item.call and (item.call.stale or item.call.ended_as is None) and isinstance(item.cause, Called):
        return False
    return item.state in FINISHED - BAD and item.is_listed and not (item.undone or was_bypassed)


def start(board: Board, item: TaskRun, cause: Cause | None) -> None:
    item.frozen = None
    task_runs.clear(board, item, cause)
    task_runs.proceed(board, item)


def gather(board: Board, member: TaskRun) -> None:
    """Ends a running member once none of its items will start by itself."""
    if not isinstance(member.wait, ForItems) or (member.items and member.items.busy):
        return
    if member.stopping:
        task_runs.finish(board, member, State.TERMINATED, member.stopping)
    elif held := [item for item in member.listed() if item.state not in FINISHED]:
        first = next((item for item in held if item.frozen), held[0])
        member.frozen, member.forced = first.frozen, False
        for state in (State.FREEZE, first.state):
            board.move(member, state, first.cause, FORCE)
    else:
        conclude(board, member)
        incidents.of_task(board, member)


def conclude(board: Board, member: TaskRun) -> None:
    """For a member whose items have all finished."""
    items = member.listed()
    state, cause = result(board, member)
    collected = {key for item in items for key in item.values}
    own = {key: value for key, value in member.values.items() if key not in collected}
    member.values = own | _collected(items, member.item_list)
    task_runs.finish(board, member, state, cause)
    if member.run.members.calling:
        staleness.compare(board, member)
    attempts = (item.attempt for item in items if item.state is State.SUCCESS and item.attempt)
    took = [each.finished_at - each.started_at for each in attempts if each.finished_at and each.started_at]
    # Lists vary in length, so its usual time is that of one item.
    board.add_result(member, median(took) if took else None)


def result(board: Board, member: TaskRun) -> tuple[State, Cause | None]:
    items = member.listed()
    bad = [item for item in items if item.state in BAD]
    if not bad and (undone := next((item for item in items if item.undone), None)):
        return undone.state, undone.cause
    skipped = sum(item.state is State.SKIPPED for item in items)
    given = [each for each in member.item_list if each is not None]
    failed = Some.of([item.item or "" for item in bad]) if bad else None
    cause = ItemsEnded(len(items), skipped, failed, repeats=len(given) - len(set(given)))
    if not bad:
        return State.SKIPPED if skipped == len(items) else State.SUCCESS, cause
    # `ignore_failure` excuses neither what was terminated nor what was rejected.
    if board.definition_of(member).ignore_failure:
        for item in bad:
            if item.state is not State.FAILED:
                return item.state, cause
    return State.FAILED, cause


def _collected(items: list[TaskRun], item_list: ItemList) -> dict[str, str]:
    """For each key, a JSON array with an entry for each place in the list. One that holds a secret is left out."""
    masked = {key for item in items for key in item.unmasked or ()}
    results = {item.item: item.values for item in items if item.state is not State.SKIPPED}
    keys = dict.fromkeys(key for values in results.values() for key in values if key not in masked)
    places = [results.get(each, {}) for each in item_list]
    return {key: json.dumps([values.get(key) for values in places], ensure_ascii=False) for key in keys}
