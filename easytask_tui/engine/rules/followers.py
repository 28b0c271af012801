"""Followers: jobs with `after`, or with a dependency and no schedule. A run of one opens when what it names ends.

Whenever an upstream run moves, `announce` asks of each follower whether what has ended makes its expression true,
together with the other upstreams' work of that date. If so, a run opens with the upstream's date and time, and with
its links pinned to that work. Here the upstream run is called the `cause`. It opens at most one run of each follower.

Say `join` has `after: "S:a and S:b"`. When `a` ends, `b` has no run yet, and nothing opens. When `b` ends, `join`
opens on both. If `a` is then forced, its new run opens a new run of `join`, for the same piece of work. But if a run of
`join` is already waiting for that work, it does the work instead.
"""

from dataclasses import replace
from itertools import islice

from easytask_tui.definitions.states import BAD, FINISHED, State
from easytask_tui.engine.model.atoms import Seen
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Excluded, OpenedBy, QueueGrows, Replaced
from easytask_tui.engine.model.conditions import Condition
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.links import TO_COME, Link
from easytask_tui.engine.model.problems import ProblemKind
from easytask_tui.engine.model.runs import RECORDS, Origin, Run, Stage
from easytask_tui.engine.rules import (
    before_loading,
    dropping,
    parameters,
    problems,
    reruns,
    runs,
    staleness,
    work,
)
from easytask_tui.engine.rules.by_time import AtTime, SoFar
from easytask_tui.engine.rules.link_views import link_to, may_open, seen_among, seen_in
from easytask_tui.engine.rules.pairing import Rule, choose, of_the_same_root
from easytask_tui.schedule.calendars import why_excluded

_LONG_QUEUE = 10


def announce(board: Board, upstream: Run) -> None:
    waiting = _waiting_for(board, upstream)
    for job in board.dependents.get(upstream.job.name, ()):
        named = job.definition.needed.get(upstream.job.name, ())
        ended = [name for name in named if seen_in(upstream, name).state in FINISHED]
        if not (ended and may_open(board, job, upstream)) or job.why_disabled():
            continue
        if upstream.batch and job.name in upstream.batch.left_out:
            continue
        if (run := waiting.get(job.name)) is None:
            _open_if_released(board, job, upstream, ended)
        elif run.is_stale:  # it stands in for a new run, so it must do all of the work
            reruns.redo(board, run, OpenedBy(ended[0]))
    if not (job := board.job_of(upstream)).waiting:
        problems.set_condition(board, ProblemKind.OVERLAPPED, job.name, None)


def _waiting_for(board: Board, upstream: Run) -> dict[str, Run]:
    """By job: the runs that are open already, and are going to start on this one."""
    found = {}
    for run, name in board.watchers.of_run(upstream):
        link = run.links[name]
        is_meant = link.pinned == upstream.work if run.opener else link.run_id is not None
        is_meant &= run.has_custom_params == upstream.has_custom_params
        if is_meant and run.stage is not Stage.RUNNING and not (run.forced or run.caller):
            found[run.job.name] = run
    return found


def _open_if_released(board: Board, job: JobState, cause: Run, ended: list[str]) -> None:
    for name in ended:
        links = _support(board, job, cause, name)
        if _mixes_early_with_scheduled(board, links):
            links = _support(board, job, cause, name, without_early=True)
        if links:
            _open_for_those_left_waiting(board, job, cause, links)
            return _open(board, job, cause, name, links)
    return None


def _open_for_those_left_waiting(board: Board, job: JobState, cause: Run, links: dict[str, Link]) -> None:
    """Announces again the earlier files of another upstream, which came before `cause`. Each is owed its own run."""
    for name, link in links.items():
        last = board.history.get(link.run_id)
        if last is None or job.name in last.followed_by:
            continue
        root = work.root_of(board, last)
        if root.file and root.job.name != work.root_of(board, cause).job.name:
            earlier = board.history.find(RunSearch(name, (last.run_date, last.run_date), before=last))
            board.to_announce |= dict.fromkeys(filter(board.history.counts, earlier))


def _support(
    board: Board, job: JobState, cause: Run, name: str, *, without_early: bool = False
) -> dict[str, Link]:
    """The upstream work that makes the job's expression true together with `name`. Empty if there is not enough.

    `without_early` leaves out what comes from a run that was forced ahead of its trigger.
    """
    rule = _rule_for(board, job, cause)
    links: dict[str, Link] = {}

    def look(full_name: str) -> Seen:
        if (each := full_name.partition("/")[0]) not in links:
            if each == cause.job.name:  # the run that has just ended, even if the next is already queued
                link = link_to(cause)
            else:
                link = of_the_same_root(board, each, choose(board, each, rule, cause), cause)
            root = _root_behind(board, link) if without_early else None
            links[each] = TO_COME if root and work.trigger_ahead_of(board, root) else link
        return seen_among(board, links, full_name)

    job.condition = job.condition or Condition(job.definition.dependency, lambda _: TO_COME.seen)
    jobs = [each.partition("/")[0] for each in job.condition.support(name, look)]
    is_kept_back = not jobs and any(map(before_loading.has_no_record, links.values()))
    if is_kept_back and isinstance(rule, SoFar) and _is_owed(board, cause):
        before_loading.record_for_follower(board, job, rule)
    return {each: links[each] for each in jobs}


def _is_owed(board: Board, cause: Run) -> bool:
    """Whether it is a problem that this run opens no follower, for want of a trigger from before loading.

    Not after a force, as the operator may be about to force the other upstream too. Nor if this run is itself for
    such a trigger, or each one that is run might ask for an earlier one.
    """
    root = work.root_of(board, cause)
    is_from_before_loading = before_loading.is_such_a_record(board.history.get(root.work) or root)
    return not (cause.is_record or root.origin is Origin.FORCED or is_from_before_loading)


def _rule_for(board: Board, job: JobState, cause: Run) -> Rule:
    """For an earlier run that was repaired, the other upstreams count as they were at its time."""
    day = cause.run_date
    if cause.outranks_triggers and not cause.has_custom_params and len(job.definition.needed) > 1:
        last = board.history.last(
            RunSearch(cause.job.name, (day, day), without=RECORDS, with_custom_params=False)
        )
        if last and last.due_at > cause.due_at and cause.job.opens_by_itself:
            return AtTime.of(job.definition, day, cause.due_at)
    return SoFar.of(job.definition, day, cause.scheduled_at)


def _root_behind(board: Board, link: Link) -> Run | None:
    run = board.history.get(link.run_id)
    return run and work.root_of(board, run)


def _mixes_early_with_scheduled(board: Board, links: dict[str, Link]) -> bool:
    """A run that was forced ahead of its trigger does not stand in for that beside another job's scheduled run."""
    if len(links) < 2:
        return False
    roots = filter(None, (_root_behind(board, link) for link in links.values()))
    scheduled = (run for run in roots if run.job.schedule and not run.has_custom_params)
    are_early = {work.trigger_ahead_of(board, run) is not None for run in scheduled}
    return are_early == {True, False}


def _open(board: Board, job: JobState, cause: Run, released: str, links: dict[str, Link]) -> None:
    staleness.note_as_followed(board, cause, job.name)
    earlier = _for_the_same_work(board, job, cause, links)
    if earlier and _was_marked_ahead(earlier):
        return None
    run = runs.new_run(board, job, Origin.UPSTREAM, cause.scheduled_at, cause.run_date, cause.due_at)
    if earlier:
        run.work, run.due_at = earlier.work, earlier.due_at
    run.has_custom_params, run.root_id = cause.has_custom_params, cause.root_id or cause.id
    if entry := why_excluded(run.job.calendars, run.scheduled_at, run.run_date, run.job.days.zone):
        run.origin = Origin.EXCLUDED
        return dropping.record(board, run, Excluded(entry))
    run.opener, run.stage, run.outranks_triggers = cause.job.name, Stage.QUEUED, cause.outranks_triggers
    run.delivery_id = cause.id if cause.file else cause.delivery_id
    run.batch = cause.batch and cause.batch.for_what_follows()
    run.params = parameters.inherited(board, run.job, (link.run_id for link in links.values()))
    _merge_into(board, job, run)
    runs.open_run(board, run, OpenedBy(released))
    for name, link in links.items():
        board.link(run, name, replace(link, pinned=link.work if link.run_id else None))
        if link.state in BAD and (failed := board.history.get(link.run_id)):
            staleness.note_as_followed(board, failed, job.name)  # as its other inputs are, below
    staleness.take_run_inputs(board, run)
    if run.outranks_triggers or board.problems.by_id:  # then a run may be blocked for want of this one
        board.revisit(job.name, run.run_date, with_followers=False)
    return _check_its_queue(board, job)


def _was_marked_ahead(run: Run) -> bool:
    """Whether an operator marked or bypassed it before its upstream had ended."""
    return run.origin is Origin.MADE_UP and run.state is State.SUCCESS and not run.started_at


def _for_the_same_work(board: Board, job: JobState, cause: Run, links: dict[str, Link]) -> Run | None:
    """The follower's run on earlier runs of the same upstream work, or one that an operator opened ahead of it."""
    is_new_work = cause.work == cause.id and not cause.outranks_triggers
    was_opened_otherwise = job.latest and job.latest.origin is not Origin.UPSTREAM
    if is_new_work and not was_opened_otherwise:
        return None
    for run in reversed(board.history.linked_to(cause.work)):
        if run.job.name != job.name or run.is_alone or run.caller:
            continue
        used = {name: link.pinned for name, link in run.links.items() if link.pinned is not None}
        used_the_same = cause.job.name in used and all(
            used.get(name, link.work) == link.work for name, link in links.items()
        )
        was_opened_for_it = (run.opener in links) if run.opener else run.due_at == cause.due_at
        if used_the_same and was_opened_for_it and not work.disagree(board, run, cause):
            return run
    made_up = work.run_for_trigger(board, job.name, cause.due_at)
    if made_up and made_up.origin is Origin.MADE_UP and not cause.has_custom_params:
        return made_up
    return None


def _merge_into(board: Board, job: JobState, new: Run) -> None:
    """A busy follower keeps one run waiting for each upstream, if nothing tells the runs apart."""
    if new.outranks_triggers or "all" in (new.job.catchup, work.root_of(board, new).job.catchup):
        return
    for old in list(islice(reversed(job.waiting), len(new.job.needed))):
        is_only_queued = old.started_at is None and not old.outranks_triggers
        if is_only_queued and old.opener == new.opener and work.can_do_the_work_of(board, new, old):
            dropping.drop(board, old, Replaced(old.local_time))


def _check_its_queue(board: Board, job: JobState) -> None:
    """Many runs at once are no problem. It is one if more keep coming while the queue is still long."""
    if len(job.waiting) < _LONG_QUEUE:
        return
    since = next(iter(job.waiting)).opened_at
    has_had_a_turn = any((run.started_at or 0) > since for run in job.working)
    if has_had_a_turn or board.now - since > board.policy.grace:
        cause = QueueGrows(job.definition.days.local(since))
        problems.set_condition(board, ProblemKind.OVERLAPPED, job.name, cause, job=job.name)
