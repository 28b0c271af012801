"""RERUN_TASK for many runs: those of some dates, those that are stale, or those that problems name."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import islice

from easytask_tui.definitions.states import BAD
from easytask_tui.engine.events import force_file, four_eyes, permission, repeat_options, rerun
from easytask_tui.engine.events.batching import batch_of, dates_of
from easytask_tui.engine.events.target import Target, by, run_name
from easytask_tui.engine.explain.phrases import counted, some
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Action
from easytask_tui.engine.model.events import CURRENT, Answer, Refused, Remedy, Rerun, Verb, Which, WouldRepeat
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.problems import Occurrence, ProblemKind
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.rules import reruns, staleness, triggers, turns, work
from easytask_tui.engine.rules.problem_fixes import OF_TRIGGERS
from easytask_tui.schedule.days import JUST, Instant
from easytask_tui.schedule.triggers import Firing


def decide(board: Board, event: Rerun, target: Target) -> Answer:
    if not event.is_for_many:
        if event.parallel:
            raise Refused("parallel is for many runs; give the dates `from` and `to` too")
        return rerun.rerun(board, event, target)
    if event.file:
        raise Refused("a file is for one run; name that")
    if target.job.removed:
        raise Refused(f"{target.name} is not in the definitions")
    if target.which != CURRENT and (event.first or event.last or event.problems):
        raise Refused("that is for many runs, so leave out --run, --at and -d")
    return _stale(board, event, target) if event.stale else _each(board, event, target)


def _is_in_range(event: Rerun, day: date) -> bool:
    first, last = dates_of(event) if event.first or event.last else (day, day)
    return first <= day <= last


def _stale(board: Board, event: Rerun, target: Target) -> Answer:
    if event.latest_definition:
        raise Refused("--stale reruns only what is stale, so leave out --latest-definition")
    problem = board.problems.get(ProblemKind.STALE, target.job.name) if target.which == CURRENT else None
    named = [board.history.get(each.run_id) for each in problem.occurrences.values()] if problem else []
    found = {
        run
        for run in (target.run, *named)
        if run and board.history.counts(run) and _is_in_range(event, run.run_date)
    }
    stale = [run for run in found if any(task.stale for task in target.tasks_in(run))]
    chosen = sorted((run for run in stale if not work.later_delivery(board, run)), key=lambda run: run.order)
    for each in [_at(replace(target, member=None), run) for run in chosen] or [target]:
        permission.check(board, event, each)
    if stale and not chosen:
        force_file.refuse_if_replaced(board, stale[0])
    if not chosen:
        raise Refused(f"nothing of {target.name} is stale")
    if named_step := target.member or (target.name if target.job.definition.kind == "task" else None):
        repeat_options.refuse(board, event, chosen, [named_step])
    cause, batch = by(event, Action.RERUN), batch_of(board, event, len(chosen))
    # Under `depends_on_past`, the run that made them stale has left its own followers stale too.
    changed = [staleness.first_to_go_stale(board, task)[1] for task in chosen[0].members.stale.values()]
    roots = list(
        dict.fromkeys([*(run for run in changed if run and run.job.name == target.job.name), *chosen])
    )
    for run in chosen:
        turns.join(board, run, batch)
        reruns.redo(board, run, cause, downstream=event.downstream)
    told = [f"reruns what is stale in {_runs_of(chosen)}"]
    if len(stale) > len(chosen):
        told.append(
            f"{counted(len(stale) - len(chosen), 'run')} stay stale, as later files have replaced theirs"
        )
    told.append(rerun.follow(board, roots, cause, batch) if event.downstream else "")
    return target.accept("; ".join(filter(None, told)), chosen[-1])


def _each(board: Board, event: Rerun, target: Target) -> Answer:
    found = _with_problems(board, event, target) if event.problems else _of_the_dates(board, event, target)
    meant = list(islice(found, triggers.MOST_QUEUED + 1))
    if len(meant) > triggers.MOST_QUEUED:
        raise Refused(f"that is past the limit of {triggers.MOST_QUEUED:,} runs; rerun fewer dates at a time")
    for each in meant or [target]:
        permission.check(board, event, each)
        four_eyes.check(board, event, each)
    unrun = [each for each in meant if not event.problems and _has_never_run(each)]
    able, refusals = [], []
    for each in (each for each in meant if event.problems or not _has_never_run(each)):
        try:
            rerun.refuse_if_it_cannot(board, event, each)
            able.append(each)
        except Refused as refusal:
            refusals.append(f"the {run_name(each.run)}: {refusal}" if each.run else str(refusal))
            if isinstance(refusal, WouldRepeat) and not event.problems:
                raise
            if each.run and each.run.is_running and not event.problems:
                raise Refused(refusals[-1]) from None
    if not able:
        raise Refused(refusals[0] if refusals else _nothing_to_rerun(event, target))
    batch = batch_of(board, event, len(able))
    done = [rerun.clear(board, event, each, batch)[0] for each in able]
    told = [
        f"{'repairs' if event.problems else 'reruns'} {_runs_of(done)}",
        f"{event.parallel:,} at once" if event.parallel else "",
        f"left out {counted(len(refusals), 'run')}, as {refusals[0]}" if refusals else "",
        f"left out {counted(len(unrun), 'run')} in which it never ran" if unrun else "",
        "it runs although it is disabled" if target.job.why_disabled() else "",
        rerun.follow(board, done, by(event, Action.RERUN), batch) if event.downstream else "",
    ]
    offer = None
    if target.job.definition.schedule and any(each.run and each.run.undone for each in unrun):
        options: dict[str, str | int | bool] = {"from": f"{event.first:%Y%m%d}", "to": f"{event.last:%Y%m%d}"}
        offer = Remedy(
            Verb.BACKFILL, target.job.name, "run what was missed, afterwards", options | {"missing": True}
        )
    return target.accept("; ".join(filter(None, told)), done[-1], offer)


def _nothing_to_rerun(event: Rerun, target: Target) -> str:
    if event.problems:
        return f"no run of {target.name} has a problem that a rerun would fix"
    hint = "; a backfill runs dates that have none" if target.job.definition.schedule else ""
    return f"no run of {target.name} has run from {event.first} to {event.last}{hint}"


def _runs_of(runs: list[Run]) -> str:
    return f"{counted(len(runs), 'run')}, of {some(dict.fromkeys(str(run.run_date) for run in runs))}"


def _at(target: Target, run: Run) -> Target:
    return replace(target, which=Which(run_id=run.id), run=run)


def _of_the_dates(board: Board, event: Rerun, target: Target) -> Iterator[Target]:
    search = RunSearch(target.job.name, dates=dates_of(event))
    found = board.history.find(search, limit=4 * triggers.MOST_QUEUED)
    if len(found) == 4 * triggers.MOST_QUEUED:
        raise Refused("those dates have too many runs; rerun fewer at a time")
    return (
        _at(target, run) for run in found if board.history.counts(run) and (run.undone or not run.is_record)
    )


def _has_never_run(target: Target) -> bool:
    """It has no result to make again: its run is only a record, has yet to start, or is kept back by another job."""
    run = target.run
    return (
        run is None
        or run.is_record
        or not run.is_admitted
        or (run.is_open and not run.members_done and not run.is_running)
    )


def _with_problems(board: Board, event: Rerun, target: Target) -> Iterator[Target]:
    job = target.job
    problems = board.problems.of_name(target.name) if target.member else board.problems.of_job(job.name)
    wrong = (problem for problem in problems if problem.kind is not ProblemKind.APPROVAL)
    named = {each.run_id: each for problem in wrong for each in problem.occurrences.values()}
    for each in sorted(named.values(), key=lambda each: each.due_at):
        run = board.history.get(each.run_id or None)
        if run is None or run.job.name != job.name or run.is_alone:
            continue
        if isinstance(each.cause, OF_TRIGGERS):
            missed = (
                it for it in _without_a_run(board, job, each.due_at, run) if _is_in_range(event, it.run_date)
            )
            yield from (replace(target, run=None, trigger=firing) for firing in missed)
        if _is_to_repair(board, target, run, each) and _is_in_range(event, run.run_date):
            yield _at(target, run)


def _without_a_run(board: Board, job: JobState, since: Instant, record: Run) -> Iterator[Firing]:
    """The further triggers that one record stands for."""
    schedule = record.job.schedule
    while schedule and (firing := schedule.next_after(since - JUST)) and firing.at < record.due_at:
        if not (triggers.excluded(job, firing) or work.run_for_trigger(board, job.name, firing.at)):
            yield firing
        since = firing.at + 2 * JUST


def _is_to_repair(board: Board, target: Target, run: Run, named: Occurrence) -> bool:
    """A run that has been replaced is not, unless it was forced for no trigger: then no other does its work."""
    if run.tasks:
        has_something_left = any(reruns.needs_a_rerun(board, task) for task in target.tasks_in(run))
    else:
        has_something_left = run.undone is not None or run.state in BAD
    stands_alone = not named.is_for_a_trigger and run.state in BAD and not run.job.dependency
    return has_something_left and (stands_alone or board.history.counts(run))
