"""`repeat` and `except`: refusing an event that would start a step twice, and telling of one that stops at it."""

from collections.abc import Iterable
from dataclasses import replace

from easytask_tui.definitions.names import UnknownName, name_of_item, split_item
from easytask_tui.engine.explain.phrases import some
from easytask_tui.engine.explain.wording import describe
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.events import Answer, Backfill, Event, Force, Refused, Rerun, WouldRepeat
from easytask_tui.engine.model.graphs import reachable
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import repeats, work


def names_in(event: Event) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Those to repeat, and those to leave out."""
    repeated = event.repeat if isinstance(event, Force | Rerun | Backfill) else ()
    return tuple(repeated), tuple(event.excepted if isinstance(event, Rerun | Backfill) else ())


def with_full_names(board: Board, event: Event) -> Event:
    repeated, excepted = names_in(event)
    if not (isinstance(event, Force | Rerun | Backfill) and (repeated or excepted)):
        return event
    try:
        event = replace(event, repeat=[_to_repeat(board, name) for name in repeated])
        left_out = list(map(board.names.resolve, excepted))
    except UnknownName as unknown:
        raise Refused(str(unknown)) from None
    if isinstance(event, Force) or not left_out:
        return event
    if not event.downstream:
        raise Refused("--except says where --downstream stops, so give that too")
    if event.target in left_out or (event.target or "").partition("/")[0] in left_out:
        raise Refused(f"--except would leave out {event.target} itself")
    if isinstance(event, Backfill) and (member := next((each for each in left_out if "/" in each), None)):
        raise Refused(f"a backfill runs whole jobs, so name the group of {member}")
    return replace(event, excepted=left_out)


def _to_repeat(board: Board, text: str) -> str:
    name = board.names.resolve_with_item(text)
    member = split_item(name)[0]
    guarded = [task.full_name for task in board.jobs[member.partition("/")[0]].definition.unrepeatable]
    if member not in guarded:
        hint = f"; name the step: {some(guarded)}" if guarded else "; leave it out"
        raise Refused(f'--repeat is for a task with "repeatable": false, which {member} is not{hint}')
    return name


def refuse(
    board: Board,
    event: Event,
    runs: Iterable[Run],
    members: Iterable[str] | None = None,
    item: str | None = None,
) -> None:
    """If it would start one of these members again, or any member, and does not name it."""
    if not board.has_unrepeatable:
        return
    chosen, permitted = None if members is None else set(members), names_in(event)[0]
    found: dict[str, str] = {}
    for run in runs:
        for task in repeats.guarded_in(board, run):
            name = task.full_name if item is None else name_of_item(task.full_name, item)
            is_chosen = chosen is None or task.name in chosen
            is_dealt_with = not {name, task.full_name}.isdisjoint([*permitted, *found])
            names_an_item = (
                item is None and run.tasks and any(split_item(each)[0] == name for each in permitted)
            )
            if not is_chosen or is_dealt_with or names_an_item:
                continue
            if cause := repeats.why_not(board, run, task.name, item):
                found[name] = describe(cause)
    if found:
        name, words = next(iter(found.items()))
        raise WouldRepeat(f"{name} {words}; to run it all the same, give {_options(found)}", tuple(found))


def with_what_it_spared(board: Board, event: Event, answer: Answer) -> Answer:
    excepted = names_in(event)[1]
    by_name = {task.full_name: task for task in board.not_cleared}
    left = [name for name, task in by_name.items() if name in excepted or task.run.job.name in excepted]
    spared = [name for name in by_name if name not in left] + _further_down(board, event, answer)
    told = [
        answer.reason,
        f"{some(left)} is left out, and stays as it is" if left else "",
        f"it stops at {some(spared)}, which has run and is not repeatable; to go on, give {_options(spared)}"
        if spared
        else "",
    ]
    return replace(answer, reason="; ".join(filter(None, told)), unrepeated=tuple(spared))


def _further_down(board: Board, event: Event, answer: Answer) -> list[str]:
    """What the new runs of a force or a backfill will come to, in the jobs that follow or are called."""
    run = board.history.get(answer.run_id)
    if not (run and board.has_unrepeatable and isinstance(event, Force | Backfill)) or run.is_alone:
        return []
    repeated, excepted = names_in(event)

    def next_to(job: JobState) -> list[JobState]:
        following = board.dependents.get(job.name, []) if isinstance(event, Force) or event.downstream else []
        called = filter(None, map(board.jobs.get, job.definition.calls))
        return [*called, *(each for each in following if each.is_follower and each.name not in excepted)]

    jobs = (job for job in reachable([board.job_of(run)], next_to)[1:] if job.definition.unrepeatable)
    last_runs = filter(None, (work.run_on(board, job, run.run_date) for job in jobs))
    return [
        task.full_name
        for last in last_runs
        for task in repeats.guarded_in(board, last)
        if task.full_name not in repeated and repeats.last_start(board, last, task.name)
    ]


def _options(names: Iterable[str]) -> str:
    return " ".join(f"--repeat {name}" for name in list(names)[:5])
