"""Bringing a catalogue into force, and picking up where a stored board left off."""

from collections.abc import Iterable

from easytask_tui.definitions.catalogue import Catalogue, FileWait, Job, names_of
from easytask_tui.definitions.expression import names
from easytask_tui.definitions.states import LIVE
from easytask_tui.engine.model.board import Board
from easytask_tui.engine.model.changes import Snapshot
from easytask_tui.engine.model.jobs import JobState
from easytask_tui.engine.model.progress import Progress
from easytask_tui.engine.model.runs import Origin, Phase, Run
from easytask_tui.engine.model.timers import Due
from easytask_tui.engine.rules import deadlines, launching, lifecycle, sensors, triggering, upstream


def restore(board: Board, snapshot: Snapshot) -> None:
    board.last_id = snapshot.last_id
    board.jobs = {job.name: job for job in snapshot.jobs}
    for hold in snapshot.holds:
        board.holds[hold.scope] = hold
        if hold.until is not None:
            board.timers.add(hold.until, Due.RELEASE, hold)
    for row in snapshot.rows:
        board.rows.setdefault(row.job, {})[row.name] = row
        if row.record.results:
            board.records[row.name] = row.record
    recall(board, snapshot.runs)
    for run in snapshot.runs:
        job = board.job_of(run)
        if run.origin is Origin.ALONE:
            job.alone |= dict.fromkeys(run.tasks, run)
        elif run.phase is Phase.WORKING:
            job.working = run
            board.progress[run] = Progress(run)
        elif run.phase is Phase.WAITING:
            job.waiting.append(run)
        if run.phase is not Phase.CLOSED:
            board.unsettled[run] = None
    index(board)
    for run in snapshot.runs:
        deadlines.watch(board, run, snapshot.last_change_at)
    busy = (run.tasks[name] for run in snapshot.runs for name in run.busy)
    for task in sorted(busy, key=lambda task: (task.ready_at, task.id)):
        if task.state in LIVE:
            launching.occupy(board, task)
        elif task.wake_at is not None:
            board.timers.add(task.wake_at, Due.WAKE, task)
        else:
            board.slots.join(task)
    for job in board.jobs.values():
        triggering.arm(board, job)
        board.stale_rows[job] = None


def recall(board: Board, runs: Iterable[Run]) -> None:
    """Takes stored runs back into memory. One that is already there stays as it is."""
    by_day: dict[tuple[JobState, object], dict[int, Run]] = {}
    for run in runs:
        if run.origin is not Origin.ALONE:
            by_day.setdefault((board.job_of(run), run.run_date), {})[run.id] = run
    for (job, _), stored in by_day.items():
        run_date = next(iter(stored.values())).run_date
        known = stored | {run.id: run for run in job.history.get(run_date, ())}
        job.history[run_date] = [known[run_id] for run_id in sorted(known)]


def load(board: Board, catalogue: Catalogue) -> None:
    for job in board.jobs.values():
        if job.name not in catalogue.jobs and not job.removed:
            _remove(board, job)
    for place, definition in enumerate(catalogue.jobs.values()):
        _put(board, definition, place)
    index(board)
    board.slots.sort_again()
    board.sensors = {}
    for task in board.live.values():
        sensors.watch(board, task)
    for job in board.jobs.values():
        job.upstream_watch = None
        for run in list(job.waiting):
            upstream.pair_again(board, run)


def _put(board: Board, definition: Job, place: int) -> None:
    job = board.jobs.get(definition.name)
    if job is None:
        job = JobState(definition=definition, since=board.now, cursor=board.now, removed=True)
        board.jobs[definition.name] = job
    old, was_on = job.definition, not job.removed and not job.why_disabled()
    changed = job.removed or job.place != place or _gist(old) != _gist(definition)
    if job.adhoc:
        job.latest, job.adhoc = None, False
    job.definition, job.place, job.removed = definition, place, False
    _let_files_overrule(job, old)
    disabled = job.why_disabled()
    if old.schedule != definition.schedule or not (was_on or disabled):
        triggering.restart_schedule(board, job)
    elif changed:
        job.next_run_at = None
        triggering.arm(board, job)
        board.touch_job(job)
    if was_on and disabled:
        lifecycle.cancel_unstarted(board, job, disabled)


def _gist(job: Job) -> object:
    return job.version, job.days, job.calendars


def _let_files_overrule(job: JobState, old: Job) -> None:
    """An operator's disabling or enabling lasts until the file's `active` changes."""
    for name, flags in job.flags.items():
        member = name.partition("/")[2]
        before, now = (
            (old.tasks.get(member), job.definition.tasks.get(member)) if member else (old, job.definition)
        )
        if before and now and before.active != now.active:
            flags.disabled, flags.enabled = None, False


def _remove(board: Board, job: JobState) -> None:
    job.removed, job.next_at = True, None
    lifecycle.cancel_unstarted(board, job, "removed from the definitions")
    board.touch_job(job)


def index(board: Board) -> None:
    deadlines.index(board)
    board.dependents = {}
    for job in board.jobs.values():
        for name in () if job.removed else job.definition.upstreams:
            board.dependents.setdefault(name, []).append(job)
    waits = (
        task.wait_for
        for job in board.jobs.values()
        if job.definition.upstreams
        for task in job.definition.tasks.values()
    )
    board.sensed = {name for each in waits if not isinstance(each, FileWait) for name in names(each)}
    # What has been removed and is still at work can still be named, so that it can be terminated.
    at_work = [
        run.job
        for job in board.jobs.values()
        for run in (job.working, *job.alone.values())
        if run and run.busy
    ]
    loaded = [job.definition for job in board.jobs.values() if job.adhoc or not job.removed]
    board.names = names_of([*at_work, *loaded])
