"""Bringing a catalogue into force, and picking up where a stored board left off."""

from easytask_tui.definitions.catalogue import Catalogue, Job, expression_in, names_of
from easytask_tui.definitions.differences import is_same
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import BAD, LIVE
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.causes import Cause, Simple
from easytask_tui.engine.model.changes import Snapshot
from easytask_tui.engine.model.history import RunSearch
from easytask_tui.engine.model.inputs import Need
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.rows import ItemRows
from easytask_tui.engine.model.runs import Run
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.model.waits import ForItems, ForPast, ForTime, Queued
from easytask_tui.engine.rules import (
    active_holds,
    approvals,
    deadlines,
    dropping,
    durations,
    file_scans,
    group_pools,
    incidents,
    limits,
    new_attempts,
    past,
    repeats,
    sensors,
    task_runs,
    triggers,
    upstreams,
)


def restore(board: Board, snapshot: Snapshot) -> None:
    board.last_id, board.place = snapshot.last_id, snapshot.place
    board.jobs = {job.name: job for job in snapshot.jobs}
    for hold in snapshot.holds:
        active_holds.restore(board, hold)
    for name, run_id in snapshot.awaited:
        board.without.setdefault(name, {})[run_id] = None
    board.problems.last_id = snapshot.last_problem_id
    for problem in snapshot.problems:
        board.problems.add(problem)
        incidents.remind_later(board, problem)
    for row in snapshot.rows:
        if row.is_item:
            board.item_rows.setdefault(row.defined_as, ItemRows()).rows[row.name] = row
            continue
        board.rows.setdefault(row.job, {})[row.name] = row
        if row.record.results:
            board.records[row.name] = row.record
    for run in snapshot.runs:
        _restore_run(board, run)
    index(board)
    for run in snapshot.runs:
        if run.holds_pool:
            group_pools.take_again(board, run)
        deadlines.watch(board, run, snapshot.last_change_at)
    for job in board.jobs.values():
        triggers.arm(board, job)
        board.rows_to_draw[job] = None
        # On a timer, so that a why need not read the stored runs.
        if job.definition.deadlines or job.name in board.awaiting:
            board.timers.add(snapshot.last_change_at, Due.DEADLINE, job)
        if job.watch:
            board.to_scan[job] = None


def _restore_run(board: Board, run: Run) -> None:
    job = board.job_of(run)
    board.history.add(run)
    if run.is_alone:
        job.alone |= dict.fromkeys(run.tasks, run)
    elif run.has_turn:
        job.working.append(run)
    elif run.is_open:
        job.waiting[run] = board.to_admit[run] = None
    if run.is_open:
        job.enter_batch(run)
        board.to_advance[run] = None
        for name in run.links:
            board.watch(run, name)
            board.to_pair[run, name] = None
        for task in run.tasks.values():
            board.look_again(task)
    items = (item for task in run.members.fanned_out.values() for item in task.listed() if item.is_busy)
    for task in (*run.members.busy.values(), *items):
        if isinstance(task.wait, ForItems):
            board.to_gather[task] = None
        elif task.state in LIVE:
            new_attempts.occupy(board, task)
        elif isinstance(task.wait, ForTime):
            board.timers.add(task.wait.until.timestamp(), Due.WAKE, task)
        elif isinstance(task.wait, Queued):
            board.enqueue(task)


def load(board: Board, catalogue: Catalogue) -> None:
    for job in board.jobs.values():
        if job.name not in catalogue.jobs and not job.removed:
            job.removed = True
            switch_off(board, job, Simple.REMOVED)
            _drop_what_would_resume(board, job, _needs_of(job.definition), Simple.REMOVED)
            file_scans.load(board, job, None)
    needs_before = {job: job.definition.dependency for job in board.jobs.values() if job.is_follower}
    for place, definition in enumerate(catalogue.jobs.values()):
        _put(board, definition, place)
    awaiting_before = board.awaiting
    index(board)
    upstreams.revisit_what_is_blocked(
        board, [job for job, old in needs_before.items() if job.definition.dependency != old]
    )
    deadlines.watch_new(board, awaiting_before)
    limits.count_again(board)
    for task in board.live.values():
        if task.is_sensing:
            sensors.unwatch(board, task)
            board.sensors_to_check[task] = []
    for job in board.jobs.values():
        job.condition = None
        board.to_pair |= {(run, name): None for run in job.open_runs() for name in run.links}


def _put(board: Board, definition: Job, place: int) -> None:
    job = board.jobs.get(definition.name)
    if job is None:
        job = JobState(definition=definition, since=board.now, cursor=board.now, removed=True)
        board.jobs[definition.name] = job
    old, was_removed, was_on = job.definition, job.removed, not job.removed and not job.why_disabled()
    changed = job.removed or job.place != place or not is_same(old, definition)
    is_rescheduled = was_removed or old.schedule != definition.schedule
    owed = triggers.settle_owed(board, job) if is_rescheduled else []
    if job.adhoc:
        job.latest, job.adhoc = None, False
    job.definition, job.place, job.removed = definition, place, False
    _let_files_overrule(job, old)
    triggers.queue(board, job, owed)
    file_scans.load(board, job, None if was_removed else old.watcher)
    disabled = job.why_disabled()
    if changed:
        job.day_ends_at = board.turns_to_give[job] = None
        for task in (task for run in job.open_runs() for task in run.tasks.values()):
            task_runs.restate(board, task)
    if changed and not was_removed:
        _drop_what_would_resume(board, job, _needs_of(old) - _needs_of(definition), Simple.NEEDS_CHANGED)
    if is_rescheduled:
        job.since = max(job.cursor, board.now)
        triggers.resume_from_now(board, job)
    if was_on and disabled:
        switch_off(board, job, Simple.MADE_INACTIVE)
    elif not (was_on or disabled or was_removed):
        switch_on(board, job)
    elif changed:
        job.next_run_at = None
        triggers.arm(board, job)
        board.touch_flags(job)


def _let_files_overrule(job: JobState, old: Job) -> None:
    """An operator's disabling or enabling lasts until the file's `active` changes."""
    for name, flags in job.flags.items():
        member, new = name.partition("/")[2], job.definition
        before, now = (old.tasks.get(member), new.tasks.get(member)) if member else (old, new)
        if before and now and before.active != now.active:
            flags.disabled, flags.enabled = None, False


def switch_off(board: Board, job: JobState, cause: Cause) -> list[Run]:
    """For a job that has just been disabled or removed. Returns the runs that this cancels."""
    if triggers.is_behind(board, job):
        triggers.record_missed(board, job, board.now)
    triggers.arm(board, job)
    file_scans.switch_off(board, job)
    cancelled = dropping.drop_unstarted(board, job, cause)
    _tell_dependents(board, job)
    return cancelled


def _closed_and_waiting(board: Board, job: JobState) -> list[Run]:
    return [run for run in board.history.find(RunSearch(job.name, waiting=True)) if not run.is_open]


def _needs_of(job: Job) -> set[tuple[Need, str]]:
    """What a closed run of it may be waiting for: other jobs, and the past of its members."""
    pasts = {(Need.PAST, task.name) for task in job.tasks.values() if task.depends_on_past}
    return pasts | {(Need.JOB, name) for name in job.upstreams}


def _drop_what_would_resume(board: Board, job: JobState, lost: set[tuple[Need, str]], cause: Cause) -> None:
    """Drops the runs that are blocked by a need that the job has lost, so that each gets a problem of its own.

    A repair of what such a run needed would no longer resume it.
    """
    if not lost:
        return
    for run in _closed_and_waiting(board, job):
        lacking = {(Need.JOB, name) for name, link in run.links.items() if link.seen.needs_repair}
        lacking |= {(Need.PAST, task.name) for task in run.tasks.values() if isinstance(task.wait, ForPast)}
        if lacking & lost and run.state in BAD and not run.members.failed and board.history.counts(run):
            dropping.drop(board, run, cause)


def switch_on(board: Board, job: JobState) -> None:
    file_scans.switch_on(board, job)
    triggers.resume_from_now(board, job)
    # What they need may have been repaired meanwhile.
    for run in _closed_and_waiting(board, job):
        board.to_pair |= {(run, name): None for name in run.links}
        if job.name in board.needing_past:
            board.to_announce[board.history.last(RunSearch(job.name, before=run)) or run] = None
    _tell_dependents(board, job)


def _tell_dependents(board: Board, job: JobState) -> None:
    board.touch_flags(job)
    board.to_pair |= dict.fromkeys(board.watchers.without_a_run(job.name))
    board.revisit(job.name, board.today(job))
    upstreams.revisit_what_is_blocked(board, board.dependents.get(job.name, ()))


def index(board: Board) -> None:
    deadlines.index(board)
    past.index(board)
    approvals.index(board)
    repeats.index(board)
    durations.watch_all(board)
    board.dependents = {}
    for job in board.jobs.values():
        if not job.removed:
            for name in job.definition.upstreams:
                board.dependents.setdefault(name, []).append(job)
    needed = (
        each for job in board.jobs.values() for named in job.definition.needed.values() for each in named
    )
    board.followed = {name for name in needed if "/" in name}
    tasks = (
        task
        for job in board.jobs.values()
        if job.definition.upstreams
        for task in job.definition.tasks.values()
    )
    board.sensed = {name for task in tasks for name in names(expression_in(task.wait_for))}
    # What has been removed and is still running can still be named, so that it can be terminated.
    running = [
        run.job
        for job in board.jobs.values()
        for run in (*job.working, *job.alone.values())
        if run.members.busy
    ]
    loaded = [job.definition for job in board.jobs.values() if job.adhoc or not job.removed]
    board.names = names_of([*running, *loaded])
